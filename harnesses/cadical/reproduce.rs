//! Turns a recorded run into a C++ program and a Mobical trace.

use crate::base::{Failure, Kind};
use crate::harnesses::{Reproducer, sanitizer_flags};
use crate::sat::{Lit, Program, State, Verb};

const SOURCE: &str = env!("SQUALL_CADICAL_SOURCE");
const BUILD: &str = env!("SQUALL_CADICAL_BUILD");

/// What statements may name: the word that shows a use, the code that it needs, and its declaration.
const HELPERS: [(&str, &str, &str); 6] = [
    ("r = ", "", "long r;"),
    ("lits", "", "std::vector<int> lits;"),
    (
        "new_tracer",
        "",
        "const auto new_tracer = [] { return new CaDiCaL::Tracer; };",
    ),
    (
        "terminator",
        include_str!("shim/callbacks.hpp"),
        "Countdown terminator;",
    ),
    (
        "collector",
        include_str!("shim/callbacks.hpp"),
        "Collector collector;",
    ),
    (
        "up = ",
        include_str!("shim/propagator.hpp"),
        "std::unique_ptr<Propagator> up;",
    ),
];

const HEAD: &str = r#"#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include "cadical.hpp"
#include "tracer.hpp"
"#;

/// One call of the shim.
struct Step<'a> {
    /// The program's call that it belongs to.
    call: Option<usize>,
    statement: &'a str,
    mobical: &'a str,
    result: &'a str,
}

fn steps(recorded: &str) -> Vec<Step<'_>> {
    let (mut steps, mut call) = (Vec::<Step>::new(), None);
    for line in recorded.lines() {
        if let Some(index) = line.strip_prefix("@ ") {
            call = index.parse().ok();
        } else if let (Some(result), Some(last)) = (line.strip_prefix("= "), steps.last_mut()) {
            last.result = result;
        } else if let Some((statement, mobical)) = line.split_once('\t') {
            steps.push(Step {
                call,
                statement,
                mobical,
                result: "",
            });
        }
    }
    // These only informed the harness.
    steps.retain(|step| step.result.is_empty() || !step.statement.starts_with("r = s->get"));
    steps
}

pub fn reproducers(program: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
    let mut steps = steps(recorded);
    let died = failure.kind.is_death();
    steps.retain(|step| died || failure.call.is_none() || step.call <= failure.call);
    // None of the solver's own checkers sees the others.
    let replayed = mobical(died, &steps)
        .filter(|_| !matches!(failure.kind, Kind::WrongValue | Kind::Incomplete));
    [Some(cpp(program, failure, &steps)), replayed]
        .into_iter()
        .flatten()
        .collect()
}

/// The library has edge counters, so the link takes clang's hooks for them.
fn link(input: &str, output: &str) -> Vec<String> {
    let library = format!("{BUILD}/libcadical.a");
    let flags = [
        "-std=c++17",
        "-stdlib=libc++",
        "-fsanitize-coverage=inline-8bit-counters",
        "-I",
    ];
    let words = [
        &[env!("SQUALL_CXX")][..],
        &flags,
        &[&format!("{SOURCE}/src"), input, &library, "-o", output],
    ];
    words
        .concat()
        .into_iter()
        .map(String::from)
        .chain(sanitizer_flags().map(String::from))
        .collect()
}

fn braces(lits: &[Lit]) -> String {
    format!(
        "{{{}}}",
        Vec::from_iter(lits.iter().map(Lit::to_string)).join(", ")
    )
}

/// Code that tests the model against all that the failing call asked for.
fn model_test(program: &Program, call: usize) -> String {
    let mut state = State::default();
    program.calls[..call]
        .iter()
        .for_each(|call| state.step(call));
    let assumed = state
        .assumptions
        .chunks(1)
        .chain(state.constraint)
        .filter(|_| program.calls[call].verb != Verb::Flip);
    let clauses = Vec::from_iter(state.clauses.iter().copied().chain(assumed).map(braces));
    let rows = Vec::from_iter(
        clauses
            .chunks(6)
            .map(|row| format!("      {},\n", row.join(", "))),
    )
    .concat();
    format!(
        "  const std::vector<std::vector<int>> wanted = {{\n{rows}  }};\n  for (const auto &clause : wanted)\n    \
         if (s->status() == 10 && std::none_of(clause.begin(), clause.end(), [&](int l) {{ return s->val(l) == l; }}))\n      \
         return std::puts(\"the model falsifies a clause or an assumption\"), 1;\n"
    )
}

/// Whether the last call asked if a literal is fixed.
fn asked(steps: &[Step]) -> bool {
    steps
        .last()
        .is_some_and(|step| step.statement.starts_with("r = s->fixed"))
}

