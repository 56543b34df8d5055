//! A profile says what one solver can do. The solver's harness fills it in at start-up, generators draw only what it
//! lists, and the validator refuses a program that needs more. It passes between processes, and is never stored.

use super::{Inspection, InspectionInput, Scripts};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How well an option, tactic or inspection is supported, from the solver's defaults to its experiments.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// The solver's defaults.
    None,
    /// What the solver's users set, and its authors support.
    #[default]
    Regular,
    /// All the rest.
    Experimental,
}

/// The values that an option may be given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Domain {
    Bool,
    Int { min: i64, max: i64 },
    Float { min: f64, max: f64 },
    Words(Vec<String>),
}

/// An option that may be fuzzed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionSpec {
    pub name: String,
    pub domain: Domain,
    pub default: String,
    pub tier: Tier,
}

/// What an option is for, where a generator or a judge needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OptionRole {
    /// It takes a random seed.
    Seed,
    /// A test below the experimental tier sets at most one option with this role.
    AtMostOne,
    /// It changes what a formula, a model or an optimum means, so that a right answer would look wrong.
    ChangesMeaning,
    /// Only the solver's text front end knows it, so it is left out of a user's file. A name that ends in a dot
    /// stands for a whole module.
    FrontEnd,
    /// It chooses between whole algorithms, and so is set in every second test.
    Major,
    /// Its small values make periodic work happen on small formulas.
    Interval,
    /// Its large values let a technique do more.
    Effort,
    /// It switches a main technique that is on by default.
    Technique,
    /// It is 0 by default, and other values bring more code into play.
    Dormant,
    /// It switches a cheap guess that solves a small formula before anything else runs.
    Shortcut,
    /// It selects a format for proof files.
    ProofFormat,
    /// One above its least value, it has the solver check its own proof without writing hints.
    ProofChecker,
    /// It slows a run down a lot, as logging does.
    Slow,
    /// If it is on, the solver sets no bound on a step that its work limit does not count, so silence is no hang.
    LiftsWorkLimit,
}

/// One value of an enum whose values a solver may support or lack, such as an operator or a kind of call.
pub trait Ability: Copy {
    /// What the enum's values are called in messages. It also keeps them apart from those of other enums.
    const KIND: &'static str;

    /// A name that no other value of the enum has.
    fn key(self) -> &'static str;
}

/// Declares an enum that implements [`Ability`], with a list `ALL` of its values.
macro_rules! ability_enum {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident: $kind:literal {
        $($(#[$value_doc:meta])* $value:ident = $key:literal,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name { $($(#[$value_doc])* $value,)* }

        impl $name {
            #[allow(dead_code, reason = "not every such enum is iterated over")]
            pub const ALL: &'static [$name] = &[$($name::$value,)*];
        }

        impl $crate::base::Ability for $name {
            const KIND: &'static str = $kind;

            fn key(self) -> &'static str {
                match self { $($name::$value => $key,)* }
            }
        }
    };
}
pub(crate) use ability_enum;

/// The names in an SMT solver's language of tactics. All are empty for a solver that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tactics {
    pub names: BTreeSet<String>,
    /// The measures of a goal on which a tactic can branch.
    pub probes: BTreeSet<String>,
    /// The preprocessing steps that can stand before an incremental solver.
    pub simplifiers: BTreeSet<String>,
    /// The Boolean settings of a call that simplifies one term.
    pub rewriter_flags: BTreeSet<String>,
    /// Those of the tactics, simplifiers and rewriter flags that are drawn only in the experimental tier.
    pub experimental: BTreeSet<String>,
    /// The tactics and simplifiers that are documented not to support tracked assertions or assumptions.
    pub without_cores: BTreeSet<String>,
    /// Those that are documented not to support proofs.
    pub without_proofs: BTreeSet<String>,
    /// Those that are not used when cores are asked for, since they share a known bug with a tactic that is.
    pub losing_cores: BTreeSet<String>,
    /// The tactic that decides any goal. It ends most pipelines.
    pub solve: Option<String>,
    /// The tactic that only rewrites. It starts most pipelines, since many tactics expect its normal form.
    pub rewrite: Option<String>,
    /// The tactic that does nothing.
    pub skip: Option<String>,
}

/// A part of an SMT solver to which some of its options and tactics belong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Topic {
    /// Formulas over Booleans alone.
    Propositional,
    BitVectors,
    Floats,
    Strings,
    Arrays,
    Functions,
    Datatypes,
    Integers,
    Reals,
    Nonlinear,
    Quantifiers,
    Optimization,
    /// The settings of the tactic [`Tactics::rewrite`].
    Rewriter,
}

