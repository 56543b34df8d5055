//! `squall gen`.

use super::options;
use super::{Fault, Found, say, usage};
use crate::base::{Choices, Context, Entropy, Family, Limits, Tier, read_input};
use crate::runner::Mode;
use crate::sat::Sat;
use crate::smt::Smt;
use crate::trial::{SolverFamily, Trial};
use anyhow::anyhow;
use std::path::PathBuf;

/// A generator or mutator may decline any one draw.
const ATTEMPTS: usize = 200;

const EXAMPLES: &str = "\
Examples:
  squall gen list
  squall gen cnfuzz --seed 7
  squall gen storm --from seed.smt2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A generator or mutator, or `smt` or `sat` for any generator of that family; `list` names them all
    kind: String,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The input that a mutator starts from [default: a generated one]
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Stay within an SMT-LIB logic, or SAT or QBF
    #[arg(long, value_name = "L")]
    logic: Option<String>,
    /// Set solver options up to this tier: none, regular or experimental
    #[arg(long, value_name = "TIER", default_value = "none", value_parser = options::tier)]
    options: Tier,
    /// Use only what this solver takes [default: a built-in one]
    #[arg(long)]
    target: Option<String>,
}

pub fn run(arguments: &Arguments) -> Found {
    let listing = format!(
        "smt: {}\nsat: {}\n",
        kinds::<Smt>().join(" "),
        kinds::<Sat>().join(" ")
    );
    if arguments.kind == "list" {
        say(&listing);
        return Ok(false);
    }
    let from = arguments
        .from
        .as_deref()
        .map(|path| read_input(path).map(|text| (path, text)))
        .transpose()
        .map_err(usage)?;
    let wants_sat = options::is_sat_logic(arguments.logic.as_deref())
        || from
            .as_ref()
            .is_some_and(|(path, text)| options::is_sat(path, text));
    let text = from.as_ref().map(|(_, text)| text.as_slice());
    let printed = match (
        offers::<Smt>(&arguments.kind),
        offers::<Sat>(&arguments.kind),
    ) {
        (false, false) => {
            return Err(usage(anyhow!(
                "no generator or mutator is called `{}`; there are\n{listing}",
                arguments.kind
            )));
        }
        (true, sat) if !(sat && wants_sat) => print::<Smt>(arguments, text),
        _ => print::<Sat>(arguments, text),
    };
    say(&printed?);
    Ok(false)
}

fn kinds<F: Family>() -> Vec<&'static str> {
    F::sources().map(|(name, _)| name).collect()
}

fn offers<F: Family>(kind: &str) -> bool {
    kind == F::NAME || kinds::<F>().contains(&kind)
}

fn print<F: SolverFamily>(arguments: &Arguments, from: Option<&[u8]>) -> Result<String, Fault> {
    match &arguments.target {
        Some(target) => print_for::<F>(target, arguments, from),
        // Z3 takes the QBFs that CaDiCaL cannot.
        None => print_for::<F>(F::BUILT_IN, arguments, from)
            .or_else(|fault| print_for::<F>(Smt::BUILT_IN, arguments, from).map_err(|_| fault)),
    }
}

fn print_for<F: SolverFamily>(
    target: &str,
    arguments: &Arguments,
    from: Option<&[u8]>,
) -> Result<String, Fault> {
    let solvers = options::solvers::<F>(target, &options::Others::default())?;
    let profile = solvers.target.profile.clone();
    let context = Context::new(&profile, arguments.logic.as_deref(), arguments.options);
    if let Some(logic) = context.logic {
        F::check_logic(logic, &profile)
            .map_err(|reason| usage(anyhow!("--logic {logic}: {reason}")))?;
    }
    let mut seed = None;
    if let Some((path, text)) = arguments.from.as_deref().zip(from) {
        let mut trial = Trial::new(solvers, Limits::CAMPAIGN, Mode::InProcess);
        let adopted = F::adopt(
            options::parse::<F>(path, text)?,
            &context,
            &mut trial.reference(),
        );
        seed = Some(adopted.map_err(|reason| usage(anyhow!("{}: {reason}", path.display())))?);
    }
    let any = |choices: &mut Choices| {
        let weights: Vec<f64> = F::GENERATORS
            .iter()
            .map(|generator| generator.weight)
            .collect();
        (F::GENERATORS.get(choices.weighted(&weights))?.run)(choices, &context)
    };
    let make = |choices: &mut Choices| {
        if let Some(mutator) = F::MUTATORS
            .iter()
            .find(|mutator| mutator.name == arguments.kind)
        {
            let (parent, donor) = (seed.clone().or_else(|| any(choices))?, any(choices)?);
            return (mutator.run)(&parent, &donor, choices, &context);
        }
        match F::GENERATORS
            .iter()
            .find(|generator| generator.name == arguments.kind)
        {
            Some(generator) => (generator.run)(choices, &context),
            None => any(choices),
        }
    };
    let mut entropy = Entropy::new(arguments.seed);
    let program = (0..ATTEMPTS).find_map(|_| entropy.draw(make));
    Ok(F::print(&program.ok_or_else(|| {
        usage(anyhow!(
            "{} does not apply to this target, logic or input",
            arguments.kind
        ))
    })?))
}
