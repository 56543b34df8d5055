//! Writes a program as DIMACS or QDIMACS where those can say it, and as a trace of one call a line otherwise.

use super::{Call, Lit, Program, Quantifier, Shape, Verb};
use std::fmt::{self, Display, Formatter};

/// The version of the trace format and of the `c squall` lines.
pub const VERSION: u32 = 1;

/// The configuring calls and the clauses, if only one `solve` follows them, so that DIMACS can
/// express the program.
fn as_dimacs(program: &Program) -> Option<(&[Call], &[Call])> {
    let (last, calls) = program.calls.split_last()?;
    let (setup, clauses) = calls.split_at(
        calls
            .iter()
            .take_while(|call| call.verb.configures())
            .count(),
    );
    (last.verb == Verb::Solve && clauses.iter().all(|call| call.verb == Verb::Add))
        .then_some((setup, clauses))
}

pub fn extension(program: &Program) -> &'static str {
    match as_dimacs(program) {
        None => "trace",
        Some(_) if program.prefix.is_empty() => "cnf",
        Some(_) => "qdimacs",
    }
}

/// Shows literals with their closing 0.
pub struct Ended<'a>(pub &'a [Lit]);

impl Display for Ended<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|lit| write!(f, "{lit} "))?;
        f.write_str("0")
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.verb.name())?;
        match self.verb.shape() {
            Shape::Nothing => Ok(()),
            Shape::Clause => write!(f, " {}", Ended(&self.args)),
            Shape::Literal | Shape::Count(_) => write!(f, " {}", self.arg()),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let dimacs = as_dimacs(self);
        let has_no_extras = self.options.is_empty() && self.witness.is_empty();
        if !has_no_extras || dimacs.is_none_or(|(setup, _)| !setup.is_empty()) {
            writeln!(f, "c squall version {VERSION}")?;
        }
        let line_start = if dimacs.is_some() { "c squall " } else { "" };
        if dimacs.is_none() {
            writeln!(f, "p trace")?;
        }
        self.options
            .iter()
            .try_for_each(|(name, value)| writeln!(f, "{line_start}set {name} {value}"))?;
        if !self.witness.is_empty() {
            writeln!(f, "{line_start}witness {}", Ended(&self.witness))?;
        }
        if let Some((setup, clauses)) = dimacs {
            setup
                .iter()
                .try_for_each(|call| writeln!(f, "{line_start}{call}"))?;
            writeln!(f, "p cnf {} {}", self.max_variable(), clauses.len())?;
        }
        for block in &self.prefix {
            let letter = if block.quantifier == Quantifier::Exists {
                'e'
            } else {
                'a'
            };
            writeln!(f, "{letter} {}", Ended(&block.variables))?;
        }
        match dimacs {
            Some((_, clauses)) => clauses
                .iter()
                .try_for_each(|call| writeln!(f, "{}", Ended(&call.args))),
            None => self.calls.iter().try_for_each(|call| writeln!(f, "{call}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sat::read;

    #[test]
    fn each_format_is_printed_as_it_was_read() {
        for (text, suffix) in [
            ("p cnf 2 2\n1 -2 0\n0\n", "cnf"),
            (
                "c squall version 1\nc squall set elim false\nc squall witness 1 0\nc squall trace 0\np cnf 1 1\n1 0\n",
                "cnf",
            ),
            ("p cnf 2 1\na 2 0\ne 1 0\n1 -2 0\n", "qdimacs"),
            (
                "c squall version 1\np trace\nset elim true\ne 1 0\nadd 1 0\nassume -1\nsolve\nsimplify 2\n",
                "trace",
            ),
            ("c squall version 1\np trace\n", "trace"),
        ] {
            assert_eq!(
                (read(text).to_string().as_str(), extension(&read(text))),
                (text, suffix)
            );
        }
    }
}
