//! Turns a trace into a C program that makes the same calls, and fails for as long as the solver's failure shows.

use super::{Call, Functions, Proof, ReplyKind, Step, Trace, Value, Variable, quoted};
use crate::base::{Failure, Kind};
use crate::harnesses::{Library, Reproducer, c_compiler, sanitizer_flags};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const PRELUDE: &str = include_str!("prelude.c.in");

const SAME_TEXT: Helper = Helper {
    name: "same_text",
    code: "// Prints what the solver says now, and compares it with what it said when it failed.
static bool same_text(const char *now, const char *then) {
  return now && puts(now) >= 0 && strcmp(now, then) == 0;
}",
};

const LOAD_LIBRARY: &str = r#"  void *library = count == 2 ? dlopen(words[1], RTLD_NOW) : NULL;
  if (!library) return printf("undecided: %s\n", count == 2 ? dlerror() : "name the solver's library as the argument"), 3;
#define LOAD(name) if (!(*(void **) &name = dlsym(library, #name))) return printf("undecided: %s\n", dlerror()), 3
"#;

/// The words in a `Signature` that need no `typedef`.
const C_TYPE_WORDS: [&str; 11] = [
    "void", "const", "char", "bool", "int", "unsigned", "double", "size_t", "uint8_t", "int64_t",
    "uint64_t",
];

/// How long a reproducer waits before it takes the solver to hang.
const HANG_SECONDS: u32 = 10;

/// A reproducer prints no more than this of the evidence against a reply.
const MAX_EVIDENCE_LINES: usize = 30;

/// Calls of one function that give no result share a line, up to this many.
const CALLS_PER_LINE: usize = 6;

/// How a reproducer tells that the failure shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expectation {
    /// The solver ends the process.
    Death,
    /// The solver does not return.
    Hang,
    /// The solver gives the same reply to this call of the program, or else to the last call with such a reply.
    SameReply {
        subject: ReplyKind,
        call: Option<usize>,
    },
}

impl Expectation {
    pub fn of(failure: &Failure) -> Expectation {
        let subject = match failure.kind {
            Kind::WrongUnsat | Kind::WrongSat | Kind::Incomplete => ReplyKind::Answer,
            Kind::InvalidModel => ReplyKind::Model,
            Kind::InvalidCore => ReplyKind::Core,
            Kind::WrongValue => ReplyKind::Value,
            Kind::InvalidProof => ReplyKind::Proof,
            Kind::UnexpectedError => ReplyKind::Error,
            Kind::Hang => return Expectation::Hang,
            _ => return Expectation::Death,
        };
        Expectation::SameReply {
            subject,
            call: failure.call,
        }
    }
}

/// Code that a reproducer gets, ahead of `main`, if it uses the name.
#[derive(Clone, Copy)]
pub struct Helper {
    pub name: &'static str,
    pub code: &'static str,
}

/// How a reproducer reaches the solver.
#[derive(Clone)]
pub enum Linkage {
    /// It includes the solver's headers, and `command` builds `repro` from it.
    Linked {
        /// Lines such as `#include <z3.h>`.
        includes: &'static str,
        command: Vec<String>,
    },
    /// It declares the functions itself, and loads the library that its argument names. So it needs no header.
    Loaded(Functions),
}

impl Linkage {
    /// Links against a shared library, with the headers in the folder `headers` or else the system's.
    pub fn shared(library: &Library, includes: &'static str, headers: Option<&Path>) -> Linkage {
        let mut command = compiler(&["-g", "repro.c", "-o", "repro"]);
        command.extend(headers.map(|headers| format!("-I{}", headers.display())));
        match library.folder() {
            Some(folder) => command.extend([
                library.path.clone(),
                "-Xlinker".into(),
                format!("-rpath={}", folder.display()),
            ]),
            None => command.push(format!("-l:{}", library.path)),
        }
        Linkage::Linked { includes, command }
    }
}

/// What the reproducers of one solver have in common.
#[derive(Clone)]
pub struct CProgram {
    pub file: &'static str,
    pub linkage: Linkage,
    /// A helper may use those before it.
    pub helpers: &'static [Helper],
    /// How the names of functions start that change nothing. A call of one is left out unless its result is used.
    pub accessors: &'static [&'static str],
}

