//! A DIMACS or QDIMACS binary, by the conventions of the competitions. Each check is a process, in which the
//! assumptions are unit clauses.

use super::binary::{Binary, Input};
use super::ending::{Cause, Ending};
use super::probe::PATIENCE;
use super::repro;
use super::script::DIALECT;
use crate::base::{Answer, Failure, Limits, Profile};
use crate::harnesses::{Harness, Log, ProcessTraits, Reproducer};
use crate::sat::{Block, Event, Lit, Program, Reply, Sat, State, Verb, group, qbf};
use std::sync::Arc;

/// A word of the dialect: the model goes to a file that is named after the input.
const RESULT_FILE: &str = "result-file";

pub struct Dimacs(pub Arc<Binary>);

/// What one process said.
#[derive(Default)]
struct Said {
    answer: Option<Answer>,
    values: Option<Vec<Lit>>,
    /// MiniSat's result file has `SAT`, and then the literals.
    bare_values_follow: bool,
    /// It went on to list more models. Only its first answer is to our question.
    enumerates: bool,
}

impl Said {
    fn hear(&mut self, line: &str) {
        let words = Vec::from_iter(line.split_whitespace());
        self.enumerates |= self.answer.is_some() && words.first() == Some(&"s");
        if self.enumerates {
            return;
        }
        let literals = match words[..] {
            ["v" | "V", ..] => &words[1..],
            _ if self.bare_values_follow => &words[..],
            _ => &[],
        };
        if let Ok(literals @ [_, ..]) = literals
            .iter()
            .map(|word| word.parse())
            .collect::<Result<Vec<Lit>, _>>()
            .as_deref()
        {
            self.values
                .get_or_insert_default()
                .extend(literals.iter().filter(|&&lit| lit != 0));
        }
        self.bare_values_follow = words == ["SAT"];
        self.answer = self.answer.or(match words[..] {
            ["s", "SATISFIABLE"] | ["SATISFIABLE" | "SAT" | "sat"] | ["s", "cnf", "1", ..] => {
                Some(Answer::Sat)
            }
            ["s", "UNSATISFIABLE"]
            | ["UNSATISFIABLE" | "UNSAT" | "unsat"]
            | ["s", "cnf", "0", ..] => Some(Answer::Unsat),
            // The user's own flags may have set a limit.
            ["s", "UNKNOWN"] | ["UNKNOWN" | "unknown"] | ["s", "cnf", "-1", ..] => {
                Some(Answer::Limit)
            }
            _ => None,
        });
    }
}

fn by_status(ending: &Ending) -> Option<Answer> {
    match ending.code()? {
        10 => Some(Answer::Sat),
        20 => Some(Answer::Unsat),
        _ => None,
    }
}

/// QDIMACS allows no empty clause and no empty matrix.
fn without_emptiness(mut clauses: Vec<Vec<Lit>>, prefix: &[Block]) -> Vec<Vec<Lit>> {
    let variable = prefix.last().map_or(1, |innermost| innermost.variables[0]);
    if clauses.is_empty() {
        clauses.push(vec![variable, -variable]);
    } else if clauses.iter().any(Vec::is_empty) {
        clauses.retain(|clause| !clause.is_empty());
        clauses.extend([vec![variable], vec![-variable]]);
    }
    clauses
}

impl Dimacs {
    fn attempt(
        &self,
        text: &str,
        extension: &str,
        result_file: bool,
    ) -> Result<(Said, Ending), String> {
        let mut said = Said::default();
        let input = Input {
            text,
            extension,
            result_file,
            deadline: Some(PATIENCE),
        };
        let ending = self.0.run(&input, &mut |line| said.hear(line))?;
        said.answer = said.answer.or(by_status(&ending));
        Ok((said, ending))
    }

    /// False if the run ends here.
    fn check(&self, input: &Input, call: usize, log: &mut dyn Log<Event>) -> bool {
        repro::record_input(log, call, input);
        let mut said = Said::default();
        let hear = &mut |line: &str| {
            repro::record_output(log, line);
            said.hear(line);
        };
        let ending = self
            .0
            .run(input, hear)
            .unwrap_or_else(|fault| panic!("{fault}"));
        repro::record_status(log, &ending);
        let mut reply = |reply| log.event(&Event { call, reply });
        match (said.answer.or(by_status(&ending)), ending.cause(None)) {
            (_, Cause::Death) if ending.is_violent() => ending.die(),
            (Some(answer), _) if !ending.was_stopped() && ending.signal().is_none() => {
                reply(Reply::Answer(answer));
                said.values
                    .into_iter()
                    .for_each(|values| reply(Reply::Model(values)));
                if !said.enumerates && by_status(&ending).is_some_and(|other| other != answer) {
                    reply(Reply::Broken(
                        "the exit status contradicts the answer".into(),
                    ));
                }
                return true;
            }
            (_, Cause::Limit) => reply(Reply::Answer(Answer::Limit)),
            (_, Cause::Refusal(message)) => reply(Reply::Declined(message)),
            // The competitions' status for `unknown`.
            (_, Cause::Death) if ending.code() == Some(0) => reply(Reply::Answer(Answer::Limit)),
            (_, Cause::Death) => ending.die(),
        }
        false
    }
}

