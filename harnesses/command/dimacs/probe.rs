//! Finds out whether a binary solves DIMACS or QDIMACS, and learns its quirks from a few tiny formulas. A wrong answer
//! here is no reason to refuse it: that is for the campaign to find.

use super::output::{Output, Quirk};
use super::{CONVENTIONAL_STATUSES, TRIVIAL, answer_by_status};
use crate::base::{Answer, Profile};
use crate::harnesses::command::binary::{Binary, Input, Language, Timeouts};
use crate::harnesses::command::ending::{ExitKind, ProcessEnd};
use crate::harnesses::sat_driver::assign_option_roles;
use crate::sat::{Lit, Verb, logic};

/// The only model of the formula from which the form of a solver's models is learned.
const KNOWN_MODEL: [Lit; 7] = [-1, 2, 3, -4, 5, -6, -7];

struct Probe<'a> {
    binary: &'a Binary,
    profile: Profile,
    language: Language,
}

struct Attempt {
    output: Output,
    ending: ProcessEnd,
}

impl Attempt {
    fn answer(&self) -> Option<Answer> {
        self.output.answer.or(answer_by_status(self.ending.kind()))
    }
}

pub fn probe(binary: &Binary) -> Result<Profile, String> {
    let mut probe = Probe {
        binary,
        profile: binary.profile(),
        language: Language::Dimacs,
    };
    let verbs = [Verb::Add, Verb::Assume, Verb::Solve, Verb::Push, Verb::Pop];
    probe.profile.allow(verbs);
    let answers = probe.learn_language()?;
    probe.learn_empty_input()?;
    let models = probe.learn_models()?;
    let mut profile = probe.profile;
    let Binary { words, .. } = binary;
    let language = probe.language.name();
    let note = format!(
        "{} solves {language}. It answers {answers}, and {models}.",
        words[0]
    );
    profile.notes.insert(0, note);
    if binary.writes_proofs() {
        super::proof::probe(binary, probe.language)?;
        let note = "The DRAT proof of each `unsat` is checked.";
        profile.notes.push(note.into());
    }
    binary.probe_options(&mut profile, |options| {
        super::refusal_of(binary, probe.language, options)
    })?;
    assign_option_roles(&mut profile);
    Ok(profile)
}

