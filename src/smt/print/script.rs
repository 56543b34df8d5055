//! Prints a whole program: its setup, declarations, calls and witness.

use super::names::quoted;
use super::plan::{Edge, LetPlan};
use super::{Printer, put, setting, tactic};
use crate::smt::extensions::{Spelling, logic_name};
use crate::smt::logic::Logic;
use crate::smt::parse::VERSION;
use crate::smt::{Call, Engine, HORN, Program, TermId};

fn words(names: &[String]) -> String {
    names
        .iter()
        .map(|name| format!(" {}", quoted(name)))
        .collect()
}

/// What the witness presumes of the terms that are in use.
fn presumed(program: &Program) -> Vec<(TermId, bool)> {
    let Some(witness) = program
        .witness
        .as_ref()
        .filter(|witness| !witness.presumed.is_empty())
    else {
        return Vec::new();
    };
    let used = program.used();
    let in_use =
        |(id, _): &(TermId, bool)| used.get(id.0 as usize) == Some(&true) && program[*id].closed();
    witness
        .presumed
        .iter()
        .map(|(&id, &truth)| (id, truth))
        .filter(in_use)
        .collect()
}

impl Printer<'_> {
    pub fn script(&mut self) {
        let program = self.program;
        put!(self, "; squall version {VERSION}\n");
        self.setup();
        let presumed = presumed(program);
        let terms = program
            .calls
            .iter()
            .flat_map(Call::terms)
            .chain(presumed.iter().map(|&(term, _)| term));
        let (plan, roots) = self.declarations(terms);
        let mut roots = &roots[..];
        let mut names = plan.names..;
        for call in &program.calls {
            let own;
            (own, roots) = roots.split_at(call.terms().len());
            self.call(call, &plan, own, &mut names);
            self.out.push('\n');
        }
        if let Some(witness) = &program.witness {
            self.witness(witness);
        }
        for (&root, (_, truth)) in roots.iter().zip(presumed) {
            put!(self, "; squall presumed {truth} ");
            self.term(&plan, root);
            self.out.push('\n');
        }
    }

    fn setup(&mut self) {
        let setup = &self.program.setup;
        let any = |wanted: fn(&Call) -> bool| self.program.calls.iter().any(wanted);
        let engine = match &setup.engine {
            Engine::Default => None,
            Engine::Optimize
                if any(|call| matches!(call, Call::Objective { .. } | Call::Soft { .. })) =>
            {
                None
            }
            Engine::Simple | Engine::Optimize => Some(String::new()),
            Engine::ForLogic(name) => Some(format!(" {}", quoted(name))),
            Engine::Tactic(own) => Some(format!(" {}", tactic(own))),
            Engine::Simplifiers(names) => Some(words(names)),
        };
        let cores = any(|call| {
            matches!(
                call,
                Call::Assert { tracked: true, .. } | Call::Check { core: true, .. }
            )
        });
        let switches = [
            ("global-declarations", any(|call| *call == Call::Reset)),
            (
                "produce-models",
                any(|call| matches!(call, Call::GetValue(_))),
            ),
            ("produce-unsat-cores", cores),
            ("produce-proofs", setup.proofs),
        ];
        if let Some(details) = engine {
            put!(self, "; squall engine {}{details}\n", setup.engine.key());
        }
        if self.program.spelling == Spelling::Alternative {
            self.out.push_str("; squall alternative-spelling\n");
        }
        if setup.through_text {
            self.out.push_str("; squall through-text\n");
        }
        if let Some(logic) = self.program.front_end_logic() {
            put!(self, "; squall front-end {}\n", quoted(logic));
        }
        let switches = switches
            .iter()
            .filter(|(_, on)| *on)
            .map(|&(name, _)| (name, "true"));
        for (name, value) in switches.chain(
            setup
                .options
                .iter()
                .map(|(name, value)| (&**name, &**value)),
        ) {
            put!(self, "(set-option {})\n", setting(name, value));
        }
        let logic = Logic::declared(self.program);
        let holds =
            |name: &str| name == HORN || Logic::named(name).is_some_and(|own| logic.within(&own));
        let name = match (&setup.engine, self.program.front_end_logic()) {
            // With this logic, a text front end makes the same solver object.
            (Engine::ForLogic(name), _) if holds(name) => name.clone(),
            (_, Some(name)) if holds(name) => name.to_string(),
            _ => logic.name(),
        };
        let name = logic_name(self.program, self.program.spelling, &name);
        put!(self, "(set-logic {name})\n");
    }

    /// `terms` are those of `Call::terms`, and `names` are the numbers that no name has yet.
    fn call(
        &mut self,
        call: &Call,
        plan: &LetPlan,
        terms: &[Edge],
        names: &mut impl Iterator<Item = u32>,
    ) {
        let mut around = |before: &str, terms: &[Edge], after: &str| {
            self.out += before;
            self.spaced(terms, |printer, &edge| printer.term(plan, edge));
            self.out += after;
        };
        match call {
            Call::Assert { tracked: false, .. } => around("(assert ", terms, ")"),
            Call::Assert { .. } => around(
                "(assert (! ",
                terms,
                &format!(" :named ${}))", names.next().unwrap_or(0)),
            ),
            Call::Push => self.out.push_str("(push 1)"),
            Call::Pop(count) => put!(self, "(pop {count})"),
            Call::Reset => self.out.push_str("(reset-assertions)"),
            Call::SetOption(name, value) => put!(self, "(set-option {})", setting(name, value)),
            Call::Check { core, .. } => {
                let (before, after) = if terms.is_empty() {
                    ("(check-sat", ")")
                } else {
                    ("(check-sat-assuming (", "))")
                };
                around(before, terms, after);
                self.out.extend(core.then_some("\n(get-unsat-core)"));
            }
            Call::CheckUsing(own) => put!(self, "(check-sat-using {})", tactic(own)),
            Call::GetValue(_) => around("(get-value (", terms, "))"),
            Call::Simplify { flipped, .. } => {
                around("(simplify ", terms, ")");
                if !flipped.is_empty() {
                    put!(self, "\n; squall flipped{}", words(flipped));
                }
            }
            Call::Substitute { .. } => around("; squall substitute ", terms, ""),
            Call::Apply(own) => put!(self, "(apply {})", tactic(own)),
            Call::Consequences { assumptions, .. } => {
                let (assumptions, variables) = terms.split_at(assumptions.len());
                around("; squall consequences (", assumptions, ")");
                around(" (", variables, ")");
            }
            Call::Cubes(count) => put!(self, "; squall cubes {count}"),
            Call::Translate => self.out.push_str("; squall translate"),
            Call::Objective { maximize, .. } => around(
                if *maximize {
                    "(maximize "
                } else {
                    "(minimize "
                },
                terms,
                ")",
            ),
            Call::Soft { weight: 1, .. } => around("(assert-soft ", terms, ")"),
            Call::Soft { weight, .. } => {
                around("(assert-soft ", terms, &format!(" :weight {weight})"))
            }
            Call::Inspect { name, choices, .. } => {
                let digits: String = choices.iter().map(|byte| format!("{byte:02x}")).collect();
                let label = if choices.is_empty() {
                    ""
                } else {
                    " :choices #x"
                };
                let space = if terms.is_empty() { "" } else { " " };
                around(
                    &format!("; squall inspect {}{label}{digits}{space}", quoted(name)),
                    terms,
                    "",
                );
            }
        }
    }
}
