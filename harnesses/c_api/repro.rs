//! Turns a recorded session into a C program that loads the library, makes the same calls, and fails while the
//! solver dies or says the same again.

use crate::base::{Failure, Kind};
use crate::harnesses::{Library, Reproducer, c_compiler};

/// `functions` and `helpers` are names, each with the C that a use of it needs.
pub fn reproducer(
    library: &Library,
    functions: &[(&str, &str)],
    helpers: &[(&str, &str)],
    failure: &Failure,
    recorded: &str,
) -> Reproducer {
    let body = statements(failure, recorded);
    let used = |(name, _): &&(&str, &str)| body.contains(name);
    let code = String::from_iter(
        functions
            .iter()
            .chain(helpers)
            .filter(used)
            .map(|(_, code)| format!("{code}\n")),
    );
    let loads = String::from_iter(
        functions
            .iter()
            .filter(used)
            .map(|(name, _)| format!("  LOAD({name});\n")),
    );
    let frame = include_str!("repro.c.in").replace("@KIND@", &failure.kind.to_string());
    let build = [
        c_compiler(),
        vec!["-rdynamic", "repro.c", "-ldl", "-o", "repro"],
    ]
    .concat();
    let frame = frame.replace("@BUILD@", &build.join(" "));
    let commands = [build, vec!["./repro", &library.path]];
    Reproducer {
        file: "repro.c".into(),
        text: frame
            .replace("@HELPERS@", &code)
            .replace("@BODY@", &(loads + &body)),
        commands: commands
            .iter()
            .map(|words| words.iter().map(|word| word.to_string()).collect())
            .collect(),
    }
}

/// A line for each of the program's calls, up to the one that failed.
fn statements(failure: &Failure, recorded: &str) -> String {
    let died = failure.kind.is_death();
    // A wrong answer stays wrong whatever comes with it.
    let details = !died && !matches!(failure.kind, Kind::WrongSat | Kind::WrongUnsat);
    let (mut lines, mut failing) = (vec![Vec::<String>::new()], false);
    // A line without its end was cut short.
    for line in recorded
        .split_inclusive('\n')
        .filter_map(|line| line.strip_suffix('\n'))
    {
        let last = lines.len() - 1;
        match line.split_at_checked(1) {
            Some(("#", _)) if failing => break,
            Some(("#", index)) => {
                failing = !died && index.parse().ok() == failure.call;
                lines.push(Vec::new());
            }
            Some(("?", _)) if !(failing && details) => {}
            Some(("!" | "?", condition)) => {
                let expression = if condition.contains('@') {
                    lines[last].pop()
                } else {
                    None
                };
                lines[last].push(format!(
                    "SAME({})",
                    condition.replace('@', &expression.unwrap_or_default())
                ));
            }
            _ => lines[last].push(line.into()),
        }
    }
    let start = if failure.kind == Kind::Hang {
        "  alarm(10);\n"
    } else {
        ""
    };
    let rows = lines
        .iter()
        .flat_map(|line| line.chunks(6))
        .map(|row| format!("  {};\n", row.join("; ")));
    let end = if died {
        "puts(\"the failure does not show\"), 0"
    } else {
        "puts(\"the failure shows\"), 1"
    };
    format!("{start}{}  return {end};\n", String::from_iter(rows))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Evidence;

    #[test]
    fn a_reproducer_ends_at_the_failure_and_compares_only_what_failed() {
        let recorded = "#0\nsolve(s)\n!@ == 10\nval(s, 1)\n?@ == 1\n#1\nadd(s, 0)\n#2\nsol";
        let body = |kind| {
            statements(
                &Failure {
                    call: Some(0),
                    ..Failure::new(kind, Evidence::Proved, "")
                },
                recorded,
            )
        };
        assert!(body(Kind::WrongSat).starts_with("  SAME(solve(s) == 10); val(s, 1);\n  return"));
        assert!(
            body(Kind::InvalidModel)
                .starts_with("  SAME(solve(s) == 10); SAME(val(s, 1) == 1);\n  return")
        );
        assert!(body(Kind::Crash).ends_with(
            "val(s, 1);\n  add(s, 0);\n  return puts(\"the failure does not show\"), 0;\n"
        ));
    }
}
