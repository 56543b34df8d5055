//! Turns the trace of a run into `repro.cpp` and `repro.mobical`. The trace holds calls of the shim, whose table gives
//! each as a C++ statement and as a line for Mobical, CaDiCaL's own tester.

use super::api::Api;
use crate::base::{Cause, Claim, Failure, Kind};
use crate::harnesses::ffi::{
    CProgram, Condition, Expectation, Helper, Linkage, Proof, Step, Trace, Value,
};
use crate::harnesses::stock::long_flags;
use crate::harnesses::{BinaryInvocation, Reproducer, SameBuild, sanitizer_flags};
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
    helper("Stopper", include_str!("shim/callbacks.hpp")),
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
  const auto clause = s.status() == 10 ? std::find_if(clauses.begin(), clauses.end(), is_false) : clauses.end();
  if (clause == clauses.end()) return false;
  printf(\"CaDiCaL's own values make this clause false:\");
  for (int lit : *clause) printf(\" %d\", lit);
  return puts(\" 0\"), true;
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
    let Trace { mut steps, proof } = Trace::parse(recorded);
    if let Some(failing) = failure.call.filter(|_| !failure.kind.is_death()) {
        let is_later = |step: &Step| matches!(step, Step::Begin(index) if *index > failing);
        steps.truncate(steps.iter().position(is_later).unwrap_or(steps.len()));
    }
    let reproducers = [
        cpp(program, failure, &steps, proof),
        mobical(failure, &steps),
    ];
    reproducers.into_iter().flatten().collect()
}

/// CaDiCaL's own binary is one more source file beside the built-in library.
pub fn stock(program: &Program) -> BinaryInvocation {
    let stock = BinaryInvocation {
        same_build: Some(SameBuild::Build(build_program("cadical"))),
        ..BinaryInvocation::new("cadical", None)
    };
    stock.on_dimacs(program, long_flags(program))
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

/// The command that links `input` with the built-in CaDiCaL, under the defines that its headers were built with.
fn link_command(input: &str, output: &str) -> Vec<String> {
    let headers = format!("-I{SOURCE}/src");
    let library = format!("{BUILD}/libcadical.a");
    let flags = [
        "-std=c++17",
        "-stdlib=libc++",
        "-g",
        "-DNBUILD",
        "-DNCLOSEFROM",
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

/// The commands that build one of CaDiCaL's two programs. Its object is compiled once, in the library's build folder.
fn build_program(name: &str) -> Vec<Vec<String>> {
    let object = format!("{name}.o");
    let compile = [
        "flock",
        &format!("{BUILD}/lock"),
        "ninja",
        "-C",
        BUILD,
        &object,
    ]
    .map(String::from);
    let mut link = link_command(&format!("{BUILD}/{object}"), name);
    // The edge counters need two hooks. Those in clang's runtime come with a handler that turns a crash into an exit
    // status, so a harmless function of CaDiCaL's stands in for both.
    if sanitizer_flags().next().is_none() {
        let hooks = ["8bit_counters_init", "pcs_init"];
        link.extend(
            hooks.map(|hook| format!("-Wl,--defsym=__sanitizer_cov_{hook}=ccadical_signature")),
        );
        link.push("-Wl,--undefined=ccadical_signature".into());
    }
    vec![compile.into(), link]
}

/// The recorded calls as C++ statements on a new solver. Those for one of the program's calls share a line.
fn statements(recorded: &[Step]) -> Vec<Step> {
    let mut steps = vec![Step::Statement(
        "auto s = std::make_unique<CaDiCaL::Solver>()".into(),
    )];
    // Each option has a line of its own.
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
    steps
}

fn cpp(
    program: &Program,
    failure: &Failure,
    recorded: &[Step],
    mut proof: Option<Proof>,
) -> Option<Reproducer> {
    let mut steps = statements(recorded);
    if let Some(proof) = &mut proof {
        proof.steps = statements(&proof.steps);
    }
    let mut expectation = Expectation::of(failure);
    if matches!(failure.kind, Kind::InvalidProof | Kind::InvalidCore) {
        let check = r#"/* CaDiCaL's own checkers stand in for Squall's. */ s->set("check", 1)"#;
        steps.insert(1, Step::Statement(check.into()));
        expectation = Expectation::Death;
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
    emitter.emit(&Trace { steps, proof }, expectation, failure)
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
    let mut commands = build_program("mobical");
    commands.push(
        ["./mobical", "--do-not-enforce-contracts", "repro.mobical"]
            .map(String::from)
            .into(),
    );
    Some(Reproducer {
        file: "repro.mobical".into(),
        text: numbered.collect(),
        commands,
        usage: vec![r#""$MOBICAL" --do-not-enforce-contracts repro.mobical"#.into()],
    })
}
