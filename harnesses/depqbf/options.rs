//! Lists DepQBF's options, and turns a program's options into flags that DepQBF takes together.
//!
//! What `depqbf -h` lists is regular; its authors call the rest experimental. `--no-spure-literals` is listed there too,
//! but the solver stops and says that it is gone.

use super::api::Api;
use crate::base::{Domain, OptionRole, OptionSpec, Profile, Tier};
use crate::harnesses::ffi::{self, Functions, Session};
use crate::sat::{Program, Verb};

const SWITCHES: &str = "incremental-use traditional-qcdcl long-dist-res no-lazy-qpup no-qpup-cdcl no-qpup-sdcl no-cdcl \
    no-sdcl no-pure-literals no-unit-mtf no-res-mtf no-qbce-dynamic qbce-preprocessing qbce-inprocessing \
    no-dynamic-nenofex dyn-nenofex-ignore-sat dyn-nenofex-ignore-unsat no-trivial-falsity no-trivial-truth \
    no-empty-formula-watching";
const NUMBERS: &str = "lclauses-init-size lcubes-init-size lclauses-resize-value lcubes-resize-value \
    orestart-dist-init orestart-dist-inc irestart-dist-init irestart-dist-inc qbce-witness-max-occs qbce-max-clause-size";
const EXPERIMENTAL_SWITCHES: &str = "bump-vars-once no-univ-cache no-exists-cache no-lin-lcubes-inc no-lin-lclauses-inc \
    no-lin-orestart-inc no-lin-irestart-inc empty-formula-watching qbcp-qbce-watcher-list-mtf elim-univ-dynamic-switch";
const EXPERIMENTAL_NUMBERS: &str =
    "seed var-act-bias elim-univ-dynamic-switch-delay elim-univ-dynamic-success-threshold";

/// DepQBF 6 asks the solver Nenofex about subformulas unless this switch is set, and then it has no values to give.
const NO_NENOFEX: &str = "no-dynamic-nenofex";

/// The switches that incremental use needs in DepQBF 6. Older releases lack them.
const INCREMENTAL_SWITCHES: [&str; 4] = [
    NO_NENOFEX,
    "no-trivial-falsity",
    "no-trivial-truth",
    "no-empty-formula-watching",
];

/// An option of Squall's own, which chooses the `ScopeKind`.
pub const SCOPE_KIND_OPTION: &str = "scopes";

/// How `push` and `pop` reach DepQBF.
#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    Frames,
    /// A scope is a clause group, which `pop` deletes.
    DeletedGroups,
    /// A scope is a clause group, which `pop` deactivates.
    InactiveGroups,
}

impl ScopeKind {
    pub fn of(program: &Program) -> ScopeKind {
        let setting = program
            .options
            .iter()
            .rfind(|(name, _)| name == SCOPE_KIND_OPTION);
        match setting.map(|(_, value)| value.as_str()) {
            Some("deleted-groups") => ScopeKind::DeletedGroups,
            Some("inactive-groups") => ScopeKind::InactiveGroups,
            _ => ScopeKind::Frames,
        }
    }
}

/// The options of all releases.
pub fn all() -> Vec<OptionSpec> {
    use Tier::{Experimental, Regular};
    let words = |words: &str| Domain::Words(words.split(' ').map(String::from).collect());
    let number = || Domain::Int { min: 1, max: 100 };
    let heuristics = words("simple sdcl qtype rand falsify satisfy");
    let scope_kinds = words("frames deleted-groups inactive-groups");
    let rows = [
        (SWITCHES, Domain::Bool, "false", Regular),
        (NUMBERS, number(), "10", Regular),
        ("dep-man", words("simple qdag"), "qdag", Regular),
        (SCOPE_KIND_OPTION, scope_kinds, "frames", Regular),
        (EXPERIMENTAL_SWITCHES, Domain::Bool, "false", Experimental),
        (EXPERIMENTAL_NUMBERS, number(), "1", Experimental),
        ("dec-heur", heuristics, "sdcl", Experimental),
    ];
    let options = rows.iter().flat_map(|(names, domain, default, tier)| {
        names.split_whitespace().map(|name| OptionSpec {
            name: name.into(),
            domain: domain.clone(),
            default: default.to_string(),
            tier: *tier,
        })
    });
    options.collect()
}

