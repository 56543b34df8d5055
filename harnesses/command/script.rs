//! Writes an SMT program for a binary. An `echo` follows each step, so that its output can be told from the next one's.

use crate::base::Profile;
use crate::harnesses::readback::Readback;
use crate::smt::logic::Logic;
use crate::smt::print::{ById, setting};
use crate::smt::{Call, Engine, HORN, Program, Scopes, TermId, group};

pub const MARK: &str = "~squall~";

/// The profile's group for how a binary is to be spoken to. It holds these, and the options that it takes.
pub const DIALECT: &str = "dialect";
/// Old Z3's names of string operators, and `\xHH` for a byte.
pub const OLD: &str = "old";
/// It writes strings with the standard's escapes.
pub const ESCAPES: &str = "escapes";
/// It takes scopes and many checks. If not, each check gets a process.
pub const SCOPES: &str = "scopes";
/// It goes on after being asked for a model that it does not have. If not, only the last check is asked for one.
pub const RESILIENT: &str = "resilient";
/// It does so in a program that declares a sort, too. cvc5 does not.
pub const RESILIENT_WITH_SORTS: &str = "resilient-with-sorts";
pub const OPTIONS: [&str; 4] = [
    "produce-models",
    "produce-unsat-cores",
    "global-declarations",
    "incremental",
];

pub enum Step {
    /// Commands that only change state.
    Change,
    Check,
    Model(Vec<TermId>),
    Core(Vec<TermId>),
    /// For each term, whether it was asked about.
    Values(Vec<(TermId, bool)>),
}

#[derive(Default)]
pub struct Script {
    pub text: String,
    /// Each with the index of its call.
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

/// The inputs for one process each. They are written only as they are needed.
pub fn scripts<'a>(
    program: &'a Program,
    profile: &'a Profile,
    readback: &'a Readback,
) -> impl Iterator<Item = Script> {
    let checks = (0..program.calls.len()).filter(|&index| program.calls[index].is_check());
    let parts: Vec<Option<usize>> = if profile.has(DIALECT, SCOPES) {
        vec![None]
    } else {
        checks.map(Some).collect()
    };
    parts.into_iter().map(move |only| {
        let printer = ById {
            program,
            old: profile.has(DIALECT, OLD),
        };
        let mut writer = Writer {
            program,
            profile,
            readback,
            printer,
            script: Script::default(),
            changing: Some(0),
        };
        writer.preamble(only.is_none());
        match only {
            Some(check) => writer.alone(check),
            None => writer.whole(),
        }
        let Writer {
            mut script,
            printer,
            ..
        } = writer;
        if printer.old {
            script.text = ById::with_byte_escapes(&script.text);
        }
        script
    })
}