impl CProgram {
    pub fn new(linkage: Linkage) -> CProgram {
        CProgram {
            file: "repro.c",
            linkage,
            helpers: &[],
            accessors: &[],
        }
    }

    /// The reproducers for `Harness::reproducers`, from what a `Session` recorded.
    pub fn reproducers(&self, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let trace = Trace::parse(recorded);
        Vec::from_iter(self.emit(&trace, Expectation::of(failure), failure))
    }

    /// `None` if the trace holds nothing that would show the failure.
    pub fn emit(
        &self,
        trace: &Trace,
        expectation: Expectation,
        failure: &Failure,
    ) -> Option<Reproducer> {
        let mut steps = steps_to_show(trace, expectation)?;
        let mut body = self.statements(&steps);
        if expectation == Expectation::Hang {
            body.insert_str(0, &format!("  alarm({HANG_SECONDS});\n"));
        }
        let mut evaluation = String::new();
        if let Expectation::SameReply { .. } = expectation {
            body += &evidence(failure);
            if let Some(proof) = &trace.proof {
                evaluation = self.evaluation(proof);
                steps.extend(&proof.steps);
                body += "  evaluate_witness();\n";
            }
            body += "  return puts(\"the failure shows\"), 1;\n";
        } else {
            body += "  return puts(\"the failure does not show\"), 0;\n";
        }
        let helpers = self.helpers_for(&(evaluation.clone() + &body));
        let mut run = vec!["./repro".to_string()];
        let (declarations, loads, build, usage) = match &self.linkage {
            Linkage::Linked { includes, command } => {
                let usage = vec![portable_link(self.file, command), "./repro".into()];
                (
                    format!("{includes}\n"),
                    String::new(),
                    command.clone(),
                    usage,
                )
            }
            Linkage::Loaded(functions) => {
                run.push(functions.library?.path.clone());
                let code = [&*helpers, &evaluation, &body];
                let (declarations, loads) = declare_and_load(functions, &steps, &code);
                let arguments = ["-rdynamic", self.file, "-ldl", "-o", "repro"];
                let words = ["cc"].into_iter().chain(sanitizer_flags()).chain(arguments);
                let usage = vec![
                    Vec::from_iter(words).join(" "),
                    r#"./repro "$LIBRARY""#.into(),
                ];
                (declarations, loads, compiler(&arguments), usage)
            }
        };
        let variables = match self.linkage {
            Linkage::Linked { .. } => {
                "HEADERS is the folder of the solver's headers, and LIBRARY is its static or shared library."
            }
            Linkage::Loaded(_) => {
                "LIBRARY is the solver's shared library. The status is 3 if that cannot be loaded."
            }
        };
        let text = format!(
            "// Shows a solver's failure ({}): while it is there, this program dies or exits with status 1.\n\
             // {}\n// {variables}\n{PRELUDE}\n{declarations}{helpers}{evaluation}\n\
             int main(int count, char **words) {{\n  \
             // A failed assertion may ask what to do.\n  \
             freopen(\"/dev/null\", \"r\", stdin);\n  \
             setvbuf(stdout, NULL, _IONBF, 0);\n{loads}{body}}}\n",
            failure.kind,
            usage.join(" && "),
        );
        Some(Reproducer {
            file: self.file.into(),
            text,
            commands: vec![build, run],
            usage,
        })
    }

    /// The function that makes the proof's calls, and prints what the solver says of each assertion.
    fn evaluation(&self, proof: &Proof) -> String {
        let mut assertions = proof.assertions.iter();
        let mut steps = Vec::new();
        for step in &proof.steps {
            steps.push(Step::Statement(match step {
                Step::Observed(ReplyKind::Answer, condition) => {
                    format!("if (!({condition})) return (void) puts(\"The solver no longer accepts the witness.\")")
                }
                // The condition prints the value.
                Step::Observed(ReplyKind::Value, condition) => match assertions.next() {
                    Some(text) => format!("printf(\"%s is \", {}), {condition}", quoted(text.as_bytes())),
                    None => continue,
                },
                Step::Observed(..) => continue,
                _ => {
                    steps.push(step.clone());
                    continue;
                }
            }));
        }
        format!(
            "\n// Fixes the symbols to the witness in a new solver, and has that evaluate the assertions.\n\
             static void evaluate_witness(void) {{\n{}  puts({});\n}}\n",
            self.statements(&Vec::from_iter(&steps)),
            quoted(proof.about.as_bytes())
        )
    }

