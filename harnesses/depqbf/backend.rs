//! Drives DepQBF. Assumptions wait for their check, and a reset follows each check, as the API demands.

use super::api::Api;
use super::options::{self, ScopeKind};
use crate::base::Answer;
use crate::harnesses::ffi::{Caller, Helper, ReplyKind, Session, zero_terminated};
use crate::harnesses::sat_driver::{
    BackendError, FailedAssumptions, Result, RunContext, SatBackend, decided,
};
use crate::sat::{Block, Call, Lit, Quantifier, Verb};
use rustc_hash::FxHashSet;

/// How many decisions make one unit of work.
const DECISIONS_PER_WORK: i32 = 5000;

pub const HELPERS: &[Helper] = &[Helper {
    name: "equal",
    code: "// Compares lists that end in 0.
static int equal(int *a, int *b) { return *a == *b && (!*a || equal(a + 1, b + 1)); }",
}];

pub struct Backend<'a> {
    api: Api<'a>,
    scope_kind: ScopeKind,
    /// The clause group of each open scope, unless scopes are frames.
    groups: Vec<u32>,
    /// The assumptions of the next check, each once.
    assumptions: Vec<Lit>,
    /// The variables of the clauses so far.
    occurring: FxHashSet<u32>,
    /// The assumptions of this check that DepQBF is not given, since their variables are in no clause.
    withheld: Vec<Lit>,
    /// Whether this check has its assumptions as unit clauses, in a scope of their own.
    assumes_by_clauses: bool,
    /// The program's own limit on the decisions of the next check.
    own_limit: Option<i32>,
    /// Whether the options let values be read at all.
    gives_values: bool,
    /// Whether the program asked for the values of the next check.
    values_wanted: bool,
}

impl<'a> Backend<'a> {
    pub fn new(session: Session<'a>) -> Backend<'a> {
        Backend {
            api: Api::new(session),
            scope_kind: ScopeKind::Frames,
            groups: Vec::new(),
            assumptions: Vec::new(),
            occurring: FxHashSet::default(),
            withheld: Vec::new(),
            assumes_by_clauses: false,
            own_limit: None,
            gives_values: false,
            values_wanted: false,
        }
    }

    fn configure(&self, flag: &str) -> Result {
        let Some(complaint) = self.api.configure(flag)? else {
            return Ok(());
        };
        self.api.session.observe(ReplyKind::Error);
        Err(BackendError::Refused(format!("{flag}: {complaint}")))
    }

    fn add_list(&self, lits: &[Lit]) -> Result {
        let mut ended = lits.iter().chain(&[0]);
        Ok(ended.try_for_each(|&lit| self.api.qdpll_add(lit))?)
    }

    fn push(&mut self) -> Result {
        if self.scope_kind == ScopeKind::Frames {
            self.api.qdpll_push()?;
            return Ok(());
        }
        if let Some(&open) = self.groups.last() {
            self.api.qdpll_close_clause_group(open)?;
        }
        let group = self.api.qdpll_new_clause_group()?;
        // A reproducer names the group by this number.
        self.api.session.observe(ReplyKind::Answer);
        self.groups.push(group);
        Ok(self.api.qdpll_open_clause_group(group)?)
    }

    fn pop(&mut self) -> Result {
        let Some(group) = self.groups.pop() else {
            self.api.qdpll_pop()?;
            return Ok(());
        };
        self.api.qdpll_close_clause_group(group)?;
        match self.scope_kind {
            ScopeKind::InactiveGroups => self.api.qdpll_deactivate_clause_group(group)?,
            _ => self.api.qdpll_delete_clause_group(group)?,
        }
        if let Some(&outer) = self.groups.last() {
            self.api.qdpll_open_clause_group(outer)?;
        }
        Ok(())
    }
}

impl Caller for Backend<'_> {
    fn session(&self) -> &Session<'_> {
        &self.api.session
    }
}

