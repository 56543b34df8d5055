/* CaDiCaL's C++ API behind a C interface. */
#pragma once
#include <stddef.h>

/* Each row is a name, Mobical's line for it, and a statement over the members of a session. The statement is both
   compiled and printed into reproducers, with ARG and NAME filled in. Mobical's line is empty where a replay can do
   without the call, and "?" where Mobical cannot say it. */
#define SQUALL_CALLS(X) SQUALL_COMMON_CALLS(X) SQUALL_RECENT_CALLS(X)

/* What every release from 1.9.5 on has. */
#define SQUALL_COMMON_CALLS(X)                                                                                         \
  X(SET, "set NAME ARG", s->set(NAME, ARG))                                                                            \
  X(GET, "", r = s->get(NAME))                                                                                         \
  X(CONFIGURE, "configure NAME", s->configure(NAME))                                                                   \
  X(LIMIT, "limit NAME ARG", s->limit(NAME, ARG))                                                                      \
  X(OPTIMIZE, "optimize ARG", s->optimize(ARG))                                                                        \
  X(ADD, "add ARG", s->add(ARG))                                                                                       \
  X(CONSTRAIN, "constrain ARG", s->constrain(ARG))                                                                     \
  X(ASSUME, "assume ARG", s->assume(ARG))                                                                              \
  X(RESET_ASSUMPTIONS, "reset_assumptions", s->reset_assumptions())                                                    \
  X(RESET_CONSTRAINT, "?", s->reset_constraint())                                                                      \
  X(SOLVE, "solve", r = s->solve())                                                                                    \
  X(SIMPLIFY, "simplify ARG", r = s->simplify(ARG))                                                                    \
  X(LOOKAHEAD, "lookahead", r = s->lookahead())                                                                        \
  X(CUBES, "?", r = s->generate_cubes(ARG).status)                                                                     \
  X(COPY, "?", { auto other = std::make_unique<CaDiCaL::Solver>(); s->copy(*other); s.swap(other); })                  \
  X(POSITIVE_MODEL, "val ARG", for (int v = 1; v <= ARG; v++) lits.push_back(s->val(v)))                               \
  X(FAILED, "failed ARG", r = s->failed(ARG))                                                                          \
  X(CONSTRAINT_FAILED, "", r = s->constraint_failed())                                                                 \
  X(CONCLUDE, "conclude", s->conclude())                                                                               \
  X(FLIP, "flip ARG", r = s->flip(ARG))                                                                                \
  X(FLIPPABLE, "flippable ARG", r = s->flippable(ARG))                                                                 \
  X(FIXED, "fixed ARG", r = s->fixed(ARG))                                                                             \
  X(FREEZE, "freeze ARG", s->freeze(ARG))                                                                              \
  X(MELT, "melt ARG", s->melt(ARG))                                                                                    \
  X(FROZEN, "frozen ARG", r = s->frozen(ARG))                                                                          \
  X(PHASE, "phase ARG", s->phase(ARG))                                                                                 \
  X(UNPHASE, "?", s->unphase(ARG))                                                                                     \
  X(CLAUSES, "", s->traverse_clauses(collector))                                                                       \
  X(WITNESSES, "", s->traverse_witnesses_forward(collector), s->traverse_witnesses_backward(collector))                \
  X(STOP_TRAVERSALS, "", r = Stopper::is_ignored_by(*s))                                                               \
  X(ASK_ABOUT_ALL, "?", for (int v = 1; v <= ARG; v++) r = s->frozen(v) + (s->status() == 20 && s->failed(-v)))        \
  X(COUNT, "", r = s->vars() + s->active() + s->redundant() + s->irredundant() + s->inconsistent())                    \
  X(STATISTICS, "stats", s->statistics())                                                                              \
  X(RESOURCES, "", s->resources())                                                                                     \
  X(SHOW_OPTIONS, "", s->options())                                                                                    \
  X(WRITE_DIMACS, "?", s->write_dimacs("/dev/null"))                                                                   \
  X(WRITE_EXTENSION, "", s->write_extension("/dev/null"))                                                              \
  X(TERMINATE, "?", terminator.polls = ARG, s->connect_terminator(&terminator))                                        \
  X(NO_TERMINATOR, "", s->disconnect_terminator())                                                                     \
  X(LEARN, "", collector.longest = ARG, s->connect_learner(&collector))                                                \
  X(NO_LEARNER, "", s->disconnect_learner())                                                                           \
  X(TRACE, "set check 1", s->connect_proof_tracer(new_tracer(), true))                                                 \
  X(OPEN_PROOF, "trace_proof /dev/null", s->trace_proof("/dev/null"))                                                  \
  X(FLUSH_PROOF, "flush_proof_trace", s->flush_proof_trace())                                                          \
  X(CLOSE_PROOF, "close_proof_trace", s->close_proof_trace())

