//! Makes Bitwuzla's checks, within a limit on work.
//!
//! Bitwuzla has no counter of work, but it asks a callback at fixed points of its search whether to
//! stop. Counting those calls gives a limit that is the same in every run.

use super::api::{Api, Term, Terminator, sys};
use crate::base::Answer;
use crate::harnesses::ffi::{Helper, Named, ReplyKind, Result};
use crate::harnesses::smt_driver::{CheckResult, SmtBackend};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// The calls of the callback in one check, for each unit of `Limits::work`.
const POLLS_PER_UNIT: i64 = 300;

/// A runner makes one check at a time, so one counter serves.
static POLLS_LEFT: AtomicI64 = AtomicI64::new(0);

pub extern "C" fn out_of_work(_: *mut std::ffi::c_void) -> i32 {
    i32::from(POLLS_LEFT.fetch_sub(1, Relaxed) <= 0)
}

/// Gives the next check its share of work.
pub fn start_counting(work: Option<u32>) {
    POLLS_LEFT.store(polls(work).unwrap_or(0), Relaxed);
}

/// Whether the callback has told the last check to stop.
pub fn is_out_of_work() -> bool {
    POLLS_LEFT.load(Relaxed) < 0
}

fn polls(work: Option<u32>) -> Option<i64> {
    work.map(|units| i64::from(units) * POLLS_PER_UNIT)
}

/// The same callback, for reproducers.
pub const HELPERS: &[Helper] = &[Helper {
    name: "out_of_work",
    code: "static int64_t polls_left;\n\
           static int32_t out_of_work(void *state) { return polls_left-- <= 0; }",
}];

pub struct Backend<'a> {
    api: &'a Api<'a>,
    /// The limit for each check, if there is one.
    work: Option<u32>,
}

impl<'a> Backend<'a> {
    pub fn new(api: &'a Api<'a>, work: Option<u32>) -> Result<Backend<'a>> {
        if work.is_some() {
            let value: Terminator = Some(out_of_work);
            let in_c = "out_of_work";
            api.bitwuzla_set_termination_callback(Named { value, in_c }, std::ptr::null_mut())?;
        }
        Ok(Backend { api, work })
    }
}

impl SmtBackend for Backend<'_> {
    type Term = Term;

    fn assert(&mut self, formula: Term) -> Result<()> {
        self.api.bitwuzla_assert(formula)
    }

    fn push(&mut self) -> Result<()> {
        self.api.bitwuzla_push(1)
    }

    fn pop(&mut self, scopes: u32) -> Result<()> {
        self.api.bitwuzla_pop(scopes.into())
    }

    fn check(&mut self, assumptions: &[Term]) -> Result<CheckResult> {
        let api = self.api;
        start_counting(self.work);
        if let Some(polls) = polls(self.work) {
            api.session.statement(|| format!("polls_left = {polls}"));
        }
        let result = match assumptions {
            [] => api.bitwuzla_check_sat(),
            _ => api.bitwuzla_check_sat_assuming(assumptions),
        }?;
        api.session.observe(ReplyKind::Answer);
        Ok(CheckResult::from(match result {
            sys::BITWUZLA_SAT => Answer::Sat,
            sys::BITWUZLA_UNSAT => Answer::Unsat,
            _ if is_out_of_work() => Answer::Limit,
            _ => Answer::Unknown,
        }))
    }

    fn value_text(&mut self, term: Term) -> Result<String> {
        self.api
            .bitwuzla_term_to_string(self.api.bitwuzla_get_value(term)?)
    }

    /// Equal terms have one handle, so handles can be compared.
    fn in_core(&mut self, formulas: &[Term]) -> Result<Vec<bool>> {
        let get_core = |size: &mut [usize]| self.api.bitwuzla_get_unsat_core(size);
        // SAFETY: the function gives an array of terms, and writes its length.
        let core: Vec<Term> = unsafe {
            self.api
                .session
                .sized_array(Some(ReplyKind::Core), get_core)
        }?;
        Ok(formulas.iter().map(|term| core.contains(term)).collect())
    }
}
