//! Finds out what an SMT-LIB binary takes, by trying it. A wrong answer here is no refusal: it is for the campaign to find.

use super::replies::is_refusal;
use super::run_scripts;
use super::script::{Dialect, MARK, SWITCHES};
use crate::base::{Ability, Answer, Family, OptionRole, Profile};
use crate::harnesses::command::binary::{Binary, Input, Language, Timeouts};
use crate::harnesses::command::ending::{ExitKind, ProcessEnd};
use crate::harnesses::samples::{SINGLE, sample};
use crate::smt::{
    Call, CallKind, EngineKind, Event, Feature, Head, Op, Program, Reply, Role, Smt, Sort, TermId,
    Theory, Value,
};
use std::time::Duration;

/// A solver that works this long on an operator has at least taken it.
const OPERATOR_TIMEOUTS: Timeouts = Timeouts {
    total: Duration::from_secs(2),
    ..Timeouts::PROBE
};

/// The logics that are tried, besides the first three.
const LOGICS: &str = "QF_AX QF_IDL QF_RDL QF_LIA QF_LRA QF_NIA QF_NRA QF_ABV QF_UFBV QF_AUFBV QF_UFLIA QF_UFLRA \
    QF_AUFLIA QF_FP QF_SLIA QF_DT BV UFBV LIA LRA";

/// Tried only if `ALL` does not serve in their place.
const MIXED_NONLINEAR_LOGICS: &str = "QF_NIRA QF_UFNIA QF_UFNRA QF_UFNIRA QF_AUFNIA";

/// For each feature, the commands that probe for it.
/// Only recursion that ends is sent: to some solvers an endless definition is a contradiction.
const FEATURES: [(Feature, &str); 7] = [
    (
        Feature::Functions,
        "(declare-fun f (Bool) Bool)(assert (f p))",
    ),
    (
        Feature::UninterpretedSorts,
        "(declare-sort U 0)(declare-const a U)(declare-const b U)(assert (= a b))",
    ),
    (
        Feature::Datatypes,
        "(declare-datatype D ((a) (b (c D))))(declare-const d D)(assert (match d ((a p) (e true))))",
    ),
    (
        Feature::ParametricDatatypes,
        "(declare-datatype D (par (T) ((a) (b (c T)))))(declare-const d (D Bool))(assert (and ((_ is b) d) (c d)))",
    ),
    (
        Feature::Quantifiers,
        "(assert (forall ((q Bool)) (or p q)))",
    ),
    (
        Feature::Nonlinear,
        "(declare-const x Int)(declare-const y Int)(assert (= (* x y) 0))",
    ),
    (
        Feature::AnyFloatFormat,
        "(declare-const x (_ FloatingPoint 3 5))(assert (fp.isNormal x))",
    ),
];

/// For each call, the commands that probe for it.
const CALLS: [(CallKind, &str); 2] = [
    (
        CallKind::Reset,
        "(assert p)(check-sat)(reset-assertions)(assert (not p))",
    ),
    (CallKind::GetValue, "(check-sat)(get-value ((not p)))"),
];

struct Probe<'a> {
    binary: &'a Binary,
    profile: Profile,
}

fn answers(replies: &[Reply]) -> Vec<Answer> {
    let answer = |reply: &Reply| match reply {
        Reply::Answer(answer, _) => Some(*answer),
        _ => None,
    };
    replies.iter().filter_map(answer).collect()
}

pub fn probe(binary: &Binary) -> Result<Profile, String> {
    let mut probe = Probe {
        binary,
        profile: binary.profile(),
    };
    probe.logics()?;
    probe.standard_options()?;
    probe.calls()?;
    for (feature, text) in FEATURES {
        let accepted = probe.accepts(text)?;
        probe.profile.allow(accepted.then_some(feature));
    }
    let strings = probe.strings()?;
    for ops in Op::ALL.chunk_by(|a, b| a.info().theory == b.info().theory) {
        if strings || ops[0].info().theory != Theory::Strings {
            probe.operators(ops)?;
        }
    }
    let mut profile = probe.profile.clone();
    super::extensions::probe(&mut profile, |program, profile| {
        let probe = Probe {
            binary,
            profile: profile.clone(),
        };
        Ok(answers(&probe.replies(program, OPERATOR_TIMEOUTS)?).len())
    })?;
    profile.allow([Feature::FrontEnd]);
    let takes_one_check = !profile.supports(Dialect::Scopes);
    profile.allow(takes_one_check.then_some(Feature::OneCheckPerText));
    // The binary may be Z3, and a file that was written for Z3 may be checked on any solver.
    crate::harnesses::text_options::set_text_option_roles(&mut profile);
    profile.notes = notes(&binary.words[0], &profile);
    binary.probe_options(&mut profile, |options| {
        refusal_of(binary, &probe.profile, options)
    })?;
    Ok(profile)
}

