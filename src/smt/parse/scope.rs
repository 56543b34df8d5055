//! Tracks what each name means at the current point of the text.

use crate::smt::{Sort, SortId, SymbolId, TermId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Symbol(SymbolId),
    /// A name for a closed term.
    Term(TermId),
    /// A datatype, and the index of one of its constructors.
    Constructor(SortId, u32),
    /// A datatype, the index of a constructor, and the index of one of its fields.
    Selector(SortId, u32, u32),
}

/// A sort, with `Sort::Parameter` wherever its arguments go.
#[derive(Clone)]
pub struct SortName {
    pub parameters: usize,
    pub sort: Sort,
}

#[derive(Default)]
pub struct Scope<'a> {
    /// Whether declarations outlive `pop` and `reset-assertions`.
    pub global: bool,
    functions: FxHashMap<&'a str, SmallVec<[Function; 1]>>,
    sorts: FxHashMap<&'a str, SortName>,
    /// The declarations that `pop` takes back. `None` stands for a sort.
    trail: Vec<(&'a str, Option<Function>)>,
    /// The length of `trail` at each open `push`.
    marks: Vec<usize>,
    /// Names from before `reset-assertions`, and whether each is a function's.
    before_reset: FxHashSet<(&'a str, bool)>,
    locals: FxHashMap<&'a str, TermId>,
    /// Each local name, and the meaning that it hides.
    hidden: Vec<(&'a str, Option<TermId>)>,
    /// The names that were declared since this list was last cleared.
    pub new_names: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    /// A name has several meanings if it is overloaded.
    pub fn functions(&self, name: &str) -> &[Function] {
        self.functions.get(name).map_or(&[], |functions| functions)
    }

    pub fn sort(&self, name: &str) -> Option<&SortName> {
        self.sorts.get(name)
    }

    pub fn local(&self, name: &str) -> Option<TermId> {
        self.locals.get(name).copied()
    }

    pub fn add_function(&mut self, name: &'a str, function: Function) {
        self.new_names.push(name);
        self.functions.entry(name).or_default().push(function);
        self.trail
            .extend((!self.global).then_some((name, Some(function))));
    }

    pub fn add_sort(&mut self, name: &'a str, sort: SortName) {
        self.new_names.push(name);
        self.sorts.insert(name, sort);
        self.trail.extend((!self.global).then_some((name, None)));
    }

    pub fn bind(&mut self, name: &'a str, term: TermId) {
        self.hidden.push((name, self.locals.insert(name, term)));
    }

    /// Takes back the last `count` calls of `bind`.
    pub fn unbind(&mut self, count: usize) {
        for (name, hidden) in self.hidden.drain(self.hidden.len() - count..).rev() {
            match hidden {
                Some(term) => self.locals.insert(name, term),
                None => self.locals.remove(name),
            };
        }
    }

    /// Takes back every `bind`, after a term that could not be read to its end.
    pub fn unbind_all(&mut self) {
        self.unbind(self.hidden.len());
    }

    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    pub fn push(&mut self) {
        self.marks.push(self.trail.len());
    }

    /// Closes scopes until `depth` are open.
    pub fn pop_to(&mut self, depth: usize) {
        if let Some(&mark) = self.marks.get(depth) {
            self.marks.truncate(depth);
            self.forget(mark);
        }
    }

    /// For `reset-assertions`. The standard drops the outermost declarations too, but Z3 keeps them and files rely on
    /// that. They stay, and `replace` lets a file declare them again.
    pub fn reset_assertions(&mut self) {
        self.pop_to(0);
        self.before_reset.extend(
            self.trail
                .drain(..)
                .map(|(name, function)| (name, function.is_some())),
        );
    }

    /// Drops what a function's or a sort's name meant before `reset-assertions`.
    pub fn replace(&mut self, name: &'a str, is_function: bool) {
        match (self.before_reset.remove(&(name, is_function)), is_function) {
            (true, true) => drop(self.functions.remove(name)),
            (true, false) => drop(self.sorts.remove(name)),
            (false, _) => {}
        }
    }

    fn forget(&mut self, mark: usize) {
        for (name, function) in self.trail.drain(mark..) {
            match function {
                Some(function) => self
                    .functions
                    .entry(name)
                    .or_default()
                    .retain(|known| *known != function),
                None => drop(self.sorts.remove(name)),
            }
        }
    }
}
