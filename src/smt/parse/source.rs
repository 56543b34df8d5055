//! Reads a file for the text route: splits it into commands, and types those that it can.
//!
//! Only text that cannot be split is refused. Whether a command is legal is for the solver to say.

use super::lexer::{Lexer, Token};
use super::{ParseResult, Reader, limits};
use crate::base::InputError;
use crate::smt::{Call, Command, CommandKind, Program, Route, Source, Tactic};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;

/// The options that would take the solver's replies or its process away from Squall.
const WITHHELD_OPTIONS: [&str; 3] = [
    "regular-output-channel",
    "diagnostic-output-channel",
    "error-behavior",
];

/// The program of all that Squall understands in the file, with the file itself as its route.
pub fn as_written(bytes: &[u8]) -> Result<Program, InputError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut file = SourceReader {
        reader: Reader {
            text: &text,
            budget: limits::budget(text.len()),
            ..Reader::default()
        },
        opaque_names: OpaqueNames::default(),
        commands: Vec::new(),
    };
    file.read(&text)?;
    let SourceReader {
        mut reader,
        commands,
        ..
    } = file;
    reader.choose_engine();
    let mut program = reader.program;
    program.setup.route = Route::AsWritten(Arc::new(Source {
        commands,
        options: program.setup.options.clone(),
        logic: reader.mode.logic,
        is_squalls_own: reader.mode.has_version,
        text: text.to_string(),
    }));
    Ok(program)
}

/// A command for a solver. Line ends and spaces that only editors know become plain spaces between its tokens.
pub fn with_plain_spaces(command: &str) -> Cow<'_, str> {
    if command
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
    {
        return command.into();
    }
    let mut lexer = Lexer::new(command);
    let mut tokens = Vec::new();
    while lexer.next().is_ok_and(|token| token != Token::End) {
        tokens.push(lexer.since(lexer.start));
    }
    tokens.join(" ").into()
}

/// The tokens of a text, as far as it has any.
fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || lexer.next().ok().filter(|token| *token != Token::End))
}

/// The option that a `set-option` names, and its value if that is one word.
pub fn option_of(command: &str) -> (&str, &str) {
    let mut arguments = tokens(command).skip(2);
    match (arguments.next(), arguments.next()) {
        (Some(Token::Keyword(name)), Some(Token::Word(value))) => (name, value),
        (Some(Token::Keyword(name)), _) => (name, ""),
        _ => ("", ""),
    }
}

/// The name that an `assert` gives to its whole formula.
pub fn name_of_assertion(command: &str) -> Option<&str> {
    let mut depth = 0;
    let mut previous = Token::End;
    for token in tokens(command) {
        match (previous, token) {
            (_, Token::Open) => depth += 1,
            (_, Token::Close) => depth -= 1,
            (Token::Keyword("named"), Token::Word(name) | Token::Quoted(name)) if depth == 2 => {
                return Some(name);
            }
            _ => {}
        }
        previous = token;
    }
    None
}

/// `name` is the command's first word, and `first` the token after it.
fn kind_of(name: &str, first: Token) -> CommandKind {
    use CommandKind::*;
    match (name, first) {
        ("set-info", Token::Keyword("status")) => Withheld,
        ("set-option", Token::Keyword(option)) if WITHHELD_OPTIONS.contains(&option) => Withheld,
        ("set-info" | "echo", _) => Remark,
        ("set-option", _) => SetOption,
        ("set-logic", _) => SetLogic,
        ("declare-sort" | "declare-datatype" | "declare-datatypes", _) => Declaration,
        ("declare-const" | "declare-fun" | "define-sort" | "define-const" | "define-fun", _) => {
            Declaration
        }
        ("define-fun-rec" | "define-funs-rec", _) => RecursiveDefinition,
        ("assert", _) => Assertion,
        ("minimize" | "maximize" | "assert-soft", _) => Objective,
        ("push" | "pop" | "reset-assertions", _) => Scope,
        ("reset", _) => Reset,
        ("check-sat" | "check-sat-assuming" | "check-sat-using" | "get-consequences", _) => Check,
        ("get-value", _) => GetValue,
        ("get-unsat-core", _) => GetCore,
        ("eval" | "labels" | "display" | "help", _) => Request,
        ("simplify" | "apply", _) => Rewrite,
        _ if name.starts_with("get-") => Request,
        _ => Unknown,
    }
}

