//! Chooses names that are unique and that no solver reserves, as close to the user's as that allows.
//!
//! The printer's own names, for shared terms, tracked assertions and sort parameters, are `$` and a number.

use crate::base::Lazy;
use crate::smt::parse::spelling;
use crate::smt::{Program, Role, SortId, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// Longer names are cut, since a name is printed at each use.
const MAX_NAME_LENGTH: usize = 200;

/// Function names that the standard or some solver reserves, beyond those that the reader knows.
const RESERVED: &str = "_ ! as let exists forall match par lambda choice is true false NaN +oo -oo +zero -zero char \
    BINARY DECIMAL HEXADECIMAL NUMERAL STRING assert echo exit pop push reset simplify include assume -> && equals \
    equiv if_then_else map as-array array-ext card arctan2 bit0 bit1 mkbv eqrange update update-field tuple sep pto \
    wand emp piand at-most at-least partial-order linear-order tree-order piecewise-linear-order transitive-closure";
const RESERVED_SORTS: &str = "_ ! as let exists forall match par -> => Bool bool Proof Int Real Complex Array BitVec bv \
    FloatingPoint Float16 Float32 Float64 Float128 RoundingMode String StringSequence Seq RegLan RegEx Unicode Char \
    List Set FiniteSet Bag Tuple UnitTuple Relation Table Nullable FiniteField";
/// Names with these prefixes count as reserved too, since solvers keep adding to these families.
const RESERVED_PREFIXES: &str = "bv is- str. seq. re. fp. char. int. real. set. bag. rel. table. tuple. nullable. sep. ff. \
    complex. set- get- check- declare- define- reset- block-model";

/// Whether a symbol may hold this character without being quoted.
pub fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "~!@$%^&*_-+=<>.?/".contains(c)
}

/// The name as one symbol, on one line.
pub fn quoted(name: &str) -> String {
    let like_number = name
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit());
    if !name.is_empty() && !like_number && name.chars().all(is_plain) {
        return name.into();
    }
    format!(
        "|{}|",
        name.replace(|c: char| c.is_control() || c == '|' || c == '\\', "_")
    )
}

fn is_reserved(name: &str) -> bool {
    static WORDS: Lazy<FxHashSet<&str>> = Lazy::new(|| RESERVED.split(' ').collect());
    let in_family = || {
        RESERVED_PREFIXES
            .split(' ')
            .any(|start| name.starts_with(start))
    };
    // The `_1` that a reserved name is given takes it out of its family.
    let numbered = || {
        name.rsplit_once('_')
            .is_some_and(|(_, end)| end.parse::<u32>().is_ok())
    };
    WORDS.contains(name)
        || spelling::is_built_in(name)
        || (name.len() > 2 && in_family() && !numbered())
}

/// The names that are taken among sorts, or among functions.
pub struct Namespace {
    taken: FxHashSet<String>,
    is_reserved: fn(&str) -> bool,
    /// The first letter of the names that are made up.
    letter: u8,
}

impl Namespace {
    /// The user's name, without what no symbol may hold. Those that start with `.` or `@` belong to solvers.
    fn wanted(name: &str) -> String {
        let ours = name
            .strip_prefix('$')
            .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
        let start = (ours || name.starts_with(['.', '@'])).then_some('_');
        let safe = |c: char| {
            if c.is_control() || c == '|' || c == '\\' {
                '_'
            } else {
                c
            }
        };
        start
            .into_iter()
            .chain(name.chars().map(safe))
            .take(MAX_NAME_LENGTH)
            .collect()
    }

    fn is_free(&self, name: &str) -> bool {
        !name.is_empty() && !self.taken.contains(name) && !(self.is_reserved)(name)
    }

    /// Variant number `n` of a wanted name; for no name, `a` to `z`, then `a1` and so on.
    fn variant(&self, wanted: &str, n: usize) -> String {
        let letter = char::from(self.letter + (n % 26) as u8);
        match (wanted, n / 26) {
            ("", 0) => letter.into(),
            ("", round) => format!("{letter}{round}"),
            _ => format!(
                "{}_{}",
                wanted
                    .chars()
                    .take(MAX_NAME_LENGTH - 12)
                    .collect::<String>(),
                n + 1
            ),
        }
    }

    /// Names that need no change are settled first, so that no made-up name displaces one.
    fn assign<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let settle = |name| {
            let wanted = Namespace::wanted(name);
            let kept = self.is_free(&wanted) && self.taken.insert(wanted.clone());
            (wanted, kept)
        };
        let settled: Vec<_> = names.map(settle).collect();
        let mut counters = FxHashMap::<String, usize>::default();
        let name = |(wanted, kept): (String, bool)| {
            if kept {
                return quoted(&wanted);
            }
            let counter = counters
                .entry(wanted.chars().take(MAX_NAME_LENGTH - 12).collect())
                .or_default();
            loop {
                let name = self.variant(&wanted, *counter);
                *counter += 1;
                if self.is_free(&name) && self.taken.insert(name.clone()) {
                    return quoted(&name);
                }
            }
        };
        settled.into_iter().map(name).collect()
    }
}

/// How sorts and symbols are named: by their ids for a solver's parser, or as the user named them.
pub enum Names {
    ById {
        old: bool,
    },
    Readable {
        sorts: Vec<String>,
        /// For each sort, each constructor's name and then its selectors'.
        members: Vec<Vec<Vec<String>>>,
        /// Empty for bound variables.
        symbols: Vec<String>,
        functions: Namespace,
    },
}

