// A user propagator that keeps to the API's contract. It is also C, since a reproducer includes it as it is.
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __cplusplus
#include <stddef.h>
#include "api/z3.h"
extern "C" {
#endif

typedef struct {
  Z3_context z;
  unsigned count;
  const Z3_ast *terms;
  // A linear congruential generator, and how many more times the propagator may act.
  unsigned choices, fuel;
} Propagator;

static unsigned draw(Propagator *p, unsigned bound) {
  p->choices = p->choices * 1664525 + 1013904223;
  return (p->choices >> 16) % bound;
}

static bool acts(Propagator *p) { return p->fuel > 0 && draw(p, 3) == 0 && p->fuel--; }

static bool is_boolean(Propagator *p, Z3_ast term) {
  return Z3_get_sort_kind(p->z, Z3_get_sort(p->z, term)) == Z3_BOOL_SORT;
}

// A literal over a registered term, or false for a conflict.
static Z3_ast consequence(Propagator *p) {
  Z3_ast term = p->terms[draw(p, p->count)];
  if (!is_boolean(p, term)) return Z3_mk_false(p->z);
  return draw(p, 2) ? term : Z3_mk_not(p->z, term);
}

static void on_push(void *state, Z3_solver_callback callback) {}
static void on_pop(void *state, Z3_solver_callback callback, unsigned scopes) {}

static void on_fixed(void *state, Z3_solver_callback callback, Z3_ast term, Z3_ast value) {
  Propagator *p = (Propagator *)state;
  if (acts(p)) Z3_solver_propagate_consequence(p->z, callback, 1, &term, 0, NULL, NULL, consequence(p));
}

static void on_equal(void *state, Z3_solver_callback callback, Z3_ast a, Z3_ast b) {
  Propagator *p = (Propagator *)state;
  if (acts(p)) Z3_solver_propagate_consequence(p->z, callback, 0, NULL, 1, &a, &b, consequence(p));
}

static void on_distinct(void *state, Z3_solver_callback callback, Z3_ast a, Z3_ast b) {}

static void on_final(void *state, Z3_solver_callback callback) {
  Propagator *p = (Propagator *)state;
  if (acts(p)) Z3_solver_propagate_consequence(p->z, callback, 0, NULL, 0, NULL, NULL, consequence(p));
}

static void on_decide(void *state, Z3_solver_callback callback, Z3_ast term, unsigned bit, bool phase) {
  Propagator *p = (Propagator *)state;
  if (acts(p)) Z3_solver_next_split(p->z, callback, term, bit, phase ? Z3_L_FALSE : Z3_L_TRUE);
}

static void on_clause(void *state, Z3_ast hint, unsigned count, const unsigned *premises, Z3_ast_vector clause) {}

// Checks once with the propagator. Afterwards the solver may only be released.
void squall_propagate(Z3_context z, Z3_solver solver, unsigned count, const Z3_ast *terms, unsigned choices) {
  // Releasing the solver may call back.
  static Propagator p;
  Propagator fresh = {z, count, terms, choices, 8};
  p = fresh;
  if (draw(&p, 2)) Z3_solver_register_on_clause(z, solver, &p, on_clause);
  Z3_solver_propagate_init(z, solver, &p, on_push, on_pop, NULL);
  Z3_solver_propagate_fixed(z, solver, on_fixed);
  Z3_solver_propagate_eq(z, solver, on_equal);
  Z3_solver_propagate_diseq(z, solver, on_distinct);
  Z3_solver_propagate_final(z, solver, on_final);
  if (draw(&p, 2)) Z3_solver_propagate_decide(z, solver, on_decide);
  for (unsigned i = 0; i < count; i++) Z3_solver_propagate_register(z, solver, terms[i]);
  Z3_solver_check(z, solver);
  p.fuel = 0;
}

#ifdef __cplusplus
}
#endif
