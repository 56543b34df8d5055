//! Reads DIMACS, QDIMACS and traces. Nothing is allocated on a header's word.

use super::print::VERSION;
use super::{Block, Call, Lit, Lits, Program, Quantifier, Shape, Verb};
use crate::base::{InputError, Parsed};
use rustc_hash::FxHashSet;

/// Solvers allocate for every variable up to the highest, so sparse numbers above this are made dense.
const SPARSE_FROM: usize = 100_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Header {
    #[default]
    Missing,
    Cnf {
        line: usize,
        variables: u64,
        clauses: u64,
    },
    Trace,
}

#[derive(Default)]
struct Reader {
    program: Program,
    warnings: Vec<InputError>,
    line: usize,
    header: Header,
    /// The numbers since the last 0, and the quantifier before them if they are a block.
    open: Lits,
    quantifier: Option<Quantifier>,
    bound: FxHashSet<Lit>,
    clauses: u64,
}

pub fn program(text: &[u8]) -> Result<Parsed<Program>, InputError> {
    let packed = [&b"\x1f\x8b"[..], b"\xfd7zXZ", b"BZh"]
        .iter()
        .any(|magic| text.starts_with(magic));
    if packed || text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
        let cause = if packed {
            "the file is compressed; unpack it first"
        } else {
            "the file is UTF-16; save it as UTF-8"
        };
        return Err(InputError {
            line: 1,
            cause: cause.into(),
        });
    }
    let text = String::from_utf8_lossy(text);
    let mut reader = Reader::default();
    // DOS ended files with control-Z.
    let text = text.split('\x1a').next().unwrap_or_default();
    for line in text.lines().flat_map(|line| line.split('\r')) {
        reader.line += 1;
        let line = line.trim_start_matches('\u{feff}').trim_start();
        match line.strip_prefix('%').map(str::trim) {
            // SATLIB's files end in `%` and a stray 0.
            Some("" | "0") => break,
            Some(_) => {}
            None => reader.read(line).map_err(|cause| InputError {
                line: reader.line,
                cause,
            })?,
        }
    }
    let line = reader.line.max(1);
    reader.finish().map_err(|cause| InputError { line, cause })
}

fn shown(word: &str) -> String {
    word.chars().take(24).flat_map(char::escape_debug).collect()
}

fn number(word: &str) -> Result<i32, String> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    match word.parse() {
        Ok(number) if number != i32::MIN => Ok(number),
        _ if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(format!("expected a whole number, found `{}`", shown(word)))
        }
        _ => Err(format!(
            "`{}` is past the highest variable, {}",
            shown(word),
            Lit::MAX
        )),
    }
}

impl Reader {
    fn warn(&mut self, line: usize, cause: String) {
        self.warnings.push(InputError { line, cause });
    }

    fn read(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_whitespace();
        let Some(first) = words.next() else {
            return Ok(());
        };
        let rest = words.clone().take_while(|&word| word != "c");
        match first {
            "c" if words.next() == Some("squall") => self.directive(&words.collect::<Vec<_>>()),
            "c" => Ok(()),
            "p" | "P" => self.header(&rest.collect::<Vec<_>>()),
            "a" | "e" if self.clauses > 0 || !self.open.is_empty() => {
                Err("a quantifier block must follow the header or the 0 of another block".into())
            }
            "a" | "e" => {
                self.quantifier = Some(if first == "a" {
                    Quantifier::Forall
                } else {
                    Quantifier::Exists
                });
                self.numbers(rest)
            }
            _ if self.header == Header::Trace => self.call(first, &rest.collect::<Vec<_>>()),
            _ if first.starts_with(['c', 'C', '#']) => Ok(()),
            _ => self.numbers([first].into_iter().chain(rest)),
        }
    }

    /// What follows `c squall`. Other words than ours make an ordinary comment.
    fn directive(&mut self, words: &[&str]) -> Result<(), String> {
        match words {
            ["version", version]
                if version.parse().is_ok_and(|version: u32| version <= VERSION) =>
            {
                Ok(())
            }
            ["version", version] => Err(format!(
                "the file has format version {}; this Squall reads up to {VERSION}",
                shown(version)
            )),
            [name @ ("set" | "witness"), rest @ ..] => self.call(name, rest),
            [name, rest @ ..] if Verb::named(name).is_some_and(Verb::configures) => {
                self.call(name, rest)
            }
            _ => Ok(()),
        }
    }

