//! Mutates a QBF's prefix, clauses, calls and options. An edit may leave the program illegal, and
//! `mutant` then repairs it.

use super::generate::circuit::gate;
use super::generate::{MAX_OPTIONS, script};
use super::outermost;
use super::prefix::{Prefix, opposite, signed};
use crate::base::{Choices, Context, Mutator, draw_options};
use crate::sat::{Block, Call, Lit, Lits, Program, Quantifier, Sat, Verb};

/// A mutant grows no further than this.
const MAX_CALLS: usize = 600;

macro_rules! mutator {
    ($name:literal, $weight:literal, $edit:ident) => {
        Mutator {
            name: $name,
            weight: $weight,
            run: |parent, donor, c, context| mutant(parent, donor, c, context, $edit),
        }
    };
}

pub const PREFIX: Mutator<Sat> = mutator!("qbf-prefix", 0.6, prefix);
pub const CLAUSES: Mutator<Sat> = mutator!("qbf-clauses", 1.0, clauses);
pub const SPLICE: Mutator<Sat> = mutator!("qbf-splice", 0.3, splice);
pub const CALLS: Mutator<Sat> = mutator!("qbf-calls", 0.6, calls);
pub const SETTINGS: Mutator<Sat> = mutator!("qbf-options", 0.6, options);

/// An edit takes the program to change, and then a donor to take parts from.
type Edit = fn(&mut Program, &Program, &mut Choices, &Context) -> Option<()>;

fn mutant(
    parent: &Program,
    donor: &Program,
    choices: &mut Choices,
    context: &Context,
    edit: Edit,
) -> Option<Program> {
    parent.prefix.first()?;
    let mut program = parent.clone();
    for _ in 0..choices.log_within(1..=4) {
        edit(&mut program, donor, choices, context);
        program.normalize_prefix();
    }
    let assumable = outermost(&program, Quantifier::Exists).to_vec();
    program
        .calls
        .retain(|call| call.verb != Verb::Assume || assumable.contains(&call.arg().abs()));
    program.balance_scopes();
    program.end_with_check();
    (program != *parent && program.calls.len() <= MAX_CALLS.max(parent.calls.len() + 1))
        .then_some(program)
}

fn prefix(program: &mut Program, _: &Program, choices: &mut Choices, _: &Context) -> Option<()> {
    let blocks = &mut program.prefix;
    let from = choices.below(blocks.len());
    let to = choices.below(blocks.len());
    let place = choices.below(blocks[from].variables.len());
    match choices.below(8) {
        0 => blocks[from].quantifier = opposite(blocks[from].quantifier),
        1 => blocks.swap(from, to),
        // A variable gets a block of its own, which splits another.
        2 | 3 => {
            let variables = vec![blocks[from].variables.remove(place)];
            let cut = choices.within(0..=blocks[to].variables.len());
            let inner = Block {
                quantifier: blocks[to].quantifier,
                variables: blocks[to].variables.split_off(cut),
            };
            blocks.splice(
                to + 1..to + 1,
                [
                    Block {
                        quantifier: opposite(inner.quantifier),
                        variables,
                    },
                    inner,
                ],
            );
        }
        _ => {
            let variable = blocks[from].variables.remove(place);
            blocks[to].variables.push(variable);
        }
    }
    Some(())
}

fn insert(program: &mut Program, choices: &mut Choices, calls: impl IntoIterator<Item = Call>) {
    let place = choices.below(program.calls.len());
    program.calls.splice(place..place, calls);
}

fn clauses(program: &mut Program, _: &Program, choices: &mut Choices, _: &Context) -> Option<()> {
    let prefix = Prefix::new(&program.prefix);
    let places = Vec::from_iter(
        (0..program.calls.len()).filter(|&place| program.calls[place].verb == Verb::Add),
    );
    let place = *choices.pick(&places)?;
    let variable = *choices.pick(&prefix.variables())?;
    let lit = signed(choices, variable);
    let clause = &mut program.calls[place].args;
    let position = choices.below(clause.len());
    match choices.below(8) {
        0 => *clause.get_mut(position)? *= -1,
        1 => *clause.get_mut(position)? = lit,
        // It may repeat or negate a literal that is there.
        2 => clause.insert(position, lit),
        3 if !clause.is_empty() => _ = clause.remove(position),
        4 => _ = program.calls.remove(place),
        // A resolvent, on a variable of either kind.
        5 => {
            let pivot = *clause.get(position)?;
            let clause = clause.clone();
            let partner = program
                .calls
                .iter()
                .find(|call| call.verb == Verb::Add && call.args.contains(&-pivot))?;
            let resolvent: Lits = clause
                .iter()
                .chain(&partner.args)
                .copied()
                .filter(|l| l.abs() != pivot.abs())
                .collect();
            insert(program, choices, [Call::add(&resolvent)]);
        }
        // A new gate takes a literal's place.
        6 => {
            let inputs = prefix.variables();
            let output = prefix.variables().into_iter().max()?.checked_add(1)?;
            *clause.get_mut(position)? = output;
            program.prefix.push(Block {
                quantifier: Quantifier::Exists,
                variables: vec![output],
            });
            program
                .calls
                .splice(place..place, gate(choices, output, &inputs));
        }
        _ => {
            let clause = prefix.short_clause(choices);
            insert(program, choices, [Call::add(&clause)]);
        }
    }
    Some(())
}

