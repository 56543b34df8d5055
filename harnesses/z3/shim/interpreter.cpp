// Z3's command interpreter, set up as its binary does it. The one behind `Z3_eval_smtlib2_string` starts with a term
// manager, so it neither keeps a script to its logic nor takes options such as `:global-declarations`.
#define _MP_INTERNAL
#include "cmd_context/cmd_context.h"
#include "muz/fp/dl_cmds.h"
#include "opt/opt_cmds.h"
#include "parsers/smt2/smt2parser.h"
#include "smt/smt2_extra_cmds.h"
#include "solver/solver.h"
#if __has_include("cmd_context/extra_cmds/proof_cmds.h")
#include "cmd_context/extra_cmds/proof_cmds.h"
#define HAS_PROOF_COMMANDS
#endif
#include <sstream>

solver_factory *mk_smt_strategic_solver_factory(symbol const &logic);

// Making a parser costs more than most commands. Old releases cannot keep one, and lack these two.
namespace smt2 {
class parser;
__attribute__((weak)) void free_parser(parser *);
} // namespace smt2
__attribute__((weak)) bool parse_smt2_commands_with_parser(smt2::parser *&, cmd_context &, std::istream &, bool,
                                                           params_ref const &, char const *);

struct Interpreter {
  std::ostringstream output;
  std::string last_output;
  cmd_context context;
  smt2::parser *parser = nullptr;
};

extern "C" Interpreter *squall_z3_interpreter_new() {
  auto *interpreter = new Interpreter;
  cmd_context &context = interpreter->context;
  context.set_solver_factory(mk_smt_strategic_solver_factory(symbol::null));
  install_dl_cmds(context);
  install_opt_cmds(context);
  install_smt2_extra_cmds(context);
#ifdef HAS_PROOF_COMMANDS
  install_proof_cmds(context);
#endif
  context.set_regular_stream(interpreter->output);
  return interpreter;
}

// The result lasts until the next call.
extern "C" const char *squall_z3_interpret(Interpreter *interpreter, const char *commands) {
  std::istringstream input(commands);
  if (parse_smt2_commands_with_parser)
    parse_smt2_commands_with_parser(interpreter->parser, interpreter->context, input, false, params_ref(), nullptr);
  else
    parse_smt2_commands(interpreter->context, input);
  interpreter->last_output = interpreter->output.str();
  interpreter->output.str("");
  return interpreter->last_output.c_str();
}

extern "C" void squall_z3_interpreter_delete(Interpreter *interpreter) {
  if (interpreter->parser) smt2::free_parser(interpreter->parser);
  delete interpreter;
}
