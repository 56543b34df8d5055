//! Reads the `; squall` lines of the witness. Each value is read as its sort requires.

use super::lexer::{Token, quote};
use super::scope::Function;
use super::{ParseResult, Reader, limits, spelling};
use crate::smt::extensions::{Operator, read_value};
use crate::smt::{Head, Interpretation, Role, Sort, Table, Unspecified, Value, print, signature};

impl Reader<'_> {
    fn interpretation(&mut self) -> &mut Interpretation {
        self.program.witness.get_or_insert_default()
    }

    /// Reads `witness NAME TABLE`, or `witness` alone for one that is empty.
    pub fn witness(&mut self) -> ParseResult<()> {
        self.interpretation();
        if !self.lexer.more() {
            return Ok(());
        }
        let name = self.lexer.name()?;
        match *self.scope.functions(name) {
            [Function::Symbol(id)] if self.program[id].role == Role::Free => {
                let symbol = self.program[id].clone();
                let table = self.table(&symbol.arguments, &symbol.sort)?;
                self.interpretation().symbols.insert(id, table);
                Ok(())
            }
            // Someone who trims a file by hand deletes declarations, and leaves the comments.
            _ => {
                self.warn(format!(
                    "the witness's value for {} is left out: it is not declared",
                    quote(name)
                ));
                self.lexer.skip_rest()
            }
        }
    }

    /// Reads `universe SORT SIZE`.
    pub fn universe(&mut self) -> ParseResult<()> {
        let sort = self.sort()?;
        let size = self.lexer.number()?;
        self.interpretation().universes.insert(sort, size);
        Ok(())
    }

    /// Reads `invariant NAME (PARAMETERS) Bool FORMULA`. The judge reads the definition when it needs it.
    pub fn invariant(&mut self) -> ParseResult<()> {
        let name = self.lexer.name()?;
        self.lexer.open()?;
        let start = self.lexer.start;
        self.lexer.skip_rest()?;
        self.lexer.close()?;
        self.lexer.expect(Token::Word("Bool"))?;
        self.lexer.skip()?;
        let text = self.lexer.since(start).to_owned();
        match *self.scope.functions(name) {
            [Function::Symbol(id)] if self.program[id].role == Role::Free => {
                self.interpretation().invariants.insert(id, text);
            }
            _ => self.warn(format!(
                "the invariant of {} is left out: it is not declared",
                quote(name)
            )),
        }
        Ok(())
    }

    /// Reads `presumed TRUTH QUANTIFIER`.
    pub fn presumed(&mut self) -> ParseResult<()> {
        let truth = self.scalar(&Sort::Bool)? == Value::Bool(true);
        let term = self.formula()?;
        self.interpretation().presumed.insert(term, truth);
        Ok(())
    }

    /// Reads `unspecified FUNCTION (SORTS) TABLE`.
    pub fn unspecified(&mut self) -> ParseResult<()> {
        let mut indices = [0, 0];
        let name = if self.lexer.eat(Token::Open) {
            self.lexer.expect(Token::Word("_"))?;
            let identifier = self.qualified("_")?;
            for (index, word) in indices.iter_mut().zip(&identifier.indices) {
                *index = self.lexer.parse_u32(word)?;
            }
            identifier.name
        } else {
            self.lexer.name()?
        };
        let sorts = self.list(Self::sort)?;
        let operands: Vec<&Sort> = sorts.iter().collect();
        let selector =
            self.scope
                .functions(name)
                .iter()
                .find_map(|function| match (*function, &sorts[..]) {
                    (
                        Function::Selector(id, constructor, field),
                        [sort @ Sort::Declared(own, _)],
                    ) if id == *own => {
                        let result = self
                            .program
                            .fields(sort, constructor)?
                            .swap_remove(field as usize);
                        Some((
                            Unspecified::Selector(sort.clone(), constructor, field),
                            result,
                        ))
                    }
                    _ => None,
                });
        let operator = spelling::operators(name).iter().find_map(|&op| {
            Some((
                Unspecified::Op(op, indices, sorts.clone()),
                signature::result(op, indices, &operands, None)?,
            ))
        });
        let Some((function, result)) = selector.or(operator) else {
            return self.lexer.fail(format!(
                "{} is no operator or selector for these sorts",
                quote(name)
            ));
        };
        let table = self.table(&sorts, &result)?;
        self.interpretation().unspecified.insert(function, table);
        Ok(())
    }

    /// Reads `:at (ARGUMENTS) RESULT` for each entry, then the result everywhere else if there is one.
    fn table(&mut self, arguments: &[Sort], sort: &Sort) -> ParseResult<Table> {
        let mut entries = Vec::new();
        while self.lexer.eat(Token::Keyword("at")) {
            self.lexer.open()?;
            let point = arguments
                .iter()
                .map(|argument| self.value(argument, 1))
                .collect::<ParseResult<_>>()?;
            self.lexer.close()?;
            entries.push((point, self.value(sort, 1)?));
        }
        Ok(Table {
            entries,
            otherwise: if self.lexer.more() {
                Some(self.value(sort, 1)?)
            } else {
                None
            },
        })
    }

    fn value(&mut self, sort: &Sort, depth: usize) -> ParseResult<Value> {
        self.check_limit(depth, limits::VALUE_DEPTH, "levels in a value")?;
        self.check_sort_size(sort)?;
        stacker::maybe_grow(64 << 10, 1 << 20, || match sort {
            Sort::Array(pair) => self.array(&pair.0, &pair.1, depth + 1),
            Sort::Seq(element) => self.sequence(element, depth + 1),
            Sort::Extension(..) => self.collection(sort, depth + 1),
            Sort::Declared(..) if !self.program.constructors(sort).is_empty() => {
                self.data(sort, depth + 1)
            }
            Sort::Declared(..) => match self.lexer.next()? {
                Token::Word(word) if word.starts_with('@') => {
                    self.lexer.parse_u32(&word[1..]).map(Value::Member)
                }
                other => self.lexer.expected("a member such as `@0`", other),
            },
            _ => self.scalar(sort),
        })
    }

    pub fn scalar(&mut self, sort: &Sort) -> ParseResult<Value> {
        let known = self.program.terms.len();
        let term = self.term().and_then(|term| self.coerce(term, sort))?;
        let value = match &self.program[term].head {
            Head::Literal(value) if self.program[term].sort == *sort => Value::clone(value),
            _ => {
                return self.lexer.fail(format!(
                    "expected a value of sort {}",
                    print::sort(&self.program, sort)
                ));
            }
        };
        // A value of the witness is not a term of the program, so the term that reading it made is
        // removed.
        if self.program.terms.len() == known + 1 && term.0 as usize == known {
            self.program.terms.pop();
            self.literals.remove(&value);
        }
        Ok(value)
    }

    /// Takes `(` and this word, if they come next.
    pub fn eat_application(&mut self, word: &str) -> bool {
        let mut after = self.lexer.clone();
        let found = after.eat(Token::Open) && after.eat(Token::Word(word));
        if found {
            self.lexer = after;
        }
        found
    }

    /// A name, alone or as in `(as NAME SORT)`.
    fn sorted_name(&mut self) -> ParseResult<&str> {
        if self.eat_application("as") {
            Ok(self.qualified("as")?.name)
        } else {
            self.lexer.name()
        }
    }

    fn expect_name(&mut self, name: &str) -> ParseResult<()> {
        if self.sorted_name()? == name {
            Ok(())
        } else {
            self.lexer.fail(format!("expected `{name}`"))
        }
    }

    fn array(&mut self, index: &Sort, element: &Sort, depth: usize) -> ParseResult<Value> {
        let stores = std::iter::from_fn(|| self.eat_application("store").then_some(())).count();
        self.lexer.open()?;
        self.expect_name("const")?;
        let otherwise = self.value(element, depth)?;
        self.lexer.close()?;
        let mut entries = Vec::new();
        for _ in 0..stores {
            entries.push((self.value(index, depth)?, self.value(element, depth)?));
            self.lexer.close()?;
        }
        Ok(Value::Array(otherwise.into(), entries))
    }

    fn sequence(&mut self, element: &Sort, depth: usize) -> ParseResult<Value> {
        let joined = self.eat_application("seq.++");
        let mut elements = Vec::new();
        while (joined || elements.is_empty()) && self.eat_application("seq.unit") {
            elements.push(self.value(element, depth)?);
            self.lexer.close()?;
        }
        if joined {
            self.lexer.close()?;
        } else if elements.is_empty() {
            self.expect_name("seq.empty")?;
        }
        Ok(Value::Seq(elements))
    }

    fn collection(&mut self, sort: &Sort, depth: usize) -> ParseResult<Value> {
        let mut operands = Vec::new();
        let name = if self.eat_application("as") {
            self.qualified("as")?.name
        } else {
            self.lexer.open()?;
            let name = self.lexer.name()?;
            let sorts = Operator::named(name).and_then(|operator| operator.operand_sorts(sort));
            for sort in sorts.unwrap_or_default() {
                operands.push(self.value(&sort, depth)?);
            }
            self.lexer.close()?;
            name
        };
        let operand = |position: usize, _: &Sort| operands.get(position).cloned();
        read_value(&self.program, sort, name, operands.len(), operand).ok_or_else(|| {
            let sort = print::sort(&self.program, sort);
            self.lexer.error(format!("expected a value of sort {sort}"))
        })
    }

    fn data(&mut self, sort: &Sort, depth: usize) -> ParseResult<Value> {
        let start = self.lexer.clone();
        let bare = self.eat_application("as");
        self.lexer = start;
        let applied = !bare && self.lexer.eat(Token::Open);
        let name = self.sorted_name()?.to_owned();
        let found = self
            .constructor_of(&name, sort)
            .and_then(|index| Some((index, self.program.fields(sort, index)?)));
        let Some((index, fields)) = found else {
            return self
                .lexer
                .fail(format!("{} is no constructor of this sort", quote(&name)));
        };
        let fields = fields
            .iter()
            .map(|field| self.value(field, depth))
            .collect::<ParseResult<_>>()?;
        if applied {
            self.lexer.close()?;
        }
        Ok(Value::Data(index, fields))
    }
}