impl Harness<Sat> for Dimacs {
    fn probe(&self) -> Result<Profile, String> {
        let mut profile = self.0.profile();
        profile.add(
            group::CALL,
            [Verb::Add, Verb::Assume, Verb::Solve, Verb::Push, Verb::Pop].map(Verb::name),
        );
        let plain = "p cnf 2 2\n1 2 0\n-1 2 0\n";
        let (said, ending) = self.attempt(plain, "cnf", false)?;
        let quantified = |clause| {
            self.attempt(
                &format!("p cnf 2 2\na 1 0\ne 2 0\n1 2 0\n{clause} 0\n"),
                "qdimacs",
                false,
            )
        };
        // A solver that skips the prefix finds the second satisfiable too.
        if ending.status.is_some()
            && quantified("-1 -2")?.0.answer == Some(Answer::Sat)
            && quantified("1 -2")?.0.answer == Some(Answer::Unsat)
        {
            profile.add(group::LOGIC, [group::QBF]);
        } else if matches!(said.answer, Some(Answer::Sat | Answer::Unsat)) {
            profile.add(group::LOGIC, [group::SAT]);
            let wants_file =
                said.values.is_none() && self.attempt(plain, "cnf", true)?.0.values.is_some();
            profile.add(DIALECT, wants_file.then_some(RESULT_FILE));
        } else {
            return Err(format!(
                "it does not answer DIMACS or QDIMACS: {}",
                ending.describe()
            ));
        }
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, _: &Limits, log: &mut dyn Log<Event>) {
        let (quantified, mut state) = (profile.has(group::LOGIC, group::QBF), State::default());
        let prefix = if quantified {
            qbf::prefix_of(program)
        } else {
            Vec::new()
        };
        for (index, call) in program.calls.iter().enumerate() {
            if call.verb == Verb::Solve {
                let clauses = state
                    .clauses
                    .iter()
                    .copied()
                    .chain(state.assumptions.chunks(1))
                    .map(<[Lit]>::to_vec);
                let clauses = if quantified {
                    without_emptiness(clauses.collect(), &prefix)
                } else {
                    clauses.collect()
                };
                let text = &Program {
                    prefix: prefix.clone(),
                    ..Program::from_clauses(clauses)
                }
                .to_string();
                let (extension, result_file) = (
                    if quantified { "qdimacs" } else { "cnf" },
                    profile.has(DIALECT, RESULT_FILE),
                );
                if !self.check(
                    &Input {
                        text,
                        extension,
                        result_file,
                        deadline: None,
                    },
                    index,
                    log,
                ) {
                    return;
                }
            }
            state.step(call);
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::of_binary()
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        repro::reproducer(&self.0, failure, recorded)
            .into_iter()
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Family, NoReference};

    #[test]
    fn mangled_output_is_read_and_judged() {
        let program = crate::sat::read("p cnf 3 2\n1 -2 0\n2 3 0\n");
        let samples = [
            "c 1.0\ns SATISFIABLE\nv 1 2\nv -3 0\n",
            "SAT\n1 2 3 0\n",
            "s cnf 1 3 2\nV 1 0\n",
            "s UNSATISFIABLE\n",
        ];
        let answered = crate::testing::mangle(&samples, 5000, |text| {
            let mut said = Said::default();
            String::from_utf8_lossy(text)
                .lines()
                .for_each(|line| said.hear(line));
            let replies = said
                .answer
                .map(Reply::Answer)
                .into_iter()
                .chain(said.answer.and(said.values).map(Reply::Model));
            let events = Vec::from_iter(replies.map(|reply| Event {
                call: program.calls.len() - 1,
                reply,
            }));
            let verdict = Sat::judge(&program, &events, &Profile::default(), &mut NoReference);
            assert_eq!(verdict.checks.len(), usize::from(said.answer.is_some()));
            said.answer.is_some()
        });
        assert!(answered > 0.1, "{answered}");
    }
}
