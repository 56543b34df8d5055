//! Prints interpretations: as the witness's comment lines, and as equations for people to read.

use super::term::datatype;
use super::{Printer, put};
use crate::smt::{Interpretation, Sort, Table, Unspecified, Value};

/// A function that has a table.
struct FunctionTable<'t> {
    name: String,
    arguments: Vec<Sort>,
    sort: Sort,
    table: &'t Table,
    unspecified: bool,
}

impl Printer<'_> {
    fn function_tables<'t>(
        &mut self,
        interpretation: &'t Interpretation,
    ) -> Vec<FunctionTable<'t>> {
        let mut function_tables = Vec::new();
        for (&id, table) in &interpretation.symbols {
            let Some(symbol) = self.program.symbols.get(id.0 as usize) else {
                continue;
            };
            let name = self.names.symbol(id).into_owned();
            let arguments = symbol.arguments.clone();
            function_tables.push(FunctionTable {
                name,
                arguments,
                sort: symbol.sort.clone(),
                table,
                unspecified: false,
            });
        }
        for (function, table) in &interpretation.unspecified {
            let Some((arguments, sort)) = function.signature(self.program) else {
                continue;
            };
            let start = self.out.len();
            match function {
                Unspecified::Op(op, indices, _) => self.operator(*op, *indices),
                Unspecified::Selector(of, index, field) => {
                    self.out += &self.names.member(datatype(of), *index, Some(*field))
                }
            }
            function_tables.push(FunctionTable {
                name: self.out.split_off(start),
                arguments,
                sort,
                table,
                unspecified: true,
            });
        }
        function_tables
    }

    fn values(&mut self, sorts: &[Sort], values: &[Value]) {
        self.spaced(sorts.iter().zip(values), |printer, (sort, value)| {
            printer.value(sort, value)
        });
    }

    pub fn witness(&mut self, witness: &Interpretation) {
        let start = self.out.len();
        for (sort, size) in &witness.universes {
            self.out.push_str("; squall universe ");
            self.sort(sort);
            put!(self, " {size}\n");
        }
        for FunctionTable {
            name,
            arguments,
            sort,
            table,
            unspecified,
        } in self.function_tables(witness)
        {
            if unspecified {
                put!(self, "; squall unspecified {name} ");
                self.list(&arguments, Self::sort);
            } else {
                put!(self, "; squall witness {name}");
            }
            for (point, result) in &table.entries {
                self.out.push_str(" :at (");
                self.values(&arguments, point);
                self.out.push_str(") ");
                self.value(&sort, result);
            }
            if let Some(otherwise) = &table.otherwise {
                self.out.push(' ');
                self.value(&sort, otherwise);
            }
            self.out.push('\n');
        }
        for (&id, text) in &witness.invariants {
            put!(
                self,
                "; squall invariant {} {text}\n",
                self.names.symbol(id)
            );
        }
        if self.out.len() == start {
            self.out.push_str("; squall witness\n");
        }
    }

    pub fn equations(&mut self, interpretation: &Interpretation) {
        for (sort, size) in &interpretation.universes {
            self.sort(sort);
            put!(
                self,
                " has {size} member{}\n",
                if *size == 1 { "" } else { "s" }
            );
        }
        for FunctionTable {
            name,
            arguments,
            sort,
            table,
            unspecified,
        } in self.function_tables(interpretation)
        {
            for (point, result) in &table.entries {
                put!(self, "({name} ");
                self.values(&arguments, point);
                self.out.push_str(") = ");
                self.value(&sort, result);
                self.out.push('\n');
            }
            let Some(otherwise) = &table.otherwise else {
                continue;
            };
            if arguments.is_empty() {
                put!(self, "{name} = ")
            } else {
                put!(self, "({name} ...) = ")
            }
            self.value(&sort, otherwise);
            self.out.push_str(if unspecified {
                " where the standard is silent\n"
            } else {
                "\n"
            });
        }
    }
}
