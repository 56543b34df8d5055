//! The calls that compute with terms: evaluation in a model, simplification and substitution.

use super::api::{Ast, Params, Result};
use super::run::Backend;
use super::values::{Members, ValueReader};
use super::{conditions, literals};
use crate::harnesses::smt_driver::Run;
use crate::smt::boundary::{self, Assignments};
use crate::smt::{Reply, TermId, Value};

impl Run<'_, Backend<'_>> {
    pub fn values(&mut self, ids: &[TermId]) -> Result<()> {
        let z = &self.backend.z;
        let program = self.test.program;
        let Some((model, members)) = &mut self.backend.model else {
            return Ok(());
        };
        let results = self
            .terms
            .all(ids)?
            .into_iter()
            .map(|term| z.evaluate(*model, term));
        let results = results.collect::<Result<Vec<_>>>()?;
        conditions::record_values(z, &results);
        let mut reader = ValueReader::new(z, program, *model, members);
        let values = results.into_iter().zip(ids);
        let values = values
            .map(|(result, &id)| reader.value(result, &program[id].sort))
            .collect();
        self.reply(Reply::Values(values));
        Ok(())
    }

    /// `flipped` are the rewriter's flags that get the opposite of their default.
    pub fn simplify(&mut self, id: TermId, flipped: &[String]) -> Result<()> {
        let z = &self.backend.z;
        let params = self.step_limit()?;
        for name in flipped {
            let option = self.test.profile.option(&format!("rewriter.{name}"));
            let default = option.is_some_and(|option| option.default == "true");
            z.Z3_params_set_bool(params, z.symbol(name)?, !default)?;
        }
        let term = self.terms.get(id)?;
        let simplified = z.Z3_simplify_ex(term, params)?;
        self.report_rewritten(id, simplified)?;
        if simplified == term {
            return Ok(());
        }
        self.report_samples(
            id,
            simplified,
            &boundary::assignments(self.test.program, id),
        )
    }

    pub fn substitute(&mut self, id: TermId, constant: TermId, by: TermId) -> Result<()> {
        let terms = &self.terms;
        let result = self.backend.z.Z3_substitute(
            terms.get(id)?,
            &[terms.get(constant)?],
            &[terms.get(by)?],
        )?;
        self.report_rewritten(id, result)
    }

    /// The simplifier heeds no `rlimit`, but it counts its steps.
    fn step_limit(&self) -> Result<Params> {
        let z = &self.backend.z;
        let params = z.Z3_mk_params()?;
        if let Some(steps) = self.backend.rlimit {
            z.Z3_params_set_uint(params, z.symbol("max_steps")?, steps)?;
        }
        Ok(params)
    }

    /// Replies with the value of a rewritten term under the witness. It uses the simplifier, since evaluation in a model
    /// would make up what the standard leaves open.
    fn report_rewritten(&mut self, id: TermId, result: Ast) -> Result<()> {
        let z = &self.backend.z;
        let witness = self.test.program.witness.as_ref();
        let mut constants = Vec::new();
        let mut values = Vec::new();
        for (symbol, &term) in &self.backend.unknowns.constants {
            let table = witness.and_then(|witness| witness.symbols.get(symbol));
            let table = table.filter(|table| table.entries.is_empty());
            let Some(value) = table.and_then(|table| table.otherwise.as_ref()) else {
                continue;
            };
            let constant = self.terms.get(term)?;
            if let Ok(value) = literals::make(z, value, z.Z3_get_sort(constant)?) {
                constants.push(constant);
                values.push(value);
            }
        }
        let ground = z.Z3_simplify_ex(
            z.Z3_substitute(result, &constants, &values)?,
            self.step_limit()?,
        )?;
        let value = self.read_ground(id, &[ground])?.remove(0);
        let text = z.Z3_ast_to_string(result)?;
        self.reply(Reply::Rewritten(value, text));
        Ok(())
    }

    /// Replies with the values of a simplified term under each assignment.
    fn report_samples(
        &mut self,
        id: TermId,
        simplified: Ast,
        assignments: &Assignments,
    ) -> Result<()> {
        if assignments.rows.is_empty() {
            return Ok(());
        }
        let z = &self.backend.z;
        // A constant has one term in Z3, though the program may have several for it.
        let known = &self.backend.unknowns.constants;
        let constants = assignments
            .constants
            .iter()
            .filter_map(|constant| known.get(&constant.0).copied());
        let constants = self.terms.all(&Vec::from_iter(constants))?;
        let mut instances = Vec::new();
        for row in &assignments.rows {
            let literal = |(value, &constant)| literals::make(z, value, z.Z3_get_sort(constant)?);
            // The API cannot name a member of an uninterpreted sort.
            let Ok(values) = row
                .iter()
                .zip(&constants)
                .map(literal)
                .collect::<Result<Vec<_>>>()
            else {
                return Ok(());
            };
            instances.push(z.Z3_substitute(simplified, &constants, &values)?);
        }
        // Starting the simplifier costs more than one instance does, so all become operands of one term.
        let sorts = vec![z.Z3_get_sort(simplified)?; instances.len()];
        let tuple = z.Z3_mk_func_decl(z.symbol("instances")?, &sorts, z.Z3_mk_bool_sort()?)?;
        let ground = z.Z3_simplify_ex(z.Z3_mk_app(tuple, &instances)?, self.step_limit()?)?;
        let Some((_, results)) = z.parts(ground).filter(|(name, _)| name == "instances") else {
            return Ok(());
        };
        let values = self.read_ground(id, &results)?;
        self.reply(Reply::Sampled(values));
        Ok(())
    }

    /// Reads simplified terms of the same sort as `id`, without a model.
    fn read_ground(&self, id: TermId, terms: &[Ast]) -> Result<Vec<Option<Value>>> {
        let z = &self.backend.z;
        let program = self.test.program;
        conditions::record_values(z, terms);
        let mut members = Members::default();
        let mut reader = ValueReader::new(z, program, z.Z3_mk_model()?, &mut members);
        Ok(terms
            .iter()
            .map(|&term| reader.value(term, &program[id].sort))
            .collect())
    }
}
