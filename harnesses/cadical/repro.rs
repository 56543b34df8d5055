//! Turns the trace of a run into `repro.cpp` and `repro.mobical`. The trace holds calls of the shim, whose table gives
//! each as a C++ statement and as a line for Mobical, CaDiCaL's own tester.

use super::api::Api;
use crate::base::{Cause, Claim, Failure, Kind};
use crate::harnesses::ffi::{
    CProgram, Condition, Expectation, Helper, Linkage, Step, Trace, Value,
};
use crate::harnesses::{Reproducer, sanitizer_flags};
use crate::sat::{Lit, Program, State, Verb};

const SOURCE: &str = env!("SQUALL_CADICAL_SOURCE");
const BUILD: &str = env!("SQUALL_CADICAL_BUILD");

const INCLUDES: &str = r#"#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "cadical.hpp"
#include "tracer.hpp""#;

const fn helper(name: &'static str, code: &'static str) -> Helper {
    Helper { name, code }
}

/// What the shim's statements may name, besides the solver `s`.
const HELPERS: &[Helper] = &[
    helper("r", "static long r;"),
    helper("Countdown", include_str!("shim/callbacks.hpp")),
    helper("Collector", include_str!("shim/callbacks.hpp")),
    helper("Propagator", include_str!("shim/propagator.hpp")),
    helper("terminator", "static Countdown terminator;"),
    helper("collector", "static Collector collector;"),
    helper("up", "static std::unique_ptr<Propagator> up;"),
    helper("lits", "static std::vector<int> lits;"),
    helper("new_tracer", "static CaDiCaL::Tracer *new_tracer() { return new CaDiCaL::Tracer; }"),
    helper(
        "model_falsifies",
        "static bool model_falsifies(CaDiCaL::Solver &s, const std::vector<std::vector<int>> &clauses) {
  const auto is_true = [&](int lit) { return s.val(std::abs(lit)) == lit; };
  const auto is_false = [&](const auto &clause) { return std::none_of(clause.begin(), clause.end(), is_true); };
  return s.status() == 10 && std::any_of(clauses.begin(), clauses.end(), is_false);
}",
    ),
    helper(
        "contains",
        "static bool contains(const std::vector<int> &all, const std::vector<int> &part) {
  return std::search(all.begin(), all.end(), part.begin(), part.end()) != all.end();
}",
    ),
];

/// What the shim's table has in place of a line that Mobical cannot express.
const NOT_IN_MOBICAL: &str = "?";

pub fn reproducers(program: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
    let mut steps = Trace::parse(recorded).steps;
    if let Some(failing) = failure.call.filter(|_| !failure.kind.is_death()) {
        let is_later = |step: &Step| matches!(step, Step::Begin(index) if *index > failing);
        steps.truncate(steps.iter().position(is_later).unwrap_or(steps.len()));
    }
    let reproducers = [cpp(program, failure, &steps), mobical(failure, &steps)];
    reproducers.into_iter().flatten().collect()
}

/// One call of a method of CaDiCaL.
struct MethodCall {
    cpp: String,
    /// Empty if a replay can do without the call.
    mobical: String,
}

impl MethodCall {
    fn of(step: &Step) -> Option<MethodCall> {
        let Step::Call(call) = step else { return None };
        let [
            _,
            Value::Integer(method),
            number,
            quoted_name @ Value::Text(name),
        ] = &call.arguments[..]
        else {
            return None;
        };
        let api = Api::without_log();
        let method = u32::try_from(*method).ok()?;
        let fill = |template: String, name: &str| {
            template
                .replace("ARG", &number.to_string())
                .replace("NAME", name)
        };
        Some(MethodCall {
            cpp: fill(
                api.squall_cadical_statement(method).ok()?,
                &quoted_name.to_string(),
            ),
            mobical: fill(
                api.squall_cadical_mobical(method).ok()?,
                &String::from_utf8_lossy(name),
            ),
        })
    }
}

/// The command that links `input` with the built-in CaDiCaL. That has edge counters, so it needs clang's hooks for them.
fn link_command(input: &str, output: &str) -> Vec<String> {
    let headers = format!("-I{SOURCE}/src");
    let library = format!("{BUILD}/libcadical.a");
    let flags = [
        "-std=c++17",
        "-stdlib=libc++",
        "-fsanitize-coverage=inline-8bit-counters",
    ];
    let words = [env!("SQUALL_CXX")]
        .into_iter()
        .chain(flags)
        .chain(sanitizer_flags());
    let files = [&headers, input, &library, "-o", output];
    words
        .map(String::from)
        .chain(files.map(String::from))
        .collect()
}

