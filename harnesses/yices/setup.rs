//! Makes the context for a test, as `yices-smt2` would for the program's text, and sets the test's options.

use super::api::{Api, Context, Parameters, unless_code};
use crate::base::OptionSpec;
use crate::harnesses::OptionTable;
use crate::harnesses::data::section;
use crate::harnesses::ffi::{Error, Result, text};
use crate::smt::logic::Logic;
use crate::smt::{Call, CallKind, Engine, HORN, Program};

const OPTIONS: &str = include_str!("options.txt");
const SECTIONS: [&str; 3] = ["configuration", "preprocessing", "search"];

/// The option that chooses the engine, and its value for MCSAT.
pub const MCSAT: (&str, &str) = ("solver-type", "mcsat");

const FIRST_WITH_MCSAT_ARRAYS: [u32; 3] = [2, 6, 5];

/// `CTX_LOGIC_NOT_SUPPORTED` and `CTX_UNKNOWN_LOGIC`.
const NO_SUCH_LOGIC: [i32; 2] = [301, 503];

pub fn options() -> Vec<OptionSpec> {
    let lines = SECTIONS.iter().flat_map(|name| section(OPTIONS, name));
    let table = OptionTable::parse(&Vec::from_iter(lines).join("\n"));
    Vec::from_iter(table.expect("options.txt is a table").options().cloned())
}

fn section_of(option: &str) -> Option<&'static str> {
    let names_it = |line: &str| line.split(' ').next() == Some(option);
    let mut sections = SECTIONS.into_iter();
    sections.find(|name| section(OPTIONS, name).any(names_it))
}

/// A context, and what its checks need to know of it.
pub struct Solver {
    pub context: Context,
    pub parameters: Parameters,
    /// Whether its engine is MCSAT rather than CDCL(T).
    pub is_mcsat: bool,
    /// Whether it is made for a single check, for which Yices simplifies more.
    pub is_one_shot: bool,
}

pub fn new_solver(api: &Api, program: &Program, version: &str) -> Result<Solver> {
    let settings = &program.setup.options;
    let setting = |wanted: &str| {
        let last = settings.iter().rfind(|(name, _)| name == wanted);
        last.map(|(_, value)| value.as_str())
    };
    let needed = Logic::declared(program);
    let logic = match &program.setup.engine {
        Engine::ForLogic(name) if name != HORN => name.clone(),
        _ => needed.name(),
    };
    let is_nonlinear = match Logic::named(&logic) {
        Some(named) if !named.extensions => named.nonlinear,
        _ => needed.nonlinear,
    };
    let is_mcsat = setting(MCSAT.0).map_or(is_nonlinear, |engine| engine == MCSAT.1);
    // The front end of earlier releases refuses this, while their API takes it and may answer anything.
    let release = version
        .split('.')
        .map(|part| part.parse::<u32>().unwrap_or(0));
    if is_mcsat && needed.arrays && release.lt(FIRST_WITH_MCSAT_ARRAYS) {
        return Err(Error::Missing("arrays in MCSAT"));
    }
    let is_one_shot = !is_mcsat && setting("mode").is_none() && checks_once(program);

    let configuration = api.yices_new_config()?;
    let set = |name, value| api.yices_set_config(configuration, &text(name), &text(value));
    if is_mcsat {
        set(MCSAT.0, MCSAT.1)?;
    } else if !is_nonlinear {
        // Without a logic, a context has the solvers for all theories.
        let for_logic = api.yices_default_config_for_logic(configuration, &text(&logic));
        unless_code(&NO_SUCH_LOGIC, for_logic)?;
    }
    if is_one_shot {
        set("mode", "one-shot")?;
        // This lets Yices choose its Floyd-Warshall solvers for difference logic.
        set("arith-solver", "auto")?;
    }
    if let Some(mode) = setting("mode") {
        set("mode", mode)?;
    }
    let context = api.yices_new_context(configuration)?;
    api.yices_free_config(configuration)?;

    let parameters = api.yices_new_param_record()?;
    api.yices_default_params_for_context(context, parameters)?;
    for (name, value) in settings {
        match (section_of(name), value.as_str()) {
            (Some("configuration"), _) => continue,
            (Some("preprocessing"), "true") => {
                api.yices_context_enable_option(context, &text(name))
            }
            (Some("preprocessing"), "false") => {
                api.yices_context_disable_option(context, &text(name))
            }
            (Some("search"), _) => api.yices_set_param(parameters, &text(name), &text(value)),
            _ => Err(Error::Missing("this option")),
        }?;
    }
    Ok(Solver {
        context,
        parameters,
        is_mcsat,
        is_one_shot,
    })
}

/// Whether the program only asserts, checks once without assumptions, and reads values.
pub fn checks_once(program: &Program) -> bool {
    let calls = program.calls.iter().map(Call::kind);
    let mut rest = calls.skip_while(|&kind| kind == CallKind::Assert);
    rest.next() == Some(CallKind::Check) && rest.all(|kind| kind == CallKind::GetValue)
}
