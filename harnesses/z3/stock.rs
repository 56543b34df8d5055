//! Writes a program for Z3's own binary, with a command in place of each of Squall's comments that has one.

use super::inspect;
use crate::base::Profile;
use crate::harnesses::{BinaryInvocation, Library, SameBuild};
use crate::smt::print::{self, setting};
use crate::smt::reproducer::with_old_spellings;
use crate::smt::{Call, Engine, Feature, Head, Op, Program, Tactic, Value, rewrite};

pub fn stock(program: &Program, profile: &Profile, library: Option<&Library>) -> BinaryInvocation {
    let stock = BinaryInvocation::new("z3", library);
    let script = inspect::last_script(program, profile);
    let has_no_command = |call: &Call| match call {
        Call::Inspect { .. } => script.is_none(),
        _ => matches!(
            call,
            Call::Substitute { .. } | Call::Cubes(_) | Call::Translate
        ),
    };
    BinaryInvocation {
        needs_api: program.calls.iter().any(has_no_command),
        is_script: script.is_some(),
        text: Some(script.unwrap_or_else(|| text(program, profile))),
        same_build: stock.same_build.clone().or(Some(SameBuild::FrontEnd)),
        ..stock
    }
}

fn text(program: &Program, profile: &Profile) -> String {
    let mut program = program.clone();
    while let Some(without) = without_a_divisible(&program) {
        program = without;
    }
    use_commands_for_checks(&mut program);
    let engine = &program.setup.engine;
    let mut lines: Vec<String> = Vec::new();
    for line in print::program(&program).lines() {
        let directive = |name: &str| line.strip_prefix("; squall ")?.strip_prefix(name);
        if let Some(lists) = directive("consequences ") {
            lines.push(format!("(get-consequences {lists})"));
        } else if let Some((flags, simplify)) = directive("flipped ").zip(lines.last_mut()) {
            simplify.pop();
            *simplify += &format!("{})", flipped_settings(flags, profile));
        } else if let (Engine::Tactic(tactic), "(check-sat)") = (engine, line) {
            lines.push(format!("(check-sat-using {})", print::tactic(tactic)));
        } else {
            lines.push(line.into());
        }
        if line.starts_with("(set-logic ") {
            lines.extend(engine_command(&program));
        }
    }
    let text = lines.join("\n") + "\n";
    match profile.supports(Feature::Unicode) {
        true => text,
        false => with_old_spellings(&text),
    }
}

/// The program with `mod` in place of one `divisible`, which Z3's parser knows only in its strict mode.
fn without_a_divisible(program: &Program) -> Option<Program> {
    let is_fixed = rewrite::axioms(program);
    let used = program.used();
    let (id, divisor) = program.term_ids().find_map(|id| match program[id].head {
        Head::Op(Op::Divisible, [divisor, _]) => {
            let index = id.0 as usize;
            (used[index] && !is_fixed[index]).then_some((id, divisor))
        }
        _ => None,
    })?;
    let mut program = program.clone();
    let dividend = program[id].operands[0];
    let divisor = program.literal(Value::Int(divisor.into()))?;
    let remainder = program.apply(Op::Mod, &[dividend, divisor])?;
    let zero = program.literal(Value::Int(0.into()))?;
    let equation = program.apply(Op::Eq, &[remainder, zero])?;
    rewrite::replace(&program, &[(id, equation)])
}

/// `apply` only prints subgoals, where the harness solves them, and `check-sat-using` takes no assumptions.
fn use_commands_for_checks(program: &mut Program) {
    for call in &mut program.calls {
        if let Call::Apply(tactic) = call {
            let steps = vec![tactic.clone(), Tactic::Named("smt".into())];
            *call = Call::CheckUsing(Tactic::Then(steps));
        }
    }
    if let Engine::Tactic(_) = program.setup.engine
        && let Some(last) = program.calls.iter().rposition(Call::is_check)
        && let Call::Check { assumptions, core } = &mut program.calls[last]
    {
        let tracked = *core;
        let terms = std::mem::take(assumptions).into_iter();
        let assertions = terms.map(|term| Call::Assert { term, tracked });
        program.calls.splice(last..last, assertions);
    }
}

/// The command that gives the binary the program's kind of solver object.
fn engine_command(program: &Program) -> Option<String> {
    let optimizes = |call: &Call| matches!(call, Call::Objective { .. } | Call::Soft { .. });
    Some(match &program.setup.engine {
        Engine::Simple => "(set-option :combined_solver.ignore_solver1 true)".into(),
        Engine::Simplifiers(names) => match &names[..] {
            [] => return None,
            [name] => format!("(set-simplifier {name})"),
            _ => format!("(set-simplifier (then {}))", names.join(" ")),
        },
        Engine::Optimize if !program.calls.iter().any(optimizes) => "(assert-soft true)".into(),
        _ => return None,
    })
}

/// The settings of `simplify` that give these flags the opposite of their defaults.
fn flipped_settings(flags: &str, profile: &Profile) -> String {
    let flipped = |name: &str| {
        let option = profile.option(&format!("rewriter.{name}"));
        let default = option.is_some_and(|option| option.default == "true");
        format!(" {}", setting(name, &(!default).to_string()))
    };
    flags.split(' ').map(flipped).collect()
}

#[cfg(all(test, feature = "z3"))]
mod tests {
    use super::*;
    use crate::smt::Smt;
    use crate::testing::{parse, z3};
    use std::process::Command;

    #[test]
    fn a_released_binary_runs_every_engine_and_call_that_has_a_command() {
        let binary = concat!(env!("SQUALL_CACHE_DIR"), "/tools/reference/bin/z3");
        let file = tempfile::NamedTempFile::new().unwrap();
        let profile = z3().target.profile;
        for (setup, calls, command) in [
            ("engine simple", "(check-sat)", "ignore_solver1"),
            ("engine optimize", "(check-sat)", "(assert-soft"),
            (
                "engine simplifiers solve-eqs simplify",
                "(check-sat)",
                "(then solve-eqs simplify)",
            ),
            (
                "engine tactic (then simplify smt)",
                "(check-sat-assuming (p))",
                "(check-sat-using",
            ),
            ("through-text", "(apply simplify)", "(then simplify smt)"),
            (
                "through-text",
                "(get-consequences (p) (x))",
                "(get-consequences (p) (x))",
            ),
            (
                "through-text",
                "(check-sat)(simplify x :som true)",
                "(simplify x :som true)",
            ),
        ] {
            let program = parse::<Smt>(&format!(
                "; squall version 1\n; squall {setup}\n(declare-const p Bool)(declare-const x Int)\
                 (assert ((_ divisible 3) x)){calls}"
            ));
            let stock = stock(&program, &profile, None);
            let text = stock.text.unwrap();
            assert!(text.contains(command) && !stock.needs_api, "{text}");
            std::fs::write(&file, &text).unwrap();
            let ran = Command::new(binary)
                .arg("-smt2")
                .arg(file.path())
                .output()
                .unwrap();
            assert!(
                ran.status.success() && ran.stdout.starts_with(b"sat\n"),
                "{text}{ran:?}"
            );
        }
        let moved = parse::<Smt>("; squall version 1\n; squall translate\n(check-sat)");
        assert!(stock(&moved, &profile, None).needs_api);
    }
}
