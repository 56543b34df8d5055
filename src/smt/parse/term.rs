//! Reads terms, with a stack of unfinished ones in place of recursion.

use super::apply::Identifier;
use super::lexer::Token;
use super::{ParseResult, Reader, limits, literal};
use crate::smt::extensions::Operator;
use crate::smt::{Case, Operands, SymbolId, TermId, Value};
use smallvec::SmallVec;

/// A finished term. A literal becomes a term only once it is known not to be part of a longer one, as in `(- 3)`.
pub enum Item {
    Literal(Value),
    Term(TermId),
}

/// What kind of term is being read, and what is known of it so far.
enum Form<'a> {
    Apply(Identifier<'a>),
    Let {
        names: Vec<&'a str>,
        in_body: bool,
    },
    Quantifier {
        universal: bool,
        variables: Vec<SymbolId>,
    },
    Lambda(Vec<SymbolId>),
    /// An operator whose first operand is written as a lambda or as the name of a function.
    WithFunction {
        name: &'a str,
        operator: Operator,
        variables: Vec<SymbolId>,
        /// `None` while the body is being read.
        body: Option<TermId>,
    },
    Match(Vec<Case>),
    Annotated {
        /// Where each pattern starts among the items.
        pattern_starts: Vec<usize>,
        in_pattern: bool,
    },
}

/// An unfinished term.
struct Frame<'a> {
    form: Form<'a>,
    /// Its finished parts are the items from here on.
    base: usize,
    /// Where it starts in the text.
    start: usize,
}

/// The finished parts of the terms that are being read.
#[derive(Default)]
pub struct TermStack {
    pub items: Vec<Item>,
    /// The last term that had patterns, and those, for its quantifier to take.
    pub patterns: Option<(TermId, Vec<Operands>)>,
    /// The last term that was `:named`.
    pub named: Option<TermId>,
}

impl<'a> Reader<'a> {
    pub fn term(&mut self) -> ParseResult<TermId> {
        Ok(self.named_term()?.0)
    }

    /// A term, and whether it is `:named` as a whole.
    pub fn named_term(&mut self) -> ParseResult<(TermId, bool)> {
        let mut frames = Vec::<Frame>::new();
        let mut parts = TermStack::default();
        loop {
            self.begin(&mut frames, &mut parts.items)?;
            while let Some(frame) = frames.last_mut() {
                let Some(item) = self.resume(frame, &mut parts)? else {
                    break;
                };
                parts.items.push(item);
                frames.pop();
            }
            if frames.is_empty() {
                let term = self.take(&mut parts.items, 0)[0];
                return Ok((term, parts.named == Some(term)));
            }
        }
    }

    /// Reads a term that has no parts, or the start of one that has.
    fn begin(&mut self, frames: &mut Vec<Frame<'a>>, items: &mut Vec<Item>) -> ParseResult<()> {
        let token = self.lexer.next()?;
        let start = self.lexer.start;
        let item = match token {
            Token::Word(name) | Token::Quoted(name) => self.atom(name)?,
            Token::Text(text) => Item::Literal(self.string(text)?),
            Token::Open => match self.lexer.next()? {
                Token::Word(mark @ ("_" | "as")) => {
                    let identifier = self.qualified(mark)?;
                    match self.indexed_literal(&identifier)? {
                        Some(value) => Item::Literal(value),
                        None => Item::Term(self.apply(&identifier, &[])?),
                    }
                }
                first => {
                    frames.push(Frame {
                        form: self.form(first)?,
                        base: items.len(),
                        start,
                    });
                    return self.check_limit(frames.len(), limits::TERM_DEPTH, "levels in a term");
                }
            },
            other => return self.lexer.expected("a term", other),
        };
        items.push(item);
        Ok(())
    }

    fn atom(&mut self, name: &'a str) -> ParseResult<Item> {
        // `|1|` can be a name, and `1` is a number even then.
        let is_number = name.starts_with(|c: char| c.is_ascii_digit() || c == '#');
        let quoted = self.lexer.was_quoted();
        if quoted || !is_number {
            if let Some(term) = self.scope.local(name) {
                return Ok(Item::Term(term));
            }
            if (quoted && is_number) || !self.scope.functions(name).is_empty() {
                return self.apply(&Identifier::plain(name), &[]).map(Item::Term);
            }
        }
        match self.word_literal(name)? {
            Some(value) => Ok(Item::Literal(value)),
            None => self.apply(&Identifier::plain(name), &[]).map(Item::Term),
        }
    }

