//! Runs a program's calls in turn.

use super::api::{Api, Result};
use super::terms::Terms;
use super::types::{Handle, c_string};
use crate::base::{Answer, Limits};
use crate::harnesses::c_text::text;
use crate::harnesses::readback::Readback;
use crate::smt::logic::Logic;
use crate::smt::parse::{ValueReader, expressions};
use crate::smt::{Call, Engine, Event, Program, Reply, Scopes, TermId, Value};
use std::cell::Cell;

/// A campaign's resource units for one check.
const BUDGET: u64 = 10_000;

struct Run<'a> {
    api: &'a Api<'a>,
    solver: Handle,
    program: &'a Program,
    terms: Terms<'a>,
    readback: Readback<'a>,
    scopes: Scopes,
    /// The index of the call being made.
    call: usize,
    /// Reads the last check's model, while nothing has changed.
    model: Option<ValueReader<'a>>,
}

/// cvc5 reports what it does not support as an error, so only a fault of its own making is a failure.
pub fn is_internal(message: &str) -> bool {
    ["Internal error", "Fatal failure", "unknown C++ exception"]
        .iter()
        .any(|mark| message.contains(mark))
}

pub fn run<'a>(api: &'a Api<'a>, program: &'a Program, limits: &Limits) {
    // The reproducer's `kind` needs this function loaded.
    let _ = api.cvc5_kind_to_string(0);
    let made = api
        .cvc5_term_manager_new()
        .and_then(|manager| Ok((manager, api.cvc5_new(manager)?)));
    let (manager, solver) = made.unwrap_or_else(|message| panic!("cvc5 does not start: {message}"));
    let mut call = 0;
    let calls = configure(api, solver, program, limits).and_then(|()| {
        let (terms, readback) = (
            Terms::new(api, manager, solver, program)?,
            Readback::new(program),
        );
        let mut run = Run {
            api,
            solver,
            program,
            terms,
            readback,
            scopes: Scopes::default(),
            call,
            model: None,
        };
        while call < program.calls.len() && run.make(call)? {
            call += 1;
        }
        Ok(())
    });
    if let Err(message) = calls {
        let reply = if is_internal(&message) {
            Reply::Error(message)
        } else {
            Reply::Refused {
                message,
                fatal: true,
            }
        };
        api.event(&Event { call, reply });
    }
    api.record(|| format!("#{}", program.calls.len()));
    let _ = api
        .cvc5_delete(solver)
        .and_then(|()| api.cvc5_term_manager_delete(manager));
}

/// Sets cvc5 up as its own front end would for the program's text.
fn configure(api: &Api, solver: Handle, program: &Program, limits: &Limits) -> Result<()> {
    let set = |name: &str, value: &dyn ToString| {
        api.cvc5_set_option(solver, &text(name), &text(&value.to_string()))
    };
    let changes = program
        .calls
        .iter()
        .filter(|call| !matches!(call, Call::Assert { .. } | Call::GetValue(_)));
    set("incremental", &(changes.count() > 1))?;
    set("produce-models", &true)?;
    if program
        .calls
        .iter()
        .any(|call| matches!(call, Call::Check { core: true, .. }))
    {
        set("produce-unsat-cores", &true)?;
    }
    if program.setup.proofs {
        set("produce-proofs", &true)?;
    }
    limits
        .work
        .iter()
        .try_for_each(|&work| set("rlimit-per", &(u64::from(work) * BUDGET)))?;
    program
        .setup
        .options
        .iter()
        .try_for_each(|(name, value)| set(name, value))?;
    let logic = match &program.setup.engine {
        Engine::ForLogic(name) if name != crate::smt::HORN => name.clone(),
        _ => Logic::declared(program).name(),
    };
    api.cvc5_set_logic(solver, &text(&logic))
}