impl Names {
    pub fn readable(program: &Program) -> Names {
        let is_reserved_sort = |name: &str| RESERVED_SORTS.split(' ').any(|word| word == name);
        let mut sorts = Namespace {
            taken: FxHashSet::default(),
            is_reserved: is_reserved_sort,
            letter: b'A',
        };
        let sorts = sorts.assign(program.sorts.iter().map(|sort| &*sort.name));

        let globals = program
            .symbols
            .iter()
            .filter(|symbol| symbol.role != Role::Bound)
            .map(|symbol| &*symbol.name);
        let constructors = program.sorts.iter().flat_map(|sort| &sort.constructors);
        let members = constructors.flat_map(|c| {
            [&*c.name]
                .into_iter()
                .chain(c.fields.iter().map(|(name, _)| &**name))
        });
        let mut functions = Namespace {
            taken: FxHashSet::default(),
            is_reserved,
            letter: b'a',
        };
        let mut names = functions.assign(globals.chain(members)).into_iter();

        let mut next = |global: bool| {
            if global {
                names.next().unwrap_or_default()
            } else {
                String::new()
            }
        };
        let symbols = program
            .symbols
            .iter()
            .map(|symbol| next(symbol.role != Role::Bound))
            .collect();
        let members = program.sorts.iter().map(|sort| {
            sort.constructors
                .iter()
                .map(|constructor| names.by_ref().take(1 + constructor.fields.len()).collect())
                .collect()
        });
        Names::Readable {
            sorts,
            members: members.collect(),
            symbols,
            functions,
        }
    }

    /// Whether to use the spellings that every Z3 reads.
    pub fn use_old_spellings(&self) -> bool {
        matches!(self, Names::ById { old: true })
    }

    pub fn sort(&self, id: SortId) -> Cow<'_, str> {
        match self {
            Names::ById { .. } => format!("S{}", id.0).into(),
            Names::Readable { sorts, .. } => sorts[id.0 as usize].as_str().into(),
        }
    }

    /// A constructor, or one of its selectors.
    pub fn member(&self, id: SortId, constructor: u32, field: Option<u32>) -> Cow<'_, str> {
        match (self, field) {
            (Names::ById { .. }, None) => format!("S{}c{constructor}", id.0).into(),
            (Names::ById { .. }, Some(field)) => format!("S{}c{constructor}f{field}", id.0).into(),
            (Names::Readable { members, .. }, _) => members[id.0 as usize][constructor as usize]
                [field.map_or(0, |at| at as usize + 1)]
            .as_str()
            .into(),
        }
    }

    pub fn symbol(&self, id: SymbolId) -> Cow<'_, str> {
        match self {
            Names::ById { .. } => format!("s{}", id.0).into(),
            Names::Readable { symbols, .. } => symbols[id.0 as usize].as_str().into(),
        }
    }
}

/// The names of the bound variables in scope. None hides another name unless `in_use` allows it, and binders side by side may share one.
#[derive(Default)]
pub struct Variables {
    printed: FxHashMap<SymbolId, String>,
    visible: FxHashSet<String>,
    /// Each variable, its name in `visible`, and how an outer binding of the same variable is printed.
    trail: Vec<(SymbolId, String, Option<String>)>,
    /// For each variable in scope, the lowest variant of a name that an inner variable tries, which
    /// keeps naming linear.
    counters: Vec<usize>,
    /// If present, a variable that enters may hide any that is not among these.
    pub in_use: Option<Vec<SymbolId>>,
    /// The positions in `trail` of the variables that hide another.
    hiding: Vec<usize>,
}

impl Variables {
    pub fn name(&self, id: SymbolId) -> Option<&str> {
        self.printed.get(&id).map(String::as_str)
    }

    pub fn enter(&mut self, program: &Program, names: &Names, id: SymbolId) -> &str {
        let mut counter = self.counters.last().copied().unwrap_or(0);
        let name = match names {
            Names::ById { .. } => names.symbol(id).into_owned(),
            Names::Readable { functions, .. } => {
                let wanted = Namespace::wanted(&program[id].name);
                let mut name = wanted.clone();
                while !functions.is_free(&name) || !self.may_take(&name) {
                    name = if wanted.is_empty() {
                        format!("?{counter}")
                    } else {
                        functions.variant(&wanted, counter)
                    };
                    counter += 1;
                }
                name
            }
        };
        self.counters.push(counter);
        if !self.visible.insert(name.clone()) {
            self.hiding.push(self.trail.len());
        }
        let outer = self.printed.insert(id, quoted(&name));
        self.trail.push((id, name, outer));
        &self.printed[&id]
    }

    fn may_take(&self, name: &str) -> bool {
        let is_unused = |in_use: &Vec<SymbolId>| {
            let owner = self.trail.iter().rfind(|(_, own, _)| own == name);
            owner.is_some_and(|(id, ..)| !in_use.contains(id))
        };
        !self.visible.contains(name) || self.in_use.as_ref().is_some_and(is_unused)
    }

    /// Takes back the last `count` calls of `enter`.
    pub fn leave(&mut self, count: usize) {
        self.counters.truncate(self.trail.len() - count);
        let kept = self.trail.len() - count;
        for (at, (id, name, outer)) in self.trail.drain(kept..).enumerate().rev() {
            if self.hiding.pop_if(|own| *own == kept + at).is_none() {
                self.visible.remove(&name);
            }
            match outer {
                Some(outer) => self.printed.insert(id, outer),
                None => self.printed.remove(&id),
            };
        }
    }
}
