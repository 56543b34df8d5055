//! Sorts, and the declarations of a program's own sorts.

use super::extensions::SortKind;
use super::{Theory, signature};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// An index into `Program::sorts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SortId(pub u32);

/// A floating-point format. As in SMT-LIB, the significand's width includes the hidden bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Format {
    pub exponent: u32,
    pub significand: u32,
}

impl Format {
    pub const FLOAT16: Format = Format::new(5, 11);
    pub const FLOAT32: Format = Format::new(8, 24);
    pub const FLOAT64: Format = Format::new(11, 53);
    pub const FLOAT128: Format = Format::new(15, 113);

    pub const fn new(exponent: u32, significand: u32) -> Format {
        Format {
            exponent,
            significand,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sort {
    Bool,
    Int,
    Real,
    BitVec(u32),
    Float(Format),
    RoundingMode,
    String,
    RegLan,
    /// The sorts of the index and of the element.
    Array(Arc<(Sort, Sort)>),
    Seq(Arc<Sort>),
    /// An uninterpreted sort or a datatype, with its arguments.
    Declared(SortId, Arc<[Sort]>),
    /// A parameter of a datatype. Only its fields have this sort, never a term.
    Parameter(u32),
    /// A sort of an extension, with its arguments.
    Extension(SortKind, Arc<[Sort]>),
}

impl Sort {
    pub fn array(index: Sort, element: Sort) -> Sort {
        Sort::Array(Arc::new((index, element)))
    }

    pub fn seq(element: Sort) -> Sort {
        Sort::Seq(Arc::new(element))
    }

    /// The sort of a standard theory that has this name and no indices.
    pub fn built_in(name: &str, arguments: &[Sort]) -> Option<Sort> {
        Some(match (name, arguments) {
            ("Bool", []) => Sort::Bool,
            ("Int", []) => Sort::Int,
            ("Real", []) => Sort::Real,
            ("String", []) => Sort::String,
            ("RegLan", []) | ("RegEx", [Sort::String]) => Sort::RegLan,
            ("RoundingMode", []) => Sort::RoundingMode,
            ("Float16", []) => signature::float(5, 11)?,
            ("Float32", []) => signature::float(8, 24)?,
            ("Float64", []) => signature::float(11, 53)?,
            ("Float128", []) => signature::float(15, 113)?,
            // An array with several indices is read as an array of arrays.
            ("Array", [indices @ .., element]) if !indices.is_empty() => {
                let array = |element, index: &Sort| Sort::array(index.clone(), element);
                indices.iter().rfold(element.clone(), array)
            }
            ("Seq", [element]) => Sort::seq(element.clone()),
            _ => return None,
        })
    }

    pub fn declared(id: SortId) -> Sort {
        Sort::Declared(id, Arc::new([]))
    }

    /// The width of a bit-vector sort.
    pub fn width(&self) -> Option<u32> {
        if let Sort::BitVec(width) = self {
            Some(*width)
        } else {
            None
        }
    }

    /// The sorts that this one is directly made of.
    pub fn parts(&self) -> Vec<&Sort> {
        match self {
            Sort::Array(pair) => vec![&pair.0, &pair.1],
            Sort::Seq(element) => vec![element],
            Sort::Declared(_, arguments) | Sort::Extension(_, arguments) => {
                arguments.iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether this sort, or a sort that it is made of, is one of the theory's.
    pub fn belongs_to(&self, theory: Theory) -> bool {
        let own = match self {
            Sort::Bool | Sort::Declared(..) | Sort::Parameter(_) | Sort::Extension(..) => {
                Theory::Core
            }
            Sort::Int | Sort::Real => Theory::Arithmetic,
            Sort::BitVec(_) => Theory::BitVectors,
            Sort::Float(_) | Sort::RoundingMode => Theory::Floats,
            Sort::String | Sort::RegLan => Theory::Strings,
            Sort::Array(_) => Theory::Arrays,
            Sort::Seq(_) => Theory::Sequences,
        };
        own == theory || self.parts().iter().any(|part| part.belongs_to(theory))
    }

    /// Whether this is an array with an array as its index or element sort.
    pub fn is_nested_array(&self) -> bool {
        matches!(self, Sort::Array(pair) if matches!(**pair, (Sort::Array(_), _) | (_, Sort::Array(_))))
    }

    /// Rebuilds the sort bottom-up through `change`.
    pub fn map(&self, change: &mut impl FnMut(Sort) -> Sort) -> Sort {
        let rebuilt = match self {
            Sort::Array(pair) => Sort::array(pair.0.map(change), pair.1.map(change)),
            Sort::Seq(element) => Sort::seq(element.map(change)),
            Sort::Declared(id, arguments) => {
                Sort::Declared(*id, arguments.iter().map(|a| a.map(change)).collect())
            }
            Sort::Extension(kind, arguments) => {
                Sort::Extension(*kind, arguments.iter().map(|a| a.map(change)).collect())
            }
            other => other.clone(),
        };
        change(rebuilt)
    }

    /// Puts `arguments` in place of the parameters.
    pub fn instantiate(&self, arguments: &[Sort]) -> Sort {
        self.map(&mut |sort| match sort {
            Sort::Parameter(index) => arguments.get(index as usize).cloned().unwrap_or(sort),
            _ => sort,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SortDecl {
    pub name: Arc<str>,
    pub parameters: u32,
    /// Empty for an uninterpreted sort. Mutually recursive datatypes stand next to each other.
    pub constructors: Vec<Constructor>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constructor {
    pub name: Arc<str>,
    /// Each field's selector and sort.
    pub fields: Vec<(Arc<str>, Sort)>,
}
