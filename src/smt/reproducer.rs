//! Writes a finished finding's `repro.smt2`, which serves two readers. A solver's binary runs it from the top, and is
//! asked for what proves the failure. Squall reads only the part that holds its own program.

use super::eval::{Evaluator, fill};
use super::parse::spelling;
use super::{
    Call, Event, Head, Interpretation, Op, Program, Reply, Role, Setup, Smt, TermId, Value,
};
use super::{Unspecified, judge, print, rewrite};
use crate::base::{Answer, Demonstrator, Failure, Kind, ReproducerText, WitnessCheck};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The name of the inspection whose bytes are a script for the solver's front end. No profile lists it.
pub const SCRIPT: &str = "script";

/// Starts a comment that Squall reads.
const DIRECTIVE: &str = "; squall ";
/// The first line of a file in which the next three marks count.
const FIRST_LINE: &str = "; squall reproducer\n";
/// Squall's program starts after this line, if the file has it.
const BEGIN: &str = "\n; squall begin\n";
/// Squall's program ends at this line, if the file has it.
const END: &str = "\n; squall end\n";
/// The check of the witness starts here.
const PROOF: &str = "\n; squall proof\n";
const PRODUCE_MODELS: &str = "(set-option :produce-models true)";

/// The part of a file that Squall reads, with its line numbers kept. That is all of any file but a reproducer.
pub fn own_part(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.starts_with(FIRST_LINE.as_bytes()) {
        return text.into();
    }
    let find = |mark: &str| memchr::memmem::find(text, mark.as_bytes());
    let Some(begin) = find(BEGIN) else {
        return text[..find(END).map_or(text.len(), |end| end + 1)].into();
    };
    let (skipped, own) = text.split_at(begin + BEGIN.len());
    let line_ends = skipped.iter().filter(|&&byte| byte == b'\n');
    Vec::from_iter(line_ends.chain(own).copied()).into()
}

/// The part of a finding's input on which the solver's binary is to fail, without the check of the witness.
pub fn stock_part(text: &str) -> &str {
    let before_own = text.split(BEGIN).next().unwrap_or_default();
    let before_proof = before_own.split(PROOF).next().unwrap_or_default();
    before_proof.trim_end().trim_end_matches("(exit)")
}

/// The lines that are no comments. Squall prints each command on a line of its own.
pub fn commands(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with(';'))
}

/// The first of Squall's comments that changes which calls are made. The others only serve the judge.
pub fn api_directive(text: &str) -> Option<&str> {
    const CALLS: [&str; 7] = [
        "engine",
        "flipped",
        "substitute",
        "consequences",
        "cubes",
        "translate",
        "inspect",
    ];
    text.lines().find(|line| {
        let mut words = line.strip_prefix(DIRECTIVE).unwrap_or_default().split(' ');
        // The `set-logic` that follows says the same as `engine for-logic`.
        words.next().is_some_and(|name| CALLS.contains(&name)) && words.next() != Some("for-logic")
    })
}

/// Printed text for a solver from before SMT-LIB 2.6.
pub fn with_old_spellings(text: &str) -> String {
    // Every second piece lies inside a string.
    let pieces = text.split('"').enumerate().map(|(index, piece)| {
        let names = spelling::OLD.iter().filter(|_| index % 2 == 0);
        names.fold(piece.to_owned(), |piece, (old, op)| {
            piece.replace(op.info().name, old)
        })
    });
    print::ById::with_byte_escapes(&Vec::from_iter(pieces).join("\""))
}

pub struct SmtDemonstrator;

impl Demonstrator<Smt> for SmtDemonstrator {
    fn with_value_requests(&self, program: &Program, failure: &Failure) -> Program {
        let mut program = program.clone();
        let Some(call) = failing_call(&program, failure) else {
            return program;
        };
        program.calls.truncate(call + 1);
        if matches!(failure.kind, Kind::InvalidModel | Kind::WrongSat) {
            let check = program.calls.iter().rposition(Call::is_check);
            let mut asked = program.goals(check.unwrap_or(call));
            asked.extend(constants(&program, &asked));
            asked.retain(|&term| !has_binder(&program, term));
            let request = (!asked.is_empty()).then_some(Call::GetValue(asked));
            program.calls.extend(request);
            unshare_last_request(&mut program);
        }
        program
    }

