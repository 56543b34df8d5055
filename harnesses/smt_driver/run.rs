//! Makes a program's calls in turn, and writes down the replies.

use super::{CheckResult, ErrorKind, SmtBackend, Terms};
use crate::base::{Answer, Limits, Profile};
use crate::harnesses::ffi::{Error, ReplyKind, Result, Session};
use crate::harnesses::readback::Readback;
use crate::smt::parse::{ValueReader, expressions};
use crate::smt::{Call, Event, Program, Reply, Scopes, TermId, Value};
use std::cell::OnceCell;

/// One program to run, and where its replies go. It never changes; what does is in [`Run`].
#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub session: &'a Session<'a>,
    pub program: &'a Program,
    pub profile: &'a Profile,
    pub limits: &'a Limits,
    pub(super) send: &'a dyn Fn(&Event),
    pub(super) error_kind: fn(&str, &Program, Option<&Call>) -> ErrorKind,
}

impl<'a> Test<'a> {
    /// Makes the program's calls, and then drops the backend. An error in a call becomes a reply.
    pub fn run<B: SmtBackend>(&self, backend: B, terms: Terms<B::Term>) {
        let mut run = Run {
            backend,
            terms,
            test: *self,
            scopes: Scopes::default(),
            call: 0,
            has_model: false,
            limits_hit: 0,
            readback: OnceCell::new(),
            value_reader: ValueReader::new(self.program, true),
        };
        run.make_calls();
        self.session.begin(self.program.calls.len());
    }

    /// Whether a call asks for an unsat core, which most solvers must be told beforehand.
    pub fn needs_cores(&self) -> bool {
        let mut calls = self.program.calls.iter();
        calls.any(|call| {
            matches!(
                call,
                Call::Check { core: true, .. } | Call::Consequences { .. }
            )
        })
    }

    pub fn reply(&self, call: usize, reply: Reply) {
        (self.send)(&Event { call, reply });
    }

    pub(super) fn error_reply(&self, error: Error, call: Option<&Call>) -> Reply {
        let message = error.to_string();
        let kind = match error {
            Error::Missing(_) => ErrorKind::Refusal,
            Error::Solver(_) => (self.error_kind)(&message, self.program, call),
        };
        match kind {
            ErrorKind::Limit => Reply::Cancelled,
            ErrorKind::Failure => Reply::Error(message),
            ErrorKind::Refusal => Reply::Refused {
                message,
                fatal: call.is_none_or(changes_solver),
            },
        }
    }

    /// Once a few checks have proved too hard for a campaign, the rest are seldom worth their time.
    fn max_limits_hit(&self) -> u32 {
        match *self.limits {
            Limits { brief: true, .. } => 4,
            Limits {
                ends_early: true, ..
            } => 1,
            Limits { work, .. } if work == Limits::CAMPAIGN.work => 2,
            _ => u32::MAX,
        }
    }
}

/// Whether the call works on the solver object, whose state is unknown if the call fails.
pub fn changes_solver(call: &Call) -> bool {
    !keeps_model(call) && !matches!(call, Call::CheckUsing(_) | Call::Apply(_))
}

/// Whether the last model can still be read after the call.
fn keeps_model(call: &Call) -> bool {
    matches!(
        call,
        Call::GetValue(_) | Call::Simplify { .. } | Call::Substitute { .. } | Call::Inspect { .. }
    )
}

/// The state that changes while the calls of a [`Test`] are made.
pub struct Run<'a, B: SmtBackend> {
    pub backend: B,
    pub terms: Terms<B::Term>,
    pub test: Test<'a>,
    pub scopes: Scopes,
    /// The index of the call being made.
    pub call: usize,
    /// Whether the last check gave a model, and nothing has changed since.
    pub has_model: bool,
    /// How many checks have met a limit.
    limits_hit: u32,
    readback: OnceCell<Readback<'a>>,
    /// Reads the values of the last model.
    value_reader: ValueReader<'a>,
}

impl<'a, B: SmtBackend> Run<'a, B> {
    fn make_calls(&mut self) {
        let calls = &self.test.program.calls;
        let max_limits_hit = if B::SOUND_AFTER_LIMIT {
            self.test.max_limits_hit()
        } else {
            1
        };
        for (index, call) in calls.iter().enumerate() {
            self.call = index;
            if self.limits_hit >= max_limits_hit {
                return self.reply(Reply::Cancelled);
            }
            self.test.session.begin(index);
            if let Err(error) = self.make(call) {
                let reply = self.test.error_reply(error, Some(call));
                let goes_on = matches!(reply, Reply::Refused { fatal: false, .. });
                self.reply(reply);
                if !goes_on {
                    return;
                }
            }
            self.scopes.step(index, call);
        }
    }

