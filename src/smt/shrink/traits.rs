//! The words by which reduced wrong results are grouped.

use super::setup::parts;
use super::terms::PLAIN_OPERATORS;
use crate::base::{Profile, Tier, Traits};
use crate::smt::{Call, Engine, Head, Op, Program, Role, Tactic, Theory};
use std::collections::BTreeSet;

/// Any formula needs some of these to say anything.
const GLUE: [Op; 9] = [Op::Le, Op::Ge, Op::Gt, Op::Sub, Op::Neg, Op::BvUle, Op::BvUgt, Op::BvUge, Op::ToReal];

pub fn traits(program: &Program, profile: &Profile) -> Traits {
    let mut words = BTreeSet::new();
    let mut options = program.setup.options.clone();
    let mut tactics = Vec::new();
    match &program.setup.engine {
        Engine::Default | Engine::Simple => {}
        Engine::Tactic(tactic) => tactics.push(tactic),
        Engine::Simplifiers(names) => words.extend(names.iter().map(|name| format!("tactic:{name}"))),
        engine => _ = words.insert(format!("engine:{}", engine.key())),
    }
    for call in &program.calls {
        match call {
            Call::SetOption(name, value) => options.push((name.clone(), value.clone())),
            Call::CheckUsing(tactic) | Call::Apply(tactic) => tactics.push(tactic),
            Call::Simplify { flipped, .. } => words.extend(flipped.iter().map(|name| format!("with:{name}"))),
            Call::Assert { .. } | Call::Check { .. } | Call::GetValue(_) | Call::Push => {}
            _ => _ = words.insert(format!("call:{}", call.key())),
        }
    }
    let scripted = !tactics.is_empty();
    while let Some(tactic) = tactics.pop() {
        tactics.extend(parts(tactic));
        match tactic {
            // It only finishes what the tactics before it began.
            Tactic::Named(name) if name == "smt" => {}
            Tactic::Named(name) => _ = words.insert(format!("tactic:{name}")),
            Tactic::With(_, settings) => words.extend(settings.iter().map(|(name, _)| format!("with:{name}"))),
            _ => {}
        }
    }
    words.extend(options.iter().map(|(name, _)| name.clone()));
    words.extend(operators(program));
    let tiers = options.iter().map(|(name, _)| profile.option(name).map_or(Tier::Regular, |spec| spec.tier));
    Traits { tier: tiers.chain(scripted.then_some(Tier::Regular)).max().unwrap_or(Tier::None), words }
}

fn operators(program: &Program) -> impl Iterator<Item = String> {
    let used = program.terms.iter().zip(program.used()).filter(|(_, used)| *used);
    let names = used.filter_map(|(term, _)| match &term.head {
        Head::Op(op, _) if op.info().theory == Theory::Core || GLUE.contains(op) || PLAIN_OPERATORS.contains(op) => {
            None
        }
        Head::Op(op, _) => Some(op.info().name),
        Head::Opaque(name) => Some(&**name),
        Head::Quantifier(_) => Some("quantifier"),
        Head::Constructor(_) | Head::Selector(..) | Head::Tester(_) | Head::Match(_) => Some("datatype"),
        Head::Symbol(id) if matches!(program[*id].role, Role::Defined { recursive: true, .. }) => Some("recursion"),
        Head::Symbol(_) | Head::Literal(_) => None,
    });
    names.collect::<BTreeSet<&str>>().into_iter().map(String::from)
}
