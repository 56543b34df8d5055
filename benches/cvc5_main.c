// cvc5's PyPI package has no binary, so this is one: it runs an SMT-LIB file through the library's own parser.
#include <stdbool.h>
#include <stdio.h>

void *cvc5_term_manager_new(void), *cvc5_new(void *), *cvc5_symbol_manager_new(void *), *cvc5_parser_new(void *, void *);
void *cvc5_parser_next_command(void *, const char **), cvc5_parser_set_file_input(void *, int, const char *);
void cvc5_set_option(void *, const char *, const char *);
const char *cvc5_cmd_invoke(void *, void *, void *);

int main(int count, char **words) {
  void *terms = cvc5_term_manager_new(), *solver = cvc5_new(terms), *symbols = cvc5_symbol_manager_new(terms);
  // The arguments before the file are options: a name, then its value.
  for (int at = 1; at + 2 < count; at += 2) cvc5_set_option(solver, words[at], words[at + 1]);
  void *parser = cvc5_parser_new(solver, symbols), *command;
  const char *error = NULL;
  cvc5_parser_set_file_input(parser, 0, words[count - 1]);
  while ((command = cvc5_parser_next_command(parser, &error))) {
    fputs(cvc5_cmd_invoke(command, solver, symbols), stdout);
    fflush(stdout);
  }
  if (error) printf("(error \"%s\")\n", error);
  return error != NULL;
}
