//! Checks that a program is well formed, and that a solver's profile allows it.

use super::{Program, Verb, logic};
use crate::base::{Domain, Profile};
use rustc_hash::FxHashSet;

pub fn validate(program: &Program, profile: &Profile) -> Result<(), String> {
    let needed = program.logic();
    // A formula without quantifiers is a QBF too.
    if !profile.logics.contains(needed) && !profile.logics.contains(logic::QBF) {
        return Err(format!("{} does not solve {needed}", profile.solver));
    }
    let mut verb_is_checked = [false; Verb::ALL.len()];
    let mut depth = 0usize;
    for (index, call) in program.calls.iter().enumerate() {
        call.check()
            .map_err(|cause| format!("call {}: {cause}", index + 1))?;
        if !std::mem::replace(&mut verb_is_checked[call.verb as usize], true)
            && !profile.supports(call.verb)
        {
            return Err(format!(
                "{} has no call `{}`",
                profile.solver,
                call.verb.name()
            ));
        }
        match call.verb {
            Verb::Push => depth += 1,
            Verb::Pop => {
                depth = depth
                    .checked_sub(1)
                    .ok_or(format!("call {}: `pop` without `push`", index + 1))?
            }
            _ => {}
        }
    }
    let mut has_value = FxHashSet::default();
    if !program.witness.iter().all(|lit| {
        lit.checked_abs()
            .is_some_and(|v| v > 0 && has_value.insert(v))
    }) {
        return Err("the witness must give each variable at most one value".into());
    }
    options(program, profile)?;
    prefix(program)
}

fn options(program: &Program, profile: &Profile) -> Result<(), String> {
    for (name, value) in &program.options {
        let spec = profile
            .option(name)
            .ok_or_else(|| format!("{} has no option `{name}` to fuzz", profile.solver))?;
        let fits = match &spec.domain {
            Domain::Bool => ["true", "false", "1", "0"].contains(&value.as_str()),
            Domain::Int { min, max } => value
                .parse()
                .is_ok_and(|number| (*min..=*max).contains(&number)),
            Domain::Float { min, max } => value
                .parse()
                .is_ok_and(|number| (*min..=*max).contains(&number)),
            Domain::Words(words) => words.contains(value),
        };
        if !fits {
            return Err(format!("option `{name}` cannot be `{value}`"));
        }
    }
    Ok(())
}

fn prefix(program: &Program) -> Result<(), String> {
    if program.prefix.is_empty() {
        return Ok(());
    }
    let repeats = program
        .prefix
        .windows(2)
        .any(|pair| pair[0].quantifier == pair[1].quantifier);
    if repeats
        || program
            .prefix
            .iter()
            .any(|block| block.variables.is_empty())
    {
        return Err("quantifier blocks must alternate and hold a variable each".into());
    }
    let mut bound = FxHashSet::default();
    if let Some(bad) = program
        .prefix
        .iter()
        .flat_map(|block| &block.variables)
        .find(|&&v| v <= 0 || !bound.insert(v))
    {
        return Err(format!("{bad} is quantified twice, or is no variable"));
    }
    match program
        .used_variables()
        .find(|variable| !bound.contains(variable))
    {
        Some(free) => Err(format!("variable {free} is not quantified")),
        None => super::qbf::validate(program),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sat::{Call, read};

    #[test]
    fn programs_outside_the_profile_or_the_contract_are_refused() {
        let mut profile = Profile {
            solver: "it".into(),
            ..Profile::default()
        };
        profile.add_logics([logic::SAT]);
        profile.allow([Verb::Add, Verb::Solve, Verb::Push, Verb::Pop]);
        let cause =
            |text, profile: &Profile| validate(&read(text), profile).err().unwrap_or_default();
        assert_eq!(cause("p trace\npush\nadd 1 0\npop\nsolve", &profile), "");
        assert_eq!(
            cause("p trace\npop", &profile),
            "call 1: `pop` without `push`"
        );
        assert_eq!(cause("p trace\nflip 1", &profile), "it has no call `flip`");
        assert_eq!(
            cause("p trace\nset elim 1", &profile),
            "it has no option `elim` to fuzz"
        );
        assert_eq!(
            cause("p cnf 1 1\na 1 0\n1 0", &profile),
            "it does not solve QBF"
        );
        assert!(cause("p trace\nwitness 1 -1 0", &profile).contains("witness"));

        profile.add_logics([logic::QBF]);
        let mut open = read("p cnf 1 1\na 1 0\n1 0");
        assert_eq!(validate(&open, &profile), Ok(()));
        open.calls.push(Call::add(&[2]));
        assert_eq!(
            validate(&open, &profile),
            Err("variable 2 is not quantified".into())
        );
    }
}
