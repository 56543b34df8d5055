//! Reads the API traces of Mobical, the model-based tester of Artho, Biere and Seidl (TAP 2013).
//!
//! A line is an optional number, a call, its argument, and the result that the solver once gave. Results are ignored,
//! since the judge checks answers by itself. A clause takes one line for each literal, and one for its 0.

use super::{Line, is_digits, number, quoted};
use crate::base::{InputError, Parsed};
use crate::sat::{Call, Lits, Program, Shape, Verb};

/// The names that `configure` takes, in the order of the argument of `Verb::Configure`.
const CONFIGURATIONS: [&str; 4] = ["default", "plain", "sat", "unsat"];

/// Calls that only read a result or print. A harness makes those that the judge needs by itself.
const QUERIES: [&str; 11] = [
    "val",
    "failed",
    "frozen",
    "implied",
    "conclude",
    "vars",
    "active",
    "redundant",
    "irredundant",
    "stats",
    "dump",
];

/// The words of a line, without its number and its comment.
fn words<'a>(line: &Line<'a>) -> Vec<&'a str> {
    let text = line.text.split('#').next().unwrap_or_default();
    let mut words = text.split_whitespace().peekable();
    words.next_if(|word| is_digits(word));
    words.collect()
}

/// Whether the first call is one with which only a Mobical trace starts.
pub fn is_trace<'a>(lines: impl Iterator<Item = Line<'a>>) -> bool {
    let first = lines
        .map(|line| words(&line))
        .find(|words| !words.is_empty());
    matches!(
        first.as_deref(),
        Some(["init"] | ["max_alloc", _] | ["leak_alloc"])
    )
}

#[derive(Default)]
struct Reader {
    program: Program,
    warnings: Vec<InputError>,
    line: usize,
    has_solver: bool,
    /// The call whose clause has not reached its 0 yet.
    unfinished: Option<Call>,
}

pub fn read<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<Parsed<Program>, InputError> {
    let mut reader = Reader::default();
    for line in lines {
        reader.line = line.number;
        reader
            .read_call(&words(&line))
            .map_err(|cause| line.error(cause))?;
    }
    if let Some(call) = reader.unfinished.take() {
        reader.warn("the closing 0 is missing; the file may be cut short".into());
        reader.program.calls.push(call);
    }
    Ok(Parsed {
        program: reader.program,
        warnings: reader.warnings,
    })
}

impl Reader {
    /// Gives each warning once.
    fn warn(&mut self, cause: String) {
        if self.warnings.iter().all(|warning| warning.cause != cause) {
            self.warnings.push(InputError {
                line: self.line,
                cause,
            });
        }
    }

    fn read_call(&mut self, words: &[&str]) -> Result<(), String> {
        match *words {
            [] | ["reset"] => Ok(()),
            ["init"] if self.has_solver => Err("a Mobical trace may make only one solver".into()),
            ["init"] => {
                self.has_solver = true;
                Ok(())
            }
            ["set", name, value] => {
                self.program.options.retain(|(known, _)| known != name);
                self.program.options.push((name.into(), value.into()));
                Ok(())
            }
            ["configure", name] => {
                let index = CONFIGURATIONS.iter().position(|&known| known == name);
                let index =
                    index.ok_or_else(|| format!("unknown configuration {}", quoted(name)))?;
                self.push(Verb::Configure, &[index as i32])
            }
            ["limit", name, value] => self.limit(name, number(value)?),
            ["add", lit] => self.clause_literal(Verb::Add, number(lit)?),
            ["constrain", lit] => self.clause_literal(Verb::Constrain, number(lit)?),
            ["lemma", lit] => self.clause_literal(Verb::Lemma, number(lit)?),
            ["connect", _] => {
                self.warn(
                    "Squall's external propagator stands in for Mobical's, and acts at other times"
                        .into(),
                );
                self.push(Verb::Connect, &[0])
            }
            ["disconnect", ..] => self.push(Verb::Disconnect, &[]),
            ["solve", ..] => self.push(Verb::Solve, &[]),
            ["lookahead", ..] => self.push(Verb::Lookahead, &[]),
            ["cubing", ..] => self.push(Verb::Cubes, &[1]),
            ["propagate" | "propagate_assumptions", ..] => self.push(Verb::Propagate, &[]),
            ["reset_assumptions"] => self.push(Verb::ResetAssumptions, &[]),
            ["trace_proof", _] => self.push(Verb::OpenProof, &[]),
            ["flush_proof_trace"] => self.push(Verb::FlushProof, &[]),
            ["close_proof_trace"] => self.push(Verb::CloseProof, &[]),
            ["declare_one_more_variable"] => self.push(Verb::Declare, &[1]),
            ["declare_more_variables", count] => {
                self.push_if_in_range(Verb::Declare, number(count)?)
            }
            [name, ..] if QUERIES.contains(&name) => Ok(()),
            [
                name @ ("resize" | "reserve" | "max_alloc" | "leak_alloc"),
                ..,
            ] => {
                self.warn(format!("Mobical's call `{name}` is left out"));
                Ok(())
            }
            // The remaining calls have the names of Squall's own, and one argument.
            [name, argument] | [name, argument, _] if let Some(verb) = Verb::named(name) => {
                self.push(verb, &[number(argument)?])
            }
            _ => Err(format!(
                "{} is not a call of a Mobical trace",
                quoted(&words.join(" "))
            )),
        }
    }

    fn push(&mut self, verb: Verb, args: &[i32]) -> Result<(), String> {
        if let Some(call) = &self.unfinished {
            return Err(format!(
                "the `{}` before this line must end in 0",
                call.verb.name()
            ));
        }
        let call = Call::new(verb, args);
        call.check()?;
        self.program.calls.push(call);
        Ok(())
    }

    /// For calls that do not change what a check means, and so can be left out.
    fn push_if_in_range(&mut self, verb: Verb, count: i32) -> Result<(), String> {
        if let Shape::Count(max) = verb.shape()
            && count > max
        {
            self.warn(format!(
                "`{}` is left out where its count is above {max}",
                verb.name()
            ));
            return Ok(());
        }
        self.push(verb, &[count])
    }

    fn limit(&mut self, name: &str, value: i32) -> Result<(), String> {
        let verb = match name {
            "conflicts" => Verb::LimitConflicts,
            "decisions" => Verb::LimitDecisions,
            "ticks" => Verb::LimitTicks,
            "preprocessing" => Verb::LimitPreprocessing,
            "localsearch" => Verb::LimitLocalSearch,
            "terminate" => Verb::Terminate,
            _ => return Err(format!("unknown limit {}", quoted(name))),
        };
        // A negative value means no limit, which is the default. So does 0 for `terminate`.
        if value < i32::from(verb == Verb::Terminate) {
            return Ok(());
        }
        self.push_if_in_range(verb, value)
    }

    fn clause_literal(&mut self, verb: Verb, lit: i32) -> Result<(), String> {
        let call = self.unfinished.get_or_insert(Call {
            verb,
            args: Lits::new(),
        });
        if call.verb != verb {
            return Err(format!(
                "the `{}` before this line must end in 0",
                call.verb.name()
            ));
        }
        if lit == 0 {
            self.program.calls.extend(self.unfinished.take());
        } else {
            call.args.push(lit);
        }
        Ok(())
    }
}