/// Puts the options that this library takes into the profile.
pub fn probe(functions: &Functions, profile: &mut Profile) -> ffi::Result<()> {
    let mut api = Api::new(Session::without_log(functions));
    for option in all() {
        api.solver = api.qdpll_create()?;
        if option.name.starts_with("qbce-") {
            api.configure("--no-qbce-dynamic")?;
        }
        let complaint = api.configure(&match option.domain {
            Domain::Bool => format!("--{}", option.name),
            _ => format!("--{}={}", option.name, option.default),
        })?;
        api.qdpll_delete()?;
        if complaint.is_none() || option.name == SCOPE_KIND_OPTION {
            profile.options.push(option);
        }
    }
    profile.set_role(OptionRole::Major, [SCOPE_KIND_OPTION, NO_NENOFEX]);
    Ok(())
}

/// Whether DepQBF must be in its incremental mode, which has neither blocked clauses nor dependency schemes.
fn is_incremental(program: &Program) -> bool {
    match program.calls.split_last() {
        Some((last, earlier)) if last.verb == Verb::Solve => {
            let mut verbs = earlier.iter().map(|call| call.verb);
            verbs.any(|verb| !matches!(verb, Verb::Add | Verb::LimitDecisions))
        }
        _ => true,
    }
}

/// Flags without their leading dashes, in the order in which they are given.
struct Flags(Vec<String>);

impl Flags {
    fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|own| own == flag)
    }

    fn remove(&mut self, flags: &[&str]) {
        self.0.retain(|own| !flags.contains(&own.as_str()));
    }

    /// Some flags are refused unless these come before them.
    fn put_first(&mut self, flags: &[&str]) {
        self.remove(flags);
        self.0
            .splice(..0, flags.iter().map(|flag| flag.to_string()));
    }
}

/// The program's options as flags, with those that they and incremental use need, and without those that they rule out.
pub fn flags(program: &Program, profile: &Profile) -> Vec<String> {
    let mut flags = Flags(Vec::new());
    for (index, (name, value)) in program.options.iter().enumerate() {
        // No flag turns a switch off again, so only an option's last setting is passed on.
        let is_last = program.options[index + 1..]
            .iter()
            .all(|(later, _)| later != name);
        match profile
            .option(name)
            .filter(|_| is_last && name != SCOPE_KIND_OPTION)
        {
            Some(option) if option.domain != Domain::Bool => {
                flags.0.push(format!("{name}={value}"))
            }
            Some(_) if matches!(value.as_str(), "true" | "1") => flags.0.push(name.clone()),
            _ => {}
        }
    }
    if is_incremental(program) || flags.has("incremental-use") {
        let mut switches = INCREMENTAL_SWITCHES.to_vec();
        switches.retain(|name| profile.option(name).is_some());
        flags.put_first(&switches);
        flags.put_first(&["dep-man=simple", "incremental-use"]);
        flags.remove(&[
            "dep-man=qdag",
            "qbce-preprocessing",
            "qbce-inprocessing",
            "empty-formula-watching",
        ]);
    }
    if flags.has("long-dist-res") {
        flags.put_first(&["dep-man=simple"]);
        flags.remove(&["dep-man=qdag"]);
    }
    if flags.has("qbce-inprocessing") {
        flags.remove(&["qbce-preprocessing"]);
    }
    if flags.has("qbce-inprocessing") || flags.has("qbce-preprocessing") {
        flags.put_first(&["no-qbce-dynamic"]);
    }
    flags.0.iter().map(|flag| format!("--{flag}")).collect()
}

/// Whether values may be read under these flags. Nenofex is not switched off for that, so that the defaults are tested.
pub fn gives_values(flags: &[String], profile: &Profile) -> bool {
    profile.option(NO_NENOFEX).is_none() || flags.iter().any(|flag| flag.ends_with(NO_NENOFEX))
}