/// The names that opaque commands have declared. A command that uses one is opaque too, since Squall might take the name
/// for a built-in operator, or for what a part of the declaration gave.
#[derive(Default)]
struct OpaqueNames<'a> {
    reasons: FxHashMap<&'a str, Arc<str>>,
    /// The names that `pop` takes back, each with the number of scopes that were open at its declaration.
    scoped: Vec<(usize, &'a str)>,
}

impl<'a> OpaqueNames<'a> {
    fn add(&mut self, name: &'a str, depth: usize, reason: &Arc<str>) {
        if self.reasons.insert(name, reason.clone()).is_none() && depth > 0 {
            self.scoped.push((depth, name));
        }
    }

    fn pop_to(&mut self, depth: usize) {
        while let Some((_, name)) = self.scoped.pop_if(|(own, _)| *own > depth) {
            self.reasons.remove(name);
        }
    }
}

/// What one pass over a command's tokens shows.
#[derive(Default)]
struct Scan {
    has_escapes: bool,
    /// Whether solvers differ on which characters one of its strings has.
    has_ambiguous_string: bool,
    /// Why a name in it is opaque.
    opaque_name: Option<Arc<str>>,
}

struct SourceReader<'a> {
    reader: Reader<'a>,
    opaque_names: OpaqueNames<'a>,
    commands: Vec<Command>,
}

impl<'a> SourceReader<'a> {
    fn read(&mut self, text: &'a str) -> ParseResult<()> {
        let mut lexer = Lexer::new(text);
        let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
        let (mut line, mut counted) = (1, 0);
        loop {
            self.directives(&mut lexer)?;
            let first = lexer.next()?;
            let start = lexer.start;
            let scan = match first {
                Token::End => return Ok(()),
                Token::Open => self.scan(&mut lexer)?,
                // A solver goes on after a stray token, such as one `)` too many.
                _ if !self.commands.is_empty() => Scan::default(),
                other => return lexer.expected("`(` and a command", other),
            };
            let command = lexer.since(start);
            line += memchr::memchr_iter(line_end, &text.as_bytes()[counted..start]).count() as u32;
            counted = start;
            let mut words = tokens(command).skip(1);
            let name = match words.next() {
                Some(Token::Word("exit")) => return Ok(()),
                Some(Token::Word("benchmark")) => {
                    let cause = "this is SMT-LIB 1; Squall reads SMT-LIB 2".into();
                    let line = line as usize;
                    return Err(InputError { line, cause });
                }
                Some(Token::Word(name)) => name,
                _ => "",
            };
            let kind = kind_of(name, words.next().unwrap_or(Token::End));
            let call = self.reader.program.calls.len() as u32;
            let opaque = self.type_command(command, kind, line, &scan).err();
            if opaque.is_some() && kind == CommandKind::Check {
                self.reader.program.calls.push(Call::check());
            }
            self.commands.push(Command {
                span: start as u32..(start + command.len()) as u32,
                line,
                call,
                kind,
                opaque,
                has_escapes: scan.has_escapes,
            });
        }
    }

    /// Reads the `; squall` lines before a command. They may speak of what is opaque, so only a version that is too new
    /// is an error.
    fn directives(&mut self, lexer: &mut Lexer<'a>) -> ParseResult<()> {
        while let Some(line) = lexer.directive() {
            self.reader.lexer = line;
            let read = self.reader.directive();
            self.reader.scope.unbind_all();
            if !self.reader.mode.has_version {
                read?;
            }
        }
        Ok(())
    }

    /// Reads on from a command's `(` to its `)`.
    fn scan(&self, lexer: &mut Lexer<'a>) -> ParseResult<Scan> {
        lexer.begin_command();
        let is_remark = matches!(lexer.peek()?, Token::Word("set-info" | "echo"));
        let mut scan = Scan::default();
        let mut depth = 1;
        while depth > 0 {
            match lexer.next()? {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::End => return lexer.expected("`)`", Token::End),
                _ if is_remark => {}
                Token::Text(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                    return lexer.fail(
                        "this string holds bytes that are not UTF-8: write them as \\u{...}",
                    );
                }
                Token::Text(text) => {
                    scan.has_escapes |= text.contains('\\');
                    scan.has_ambiguous_string |= !text.is_ascii() || text.contains("\\x");
                }
                Token::Word(name) | Token::Quoted(name) if scan.opaque_name.is_none() => {
                    scan.opaque_name = self.opaque_names.reasons.get(name).cloned();
                }
                _ => {}
            }
        }
        Ok(scan)
    }

