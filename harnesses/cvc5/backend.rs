//! Configures cvc5, and makes its checks.

use super::api::{Api, Term};
use crate::base::Answer;
use crate::harnesses::ffi::{ReplyKind, Result, text};
use crate::harnesses::smt_driver::{CheckResult, SmtBackend, Test};
use crate::smt::extensions::{Spelling, logic_name};
use crate::smt::logic::Logic;
use crate::smt::{Call, Engine, HORN};
use rustc_hash::FxHashSet;

/// The resource units for one check, for each unit of `Limits::work`.
pub const RESOURCE_UNITS: u64 = 10_000;

/// The explanations of `unknown` that name a limit.
const LIMITS: [&str; 4] = ["RESOURCEOUT", "TIMEOUT", "MEMOUT", "INTERRUPTED"];

/// Whether the program has more than one check, or a scope.
pub fn is_incremental(program: &crate::smt::Program) -> bool {
    let calls = program.calls.iter();
    let checks_and_scopes =
        calls.filter(|call| !matches!(call, Call::Assert { .. } | Call::GetValue(_)));
    checks_and_scopes.count() > 1
}

/// Sets cvc5 up as its own front end would for the program's text.
pub fn configure(api: &Api, test: &Test) -> Result<()> {
    let setup = &test.program.setup;
    let set = |name: &str, value: &dyn ToString| {
        api.cvc5_set_option(&text(name), &text(&value.to_string()))
    };
    set("incremental", &is_incremental(test.program))?;
    set("produce-models", &true)?;
    if test.needs_cores() {
        set("produce-unsat-cores", &true)?;
    }
    if setup.proofs {
        set("produce-proofs", &true)?;
    }
    if let Some(work) = test.limits.work {
        set("rlimit-per", &(u64::from(work) * RESOURCE_UNITS))?;
    }
    for (name, value) in &setup.options {
        set(name, value)?;
    }
    let logic = match &setup.engine {
        Engine::ForLogic(name) if name != HORN => name.clone(),
        _ => Logic::declared(test.program).name(),
    };
    api.cvc5_set_logic(&text(logic_name(
        test.program,
        Spelling::Alternative,
        &logic,
    )))
}

impl SmtBackend for Api<'_> {
    type Term = Term;

    /// A limit may have cut preprocessing short.
    const SOUND_AFTER_LIMIT: bool = false;

    fn assert(&mut self, formula: Term) -> Result<()> {
        self.cvc5_assert_formula(formula)
    }

    fn push(&mut self) -> Result<()> {
        self.cvc5_push(1)
    }

    fn pop(&mut self, scopes: u32) -> Result<()> {
        self.cvc5_pop(scopes)
    }

    fn reset(&mut self) -> Result<()> {
        self.cvc5_reset_assertions()
    }

    fn check(&mut self, assumptions: &[Term]) -> Result<CheckResult> {
        let result = match assumptions {
            [] => self.cvc5_check_sat(),
            _ => self.cvc5_check_sat_assuming(assumptions),
        }?;
        let result = self.cvc5_result_to_string(result)?;
        self.session.observe(ReplyKind::Answer);
        let answer = match result.as_str() {
            "sat" => Answer::Sat,
            "unsat" => Answer::Unsat,
            _ if LIMITS.iter().any(|limit| result.contains(limit)) => Answer::Limit,
            _ => Answer::Unknown,
        };
        let reason = result.replace(['(', ')'], "");
        Ok(CheckResult { answer, reason })
    }

    fn value_text(&mut self, term: Term) -> Result<String> {
        self.cvc5_term_to_string(self.cvc5_get_value(term)?)
    }

    /// Equal terms need not have one handle, so they are compared by id.
    fn in_core(&mut self, formulas: &[Term]) -> Result<Vec<bool>> {
        let get_core = |size: &mut [usize]| self.cvc5_get_unsat_core(size);
        // SAFETY: the function gives an array of terms, and writes its length.
        let core: Vec<Term> = unsafe { self.session.sized_array(Some(ReplyKind::Core), get_core) }?;
        let ids = core.into_iter().map(|term| self.cvc5_term_get_id(term));
        let ids = ids.collect::<Result<FxHashSet<_>>>()?;
        let is_named = |&formula: &Term| Ok(ids.contains(&self.cvc5_term_get_id(formula)?));
        formulas.iter().map(is_named).collect()
    }

    fn work(&mut self) -> Result<f64> {
        let units =
            self.cvc5_stats_get(self.cvc5_get_statistics()?, c"resource::resourceUnitsUsed")?;
        Ok(self.cvc5_stat_get_int(units)? as f64 / RESOURCE_UNITS as f64)
    }
}
