//! Finds out what an SMT-LIB binary takes, by trying it. A wrong answer here is no refusal: it is for the campaign to find.

use super::binary::{Binary, Input};
use super::script::{
    DIALECT, ESCAPES, MARK, OLD, OPTIONS, RESILIENT, RESILIENT_WITH_SORTS, SCOPES,
};
use super::smtlib::converse;
use crate::base::{Answer, Family, Profile};
use crate::harnesses::samples::{SINGLE, sample};
use crate::smt::{
    Call, Event, Head, Op, Program, Reply, Role, Smt, Sort, TermId, Theory, Value, feature, group,
};
use std::time::Duration;

pub const PATIENCE: Duration = Duration::from_secs(10);

const LOGICS: &str = "QF_AX QF_IDL QF_RDL QF_LIA QF_LRA QF_NIA QF_NRA QF_ABV QF_UFBV QF_AUFBV QF_UFLIA QF_UFLRA \
    QF_AUFLIA QF_FP QF_SLIA QF_DT BV UFBV LIA LRA";

/// Each is followed by a check. Recursion is never sent: to some solvers an endless definition is a contradiction.
const FEATURES: [(&str, &str); 7] = [
    (
        feature::FUNCTIONS,
        "(declare-fun f (Bool) Bool)(assert (f p))",
    ),
    (
        feature::UNINTERPRETED_SORTS,
        "(declare-sort U 0)(declare-const a U)(declare-const b U)(assert (= a b))",
    ),
    (
        feature::DATATYPES,
        "(declare-datatype D ((a) (b (c D))))(declare-const d D)(assert (match d ((a p) (e true))))",
    ),
    (
        feature::PARAMETRIC_DATATYPES,
        "(declare-datatype D (par (T) ((a) (b (c T)))))(declare-const d (D Bool))(assert (and ((_ is b) d) (c d)))",
    ),
    (
        feature::QUANTIFIERS,
        "(assert (forall ((q Bool)) (or p q)))",
    ),
    (
        feature::NONLINEAR,
        "(declare-const x Int)(declare-const y Int)(assert (= (* x y) 0))",
    ),
    (
        feature::ANY_FLOAT_FORMAT,
        "(declare-const x (_ FloatingPoint 3 5))(assert (fp.isNormal x))",
    ),
];

const CALLS: [(&str, &str); 3] = [
    (
        "reset",
        "(assert p)(check-sat)(reset-assertions)(assert (not p))",
    ),
    (
        "check-assuming",
        "(declare-const q Bool)(check-sat-assuming ((xor p q) (not p)))",
    ),
    ("get-value", "(check-sat)(get-value ((not p)))"),
];

struct Probe<'a> {
    binary: &'a Binary,
    profile: Profile,
}

fn answers(replies: &[Reply]) -> Vec<Answer> {
    replies
        .iter()
        .filter_map(|reply| {
            if let Reply::Answer(answer, _) = reply {
                Some(*answer)
            } else {
                None
            }
        })
        .collect()
}

pub fn probe(binary: &Binary) -> Result<Profile, String> {
    let mut probe = Probe {
        binary,
        profile: binary.profile(),
    };
    probe.basics()?;
    probe.calls()?;
    for (name, text) in FEATURES {
        let accepted = probe.accepts(text)?;
        probe.profile.add(group::FEATURE, accepted.then_some(name));
    }
    let strings = probe.strings()?;
    for ops in Op::ALL.chunk_by(|a, b| a.info().theory == b.info().theory) {
        if strings || ops[0].info().theory != Theory::Strings {
            probe.operators(ops)?;
        }
    }
    Ok(probe.profile)
}

