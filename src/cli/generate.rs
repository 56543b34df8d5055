//! `squall gen` prints one generated or mutated input.

use super::options;
use super::{CommandError, CommandResult, FamilyId, say, usage, with_family};
use crate::base::{Choices, Context, Entropy, Family, Limits, Tier, did_you_mean, read_input};
use crate::runner::Mode;
use crate::trial::{SolverFamily, Trial};
use anyhow::anyhow;
use std::path::PathBuf;

/// How often a generator or mutator is tried, since it may decline any one draw.
const ATTEMPTS: usize = 200;

const EXAMPLES: &str = "\
Examples:
  squall gen list
  squall gen cnfuzz --seed 7
  squall gen storm --from seed.smt2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A generator or mutator, or `smt` or `sat` for any generator of that family; `list` says what each is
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
    /// Set solver options up to this tier
    #[arg(long, value_name = "TIER", default_value = "none")]
    options: Tier,
    /// Use only what this solver takes [default: a built-in one]
    #[arg(long)]
    target: Option<String>,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let kind = &arguments.kind;
    if kind == "list" {
        say(&listing());
        return Ok(false);
    }
    let from = arguments.from.as_deref();
    let text = from.map(read_input).transpose().map_err(usage)?;
    // Several families may have a mutator of this name. Then the logic or the input decides.
    let of_logic = arguments.logic.as_deref().map(FamilyId::of_logic);
    let of_input = from
        .zip(text.as_ref())
        .map(|(path, text)| FamilyId::of_file(path, text));
    let family = FamilyId::ALL
        .into_iter()
        .filter(|&family| with_family!(family, F => offers::<F>(kind)))
        .min_by_key(|&family| Some(family) != of_logic.or(of_input))
        .ok_or_else(|| {
            let names =
                FamilyId::ALL.map(|family| with_family!(family, F => Vec::from_iter(F::sources())));
            let hint = did_you_mean(kind, names.iter().flatten().map(|(name, _)| *name));
            usage(anyhow!(
                "`squall gen list` has no generator or mutator `{kind}`{hint}"
            ))
        })?;
    say(&with_family!(family, F => print::<F>(arguments, text.as_deref()))?);
    Ok(false)
}

/// The generators and the mutators of each family, each on a line that says what it does.
fn listing() -> String {
    FamilyId::ALL
        .map(|family| with_family!(family, F => listing_of::<F>()))
        .join("\n")
}

fn listing_of<F: Family>() -> String {
    let line = |(name, _)| format!("  {name:<18}{}\n", F::describe_source(name));
    let lines = Vec::from_iter(F::sources().map(line));
    let (generators, mutators) = lines.split_at(F::GENERATORS.len());
    format!(
        "{0} generators, which make an input from nothing:\n{1}\n{0} mutators, which change an input:\n{2}",
        F::NAME,
        generators.concat(),
        mutators.concat()
    )
}

fn offers<F: Family>(kind: &str) -> bool {
    kind == F::NAME || F::sources().any(|(name, _)| name == F::current_source_name(kind))
}

fn print<F: SolverFamily>(
    arguments: &Arguments,
    from: Option<&[u8]>,
) -> Result<String, CommandError> {
    if let Some(target) = &arguments.target {
        return print_for::<F>(target, arguments, from);
    }
    // Another family's solver may take what this one's cannot, as an SMT solver takes QBF.
    print_for::<F>(F::BUILT_IN, arguments, from).or_else(|fault| {
        let built_in = FamilyId::ALL.map(|family| with_family!(family, Other => Other::BUILT_IN));
        let mut others = built_in.into_iter().filter(|target| *target != F::BUILT_IN);
        others
            .find_map(|target| print_for::<F>(target, arguments, from).ok())
            .ok_or(fault)
    })
}

fn print_for<F: SolverFamily>(
    target: &str,
    arguments: &Arguments,
    from: Option<&[u8]>,
) -> Result<String, CommandError> {
    let solvers = options::solvers::<F>(target, &options::ReferenceArguments::default())?;
    let profile = solvers.target.profile.clone();
    let context = Context::new(&profile, arguments.logic.as_deref(), arguments.options);
    if let Some(logic) = context.logic {
        F::check_logic(logic, &profile)
            .map_err(|reason| usage(anyhow!("--logic {logic}: {reason}")))?;
    }
    let mut seed = None;
    if let Some((path, text)) = arguments.from.as_deref().zip(from) {
        let program = options::fit_to_solver(path, &options::parse::<F>(path, text)?, &solvers);
        let mut trial = Trial::new(solvers, Limits::CAMPAIGN, Mode::InProcess);
        let adopted = F::adopt(program, &context, &mut trial.reference());
        seed = Some(adopted.map_err(|reason| usage(anyhow!("{}: {reason}", path.display())))?);
    }
    let name = F::current_source_name(&arguments.kind);
    let any_generator = |choices: &mut Choices| {
        let weights: Vec<f64> = F::GENERATORS
            .iter()
            .map(|generator| generator.weight)
            .collect();
        (F::GENERATORS.get(choices.weighted(&weights))?.run)(choices, &context)
    };
    let make = |choices: &mut Choices| {
        if let Some(mutator) = F::MUTATORS.iter().find(|mutator| mutator.name == name) {
            let parent = seed.clone().or_else(|| any_generator(choices))?;
            let donor = any_generator(choices)?;
            return (mutator.run)(&parent, &donor, choices, &context);
        }
        match F::GENERATORS
            .iter()
            .find(|generator| generator.name == name)
        {
            Some(generator) => (generator.run)(choices, &context),
            None => any_generator(choices),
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
