//! Solvers have different names and different operators for one theory. This fits a program to a solver in both.

use crate::base::Profile;
use crate::smt::{Call, Feature, Head, Operands, Program, Role, Sort, TermId};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Which of two sets of names a program's text uses, where solvers differ. Both are always read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Spelling {
    /// Z3's: `FiniteSet`, `set.in` and `update-field`, and lambdas in the logic `ALL`.
    #[default]
    Usual,
    /// cvc5's: `Set`, `set.member` and `update`, and lambdas only in the logic `HO_ALL`.
    Alternative,
}

impl Spelling {
    pub fn of(profile: &Profile) -> Spelling {
        if profile.supports(Feature::AlternativeSpelling) {
            Spelling::Alternative
        } else {
            Spelling::Usual
        }
    }

    /// The name of the operator that replaces a field of a datatype's value.
    pub fn update(self) -> &'static str {
        match self {
            Spelling::Usual => "update-field",
            Spelling::Alternative => "update",
        }
    }
}

/// Whether the program has a sort or an operator of an extension, or an update. If not, its spelling does not matter.
pub fn uses_any(program: &Program) -> bool {
    fn is_extended(sort: &Sort) -> bool {
        matches!(sort, Sort::Extension(..)) || sort.parts().into_iter().any(is_extended)
    }
    let constructors = program.sorts.iter().flat_map(|sort| &sort.constructors);
    let mut fields = constructors.flat_map(|constructor| &constructor.fields);
    let mut heads = program.terms.iter().map(|term| &term.head);
    let symbols = program.symbols.iter();
    let mut sorts = symbols.flat_map(|symbol| symbol.arguments.iter().chain([&symbol.sort]));
    heads.any(|head| matches!(head, Head::Extension(..) | Head::Update(..)))
        || sorts.any(is_extended)
        || fields.any(|(_, sort)| is_extended(sort))
        || program.terms.iter().any(|term| is_extended(&term.sort))
}

/// The program in the spelling that this solver reads.
pub fn spelled_for<'p>(program: &'p Program, profile: &Profile) -> Cow<'p, Program> {
    let spelling = Spelling::of(profile);
    if spelling == program.spelling || !uses_any(program) {
        return Cow::Borrowed(program);
    }
    Cow::Owned(Program {
        spelling,
        ..program.clone()
    })
}

/// What `set-logic` must say for a program that lies in `logic`.
pub fn logic_name<'n>(program: &Program, spelling: Spelling, logic: &'n str) -> &'n str {
    let has_function =
        |head: &Head| matches!(head, Head::Extension(own, _) if own.takes_function());
    let mut heads = program.terms.iter().map(|term| &term.head);
    if spelling == Spelling::Alternative && heads.any(has_function) {
        "HO_ALL"
    } else {
        logic
    }
}

/// The program with each operator that the solver lacks restated in others, where its theory says how. Symbols keep
/// their ids, so a model of the result is one of the original. The witness is dropped if terms change.
pub fn in_operators_of(program: Program, profile: &Profile) -> Program {
    let restatement = |head: &Head| match head {
        Head::Extension(operator, _) if !profile.supports(*operator) => operator.spec().restatement,
        _ => None,
    };
    let mut heads = program.terms.iter().map(|term| &term.head);
    if !heads.any(|head| restatement(head).is_some()) {
        return program;
    }
    let mut restated = Program {
        terms: Vec::new(),
        witness: None,
        ..program.clone()
    };
    let mut image: Vec<TermId> = Vec::new();
    for term in &program.terms {
        let operands: Operands = term
            .operands
            .iter()
            .map(|id| image[id.0 as usize])
            .collect();
        let made = match restatement(&term.head) {
            Some(restate) => restate(&mut restated, &operands),
            None => restated.add(term.head.clone(), &operands, Some(&term.sort)),
        };
        let Some(made) = made else { return program };
        image.push(made);
    }
    let bodies = restated
        .symbols
        .iter_mut()
        .filter_map(|symbol| match &mut symbol.role {
            Role::Defined { body, .. } => Some(body),
            _ => None,
        });
    for term in bodies.chain(restated.calls.iter_mut().flat_map(Call::terms_mut)) {
        *term = image[term.0 as usize];
    }
    restated
}
