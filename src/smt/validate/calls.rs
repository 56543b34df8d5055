//! Validates a program's setup and calls.

use super::{ValidationResult, Validator, ensure};
use crate::base::{Domain, InspectionInput};
use crate::smt::logic::Logic;
use crate::smt::{Call, Engine, Feature, HORN, Head, Role, Scopes, Sort, Tactic, TermId};

/// Whether the name can follow the colon of an SMT-LIB keyword.
fn is_key(name: &str) -> bool {
    !name.is_empty()
        && !name.contains(|c: char| c.is_whitespace() || c.is_control() || "()|\";".contains(c))
}

impl Validator<'_> {
    pub fn setup(&self) -> ValidationResult {
        let setup = &self.program.setup;
        setup
            .options
            .iter()
            .try_for_each(|(name, value)| self.option(name, value))?;
        for (wanted, name) in [
            (setup.through_text, Feature::Parser),
            (setup.proofs, Feature::Proofs),
        ] {
            if wanted {
                self.need(name)?;
            }
        }
        // A solver without an engine for Horn clauses takes them as quantified formulas.
        if matches!(&setup.engine, Engine::ForLogic(name) if name == HORN) {
            return Ok(());
        }
        self.need(setup.engine.kind())?;
        match &setup.engine {
            Engine::ForLogic(name) => {
                let needed = Logic::of(self.program);
                let within = Logic::named(name).is_some_and(|logic| needed.within(&logic));
                ensure!(
                    within,
                    "the solver is for {name:?}, and the terms need {}",
                    needed.name()
                );
                self.need_name(&self.profile.logics, "logic", name)
            }
            Engine::Tactic(tactic) => self.tactic(tactic),
            Engine::Simplifiers(names) => names.iter().try_for_each(|name| {
                self.need_name(&self.profile.tactics.simplifiers, "simplifier", name)
            }),
            Engine::Default | Engine::Simple | Engine::Optimize => Ok(()),
        }
    }

    /// A user's file may set options that the profile does not list, and values beyond those that it fuzzes.
    fn option(&self, name: &str, value: &str) -> ValidationResult {
        ensure!(is_key(name), "{name:?} is no name for an option");
        let fits = self.profile.option(name).is_none_or(|spec| {
            value == spec.default
                || match &spec.domain {
                    Domain::Bool => matches!(value, "true" | "false"),
                    Domain::Int { .. } => value.parse::<i64>().is_ok(),
                    Domain::Float { .. } => value.parse::<f64>().is_ok(),
                    Domain::Words(_) => true,
                }
        });
        ensure!(fits, "the option {name} cannot be {value:?}");
        Ok(())
    }

    fn tactic(&self, tactic: &Tactic) -> ValidationResult {
        match tactic {
            Tactic::Named(name) => self.need_name(&self.profile.tactics.names, "tactic", name),
            Tactic::Then(tactics) | Tactic::OrElse(tactics) => {
                ensure!(!tactics.is_empty(), "a list of tactics is empty");
                tactics.iter().try_for_each(|tactic| self.tactic(tactic))
            }
            Tactic::Repeat(tactic, _) => self.tactic(tactic),
            Tactic::With(tactic, settings) => {
                ensure!(
                    settings.iter().all(|(name, _)| is_key(name)),
                    "a tactic's setting has no proper name"
                );
                self.tactic(tactic)
            }
            Tactic::Cond(probe, _, pair) => self
                .need_name(&self.profile.tactics.probes, "probe", probe)
                .and(self.tactic(&pair.0))
                .and(self.tactic(&pair.1)),
        }
    }

    pub fn calls(&self) -> ValidationResult {
        let mut scopes = Scopes::default();
        for (index, call) in self.program.calls.iter().enumerate() {
            self.need(call.kind())?;
            self.call(call, scopes.depth())
                .map_err(|cause| format!("call {index} ({}): {cause}", call.key()))?;
            ensure!(
                scopes.step(index, call),
                "call {index} pops more scopes than are open"
            );
        }
        Ok(())
    }

    fn call(&self, call: &Call, depth: usize) -> ValidationResult {
        let program = self.program;
        for id in call.terms() {
            ensure!(
                program
                    .terms
                    .get(id.0 as usize)
                    .is_some_and(|term| term.closed()),
                "term {} is not closed",
                id.0
            );
        }
        let optimizing = program.setup.engine == Engine::Optimize;
        match call {
            Call::Objective { .. } | Call::Soft { .. } => {
                ensure!(optimizing, "it needs the optimizing engine")
            }
            Call::CheckUsing(_)
            | Call::Apply(_)
            | Call::Consequences { .. }
            | Call::Cubes(_)
            | Call::Translate => {
                ensure!(!optimizing, "the optimizing engine lacks it")
            }
            _ => {}
        }
        let are_boolean = |terms: &[TermId]| terms.iter().all(|&id| program[id].sort == Sort::Bool);
        let is_constant = |&id: &TermId| {
            program[id].operands.is_empty()
                && matches!(program[id].head, Head::Symbol(own) if program[own].role == Role::Free)
        };
        match call {
            Call::Assert { term, .. } | Call::Soft { term, .. } => {
                ensure!(are_boolean(&[*term]), "it is not Boolean")
            }
            Call::Check { assumptions, .. } => {
                ensure!(are_boolean(assumptions), "an assumption is not Boolean")
            }
            Call::Consequences {
                assumptions,
                variables,
            } => {
                ensure!(are_boolean(assumptions), "an assumption is not Boolean");
                ensure!(
                    variables.iter().all(is_constant),
                    "a variable is no free constant"
                );
            }
            Call::SetOption(name, value) => self.option(name, value)?,
            Call::CheckUsing(tactic) | Call::Apply(tactic) => self.tactic(tactic)?,
            Call::GetValue(terms) => ensure!(!terms.is_empty(), "it has no term"),
            Call::Simplify { flipped, .. } => flipped.iter().try_for_each(|name| {
                self.need_name(&self.profile.tactics.rewriter_flags, "rewriter flag", name)
            })?,
            Call::Substitute { constant, by, .. } => {
                ensure!(is_constant(constant), "it replaces no free constant");
                ensure!(
                    program[*constant].sort == program[*by].sort,
                    "it changes a sort"
                );
            }
            Call::Translate => ensure!(depth == 0, "a scope is open"),
            Call::Objective { term, .. } => {
                ensure!(
                    matches!(
                        program[*term].sort,
                        Sort::Int | Sort::Real | Sort::BitVec(_)
                    ),
                    "it is no number"
                )
            }
            Call::Inspect { name, terms, .. } => {
                let input = self.profile.inspections.get(name).map(|own| own.input);
                self.need_listed(input.is_some(), "inspection", name)?;
                match input {
                    Some(InspectionInput::Nothing) => {
                        ensure!(terms.is_empty(), "the inspection {name:?} takes no terms")
                    }
                    Some(InspectionInput::HornClauses) => {
                        ensure!(are_boolean(terms), "a Horn clause is not Boolean")
                    }
                    _ => {}
                }
            }
            Call::Push | Call::Pop(_) | Call::Reset | Call::Cubes(_) => {}
        }
        Ok(())
    }
}