/// Tells the user what was learned, and what is missing.
fn notes(command: &str, profile: &Profile) -> Vec<String> {
    let operators = Op::ALL.iter().filter(|&&op| profile.supports(op)).count();
    let all = Op::ALL.len();
    let mut notes = vec![format!(
        "{command} solves SMT-LIB, and takes {operators} of the {all} operators that Squall has."
    )];
    let features = FEATURES.map(|(feature, _)| (feature.key(), profile.supports(feature)));
    let calls = [
        CallKind::Reset,
        CallKind::GetValue,
        CallKind::CheckAssuming,
        CallKind::CheckCore,
    ];
    let calls = calls.map(|call| (call.key(), profile.supports(call)));
    let missing = features.iter().chain(&calls).filter(|(_, has)| !has);
    let missing = Vec::from_iter(missing.map(|(name, _)| *name));
    if !missing.is_empty() {
        notes.push(format!(
            "Tests leave out what it did not take: {}.",
            missing.join(", ")
        ));
    }
    let conditional = [
        (
            !profile.supports(Dialect::Scopes),
            "It does not take `push` and a second check, so each check gets a process. That is slow, and leaves \
             incremental solving untested; if it has a flag such as --incremental, add that to the command.",
        ),
        (
            !profile.supports(Dialect::ProduceModels),
            "It does not take `produce-models`, so only its answers are checked.",
        ),
    ];
    let applying = conditional.iter().filter(|(applies, _)| *applies);
    notes.extend(applying.map(|(_, note)| note.to_string()));
    notes
}

/// What a solver did with some commands and a trivial check after them.
struct Attempt {
    lines: Vec<String>,
    ending: ProcessEnd,
}

impl Attempt {
    fn run(binary: &Binary, options: &[String], commands: &str) -> Result<Attempt, String> {
        let text = format!(
            "{commands}\n(declare-fun p () Bool)\n(assert p)\n(check-sat)\n(echo \"{MARK}\")\n"
        );
        let input = Input {
            options: options.into(),
            ..Input::new(Language::SmtLib, &text)
        };
        let mut lines = Vec::new();
        let ending = binary.run(&input, Timeouts::PROBE, &mut |line| {
            lines.push(line.trim().into())
        })?;
        Ok(Attempt { lines, ending })
    }

    fn has_refusal(&self) -> bool {
        self.lines.iter().any(|line| is_refusal(line))
    }

    fn answered(&self) -> bool {
        self.lines
            .iter()
            .any(|line| line == "sat" || line == "unsat")
    }

    fn accepted(&self) -> bool {
        self.answered() && self.lines.iter().any(|line| line.contains(MARK)) && !self.has_refusal()
    }
}

/// A `set-logic` that the solver takes.
fn set_logic(profile: &Profile) -> String {
    let logic = profile.logics.first();
    logic.map_or(String::new(), |logic| format!("(set-logic {logic})"))
}

/// The solver's message, if with these options it exits without an answer even on a trivial input.
pub fn refusal_of(
    binary: &Binary,
    profile: &Profile,
    options: &[String],
) -> Result<Option<String>, String> {
    let attempt = Attempt::run(binary, options, &set_logic(profile))?;
    let refused = !attempt.answered() && matches!(attempt.ending.kind(), ExitKind::Exit(_));
    Ok(refused.then(|| attempt.ending.last_line().unwrap_or("no message").into()))
}

