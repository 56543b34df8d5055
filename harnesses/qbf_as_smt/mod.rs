//! Makes a SAT and QBF solver of an SMT solver's harness, by way of quantified Booleans.

#[cfg(all(test, feature = "z3"))]
mod tests;
mod translate;

use super::{Harness, Log, ProcessTraits, Reproducer, Shared};
use crate::base::{Answer, Domain, Failure, Limits, OptionSpec, Profile, Tier};
use crate::sat::{Event, Program, Reply, Sat, Verb, group, qbf};
use crate::smt::{self, Smt};
use translate::{ENGINE, Translation, engines};

/// The modules whose options act on Boolean formulas, and the theories in them whose options do not.
const MODULES: [&str; 6] = [
    "smt.",
    "sat.",
    "nnf.",
    "tactic.",
    "model.",
    "combined_solver.",
];
const THEORIES: [&str; 8] = ["arith", "array", "bv", "dt_", "pb", "seq", "str", "recfun"];

pub struct QbfAsSmt(pub Shared<Smt>);

impl Harness<Sat> for QbfAsSmt {
    /// The solver's binary would not read the text in the way that it is translated here.
    fn text_route(&self) -> super::TextRoute<Sat> {
        super::TextRoute::Never
    }

    /// The profile keeps the SMT solver's other abilities, which its harness needs.
    fn probe(&self) -> Result<Profile, String> {
        let mut profile = self.0.probe()?;
        let acts = |name: &str| {
            let own = MODULES.iter().find_map(|module| name.strip_prefix(module));
            own.is_some_and(|own| !THEORIES.iter().any(|theory| own.starts_with(theory)))
        };
        profile.options.retain(|option| acts(&option.name));
        let (name, domain) = (ENGINE.into(), Domain::Words(engines(&profile)));
        profile.options.push(OptionSpec {
            name,
            domain,
            default: "default".into(),
            tier: Tier::Regular,
        });
        profile
            .abilities
            .retain(|name, _| name != group::LOGIC && name != group::CALL);
        profile.add(group::LOGIC, [group::SAT, group::QBF]);
        profile.add(
            group::CALL,
            [Verb::Add, Verb::Assume, Verb::Solve, Verb::Push, Verb::Pop].map(Verb::name),
        );
        profile.add(qbf::MAJOR, [ENGINE]);
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        if let Some(translation) = Translation::new(program) {
            self.0.run(
                &translation.program,
                profile,
                limits,
                &mut Interpreter {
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

/// Says the SMT solver's replies in the words of SAT.
struct Interpreter<'a> {
    translation: &'a Translation,
    log: &'a mut dyn Log<Event>,
}

impl Log<smt::Event> for Interpreter<'_> {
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
            smt::Reply::Core { strangers, .. } if !strangers.is_empty() => {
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
