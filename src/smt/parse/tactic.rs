//! Reads tactic expressions, in the syntax that Z3 introduced, and lists of settings.

use super::lexer::{Token, quote};
use super::{ParseResult, Reader, limits};
use crate::smt::{Settings, Tactic};

impl Reader<'_> {
    /// Reads `:name value`. A missing value is `true`.
    pub fn setting(&mut self) -> ParseResult<(String, String)> {
        let name = self.lexer.keyword()?.into();
        let value = match self.lexer.peek()? {
            Token::Word(word) | Token::Quoted(word) => word.into(),
            Token::Text(text) => text.replace("\"\"", "\""),
            Token::Open => {
                return self
                    .lexer
                    .expected("a word, a number or a string", Token::Open);
            }
            Token::Keyword(_) | Token::Close | Token::End => return Ok((name, "true".into())),
        };
        self.lexer.next()?;
        Ok((name, value))
    }

    pub fn settings(&mut self) -> ParseResult<Settings> {
        self.items(Self::setting)
    }

    /// Reads the arguments of `check-sat-using` and `apply`. Settings that only print are left out.
    pub fn tactic_with_settings(&mut self) -> ParseResult<Tactic> {
        let tactic = self.tactic(1)?;
        let mut settings = self.settings()?;
        settings.retain(|(name, _)| !name.starts_with("print"));
        Ok(if settings.is_empty() {
            tactic
        } else {
            Tactic::With(tactic.into(), settings)
        })
    }

    fn tactic(&mut self, depth: usize) -> ParseResult<Tactic> {
        self.check_limit(depth, limits::TACTIC_DEPTH, "levels in a tactic")?;
        if !self.lexer.eat(Token::Open) {
            return Ok(Tactic::Named(self.lexer.name()?.into()));
        }
        let inner = |reader: &mut Self| reader.tactic(depth + 1);
        let tactic = match self.lexer.name()? {
            "then" | "and-then" | "par-then" => {
                Tactic::Then([vec![inner(self)?], self.items(inner)?].concat())
            }
            "or-else" | "par-or" => {
                Tactic::OrElse([vec![inner(self)?], self.items(inner)?].concat())
            }
            "using-params" | "with" | "!" => Tactic::With(inner(self)?.into(), self.settings()?),
            "repeat" => Tactic::Repeat(
                inner(self)?.into(),
                if self.lexer.more() {
                    self.lexer.number()?
                } else {
                    u32::MAX
                },
            ),
            "try-for" => {
                self.warn("`try-for` runs without its time limit");
                inner(self).and_then(|tactic| self.lexer.number().map(|_| tactic))?
            }
            name @ ("if" | "cond" | "when") => {
                let (probe, bound) = self.probe()?;
                let first = inner(self)?;
                let second = if name == "when" {
                    // The empty sequence does nothing. `fit_to_solver` puts the solver's own name for that here.
                    Tactic::Then(Vec::new())
                } else {
                    inner(self)?
                };
                Tactic::Cond(probe, bound, (first, second).into())
            }
            other => {
                return self.lexer.fail(format!(
                    "the tactic combinator {} is not supported",
                    quote(other)
                ));
            }
        };
        self.lexer.close().map(|()| tactic)
    }

    /// Reads `probe` or `(> probe number)`.
    fn probe(&mut self) -> ParseResult<(String, u32)> {
        if !self.lexer.eat(Token::Open) {
            return Ok((self.lexer.name()?.into(), 0));
        }
        if !self.lexer.eat(Token::Word(">")) {
            return self
                .lexer
                .fail("a tactic's condition must be a probe, or `(> probe number)`");
        }
        let probe = (self.lexer.name()?.into(), self.lexer.number()?);
        self.lexer.close().map(|()| probe)
    }
}
