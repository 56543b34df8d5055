//! Describes a solver's stock binary, which is the program that its users and maintainers run on text.

use super::Library;
use std::path::PathBuf;

/// How the stock binary would be given one program.
#[derive(Clone, Debug, Default)]
pub struct BinaryInvocation {
    /// The binary's usual name.
    pub name: &'static str,
    /// What stands between the name and the input's path.
    pub flags: Vec<String>,
    /// The input, if the binary does not read the program as Squall prints it.
    pub text: Option<String>,
    /// Whether `text` is the script of an inspection, which no reduction of the program has looked into.
    pub is_script: bool,
    /// Whether the program makes a call that the binary has no way to make.
    pub needs_api: bool,
    /// A way to run the very code of the target as that binary.
    pub same_build: Option<SameBuild>,
}

#[derive(Clone, Debug)]
pub enum SameBuild {
    /// The binary that came with the target's library.
    Binary(PathBuf),
    /// Commands that make the binary from the built-in solver, in the current folder.
    #[cfg_attr(not(feature = "cadical"), expect(dead_code))]
    Build(Vec<Vec<String>>),
    /// The harness runs `Demonstrator::script` on the binary's own command interpreter.
    FrontEnd,
}

impl BinaryInvocation {
    /// A binary that reads programs as they are printed. `library` is the target's, if it was loaded.
    pub fn new(name: &'static str, library: Option<&Library>) -> BinaryInvocation {
        // These are the layouts of a build folder, an installation and a Python wheel.
        let places = [".", "../bin", "../../bin"];
        let folder = library.and_then(Library::folder);
        let mut paths = folder
            .into_iter()
            .flat_map(|folder| places.map(|place| folder.join(place).join(name)));
        BinaryInvocation {
            name,
            same_build: paths.find(|path| path.is_file()).map(SameBuild::Binary),
            ..BinaryInvocation::default()
        }
    }

    /// For a binary that reads one DIMACS or QDIMACS formula, and takes these flags.
    pub fn on_dimacs(self, program: &crate::sat::Program, flags: Vec<String>) -> BinaryInvocation {
        use crate::base::Family;
        BinaryInvocation {
            flags,
            needs_api: crate::sat::Sat::extension(program) == "trace",
            ..self
        }
    }
}

/// The program's named configuration and its options, as the flags of CaDiCaL and Kissat.
#[allow(dead_code, reason = "only built-in solvers spell their options so")]
pub fn long_flags(program: &crate::sat::Program) -> Vec<String> {
    const CONFIGURATIONS: [&str; 4] = ["default", "plain", "sat", "unsat"];
    let mut calls = program.calls.iter();
    let configure = calls.find(|call| call.verb == crate::sat::Verb::Configure);
    let configuration = configure.and_then(|call| CONFIGURATIONS.get(call.arg() as usize));
    let options = program.options.iter();
    let options = options.map(|(name, value)| format!("--{name}={value}"));
    // The harnesses, too, apply the configuration last, so that it overrides the options.
    options
        .chain(configuration.map(|name| format!("--{name}")))
        .collect()
}
