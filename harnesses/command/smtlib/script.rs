//! Writes an SMT program for a binary. An `echo` follows each step, so that its output can be told from the next one's.

use crate::base::{Ability, Profile, ability_enum};
use crate::harnesses::command::OptionTable;
use crate::harnesses::readback::Readback;
use crate::smt::extensions::{Spelling, logic_name, spelled_for};
use crate::smt::logic::Logic;
use crate::smt::print::{ById, setting};
use crate::smt::{Call, Engine, HORN, Head, Op, Program, Scopes, TermId};

/// What the solver is told to echo after each step.
pub const MARK: &str = "~squall~";

ability_enum! {
    /// What the probe learned about how a solver reads and writes SMT-LIB.
    pub enum Dialect: "dialect" {
        /// It has old Z3's names for string operators, and `\xHH` for a byte.
        OldStrings = "old",
        /// It writes strings with the standard's escapes.
        Escapes = "escapes",
        /// It takes scopes and many checks. If not, each check gets a process.
        Scopes = "scopes",
        /// It goes on after being asked for a model that it does not have. If not, only the last check is asked for one.
        SurvivesErrors = "resilient",
        /// It does so in a program that declares a sort, too. cvc5 does not.
        SurvivesErrorsWithSorts = "resilient-with-sorts",
        /// It assumes only literals, as the standard says, so any other assumption is first given a name.
        NamedAssumptions = "named-assumptions",
        /// It takes nonlinear arithmetic only in a logic that names it, and not in `ALL`. Yices is such a solver.
        LinearAll = "linear-all",
        /// It refuses an input with a message and an exit status, in place of the standard's `(error ...)`.
        RefusesByStatus = "refuses-by-status",
        ProduceModels = "produce-models",
        ProduceUnsatCores = "produce-unsat-cores",
        GlobalDeclarations = "global-declarations",
        Incremental = "incremental",
    }
}

/// The Boolean options that a script sets where it needs them. Each is named by its key.
pub const SWITCHES: [Dialect; 4] = [
    Dialect::ProduceModels,
    Dialect::ProduceUnsatCores,
    Dialect::GlobalDeclarations,
    Dialect::Incremental,
];

/// What a solver is asked between two marks.
pub enum Step {
    /// Commands that only change state.
    Change,
    Check,
    /// The values of these terms, which make up a model.
    Model(Vec<TermId>),
    /// The core of a check with these assumptions.
    Core(Vec<TermId>),
    /// The values of a `GetValue`. Only those of its terms that can be evaluated are asked about.
    Values {
        all: Vec<TermId>,
        asked: Vec<TermId>,
    },
}

/// The input of one process.
#[derive(Default)]
pub struct Script {
    pub text: String,
    /// Each step with the index of its call.
    pub steps: Vec<(usize, Step)>,
}

struct Writer<'a> {
    program: &'a Program,
    profile: &'a Profile,
    readback: &'a Readback<'a>,
    printer: ById<'a>,
    script: Script,
    /// The first call of the `Change` that is being written.
    changing: Option<usize>,
}

/// The scripts that together run a program. Each is written only when it is needed. They leave out the options in
/// `table`, which go on the command line.
pub fn scripts<'a>(
    program: &'a Program,
    profile: &'a Profile,
    table: &'a OptionTable,
    readback: &'a Readback,
) -> impl Iterator<Item = Script> {
    let checks = (0..program.calls.len()).filter(|&index| program.calls[index].is_check());
    let single_checks: Vec<Option<usize>> = if profile.supports(Dialect::Scopes) {
        vec![None]
    } else {
        checks.map(Some).collect()
    };
    let spelled = spelled_for(program, profile);
    single_checks.into_iter().map(move |single_check| {
        let old = profile.supports(Dialect::OldStrings);
        let mut writer = Writer {
            program,
            profile,
            readback,
            printer: ById {
                program: &spelled,
                old,
            },
            script: Script::default(),
            changing: Some(0),
        };
        writer.options(table, single_check.is_none());
        writer.logic_and_declarations();
        match single_check {
            Some(check) => writer.single_check(check),
            None => writer.all_calls(),
        }
        let mut script = writer.script;
        if old {
            script.text = ById::with_byte_escapes(&script.text);
        }
        script
    })
}

fn asks_for_core(call: &Call) -> bool {
    matches!(call, Call::Check { core: true, .. })
}

