// Whether this CaDiCaL has the API of release 2.2 or later. No macro tells, but that release brought this header.
#if __has_include("kitten.h")
#define RECENT_API 1
using ClauseId = int64_t;
#else
#define RECENT_API 0
using ClauseId = uint64_t;
#endif

// Stops the search once, after a number of polls.
struct Countdown : CaDiCaL::Terminator {
  long polls = 0;
  bool terminate() override { return polls-- == 0; }
};

// Gathers the clauses and units that the solver shows.
struct Collector : CaDiCaL::Learner,
#if RECENT_API
                   CaDiCaL::FixedAssignmentListener,
#endif
                   CaDiCaL::ClauseIterator,
                   CaDiCaL::WitnessIterator {
  int longest = 0;
  std::vector<int> clauses, units;

  bool learning(int size) override { return size <= longest; }
  void learn(int lit) override { clauses.push_back(lit); }
#if RECENT_API
  void notify_fixed_assignment(int lit) override { units.push_back(lit); }
#endif
  bool clause(const std::vector<int> &lits) override {
    clauses.insert(clauses.end(), lits.begin(), lits.end());
    clauses.push_back(0);
    return true;
  }
  bool witness(const std::vector<int> &lits, const std::vector<int> &, ClauseId) override { return clause(lits); }
};

// Takes some clauses of a traversal and then asks it to stop.
struct Stopper : CaDiCaL::ClauseIterator, CaDiCaL::WitnessIterator {
  int wanted = 0, shown = 0;

  bool clause(const std::vector<int> &) override { return ++shown <= wanted; }
  bool witness(const std::vector<int> &, const std::vector<int> &, ClauseId) override { return ++shown <= wanted; }

  // A traversal must show nothing more once it is told to stop, and must return false only then.
  template <class Traversal> static bool is_ignored_in(Traversal traverse) {
    for (int wanted = 0;; wanted = 2 * wanted + 1) {
      Stopper stopper;
      stopper.wanted = wanted;
      const bool finished = traverse(stopper);
      if (stopper.shown <= wanted) return !finished;
      if (finished || stopper.shown > wanted + 1) return true;
    }
  }

  static bool is_ignored_by(const CaDiCaL::Solver &s) {
    return is_ignored_in([&](Stopper &stopper) { return s.traverse_clauses(stopper); }) ||
           is_ignored_in([&](Stopper &stopper) { return s.traverse_witnesses_forward(stopper); }) ||
           is_ignored_in([&](Stopper &stopper) { return s.traverse_witnesses_backward(stopper); });
  }
};
