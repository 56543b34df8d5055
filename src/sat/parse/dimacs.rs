//! Reads DIMACS and the formats that extend it: QDIMACS, iCNF, and Squall's traces of one call a line.

use super::{Line, is_digits, number, quoted};
use crate::base::{InputError, Parsed};
use crate::sat::print::VERSION;
use crate::sat::{Block, Call, Lit, Lits, Program, Quantifier, Shape, Verb};
use rustc_hash::FxHashSet;

const WCNF_ERROR: &str = "this is WCNF, for MaxSAT, which Squall does not read";

#[derive(Clone, Copy, Default, PartialEq)]
enum Header {
    #[default]
    Missing,
    /// `p cnf VARIABLES CLAUSES`, for DIMACS and QDIMACS.
    Cnf {
        line: usize,
        variables: u64,
        clauses: u64,
    },
    /// `p inccnf`, for iCNF, where `a LITERALS 0` is a check under assumptions.
    Incremental,
    /// `p trace`.
    Trace,
}

/// What a list of numbers that ends in 0 stands for.
#[derive(Clone, Copy, Default, PartialEq)]
enum ListKind {
    #[default]
    Clause,
    Block(Quantifier),
    Assumptions,
}

#[derive(Default)]
struct Reader {
    program: Program,
    warnings: Vec<InputError>,
    line: usize,
    header: Header,
    /// Whether `c squall version` has been read. Until then, other `c squall` lines are comments.
    has_version: bool,
    /// The numbers since the last 0.
    list: Lits,
    list_kind: ListKind,
    quantified: FxHashSet<Lit>,
    clause_count: u64,
}

pub fn read<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<Parsed<Program>, InputError> {
    let mut reader = Reader {
        line: 1,
        ..Reader::default()
    };
    for line in lines {
        reader.line = line.number;
        match line.text.strip_prefix('%').map(str::trim) {
            // SATLIB's files end in `%` and a stray 0.
            Some("" | "0") => break,
            Some(_comment) => {}
            None => reader
                .read_line(line.text)
                .map_err(|cause| line.error(cause))?,
        }
    }
    reader.finish()
}

/// Whether a word starts a comment where numbers are expected.
fn starts_comment(word: &str) -> bool {
    word.starts_with(['c', 'C', '#', '%', ';']) || word.starts_with("//")
}

