//! Makes a program's calls. Assumptions wait for their check, and a reset follows each, as the API demands.

use super::{Functions, options};
use crate::base::{Answer, Limits, Profile};
use crate::harnesses::Log;
use crate::harnesses::c_api::{Session, call, ended};
use crate::sat::{Event, Lit, Program, Quantifier, Reply, Verb, qbf};

/// Decisions a check, for each unit of `Limits::work`.
const DECISIONS: i32 = 5000;

pub const HELPERS_IN_C: &[(&str, &str)] = &[(
    "equal(",
    "\n// Compares lists that end in 0.\n\
     static int equal(int *a, int *b) { return *a == *b && (!*a || equal(a + 1, b + 1)); }",
)];

struct Driver<'a> {
    session: Session<'a, Functions>,
    /// The outermost block.
    outer: (Quantifier, &'a [Lit]),
    /// The value of `options::SCOPES`, and the clause group of each open scope.
    scopes: &'a str,
    groups: Vec<u32>,
    assumptions: Vec<Lit>,
    budget: Option<i32>,
    /// The program's own limit on the next check.
    decisions: Option<i32>,
    /// Whether the next check's values are read.
    reading: bool,
}

pub fn run(
    functions: &Functions,
    program: &Program,
    profile: &Profile,
    limits: &Limits,
    log: &mut dyn Log<Event>,
) {
    let prefix = qbf::prefix_of(program);
    let scopes = program
        .options
        .iter()
        .rfind(|(name, _)| name == options::SCOPES);
    let mut driver = Driver {
        session: Session::new(functions, "qdpll_create", functions.qdpll_create, log),
        outer: prefix.first().map_or((Quantifier::Exists, &[]), |block| {
            (block.quantifier, &block.variables)
        }),
        scopes: scopes.map_or("frames", |(_, value)| value),
        groups: Vec::new(),
        assumptions: Vec::new(),
        budget: limits
            .work
            .map(|work| DECISIONS.saturating_mul(work.try_into().unwrap_or(i32::MAX))),
        decisions: None,
        reading: false,
    };
    if !options::flags(program, profile, is_incremental(program))
        .iter()
        .all(|flag| driver.configure(flag))
    {
        return;
    }
    for block in prefix.iter() {
        let quantifier = if block.quantifier == Quantifier::Exists {
            -1
        } else {
            1
        };
        call!(driver.session, qdpll_new_scope, quantifier);
        driver.add(&block.variables);
    }
    let last_check = program
        .calls
        .iter()
        .rposition(|call| call.verb == Verb::Solve);
    for (index, call) in program.calls.iter().enumerate() {
        driver.session.begin(index);
        // In DepQBF 5, reading values spoils later checks. So that it can still vote, a program must ask for that.
        driver.reading |= Some(index) == last_check;
        match call.verb {
            Verb::Add => driver.add(&call.args),
            Verb::Assume if !driver.assumptions.contains(&call.arg()) => {
                driver.assumptions.push(call.arg())
            }
            Verb::Solve => driver.solve(),
            Verb::Push => driver.push(),
            Verb::Pop => driver.pop(),
            // To DepQBF, 0 means no limit.
            Verb::LimitDecisions => driver.decisions = Some(call.arg().max(1)),
            Verb::Inspect if call.arg() == 0 => {
                call!(driver.session, qdpll_reset_learned_constraints)
            }
            Verb::Inspect if call.arg() == 1 => {
                call!(driver.session, qdpll_reset_deps);
                call!(driver.session, qdpll_init_deps);
            }
            Verb::Inspect => driver.reading = true,
            _ => {}
        }
    }
    driver.session.begin(program.calls.len());
    call!(driver.session, qdpll_delete);
}

/// Whether DepQBF must be in its incremental mode, which has neither blocked clauses nor dependency schemes.
fn is_incremental(program: &Program) -> bool {
    let single = program
        .calls
        .split_last()
        .filter(|(last, _)| last.verb == Verb::Solve);
    single.is_none_or(|(_, calls)| {
        calls
            .iter()
            .any(|call| !matches!(call.verb, Verb::Add | Verb::LimitDecisions))
    })
}