    fn witness_checks(&self, program: &Program, failure: &Failure) -> Vec<WitnessCheck<Program>> {
        let call = failing_call(program, failure).filter(|_| failure.kind == Kind::WrongUnsat);
        let Some((call, mut witness)) = call.zip(program.witness.clone()) else {
            return Vec::new();
        };
        let goals = program.goals(call);
        fill(program, &mut witness);
        let mut evaluator = Evaluator::default();
        let is_false = |&goal: &TermId| evaluator.truth(program, &witness, goal) == Some(false);
        if goals.iter().any(is_false) {
            return Vec::new();
        }
        let mut program = program.clone();
        let pins = pins(&mut program, &goals, witness);
        // No solver gives the value of a quantifier, so those are asserted.
        let (quantified, ground): (Vec<_>, Vec<_>) =
            goals.iter().partition(|&&goal| has_binder(&program, goal));
        let check = |asserted: &[TermId]| {
            let assertions = pins.iter().chain(asserted).copied().map(Call::assert);
            let request = (!ground.is_empty()).then(|| Call::GetValue(ground.clone()));
            let texts = ground.iter().map(|&goal| print::term(&program, goal));
            let mut check = rewrite::compact(&Program {
                setup: Setup::default(),
                calls: assertions.chain([Call::check()]).chain(request).collect(),
                witness: None,
                ..program.clone()
            });
            unshare_last_request(&mut check);
            WitnessCheck {
                program: check,
                assertions: texts.collect(),
            }
        };
        // Where pins cannot say the whole witness, the solver may fill in the rest with the assertions' help.
        vec![check(&quantified), check(&goals)]
    }

    fn agrees(&self, events: &[Event]) -> Option<bool> {
        let Reply::Answer(Answer::Sat, _) = events.first()?.reply else {
            return None;
        };
        let is_true = |value: &Option<Value>| *value == Some(Value::Bool(true));
        Some(events.iter().all(|event| match &event.reply {
            Reply::Values(values) => values.iter().all(is_true),
            Reply::Refused { .. } | Reply::Cancelled | Reply::Error(_) => false,
            _ => true,
        }))
    }

    fn output_shows(&self, program: &Program, failure: &Failure, output: &str) -> Option<bool> {
        let calls = &program.calls[..=failing_call(program, failure)?];
        let mut checks = calls.iter().filter(|call| call.is_check()).count();
        let mut lines = output.lines().map(str::trim);
        let mut answer = "";
        while checks > 0 {
            answer = lines.next().filter(|line| !line.starts_with("(error"))?;
            checks -= usize::from(matches!(answer, "sat" | "unsat" | "unknown"));
        }
        let rest = Vec::from_iter(lines.flat_map(str::split_whitespace)).join(" ");
        match failure.kind {
            Kind::WrongSat => Some(answer == "sat"),
            Kind::WrongUnsat => Some(answer == "unsat"),
            Kind::Incomplete => Some(answer == "unknown"),
            Kind::InvalidModel if answer != "sat" => Some(false),
            // A solver's evaluator may share the fault, so it proves nothing that it finds every assertion true.
            Kind::InvalidModel => {
                let check = calls.iter().rposition(Call::is_check)?;
                let goals = program.goals(check).into_iter();
                let asked = goals.filter(|&goal| !has_binder(program, goal)).count();
                let values = last_words_of_pairs(&rest).into_iter();
                values
                    .take(asked)
                    .any(|value| value == "false")
                    .then_some(true)
            }
            Kind::WrongValue if rest == failure.actual => Some(true),
            Kind::WrongValue => rest
                .ends_with(&format!(" {}))", failure.actual))
                .then_some(true),
            Kind::UnexpectedError => rest.contains(failure.actual.trim()).then_some(true),
            _ => None,
        }
    }

