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
