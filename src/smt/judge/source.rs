//! Judges the transcript of a file that the solver read as it is written.
//!
//! The typed program may lack some of what the solver was told. If it lacks only assertions, a model must still satisfy
//! the others, and their unsatisfiability still confirms an `unsat`. If the solver's state is unknown, nothing is judged.

use crate::base::{Answer, Check, Notice, Profile, Verdict};
use crate::smt::parse::{changes_meaning, option_of};
use crate::smt::{Call, CommandKind, ComplaintKind, Event, Feature, Program, Reply, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Why the typed program does not say all that a check asked.
#[derive(Clone)]
enum Gap {
    /// The solver had the program's assertions, and others.
    MoreAssertions(Arc<str>),
    UnknownState(Arc<str>),
}

/// `judge_typed` judges events as if the typed program were all, and lists the calls that fail.
pub fn judge(
    program: &Program,
    source: &Source,
    events: &[Event],
    profile: &Profile,
    mut judge_typed: impl FnMut(&[Event]) -> (Verdict, Vec<usize>),
) -> Verdict {
    let gaps = gaps(program, source, events, profile);
    if gaps.is_empty() && !events.iter().any(is_other_answer) {
        let notices = notices(source, events);
        return Verdict {
            notices,
            ..judge_typed(events).0
        };
    }
    // An `unsat` on more assertions than Squall knows can be confirmed, but not refuted, so those are judged apart.
    let (mut judged, mut to_confirm) = (Vec::new(), Vec::new());
    let mut gap = None;
    for event in events {
        if let Reply::Answer(..) = event.reply {
            gap = gaps.get(&event.call);
        }
        match (&event.reply, gap) {
            (Reply::Cancelled | Reply::Refused { .. } | Reply::Error(_), _) | (_, None) => {
                judged.push(event.clone())
            }
            (Reply::Answer(Answer::Unsat, _), Some(Gap::MoreAssertions(_))) => {
                to_confirm.push(event.clone())
            }
            (Reply::Core { .. }, _) | (_, Some(Gap::UnknownState(_))) => {}
            (_, Some(Gap::MoreAssertions(_))) => judged.push(event.clone()),
        }
    }
    let (mut verdict, _) = judge_typed(&judged);
    let mut judged = std::mem::take(&mut verdict.checks).into_iter();
    let (confirmed, satisfiable) = judge_typed(&to_confirm);
    let mut confirmed = confirmed.checks.into_iter();
    let satisfiable = FxHashSet::from_iter(satisfiable);
    let failing_call = verdict.failure.as_ref().and_then(|failure| failure.call);
    for event in events {
        let (answer, checked, reason) = match (&event.reply, gaps.get(&event.call)) {
            (Reply::OtherAnswer { command, answer }, _) => {
                (*answer, None, source.commands[*command].opaque.as_ref())
            }
            (Reply::Answer(answer, _), None) => (*answer, judged.next(), None),
            (Reply::Answer(answer, _), Some(Gap::UnknownState(reason))) => {
                (*answer, None, Some(reason))
            }
            (Reply::Answer(Answer::Unsat, _), Some(Gap::MoreAssertions(reason))) => {
                let confirmed = confirmed
                    .next()
                    .filter(|_| !satisfiable.contains(&event.call));
                (Answer::Unsat, confirmed, Some(reason))
            }
            (Reply::Answer(answer, _), Some(Gap::MoreAssertions(reason))) => {
                let refuted = judged.next().filter(|_| failing_call == Some(event.call));
                (*answer, refuted, Some(reason))
            }
            _ => continue,
        };
        let number = verdict.checks.len();
        let reason = reason.map(|reason| (number, reason.to_string()));
        verdict.not_understood.extend(reason);
        let evidence = checked.and_then(|check| check.evidence);
        verdict.checks.push(Check { answer, evidence });
    }
    verdict.notices = notices(source, events);
    verdict
}

fn is_other_answer(event: &Event) -> bool {
    matches!(event.reply, Reply::OtherAnswer { .. })
}

/// The solver's complaints, each with the index of its command.
fn complaints(events: &[Event]) -> impl Iterator<Item = (usize, ComplaintKind, &String)> {
    events.iter().filter_map(|event| match &event.reply {
        Reply::Complaint {
            command,
            kind,
            message,
        } => Some((*command, *kind, message)),
        _ => None,
    })
}

fn notices(source: &Source, events: &[Event]) -> Vec<Notice> {
    let notice = |(command, kind, message): (usize, _, &String)| Notice {
        line: source.commands[command].line as usize,
        message: message.clone(),
        is_error: kind == ComplaintKind::Rejected,
    };
    complaints(events).map(notice).collect()
}

/// The gap of each check that has one, by the index of its call.
fn gaps(
    program: &Program,
    source: &Source,
    events: &[Event],
    profile: &Profile,
) -> FxHashMap<usize, Gap> {
    use CommandKind::*;
    let failed = complaints(events).filter(|(_, kind, _)| *kind != ComplaintKind::Remark);
    let failed = FxHashSet::from_iter(failed.map(|(command, ..)| command));
    let mut gaps = FxHashMap::default();
    // Each of these holds the first reason of its sort that is still in force.
    let mut other_meaning: Option<Arc<str>> = None;
    let mut unknown_state: Option<Arc<str>> = None;
    let mut axiom = None;
    let mut assertion: Option<(usize, Arc<str>)> = None;
    let mut depth = 0;
    for (index, command) in source.commands.iter().enumerate() {
        let line = command.line;
        let call = command.call as usize;
        let opaque = command.opaque.clone();
        let was_done = !failed.contains(&index);
        let reads_otherwise = command.has_escapes && !profile.supports(Feature::Unicode);
        if reads_otherwise && unknown_state.is_none() {
            let reason = format!("this solver reads the escapes on line {line} in its own way");
            unknown_state = Some(reason.into());
        }
        match command.kind {
            SetOption if was_done => {
                let (name, _) = option_of(source.text_of(command));
                if other_meaning.is_none() && changes_meaning(profile, name) {
                    let reason = format!("the option on line {line} changes what formulas mean");
                    other_meaning = Some(reason.into());
                }
            }
            Check => {
                let unknown = other_meaning.clone().or(unknown_state.clone());
                let more = assertion.clone().map(|(_, reason)| reason);
                let more = more.or(axiom.clone()).or(opaque);
                let gap = unknown.map(Gap::UnknownState);
                gaps.extend(gap.or(more.map(Gap::MoreAssertions)).map(|gap| (call, gap)));
            }
            Reset if was_done => {
                (unknown_state, axiom, assertion, depth) = (None, None, None, 0);
            }
            Scope if opaque.is_some() => unknown_state = unknown_state.or(opaque),
            Scope => {
                let next = source.commands.get(index + 1);
                let end = next.map_or(program.calls.len(), |next| next.call as usize);
                for call in &program.calls[call..end] {
                    match call {
                        Call::Push => depth += 1,
                        Call::Pop(count) => depth -= *count as usize,
                        Call::Reset => (assertion, depth) = (None, 0),
                        _ => {}
                    }
                }
                assertion.take_if(|(own, _)| *own > depth);
            }
            Assertion => assertion = assertion.or(opaque.map(|reason| (depth, reason))),
            // `model-add` and `model-del` change the models that the solver gives.
            Unknown if source.text_of(command).contains("model-") => {
                unknown_state = unknown_state.or(opaque)
            }
            RecursiveDefinition | Unknown => axiom = axiom.or(opaque),
            _ => {}
        }
        let changes_state =
            !command.kind.keeps_result() && !matches!(command.kind, SetOption | SetLogic | Rewrite);
        if !was_done && changes_state && unknown_state.is_none() {
            unknown_state = Some(format!("the solver did not carry out line {line}").into());
        }
    }
    gaps
}

#[cfg(test)]
mod tests {
    use crate::base::{Answer, Evidence, Family, Kind, NoReference, OptionRole, Profile};
    use crate::smt::{ComplaintKind, Event, Reply, Smt, parse};

    /// The evidence and the failure if a solver gives `answer` to the last check, having rejected these commands.
    fn judged(text: &str, answer: Answer, rejected: &[usize]) -> (Option<Evidence>, Option<Kind>) {
        let text = format!("(declare-const p Bool){text}(check-sat)");
        let program = parse::as_written(text.as_bytes()).unwrap();
        let mut profile = Profile::default();
        profile.set_role(OptionRole::ChangesMeaning, ["odd"]);
        let complaints = rejected.iter().map(|&command| Reply::Complaint {
            command,
            kind: ComplaintKind::Rejected,
            message: "no".into(),
        });
        let replies = complaints.chain([Reply::Answer(answer, String::new())]);
        let call = program.calls.len() - 1;
        let events = Vec::from_iter(replies.map(|reply| Event { call, reply }));
        let verdict = Smt::judge(&program, &events, &profile, &mut NoReference);
        assert_eq!(verdict.notices.len(), rejected.len());
        let failure = verdict.failure.map(|failure| failure.kind);
        (verdict.checks[0].evidence, failure)
    }

    const PROVED: Option<Evidence> = Some(Evidence::Proved);
    const OPAQUE: &str = "(assert (frobnicate p))";
    const CONTRADICTION: &str = "(assert p)(assert (not p))";

    #[test]
    fn the_assertions_beside_an_opaque_one_can_only_show_unsatisfiability() {
        let satisfiable = format!("(assert p){OPAQUE}");
        let unsatisfiable = format!("{CONTRADICTION}{OPAQUE}");
        assert_eq!(judged(&satisfiable, Answer::Sat, &[]), (None, None));
        assert_eq!(judged(&satisfiable, Answer::Unsat, &[]), (None, None));
        assert_eq!(judged(&unsatisfiable, Answer::Unsat, &[]), (PROVED, None));
        assert_eq!(
            judged(&unsatisfiable, Answer::Sat, &[]),
            (PROVED, Some(Kind::WrongSat))
        );
    }

    #[test]
    fn an_opaque_assertion_ends_with_its_scope_and_an_unknown_command_does_not() {
        let popped = |command| judged(&format!("(push 1){command}(pop 1)"), Answer::Unsat, &[]).1;
        assert_eq!(popped(OPAQUE), Some(Kind::WrongUnsat));
        assert_eq!(popped("(frobnicate)"), None);
    }

    #[test]
    fn nothing_is_judged_after_a_rejected_assertion_or_an_option_that_changes_meaning() {
        assert_eq!(judged(CONTRADICTION, Answer::Sat, &[2]), (None, None));
        let odd = format!("(set-option :odd true){CONTRADICTION}");
        assert_eq!(judged(&odd, Answer::Sat, &[]), (None, None));
        assert_eq!(judged(&odd, Answer::Sat, &[1]).1, Some(Kind::WrongSat));
    }
}