/// Whether a word starts a comment where a name may stand, which can begin with `c` too.
fn starts_comment_among_names(word: &str) -> bool {
    starts_comment(word)
        && !word
            .get(..2)
            .is_some_and(|start| start.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Whether clauses without a header are more likely the soft clauses of WCNF, which has no header and starts each with
/// a weight. A first number is taken for a weight if its variable recurs in its clause, or occurs only in first places.
fn looks_weighted(calls: &[Call]) -> bool {
    let clauses = || calls.iter().map(|call| &call.args[..]);
    if !clauses().all(|clause| clause.len() > 1 && clause[0] > 0) {
        return false;
    }
    let later_variables: FxHashSet<Lit> = clauses()
        .flat_map(|clause| &clause[1..])
        .map(|lit| lit.abs())
        .collect();
    clauses().any(|clause| {
        let first = clause[0];
        !later_variables.contains(&first) || clause[1..].iter().any(|lit| lit.abs() == first)
    })
}

impl Reader {
    fn warn(&mut self, line: usize, cause: impl Into<String>) {
        self.warnings.push(InputError {
            line,
            cause: cause.into(),
        });
    }

    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_whitespace();
        let Some(first) = words.next() else {
            return Ok(());
        };
        let rest = words
            .clone()
            .take_while(|word| !starts_comment_among_names(word));
        match first {
            "c" if words.next() == Some("squall") => self.directive(&Vec::from_iter(words)),
            "p" | "P" => self.header(&Vec::from_iter(rest)),
            "h" if self.header == Header::Missing => Err(WCNF_ERROR.into()),
            _ if starts_comment_among_names(first) => Ok(()),
            _ if self.header == Header::Trace && !matches!(first, "a" | "e") => {
                self.call(first, &Vec::from_iter(rest))
            }
            _ => line
                .split_whitespace()
                .take_while(|word| !starts_comment(word))
                .try_for_each(|word| self.list_word(word)),
        }
    }

    /// Reads what follows `c squall`. A line that is not one of Squall's is a comment.
    fn directive(&mut self, words: &[&str]) -> Result<(), String> {
        let Some((&name, arguments)) = words.split_first() else {
            return Ok(());
        };
        if let ["version", version] = words
            && is_digits(version)
        {
            if !version.parse().is_ok_and(|version: u32| version <= VERSION) {
                return Err(format!(
                    "the file has format version {version:.20}; this Squall reads up to {VERSION}"
                ));
            }
            self.has_version = true;
        } else if matches!(name, "set" | "witness")
            || Verb::named(name).is_some_and(Verb::configures)
        {
            if self.has_version {
                return self.call(name, arguments);
            }
            if Reader::default().call(name, arguments).is_ok() {
                let cause = format!(
                    "this line counts only after `c squall version {VERSION}`, and is a comment here"
                );
                self.warn(self.line, cause);
            }
        }
        Ok(())
    }

    /// Reads what follows `p`.
    fn header(&mut self, words: &[&str]) -> Result<(), String> {
        if self.header != Header::Missing || self.clause_count > 0 {
            return Err("a header must come once, before the clauses".into());
        }
        let format = words
            .first()
            .map_or(String::new(), |word| word.to_lowercase());
        let count = |word: &str| word.parse().unwrap_or(u64::MAX);
        self.header = match (format.as_str(), words) {
            ("cnf", [_, variables, clauses]) if is_digits(variables) && is_digits(clauses) => {
                Header::Cnf {
                    line: self.line,
                    variables: count(variables),
                    clauses: count(clauses),
                }
            }
            ("inccnf", [_]) => Header::Incremental,
            ("trace", [_]) => Header::Trace,
            ("wcnf", _) => return Err(WCNF_ERROR.into()),
            _ => {
                return Err(
                    "expected the header `p cnf VARIABLES CLAUSES`, `p inccnf` or `p trace`".into(),
                );
            }
        };
        Ok(())
    }

    /// Reads one word of a clause, a quantifier block or a list of assumptions. Line ends mean nothing to these.
    fn list_word(&mut self, word: &str) -> Result<(), String> {
        match word {
            "a" if self.header == Header::Incremental => {
                if !self.list.is_empty() {
                    return Err("the list before this `a` must end in 0".into());
                }
                self.list_kind = ListKind::Assumptions;
            }
            "a" | "e"
                if self.clause_count > 0
                    || !self.list.is_empty()
                    || self.header == Header::Incremental =>
            {
                return Err(
                    "a quantifier block must follow the header `p cnf` or the 0 of another block"
                        .into(),
                );
            }
            "a" => self.list_kind = ListKind::Block(Quantifier::Forall),
            "e" => self.list_kind = ListKind::Block(Quantifier::Exists),
            _ => match number(word)? {
                0 => self.end_list()?,
                lit => self.list.push(lit),
            },
        }
        Ok(())
    }

    fn end_list(&mut self) -> Result<(), String> {
        let list = std::mem::take(&mut self.list);
        let calls = &mut self.program.calls;
        match std::mem::take(&mut self.list_kind) {
            ListKind::Clause => {
                self.clause_count += 1;
                calls.push(Call {
                    verb: Verb::Add,
                    args: list,
                });
            }
            ListKind::Assumptions => {
                calls.extend(list.iter().map(|&lit| Call::new(Verb::Assume, &[lit])));
                calls.push(Call::solve());
            }
            ListKind::Block(quantifier) => {
                for &variable in &list {
                    if variable < 0 {
                        return Err(format!(
                            "a quantifier takes variables, not the literal {variable}"
                        ));
                    }
                    if !self.quantified.insert(variable) {
                        return Err(format!("variable {variable} is quantified twice"));
                    }
                }
                self.program.prefix.push(Block {
                    quantifier,
                    variables: list.to_vec(),
                });
            }
        }
        Ok(())
    }

    /// Reads a line of a trace: a call, an option or the witness.
    fn call(&mut self, name: &str, words: &[&str]) -> Result<(), String> {
        let verb = match (name, words) {
            ("set", [option, value]) => {
                self.program
                    .options
                    .push((option.to_string(), value.to_string()));
                return Ok(());
            }
            ("set", _) => return Err("`set` takes a name and a value".into()),
            // The witness is written like a clause.
            ("witness", _) => Verb::Add,
            _ => Verb::named(name).ok_or_else(|| format!("unknown call {}", quoted(name)))?,
        };
        let args = words
            .iter()
            .map(|word| number(word))
            .collect::<Result<_, _>>()?;
        let mut call = Call { verb, args };
        if verb.shape() == Shape::Clause && call.args.pop() != Some(0) {
            return Err(format!("`{name}` must end in 0"));
        }
        call.check()?;
        if name == "witness" {
            self.program.witness.extend(call.args);
        } else {
            self.program.calls.push(call);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Parsed<Program>, InputError> {
        let line = self.line;
        let error = |cause: &str| InputError {
            line,
            cause: cause.into(),
        };
        if !self.list.is_empty() || self.list_kind == ListKind::Assumptions {
            self.warn(line, "the closing 0 is missing; the file may be cut short");
            self.end_list().map_err(|cause| error(&cause))?;
        }
        match self.header {
            Header::Missing if self.clause_count == 0 => {
                return Err(error("no `p cnf` header and no clause"));
            }
            Header::Missing
                if self.program.prefix.is_empty() && looks_weighted(&self.program.calls) =>
            {
                let cause = "there is no header and each clause seems to start with a weight, as in WCNF, which \
                    Squall does not read; if the file is CNF, add `p cnf VARIABLES CLAUSES`";
                return Err(InputError {
                    line: 1,
                    cause: cause.into(),
                });
            }
            Header::Missing => {
                self.warn(1, "no `p cnf` header; the file is read as CNF, not as WCNF")
            }
            Header::Cnf {
                line,
                variables,
                clauses,
            } => {
                let highest = self.program.max_variable();
                if variables < highest as u64 {
                    self.warn(
                        line,
                        format!("the header says {variables} variables, but {highest} is used"),
                    );
                }
                if clauses != self.clause_count {
                    let count = self.clause_count;
                    self.warn(
                        line,
                        format!("the header says {clauses} clauses, but there are {count}"),
                    );
                }
            }
            Header::Incremental | Header::Trace => {}
        }
        if self.header != Header::Trace
            && self
                .program
                .calls
                .iter()
                .all(|call| call.verb != Verb::Solve)
        {
            self.program.calls.push(Call::solve());
        }
        self.program.normalize_prefix();
        Ok(Parsed {
            program: self.program,
            warnings: self.warnings,
        })
    }
}
