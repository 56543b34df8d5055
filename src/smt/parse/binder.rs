//! Reads the terms that are not applications: quantifiers, `match`, and annotations with their
//! patterns.

use super::lexer::{Token, quote};
use super::scope::Function;
use super::term::{Item, TermStack};
use super::{ParseResult, Reader};
use crate::smt::{Case, Head, Quantifier, Sort, SymbolId, TermId, validate};

impl Reader<'_> {
    pub fn quantifier(
        &mut self,
        universal: bool,
        variables: Vec<SymbolId>,
        body: TermId,
        parts: &mut TermStack,
    ) -> ParseResult<TermId> {
        self.scope.unbind(variables.len());
        let mut operands = vec![body];
        let mut patterns = Vec::new();
        for pattern in parts
            .patterns
            .take()
            .filter(|(term, _)| *term == body)
            .map_or(Vec::new(), |(_, all)| all)
        {
            if validate::is_pattern(&self.program, &variables, &pattern) {
                patterns.push(pattern.len() as u32);
                operands.extend(pattern);
            } else {
                self.warn("a pattern is left out: it lacks a variable of its quantifier, or holds what cannot match");
            }
        }
        let head = Head::Quantifier(
            Quantifier {
                universal,
                variables,
                patterns,
            }
            .into(),
        );
        let term = self.add(head, &operands, None)?;
        term.ok_or_else(|| {
            self.lexer
                .error("a quantifier needs a variable and a Boolean body")
        })
    }

    /// Goes on after the matched term or the body of a case.
    pub fn cases(
        &mut self,
        cases: &mut Vec<Case>,
        base: usize,
        items: &mut Vec<Item>,
    ) -> ParseResult<Option<TermId>> {
        if let Some(last) = cases.last() {
            self.scope.unbind(last.variables.len());
            self.lexer.close()?;
        } else {
            let matched = self.take(items, base)[0];
            items.push(Item::Term(matched));
            self.lexer.open()?;
        }
        let Item::Term(matched) = items[base] else {
            unreachable!("it was made a term before the first case")
        };
        if self.lexer.eat(Token::Open) {
            cases.push(self.case(self.program[matched].sort.clone())?);
            return Ok(None);
        }
        self.lexer.close()?;
        let mut operands = self.take(items, base);
        if operands[1..]
            .iter()
            .any(|&body| self.program[body].sort == Sort::Real)
        {
            for body in &mut operands[1..] {
                *body = self.coerce(*body, &Sort::Real)?;
            }
        }
        self.spend(cases.len() * cases.len() / 4, "cases")?;
        let term = self.add(Head::Match(std::mem::take(cases).into()), &operands, None)?;
        let cause = "a match needs a datatype, a case for each constructor, and bodies of one sort";
        term.map(Some).ok_or_else(|| self.lexer.error(cause))
    }

    /// Reads the pattern of a case, and binds its variables.
    fn case(&mut self, matched: Sort) -> ParseResult<Case> {
        let enclosed = self.lexer.eat(Token::Open);
        let name = self.lexer.name()?;
        let constructor = self.constructor_of(name, &matched);
        let fields = constructor.and_then(|index| self.program.fields(&matched, index));
        let (constructor, names, sorts) = match fields {
            Some(fields) if enclosed || fields.is_empty() => {
                let names = if enclosed {
                    self.items(|reader| reader.lexer.name())?
                } else {
                    Vec::new()
                };
                (constructor, names, fields)
            }
            None if enclosed => {
                return self
                    .lexer
                    .fail(format!("{} is no constructor of this sort", quote(name)));
            }
            _ => (None, vec![name], vec![matched]),
        };
        if names.len() != sorts.len() {
            return self
                .lexer
                .fail(format!("{} has {} fields", quote(name), sorts.len()));
        }
        if enclosed {
            self.lexer.close()?;
        }
        sorts
            .iter()
            .try_for_each(|sort| self.check_sort_size(sort))?;
        let variables: Vec<_> = names
            .into_iter()
            .zip(sorts)
            .map(|(name, sort)| self.variable(name, sort))
            .collect();
        Ok(Case {
            constructor,
            variables: self.bind(&variables),
        })
    }

    /// Goes on after the annotated term or a term of a pattern.
    pub fn attributes(
        &mut self,
        pattern_starts: &mut Vec<usize>,
        in_pattern: &mut bool,
        base: usize,
        parts: &mut TermStack,
    ) -> ParseResult<Option<TermId>> {
        if pattern_starts.is_empty() {
            let annotated = self.take(&mut parts.items, base)[0];
            parts.items.push(Item::Term(annotated));
        }
        let Item::Term(term) = parts.items[base] else {
            unreachable!("it was made a term before the first pattern")
        };
        loop {
            if *in_pattern && !self.lexer.eat(Token::Close) {
                return Ok(None);
            }
            *in_pattern = false;
            if !self.lexer.more() {
                break;
            }
            match self.lexer.keyword()? {
                "pattern" => {
                    self.lexer.open()?;
                    pattern_starts.push(parts.items.len());
                    *in_pattern = true;
                }
                "named" if self.program[term].closed() => {
                    let name = self.lexer.name()?;
                    self.overload(name, Function::Term(term))?;
                    parts.named = Some(term);
                }
                _ => self.lexer.skip_value()?,
            }
        }
        let own: Vec<_> = pattern_starts
            .iter()
            .rev()
            .map(|&start| self.take(&mut parts.items, start))
            .collect();
        if !own.is_empty() {
            parts.patterns.take_if(|(earlier, _)| *earlier != term);
            parts
                .patterns
                .get_or_insert((term, Vec::new()))
                .1
                .extend(own.into_iter().rev());
        }
        parts.items.truncate(base);
        Ok(Some(term))
    }
}