/// Code that ends `main` with status 1 if the failure shows.
fn ending(program: &Program, failure: &Failure, steps: &[Step]) -> String {
    let fail = |condition: &str, message: &str| {
        format!("  if ({condition}) return std::puts(\"{message}\"), 1;\n")
    };
    match (failure.kind, failure.call) {
        (Kind::WrongSat | Kind::InvalidModel, Some(call)) => model_test(program, call),
        (Kind::WrongUnsat, Some(call)) if program.calls[call].verb == Verb::Cubes => {
            fail("r == 20", "wrong unsat")
        }
        (Kind::WrongUnsat, _) => fail("s->status() == 20", "unsat, but the formula is satisfiable"),
        (Kind::Incomplete, _) => fail("s->status() == 0", "no answer, though no limit was hit"),
        (Kind::WrongValue, _) if failure.site.contains("propagator") => {
            fail("up->broken", "a promise is broken")
        }
        (Kind::WrongValue, _) if failure.site.contains("keeps its value") => fail(
            &format!("r && s->val({0}) == {0}", failure.actual),
            "flipped, but the value is the same",
        ),
        (Kind::WrongValue, _) if failure.site.contains("does not follow") && !asked(steps) => {
            let (said, claim) = match failure.actual.strip_suffix(" 0") {
                Some(lit) if failure.site.contains("implied") => ("lits", lit),
                Some(lit) if failure.site.contains("fixed") => ("collector.units", lit),
                _ => ("collector.clauses", failure.actual.as_str()),
            };
            let found = format!(
                "std::search({said}.begin(), {said}.end(), claim.begin(), claim.end()) != {said}.end()"
            );
            let test = fail(
                &found,
                "the solver claims what a model of the formula falsifies",
            );
            format!(
                "  const std::vector<int> claim = {{{}}};\n{test}",
                claim.replace(' ', ", ")
            )
        }
        (Kind::WrongValue, _) => match steps.last() {
            Some(last) if last.statement.starts_with("r = ") => {
                fail(&format!("r == {}", last.result), "wrong reply")
            }
            _ => String::new(),
        },
        _ => String::new(),
    }
}

fn cpp(program: &Program, failure: &Failure, steps: &[Step]) -> Reproducer {
    let mut body = String::new();
    if matches!(failure.kind, Kind::InvalidProof | Kind::InvalidCore) {
        body += "  s->set(\"check\", 1); // CaDiCaL's own checkers stand in for Squall's.\n";
    }
    for steps in steps.chunk_by(|one, next| one.call.is_some() && one.call == next.call) {
        body += &format!(
            "  {}\n",
            Vec::from_iter(steps.iter().map(|step| step.statement)).join(" ")
        );
    }
    body += &ending(program, failure, steps);
    let helpers = Vec::from_iter(HELPERS.iter().filter(|(word, ..)| body.contains(word)));
    let mut code = Vec::from_iter(
        helpers
            .iter()
            .map(|helper| helper.1)
            .filter(|code| !code.is_empty()),
    );
    code.dedup();
    let code = String::from_iter(code.iter().map(|code| format!("\n{code}")));
    let declared = String::from_iter(helpers.iter().map(|helper| format!("  {}\n", helper.2)));
    let build = link("repro.cpp", "repro");
    let line = shlex::try_join(build.iter().map(String::as_str)).unwrap_or_default();
    let solver = "auto s = std::make_unique<CaDiCaL::Solver>();";
    let text = format!(
        "// {line} && ./repro\n{HEAD}{code}\nint main() {{\n{declared}  {solver}\n{body}}}\n"
    );
    Reproducer {
        file: "repro.cpp".into(),
        text,
        commands: vec![build, vec!["./repro".into()]],
    }
}

/// Mobical ignores recorded answers, so the solver's own checkers must show a failure that is no crash.
fn mobical(died: bool, steps: &[Step]) -> Option<Reproducer> {
    let mut lines = Vec::from_iter(
        steps
            .iter()
            .map(|step| step.mobical)
            .filter(|line| !line.is_empty()),
    );
    if lines.contains(&"?") {
        return None;
    }
    if !died {
        lines.retain(|line| !line.starts_with("set check"));
        lines.insert(0, "set check 1");
    }
    let lines = [&["init"][..], &lines, &["reset"]].concat();
    let text = String::from_iter(
        lines
            .iter()
            .enumerate()
            .map(|(number, line)| format!("{number} {line}\n")),
    );
    let commands = vec![
        [
            "flock",
            &format!("{BUILD}/lock"),
            "ninja",
            "-C",
            BUILD,
            "mobical.o",
        ]
        .map(String::from)
        .to_vec(),
        link(&format!("{BUILD}/mobical.o"), "mobical"),
        ["./mobical", "--do-not-enforce-contracts", "repro.mobical"]
            .map(String::from)
            .to_vec(),
    ];
    Some(Reproducer {
        file: "repro.mobical".into(),
        text,
        commands,
    })
}
