//! The sorts of all extensions, and how their values are made, written and read.

use super::operator::pattern;
use super::{Associativity, EXTENSIONS, Evaluation, Operator, SortSpec, Spelling};
use crate::base::{Lazy, Profile};
use crate::smt::parse::expressions;
use crate::smt::{Program, Sort, Value};
use serde::{Deserialize, Serialize};

/// A sort of an extension, without its arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SortKind(u8);

fn specs() -> impl Iterator<Item = &'static SortSpec> {
    EXTENSIONS.iter().flat_map(|extension| extension.sorts)
}

impl SortKind {
    /// The sort that has this name in any spelling.
    pub fn named(name: &str) -> Option<SortKind> {
        let index = specs().position(|spec| spec.name == name || spec.alternative_name == name)?;
        Some(SortKind(index as u8))
    }

    fn spec(self) -> &'static SortSpec {
        specs().nth(self.0.into()).expect("`named` gave the number")
    }

    pub fn name(self, spelling: Spelling) -> &'static str {
        match spelling {
            Spelling::Usual => self.spec().name,
            Spelling::Alternative => self.spec().alternative_name,
        }
    }

    pub fn arity(self) -> usize {
        self.spec().arity
    }

    fn constructors(self) -> [Operator; 3] {
        let named = |name| Operator::named(name).expect("a sort names its theory's operators");
        self.spec().constructors.map(named)
    }

    /// A solver has the sort if it has the operators that write its values.
    pub fn is_supported(self, profile: &Profile) -> bool {
        let mut constructors = self.constructors().into_iter();
        constructors.all(|operator| profile.supports(operator))
    }

    /// The sorts of the values in one entry of a collection whose sort has these arguments.
    pub fn entry_sorts(self, arguments: &[Sort]) -> Vec<Sort> {
        static ENTRIES: Lazy<Vec<Vec<Sort>>> = Lazy::new(|| {
            let sorts = |spec: &SortSpec| expressions(spec.entry).expect("an entry is well formed");
            let entry = |spec| sorts(spec).iter().map(pattern).collect();
            specs().map(entry).collect()
        });
        let entry = ENTRIES[usize::from(self.0)].iter();
        entry.map(|sort| sort.instantiate(arguments)).collect()
    }

    /// The value with these entries, which follow each other in one list, in any order and with repetitions.
    pub fn value(self, entries: Vec<Value>) -> Value {
        Value::Extension(self, (self.spec().normalize)(entries))
    }

    /// How many values the sort has, from the same for its arguments. `u64::MAX` stands for any larger number.
    pub fn size(self, arguments: &[u64]) -> u64 {
        (self.spec().size)(arguments)
    }

    /// The top of a term that denotes the value with these `parts`: an operator, and the sort and value of each operand.
    /// Entries are split in halves, so that the whole term is shallow.
    pub fn term(self, sort: &Sort, parts: &[Value]) -> (Operator, Vec<(Sort, Value)>) {
        let [empty, single, join] = self.constructors();
        let width = single.signature().operands.len();
        let (operator, operands) = match parts.len() / width {
            0 => (empty, Vec::new()),
            1 => (single, parts.to_vec()),
            count => {
                let (left, right) = parts.split_at(count / 2 * width);
                let half = |parts: &[Value]| Value::Extension(self, parts.to_vec());
                (join, vec![half(left), half(right)])
            }
        };
        let sorts = operator.operand_sorts(sort).unwrap_or_default();
        (operator, sorts.into_iter().zip(operands).collect())
    }
}

impl std::fmt::Debug for SortKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.spec().name)
    }
}

/// Stands in for the evaluator where an operator only spells a value.
struct NoEvaluation;

impl Evaluation for NoEvaluation {
    fn call(&mut self, _: &[&Value]) -> Option<Value> {
        None
    }

    fn equal(&self, _: &Value, _: &Value) -> Option<bool> {
        None
    }
}

/// The value of `sort` that a solver or a witness writes as the operator `name` on `count` operands. `read` gives the
/// value of the operand at a position, which has a sort. It is `None` if that is not plainly a value.
pub fn read_value(
    program: &Program,
    sort: &Sort,
    name: &str,
    count: usize,
    mut read: impl FnMut(usize, &Sort) -> Option<Value>,
) -> Option<Value> {
    let operator = Operator::named(name)?;
    let sorts = operator.operand_sorts(sort)?;
    if count > 0 && program.holds_array(sort) {
        return None;
    }
    let apply = |operands: &[&Value]| operator.evaluate(operands, &mut NoEvaluation);
    if count > 2 && operator.associativity() == Associativity::Left {
        let first = read(0, &sorts[0])?;
        return (1..count).try_fold(first, |left, at| apply(&[&left, &read(at, &sorts[1])?]));
    }
    if count != sorts.len() {
        return None;
    }
    let operands = sorts.iter().enumerate().map(|(at, sort)| read(at, sort));
    apply(&Vec::from_iter(&operands.collect::<Option<Vec<_>>>()?))
}
