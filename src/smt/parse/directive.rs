//! Reads the `; squall` comment lines, which say what SMT-LIB cannot.

use super::lexer::{Token, quote};
use super::{ParseResult, Reader, VERSION};
use crate::smt::extensions::Spelling;
use crate::smt::{Call, Engine, Route};

impl Reader<'_> {
    /// Reads the rest of such a line. Until the version line, they are comments like any other.
    pub fn directive(&mut self) -> ParseResult<()> {
        let Ok(Token::Word(word)) = self.lexer.next() else {
            return Ok(());
        };
        match word {
            "version" => return self.version(),
            _ if !self.mode.has_version => return Ok(()),
            "engine" => self.program.setup.engine = self.engine()?,
            "through-text" => self.program.setup.through_text = true,
            "front-end" => {
                let logic = self.lexer.name()?.into();
                self.program.setup.route = Route::FrontEnd { logic };
            }
            "definition" => self.mode.keep_definition = true,
            "witness" => self.witness()?,
            "universe" => self.universe()?,
            "unspecified" => self.unspecified()?,
            "presumed" => self.presumed()?,
            "invariant" => self.invariant()?,
            "alternative-spelling" => self.program.spelling = Spelling::Alternative,
            "flipped" => {
                let names = self.names()?;
                if let Some(Call::Simplify { flipped, .. }) = self.program.calls.last_mut() {
                    *flipped = names;
                }
            }
            _ => {
                let Some(call) = self.api_call(word)? else {
                    self.warn(format!(
                        "the `squall` line {} is unknown, and taken for a comment",
                        quote(word)
                    ));
                    return Ok(());
                };
                self.program.calls.push(call);
            }
        }
        self.lexer.expect(Token::End)
    }

    fn version(&mut self) -> ParseResult<()> {
        let Ok(Token::Word(number)) = self.lexer.next() else {
            return Ok(());
        };
        if !number.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        self.mode.has_version = number.parse().is_ok_and(|version: u32| version <= VERSION);
        if !self.mode.has_version {
            return self.lexer.fail(format!(
                "the file has format version {number:.20}; this Squall reads up to {VERSION}"
            ));
        }
        Ok(())
    }

    fn names(&mut self) -> ParseResult<Vec<String>> {
        self.items(|reader| reader.lexer.name().map(String::from))
    }

    fn engine(&mut self) -> ParseResult<Engine> {
        Ok(match self.lexer.name()? {
            "simple" => Engine::Simple,
            "for-logic" => Engine::ForLogic(self.lexer.name()?.into()),
            "tactic" => Engine::Tactic(self.tactic_with_settings()?),
            "simplifiers" => Engine::Simplifiers(self.names()?),
            "optimize" => Engine::Optimize,
            other => return self.lexer.fail(format!("unknown engine {}", quote(other))),
        })
    }

    fn api_call(&mut self, word: &str) -> ParseResult<Option<Call>> {
        Ok(Some(match word {
            "substitute" => Call::Substitute {
                term: self.term()?,
                constant: self.term()?,
                by: self.term()?,
            },
            "consequences" => Call::Consequences {
                assumptions: self.list(Self::formula)?,
                variables: self.list(Self::term)?,
            },
            "cubes" => Call::Cubes(self.lexer.number()?),
            "translate" => Call::Translate,
            "inspect" => Call::Inspect {
                name: self.lexer.name()?.into(),
                choices: self.choices()?,
                terms: self.items(Self::term)?,
            },
            _ => return Ok(None),
        }))
    }

    fn choices(&mut self) -> ParseResult<Vec<u8>> {
        if !self.lexer.eat(Token::Keyword("choices")) {
            return Ok(Vec::new());
        }
        let token = self.lexer.next()?;
        let digits = if let Token::Word(word) = token {
            word.strip_prefix("#x")
        } else {
            None
        };
        let bytes = digits.and_then(|digits| {
            (0..digits.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok())
                .collect()
        });
        bytes.map_or_else(|| self.lexer.expected("bytes such as `#x07ff`", token), Ok)
    }
}
