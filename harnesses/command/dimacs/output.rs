//! Reads the answer and the model from what a DIMACS or QDIMACS solver prints.

use crate::base::{Answer, Profile, ability_enum};
use crate::sat::Lit;
use std::collections::BTreeSet;

ability_enum! {
    /// What the probe learned about a solver's input, output and exit status.
    pub enum Quirk: "dimacs-quirk" {
        /// It answers on a line that starts with `s`, so a bare `SAT` elsewhere is no answer.
        SolutionLines = "solution-lines",
        /// It prints no answer and only exits with 10 or 20, so a silent 0 means `unknown`.
        StatusOnly = "status-only",
        /// Its exit status after an answer follows no convention, and so shows nothing.
        OwnStatuses = "own-statuses",
        /// It writes its model to a file that is named after the input, as MiniSat does.
        ResultFile = "result-file",
        /// Its model is on lines that start with `v` or `V`.
        ValueLines = "value-lines",
        /// Its model is the bare numbers after its answer.
        BareModel = "bare-model",
        /// A count comes before the literals of its model.
        CountFirst = "count-first",
        /// Its model leaves out the variables that are false.
        TrueOnly = "true-only",
        /// It refuses an empty clause and a formula without clauses, as QDIMACS does.
        NothingEmpty = "nothing-empty",
    }
}

/// What one process has printed so far.
#[derive(Default)]
pub struct Output {
    pub answer: Option<Answer>,
    /// Whether the answer stood on an `s` line.
    pub on_solution_line: bool,
    /// Whether it said that it has no answer, as at a limit that the user's own flags set.
    pub gave_up: bool,
    /// Whether it went on to list more models. Only its first answer is to our question.
    pub enumerates: bool,
    /// The numbers on its `v` lines, zeros included.
    values: Option<Vec<Lit>>,
    /// Whether a `v` line held anything but literals and a closing zero.
    garbled: bool,
    /// The numbers after a `sat`, on lines that hold nothing else.
    bare: Option<Vec<Lit>>,
}

fn numbers(words: &[&str]) -> Option<Vec<Lit>> {
    words.iter().map(|word| word.parse().ok()).collect()
}

impl Output {
    pub fn read_line(&mut self, line: &str, profile: &Profile) {
        let words = Vec::from_iter(line.split_whitespace());
        self.enumerates |= self.on_solution_line && words.first() == Some(&"s");
        let bare_answers = !profile.supports(Quirk::SolutionLines);
        match words[..] {
            _ if self.enumerates => {}
            ["s", "SATISFIABLE"] | ["s", "cnf", "1", ..] => self.answer(Answer::Sat, true),
            ["s", "UNSATISFIABLE"] | ["s", "cnf", "0", ..] => self.answer(Answer::Unsat, true),
            ["SATISFIABLE" | "SAT" | "sat", ref rest @ ..] if bare_answers => {
                if let Some(numbers) = numbers(rest) {
                    self.answer(Answer::Sat, false);
                    // MiniSat answers again in its result file, and its model follows that answer.
                    self.bare = Some(numbers).filter(|numbers| !numbers.is_empty());
                }
            }
            ["UNSATISFIABLE" | "UNSAT" | "unsat"] if bare_answers => {
                self.answer(Answer::Unsat, false)
            }
            ["s" | "c", "UNKNOWN" | "INDETERMINATE"]
            | ["s", "cnf", "-1", ..]
            | ["UNKNOWN" | "unknown" | "timeout" | "INDETERMINATE" | "INDET"]
            | ["***", "INTERRUPTED", "***"] => self.gave_up = true,
            ["v" | "V", ref rest @ ..] => match numbers(rest) {
                Some(numbers) if !numbers.iter().rev().skip(1).any(|&lit| lit == 0) => {
                    self.values.get_or_insert_default().extend(numbers)
                }
                _ => self.garbled = true,
            },
            [_, ..] if self.answer == Some(Answer::Sat) => {
                if let Some(numbers) = numbers(&words) {
                    self.bare.get_or_insert_default().extend(numbers);
                }
            }
            _ => {}
        }
    }

    fn answer(&mut self, answer: Answer, on_solution_line: bool) {
        self.answer.get_or_insert(answer);
        self.on_solution_line |= on_solution_line;
    }

    pub fn has_value_lines(&self) -> bool {
        self.values.is_some() && !self.garbled
    }

    /// The numbers that hold the model, after any count and with any zeros.
    fn listed(&self, has: &impl Fn(Quirk) -> bool) -> Option<&[Lit]> {
        let numbers = if has(Quirk::BareModel) {
            self.bare.as_deref()
        } else {
            let readable = has(Quirk::ValueLines) && !self.garbled;
            self.values.as_deref().filter(|_| readable)
        };
        numbers?.get(usize::from(has(Quirk::CountFirst))..)
    }

    /// The true literals, as a solver with these quirks means them. `variables` are those that a model assigns.
    pub fn model(&self, has: impl Fn(Quirk) -> bool, variables: &[Lit]) -> Option<Vec<Lit>> {
        let mut model = Vec::from(self.listed(&has)?);
        model.retain(|&lit| lit != 0);
        if has(Quirk::TrueOnly) {
            let listed = BTreeSet::from_iter(model.iter().map(|lit| lit.unsigned_abs()));
            let unlisted = variables.iter();
            let unlisted = unlisted.filter(|variable| !listed.contains(&variable.unsigned_abs()));
            model.extend(unlisted.map(|variable| -variable));
        }
        Some(model)
    }

    /// Whether the model has a value for each variable and its closing zero, so that nothing more can belong to it.
    pub fn model_is_whole(&self, has: impl Fn(Quirk) -> bool, variables: &[Lit]) -> bool {
        self.listed(&has).is_some_and(|numbers| {
            numbers.last() == Some(&0) && numbers.len() > variables.len() && {
                let listed = BTreeSet::from_iter(numbers.iter().map(|lit| lit.unsigned_abs()));
                variables.iter().all(|v| listed.contains(&v.unsigned_abs()))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Family, NoReference};
    use crate::sat::{Event, Reply, Sat};

    #[test]
    fn mangled_output_is_read_and_judged() {
        let program = crate::sat::read("p cnf 3 2\n1 -2 0\n2 3 0\n");
        let samples = [
            "c 1.0\ns SATISFIABLE\nv 1 2\nv -3 0\n",
            "SAT\n1 2 3 0\n",
            "s cnf 1 3 2\nV 1 0\n",
            "s UNSATISFIABLE\n",
        ];
        let profile = Profile::default();
        let answered = crate::testing::mangle(&samples, 5000, |text| {
            let mut output = Output::default();
            for line in String::from_utf8_lossy(text).lines() {
                output.read_line(line, &profile);
            }
            let quirks = |quirk| quirk != Quirk::BareModel || text.starts_with(b"S");
            let model = output.answer.and(output.model(quirks, &[1, 2, 3]));
            let replies = [output.answer.map(Reply::Answer), model.map(Reply::Model)];
            let events = Vec::from_iter(replies.into_iter().flatten().map(|reply| Event {
                call: program.calls.len() - 1,
                reply,
            }));
            let verdict = Sat::judge(&program, &events, &profile, &mut NoReference);
            assert_eq!(verdict.checks.len(), usize::from(output.answer.is_some()));
            output.answer.is_some()
        });
        assert!(answered > 0.1, "{answered}");
    }
}