/* What needs the API of release 2.2 or later. */
#define SQUALL_RECENT_CALLS(X)                                                                                         \
  X(RESIZE, "resize ARG", s->resize(ARG))                                                                              \
  X(DECLARE, "declare_more_variables ARG", s->declare_more_variables(ARG))                                             \
  X(DECLARE_ONE, "declare_one_more_variable", s->declare_one_more_variable())                                          \
  X(PROPAGATE, "propagate_assumptions", r = s->propagate())                                                            \
  X(MODEL, "val ARG", for (int v = 1; v <= ARG; v++) lits.push_back(s->val(v % 2 ? v : -v)))                           \
  X(IMPLIED, "implied", s->implied(lits))                                                                              \
  X(STATISTIC, "", r = s->get_statistic_value(NAME))                                                                   \
  X(LISTEN, "", s->connect_fixed_listener(&collector))                                                                 \
  X(NO_LISTENER, "", s->disconnect_fixed_listener())                                                                   \
  X(TRACE_AND_FINALIZE, "set check 1", s->connect_proof_tracer(new_tracer(), true, true))                              \
  X(CONNECT, "?", up = std::make_unique<Propagator>(*s, ARG), s->connect_external_propagator(up.get()))                \
  X(DISCONNECT, "?", s->disconnect_external_propagator())                                                              \
  X(OBSERVE, "?", up->observe(ARG))                                                                                    \
  X(UNOBSERVE, "?", up->unobserve(ARG))                                                                                \
  X(LEMMA_LITERAL, "?", up->open.push_back(ARG))                                                                       \
  X(LEMMA, "?", up->close_lemma(ARG))                                                                                  \
  X(DECIDE, "?", up->decisions.push_back(ARG))                                                                         \
  X(BACKTRACK, "?", up->backtracks.push_back(ARG))

#ifdef __cplusplus
extern "C" {
#endif

#define SQUALL_ENUMERATE(name, ...) SQUALL_##name,
enum squall_call { SQUALL_CALLS(SQUALL_ENUMERATE) };

/* What a session gathers. */
enum squall_buffer { SQUALL_LITS, SQUALL_PROOF, SQUALL_LEARNED, SQUALL_UNITS };

struct squall_option {
  const char *name;
  int value, low, high, is_technique;
};

struct squall_session;

struct squall_session *squall_cadical_new(void);
void squall_cadical_delete(struct squall_session *);
long squall_cadical_call(struct squall_session *, enum squall_call, int arg, const char *name);
/* Empties a buffer. What it held stays readable until the next call of this function. */
const int *squall_cadical_take(struct squall_session *, enum squall_buffer, size_t *length);
/* Whether a variable has no part in model reconstruction, so that it may be observed. */
int squall_cadical_is_clean(struct squall_session *, int variable);
/* The first promise to the propagator that the solver broke, or null. */
const char *squall_cadical_broken(struct squall_session *);

const char *squall_cadical_statement(enum squall_call);
const char *squall_cadical_mobical(enum squall_call);
const char *squall_cadical_version(void);
/* Whether the solver has the calls of SQUALL_RECENT_CALLS. */
int squall_cadical_is_recent(void);
const struct squall_option *squall_cadical_options(size_t *count);

#ifdef __cplusplus
}
#endif
