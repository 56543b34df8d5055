//! Turns a trace into a C program that makes the same calls, and fails for as long as the solver's failure shows.

use super::{Call, Functions, ReplyKind, Step, Trace, Value, Variable};
use crate::base::{Failure, Kind};
use crate::harnesses::{Library, Reproducer, c_compiler};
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
  if (!library) return puts(count == 2 ? dlerror() : "usage: repro LIBRARY"), 0;
#define LOAD(name) if (!(*(void **) &name = dlsym(library, #name))) return puts(dlerror()), 0
"#;

/// The words in a `Signature` that need no `typedef`.
const C_TYPE_WORDS: [&str; 11] = [
    "void", "const", "char", "bool", "int", "unsigned", "double", "size_t", "uint8_t", "int64_t",
    "uint64_t",
];

/// How long a reproducer waits before it takes the solver to hang.
const HANG_SECONDS: u32 = 10;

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
        Vec::from_iter(self.emit(&trace, Expectation::of(failure), failure.kind))
    }

    /// `None` if the trace holds nothing that would show the failure.
    pub fn emit(&self, trace: &Trace, expectation: Expectation, kind: Kind) -> Option<Reproducer> {
        let steps = steps_to_show(trace, expectation)?;
        let mut body = self.statements(&steps);
        if expectation == Expectation::Hang {
            body.insert_str(0, &format!("  alarm({HANG_SECONDS});\n"));
        }
        body += match expectation {
            Expectation::SameReply { .. } => "  return puts(\"the failure shows\"), 1;\n",
            _ => "  return puts(\"the failure does not show\"), 0;\n",
        };
        let helpers = self.helpers_for(&body);
        let mut run = vec!["./repro".to_string()];
        let (declarations, loads, build) = match &self.linkage {
            Linkage::Linked { includes, command } => {
                (format!("{includes}\n"), String::new(), command.clone())
            }
            Linkage::Loaded(functions) => {
                run.push(functions.library?.path.clone());
                let (declarations, loads) = declare_and_load(functions, &steps, &[&helpers, &body]);
                let build = compiler(&["-rdynamic", self.file, "-ldl", "-o", "repro"]);
                (declarations, loads, build)
            }
        };
        let usage = [shell_line(&build)?, shell_line(&run)?].join(" && ");
        let text = format!(
            "// Shows a solver's failure ({kind}): while it is there, this program dies or exits with status 1.\n\
             // {usage}\n{PRELUDE}\n{declarations}{helpers}\n\
             int main(int count, char **words) {{\n  \
             // A failed assertion may ask what to do.\n  \
             freopen(\"/dev/null\", \"r\", stdin);\n{loads}{body}}}\n"
        );
        Some(Reproducer {
            file: self.file.into(),
            text,
            commands: vec![build, run],
        })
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

/// A command as a shell would take it, fit to stand in a C comment.
fn shell_line(command: &[String]) -> Option<String> {
    let line = shlex::try_join(command.iter().map(String::as_str)).ok()?;
    Some(line.replace(char::is_control, "?"))
}