impl Probe<'_> {
    fn attempt(&self, text: &str, result_file: bool) -> Result<Attempt, String> {
        let input = Input {
            result_file,
            ..Input::new(self.language, text)
        };
        let mut output = Output::default();
        let read_line = &mut |line: &str| output.read_line(line, &self.profile);
        let ending = self.binary.run(&input, Timeouts::PROBE, read_line)?;
        Ok(Attempt { output, ending })
    }

    /// Says how the solver answers.
    fn learn_language(&mut self) -> Result<&'static str, String> {
        let plain = self.attempt(TRIVIAL, false)?;
        let unanswered = |reason| format!("it does not answer DIMACS or QDIMACS: {reason}");
        match (plain.ending.overran(), plain.answer()) {
            (true, Some(_)) => return Err("it answered, but did not exit".into()),
            (true, None) => return Err(unanswered(plain.ending.describe())),
            (false, _) => {}
        }
        self.language = Language::Qdimacs;
        let quantified = |clause| format!("p cnf 2 2\na 1 0\ne 2 0\n1 2 0\n{clause} 0\n");
        let true_qbf = self.attempt(&quantified("-1 -2"), false)?;
        // A solver that skips the prefix finds this one satisfiable too.
        let false_qbf = self.attempt(&quantified("1 -2"), false)?;
        let samples =
            if [true_qbf.answer(), false_qbf.answer()] == [Answer::Sat, Answer::Unsat].map(Some) {
                self.profile.add_logics([logic::QBF]);
                [true_qbf, false_qbf]
            } else if plain.answer().is_some() {
                self.profile.add_logics([logic::SAT]);
                self.language = Language::Dimacs;
                let unsatisfiable = "p cnf 2 4\n1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n";
                [plain, self.attempt(unsatisfiable, false)?]
            } else {
                return Err(unanswered(plain.ending.describe()));
            };
        let has_own_status = samples.iter().any(|sample| match sample.ending.kind() {
            ExitKind::Exit(code) => {
                sample.answer().is_some() && !CONVENTIONAL_STATUSES.contains(&code)
            }
            ExitKind::Limit | ExitKind::Crash => false,
        });
        self.profile
            .allow(has_own_status.then_some(Quirk::OwnStatuses));
        Ok(match &samples[0].output {
            output if output.on_solution_line => {
                self.profile.allow([Quirk::SolutionLines]);
                "on `s` lines"
            }
            output if output.answer.is_some() => "with a bare word",
            _ => {
                self.profile.allow([Quirk::StatusOnly]);
                "by its exit status"
            }
        })
    }

    fn learn_empty_input(&mut self) -> Result<(), String> {
        if self.language == Language::Qdimacs {
            self.profile.allow([Quirk::NothingEmpty]);
            return Ok(());
        }
        for text in ["p cnf 0 0\n", "p cnf 1 2\n1 0\n0\n"] {
            let attempt = self.attempt(text, false)?;
            if attempt.answer().is_none() && matches!(attempt.ending.kind(), ExitKind::Exit(1..)) {
                self.profile.allow([Quirk::NothingEmpty]);
                self.profile.notes.push(format!(
                    "It refuses an empty formula or an empty clause, so it gets neither: {}.",
                    attempt.ending.describe()
                ));
                break;
            }
        }
        Ok(())
    }

    /// Says how the solver gives its models.
    fn learn_models(&mut self) -> Result<String, String> {
        let variables = KNOWN_MODEL.map(Lit::abs);
        let count = variables.len();
        let mut text = format!("p cnf {count} {count}\n");
        if self.language == Language::Qdimacs {
            text += &format!("e {}\n", crate::sat::Ended(&variables));
        }
        text.extend(KNOWN_MODEL.map(|lit| format!("{lit} 0\n")));

        let printed = self.attempt(&text, false)?.output;
        let mut quirks = reading_of(&printed);
        // A wrong model in the competitions' form is a failure for the campaign to find.
        if quirks.is_none() && printed.has_value_lines() {
            let listed = printed.model(|quirk| quirk == Quirk::ValueLines, &variables);
            let is_no_literal = |lit: &Lit| lit.unsigned_abs() as usize > count;
            if listed.unwrap_or_default().iter().any(is_no_literal) {
                return Ok(
                    "prints `v` lines that Squall cannot read, so only its answers are checked"
                        .into(),
                );
            }
            quirks = Some(vec![Quirk::ValueLines]);
        }
        if quirks.is_none() && self.language == Language::Dimacs {
            quirks = reading_of(&self.attempt(&text, true)?.output);
            quirks
                .iter_mut()
                .for_each(|quirks| quirks.push(Quirk::ResultFile));
        }
        let Some(quirks) = quirks else {
            // A model in the competitions' form is still judged, should one come.
            self.profile.allow([Quirk::ValueLines]);
            return Ok(
                "prints no model that Squall can read, so only its answers are checked; \
                       if it has a flag for `v` lines, add that to the command"
                    .into(),
            );
        };
        let phrases = quirks.iter().map(|quirk| match quirk {
            Quirk::ValueLines => " on `v` lines",
            Quirk::BareModel => " as bare numbers",
            Quirk::CountFirst => ", after a count",
            Quirk::TrueOnly => ", listing only the true variables",
            Quirk::ResultFile => ", in a result file",
            _ => "",
        });
        let description = format!("gives its model{}", String::from_iter(phrases));
        self.profile.allow(quirks);
        Ok(description)
    }
}

/// The quirks under which the output holds exactly the known model.
fn reading_of(output: &Output) -> Option<Vec<Quirk>> {
    use Quirk::{BareModel, CountFirst, TrueOnly, ValueLines};
    let details: [&[Quirk]; 4] = [&[], &[CountFirst], &[TrueOnly], &[CountFirst, TrueOnly]];
    let mut readings = [ValueLines, BareModel]
        .into_iter()
        .flat_map(|place| details.map(|details| [&[place], details].concat()));
    readings.find(|quirks| {
        let model = output.model(|quirk| quirks.contains(&quirk), &KNOWN_MODEL.map(Lit::abs));
        model.is_some_and(|mut model| {
            model.sort_by_key(|lit| lit.unsigned_abs());
            model == KNOWN_MODEL
        })
    })
}
