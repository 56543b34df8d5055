//! Prints the declarations of sorts and symbols, and the definitions.

use super::names::Names;
use super::plan::{Edge, LetPlan};
use super::{Printer, order, put};
use crate::smt::{Role, SortId, SymbolId, TermId};

impl<'a> Printer<'a> {
    /// Writes all that must come before these terms, and gives the plan by which to write them.
    pub fn declarations(
        &mut self,
        terms: impl IntoIterator<Item = TermId>,
    ) -> (LetPlan<'a>, Vec<Edge>) {
        let program = self.program;
        for run in order::sort_groups(program) {
            self.sorts(run.map(|index| SortId(index as u32)));
        }
        for id in program
            .symbol_ids()
            .filter(|&id| program[id].role == Role::Free)
        {
            let constant = program[id].arguments.is_empty();
            put!(
                self,
                "(declare-{} {} ",
                if constant { "const" } else { "fun" },
                self.names.symbol(id)
            );
            if !constant {
                self.list(&program[id].arguments, Self::sort);
                self.out.push(' ');
            }
            self.sort(&program[id].sort);
            self.out.push_str(")\n");
        }

        let groups = order::definitions(program);
        let mut plan = LetPlan::new(program);
        let mut bodies = Vec::new();
        for group in &groups {
            let root = |&id| {
                let (parameters, body) = self.definition(id);
                plan.root(body, parameters, group.recursive)
            };
            bodies.push((
                group.symbols.iter().map(root).collect::<Vec<_>>(),
                plan.nodes.len() as u32,
            ));
        }
        let roots = terms
            .into_iter()
            .map(|id| plan.root(id, &[], false))
            .collect();
        plan.finish();

        let mut shared = plan.definitions.iter().peekable();
        for (group, (bodies, end)) in groups.iter().zip(bodies) {
            while let Some(&edge) = shared.next_if(|edge| edge.node < end) {
                self.shared(&plan, edge);
            }
            match (&group.symbols[..], &bodies[..]) {
                (&[id], &[body]) => self.define(&plan, id, body, group.recursive),
                (symbols, bodies) => self.define_together(&plan, symbols, bodies),
            }
        }
        for &edge in shared {
            self.shared(&plan, edge);
        }
        (plan, roots)
    }

    fn sorts(&mut self, run: impl Iterator<Item = SortId>) {
        let program = self.program;
        let declared = |id: SortId| &program.sorts[id.0 as usize];
        let (uninterpreted, datatypes): (Vec<_>, Vec<_>) =
            run.partition(|&id| declared(id).constructors.is_empty());
        for id in uninterpreted {
            put!(
                self,
                "(declare-sort {} {})\n",
                self.names.sort(id),
                declared(id).parameters
            );
        }
        match datatypes[..] {
            [] => return,
            // Z3 4.8.7 misreads `par` in `declare-datatype`.
            [id] if declared(id).parameters == 0 => {
                put!(self, "(declare-datatype {} ", self.names.sort(id));
                self.constructors(id);
            }
            _ => {
                self.out.push_str("(declare-datatypes ");
                self.list(&datatypes, |printer, &id| {
                    put!(
                        printer,
                        "({} {})",
                        printer.names.sort(id),
                        declared(id).parameters
                    )
                });
                self.out.push(' ');
                self.list(datatypes, Self::constructors);
            }
        }
        self.out.push_str(")\n");
    }

    fn constructors(&mut self, id: SortId) {
        let declared = &self.program.sorts[id.0 as usize];
        if declared.parameters > 0 {
            self.out.push_str("(par ");
            self.list(0..declared.parameters, |printer, index| {
                put!(printer, "${index}")
            });
            self.out.push(' ');
        }
        self.list(
            (0..).zip(&declared.constructors),
            |printer, (index, constructor)| {
                put!(printer, "({}", printer.names.member(id, index, None));
                for (field, (_, sort)) in (0..).zip(&constructor.fields) {
                    put!(
                        printer,
                        " ({} ",
                        printer.names.member(id, index, Some(field))
                    );
                    printer.sort(sort);
                    printer.out.push(')');
                }
                printer.out.push(')');
            },
        );
        self.out.extend((declared.parameters > 0).then_some(')'));
    }

    fn definition(&self, id: SymbolId) -> (&'a [SymbolId], TermId) {
        let Role::Defined {
            parameters, body, ..
        } = &self.program[id].role
        else {
            unreachable!("it is a definition")
        };
        (parameters, *body)
    }

    /// Writes the name, parameters and sort, and leaves the parameters in scope. Gives their number.
    fn signature(&mut self, id: SymbolId) -> usize {
        let (parameters, _) = self.definition(id);
        put!(self, "{} ", self.names.symbol(id));
        self.enter(parameters);
        self.out.push(' ');
        self.sort(&self.program[id].sort);
        parameters.len()
    }

    fn define(&mut self, plan: &LetPlan, id: SymbolId, body: Edge, recursive: bool) {
        if !recursive
            && self.program[id].arguments.is_empty()
            && matches!(self.names, Names::Readable { .. })
        {
            self.out.push_str("; squall definition\n");
        }
        self.out.push_str(if recursive {
            "(define-fun-rec "
        } else {
            "(define-fun "
        });
        let count = self.signature(id);
        self.out.push(' ');
        self.term(plan, body);
        self.variables.leave(count);
        self.out.push_str(")\n");
    }

    fn define_together(&mut self, plan: &LetPlan, symbols: &[SymbolId], bodies: &[Edge]) {
        self.out.push_str("(define-funs-rec ");
        self.list(symbols, |printer, &id| {
            printer.out.push('(');
            let count = printer.signature(id);
            printer.variables.leave(count);
            printer.out.push(')');
        });
        self.out.push(' ');
        self.list(symbols.iter().zip(bodies), |printer, (&id, &body)| {
            let (parameters, _) = printer.definition(id);
            for &parameter in parameters {
                printer
                    .variables
                    .enter(printer.program, &printer.names, parameter);
            }
            printer.term(plan, body);
            printer.variables.leave(parameters.len());
        });
        self.out.push_str(")\n");
    }

    fn shared(&mut self, plan: &LetPlan, edge: Edge) {
        let node = &plan.nodes[edge.node as usize];
        put!(
            self,
            "(define-fun ${} () ",
            node.name.expect("a shared node has a name")
        );
        self.sort(&self.program[node.term].sort);
        self.out.push(' ');
        self.shared_body(plan, edge);
        self.out.push_str(")\n");
    }
}