impl Run<'_> {
    /// False if the run ends here.
    fn make(&mut self, index: usize) -> Result<bool> {
        let Run {
            api,
            solver,
            program,
            ..
        } = *self;
        let call = &program.calls[index];
        self.call = index;
        api.record(|| format!("#{index}"));
        self.model.take_if(|_| !matches!(call, Call::GetValue(_)));
        match call {
            Call::Assert { term, .. } => api.cvc5_assert_formula(solver, self.terms.get(*term))?,
            Call::Push => api.cvc5_push(solver, 1)?,
            Call::Pop(count) => api.cvc5_pop(solver, *count)?,
            Call::Reset => api.cvc5_reset_assertions(solver)?,
            Call::Check { assumptions, core } => return self.check(assumptions, *core),
            Call::GetValue(terms) if self.model.is_some() => {
                let values = self.values(terms)?;
                self.reply(Reply::Values(values));
            }
            _ => {}
        }
        Ok(self.scopes.step(index, call))
    }

    fn reply(&self, reply: Reply) {
        self.api.event(&Event {
            call: self.call,
            reply,
        });
    }

    fn check(&mut self, assumptions: &[TermId], core: bool) -> Result<bool> {
        let Run {
            api,
            solver,
            program,
            ..
        } = *self;
        let result = api.cvc5_result_to_string(match assumptions.len() {
            0 => api.cvc5_check_sat(solver),
            count => api.cvc5_check_sat_assuming(solver, count, &self.terms.all(assumptions)),
        }?)?;
        api.record(|| format!("!!strcmp(@, {})", c_string(&result)));
        let answer = match result.as_str() {
            "sat" => Answer::Sat,
            "unsat" => Answer::Unsat,
            _ if ["RESOURCEOUT", "TIMEOUT", "MEMOUT", "INTERRUPTED"]
                .iter()
                .any(|why| result.contains(why)) =>
            {
                Answer::Limit
            }
            _ => Answer::Unknown,
        };
        self.reply(Reply::Answer(answer, result.replace(['(', ')'], "")));
        if program.setup.reports_work {
            let units = api.cvc5_stats_get(
                api.cvc5_get_statistics(solver)?,
                c"resource::resourceUnitsUsed",
            )?;
            self.reply(Reply::Work(
                api.cvc5_stat_get_int(units)? as f64 / BUDGET as f64,
            ));
        }
        match answer {
            Answer::Sat => {
                let claims = Vec::from_iter(
                    self.scopes
                        .assertions(&program.calls)
                        .chain(assumptions.iter().copied()),
                );
                self.model = Some(ValueReader::new(program, true));
                let wanted = self.readback.wanted(&claims);
                let values = self.values(&wanted)?;
                self.reply(Reply::Model(self.readback.model(&wanted, values)));
            }
            Answer::Unsat if core => self.core(assumptions)?,
            _ => {}
        }
        // A limit may have cut preprocessing short, and cvc5 does not promise to be sound after that.
        Ok(answer != Answer::Limit)
    }

    fn values(&mut self, ids: &[TermId]) -> Result<Vec<Option<Value>>> {
        let value = |&id: &TermId| {
            let (true, Some(reader)) = (self.readback.has_value(id), &mut self.model) else {
                return Ok(None);
            };
            let printed = self
                .api
                .cvc5_term_to_string(self.api.cvc5_get_value(self.solver, self.terms.get(id))?)?;
            self.api
                .record(|| format!("?!strcmp(@, {})", c_string(&printed)));
            Ok(expressions(&printed)
                .and_then(|parts| reader.value(parts.first()?, &self.program[id].sort)))
        };
        ids.iter().map(value).collect()
    }

    /// cvc5's core holds formulas, tracked or not, and may hold definitions.
    fn core(&self, given: &[TermId]) -> Result<()> {
        let (api, calls, count) = (self.api, &self.program.calls, Cell::new(0));
        let core = api.cvc5_get_unsat_core(self.solver, &count)?;
        api.record(|| format!("?size == {}", count.get()));
        let ids = api
            .items(core, count.get())
            .into_iter()
            .map(|term| api.cvc5_term_get_id(term));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        let named = |&term: &TermId| {
            api.cvc5_term_get_id(self.terms.get(term))
                .is_ok_and(|id| ids.contains(&id))
        };
        let tracked = |&index: &usize| matches!(&calls[index], Call::Assert { term, tracked: true } if named(term));
        let assertions = self.scopes.active.iter().copied().filter(tracked).collect();
        self.reply(Reply::Core {
            assertions,
            assumptions: given.iter().copied().filter(named).collect(),
            strangers: Vec::new(),
        });
        Ok(())
    }
}
