//! Lets an SMT solver serve as a SAT and QBF solver, by translating each program to quantified Boolean terms.

#[cfg(all(test, feature = "z3"))]
mod tests;
mod translate;

use super::{Harness, Log, ProcessTraits, Reproducer, SharedHarness};
use crate::base::{Answer, Domain, Failure, Limits, OptionRole, OptionSpec, Profile, Tier};
use crate::sat::logic::{QBF, SAT};
use crate::sat::{Event, Program, Reply, Sat, Verb};
use crate::smt::{self, CallKind, Smt};
use translate::{ENGINE, Translation, engines};

/// The modules whose options act on Boolean formulas.
const MODULES: [&str; 6] = [
    "smt.",
    "sat.",
    "nnf.",
    "tactic.",
    "model.",
    "combined_solver.",
];

/// How the names of those options in `MODULES` start that belong to another theory.
const THEORIES: [&str; 8] = ["arith", "array", "bv", "dt_", "pb", "seq", "str", "recfun"];

/// Wraps the harness of the SMT solver.
pub struct QbfAsSmt(pub SharedHarness<Smt>);

impl Harness<Sat> for QbfAsSmt {
    /// The solver's binary would not read the text in the way that it is translated here.
    fn text_route(&self) -> super::TextRoute<Sat> {
        super::TextRoute::Never
    }

    /// The profile keeps the SMT solver's other abilities, which its harness needs.
    fn probe(&self) -> Result<Profile, String> {
        let mut profile = self.0.probe()?;
        let acts_on_booleans = |name: &str| {
            let own = MODULES.iter().find_map(|module| name.strip_prefix(module));
            own.is_some_and(|own| !THEORIES.iter().any(|theory| own.starts_with(theory)))
        };
        profile
            .options
            .retain(|option| acts_on_booleans(&option.name));
        profile.options.push(OptionSpec {
            name: ENGINE.into(),
            domain: Domain::Words(engines(&profile)),
            default: "default".into(),
            tier: Tier::Regular,
        });
        profile.set_role(OptionRole::Major, [ENGINE]);
        profile.logics = [SAT, QBF].map(String::from).into();
        profile.forbid(CallKind::ALL.iter().copied());
        profile.allow([Verb::Add, Verb::Assume, Verb::Solve, Verb::Push, Verb::Pop]);
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        if let Some(translation) = Translation::new(program) {
            self.0.run(
                &translation.program,
                profile,
                limits,
                &mut ReplyTranslator {
                    translation: &translation,
                    log,
                },
            );
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        self.0.process_traits()
    }

    fn reproducers(&self, program: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let Some(Translation {
            program, origins, ..
        }) = Translation::new(program)
        else {
            return Vec::new();
        };
        let is_failing = |&index: &usize| {
            Some(origins[index]) == failure.call && program.calls[index].is_check()
        };
        let call = (0..origins.len()).find(is_failing);
        self.0.reproducers(
            &program,
            &Failure {
                call,
                ..failure.clone()
            },
            recorded,
        )
    }
}

/// Turns the SMT solver's replies into those of a SAT solver.
struct ReplyTranslator<'a> {
    translation: &'a Translation,
    log: &'a mut dyn Log<Event>,
}

impl Log<smt::Event> for ReplyTranslator<'_> {
    fn event(&mut self, event: &smt::Event) {
        let Translation {
            program, origins, ..
        } = self.translation;
        let reply = match &event.reply {
            // The judge of SAT programs would call this incomplete.
            smt::Reply::Answer(Answer::Unknown, _) if self.translation.may_give_up => {
                Reply::Answer(Answer::Limit)
            }
            &smt::Reply::Answer(answer, _) => Reply::Answer(answer),
            smt::Reply::Model(model) => Reply::Model(self.translation.values(model)),
            smt::Reply::Core { unknown_names, .. } if !unknown_names.is_empty() => {
                Reply::Broken("the core names what was not assumed".into())
            }
            smt::Reply::Core { assumptions, .. } => Reply::Failed {
                assumptions: self.translation.lits(assumptions),
                constraint: false,
            },
            smt::Reply::Error(message) => Reply::Error(message.clone()),
            smt::Reply::Refused { .. } | smt::Reply::Cancelled
                if program
                    .calls
                    .get(event.call)
                    .is_some_and(smt::Call::is_check) =>
            {
                Reply::Answer(Answer::Limit)
            }
            _ => return,
        };
        if let Some(&call) = origins.get(event.call) {
            self.log.event(&Event { call, reply });
        }
    }

    fn recording(&self) -> bool {
        self.log.recording()
    }

    fn record(&mut self, text: &str) {
        self.log.record(text);
    }
}
