//! Runs the text route on cvc5, through its parser, which is a library of its own.

use super::api::{Api, Solver, TermManager};
use super::backend::RESOURCE_UNITS;
use crate::base::Limits;
use crate::harnesses::ffi::{
    Caller, Error, Functions, Result, Session, foreign_functions, handles, text,
};
use crate::harnesses::text_driver::{ConversationSettings, Script, produce_models};
use crate::harnesses::{Library, Log};
use crate::smt::Event;
use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

handles! {
    Symbols(*mut c_void) = "Cvc5SymbolManager *";
    Parser(*mut c_void) = "Cvc5InputParser *";
}

foreign_functions! {
    pub struct Table;

    required impl ParserApi<'_> {
        fn cvc5_symbol_manager_new(manager: TermManager) -> Symbols;
        fn cvc5_symbol_manager_delete(symbols: Symbols);
        fn cvc5_parser_new(solver: Solver, symbols: Symbols) -> Parser;
        fn cvc5_parser_delete(parser: Parser);
        fn cvc5_parser_set_inc_str_input(parser: Parser, language: i32, name: &CStr);
        fn cvc5_parser_append_inc_str_input(parser: Parser, input: &CStr);
        // It gives null, with a message, for a command that is in error.
        fn cvc5_parser_next_command(parser: Parser, message: &mut [*const c_char]) -> *mut c_void;
        fn cvc5_cmd_invoke(command: *mut c_void, solver: Solver, symbols: Symbols) -> String;
    }
}

/// `CVC5_INPUT_LANGUAGE_SMT_LIB_2_6`.
const SMT_LIB: i32 = 0;

struct ParserApi<'a>(&'a Session<'a>);

impl Caller for ParserApi<'_> {
    fn session(&self) -> &Session<'_> {
        self.0
    }
}

/// The parser that belongs to a cvc5 library: the one beside it, of the same version.
pub fn load_parser(solver: &Library) -> Option<Functions> {
    let name = Path::new(&solver.path).file_name()?.to_str()?;
    let ending = &name[name.find(".so")?..];
    let path = match solver.folder() {
        None => format!("libcvc5parser{ending}"),
        // A wheel puts a hash in each library's name.
        Some(folder) => {
            let is_parser =
                |name: &str| name.starts_with("libcvc5parser") && name.ends_with(ending);
            let mut entries = folder.read_dir().ok()?.flatten();
            let parser = entries.find(|entry| entry.file_name().to_str().is_some_and(is_parser))?;
            parser.path().to_str()?.into()
        }
    };
    Table::load(Library::open(&path).ok()?).ok()
}

pub fn run(
    api: &Api,
    functions: &Functions,
    script: &Script,
    limits: &Limits,
    log: &mut dyn Log<Event>,
) -> Result<()> {
    let session = Session::without_log(functions);
    let own = ParserApi(&session);
    let symbols = own.cvc5_symbol_manager_new(api.manager)?;
    let parser = own.cvc5_parser_new(api.solver, symbols)?;
    let start_input = || own.cvc5_parser_set_inc_str_input(parser, SMT_LIB, c"input");
    let evaluate = |command: &str| {
        own.cvc5_parser_append_inc_str_input(parser, &text(&format!("{command}\n")))?;
        let mut message = [std::ptr::null()];
        let parsed = own.cvc5_parser_next_command(parser, &mut message)?;
        if !parsed.is_null() {
            return own.cvc5_cmd_invoke(parsed, api.solver, symbols);
        }
        let message = match message {
            [message] if message.is_null() => "this is no command".into(),
            // SAFETY: cvc5 has pointed it at a C string, which lasts until the parser's next error.
            [message] => unsafe { CStr::from_ptr(message) }
                .to_string_lossy()
                .into_owned(),
        };
        // The rest of the faulty command is still in the input.
        start_input()?;
        Err(Error::Solver(message))
    };
    // The library is incremental by default, and the binary is not.
    let incremental = (
        "incremental".into(),
        script.source.is_incremental().to_string(),
    );
    let units = limits.work.map(|work| u64::from(work) * RESOURCE_UNITS);
    let work_limit = units.map(|units| ("rlimit-per".into(), units.to_string()));
    let settings = ConversationSettings {
        options: [incremental]
            .into_iter()
            .chain(script.allows_models().then(produce_models))
            .chain(work_limit)
            .collect(),
        limits,
        sound_after_limit: false,
    };
    start_input()?;
    script.converse(&settings, log, |command| {
        evaluate(command).unwrap_or_else(|error| format!("(error \"{error}\")"))
    });
    own.cvc5_parser_delete(parser)?;
    own.cvc5_symbol_manager_delete(symbols)
}
