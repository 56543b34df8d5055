// An external propagator whose theory is a list of clauses, the lemmas. It accepts no model that falsifies one.
struct Propagator : CaDiCaL::ExternalPropagator {
  enum Delivery { EAGER, WHEN_FALSE, AS_REASON };
  struct Lemma {
    std::vector<int> lits;
    int delivery;
    bool given = false; // Whether the solver has it and may not forget it.
    int times = 0;      // How often it was handed over as a clause.
  };
  struct Literal {
    bool is_true = false, observed = false;
    size_t reason = 0;
    std::vector<size_t> lemmas;
  };

  CaDiCaL::Solver &solver;
  // Whether the solver may forget the lemmas, and whether a variable is observed only once a model needs it.
  bool forgettable, observes_late;
  // The literals of the lemma that is being added.
  std::vector<int> open;
  // The decisions and the backtracks that the program has asked for, and the true literals in order.
  std::vector<int> decisions, backtracks, trail;
  std::vector<Lemma> lemmas;
  std::vector<Literal> table;
  // Lemmas that may propagate, that wait to be handed over, and that go as soon as the search is under way.
  std::vector<size_t> touched, ready, eager;
  // The length of the trail at each decision.
  std::vector<size_t> levels;
  // The lemma that is being handed over, its next literal, and a count of callbacks that spaces actions out.
  size_t giving = 0, position = 0, polls = 0;
  // The first promise of the interface that the solver broke.
  const char *broken = nullptr;

  Propagator(CaDiCaL::Solver &solver, int bits) : solver(solver), forgettable(bits & 4), observes_late(bits & 8) {
    is_lazy = bits & 1, are_reasons_forgettable = bits & 2;
  }

  Literal &at(int lit) {
    const size_t even = 2 * (size_t)std::abs(lit);
    if (table.size() < even + 2) table.resize(even + 2);
    return table[even + (lit < 0)];
  }
  bool observed(int lit) { return at(std::abs(lit)).observed; }
  bool all_observed(const Lemma &lemma) {
    return std::all_of(lemma.lits.begin(), lemma.lits.end(), [&](int lit) { return observed(lit); });
  }
  void expect(bool kept, const char *promise) { broken = broken || kept ? broken : promise; }
  template <class T> static T pop(std::vector<T> &stack) {
    const T last = stack.back();
    stack.pop_back();
    return last;
  }

  void observe(int lit) { at(std::abs(lit)).observed = true, solver.add_observed_var(std::abs(lit)); }
  void unobserve(int lit) {
    if (!at(lit).lemmas.empty() || !at(-lit).lemmas.empty()) return;
    solver.remove_observed_var(std::abs(lit)), at(std::abs(lit)).observed = false;
  }
  void close_lemma(int delivery) {
    // Only a variable that preprocessing has left alone may be observed later.
    for (int lit : open) observes_late ? solver.freeze(lit) : observe(lit);
    for (int lit : open) at(lit).lemmas.push_back(lemmas.size());
    (delivery == EAGER ? eager : touched).push_back(lemmas.size());
    lemmas.push_back({std::move(open), delivery});
    open.clear();
  }

  void notify_assignment(const std::vector<int> &lits) override {
    for (int lit : lits) {
      expect(!at(-lit).is_true, "the propagator is told of both values of a variable");
      if (at(lit).is_true) continue;
      at(lit).is_true = true, trail.push_back(lit);
      for (size_t index : at(-lit).lemmas)
        if (!lemmas[index].given && lemmas[index].delivery != EAGER) touched.push_back(index);
    }
  }
  void notify_new_decision_level() override { levels.push_back(trail.size()); }
  void notify_backtrack(size_t level) override {
    expect(level < levels.size(), "the propagator is told to backtrack to a level that is not lower");
    if (level >= levels.size()) return;
    while (trail.size() > levels[level]) at(pop(trail)).is_true = false;
    levels.resize(level);
  }

  bool backtrack() {
    if (backtracks.empty() || (size_t)backtracks.back() >= levels.size()) return false;
    solver.force_backtrack(pop(backtracks));
    return true;
  }
  int cb_decide() override {
    if (++polls % 4 == 0 && backtrack()) return 0;
    if (polls % 16 == 1) {
      const auto decided = [&](int lit) { return observed(lit) && solver.is_decision(lit); };
      const size_t count = std::count_if(trail.begin(), trail.end(), decided);
      expect(count <= levels.size(), "the propagator is told of fewer levels than there are decisions");
    }
    while (!decisions.empty())
      if (int lit = pop(decisions); observed(lit) && !at(lit).is_true && !at(-lit).is_true) return lit;
    return 0;
  }

  int cb_propagate() override {
    while (!touched.empty()) {
      const size_t index = pop(touched);
      const Lemma &lemma = lemmas[index];
      int unit = 0, unfalsified = 0;
      for (int lit : lemma.lits)
        if (!at(-lit).is_true && lit != unit) unit = lit, unfalsified++;
      if (lemma.given || unfalsified > 1 || (unit && at(unit).is_true) || !all_observed(lemma)) continue;
      if (lemma.delivery == AS_REASON && !lemma.lits.empty()) {
        unit = unit ? unit : lemma.lits[0];
        at(unit).reason = index;
        return unit;
      }
      if (!unit) ready.push_back(index);
    }
    return 0;
  }
  int next_literal(Lemma &lemma, bool may_be_forgotten) {
    if (position < lemma.lits.size()) return lemma.lits[position++];
    lemma.given |= !may_be_forgotten;
    return position = 0;
  }
  int cb_add_reason_clause_lit(int lit) override {
    const size_t index = at(lit).reason;
    return next_literal(lemmas[index], are_reasons_forgettable);
  }

  bool may_forget(const Lemma &lemma) { return forgettable && lemma.times <= 3; }
  bool cb_has_external_clause(bool &is_forgettable) override {
    if (!eager.empty() && ++polls % 3 == 0)
      if (const size_t index = pop(eager); all_observed(lemmas[index])) ready.push_back(index);
    if (ready.empty()) return false;
    // A solver that may always forget need never finish.
    giving = pop(ready), lemmas[giving].times++, is_forgettable = may_forget(lemmas[giving]);
    return true;
  }
  int cb_add_external_clause_lit() override { return next_literal(lemmas[giving], may_forget(lemmas[giving])); }

  bool cb_check_found_model(const std::vector<int> &model) override {
    std::vector<bool> holds(table.size());
    for (int lit : model) {
      expect(is_lazy || at(lit).is_true, "the model differs from the assignments that the propagator was told of");
      holds.at(&at(lit) - table.data()) = true;
    }
    if (backtrack()) return false;
    ready.clear();
    for (size_t index = 0; index < lemmas.size() && ready.size() < 3 + lemmas.size() / 16; index++) {
      const Lemma &lemma = lemmas[index];
      const auto satisfies = [&](int lit) { return holds[&at(lit) - table.data()]; };
      // A model that falsifies a given lemma is let through, for the caller to see.
      if (lemma.given || std::any_of(lemma.lits.begin(), lemma.lits.end(), satisfies)) continue;
      for (int lit : lemma.lits)
        if (!observed(lit)) observe(lit);
      ready.push_back(index);
    }
    return ready.empty();
  }
};