    fn make(&mut self, call: &Call) -> Result<()> {
        self.has_model &= keeps_model(call);
        let backend = &mut self.backend;
        match call {
            Call::Assert {
                term,
                tracked: false,
            } => backend.assert(self.terms.get(*term)?),
            Call::Assert {
                term,
                tracked: true,
            } => backend.assert_tracked(self.terms.get(*term)?, self.call),
            Call::Push => backend.push(),
            Call::Pop(scopes) => backend.pop(*scopes),
            Call::Reset => backend.reset(),
            Call::SetOption(name, value) => backend.set_option(name, value),
            Call::Check { assumptions, core } => self.check(assumptions, *core),
            Call::GetValue(terms) if self.has_model => B::report_values(self, terms),
            Call::GetValue(_) => Ok(()),
            _ => B::other_call(self, call),
        }
    }

    fn check(&mut self, assumptions: &[TermId], wants_core: bool) -> Result<()> {
        let result = self.backend.check(&self.terms.all(assumptions)?)?;
        let answer = self.report_answer(result)?;
        if answer == Answer::Sat {
            B::report_model(self, assumptions)?;
            self.has_model = true;
        }
        B::after_check(self, answer)?;
        if answer == Answer::Unsat && wants_core {
            B::report_core(self, assumptions)?;
        }
        Ok(())
    }

    /// Replies to the call being made.
    pub fn reply(&mut self, reply: Reply) {
        self.limits_hit += u32::from(matches!(reply, Reply::Answer(Answer::Limit, _)));
        self.test.reply(self.call, reply);
    }

    /// Replies with an answer, and with the work done if the program asks for that.
    pub fn report_answer(&mut self, result: CheckResult) -> Result<Answer> {
        self.reply(Reply::Answer(result.answer, result.reason));
        if self.test.program.setup.reports_work {
            let work = self.backend.work()?;
            self.reply(Reply::Work(work));
        }
        Ok(result.answer)
    }

    /// The hard assertions in force.
    pub fn active(&self) -> Vec<TermId> {
        self.scopes.assertions(&self.test.program.calls).collect()
    }

    fn readback(&self) -> &Readback<'a> {
        self.readback
            .get_or_init(|| Readback::new(self.test.program))
    }

    pub(super) fn report_model_from_text(&mut self, assumptions: &[TermId]) -> Result<()> {
        self.value_reader = ValueReader::new(self.test.program, true);
        let wanted = self
            .readback()
            .wanted(&[&self.active(), assumptions].concat());
        let values = self.values_from_text(&wanted, ReplyKind::Model)?;
        self.reply(Reply::Model(self.readback().model(&wanted, values)));
        Ok(())
    }

    pub(super) fn report_values_from_text(&mut self, terms: &[TermId]) -> Result<()> {
        let values = self.values_from_text(terms, ReplyKind::Value)?;
        self.reply(Reply::Values(values));
        Ok(())
    }

    fn values_from_text(
        &mut self,
        terms: &[TermId],
        subject: ReplyKind,
    ) -> Result<Vec<Option<Value>>> {
        let value = |&id: &TermId| {
            if !self.readback().has_value(id) {
                return Ok(None);
            }
            let text = self.backend.value_text(self.terms.get(id)?)?;
            self.test.session.observe(subject);
            let sort = &self.test.program[id].sort;
            Ok(expressions(&text).and_then(|parts| self.value_reader.value(parts.first()?, sort)))
        };
        terms.iter().map(value).collect()
    }

    pub(super) fn report_core_by_membership(&mut self, assumptions: &[TermId]) -> Result<()> {
        let tracked =
            self.scopes
                .active
                .iter()
                .filter_map(|&index| match self.test.program.calls[index] {
                    Call::Assert {
                        term,
                        tracked: true,
                    } => Some((index, term)),
                    _ => None,
                });
        let (mut assertions, formulas): (Vec<usize>, Vec<TermId>) = tracked.unzip();
        let mut assumptions = assumptions.to_vec();
        let candidates = self.terms.all(&[&formulas[..], &assumptions].concat())?;
        let mut in_core = self.backend.in_core(&candidates)?.into_iter();
        assertions.retain(|_| in_core.next() == Some(true));
        assumptions.retain(|_| in_core.next() == Some(true));
        self.reply(Reply::Core {
            assertions,
            assumptions,
            unknown_names: Vec::new(),
        });
        Ok(())
    }
}