impl SatBackend for Backend<'_> {
    fn open(&mut self, run: &RunContext) -> Result {
        self.api.solver = self.api.qdpll_create()?;
        self.scope_kind = ScopeKind::of(run.program);
        let flags = options::flags(run.program, run.profile);
        self.gives_values = options::gives_values(&flags, run.profile);
        flags.iter().try_for_each(|flag| self.configure(flag))
    }

    fn close(&mut self, _: &RunContext) -> Result {
        Ok(self.api.qdpll_delete()?)
    }

    fn add_block(&mut self, block: &Block) -> Result {
        self.api.qdpll_new_scope(match block.quantifier {
            Quantifier::Exists => -1,
            Quantifier::Forall => 1,
        })?;
        // A block's variables are added as a clause's literals are.
        self.add_list(&block.variables)
    }

    fn add_clause(&mut self, lits: &[Lit]) -> Result {
        self.occurring
            .extend(lits.iter().map(|lit| lit.unsigned_abs()));
        self.add_list(lits)
    }

    fn assume(&mut self, lit: Lit) -> Result {
        if !self.assumptions.contains(&lit) {
            self.assumptions.push(lit);
        }
        Ok(())
    }

    fn solve(&mut self, run: &RunContext) -> Result<Answer> {
        // No variable may be assumed twice, so contradictory assumptions become clauses for this check.
        let assumed = &self.assumptions;
        self.assumes_by_clauses = assumed.iter().any(|lit| assumed.contains(&-lit));
        if self.assumes_by_clauses {
            self.push()?;
            for lit in std::mem::take(&mut self.assumptions) {
                self.add_clause(&[lit])?;
            }
        }
        // `qdpll_get_assumption_candidates` lists what can safely be assumed, and leaves such variables out.
        let occurs = |lit: &Lit| self.occurring.contains(&lit.unsigned_abs());
        (self.assumptions, self.withheld) = self.assumptions.iter().copied().partition(occurs);
        let limit = run.budget(DECISIONS_PER_WORK, self.own_limit.take());
        if let Some(limit) = limit {
            // The limit is on the decisions since the statistics began.
            self.api.qdpll_reset_stats()?;
            self.configure(&format!("--max-dec={limit}"))?;
        }
        for &lit in &self.assumptions {
            self.api.qdpll_assume(lit)?;
        }
        let code = self.api.qdpll_sat()?;
        self.api.session.observe(ReplyKind::Answer);
        let at_limit = (code == 0 && limit.is_some()).then_some(Answer::Limit);
        let answer = decided(code.into()).or(at_limit);
        answer.ok_or(BackendError::ContractViolated(
            "no answer, though no limit was set",
        ))
    }

    fn model(&mut self, run: &RunContext) -> Result<Option<Vec<Lit>>> {
        // In DepQBF 5, reading values spoils later checks. So that it can still vote, a program must ask for that.
        let mut later = run.program.calls[run.index + 1..].iter();
        let is_last_check = later.all(|call| call.verb != Verb::Solve);
        if !self.gives_values || !(self.values_wanted || is_last_check) {
            return Ok(None);
        }
        let mut values = Vec::new();
        for &variable in run.prefix.iter().take(1).flat_map(|block| &block.variables) {
            if let Some(&lit) = self.withheld.iter().find(|lit| lit.abs() == variable) {
                values.push(lit);
                continue;
            }
            let value = self.api.qdpll_get_value(variable.unsigned_abs())?;
            self.api.session.observe(ReplyKind::Model);
            values.extend((value != 0).then_some(variable * value.signum()));
        }
        Ok(Some(values))
    }

    fn failed(&mut self, _: &RunContext) -> Result<Option<FailedAssumptions>> {
        if self.assumptions.is_empty() {
            return Ok(None);
        }
        let list = self.api.qdpll_get_relevant_assumptions()?;
        // SAFETY: DepQBF ends the list with 0.
        let assumptions = unsafe { zero_terminated(list) };
        // SAFETY: the list comes from `malloc`, and is the caller's to free.
        unsafe { libc::free(list.cast()) };
        let session = &self.api.session;
        session.observe_that(ReplyKind::Core, || {
            let items = String::from_iter(assumptions.iter().map(|lit| format!("{lit}, ")));
            format!("equal({}, (int[]){{{items}0}})", session.last_result())
        });
        let constraint = false;
        Ok(Some(FailedAssumptions {
            assumptions,
            constraint,
        }))
    }

    fn other_call(&mut self, call: &Call, _: &RunContext) -> Result {
        match (call.verb, call.arg()) {
            (Verb::Push, _) => self.push()?,
            (Verb::Pop, _) => self.pop()?,
            // To DepQBF, 0 means no limit.
            (Verb::LimitDecisions, limit) => self.own_limit = Some(limit.max(1)),
            (Verb::Inspect, 0) => self.api.qdpll_reset_learned_constraints()?,
            (Verb::Inspect, 1) => {
                self.api.qdpll_reset_deps()?;
                self.api.qdpll_init_deps()?;
            }
            (Verb::Inspect, _) => self.values_wanted = true,
            _ => {}
        }
        Ok(())
    }

    fn after_check(&mut self, _: &RunContext) -> Result {
        self.values_wanted = false;
        self.assumptions.clear();
        self.api.qdpll_reset()?;
        if self.assumes_by_clauses {
            self.pop()?;
        }
        Ok(())
    }
}
