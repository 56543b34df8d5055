// Stops the search once, after a number of polls.
struct Countdown : CaDiCaL::Terminator {
  long polls = 0;
  bool terminate() override { return polls-- == 0; }
};

// Gathers the clauses and units that the solver shows.
struct Collector : CaDiCaL::Learner,
                   CaDiCaL::FixedAssignmentListener,
                   CaDiCaL::ClauseIterator,
                   CaDiCaL::WitnessIterator {
  int longest = 0;
  std::vector<int> clauses, units;

  bool learning(int size) override { return size <= longest; }
  void learn(int lit) override { clauses.push_back(lit); }
  void notify_fixed_assignment(int lit) override { units.push_back(lit); }
  bool clause(const std::vector<int> &lits) override {
    clauses.insert(clauses.end(), lits.begin(), lits.end());
    clauses.push_back(0);
    return true;
  }
  bool witness(const std::vector<int> &lits, const std::vector<int> &, int64_t) override { return clause(lits); }
};