impl Probe<'_> {
    fn attempt(&self, commands: &str) -> Result<Attempt, String> {
        Attempt::run(self.binary, &[], commands)
    }

    fn logics(&mut self) -> Result<(), String> {
        let mut reason = String::new();
        for logic in ["ALL", "QF_UF", "QF_BV"] {
            let attempt = self.attempt(&format!("(set-logic {logic})"))?;
            self.profile.add_logics(attempt.accepted().then_some(logic));
            reason = attempt.ending.describe();
            match attempt.ending.overran() {
                true if attempt.answered() => return Err("it answered, but did not exit".into()),
                true => break,
                false => {}
            }
        }
        if self.profile.logics.is_empty() {
            return Err(format!(
                "it does not answer `check-sat` and `echo` in SMT-LIB: {reason}"
            ));
        }
        let product =
            "(set-logic ALL)(declare-fun x () Int)(declare-fun y () Int)(assert (= (* x y) 0))";
        let linear_all =
            self.profile.logics.contains("ALL") && self.attempt(product)?.has_refusal();
        self.profile.allow(linear_all.then_some(Dialect::LinearAll));
        let mixed = MIXED_NONLINEAR_LOGICS.split(' ').filter(|_| linear_all);
        for logic in LOGICS.split(' ').chain(mixed) {
            let accepted = self.attempt(&format!("(set-logic {logic})"))?.accepted();
            self.profile.add_logics(accepted.then_some(logic));
        }
        self.profile
            .allow([EngineKind::Default, EngineKind::ForLogic]);
        self.profile.allow([Feature::MayGiveUp]);
        Ok(())
    }

    /// Also learns the solver's version, and how it refuses an input.
    fn standard_options(&mut self) -> Result<(), String> {
        let start = set_logic(&self.profile);
        for switch in SWITCHES {
            let attempt = self.attempt(&format!("(set-option :{} true){start}", switch.key()))?;
            self.profile.allow(attempt.accepted().then_some(switch));
        }
        if self
            .attempt(&format!("(set-option :random-seed 1){start}"))?
            .accepted()
        {
            self.profile.set_role(OptionRole::Seed, ["random-seed"]);
        }
        let lines = self.attempt(&format!("(get-info :version){start}"))?.lines;
        let mut lines = lines.iter();
        let version = lines.find_map(|line| line.strip_prefix("(:version ")?.split('"').nth(1));
        self.profile.version = version.unwrap_or_default().into();

        let illegal = self.attempt(&format!("{start}(assert undeclared)"))?;
        let by_status = !illegal.has_refusal()
            && !illegal.ending.stderr().lines().any(is_refusal)
            && matches!(illegal.ending.kind(), ExitKind::Exit(1..));
        self.profile
            .allow(by_status.then_some(Dialect::RefusesByStatus));
        Ok(())
    }

    fn replies(&self, program: &Program, timeouts: Timeouts) -> Result<Vec<Reply>, String> {
        let mut events = Vec::<Event>::new();
        run_scripts(self.binary, program, &self.profile, timeouts, &mut events)?;
        Ok(events.into_iter().map(|event| event.reply).collect())
    }

    /// The replies to `text` and a last check, if every check is answered. `p` is a Boolean constant.
    fn replies_to(&self, text: &str) -> Result<Option<Vec<Reply>>, String> {
        let text = format!(
            "(set-option :produce-unsat-cores true)(declare-const p Bool){text}(check-sat)"
        );
        let parsed = Smt::parse(text.as_bytes()).map_err(|error| error.to_string())?;
        let replies = self.replies(&parsed.program, Timeouts::PROBE)?;
        let answers = answers(&replies);
        let checks = parsed.program.calls.iter().filter(|call| call.is_check());
        let answered = answers.len() == checks.count() && !answers.contains(&Answer::Limit);
        Ok(answered.then_some(replies))
    }

    fn accepts(&self, text: &str) -> Result<bool, String> {
        Ok(self.replies_to(text)?.is_some())
    }

    /// Whether the model of `text` gives some constant a value for which `wanted` holds.
    fn gives_value(&self, text: &str, wanted: impl Fn(&Value) -> bool) -> Result<bool, String> {
        let has_value = |reply: &Reply| match reply {
            Reply::Model(model) => {
                let mut values = model.symbols.values().flat_map(|table| &table.otherwise);
                values.any(&wanted)
            }
            _ => false,
        };
        Ok(self.replies_to(text)?.iter().flatten().any(has_value))
    }

    /// Adds a quirk to the profile, and keeps it if `holds` is then true.
    fn try_dialect(
        &mut self,
        dialect: Dialect,
        holds: impl FnOnce(&Self) -> Result<bool, String>,
    ) -> Result<bool, String> {
        self.profile.allow([dialect]);
        let kept = holds(self)?;
        if !kept {
            self.profile.forbid([dialect]);
        }
        Ok(kept)
    }

    fn calls(&mut self) -> Result<(), String> {
        use CallKind::*;
        self.profile.allow([Assert, Check, Push, Pop]);
        let scoped = "(push 1)(assert (and p (not p)))(check-sat)(pop 1)";
        let survives_errors = self.try_dialect(Dialect::Scopes, |probe| probe.accepts(scoped))?
            && self.try_dialect(Dialect::SurvivesErrors, |probe| probe.accepts(scoped))?;
        if survives_errors {
            let sorted = format!("(declare-sort U 0)(declare-const u U)(assert (= u u)){scoped}");
            self.try_dialect(Dialect::SurvivesErrorsWithSorts, |probe| {
                probe.accepts(&sorted)
            })?;
        }
        for (call, text) in CALLS {
            let accepted = self.accepts(text)?;
            self.profile.allow(accepted.then_some(call));
        }
        let assuming = "(declare-const q Bool)(check-sat-assuming ((xor p q) (not p)))";
        if self.accepts(assuming)?
            || self.try_dialect(Dialect::NamedAssumptions, |probe| probe.accepts(assuming))?
        {
            self.profile.allow([CheckAssuming]);
        }
        let cores = "(check-sat)(get-unsat-core)(assert (! (and p (not p)) :named n))(check-sat)(get-unsat-core)";
        let is_core = |reply: &Reply| matches!(reply, Reply::Core { .. });
        if survives_errors && self.replies_to(cores)?.iter().flatten().any(is_core) {
            self.profile.allow([AssertTracked, CheckCore]);
        }
        Ok(())
    }

    /// Whether its escapes and its alphabet are known. With the wrong ones, right answers would look wrong.
    fn strings(&mut self) -> Result<bool, String> {
        let holds = |probe: &Self, formula: &str| {
            let replies = probe.replies_to(&format!("(assert {formula})"))?;
            Ok(replies.is_some_and(|replies| answers(&replies) == [Answer::Sat]))
        };
        let unicode = r#"(and (= (str.len "\u{1}\u{2ffff}") 2) (distinct "\u{100}" "\u{0}"))"#;
        if !holds(self, unicode)? {
            let bytes = r#"(= (str.len "\u{1}\u{ff}\u{5c}") 3)"#;
            return self.try_dialect(Dialect::OldStrings, |probe| holds(probe, bytes));
        }
        self.profile.allow([Feature::Unicode]);
        let text = r#"(declare-const s String)(assert (= s "\u{0}\u{a}\u{5c}u{41}\u{5c}\u{7f}\u{ff}\u{2ffff}"""))"#;
        let characters = "\0\n\\u{41}\\\u{7f}\u{ff}\u{2ffff}\"".chars();
        let sent = Value::String(characters.map(u32::from).collect());
        self.try_dialect(Dialect::Escapes, |probe| {
            probe.gives_value(text, |value| *value == sent)
        })?;
        Ok(true)
    }

    /// Tries many operators in one process, and goes on after the first that fails.
    fn operators(&mut self, mut ops: &[Op]) -> Result<(), String> {
        let together =
            self.profile.logics.contains("ALL") && self.profile.supports(Dialect::Scopes);
        while !ops.is_empty() {
            let mut taken = self.count_taken(if together { ops } else { &ops[..1] })?;
            // The declarations for a later operator may be at fault.
            if taken == 0 && together && ops.len() > 1 {
                taken = self.count_taken(&ops[..1])?;
            }
            self.profile.allow(ops[..taken].iter().copied());
            ops = &ops[taken.max(1)..];
        }
        Ok(())
    }

    /// How many of the operators, from the first on, it answers a check on, or at least works on.
    fn count_taken(&self, ops: &[Op]) -> Result<usize, String> {
        let mut program = Program::default();
        for &op in ops {
            let formula =
                formula(&mut program, op).ok_or_else(|| format!("{op:?} has no sample"))?;
            let calls = [
                Call::Push,
                Call::assert(formula),
                Call::check(),
                Call::Pop(1),
            ];
            program.calls.extend(calls);
        }
        let program = crate::smt::rewrite::compact(&program);
        Ok(answers(&self.replies(&program, OPERATOR_TIMEOUTS)?).len())
    }
}