impl Writer<'_> {
    fn options(&mut self, table: &OptionTable, all_calls: bool) {
        let calls = &self.program.calls;
        let is_plain = |call: &&Call| matches!(call, Call::Assert { .. } | Call::GetValue(_));
        let is_needed = |switch| match switch {
            Dialect::ProduceUnsatCores => all_calls && calls.iter().any(asks_for_core),
            Dialect::GlobalDeclarations => all_calls && calls.contains(&Call::Reset),
            Dialect::Incremental => all_calls && calls.iter().filter(|c| !is_plain(c)).count() > 1,
            _ => true,
        };
        let switches = SWITCHES.into_iter();
        let switches = switches.filter(|&it| is_needed(it) && self.profile.supports(it));
        let switches = switches.map(|switch| setting(switch.key(), "true"));
        let own = self.program.setup.options.iter();
        let own = own.filter(|(name, _)| !table.lists(name));
        for option in switches.chain(own.map(|(name, value)| setting(name, value))) {
            self.script.text += &format!("(set-option {option})\n");
        }
    }

    fn logic_and_declarations(&mut self) {
        let needed = Logic::declared(self.program);
        let listed = |name: &str| self.profile.logics.contains(name);
        let suffices = |name: &str| Logic::named(name).is_some_and(|named| needed.within(&named));
        let narrower = || {
            let names = self.profile.logics.iter();
            let names = names.filter(|name| *name != "ALL" && suffices(name));
            names.min_by_key(|name| name.len())
        };
        let logic = match &self.program.setup.engine {
            Engine::ForLogic(name) if suffices(name) => name.clone(),
            Engine::ForLogic(name) if name == HORN && listed(HORN) => name.clone(),
            _ if needed.nonlinear
                && self.profile.supports(Dialect::LinearAll)
                && let Some(name) = narrower() =>
            {
                name.clone()
            }
            _ if listed("ALL") && !listed(&needed.name()) => "ALL".into(),
            _ => needed.name(),
        };
        let logic = logic_name(self.program, Spelling::of(self.profile), &logic);
        self.script.text += &format!("(set-logic {logic})\n{}", self.printer.declarations());
    }

    fn all_calls(&mut self) {
        let Program { calls, sorts, .. } = self.program;
        let declares_sort = sorts.iter().any(|sort| sort.constructors.is_empty());
        let survives_errors = self.profile.supports(if declares_sort {
            Dialect::SurvivesErrorsWithSorts
        } else {
            Dialect::SurvivesErrors
        });
        let names_assertions = calls.iter().any(asks_for_core);
        let last_check = calls.iter().rposition(Call::is_check);
        let mut scopes = Scopes::default();
        let mut follows_check = false;
        for (index, call) in calls.iter().enumerate() {
            match call {
                Call::Assert { term, tracked } => {
                    let mut term = self.printer.term(*term);
                    if *tracked && names_assertions {
                        term = format!("(! {term} :named t{index})");
                    }
                    self.change(index, &format!("(assert {term})"));
                }
                Call::Push => self.change(index, "(push 1)"),
                Call::Pop(count) => self.change(index, &format!("(pop {count})")),
                Call::Reset => self.change(index, "(reset-assertions)"),
                Call::Check { assumptions, core } => {
                    self.check(index, assumptions);
                    if survives_errors || Some(index) == last_check {
                        let claims = scopes.assertions(calls).chain(call.terms());
                        self.model(index, &Vec::from_iter(claims));
                    }
                    if *core && survives_errors {
                        self.ask(index, Step::Core(assumptions.clone()), "(get-unsat-core)");
                    }
                }
                Call::GetValue(terms) if follows_check && survives_errors => {
                    self.values(index, terms)
                }
                _ => {}
            }
            follows_check = call.is_check() || (follows_check && matches!(call, Call::GetValue(_)));
            scopes.step(index, call);
        }
        self.close_change();
    }

    /// Writes one check, with all that is in force there as plain assertions.
    fn single_check(&mut self, check: usize) {
        let calls = &self.program.calls;
        let mut scopes = Scopes::default();
        for (index, call) in calls[..check].iter().enumerate() {
            scopes.step(index, call);
        }
        let claims = Vec::from_iter(scopes.assertions(calls).chain(calls[check].terms()));
        self.changing = Some(check);
        for &claim in &claims {
            self.change(check, &format!("(assert {})", self.printer.term(claim)));
        }
        self.check(check, &[]);
        self.model(check, &claims);
    }

    fn check(&mut self, index: usize, assumptions: &[TermId]) {
        if assumptions.is_empty() {
            return self.ask(index, Step::Check, "(check-sat)");
        }
        let mut texts = Vec::from_iter(assumptions.iter().map(|&id| self.printer.term(id)));
        if self.profile.supports(Dialect::NamedAssumptions) {
            for (place, text) in texts.iter_mut().enumerate() {
                if !is_literal(self.program, assumptions[place]) {
                    let name = format!("a{index}_{place}");
                    self.change(index, &format!("(define-fun {name} () Bool {text})"));
                    *text = name;
                }
            }
        }
        let command = format!("(check-sat-assuming ({}))", texts.join(" "));
        self.ask(index, Step::Check, &command);
    }

    fn model(&mut self, index: usize, claims: &[TermId]) {
        if self.profile.supports(Dialect::ProduceModels) {
            let wanted = self.readback.wanted(claims);
            let command = self.get_value(&wanted);
            self.ask(index, Step::Model(wanted), &command);
        }
    }

    fn values(&mut self, index: usize, terms: &[TermId]) {
        let mut asked = terms.to_vec();
        asked.retain(|&id| self.readback.has_value(id));
        if !asked.is_empty() {
            let command = self.get_value(&asked);
            let all = terms.to_vec();
            self.ask(index, Step::Values { all, asked }, &command);
        }
    }

    /// The command is empty if there is no term.
    fn get_value(&self, terms: &[TermId]) -> String {
        match &Vec::from_iter(terms.iter().map(|&id| self.printer.term(id)))[..] {
            [] => String::new(),
            texts => format!("(get-value ({}))", texts.join(" ")),
        }
    }

    fn change(&mut self, index: usize, command: &str) {
        self.changing.get_or_insert(index);
        self.script.text += &format!("{command}\n");
    }

    fn close_change(&mut self) {
        if let Some(index) = self.changing.take() {
            self.ask(index, Step::Change, "");
        }
    }

    fn ask(&mut self, index: usize, step: Step, command: &str) {
        self.close_change();
        self.script.text += format!("{command} (echo \"{MARK}\")\n").trim_start();
        self.script.steps.push((index, step));
    }
}

/// Whether a term is a constant's name or the negation of one.
fn is_literal(program: &Program, id: TermId) -> bool {
    let term = &program[id];
    let atom = match term.operands[..] {
        [operand] if term.op() == Some(Op::Not) => &program[operand],
        _ => term,
    };
    atom.operands.is_empty() && matches!(atom.head, Head::Symbol(_))
}