impl Driver<'_> {
    /// Whether DepQBF took the flag, which comes from the profile and so needs no quoting.
    fn configure(&mut self, flag: &str) -> bool {
        self.session
            .record(|| format!("qdpll_configure(s, \"{flag}\")"));
        let Some(complaint) = options::configure(self.session.functions, self.session.solver, flag)
        else {
            return true;
        };
        self.session.record(|| "!@ != NULL".into());
        self.session
            .reply(Reply::Error(format!("{flag}: {complaint}")));
        false
    }

    /// Adds a clause, or fills the block that was just opened.
    fn add(&mut self, lits: &[Lit]) {
        lits.iter()
            .chain(&[0])
            .for_each(|&lit| call!(self.session, qdpll_add, lit));
    }

    fn push(&mut self) {
        if self.scopes == "frames" {
            call!(self.session, qdpll_push);
            return;
        }
        if let Some(&open) = self.groups.last() {
            call!(self.session, qdpll_close_clause_group, open);
        }
        let group = call!(self.session, qdpll_new_clause_group);
        self.session.answered(group as i32);
        call!(self.session, qdpll_open_clause_group, group);
        self.groups.push(group);
    }

    fn pop(&mut self) {
        let Some(group) = self.groups.pop() else {
            call!(self.session, qdpll_pop);
            return;
        };
        call!(self.session, qdpll_close_clause_group, group);
        match self.scopes {
            "inactive-groups" => call!(self.session, qdpll_deactivate_clause_group, group),
            _ => call!(self.session, qdpll_delete_clause_group, group),
        }
        if let Some(&outer) = self.groups.last() {
            call!(self.session, qdpll_open_clause_group, outer);
        }
    }

    fn solve(&mut self) {
        let assumptions = std::mem::take(&mut self.assumptions);
        // No variable may be assumed twice, so contradictory assumptions become clauses for a while.
        if assumptions.iter().any(|lit| assumptions.contains(&-lit)) {
            self.push();
            assumptions.chunks(1).for_each(|unit| self.add(unit));
            self.check(&[]);
            self.pop();
        } else {
            self.check(&assumptions);
        }
    }

    fn check(&mut self, assumptions: &[Lit]) {
        let limit = self.decisions.take().into_iter().chain(self.budget).min();
        if let Some(limit) = limit {
            // The limit is on the decisions since the statistics began.
            call!(self.session, qdpll_reset_stats);
            self.configure(&format!("--max-dec={limit}"));
        }
        assumptions
            .iter()
            .for_each(|&lit| call!(self.session, qdpll_assume, lit));
        let code = call!(self.session, qdpll_sat);
        self.session.answered(code);
        self.session.reply(match code {
            10 => Reply::Answer(Answer::Sat),
            20 => Reply::Answer(Answer::Unsat),
            0 if limit.is_some() => Reply::Answer(Answer::Limit),
            _ => Reply::Broken("no answer, though no limit was set".into()),
        });
        let reading = std::mem::take(&mut self.reading);
        match (code, self.outer.0) {
            (10, Quantifier::Exists) | (20, Quantifier::Forall) if reading => self.values(),
            (20, _) if !assumptions.is_empty() => self.failed(),
            _ => {}
        }
        call!(self.session, qdpll_reset);
    }

    fn values(&mut self) {
        let value = |&variable: &Lit| {
            let id = variable.unsigned_abs();
            let value = call!(self.session, qdpll_get_value, id);
            self.session.said(|| format!("@ == {value}"));
            (value != 0).then_some(variable * value.signum())
        };
        let values = self.outer.1.iter().filter_map(value).collect();
        self.session.reply(Reply::Model(values));
    }

    fn failed(&mut self) {
        let list = call!(self.session, qdpll_get_relevant_assumptions);
        // SAFETY: the list ends in 0, comes from `malloc`, and is ours to free.
        let assumptions = unsafe { (ended(list), libc::free(list.cast())).0 };
        let listed = || String::from_iter(assumptions.iter().map(|lit| format!("{lit}, ")));
        self.session
            .said(|| format!("equal(@, (int[]){{{}0}})", listed()));
        self.session.reply(Reply::Failed {
            assumptions,
            constraint: false,
        });
    }
}
