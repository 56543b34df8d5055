//! Moves programs to the text route, and matches the answers of two routes.

use super::logic::Logic;
use super::{Call, Engine, Event, Feature, Op, Program, Reply, Role, Route, Sort, Source};
use crate::base::{Profile, TestKind};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// One plain test in this many goes to the solver's front end.
const ONE_IN: u64 = 10;

/// Sends a share of plain tests to the front end, each under some logic that holds it. In half of them all bound
/// variables get one name, so that inner ones hide outer ones.
///
/// The program's hash makes the choices. So a campaign generates the same programs whether or not the solver has a
/// front end.
pub fn draw(program: &mut Program, profile: &Profile) {
    if !profile.supports(Feature::FrontEnd) || profile.supports(Feature::OneCheckPerText) {
        return;
    }
    let mut hash = xxhash_rust::xxh3::xxh3_64(&FxBuildHasher.hash_one(&*program).to_le_bytes());
    let mut below = |bound: u64| {
        let drawn = hash % bound;
        hash /= bound;
        drawn
    };
    let has_strings = || program.terms.iter().any(|term| term.sort == Sort::String);
    let has_divisible = || {
        program
            .terms
            .iter()
            .any(|term| term.op() == Some(Op::Divisible))
    };
    if below(ONE_IN) > 0
        || super::plain::kind(program) != TestKind::Plain
        || !program.fits_front_end()
        || (!profile.supports(Feature::Unicode) && has_strings())
        || (profile.supports(Feature::FrontEndLacksDivisible) && has_divisible())
    {
        return;
    }
    let needed = Logic::declared(program);
    let holds = |name: &&String| Logic::named(name).is_some_and(|logic| needed.within(&logic));
    let mut logics = Vec::from_iter(profile.logics.iter().filter(holds).cloned());
    if logics.is_empty() {
        logics = vec![needed.name(), "ALL".into()];
    }
    let logic = logics[below(logics.len() as u64) as usize].clone();
    program.setup.route = Route::FrontEnd { logic };
    if below(2) == 0 {
        let bound = program.symbols.iter_mut();
        for symbol in bound.filter(|symbol| symbol.role == Role::Bound) {
            symbol.name = "v".into();
        }
    }
}

/// False if the front end would reject the file's second check, or would not select the procedure that its logic needs.
pub fn suits_front_end(as_written: &Program, profile: &Profile) -> bool {
    let is_incremental = as_written.source().is_some_and(Source::is_incremental);
    let needs_logic = matches!(as_written.setup.engine, Engine::ForLogic(_));
    let rejects_it = is_incremental && profile.supports(Feature::OneCheckPerText);
    let ignores_it = needs_logic && profile.supports(Feature::FrontEndIgnoresLogic);
    !(rejects_it || ignores_it)
}

/// Where the front end ignores the file's logic, the API route takes the solver object for it.
pub fn use_ignored_logic(typed: &mut Program, as_written: &Program, profile: &Profile) {
    if profile.supports(Feature::FrontEndIgnoresLogic)
        && typed.setup.engine == Engine::Default
        && let Some(logic) = as_written.source().and_then(|own| own.logic.clone())
    {
        typed.setup.engine = Engine::ForLogic(logic);
        if super::validate::validate(typed, profile).is_err() {
            typed.setup.engine = Engine::Default;
        }
    }
}

/// The typed program of a file, to be printed for the front end under the file's own logic.
pub fn printed_for_front_end(typed: &Program, as_written: &Program) -> Option<Program> {
    let logic = as_written
        .source()?
        .logic
        .as_deref()
        .unwrap_or("ALL")
        .into();
    let mut program = typed.clone();
    program.setup.route = Route::FrontEnd { logic };
    program.fits_front_end().then_some(program)
}

pub fn keep_first_checks(program: &mut Program, count: usize) {
    let calls = program.calls.iter().enumerate();
    let mut checks = calls.filter(|(_, call)| call.is_check());
    if let Some((first_dropped, _)) = checks.nth(count) {
        program.calls.truncate(first_dropped);
        *program = super::rewrite::compact(program);
    }
}

/// For each answer, which of the program's checks it belongs to. `apply` does not count, since a front end gives no
/// answer to it.
pub fn check_numbers(program: &Program, events: &[Event]) -> Vec<Option<usize>> {
    let calls = program.calls.iter().enumerate();
    let checks = calls.filter(|(_, call)| call.is_check() && !matches!(call, Call::Apply(_)));
    let numbers = FxHashMap::from_iter(checks.map(|(index, _)| index).zip(0..));
    let number = |event: &Event| match event.reply {
        Reply::Answer(..) => Some(numbers.get(&event.call).copied()),
        Reply::OtherAnswer { .. } => Some(None),
        _ => None,
    };
    events.iter().filter_map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::smt::generate::tests::{context, full_profile, generated};
    use crate::smt::{Smt, plain, print};
    use crate::testing::parse;
    use std::collections::BTreeSet;

    #[test]
    fn a_share_of_plain_tests_is_drawn_under_several_logics_and_reads_back() {
        let mut profile = full_profile();
        profile.allow([Feature::FrontEnd]);
        profile.forbid([Feature::OneCheckPerText]);
        let mut logics = BTreeSet::new();
        let (mut all, mut drawn) = (0, 0);
        for (_, program) in generated(&context(&profile, None), 20) {
            let Some(mut program) = plain::restrict(program, TestKind::Plain) else {
                continue;
            };
            draw(&mut program, &profile);
            all += 1;
            if let Some(logic) = program.front_end_logic() {
                drawn += 1;
                logics.insert(logic.to_owned());
                let text = print::program(&program);
                // Horn clauses and functions as operands need logics of their own.
                let declares = |name: &str| text.contains(&format!("(set-logic {name})"));
                assert!(
                    [logic, "HORN", "HO_ALL"].into_iter().any(declares),
                    "{text}"
                );
                assert_eq!(parse::<Smt>(&text).setup.route, program.setup.route);
            }
        }
        assert!(drawn > all / 40 && drawn < all / 4, "{drawn} of {all}");
        assert!(logics.len() > 2, "{logics:?}");
    }

    #[test]
    fn divisible_goes_only_to_a_front_end_that_reads_it() {
        let mut profile = full_profile();
        profile.forbid([Feature::OneCheckPerText]);
        let drawn = |profile: &Profile| {
            let takes_text_route = |divisor: &u32| {
                let text =
                    format!("(declare-const x Int)(assert ((_ divisible {divisor}) x))(check-sat)");
                let mut program = parse::<Smt>(&text);
                draw(&mut program, profile);
                program.front_end_logic().is_some()
            };
            (1..200).filter(takes_text_route).count()
        };
        profile.allow([Feature::FrontEnd, Feature::FrontEndLacksDivisible]);
        assert_eq!(drawn(&profile), 0);
        profile.forbid([Feature::FrontEndLacksDivisible]);
        assert!(drawn(&profile) > 0);
    }

    #[test]
    fn a_variable_hides_an_outer_one_only_on_the_text_route_and_only_if_that_is_unused() {
        let body = "(assert (forall ((v Int)) (exists ((w Int)) (and (= w v) (forall ((v Int)) (> v w))))))";
        let mut program = parse::<Smt>(body);
        assert!(!print::program(&program).contains(body));
        program.setup.route = Route::FrontEnd {
            logic: "LIA".into(),
        };
        assert!(print::program(&program).contains(body));
        program.symbols[1].name = "v".into();
        assert!(print::program(&program).contains(&body.replace('w', "v_1")));
    }
}
