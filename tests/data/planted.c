// A SAT solver for up to 16 variables, which gives up on more. The macro that is defined plants a fault, which strikes
// when the formula has the clause `3 -5`.
#include <limits.h>
#include <stdlib.h>

typedef struct { int lits[4096], count, given, model, planted; } Solver;
static int *volatile block;

__attribute__((noinline)) static void learn(int size) {
  block = malloc(size * sizeof *block);
#if defined USE_AFTER_FREE
  free(block);
  block[0] = 1;
#elif defined OVERFLOW
  block[size] = 1;
#elif defined UNDEFINED
  block[0] = INT_MAX - 1 + size;
#endif
#ifndef LEAK
  free(block);
#endif
  block = NULL;
}

static int satisfies(const Solver *s) {
  for (int at = 0, met = 0; at < s->count; at++) {
    int lit = s->lits[at];
    if (!lit && !met) return 0;
    met = lit && (met || (s->model >> abs(lit) & 1) == (lit > 0));
  }
  return 1;
}

const char *ipasir_signature(void) { return "planted"; }
Solver *ipasir_init(void) { return calloc(1, sizeof(Solver)); }
void ipasir_release(Solver *s) { free(s); }
void ipasir_assume(Solver *s, int lit) { s->given = 1; }
int ipasir_val(Solver *s, int lit) { return abs(lit) <= 16 && (s->model >> abs(lit) & 1) == (lit > 0) ? lit : -lit; }
int ipasir_failed(Solver *s, int lit) { return 1; }
void ipasir_set_terminate(Solver *s, void *state, int (*stop)(void *)) {}

void ipasir_add(Solver *s, int lit) {
  s->planted |= lit == -5 && s->count && s->lits[s->count - 1] == 3;
  if (s->count == 4096 || abs(lit) > 16) s->given = 1;
  else s->lits[s->count++] = lit;
}

int ipasir_solve(Solver *s) {
  if (s->planted) learn(2);
  if (s->given) return 0;
  for (s->model = 0; s->model < 1 << 17; s->model += 2)
    if (satisfies(s)) return 10;
  return 20;
}
