// A session is one solver with all that may be connected to it.
#include "solver.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "cadical.hpp"
// options.hpp expects these two names from headers that are private to the solver.
namespace CaDiCaL {
struct Config;
using std::string;
} // namespace CaDiCaL
#include "options.hpp"
#include "tracer.hpp"

namespace CaDiCaL {
// The contract of `add_observed_var` depends on a query that is open only to Mobical's classes, so this one has the
// name of one of them.
struct ObserveCall {
  static bool is_witness(Solver &solver, int lit) { return solver.is_witness(lit); }
};
} // namespace CaDiCaL

namespace {

#include "callbacks.hpp"
#if RECENT_API
#include "propagator.hpp"
#else
// Older releases have another interface for propagators, so none is ever connected.
struct Propagator {
  const char *broken;
};
#endif

// Writes the steps that src/sat/judge/proof reads.
struct Steps : CaDiCaL::Tracer {
  enum Tag { ORIGINAL = 1, RESTORED, DERIVED, CONCLUDED, WEAKENED, DELETED };
  std::vector<int> &words;

  explicit Steps(std::vector<int> &words) : words(words) {}

  template <class T> void list(const std::vector<T> &items) {
    words.push_back(items.size());
    words.insert(words.end(), items.begin(), items.end());
  }
  void head(Tag tag, ClauseId id) { words.push_back(tag), words.push_back(id); }

  void add_original_clause(ClauseId id, bool, const std::vector<int> &lits, bool restored) override {
    head(restored ? RESTORED : ORIGINAL, id), list(lits);
  }
#if RECENT_API
  void add_derived_clause(ClauseId id, bool, int pivot, const std::vector<int> &lits,
                          const std::vector<ClauseId> &hints) override {
#else
  void add_derived_clause(ClauseId id, bool, const std::vector<int> &lits, const std::vector<ClauseId> &hints) override {
    const int pivot = 0;
#endif
    head(DERIVED, id), list(lits), words.push_back(pivot), list(hints);
  }
  void add_assumption_clause(ClauseId id, const std::vector<int> &lits, const std::vector<ClauseId> &hints) override {
    head(CONCLUDED, id), list(lits), list(hints);
  }
  void weaken_minus(ClauseId id, const std::vector<int> &) override { head(WEAKENED, id); }
  void delete_clause(ClauseId id, bool, const std::vector<int> &) override { head(DELETED, id); }
};

} // namespace

struct squall_session {
  Countdown terminator;
  Collector collector;
  std::unique_ptr<Propagator> up;
  std::vector<int> lits, proof, taken;
  // Last, so that it goes first: it calls the others as it ends.
  std::unique_ptr<CaDiCaL::Solver> s = std::make_unique<CaDiCaL::Solver>();

  // The solver deletes its tracers.
  CaDiCaL::Tracer *new_tracer() { return new Steps(proof); }

  long call(squall_call call, int ARG, const char *NAME) {
    long r = 0;
    switch (call) {
#define RUN(name, mobical, ...) case SQUALL_##name: __VA_ARGS__; break;
      SQUALL_COMMON_CALLS(RUN)
#if RECENT_API
      SQUALL_RECENT_CALLS(RUN)
#else
    default: assert(!"the harness makes a call that this release lacks");
#endif
    }
    return r;
  }
};

squall_session *squall_cadical_new() { return new squall_session; }

void squall_cadical_delete(squall_session *session) { delete session; }

long squall_cadical_call(squall_session *session, squall_call call, int arg, const char *name) {
  return session->call(call, arg, name);
}

const int *squall_cadical_take(squall_session *session, squall_buffer buffer, size_t *length) {
  std::vector<int> *buffers[] = {&session->lits, &session->proof, &session->collector.clauses,
                                 &session->collector.units};
  session->taken.assign(buffers[buffer]->begin(), buffers[buffer]->end());
  buffers[buffer]->clear();
  *length = session->taken.size();
  return session->taken.data();
}

int squall_cadical_is_clean(squall_session *session, int variable) {
  return !CaDiCaL::ObserveCall::is_witness(*session->s, variable);
}

const char *squall_cadical_broken(squall_session *session) { return session->up ? session->up->broken : nullptr; }

const char *squall_cadical_statement(squall_call call) {
#define STATEMENT(name, mobical, ...) #__VA_ARGS__,
  static const char *const statements[] = {SQUALL_CALLS(STATEMENT)};
  return statements[call];
}

const char *squall_cadical_mobical(squall_call call) {
#define MOBICAL(name, mobical, ...) mobical,
  static const char *const lines[] = {SQUALL_CALLS(MOBICAL)};
  return lines[call];
}

const char *squall_cadical_version() { return CaDiCaL::Solver::version(); }

int squall_cadical_is_recent() { return RECENT_API; }

const squall_option *squall_cadical_options(size_t *count) {
  const int reportdefault = 0;
#define OPTION(name, value, low, high, optimized, technique, ...) {#name, (int)value, (int)low, (int)high, technique},
  static const squall_option options[] = {OPTIONS};
  *count = std::size(options);
  return options;
}