/// A formula with `op` in it. Some solvers refuse an operator only once rewriting has failed to remove it, so an operand
/// is a variable where that is cheap.
fn formula(program: &mut Program, op: Op) -> Option<TermId> {
    let variable = |program: &mut Program, sort: Sort| {
        let symbol = program.declare(Vec::new(), sort, Role::Free);
        program.add(Head::Symbol(symbol), &[], None)
    };
    let ground = sample(program, op, SINGLE)?;
    let mut term = program[ground].clone();
    let free = match op {
        Op::Power => 2,
        Op::ReRange => 0,
        _ => usize::from(op.info().theory != Theory::Floats),
    };
    for operand in term.operands.iter_mut().take(free) {
        // Some have `abs` only for integers, and a profile cannot say so.
        let sort = if op == Op::Abs {
            Sort::Real
        } else {
            program[*operand].sort.clone()
        };
        *operand = if sort == Sort::RegLan {
            *operand
        } else {
            variable(program, sort)?
        };
    }
    if op.info().theory == Theory::Core {
        // The sample has integers, which a solver need not have.
        term.operands = term
            .operands
            .iter()
            .map(|_| variable(program, Sort::Bool))
            .collect::<Option<_>>()?;
    }
    let made = program.add(term.head, &term.operands, Some(&term.sort))?;
    let (relation, sort) = match program[made].sort.clone() {
        Sort::RegLan => (Op::StrInRe, Sort::String),
        sort => (Op::Eq, sort),
    };
    let other = variable(program, sort)?;
    let atom = program.apply(relation, &[other, made])?;
    let escape = variable(program, Sort::Bool)?;
    program.apply(Op::Or, &[escape, atom])
}