    fn form(&mut self, first: Token<'a>) -> ParseResult<Form<'a>> {
        Ok(match first {
            Token::Word("let") => self.lexer.open().map(|()| Form::Let {
                names: Vec::new(),
                in_body: false,
            })?,
            Token::Word(kind @ ("forall" | "exists")) => {
                let variables = self.variables()?;
                Form::Quantifier {
                    universal: kind == "forall",
                    variables: self.bind(&variables),
                }
            }
            Token::Word("match") => Form::Match(Vec::new()),
            Token::Word("!") => Form::Annotated {
                pattern_starts: Vec::new(),
                in_pattern: false,
            },
            Token::Word("lambda") if self.scope.functions("lambda").is_empty() => {
                Form::Lambda(self.lambda_variables()?)
            }
            Token::Word(name) if let Some(form) = self.with_function(name)? => form,
            Token::Word(name) | Token::Quoted(name) => Form::Apply(Identifier::plain(name)),
            Token::Open => match self.lexer.next()? {
                Token::Word(mark @ ("_" | "as")) => Form::Apply(self.qualified(mark)?),
                other => return self.lexer.expected("`_` or `as`", other),
            },
            other => return self.lexer.expected("a function", other),
        })
    }

    /// Reads the start of an operator's function, if `name` takes one and it is no array.
    fn with_function(&mut self, name: &'a str) -> ParseResult<Option<Form<'a>>> {
        let operator = Operator::named(name).filter(|operator| operator.takes_function());
        let Some(operator) = operator.filter(|_| self.scope.functions(name).is_empty()) else {
            return Ok(None);
        };
        let (variables, body) = if self.eat_application("lambda") {
            (self.lambda_variables()?, None)
        } else if let Some((variables, body)) = self.eat_function_name()? {
            (variables, Some(body))
        } else {
            return Ok(None);
        };
        Ok(Some(Form::WithFunction {
            name,
            operator,
            variables,
            body,
        }))
    }

    /// Takes the items from `base` on, as terms.
    pub fn take(&mut self, items: &mut Vec<Item>, base: usize) -> Operands {
        let term = |item| match item {
            Item::Literal(value) => self.literal(value),
            Item::Term(term) => term,
        };
        items.drain(base..).map(term).collect()
    }

    /// Reads on, to the end of the frame's term, or to the start of its next part (`None`).
    fn resume(
        &mut self,
        frame: &mut Frame<'a>,
        parts: &mut TermStack,
    ) -> ParseResult<Option<Item>> {
        let base = frame.base;
        let count = parts.items.len() - frame.base;
        let term = match &mut frame.form {
            Form::Apply(_) if self.lexer.more() => None,
            Form::Apply(identifier) => {
                self.lexer.close()?;
                self.lexer.start = frame.start;
                if let Some(value) = self.as_literal(identifier, &parts.items[base..]) {
                    parts.items.truncate(base);
                    return Ok(Some(Item::Literal(value)));
                }
                let operands = self.take(&mut parts.items, base);
                return Ok(Some(Item::Term(self.apply(identifier, &operands)?)));
            }
            Form::Let {
                names,
                in_body: in_body @ false,
            } => {
                if count > 0 {
                    self.lexer.close()?;
                }
                *in_body = self.lexer.eat(Token::Close);
                if *in_body {
                    let terms = self.take(&mut parts.items, base);
                    for (name, term) in names.iter().zip(terms) {
                        self.scope.bind(name, term);
                    }
                } else {
                    self.lexer.open()?;
                    names.push(self.lexer.name()?);
                }
                None
            }
            Form::Let {
                names,
                in_body: true,
            } => {
                self.scope.unbind(names.len());
                Some(self.take(&mut parts.items, base)[0])
            }
            _ if count == 0 => None,
            Form::Quantifier {
                universal,
                variables,
            } => {
                let body = self.take(&mut parts.items, base)[0];
                Some(self.quantifier(*universal, std::mem::take(variables), body, parts)?)
            }
            Form::Lambda(variables) => {
                let body = self.take(&mut parts.items, base)[0];
                self.scope.unbind(variables.len());
                Some(self.lambda(variables, body)?)
            }
            Form::WithFunction {
                variables,
                body: body @ None,
                ..
            } => {
                *body = Some(self.take(&mut parts.items, base)[0]);
                self.scope.unbind(variables.len());
                self.lexer.close()?;
                None
            }
            Form::WithFunction { .. } if self.lexer.more() => None,
            Form::WithFunction {
                name,
                operator,
                variables,
                body: Some(body),
            } => {
                let mut operands = self.take(&mut parts.items, base);
                operands.insert(0, *body);
                let Some(term) = self.add_extension(*operator, variables, &operands, None)? else {
                    self.lexer.start = frame.start;
                    let others = self.sorts_of(&operands[1..]);
                    return self.lexer.fail(format!(
                        "`{name}` does not apply to this function and {others}"
                    ));
                };
                Some(term)
            }
            Form::Match(cases) => self.cases(cases, base, &mut parts.items)?,
            Form::Annotated {
                pattern_starts,
                in_pattern,
            } => self.attributes(pattern_starts, in_pattern, base, parts)?,
        };
        term.map(|term| self.lexer.close().map(|()| Item::Term(term)))
            .transpose()
    }

    /// The literal that an application spells, if it does.
    fn as_literal(&self, identifier: &Identifier, operands: &[Item]) -> Option<Value> {
        let values = operands.iter().map(|item| {
            if let Item::Literal(value) = item {
                Some(value)
            } else {
                None
            }
        });
        let values: SmallVec<[&Value; 3]> = values.collect::<Option<_>>()?;
        let plain =
            identifier.indices.is_empty() && self.scope.functions(identifier.name).is_empty();
        literal::fold(identifier.name, &values).filter(|_| plain)
    }
}
