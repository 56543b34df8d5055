// For tests: a solver that tries every assignment of up to 16 variables, and aborts when it is used incrementally.
#include <stdlib.h>

struct solver {
  int lits[256], size, solved;
  unsigned model;
};

const char *ipasir_signature(void) { return "once-1"; }
void *ipasir_init(void) { return calloc(1, sizeof(struct solver)); }
void ipasir_release(struct solver *s) { free(s); }
int ipasir_val(struct solver *s, int lit) { return (s->model >> (abs(lit) - 1) & 1) == (lit > 0) ? lit : -lit; }

void ipasir_add(struct solver *s, int lit) {
  if (s->solved) abort();
  s->lits[s->size++] = lit;
}

static int is_model(struct solver *s) {
  int satisfied = 0;
  for (int *lit = s->lits; lit < s->lits + s->size; lit++) {
    if (!*lit && !satisfied) return 0;
    satisfied = *lit && (satisfied || ipasir_val(s, *lit) == *lit);
  }
  return 1;
}

int ipasir_solve(struct solver *s) {
  if (s->solved++) abort();
  while (s->model < 1 << 16 && !is_model(s)) s->model++;
  return is_model(s) ? 10 : 20;
}
