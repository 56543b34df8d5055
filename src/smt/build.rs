//! Adds terms to a program. Nothing ill sorted gets in.

use super::{
    Constructor, Head, Op, Program, Role, Sort, Symbol, SymbolId, Term, TermId, Value, signature,
};
use smallvec::SmallVec;
use std::sync::Arc;

impl Program {
    /// Adds a term, unless it is ill sorted. `stated` is its sort where the operands do not tell: for `const`,
    /// `seq.empty`, constructors and opaque operators. Equal terms are not merged.
    pub fn add(
        &mut self,
        head: Head,
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> Option<TermId> {
        let term = self.make(head, operands, stated)?;
        self.terms.push(term);
        Some(TermId(self.terms.len() as u32 - 1))
    }

    /// Adds an operator that has no indices.
    pub fn apply(&mut self, op: Op, operands: &[TermId]) -> Option<TermId> {
        self.add(Head::Op(op, [0, 0]), operands, None)
    }

    /// Applies an associative operator to one term or more.
    pub fn join(&mut self, op: Op, terms: &[TermId]) -> Option<TermId> {
        if let [only] = terms {
            Some(*only)
        } else {
            self.apply(op, terms)
        }
    }

    pub fn literal(&mut self, value: Value) -> Option<TermId> {
        self.add(Head::Literal(Arc::new(value)), &[], None)
    }

    /// Adds a symbol with no name.
    pub fn declare(&mut self, arguments: Vec<Sort>, sort: Sort, role: Role) -> SymbolId {
        self.symbols.push(Symbol {
            name: Arc::default(),
            arguments,
            sort,
            role,
        });
        SymbolId(self.symbols.len() as u32 - 1)
    }

    /// The term that `add` would add.
    pub fn make(&self, head: Head, operands: &[TermId], stated: Option<&Sort>) -> Option<Term> {
        let sorts = operands
            .iter()
            .map(|id| Some(&self.terms.get(id.0 as usize)?.sort));
        let sort = self.result(
            &head,
            &sorts.collect::<Option<SmallVec<[&Sort; 4]>>>()?,
            stated,
        )?;
        let mut free = SmallVec::new();
        if let Head::Symbol(symbol) = head
            && self[symbol].role == Role::Bound
        {
            free.push(symbol);
        }
        for (position, &operand) in operands.iter().enumerate() {
            free.extend(
                self[operand]
                    .free
                    .iter()
                    .copied()
                    .filter(|v| !head.binds(position).contains(v)),
            );
        }
        free.sort_unstable();
        free.dedup();
        Some(Term {
            head,
            operands: operands.into(),
            sort,
            free,
        })
    }

    /// Empty unless `sort` is a datatype.
    pub fn constructors(&self, sort: &Sort) -> &[Constructor] {
        let Sort::Declared(id, _) = sort else {
            return &[];
        };
        self.sorts
            .get(id.0 as usize)
            .map_or(&[], |declared| &declared.constructors)
    }

    /// The sorts of a constructor's fields in this instance of its datatype.
    pub fn fields(&self, sort: &Sort, constructor: u32) -> Option<Vec<Sort>> {
        let Sort::Declared(_, arguments) = sort else {
            return None;
        };
        let fields = &self.constructors(sort).get(constructor as usize)?.fields;
        Some(
            fields
                .iter()
                .map(|(_, field)| field.instantiate(arguments))
                .collect(),
        )
    }

    /// The array that these stores make, outermost first; `None` if it is unclear which of them share an index.
    pub fn array_value(
        &self,
        index: &Sort,
        otherwise: Value,
        mut stores: Vec<(Value, Value)>,
    ) -> Option<Value> {
        if stores.len() > 1 && self.holds_array(index) {
            return None;
        }
        // The outermost store to an index counts, and the sort is stable.
        stores.sort_by(|a, b| a.0.cmp(&b.0));
        stores.dedup_by(|a, b| a.0 == b.0);
        Some(Value::Array(Box::new(otherwise), stores))
    }

    /// Whether equal values of this sort can differ in form.
    pub fn holds_array(&self, sort: &Sort) -> bool {
        let fields = self
            .sorts
            .iter()
            .flat_map(|sort| &sort.constructors)
            .flat_map(|c| &c.fields);
        fn written(sort: &Sort) -> bool {
            matches!(sort, Sort::Array(_)) || sort.parts().into_iter().any(written)
        }
        fn declared(sort: &Sort) -> bool {
            matches!(sort, Sort::Declared(..)) || sort.parts().into_iter().any(declared)
        }
        written(sort) || (declared(sort) && fields.into_iter().any(|field| written(&field.1)))
    }

    /// The sort of a term with this head and these operands; `None` if it is ill sorted.
    fn result(&self, head: &Head, operands: &[&Sort], stated: Option<&Sort>) -> Option<Sort> {
        let are = |sorts: &[Sort]| sorts.iter().eq(operands.iter().copied());
        let only = if let [operand] = operands {
            Some(*operand)
        } else {
            None
        };
        match head {
            Head::Literal(value) => value.literal_sort().filter(|_| operands.is_empty()),
            Head::Op(op, indices) => signature::result(*op, *indices, operands, stated),
            Head::Symbol(id) => self
                .symbols
                .get(id.0 as usize)
                .filter(|s| are(&s.arguments))
                .map(|s| s.sort.clone()),
            Head::Constructor(index) => stated
                .filter(|sort| self.fields(sort, *index).is_some_and(|f| are(&f)))
                .cloned(),
            Head::Selector(constructor, field) => self
                .fields(only?, *constructor)?
                .into_iter()
                .nth(*field as usize),
            Head::Tester(constructor) => self
                .constructors(only?)
                .get(*constructor as usize)
                .map(|_| Sort::Bool),
            Head::Match(cases) => {
                let (&matched, bodies) = operands.split_first()?;
                let covers = |index| {
                    cases
                        .iter()
                        .any(|case| case.constructor.is_none_or(|own| own as usize == index))
                };
                let count = self.constructors(matched).len();
                let binds_fields = cases.iter().all(|case| {
                    let fields = case
                        .constructor
                        .map_or(Some(vec![matched.clone()]), |c| self.fields(matched, c));
                    fields.is_some() && self.variable_sorts(&case.variables) == fields
                });
                let alike =
                    bodies.len() == cases.len() && bodies.windows(2).all(|pair| pair[0] == pair[1]);
                (count > 0 && (0..count).all(covers) && binds_fields && alike)
                    .then(|| bodies[0].clone())
            }
            Head::Quantifier(quantifier) => {
                let patterns = quantifier.patterns.iter().map(|&length| length as usize);
                let counted = operands.len() == 1 + patterns.sum::<usize>()
                    && !quantifier.patterns.contains(&0);
                let binds = self
                    .variable_sorts(&quantifier.variables)
                    .is_some_and(|sorts| !sorts.is_empty());
                (counted && binds && *operands[0] == Sort::Bool).then_some(Sort::Bool)
            }
            Head::Lambda(variable) => Some(Sort::array(
                self.variable_sorts(&[*variable])?.pop()?,
                only?.clone(),
            )),
            Head::Opaque(_) => stated.cloned(),
            Head::Extension(operator, parameters) => {
                operator.result(&self.variable_sorts(parameters)?, operands, stated)
            }
            Head::Update(constructor, field) => {
                let &[subject, value] = operands else {
                    return None;
                };
                let fields = self.fields(subject, *constructor)?;
                (fields.get(*field as usize) == Some(value)).then(|| subject.clone())
            }
        }
    }

    fn variable_sorts(&self, variables: &[SymbolId]) -> Option<Vec<Sort>> {
        let bound = |id: &SymbolId| {
            self.symbols
                .get(id.0 as usize)
                .filter(|symbol| symbol.role == Role::Bound)
        };
        variables
            .iter()
            .map(|id| Some(bound(id)?.sort.clone()))
            .collect()
    }
}