    fn compose(&self, parts: &ReproducerText) -> String {
        let lines =
            |lines: &[&str]| String::from_iter(lines.iter().map(|line| format!("{line}\n")));
        let mut text = String::from(FIRST_LINE);
        text.extend(parts.notes.iter().map(|note| format!("; {note}\n")));
        let proof = parts.proof.map_or(String::new(), |(about, check)| {
            let check = lines(&Vec::from_iter(commands(check)));
            format!("{}; {about}\n(reset)\n{check}", &PROOF[1..])
        });
        let [own, stock] = [parts.own, parts.stock]
            .map(|text| Vec::from_iter(commands(text).filter(|line| *line != PRODUCE_MODELS)));
        let is_script = parts.own.contains("\n; squall inspect ") && stock != own;
        let Some(requests) = stock.strip_prefix(&own[..]).filter(|_| !is_script) else {
            let stock = lines(&Vec::from_iter(commands(parts.stock)));
            return format!("{text}{stock}{proof}(exit){BEGIN}{}", parts.own);
        };
        // Squall's parser skips this option.
        let (version, program) = parts.own.split_once('\n').unwrap_or_default();
        text += &lines(&[version]);
        if parts.stock.contains(PRODUCE_MODELS) && !program.contains(PRODUCE_MODELS) {
            text += &lines(&[PRODUCE_MODELS]);
        }
        text += program;
        if !requests.is_empty() || !proof.is_empty() {
            text += &format!("{}{}{proof}", &END[1..], lines(requests));
        }
        text
    }

    fn script(&self, text: &str) -> Option<Program> {
        let call = Call::Inspect {
            name: SCRIPT.into(),
            choices: text.into(),
            terms: Vec::new(),
        };
        Some(Program {
            calls: vec![call],
            ..Program::default()
        })
    }

    fn script_output<'a>(&self, events: &'a [Event]) -> Option<&'a str> {
        events.iter().find_map(|event| match &event.reply {
            Reply::Printed(output) => Some(output.as_str()),
            _ => None,
        })
    }
}

fn failing_call(program: &Program, failure: &Failure) -> Option<usize> {
    let call = failure.call.filter(|_| !failure.kind.is_death());
    call.filter(|&call| call < program.calls.len())
}

/// Gives a final `get-value` terms of its own. Shared ones would be printed as names, and the reply would show only those.
fn unshare_last_request(program: &mut Program) {
    let Some(Call::GetValue(terms)) = program.calls.last().cloned() else {
        return;
    };
    let mut copy = |root: TermId| {
        let mut copies = FxHashMap::<TermId, TermId>::default();
        for id in program.needed([root]) {
            let mut term = program[id].clone();
            term.operands
                .iter_mut()
                .for_each(|operand| *operand = copies[&*operand]);
            copies.insert(id, TermId(program.terms.len() as u32));
            program.terms.push(term);
        }
        copies[&root]
    };
    let request = Call::GetValue(terms.into_iter().map(&mut copy).collect());
    program.calls.pop();
    program.calls.push(request);
}

fn has_binder(program: &Program, term: TermId) -> bool {
    let mut parts = program.needed([term]).into_iter();
    parts.any(|id| matches!(program[id].head, Head::Quantifier(_) | Head::Lambda(_)))
}

/// The free constants in the terms, but for those that are among the terms themselves.
fn constants(program: &Program, terms: &[TermId]) -> Vec<TermId> {
    let mut constants = program.needed(terms.iter().copied());
    constants.retain(|id| {
        let is_free =
            matches!(program[*id].head, Head::Symbol(symbol) if program[symbol].role == Role::Free);
        is_free && program[*id].operands.is_empty() && !terms.contains(id)
    });
    constants
}

/// Formulas that fix the symbols in `goals` to the witness, and what the standard leaves open too.
fn pins(program: &mut Program, goals: &[TermId], witness: Interpretation) -> Vec<TermId> {
    let mut evaluator = Evaluator::default();
    let mut listed = witness.clone();
    let mut open = Vec::new();
    for id in program.needed(goals.iter().copied()) {
        let term = &program[id];
        if !term.closed() || term.operands.is_empty() {
            continue;
        }
        let mut value = |id| evaluator.value(program, &witness, id);
        let is_open = |function: &Unspecified| match function {
            Unspecified::Op(op, ..) => term.op() == Some(*op),
            Unspecified::Selector(..) => matches!(term.head, Head::Selector(..)),
        };
        // Without a quantifier a function can be fixed only point by point, so each point in use gets an entry.
        if let Head::Symbol(symbol) = term.head
            && let Some(table) = listed.symbols.get_mut(&symbol)
        {
            let point: Option<Vec<_>> = term.operands.iter().copied().map(&mut value).collect();
            table.entries.extend(point.zip(value(id)));
        } else if witness.unspecified.keys().any(is_open) {
            open.extend(value(id).map(|value| (id, value)));
        }
    }
    let mut pins = judge::pin(program, goals, &listed, false);
    for (id, value) in open {
        let value = rewrite::value_term(program, &program[id].sort.clone(), &value);
        pins.extend(value.and_then(|value| program.apply(Op::Eq, &[id, value])));
    }
    pins
}

