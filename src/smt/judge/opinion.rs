//! Puts questions to the reference, many in one program.

use crate::base::{Answer, Reference};
use crate::smt::{Call, Engine, Interpretation, Program, Reply, Setup, Smt, TermId, group};

#[derive(Clone, Copy, PartialEq)]
pub enum Configuration {
    /// The bare incremental engine, with the settings that take it furthest from its usual ways.
    Unusual,
    /// The defaults, and a fresh start for each question, so that all preprocessing runs.
    Default,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Opinion {
    /// With the model, which may be empty.
    Sat(Interpretation),
    Unsat,
    #[default]
    None,
}

/// Whether each list of formulas is satisfiable.
pub fn ask(
    reference: &mut dyn Reference<Smt>,
    program: &Program,
    configuration: Configuration,
    questions: &[Vec<TermId>],
) -> Vec<Opinion> {
    let mut opinions = vec![Opinion::None; questions.len()];
    let Some(profile) = reference.profile().filter(|_| !questions.is_empty()) else {
        return opinions;
    };
    let mut setup = Setup::default();
    if configuration == Configuration::Unusual {
        let settings = profile
            .list(group::SECOND_OPINION)
            .filter_map(|setting| setting.split_once('='));
        setup.options = settings
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        if profile.has(group::ENGINE, Engine::Simple.key()) {
            setup.engine = Engine::Simple;
        }
    }
    let (calls, checks) = script(configuration, questions);
    let (sorts, symbols, terms) = (
        program.sorts.clone(),
        program.symbols.clone(),
        program.terms.clone(),
    );
    for event in reference.ask(&Program {
        setup,
        sorts,
        symbols,
        terms,
        calls,
        witness: None,
    }) {
        match (checks.binary_search(&event.call), event.reply) {
            (Ok(index), Reply::Answer(Answer::Sat, _)) => {
                opinions[index] = Opinion::Sat(Interpretation::default())
            }
            (Ok(index), Reply::Answer(Answer::Unsat, _)) => opinions[index] = Opinion::Unsat,
            (Ok(index), Reply::Model(model)) => opinions[index] = Opinion::Sat(model),
            (Ok(_), _) => {}
            (Err(_), _) => break,
        }
    }
    opinions
}

/// The calls, and where the checks are among them. What one question shares with the next stays asserted.
fn script(configuration: Configuration, questions: &[Vec<TermId>]) -> (Vec<Call>, Vec<usize>) {
    let (mut calls, mut checks, mut scopes) = (Vec::new(), Vec::new(), Vec::<&[TermId]>::new());
    for (index, question) in questions.iter().enumerate() {
        let mut rest = &question[..];
        if configuration == Configuration::Default {
            calls.extend((index > 0).then_some(Call::Reset));
            calls.extend(rest.iter().copied().map(Call::assert));
        } else {
            let kept = scopes
                .iter()
                .map_while(|scope| rest.strip_prefix(*scope).map(|after| rest = after))
                .count();
            calls.extend((kept < scopes.len()).then(|| Call::Pop((scopes.len() - kept) as u32)));
            scopes.truncate(kept);
            let next = questions
                .get(index + 1)
                .into_iter()
                .flatten()
                .skip(question.len() - rest.len());
            let (shared, own) =
                rest.split_at(rest.iter().zip(next).take_while(|(a, b)| a == b).count());
            for scope in [shared, own].into_iter().filter(|scope| !scope.is_empty()) {
                calls.push(Call::Push);
                calls.extend(scope.iter().copied().map(Call::assert));
                scopes.push(scope);
            }
        }
        checks.push(calls.len());
        calls.push(Call::check());
    }
    (calls, checks)
}