/// What a solver supports: operators, calls, logics, options and tactics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub solver: String,
    pub version: String,
    /// How the solver was built (commit, compiler flags), or where it was loaded from.
    pub build: String,
    /// Whole sentences for the user, on what the probe learned about the solver and what it found missing.
    pub notes: Vec<String>,
    /// The keys of the supported abilities, by [`Ability::KIND`]. Use [`Profile::supports`] and [`Profile::allow`].
    pub abilities: BTreeMap<String, BTreeSet<String>>,
    /// For SMT, the logics for which a solver object can be made. Otherwise `SAT`, `QBF` or both.
    pub logics: BTreeSet<String>,
    /// Whether the index and element sorts of an array must not be arrays themselves.
    pub flat_arrays: bool,
    /// The options that may be fuzzed. None of them changes what a formula means.
    pub options: Vec<OptionSpec>,
    /// The names of the options that have each role. They need not be among `options`.
    pub roles: BTreeMap<OptionRole, BTreeSet<String>>,
    /// Sets of option values that together put another algorithm to work.
    pub strategies: Vec<Vec<(String, String)>>,
    /// Option values under which the solver, as a reference, shares the least code with its default configuration.
    pub reference_options: Vec<(String, String)>,
    pub tactics: Tactics,
    /// Fragments of the names of the options, tactics and probes that belong to each topic. A test on a topic draws
    /// such names more often. If this is empty, the usual abbreviations of the theories serve.
    pub keywords: BTreeMap<Topic, Vec<String>>,
    pub inspections: BTreeMap<String, Inspection>,
    pub scripts: Scripts,
    /// Parts of the conditions of self-checks that run the solver again, and so fail when a work limit cancels that run.
    pub cancellable_checks: Vec<String>,
    /// The functions that end the solver's process only to say that an input is unsupported.
    pub refusing_functions: Vec<String>,
    /// Whether the options in the TARGET word lift the work limit for every test.
    pub work_limit_is_lifted: bool,
}

impl Profile {
    pub fn supports<A: Ability>(&self, ability: A) -> bool {
        self.abilities
            .get(A::KIND)
            .is_some_and(|keys| keys.contains(ability.key()))
    }

    /// Records that the solver supports these.
    pub fn allow<A: Ability>(&mut self, abilities: impl IntoIterator<Item = A>) {
        let keys = abilities.into_iter().map(|ability| ability.key().into());
        self.abilities
            .entry(A::KIND.into())
            .or_default()
            .extend(keys);
    }

    /// Records that the solver lacks these.
    pub fn forbid<A: Ability>(&mut self, abilities: impl IntoIterator<Item = A>) {
        if let Some(keys) = self.abilities.get_mut(A::KIND) {
            for ability in abilities {
                keys.remove(ability.key());
            }
        }
    }

    pub fn add_logics<S: Into<String>>(&mut self, names: impl IntoIterator<Item = S>) {
        self.logics.extend(names.into_iter().map(Into::into));
    }

    pub fn option(&self, name: &str) -> Option<&OptionSpec> {
        self.options.iter().find(|option| option.name == name)
    }

    pub fn has_role(&self, option: &str, role: OptionRole) -> bool {
        self.roles
            .get(&role)
            .is_some_and(|names| names.contains(option))
    }

    /// Whether the solver may rightly run far past a work limit with these options.
    pub fn lifts_work_limit(&self, options: &[(String, String)]) -> bool {
        let lifts = |(name, value): &(String, String)| {
            !matches!(value.as_str(), "0" | "false")
                && self.has_role(name, OptionRole::LiftsWorkLimit)
        };
        self.work_limit_is_lifted || options.iter().any(lifts)
    }

    /// The names of the options that have this role.
    pub fn with_role(&self, role: OptionRole) -> impl Iterator<Item = &str> {
        let names = self.roles.get(&role).into_iter().flatten();
        names.map(String::as_str)
    }

    pub fn set_role<S: Into<String>>(
        &mut self,
        role: OptionRole,
        options: impl IntoIterator<Item = S>,
    ) {
        let names = options.into_iter().map(Into::into);
        self.roles.entry(role).or_default().extend(names);
    }

    /// Whether `name` is an inspection that makes up its own problem.
    pub fn is_standalone(&self, name: &str) -> bool {
        self.inspections
            .get(name)
            .is_some_and(|inspection| inspection.input == InspectionInput::Nothing)
    }
}