fn cpp(program: &Program, failure: &Failure, recorded: &[Step]) -> Option<Reproducer> {
    let statement = |code: &str| Step::Statement(code.into());
    let mut steps = vec![statement("auto s = std::make_unique<CaDiCaL::Solver>()")];
    let mut expectation = Expectation::of(failure);
    if matches!(failure.kind, Kind::InvalidProof | Kind::InvalidCore) {
        steps.push(statement(
            r#"/* CaDiCaL's own checkers stand in for Squall's. */ s->set("check", 1)"#,
        ));
        expectation = Expectation::Death;
    }
    // The statements for one of the program's calls share a line, and each option has its own.
    let mut shares_line = false;
    for step in recorded {
        shares_line |= matches!(step, Step::Begin(_));
        match (step, MethodCall::of(step), steps.last_mut()) {
            (_, Some(call), Some(Step::Statement(line))) if shares_line => {
                *line += &format!("; {}", call.cpp)
            }
            (_, Some(call), _) => steps.push(Step::Statement(call.cpp)),
            (Step::Begin(_) | Step::Observed(..), ..) => steps.push(step.clone()),
            _ => {}
        }
    }
    if let Expectation::SameReply { subject, .. } = expectation
        && let Some(condition) = failure_condition(program, failure)
    {
        steps.push(Step::Observed(subject, Condition::Code(condition)));
        expectation = Expectation::SameReply {
            subject,
            call: None,
        };
    }
    let linkage = Linkage::Linked {
        includes: INCLUDES,
        command: link_command("repro.cpp", "repro"),
    };
    let emitter = CProgram {
        file: "repro.cpp",
        helpers: HELPERS,
        ..CProgram::new(linkage)
    };
    emitter.emit(&Trace { steps }, expectation, failure.kind)
}

fn braces(lits: &[Lit]) -> String {
    let items = Vec::from_iter(lits.iter().map(Lit::to_string));
    format!("{{{}}}", items.join(", "))
}

/// A C++ condition that holds after the failing call while the failure is there. `None` if it is enough that the
/// solver's methods return what they did.
fn failure_condition(program: &Program, failure: &Failure) -> Option<String> {
    let index = failure.call?;
    let call = &program.calls[index];
    Some(match (failure.kind, &failure.cause) {
        (Kind::WrongSat | Kind::InvalidModel, _) => {
            let state = State::after(&program.calls[..index]);
            let assumed = state.assumptions.chunks(1).chain(state.constraint);
            let assumed = assumed.filter(|_| call.verb != Verb::Flip);
            let clauses = Vec::from_iter(state.clauses.iter().copied().chain(assumed).map(braces));
            let rows = clauses
                .chunks(6)
                .map(|row| format!("\n      {},", row.join(", ")));
            format!("model_falsifies(*s, {{{}\n  }})", String::from_iter(rows))
        }
        (_, Cause::BrokenPropagatorPromise { .. }) => "up->broken".into(),
        (_, Cause::FlipKeepsValue { lit }) => format!("r && s->val({}) == {lit}", lit.abs()),
        (_, Cause::ClaimDoesNotFollow { claim, clause }) => {
            let was_asked = |lit: &Lit| call.verb == Verb::Fixed && lit.abs() == call.arg().abs();
            match claim {
                Claim::Fixed if clause.iter().all(was_asked) => return None,
                Claim::Fixed => format!("contains(collector.units, {})", braces(clause)),
                Claim::Implied => format!("contains(lits, {})", braces(clause)),
                Claim::Learned => {
                    let ended = [&clause[..], &[0]].concat();
                    format!("contains(collector.clauses, {})", braces(&ended))
                }
            }
        }
        _ => return None,
    })
}

/// Mobical ignores recorded answers, so the solver's own checkers must show a failure that is no crash. They see
/// neither a wrong value nor a missing answer.
fn mobical(failure: &Failure, steps: &[Step]) -> Option<Reproducer> {
    let calls = steps.iter().filter_map(MethodCall::of);
    let mut lines = Vec::from_iter(
        calls
            .map(|call| call.mobical)
            .filter(|line| !line.is_empty()),
    );
    if matches!(failure.kind, Kind::WrongValue | Kind::Incomplete)
        || lines.iter().any(|line| line == NOT_IN_MOBICAL)
    {
        return None;
    }
    if !failure.kind.is_death() {
        lines.retain(|line| !line.starts_with("set check"));
        lines.insert(0, "set check 1".into());
    }
    lines.insert(0, "init".into());
    lines.push("reset".into());
    let numbered = (0..)
        .zip(lines)
        .map(|(number, line)| format!("{number} {line}\n"));
    let words = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
    Some(Reproducer {
        file: "repro.mobical".into(),
        text: numbered.collect(),
        commands: vec![
            words(&[
                "flock",
                &format!("{BUILD}/lock"),
                "ninja",
                "-C",
                BUILD,
                "mobical.o",
            ]),
            link_command(&format!("{BUILD}/mobical.o"), "mobical"),
            words(&["./mobical", "--do-not-enforce-contracts", "repro.mobical"]),
        ],
    })
}