    fn header(&mut self, words: &[&str]) -> Result<(), String> {
        if self.header != Header::Missing || self.clauses > 0 {
            return Err("a header must come once, before the clauses".into());
        }
        let count = |word: &str| {
            word.bytes()
                .all(|b| b.is_ascii_digit())
                .then(|| word.parse().unwrap_or(u64::MAX))
        };
        let header = match words {
            ["trace"] => Some(Header::Trace),
            [kind, variables, clauses] if kind.eq_ignore_ascii_case("cnf") => {
                let counts = count(variables).zip(count(clauses));
                counts.map(|(variables, clauses)| Header::Cnf {
                    line: self.line,
                    variables,
                    clauses,
                })
            }
            _ => None,
        };
        self.header = header.ok_or("expected the header `p cnf VARIABLES CLAUSES` or `p trace`")?;
        Ok(())
    }

    fn numbers<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        for word in words {
            match number(word)? {
                0 => self.close()?,
                lit => self.open.push(lit),
            }
        }
        Ok(())
    }

    /// Ends a clause or a block.
    fn close(&mut self) -> Result<(), String> {
        let args = std::mem::take(&mut self.open);
        let Some(quantifier) = self.quantifier.take() else {
            self.clauses += 1;
            self.program.calls.push(Call {
                verb: Verb::Add,
                args,
            });
            return Ok(());
        };
        match args
            .iter()
            .find(|&&variable| variable < 0 || !self.bound.insert(variable))
        {
            Some(lit @ ..0) => {
                return Err(format!(
                    "a quantifier takes variables, not the literal {lit}"
                ));
            }
            Some(variable) => return Err(format!("variable {variable} is quantified twice")),
            None => self.program.prefix.push(Block {
                quantifier,
                variables: args.to_vec(),
            }),
        }
        Ok(())
    }

    fn call(&mut self, name: &str, words: &[&str]) -> Result<(), String> {
        if name == "set" {
            let [name, value] = words else {
                return Err("`set` takes a name and a value".into());
            };
            self.program
                .options
                .push((name.to_string(), value.to_string()));
            return Ok(());
        }
        let verb = if name == "witness" {
            Some(Verb::Add)
        } else {
            Verb::named(name)
        };
        let verb = verb.ok_or_else(|| format!("unknown call `{}`", shown(name)))?;
        let mut call = Call {
            verb,
            args: words
                .iter()
                .map(|word| number(word))
                .collect::<Result<_, _>>()?,
        };
        if verb.shape() == Shape::Clause && call.args.pop() != Some(0) {
            return Err(format!("`{name}` must end in 0"));
        }
        call.check()?;
        if name == "witness" {
            self.program.witness.extend(call.args)
        } else {
            self.program.calls.push(call)
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Parsed<Program>, String> {
        if !self.open.is_empty() {
            self.warn(
                self.line,
                "the closing 0 is missing; the file may be cut short".into(),
            );
            self.close()?;
        }
        let highest = self.program.max_variable();
        match self.header {
            Header::Missing if self.clauses == 0 => {
                return Err("no `p cnf` header and no clause".into());
            }
            Header::Missing => self.warn(1, "no `p cnf` header".into()),
            Header::Cnf {
                line,
                variables,
                clauses,
            } => {
                if variables < highest as u64 {
                    self.warn(
                        line,
                        format!("the header says {variables} variables, but {highest} is used"),
                    );
                }
                if clauses != self.clauses {
                    self.warn(
                        line,
                        format!(
                            "the header says {clauses} clauses, but there are {}",
                            self.clauses
                        ),
                    );
                }
            }
            Header::Trace => {}
        }
        if self.header != Header::Trace {
            self.program.calls.push(Call::solve());
        }
        self.program.tidy_prefix();
        if highest as usize > SPARSE_FROM.max(4 * self.program.lits().count()) {
            self.warn(
                1,
                format!("few variables up to {highest} are used, so they are numbered anew from 1"),
            );
            self.program.renumber();
        }
        Ok(Parsed {
            program: self.program,
            warnings: self.warnings,
        })
    }
}

#[cfg(test)]
mod tests;