/// Inserts a run of the donor's clauses. Its variables are renamed to the program's variables of
/// the same kind, at about the same depth.
fn splice(
    program: &mut Program,
    donor: &Program,
    choices: &mut Choices,
    _: &Context,
) -> Option<()> {
    donor.prefix.first()?;
    let ours = Prefix::new(&program.prefix);
    let theirs = Prefix::new(&donor.prefix);
    let rename = |&lit: &Lit| {
        let exists = theirs.is_existential(lit);
        let [from, to] = [&theirs, &ours].map(|prefix| {
            if exists {
                &prefix.existential
            } else {
                &prefix.universal
            }
        });
        Some(
            lit.signum()
                * to.get(
                    from.iter().position(|&variable| variable == lit.abs())? * to.len()
                        / from.len(),
                )?,
        )
    };
    let run = donor
        .calls
        .iter()
        .skip(choices.below(donor.calls.len()))
        .filter(|call| call.verb == Verb::Add);
    let renamed = run.map(|call| Call {
        verb: Verb::Add,
        args: call.args.iter().filter_map(rename).collect(),
    });
    let count = choices.log_within(1..=20);
    insert(program, choices, renamed.take(count));
    Some(())
}

fn calls(
    program: &mut Program,
    _: &Program,
    choices: &mut Choices,
    context: &Context,
) -> Option<()> {
    match choices.below(6) {
        0 => *program = script::script(choices, std::mem::take(program), context),
        1 | 2 => {
            let check = script::check(choices, program, context);
            insert(program, choices, check);
        }
        3 if context.profile.supports(Verb::Push) => {
            let end = choices.within(0..=program.calls.len());
            program
                .calls
                .splice(end..end, [Call::solve(), Call::new(Verb::Pop, &[])]);
            program
                .calls
                .insert(choices.within(0..=end), Call::new(Verb::Push, &[]));
        }
        _ => {
            let others =
                (0..program.calls.len()).filter(|&place| program.calls[place].verb != Verb::Add);
            program
                .calls
                .remove(*choices.pick(&Vec::from_iter(others))?);
        }
    }
    Some(())
}

fn options(
    program: &mut Program,
    _: &Program,
    choices: &mut Choices,
    context: &Context,
) -> Option<()> {
    let options = &mut program.options;
    if options.len() >= 2 * MAX_OPTIONS || (!options.is_empty() && choices.chance(0.3)) {
        options.remove(choices.below(options.len()));
    } else {
        let setting = draw_options(choices, context, 1).pop()?;
        options.retain(|(name, _)| *name != setting.0);
        options.push(setting);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Entropy, Family, Tier};
    use crate::sat::qbf::generate::{BLOCKSQBF, QBFUZZ, SCRIPT, VARIED};
    use crate::sat::read;
    use crate::testing::open;
    use std::collections::BTreeSet;

    const ALL: [Mutator<Sat>; 5] = [PREFIX, CLAUSES, SPLICE, CALLS, SETTINGS];

    #[test]
    fn generated_programs_and_their_mutants_are_legal_and_use_every_call() {
        let profile = open::<Sat>("depqbf").target.profile;
        let context = Context::new(&profile, None, Tier::Experimental);
        let mut verbs = BTreeSet::new();
        let mut applied = [0; ALL.len()];
        let mut donor = read("p cnf 1 0\na 1 0\n");
        for (seed, generator) in (0..80).zip([BLOCKSQBF, QBFUZZ, VARIED, SCRIPT].iter().cycle()) {
            let mut entropy = Entropy::new(seed);
            let mut program = entropy
                .draw(|choices| (generator.run)(choices, &context))
                .unwrap();
            for index in (0..ALL.len()).cycle().take(20) {
                assert_eq!(Sat::validate(&program, &profile), Ok(()), "{program}");
                assert_eq!(read(&program.to_string()), program);
                verbs.extend(program.calls.iter().map(|call| call.verb.name()));
                let mutant =
                    entropy.draw(|choices| (ALL[index].run)(&program, &donor, choices, &context));
                applied[index] += usize::from(mutant.is_some());
                program = mutant.unwrap_or(program);
            }
            donor = program;
        }
        assert!(applied.iter().all(|&count| count > 200), "{applied:?}");
        let supported = Verb::ALL.iter().filter(|&&verb| profile.supports(verb));
        assert_eq!(verbs, supported.map(|verb| verb.name()).collect());
    }

    #[test]
    fn mutators_handle_empty_formulas_and_leave_sat_programs_alone() {
        let profile = open::<Sat>("depqbf").target.profile;
        let context = Context::new(&profile, None, Tier::Regular);
        let sat = read("p cnf 1 1\n1 0\n");
        let bare = [read("p trace\na 1 0\n"), read("p cnf 1 1\ne 1 0\n0\n")];
        let mut entropy = Entropy::new(2);
        for mutator in ALL.iter().cycle().take(300) {
            assert_eq!(
                entropy.draw(|choices| (mutator.run)(&sat, &bare[0], choices, &context)),
                None
            );
            for (parent, donor) in [(&bare[0], &bare[1]), (&bare[1], &sat)] {
                let mutant =
                    entropy.draw(|choices| (mutator.run)(parent, donor, choices, &context));
                assert_eq!(
                    mutant.map_or(Ok(()), |mutant| Sat::validate(&mutant, &profile)),
                    Ok(())
                );
            }
        }
    }
}
