//! Judges `query` in a file of `declare-rel`, `declare-var` and `rule`. It says `sat` if the rules derive a fact of the
//! relation, which is when the rules are unsatisfiable as Horn clauses together with the denial of all such facts.

use super::Clauses;
use crate::base::{Answer, Cause, Failure, Profile, Reference, Verdict};
use crate::smt::judge::judge_typed;
use crate::smt::parse::{self, Expression, changes_meaning, expressions, option_of};
use crate::smt::{
    CommandKind, ComplaintKind, Engine, Event, HORN, Program, Reply, Role, Smt, Source,
};
use std::collections::BTreeMap;

/// Each query has all rules read anew, so only this many of a file's are judged.
const MAX_QUERIES: usize = 32;

/// Adds to the verdict on a file what can be said of the answers to its queries.
pub fn judge_queries(
    source: &Source,
    events: &[Event],
    profile: &Profile,
    reference: &mut dyn Reference<Smt>,
    verdict: &mut Verdict,
) {
    let was_carried_out = |event: &&Event| !matches!(event.reply, Reply::Complaint { kind, .. } if kind != ComplaintKind::Remark);
    let replies = events
        .iter()
        .take_while(was_carried_out)
        .map(|event| &event.reply);
    let answers =
        replies.filter(|reply| matches!(reply, Reply::Answer(..) | Reply::OtherAnswer { .. }));
    let queries = answers
        .enumerate()
        .filter_map(|(number, reply)| match *reply {
            Reply::OtherAnswer { command, answer } => Some((number, command, answer)),
            _ => None,
        });
    for (number, command, answer) in queries.take(MAX_QUERIES) {
        let (opposite, cause, [expected, actual]) = match answer {
            Answer::Sat => (
                Answer::Unsat,
                Cause::SatOnUnsatisfiableAssertions,
                ["unsat", "sat"],
            ),
            Answer::Unsat => (
                Answer::Sat,
                Cause::UnsatOnSatisfiableAssertions,
                ["sat", "unsat"],
            ),
            _ => continue,
        };
        let Some(program) = as_clauses(source, command, profile) else {
            continue;
        };
        let event = Event {
            call: program.calls.len() - 1,
            reply: Reply::Answer(opposite, String::new()),
        };
        let (judged, _) = judge_typed(&program, &[event], profile, reference);
        verdict.checks[number].evidence = judged.checks[0].evidence;
        verdict.not_understood.remove(&number);
        if let Some(failure) = judged.failure {
            let line = source.commands[command].line;
            let detail = format!(
                "The query on line {line} is denied by a last clause.\n{}",
                failure.detail
            );
            let failure = Failure::of(cause, failure.evidence).expecting(expected, actual);
            verdict.failure.get_or_insert(failure.with_detail(detail));
        }
    }
}

/// The rules before the query with this index, and its denial, as a program with one check. `None` if the file has other
/// commands that may bear on the answer, or a rule is no Horn clause.
fn as_clauses(source: &Source, query: usize, profile: &Profile) -> Option<Program> {
    use CommandKind::*;
    let mut text = String::new();
    let mut relations = BTreeMap::new();
    let mut variables = BTreeMap::new();
    for (index, command) in source.commands[..=query].iter().enumerate() {
        let written = source.text_of(command);
        match command.kind {
            _ if command.has_escapes || !written.is_ascii() => return None,
            SetOption if changes_meaning(profile, option_of(written).0) => return None,
            SetOption | Withheld | Remark | Request => continue,
            SetLogic | Declaration => {
                text += written;
                continue;
            }
            Unknown => {}
            _ => return None,
        }
        let command = expressions(written)?.pop()?;
        let [name, first, rest @ ..] = &command.items[..] else {
            return None;
        };
        match (name.text, rest) {
            ("declare-rel", [sorts, ..]) => {
                text += &format!("(declare-fun {} {} Bool)", first.text, sorts.text);
                relations.insert(
                    first.text,
                    Vec::from_iter(sorts.items.iter().map(|sort| sort.text)),
                );
            }
            ("declare-var", [sort]) => _ = variables.insert(first.text, sort.text),
            // A third operand would bound how often the rule applies.
            ("rule", [] | [_]) => {
                let mut used = BTreeMap::new();
                collect_variables(first, &variables, &mut used);
                text += &for_all(used, first.text);
            }
            ("query", _) if index < query => {}
            ("query", _) => {
                let sorts = relations.get(first.text)?;
                let names = Vec::from_iter((0..sorts.len()).map(|at| format!("|argument {at}|")));
                let fact = match &names[..] {
                    [] => first.text.into(),
                    _ => format!("({} {})", first.text, names.join(" ")),
                };
                let variables = names.iter().map(String::as_str).zip(sorts.iter().copied());
                text += &for_all(variables.collect(), &format!("(not {fact})"));
                let mut program = parse::program((text + "(check-sat)").as_bytes())
                    .ok()?
                    .program;
                program.setup.engine = Engine::ForLogic(HORN.into());
                let free = program
                    .symbols
                    .iter()
                    .filter(|symbol| symbol.role == Role::Free);
                let has_only_relations = free.count() == relations.len();
                let clauses = Clauses::of(&program, &program.goals(program.calls.len()))?;
                return (has_only_relations && clauses.are_pure).then_some(program);
            }
            _ => return None,
        }
    }
    None
}

fn collect_variables<'t>(
    expression: &Expression<'t>,
    declared: &BTreeMap<&'t str, &'t str>,
    used: &mut BTreeMap<&'t str, &'t str>,
) {
    used.extend(declared.get_key_value(expression.text));
    for item in &expression.items {
        collect_variables(item, declared, used);
    }
}

/// The command that asserts a formula for all values of these variables, each given with its sort.
fn for_all(variables: BTreeMap<&str, &str>, formula: &str) -> String {
    let bound = String::from_iter(
        variables
            .iter()
            .map(|(name, sort)| format!("({name} {sort})")),
    );
    if bound.is_empty() {
        format!("(assert {formula})")
    } else {
        format!("(assert (forall ({bound}) {formula}))")
    }
}

#[cfg(test)]
mod tests {
    use crate::base::{Answer, Family, Kind, NoReference, Profile};
    use crate::smt::{Event, Reply, Smt, parse};

    #[test]
    fn a_query_that_the_rules_derive_must_be_sat() {
        let text = "(declare-rel At (Int))(declare-var n Int)(rule (=> (= n 3) (At n)))(query At)";
        let program = parse::as_written(text.as_bytes()).unwrap();
        for (answer, expected) in [(Answer::Sat, None), (Answer::Unsat, Some(Kind::WrongUnsat))] {
            let reply = Reply::OtherAnswer { command: 3, answer };
            let events = [Event { call: 0, reply }];
            let verdict = Smt::judge(&program, &events, &Profile::default(), &mut NoReference);
            assert_eq!(verdict.failure.map(|failure| failure.kind), expected);
        }
    }
}
