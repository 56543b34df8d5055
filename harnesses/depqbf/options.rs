//! DepQBF's options, and the combinations of them that it refuses. What `depqbf -h` lists is regular; the rest its
//! authors call experimental. `--no-spure-literals` is listed there too, but the solver stops and says that it is gone.

use super::Functions;
use crate::base::{Domain, OptionSpec, Profile, Tier};
use crate::harnesses::c_text::text;
use crate::sat::Program;

const SWITCHES: &str = "incremental-use traditional-qcdcl long-dist-res no-lazy-qpup no-qpup-cdcl no-qpup-sdcl no-cdcl \
    no-sdcl no-pure-literals no-unit-mtf no-res-mtf no-qbce-dynamic qbce-preprocessing \
    qbce-inprocessing";
const NUMBERS: &str = "lclauses-init-size lcubes-init-size lclauses-resize-value lcubes-resize-value \
    orestart-dist-init orestart-dist-inc irestart-dist-init irestart-dist-inc qbce-witness-max-occs qbce-max-clause-size";
const EXPERIMENTAL_SWITCHES: &str = "bump-vars-once no-univ-cache no-exists-cache no-lin-lcubes-inc no-lin-lclauses-inc \
    no-lin-orestart-inc no-lin-irestart-inc empty-formula-watching qbcp-qbce-watcher-list-mtf elim-univ-dynamic-switch";
const EXPERIMENTAL_NUMBERS: &str =
    "seed var-act-bias elim-univ-dynamic-switch-delay elim-univ-dynamic-success-threshold";

/// Our own option: whether scopes are frames, or clause groups that `pop` deletes or deactivates.
pub const SCOPES: &str = "scopes";

/// Gives DepQBF a flag, and its complaint if it has one.
pub fn configure(functions: &Functions, solver: super::Handle, flag: &str) -> Option<String> {
    let mut flag = text(flag).into_bytes_with_nul();
    // SAFETY: the flag ends in 0 and is only read during the call; a complaint is a string constant.
    unsafe {
        let complaint = (functions.qdpll_configure)(solver, flag.as_mut_ptr().cast());
        (!complaint.is_null()).then(|| std::ffi::CStr::from_ptr(complaint).to_string_lossy().into())
    }
}

/// The options that this library takes.
pub fn probe(functions: &Functions) -> Vec<OptionSpec> {
    let words = |words: &str| Domain::Words(words.split(' ').map(String::from).collect());
    let rows = [
        (SWITCHES, Domain::Bool, "false", Tier::Regular),
        (
            NUMBERS,
            Domain::Int { min: 1, max: 100 },
            "10",
            Tier::Regular,
        ),
        ("dep-man", words("simple qdag"), "qdag", Tier::Regular),
        (
            SCOPES,
            words("frames deleted-groups inactive-groups"),
            "frames",
            Tier::Regular,
        ),
        (
            EXPERIMENTAL_SWITCHES,
            Domain::Bool,
            "false",
            Tier::Experimental,
        ),
        (
            EXPERIMENTAL_NUMBERS,
            Domain::Int { min: 1, max: 100 },
            "1",
            Tier::Experimental,
        ),
        (
            "dec-heur",
            words("simple sdcl qtype rand falsify satisfy"),
            "sdcl",
            Tier::Experimental,
        ),
    ];
    let all = rows.iter().flat_map(|(names, domain, default, tier)| {
        let spec = |name: &str| OptionSpec {
            name: name.into(),
            domain: domain.clone(),
            default: default.to_string(),
            tier: *tier,
        };
        names.split_whitespace().map(spec)
    });
    let taken = |option: &OptionSpec| {
        let value = if option.domain == Domain::Bool {
            String::new()
        } else {
            format!("={}", option.default)
        };
        // SAFETY: the solver is made, configured and deleted, in that order.
        unsafe {
            let solver = (functions.qdpll_create)();
            if option.name.starts_with("qbce-") {
                configure(functions, solver, "--no-qbce-dynamic");
            }
            let complaint = configure(functions, solver, &format!("--{}{value}", option.name));
            (functions.qdpll_delete)(solver);
            complaint.is_none()
        }
    };
    all.filter(|option| option.name == SCOPES || taken(option))
        .collect()
}

/// The program's options as flags, with what they and incremental use need, and without what those rule out.
pub fn flags(program: &Program, profile: &Profile, incremental: bool) -> Vec<String> {
    let flag = |(name, value): &(String, String)| match profile
        .option(name)
        .filter(|_| name != SCOPES)?
        .domain
    {
        Domain::Bool => matches!(value.as_str(), "true" | "1").then(|| format!("--{name}")),
        _ => Some(format!("--{name}={value}")),
    };
    // No flag turns a switch off again, so only an option's last setting is passed on.
    let is_last = |&index: &usize| {
        program.options[index + 1..]
            .iter()
            .all(|later| later.0 != program.options[index].0)
    };
    let last = (0..program.options.len())
        .filter(is_last)
        .map(|index| &program.options[index]);
    let mut flags = Vec::from_iter(last.filter_map(flag));
    let has = |flags: &[String], name: &str| flags.iter().any(|flag| flag == name);
    let impose = |flags: &mut Vec<String>, needed: &[&str], ruled_out: &[&str]| {
        flags
            .retain(|flag| !needed.contains(&flag.as_str()) && !ruled_out.contains(&flag.as_str()));
        flags.splice(..0, needed.iter().map(|flag| flag.to_string()));
    };
    if incremental || has(&flags, "--incremental-use") {
        let ruled_out = [
            "--dep-man=qdag",
            "--qbce-preprocessing",
            "--qbce-inprocessing",
            "--empty-formula-watching",
        ];
        impose(
            &mut flags,
            &["--dep-man=simple", "--incremental-use"],
            &ruled_out,
        );
    }
    if has(&flags, "--long-dist-res") {
        impose(&mut flags, &["--dep-man=simple"], &["--dep-man=qdag"]);
    }
    if has(&flags, "--qbce-inprocessing") {
        impose(
            &mut flags,
            &["--no-qbce-dynamic"],
            &["--qbce-preprocessing"],
        );
    } else if has(&flags, "--qbce-preprocessing") {
        impose(&mut flags, &["--no-qbce-dynamic"], &[]);
    }
    flags
}