/// The last word of each pair in the replies to `get-value`. For a formula that is its truth value.
fn last_words_of_pairs(replies: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut depth = 0;
    let mut quote = None;
    for (at, character) in replies.char_indices() {
        match (quote, character) {
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '|') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => {
                depth -= 1;
                if depth == 1 {
                    words.extend(replies[..at].rsplit(' ').next());
                } else if depth == 0 {
                    // Only the last reply is about the assertions.
                    if replies[at..].contains('(') {
                        words.clear();
                    }
                }
            }
            _ => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Evidence, Family};
    use crate::testing::parse;

    fn failure(kind: Kind, call: usize) -> Failure {
        Failure::new(kind, Evidence::Proved, "").at_call(call)
    }

    #[test]
    fn the_witness_is_pinned_at_each_point_in_use_and_where_the_standard_is_silent() {
        let program = parse::<Smt>(
            "; squall version 1\n(declare-const x Int)(declare-fun f (Int) Int)(assert (> (f x) (div x 0)))(check-sat)\n\
             ; squall witness x 2\n; squall witness f 9\n; squall unspecified div (Int Int) :at (2 0) 6\n",
        );
        let checks = SmtDemonstrator.witness_checks(&program, &failure(Kind::WrongUnsat, 1));
        let text = Smt::print(&checks[0].program);
        for piece in ["(= x 2)", "(= (f 2) 9)", " 6))", "(get-value ((> (f x) "] {
            assert!(text.contains(piece), "{piece} in {text}");
        }
        assert!(!text.contains("(assert (> "), "{text}");
        assert_eq!(checks[0].assertions, ["(> (f x) (div x 0))"]);
    }

    #[test]
    fn squall_reads_its_own_program_out_of_a_composed_file() {
        let own = "; squall version 1\n(set-logic QF_UF)\n(declare-const p Bool)\n(assert p)\n(check-sat)\n";
        let asking = format!("{PRODUCE_MODELS}\n{own}(get-value (p))\n");
        for stock in [own, &asking, "(check-sat-using skip)\n"] {
            let text = SmtDemonstrator.compose(&ReproducerText {
                notes: &["A note.".into()],
                own,
                stock,
                proof: Some(("A proof.", "(assert false)\n")),
            });
            assert_eq!(parse::<Smt>(&text), parse::<Smt>(own), "{text}");
            assert!(commands(stock_part(&text)).eq(commands(stock)), "{text}");
            assert!(text.contains("(reset)\n(assert false)\n"), "{text}");
        }
        let users = format!("{own}; squall end\n(check-sat)\n");
        assert_eq!(parse::<Smt>(&users).calls.len(), 3);
    }

    #[test]
    fn only_the_failing_reply_in_a_binarys_output_counts() {
        let program = parse::<Smt>(
            "(declare-const p Bool)(declare-const q Bool)(check-sat)(assert (or p q))(check-sat)",
        );
        for (kind, output, shows) in [
            (Kind::WrongUnsat, "sat\nunsat\nsat\n", Some(true)),
            (Kind::WrongUnsat, "unsat\nsat\nunsat\n", Some(false)),
            (Kind::WrongUnsat, "(error \"no\")\nsat\nunsat\n", None),
            (Kind::WrongUnsat, "sat\n", None),
            (
                Kind::InvalidModel,
                "sat\nsat\n(((or p q) false)\n (p false) (q false))",
                Some(true),
            ),
            (
                Kind::InvalidModel,
                "sat\nsat\n(((or p false) true) (p true) (q false))",
                None,
            ),
            (Kind::InvalidModel, "sat\nunknown\n", Some(false)),
        ] {
            let seen = SmtDemonstrator.output_shows(&program, &failure(kind, 2), output);
            assert_eq!(seen, shows, "{output}");
        }
    }
}