impl Probe<'_> {
    /// What it prints for `commands`, if it then answers a trivial check without a complaint; else how it ended.
    fn raw(&self, commands: &str) -> Result<Result<Vec<String>, (bool, String)>, String> {
        let text = format!(
            "{commands}\n(declare-fun p () Bool)\n(assert p)\n(check-sat)\n(echo \"{MARK}\")\n"
        );
        let (input, mut lines) = (
            Input {
                text: &text,
                extension: "smt2",
                result_file: false,
                deadline: Some(PATIENCE),
            },
            vec![],
        );
        let ending = self
            .binary
            .run(&input, &mut |line| lines.push(line.trim().to_string()))?;
        let has = |wanted: fn(&str) -> bool| lines.iter().any(|line| wanted(line));
        let fine = has(|line| line == "sat" || line == "unsat")
            && has(|line| line.contains(MARK))
            && !has(|line| line.starts_with("(error") || line == "unsupported");
        Ok(if fine {
            Ok(lines)
        } else {
            Err((ending.status.is_some(), ending.describe()))
        })
    }

    fn basics(&mut self) -> Result<(), String> {
        let mut reason = String::new();
        for logic in ["ALL", "QF_UF", "QF_BV"] {
            match self.raw(&format!("(set-logic {logic})"))? {
                Ok(_) => self.profile.add(group::LOGIC, [logic]),
                Err((ended, how)) => {
                    reason = how;
                    if !ended {
                        break;
                    }
                }
            }
        }
        let first = self
            .profile
            .list(group::LOGIC)
            .next()
            .map(|logic| format!("(set-logic {logic})"));
        let start = first.ok_or_else(|| {
            format!("it does not answer `check-sat` and `echo` in SMT-LIB: {reason}")
        })?;
        for logic in LOGICS.split(' ') {
            let accepted = self.raw(&format!("(set-logic {logic})"))?.is_ok();
            self.profile.add(group::LOGIC, accepted.then_some(logic));
        }
        for option in OPTIONS {
            let accepted = self
                .raw(&format!("(set-option :{option} true){start}"))?
                .is_ok();
            self.profile.add(DIALECT, accepted.then_some(option));
        }
        let seeded = self
            .raw(&format!("(set-option :random-seed 1){start}"))?
            .is_ok();
        self.profile
            .add(group::SEED, seeded.then_some("random-seed"));
        let told = self
            .raw(&format!("(get-info :version){start}"))?
            .unwrap_or_default();
        let version = told
            .iter()
            .find_map(|line| line.strip_prefix("(:version ")?.split('"').nth(1));
        self.profile.version = version.unwrap_or_default().into();
        self.profile.add(group::ENGINE, ["default", "for-logic"]);
        self.profile.add(group::FEATURE, [feature::MAY_GIVE_UP]);
        Ok(())
    }

    fn replies(&self, program: &Program, deadline: Duration) -> Result<Vec<Reply>, String> {
        let mut events = Vec::<Event>::new();
        converse(
            self.binary,
            program,
            &self.profile,
            Some(deadline),
            &mut events,
        )?;
        Ok(events.into_iter().map(|event| event.reply).collect())
    }

    /// The replies to `text` and a last check, if every check is answered. `p` is a Boolean constant.
    fn tried(&self, text: &str) -> Result<Option<Vec<Reply>>, String> {
        let text = format!(
            "(set-option :produce-unsat-cores true)(declare-const p Bool){text}(check-sat)"
        );
        let program = Smt::parse(text.as_bytes())
            .map_err(|error| error.to_string())?
            .program;
        let replies = self.replies(&program, PATIENCE)?;
        let (answers, checks) = (
            answers(&replies),
            program.calls.iter().filter(|call| call.is_check()).count(),
        );
        Ok((answers.len() == checks && !answers.contains(&Answer::Limit)).then_some(replies))
    }

    fn accepts(&self, text: &str) -> Result<bool, String> {
        Ok(self.tried(text)?.is_some())
    }

    /// Keeps a word of the dialect if `holds` with it.
    fn supposing(
        &mut self,
        word: &str,
        holds: impl FnOnce(&Self) -> Result<bool, String>,
    ) -> Result<bool, String> {
        let before = self.profile.clone();
        self.profile.add(DIALECT, [word]);
        let kept = holds(self)?;
        if !kept {
            self.profile = before;
        }
        Ok(kept)
    }

    fn calls(&mut self) -> Result<(), String> {
        let scoped = "(push 1)(assert (and p (not p)))(check-sat)(pop 1)";
        self.profile
            .add(group::CALL, ["assert", "check", "push", "pop"]);
        let incremental = self.supposing(SCOPES, |probe| probe.accepts(scoped))?;
        let resilient = incremental && self.supposing(RESILIENT, |probe| probe.accepts(scoped))?;
        if resilient {
            let sorted = format!("(declare-sort U 0)(declare-const u U)(assert (= u u)){scoped}");
            self.supposing(RESILIENT_WITH_SORTS, |probe| probe.accepts(&sorted))?;
        }
        for (call, text) in CALLS {
            let accepted = self.accepts(text)?;
            self.profile.add(group::CALL, accepted.then_some(call));
        }
        let cores = "(check-sat)(get-unsat-core)(assert (! (and p (not p)) :named n))(check-sat)(get-unsat-core)";
        let has_core = |replies: Vec<Reply>| {
            replies
                .iter()
                .any(|reply| matches!(reply, Reply::Core { .. }))
        };
        if resilient && self.tried(cores)?.is_some_and(has_core) {
            self.profile
                .add(group::CALL, ["assert-tracked", "check-core"]);
        }
        Ok(())
    }

    /// Whether its escapes and its alphabet are known. With the wrong ones, right answers would look wrong.
    fn strings(&mut self) -> Result<bool, String> {
        let holds = |probe: &Self, formula: &str| {
            Ok(probe
                .tried(&format!("(assert {formula})"))?
                .is_some_and(|replies| answers(&replies) == [Answer::Sat]))
        };
        if !holds(
            self,
            r#"(and (= (str.len "\u{1}\u{2ffff}") 2) (distinct "\u{100}" "\u{0}"))"#,
        )? {
            return self.supposing(OLD, |probe| {
                holds(probe, r#"(= (str.len "\u{1}\u{ff}\u{5c}") 3)"#)
            });
        }
        self.profile.add(group::FEATURE, [feature::UNICODE]);
        let text = r#"(declare-const s String)(assert (= s "\u{0}\u{a}\u{5c}u{41}\u{5c}\u{7f}\u{ff}\u{2ffff}"""))"#;
        let codes = [
            &[0, 10, 92][..],
            &"u{41}".bytes().map(u32::from).collect::<Vec<_>>(),
            &[92, 127, 255, 0x2ffff, 34],
        ];
        let sent = Some(Value::String(codes.concat()));
        let returns = |reply: &Reply| matches!(reply, Reply::Model(m) if m.symbols.values().any(|t| t.otherwise == sent));
        self.supposing(ESCAPES, |probe| {
            Ok(probe
                .tried(text)?
                .is_some_and(|replies| replies.iter().any(returns)))
        })?;
        Ok(true)
    }

    /// Tries many operators in one process, and goes on after the first that fails.
    fn operators(&mut self, mut ops: &[Op]) -> Result<(), String> {
        let together = self.profile.has(group::LOGIC, "ALL") && self.profile.has(DIALECT, SCOPES);
        while !ops.is_empty() {
            let mut taken = self.taken(if together { ops } else { &ops[..1] })?;
            // The declarations for a later operator may be at fault.
            if taken == 0 && together && ops.len() > 1 {
                taken = self.taken(&ops[..1])?;
            }
            self.profile
                .add(group::OP, ops[..taken].iter().map(|op| op.key()));
            ops = &ops[taken.max(1)..];
        }
        Ok(())
    }

    /// How many of the operators, from the first on, it answers a check on, or at least works on.
    fn taken(&self, ops: &[Op]) -> Result<usize, String> {
        let mut program = Program::default();
        for &op in ops {
            let formula =
                formula(&mut program, op).ok_or_else(|| format!("{op:?} has no sample"))?;
            program.calls.extend([
                Call::Push,
                Call::assert(formula),
                Call::check(),
                Call::Pop(1),
            ]);
        }
        let program = crate::smt::rewrite::compact(&program);
        Ok(answers(&self.replies(&program, PATIENCE / 5)?).len())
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