    /// Writes the steps as C. It goes backwards, so that it knows which results are used.
    fn statements(&self, steps: &[&Step]) -> String {
        let mut used = FxHashSet::<String>::default();
        let mut statements: Vec<Statement> = Vec::new();
        let mut is_last_call = true;
        for step in steps.iter().rev() {
            let is_used = |variable: &&Variable| used.contains(&name(variable));
            let mut repeats = None;
            let code = match step {
                Step::Begin(_) => String::new(),
                Step::Call(Call {
                    function,
                    arguments,
                    result,
                }) => {
                    // The last call stays, since it may be the one that died.
                    let may_go = !std::mem::take(&mut is_last_call)
                        && self
                            .accessors
                            .iter()
                            .any(|start| function.starts_with(start));
                    let call = format!("{function}({})", Value::list(arguments));
                    match result.as_ref().filter(is_used) {
                        Some(variable) => format!("{} = {call}", declarator(variable)),
                        None if may_go && result.is_some() => continue,
                        None => {
                            repeats = Some(function.as_str());
                            call
                        }
                    }
                }
                Step::Declare(variable, _) if !is_used(&variable) => continue,
                Step::Declare(variable, Value::Array { items, .. }) => {
                    format!("{}[] = {}", declarator(variable), Value::initializer(items))
                }
                Step::Declare(variable, value) => format!("{} = {value}", declarator(variable)),
                Step::Statement(code) => code.clone(),
                Step::Observed(_, condition) => format!("EXPECT({condition})"),
            };
            used.extend(
                words(&code)
                    .filter(|word| word.starts_with('v'))
                    .map(String::from),
            );
            statements.push(Statement { code, repeats });
        }
        statements.reverse();
        statements
            .chunk_by(|one, next| one.repeats.is_some() && one.repeats == next.repeats)
            .flat_map(|run| run.chunks(CALLS_PER_LINE))
            .map(|line| {
                Vec::from_iter(line.iter().map(|statement| statement.code.as_str())).join("; ")
            })
            .filter(|line| !line.is_empty())
            .map(|line| format!("  {line};\n"))
            .collect()
    }

    fn helpers_for(&self, body: &str) -> String {
        let mut used: FxHashSet<&str> = words(body).collect();
        let mut code = String::new();
        for helper in self.helpers.iter().rev().chain([&SAME_TEXT]) {
            if used.contains(helper.name) && !code.contains(helper.code) {
                used.extend(words(helper.code));
                code.insert_str(0, &format!("\n{}\n", helper.code));
            }
        }
        code
    }
}

struct Statement<'a> {
    code: String,
    /// The function, if this is a call whose result is not kept.
    repeats: Option<&'a str>,
}

/// The steps up to where the failure shows. Of the observations, only the answers and the failing reply stay.
fn steps_to_show(trace: &Trace, expectation: Expectation) -> Option<Vec<&Step>> {
    // Each step with the index of the program's call that it belongs to. Setting up counts as part of the first.
    let steps = Vec::from_iter(trace.steps.iter().scan(0, |call, step| {
        if let Step::Begin(index) = step {
            *call = *index;
        }
        Some((*call, step))
    }));
    let mut end = steps.len().checked_sub(1)?;
    let mut failing = None;
    if let Expectation::SameReply { subject, call } = expectation {
        let last_about = |wanted: Option<ReplyKind>| {
            steps.iter().rposition(|&(index, step)| {
                call.is_none_or(|call| call == index)
                    && matches!(step, Step::Observed(own, _) if wanted.is_none_or(|wanted| wanted == *own))
            })
        };
        // A reply can be wrong by what it lacks, as an empty model is. Then all else that the call gave must repeat.
        let compared = match last_about(Some(subject)) {
            None if subject != ReplyKind::Error => None,
            _ => Some(subject),
        };
        end = last_about(compared)?;
        failing = Some((steps[end].0, compared));
    }
    let stays = |&(position, &(index, step)): &(usize, &(usize, &Step))| match step {
        Step::Observed(ReplyKind::Answer, _) => true,
        // A harness may have worked around the earlier errors.
        Step::Observed(ReplyKind::Error, _) => failing.is_some() && position == end,
        Step::Observed(subject, _) => failing.is_some_and(|(call, compared)| {
            call == index && compared.is_none_or(|compared| compared == *subject)
        }),
        _ => true,
    };
    let kept = steps[..=end].iter().enumerate().filter(stays);
    Some(kept.map(|(_, &(_, step))| step).collect())
}

