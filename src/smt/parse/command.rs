//! Reads commands, and turns them into calls.

use super::lexer::{Token, quote};
use super::scope::Scope;
use super::{Mode, ParseResult, Reader, limits};
use crate::smt::extensions::Spelling;
use crate::smt::logic::Logic;
use crate::smt::{Call, Engine, Sort, TermId};

/// Commands that only print.
const IGNORED: &[&str] = &[
    "display",
    "echo",
    "get-assertions",
    "get-assignment",
    "get-info",
    "get-model",
    "get-objectives",
    "get-option",
    "get-proof",
    "help",
    "labels",
];

/// Whether an option means something only to a text front end, in the standard or by common use.
/// `fit_to_solver` leaves out those of single solvers.
pub fn is_for_front_end(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "diagnostic-output-channel",
        "error-behavior",
        "expand-definitions",
        "incremental",
        "interactive-mode",
        "regular-output-channel",
        "verbosity",
    ];
    NAMES.contains(&name)
        || ["produce-", "print-"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

impl Reader<'_> {
    /// Reads a command's arguments, up to its `)`.
    pub fn command(&mut self, name: &str) -> ParseResult<()> {
        let call = match name {
            "declare-sort" => return self.declare_sort(),
            "define-sort" => return self.define_sort(),
            "declare-datatype" => return self.declare_datatype(),
            "declare-datatypes" => return self.declare_datatypes(),
            "declare-const" | "declare-fun" => return self.declare_function(name == "declare-fun"),
            "define-const" | "define-fun" => return self.define_function(name == "define-fun"),
            "define-fun-rec" => return self.define_recursive(),
            "define-funs-rec" => return self.define_mutually_recursive(),
            "set-logic" => return self.set_logic(),
            "set-info" => return self.set_info(),
            "set-option" => return self.set_option(),
            "push" => return self.push(),
            "pop" => self.pop()?,
            "assert" => {
                let (term, named) = self.named_term()?;
                Call::Assert {
                    term: self.boolean(term)?,
                    tracked: named && self.mode.cores,
                }
            }
            "check-sat" => Call::Check {
                assumptions: self.items(Self::formula)?,
                core: false,
            },
            "check-sat-assuming" => Call::Check {
                assumptions: self.list(Self::formula)?,
                core: false,
            },
            "get-unsat-core" | "get-unsat-assumptions" => {
                if let Some(Call::Check { core, .. }) = self.program.calls.last_mut() {
                    *core = true;
                }
                return Ok(());
            }
            "get-value" => Call::GetValue(self.list(Self::term)?),
            "reset-assertions" => {
                self.scope.reset_assertions();
                Call::Reset
            }
            "reset" => {
                self.scope = Scope::default();
                self.mode = Mode {
                    has_version: self.mode.has_version,
                    ..Mode::default()
                };
                Call::Reset
            }
            _ if IGNORED.contains(&name) => return self.lexer.skip_rest(),
            _ => self.extension_command(name)?,
        };
        self.program.calls.push(call);
        Ok(())
    }

    /// Reads a command that is not in the standard: those of Z3 for tactics, optimisation and
    /// consequences.
    fn extension_command(&mut self, name: &str) -> ParseResult<Call> {
        let mut call = match name {
            "check-sat-using" => Call::CheckUsing(self.tactic_with_settings()?),
            "apply" => Call::Apply(self.tactic_with_settings()?),
            "eval" => Call::GetValue(vec![self.term()?]),
            "simplify" => Call::Simplify {
                term: self.term()?,
                flipped: Vec::new(),
            },
            "get-consequences" => Call::Consequences {
                assumptions: self.list(Self::formula)?,
                variables: self.list(Self::term)?,
            },
            "minimize" | "maximize" => Call::Objective {
                term: self.term()?,
                maximize: name == "maximize",
            },
            "assert-soft" => Call::Soft {
                term: self.formula()?,
                weight: 1,
            },
            "benchmark" => return self.lexer.fail("this is SMT-LIB 1; Squall reads SMT-LIB 2"),
            _ => return self.lexer.fail(format!("unknown command {}", quote(name))),
        };
        for (key, value) in self.settings()? {
            match (&mut call, key.as_str()) {
                (Call::Soft { weight, .. }, "weight") => *weight = self.lexer.parse_u32(&value)?,
                (Call::Simplify { flipped, .. }, _) if value == "true" => {
                    flipped.push(key.replace('-', "_"))
                }
                _ => self.warn(format!(
                    "the setting {} of `{name}` is left out",
                    quote(&key)
                )),
            }
        }
        if let Call::Objective { .. } | Call::Soft { .. } = call {
            self.program.setup.engine = Engine::Optimize;
        }
        Ok(call)
    }

    pub fn formula(&mut self) -> ParseResult<TermId> {
        let term = self.term()?;
        self.boolean(term)
    }

    fn boolean(&self, term: TermId) -> ParseResult<TermId> {
        match self.program[term].sort {
            Sort::Bool => Ok(term),
            _ => self.lexer.fail(format!(
                "expected a Boolean term, found one of sort {}",
                self.sorts_of(&[term])
            )),
        }
    }

    fn scope_count(&mut self) -> ParseResult<usize> {
        Ok(if self.lexer.more() {
            self.lexer.number()? as usize
        } else {
            1
        })
    }

    fn push(&mut self) -> ParseResult<()> {
        let count = self.scope_count()?;
        self.check_limit(
            self.scope.depth() + count,
            limits::OPEN_SCOPES,
            "open scopes",
        )?;
        self.spend(32 * count, "scopes")?;
        for _ in 0..count {
            self.scope.push();
            self.program.calls.push(Call::Push);
        }
        Ok(())
    }

    fn pop(&mut self) -> ParseResult<Call> {
        let count = self.scope_count()?;
        let open = self.scope.depth();
        if count > open {
            return self.lexer.fail(format!(
                "cannot pop {count} when the open scopes number {open}"
            ));
        }
        self.scope.pop_to(open - count);
        Ok(Call::Pop(count as u32))
    }

    /// The logic decides what sort a numeral has, and restricts nothing.
    fn set_logic(&mut self) -> ParseResult<()> {
        let name = self.lexer.name()?;
        self.mode.real_numerals =
            Logic::named(name).is_some_and(|logic| logic.reals && !logic.ints);
        if name.starts_with("HO_") {
            self.program.spelling = Spelling::Alternative;
        }
        self.mode.logic = Some(name.into());
        Ok(())
    }

    /// Selects the solver object for the file's logic where a text front end would. Most logics are
    /// recognised from the terms, but quantified bit-vectors and Horn clauses only from
    /// `set-logic`.
    pub fn choose_engine(&mut self) {
        if let Some(name @ ("BV" | "UFBV")) = self.mode.logic.as_deref()
            && !self.mode.has_version
            && self.program.setup.engine == Engine::Default
            && Logic::named(name).is_some_and(|logic| Logic::of(&self.program).within(&logic))
        {
            self.program.setup.engine = Engine::ForLogic(name.into());
        }
        if self.mode.logic.as_deref() == Some(crate::smt::HORN)
            && self.program.setup.engine == Engine::Default
        {
            self.program.setup.engine = Engine::ForLogic(crate::smt::HORN.into());
        }
    }

    fn set_info(&mut self) -> ParseResult<()> {
        if let ("smt-lib-version", Token::Word(version)) =
            (self.lexer.keyword()?, self.lexer.peek()?)
        {
            self.mode.old_standard = Some(version < "2.6");
        }
        self.lexer.skip_rest()
    }

    fn set_option(&mut self) -> ParseResult<()> {
        let (name, value) = self.setting()?;
        // In Squall's own files, the options of the setup are those before `set-logic`.
        let in_setup =
            self.program.calls.is_empty() && !(self.mode.has_version && self.mode.logic.is_some());
        match name.as_str() {
            "global-declarations" | "global-decls" => self.scope.global = value == "true",
            "produce-unsat-cores" => self.mode.cores = value == "true",
            "produce-proofs" => self.program.setup.proofs = value == "true",
            name if is_for_front_end(name) => {}
            _ if in_setup => self.program.setup.options.push((name, value)),
            _ => self.program.calls.push(Call::SetOption(name, value)),
        }
        Ok(())
    }
}