    /// Adds a command to the program. If it is opaque, gives the reason and adds no call.
    fn type_command(
        &mut self,
        command: &'a str,
        kind: CommandKind,
        line: u32,
        scan: &Scan,
    ) -> Result<(), Arc<str>> {
        let reader = &mut self.reader;
        let calls = reader.program.calls.len();
        let sorts = reader.program.sorts.len();
        let reason = |cause: &str| Arc::from(format!("Squall cannot type line {line}: {cause}"));
        reader.lexer = Lexer::new(command);
        reader.scope.new_names.clear();
        let takes_terms = !matches!(kind, CommandKind::SetOption | CommandKind::SetLogic);
        let typed = match &scan.opaque_name {
            Some(reason) if takes_terms => Err(reason.clone()),
            _ if scan.has_ambiguous_string && takes_terms => {
                Err(reason("solvers differ on the characters of its string"))
            }
            _ => reader.whole_command().map_err(|error| reason(&error.cause)),
        };
        match kind {
            CommandKind::Scope => self.opaque_names.pop_to(reader.scope.depth()),
            CommandKind::Reset => self.opaque_names = OpaqueNames::default(),
            // A front end prints subgoals, and no answer.
            CommandKind::Rewrite => reader.program.calls.truncate(calls),
            _ => {}
        }
        let Err(reason) = typed else {
            return Ok(());
        };
        reader.scope.unbind_all();
        reader.program.calls.truncate(calls);
        for half_read in &mut reader.program.sorts[sorts..] {
            half_read.constructors.clear();
        }
        let mut words = tokens(command).skip(1);
        let declared = match (words.next(), words.next()) {
            // What a check asks does not depend on its tactic.
            (Some(Token::Word("check-sat-using")), _) => {
                let unnamed = Tactic::Then(Vec::new());
                reader.program.calls.push(Call::CheckUsing(unnamed));
                return Ok(());
            }
            (Some(Token::Word(first)), Some(Token::Word(name) | Token::Quoted(name))) => {
                (first.starts_with("declare-") || first.starts_with("define-")).then_some(name)
            }
            _ => None,
        };
        let depth = if reader.scope.global {
            0
        } else {
            reader.scope.depth()
        };
        for name in reader.scope.new_names.drain(..).chain(declared) {
            self.opaque_names.add(name, depth, &reason);
        }
        Err(reason)
    }
}

impl Reader<'_> {
    fn whole_command(&mut self) -> ParseResult<()> {
        self.lexer.open()?;
        let name = self.lexer.name()?;
        self.command(name)?;
        self.lexer.close()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines of the opaque commands.
    fn opaque_lines(text: &str) -> Vec<u32> {
        let program = as_written(text.as_bytes()).unwrap();
        let commands = program.source().unwrap().commands.iter();
        let opaque = commands.filter(|command| command.opaque.is_some());
        opaque.map(|command| command.line).collect()
    }

    #[test]
    fn a_name_is_opaque_for_as_long_as_its_opaque_declaration_holds() {
        let text = "(push 1)
            (define-fun abs ((n Int)) Int (frobnicate n))
            (assert (> (abs 1) 0))
            (pop 1)
            (assert (> (abs 1) 0))
            (declare-datatype D ((none) (some (value Unheard))))
            (assert (= none none))
            (assert (forall ((n Int)) (frobnicate n)))
            (assert (> n 0))
            (check-sat-using (unheard-of combinator))";
        assert_eq!(opaque_lines(text), [2, 3, 6, 7, 8, 9]);
    }

    #[test]
    fn only_text_that_cannot_be_split_is_refused() {
        assert_eq!(opaque_lines("(check-sat))\r(exit)\r(((("), [1]);
        for (text, line) in [
            ("(check-sat)\n(assert", 2),
            ("p cnf 1 1", 1),
            ("\n(benchmark b)", 2),
        ] {
            assert_eq!(
                as_written(text.as_bytes()).unwrap_err().line,
                line,
                "{text}"
            );
        }
    }

    #[test]
    fn mangled_text_is_read_or_refused() {
        let tour = include_str!("../../../tests/data/tour.smt2");
        let read = crate::testing::mangle(&[tour], 300, |text| as_written(text).is_ok());
        assert!(read > 0.1, "{read}");
    }

    #[test]
    fn odd_spaces_go_and_strings_stay() {
        let command = "(assert\u{a0}; note\r(= s \"a\r\n\"))";
        assert_eq!(with_plain_spaces(command), "( assert ( = s \"a\r\n\" ) )");
        assert_eq!(
            name_of_assertion("(assert (! (! p :named a) :named |b|))"),
            Some("b")
        );
    }
}