/// What stands in for the solver's header, and the statements that load the functions which `code` uses.
fn declare_and_load(functions: &Functions, steps: &[&Step], code: &[&str]) -> (String, String) {
    let used: FxHashSet<&str> = code.iter().flat_map(|code| words(code)).collect();
    let mut types = BTreeSet::<String>::new();
    let mut pointers = String::new();
    let mut loads = String::from(LOAD_LIBRARY);
    for declaration in functions.declarations {
        let name = declaration.name;
        let signature = (declaration.signature)();
        let is_called = used.contains(name);
        for c_type in signature.parameters.iter().chain([&signature.result]) {
            let needed =
                |word: &&str| !C_TYPE_WORDS.contains(word) && (is_called || used.contains(word));
            types.extend(words(c_type).filter(needed).map(String::from));
        }
        if is_called {
            // The library would take an exported pointer for its own function.
            pointers += &format!("static {};\n", signature.pointer(name));
            loads += &format!("  LOAD({name});\n");
        }
    }
    let mut enumerators = BTreeMap::new();
    for step in steps {
        let Step::Call(call) = step else { continue };
        for argument in &call.arguments {
            if let Value::Enumerator { name, value } = argument {
                enumerators.insert(name, value);
            }
        }
    }
    let mut declarations = String::from("#include <dlfcn.h>\n");
    declarations.extend(types.iter().map(|name| format!("typedef void *{name};\n")));
    declarations.extend(
        enumerators
            .iter()
            .map(|(name, value)| format!("#define {name} {value}\n")),
    );
    (declarations + &pointers, loads)
}

fn name(variable: &Variable) -> String {
    Value::Variable(variable.number).to_string()
}

fn declarator(variable: &Variable) -> String {
    let space = if variable.c_type.ends_with('*') {
        ""
    } else {
        " "
    };
    format!("{}{space}{}", variable.c_type, name(variable))
}

/// The identifiers and numbers in C code.
fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

fn compiler(arguments: &[&str]) -> Vec<String> {
    let command = c_compiler().into_iter().chain(arguments.iter().copied());
    command.map(String::from).collect()
}

/// The statements that print Squall's evidence against a reply, such as the assertion that a model makes false.
fn evidence(failure: &Failure) -> String {
    let heading = format!("Expected {}, and got {}.", failure.expected, failure.actual);
    let heading = Some(heading).filter(|_| !failure.expected.is_empty());
    let lines = heading
        .iter()
        .map(String::as_str)
        .chain(failure.detail.lines());
    let print = |line: &str| format!("  puts({});\n", quoted(line.as_bytes()));
    lines.take(MAX_EVIDENCE_LINES).map(print).collect()
}

/// A shell line that builds `file` against anyone's build of the solver. Of `command` it keeps the flags that hold no path.
fn portable_link(file: &str, command: &[String]) -> String {
    let flags = |starts: &[&str]| {
        let is_kept = |word: &&String| starts.iter().any(|start| word.starts_with(start));
        let kept = command
            .iter()
            .filter(|word| !word.starts_with("-l:"))
            .filter(is_kept);
        String::from_iter(kept.map(|word| format!(" {word}")))
    };
    let source = match file.ends_with(".c") {
        true => format!("-x c {file} -x none"),
        false => file.into(),
    };
    let library = match command.iter().any(|word| word == "-Wl,--whole-archive") {
        true => r#"-Wl,--whole-archive "$LIBRARY" -Wl,--no-whole-archive"#,
        false => r#""$LIBRARY""#,
    };
    format!(
        r#"${{CXX:-c++}} -g{} -I"$HEADERS" {source} {library}{} -Wl,-rpath,"$(dirname "$LIBRARY")" -o repro"#,
        flags(&["-std=", "-fsanitize="]),
        flags(&["-l", "-pthread"])
    )
}
