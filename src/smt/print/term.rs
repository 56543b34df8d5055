//! Writes the terms of a plan, with a stack of pieces in place of recursion.

use super::names::Names;
use super::plan::{Edge, LetPlan};
use super::{Printer, put};
use crate::smt::parse::spelling;
use crate::smt::{Case, Head, Op, Route, Sort, SortId, SymbolId, Term, TermId};

enum Piece<'a> {
    Text(&'static str),
    /// A node's name or else the node, behind the `let`s of the place in front of it.
    Use(Edge),
    /// A node itself, even if it has a name.
    Node(u32),
    Name(u32),
    /// The pattern of a case, which binds its variables.
    Case(SortId, &'a Case),
    /// Ends the scope of this many variables.
    Leave(usize),
}

pub fn datatype(sort: &Sort) -> SortId {
    let Sort::Declared(id, _) = sort else {
        unreachable!("only a datatype has constructors")
    };
    *id
}

impl<'a> Printer<'a> {
    pub fn term(&mut self, plan: &LetPlan, edge: Edge) {
        self.pieces(plan, vec![Piece::Use(edge)]);
    }

    /// The body of the definition that a shared node becomes.
    pub fn shared_body(&mut self, plan: &LetPlan, edge: Edge) {
        let mut pieces = Vec::new();
        within_lets(plan, edge, Piece::Node(edge.node), &mut pieces);
        pieces.reverse();
        self.pieces(plan, pieces);
    }

    fn pieces(&mut self, plan: &LetPlan, mut pieces: Vec<Piece<'a>>) {
        while let Some(piece) = pieces.pop() {
            let start = pieces.len();
            match piece {
                Piece::Text(text) => self.out.push_str(text),
                Piece::Use(edge) => {
                    let inner = plan.nodes[edge.node as usize]
                        .name
                        .map_or(Piece::Node(edge.node), Piece::Name);
                    within_lets(plan, edge, inner, &mut pieces);
                }
                Piece::Node(node) => self.node(
                    &self.program[plan.nodes[node as usize].term],
                    plan.operands(node),
                    &mut pieces,
                ),
                Piece::Name(number) => put!(self, "${number}"),
                Piece::Case(datatype, case) => self.case(datatype, case),
                Piece::Leave(count) => self.variables.leave(count),
            }
            pieces[start..].reverse();
        }
    }

    /// Writes the start of a term, and appends the rest to `pieces`, in order.
    fn node(&mut self, term: &'a Term, operands: &[Edge], pieces: &mut Vec<Piece<'a>>) {
        use Piece::{Leave, Text, Use};
        if operands.is_empty() {
            return self.head(term);
        }
        self.out.push('(');
        if let (Head::Quantifier(own), Route::FrontEnd { .. }) =
            (&term.head, &self.program.setup.route)
        {
            self.variables.in_use = Some([&term.free[..], &own.variables].concat());
        }
        self.head(term);
        self.variables.in_use = None;
        match &term.head {
            Head::Quantifier(quantifier) => {
                let annotated = !quantifier.patterns.is_empty();
                pieces.extend([Text(if annotated { " (! " } else { " " }), Use(operands[0])]);
                let mut terms = operands[1..].iter();
                for &length in &quantifier.patterns {
                    for (at, &edge) in terms.by_ref().take(length as usize).enumerate() {
                        pieces.extend([Text(if at == 0 { " :pattern (" } else { " " }), Use(edge)]);
                    }
                    pieces.push(Text(")"));
                }
                pieces.extend([
                    Text(if annotated { ")" } else { "" }),
                    Leave(quantifier.variables.len()),
                ]);
            }
            Head::Lambda(_) => pieces.extend([Text(" "), Use(operands[0]), Leave(1)]),
            Head::Extension(_, parameters) if !parameters.is_empty() => {
                self.out.push_str(" (lambda ");
                self.enter(parameters);
                pieces.extend([
                    Text(" "),
                    Use(operands[0]),
                    Leave(parameters.len()),
                    Text(")"),
                ]);
                pieces.extend(
                    operands[1..]
                        .iter()
                        .flat_map(|&edge| [Text(" "), Use(edge)]),
                );
            }
            Head::Match(cases) => {
                let datatype = datatype(&self.program[term.operands[0]].sort);
                pieces.extend([Text(" "), Use(operands[0])]);
                for (at, (case, &body)) in cases.iter().zip(&operands[1..]).enumerate() {
                    pieces.extend([
                        Text(if at == 0 { " ((" } else { " (" }),
                        Piece::Case(datatype, case),
                        Text(" "),
                    ]);
                    pieces.extend([Use(body), Leave(case.variables.len()), Text(")")]);
                }
                pieces.push(Text(")"));
            }
            _ if self.reads_as_literal(term) => {
                pieces.extend([Text(" (let ((_0 "), Use(operands[0]), Text(")) _0)")]);
                pieces.extend(
                    operands[1..]
                        .iter()
                        .flat_map(|&edge| [Text(" "), Use(edge)]),
                );
            }
            _ => pieces.extend(operands.iter().flat_map(|&edge| [Text(" "), Use(edge)])),
        }
        pieces.push(Text(")"));
    }

    /// `(- 3)` is read as one literal, so the negation of `3` needs another spelling.
    fn reads_as_literal(&self, term: &Term) -> bool {
        let (Names::Readable { .. }, Some(op @ (Op::Neg | Op::Div | Op::FpFromParts))) =
            (&self.names, term.op())
        else {
            return false;
        };
        let value = |&id: &TermId| {
            if let Head::Literal(value) = &self.program[id].head {
                Some(&**value)
            } else {
                None
            }
        };
        let values: Option<Vec<_>> = term.operands.iter().map(value).collect();
        values.is_some_and(|values| crate::smt::parse::fold(op.info().name, &values).is_some())
    }

    fn head(&mut self, term: &Term) {
        let operand_sort = || datatype(&self.program[term.operands[0]].sort);
        match &term.head {
            Head::Literal(value) => self.value(&term.sort, value),
            Head::Op(op @ (Op::ConstArray | Op::SeqEmpty), _) => {
                self.stated(op.info().name, &term.sort)
            }
            Head::Op(op, indices) => self.operator(*op, *indices),
            Head::Symbol(id) => match self.variables.name(*id) {
                Some(name) => self.out.push_str(name),
                None => self.out.push_str(&self.names.symbol(*id)),
            },
            Head::Constructor(index) => self.constructor(&term.sort, *index),
            Head::Selector(index, field) => {
                self.out
                    .push_str(&self.names.member(operand_sort(), *index, Some(*field)))
            }
            Head::Tester(index) => put!(
                self,
                "(_ is {})",
                self.names.member(operand_sort(), *index, None)
            ),
            Head::Match(_) => self.out.push_str("match"),
            Head::Quantifier(quantifier) => {
                self.out.push_str(if quantifier.universal {
                    "forall "
                } else {
                    "exists "
                });
                self.enter(&quantifier.variables);
            }
            Head::Lambda(variable) => {
                self.out.push_str("lambda ");
                self.enter(&[*variable]);
            }
            Head::Opaque(text) => self.out.push_str(text),
            Head::Extension(operator, _) if term.operands.is_empty() => {
                self.stated(operator.name(self.program.spelling), &term.sort)
            }
            Head::Extension(operator, _) => self.out.push_str(operator.name(self.program.spelling)),
            Head::Update(index, field) => put!(
                self,
                "(_ {} {})",
                self.program.spelling.update(),
                self.names.member(operand_sort(), *index, Some(*field))
            ),
        }
    }

    pub fn operator(&mut self, op: Op, [first, second]: [u32; 2]) {
        let old = spelling::OLD
            .iter()
            .find(|(_, own)| self.names.use_old_spellings() && *own == op);
        let name = old.map_or(op.info().name, |(name, _)| name);
        match op.info().indices {
            _ if op == Op::Divisible && self.names.use_old_spellings() => {
                put!(self, "divides {first}")
            }
            0 => self.out.push_str(name),
            1 => put!(self, "(_ {name} {first})"),
            _ => put!(self, "(_ {name} {first} {second})"),
        }
    }

    /// Writes `((x Int) (y Int))`, and brings those variables into scope.
    pub fn enter(&mut self, variables: &[SymbolId]) {
        self.list(variables, |printer, &id| {
            put!(
                printer,
                "({} ",
                printer.variables.enter(printer.program, &printer.names, id)
            );
            printer.sort(&printer.program[id].sort);
            printer.out.push(')');
        });
    }

    fn case(&mut self, datatype: SortId, case: &Case) {
        let enclosed = case.constructor.is_some() && !case.variables.is_empty();
        if let Some(index) = case.constructor {
            let (open, gap) = if enclosed { ("(", " ") } else { ("", "") };
            put!(
                self,
                "{open}{}{gap}",
                self.names.member(datatype, index, None)
            );
        }
        self.spaced(&case.variables, |printer, &id| {
            printer
                .out
                .push_str(printer.variables.enter(printer.program, &printer.names, id));
        });
        self.out.extend(enclosed.then_some(')'));
    }
}

/// Appends `inner` to `pieces`, inside the `let`s of the edge's place.
fn within_lets<'a>(plan: &LetPlan, edge: Edge, inner: Piece<'a>, pieces: &mut Vec<Piece<'a>>) {
    let bound = plan.lets.get(&edge.place).map_or(&[][..], Vec::as_slice);
    let levels =
        || bound.chunk_by(|&a, &b| plan.nodes[a as usize].height == plan.nodes[b as usize].height);
    for level in levels() {
        for (at, &node) in level.iter().enumerate() {
            pieces.push(Piece::Text(if at == 0 { "(let ((" } else { " (" }));
            pieces.extend(plan.nodes[node as usize].name.map(Piece::Name));
            pieces.extend([Piece::Text(" "), Piece::Node(node), Piece::Text(")")]);
        }
        pieces.push(Piece::Text(") "));
    }
    pieces.push(inner);
    pieces.extend(levels().map(|_| Piece::Text(")")));
}