impl Writer<'_> {
    fn preamble(&mut self, whole: bool) {
        let Writer {
            program, profile, ..
        } = *self;
        let count = |wanted: fn(&Call) -> bool| {
            program
                .calls
                .iter()
                .filter(|call| whole && wanted(call))
                .count()
        };
        let wanted = [
            true,
            count(|call| matches!(call, Call::Check { core: true, .. })) > 0,
            count(|call| *call == Call::Reset) > 0,
            count(|call| !matches!(call, Call::Assert { .. } | Call::GetValue(_))) > 1,
        ];
        let switches = OPTIONS
            .iter()
            .zip(wanted)
            .filter(|(name, wanted)| *wanted && profile.has(DIALECT, name));
        let own = program
            .setup
            .options
            .iter()
            .map(|(name, value)| setting(name, value));
        for option in switches.map(|(name, _)| setting(name, "true")).chain(own) {
            self.script.text += &format!("(set-option {option})\n");
        }
        let (needed, listed) = (Logic::declared(program), |name: &str| {
            profile.has(group::LOGIC, name)
        });
        let logic = match &program.setup.engine {
            Engine::ForLogic(name)
                if Logic::named(name).is_some_and(|named| needed.within(&named)) =>
            {
                name.clone()
            }
            Engine::ForLogic(name) if name == HORN && listed(HORN) => name.clone(),
            _ if listed("ALL") && !listed(&needed.name()) => "ALL".into(),
            _ => needed.name(),
        };
        self.script.text += &format!("(set-logic {logic})\n{}", self.printer.declarations());
    }

    fn whole(&mut self) {
        let (calls, sorts) = (
            &self.program.calls,
            self.program
                .sorts
                .iter()
                .any(|sort| sort.constructors.is_empty()),
        );
        let resilient = self.profile.has(
            DIALECT,
            if sorts {
                RESILIENT_WITH_SORTS
            } else {
                RESILIENT
            },
        );
        let cores = calls
            .iter()
            .any(|call| matches!(call, Call::Check { core: true, .. }));
        let (mut scopes, mut modelled, last) = (
            Scopes::default(),
            false,
            calls.iter().rposition(Call::is_check),
        );
        for (index, call) in calls.iter().enumerate() {
            match call {
                Call::Assert {
                    term,
                    tracked: true,
                } if cores => self.change(
                    index,
                    &format!("(assert (! {} :named t{index}))", self.printer.term(*term)),
                ),
                Call::Assert { term, .. } => {
                    self.change(index, &format!("(assert {})", self.printer.term(*term)))
                }
                Call::Push => self.change(index, "(push 1)"),
                Call::Pop(count) => self.change(index, &format!("(pop {count})")),
                Call::Reset => self.change(index, "(reset-assertions)"),
                Call::Check { assumptions, core } => {
                    let assuming = format!("(check-sat-assuming ({}))", self.terms(assumptions));
                    self.ask(
                        index,
                        Step::Check,
                        if assumptions.is_empty() {
                            "(check-sat)"
                        } else {
                            &assuming
                        },
                    );
                    if resilient || Some(index) == last {
                        self.model(
                            index,
                            &Vec::from_iter(scopes.assertions(calls).chain(call.terms())),
                        );
                    }
                    if *core && resilient {
                        self.ask(index, Step::Core(assumptions.clone()), "(get-unsat-core)");
                    }
                }
                Call::GetValue(terms) if modelled && resilient => {
                    let asked = Vec::from_iter(
                        terms
                            .iter()
                            .copied()
                            .filter(|&id| self.readback.has_value(id)),
                    );
                    if !asked.is_empty() {
                        let step = Step::Values(
                            terms.iter().map(|id| (*id, asked.contains(id))).collect(),
                        );
                        self.ask(
                            index,
                            step,
                            &format!("(get-value ({}))", self.terms(&asked)),
                        );
                    }
                }
                _ => {}
            }
            modelled = call.is_check() || (modelled && matches!(call, Call::GetValue(_)));
            scopes.step(index, call);
        }
        self.close_change();
    }

    fn alone(&mut self, check: usize) {
        let (calls, mut scopes) = (&self.program.calls, Scopes::default());
        calls[..check]
            .iter()
            .enumerate()
            .for_each(|(index, call)| _ = scopes.step(index, call));
        let claims = Vec::from_iter(scopes.assertions(calls).chain(calls[check].terms()));
        self.changing = Some(check);
        claims.iter().for_each(|&claim| {
            self.change(check, &format!("(assert {})", self.printer.term(claim)))
        });
        self.ask(check, Step::Check, "(check-sat)");
        self.model(check, &claims);
    }

    fn model(&mut self, index: usize, claims: &[TermId]) {
        let wanted = self.readback.wanted(claims);
        if self.profile.has(DIALECT, "produce-models") {
            let command = if wanted.is_empty() {
                String::new()
            } else {
                format!("(get-value ({}))", self.terms(&wanted))
            };
            self.ask(index, Step::Model(wanted), &command);
        }
    }

    fn terms(&self, ids: &[TermId]) -> String {
        Vec::from_iter(ids.iter().map(|&id| self.printer.term(id))).join(" ")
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
