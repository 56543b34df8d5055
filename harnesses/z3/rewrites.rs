//! The calls that compute with terms: evaluation in a model, simplification and substitution.

use super::api::{Ast, Params, Result};
use super::run::Run;
use super::values::{Members, Reader};
use super::{literals, repro};
use crate::smt::boundary::{self, Assignments};
use crate::smt::{Reply, TermId};

impl Run<'_> {
    pub fn values(&mut self, ids: &[TermId]) -> Result<()> {
        let (z, terms) = (&self.z, self.asts(ids)?);
        let Some((model, members)) = &mut self.model else {
            return Ok(());
        };
        let results = terms
            .into_iter()
            .map(|term| z.evaluate(*model, term))
            .collect::<Result<Vec<_>>>()?;
        repro::note_values(z, &results);
        let mut reader = Reader::new(z, self.program, *model, members);
        let values = results
            .into_iter()
            .zip(ids)
            .map(|(result, &id)| reader.value(result, &self.program[id].sort))
            .collect();
        self.reply(Reply::Values(values));
        Ok(())
    }

    pub fn simplify(&mut self, id: TermId, flipped: &[String]) -> Result<()> {
        let (z, params) = (&self.z, self.limited()?);
        for name in flipped {
            let on = self
                .profile
                .option(&format!("rewriter.{name}"))
                .is_some_and(|option| option.default == "true");
            z.Z3_params_set_bool(params, z.symbol(name)?, !on)?;
        }
        let term = self.terms.get(id)?;
        let simplified = z.Z3_simplify_ex(term, params)?;
        self.rewritten(id, simplified)?;
        let assignments = if simplified == term {
            Assignments::default()
        } else {
            boundary::assignments(self.program, id)
        };
        if assignments.rows.is_empty() {
            Ok(())
        } else {
            self.sampled(id, simplified, &assignments)
        }
    }

    fn sampled(&mut self, id: TermId, simplified: Ast, assignments: &Assignments) -> Result<()> {
        let z = &self.z;
        // A constant has one term, though the program may name it twice.
        let constant = |symbol| {
            self.terms
                .constants
                .iter()
                .find(|own| own.0 == symbol)
                .map(|own| own.1)
        };
        let constants = self.asts(&Vec::from_iter(
            assignments
                .constants
                .iter()
                .filter_map(|own| constant(own.0)),
        ))?;
        let mut instances = Vec::new();
        for row in &assignments.rows {
            let values = row
                .iter()
                .zip(&constants)
                .map(|(value, &constant)| literals::make(z, value, z.Z3_get_sort(constant)?));
            // The API cannot name a member of an uninterpreted sort.
            let Ok(values) = values.collect::<Result<Vec<_>>>() else {
                return Ok(());
            };
            instances.push(z.Z3_substitute(simplified, &constants, &values)?);
        }
        // Starting the simplifier costs more than one instance does, so all become operands of one term.
        let sorts = vec![z.Z3_get_sort(simplified)?; instances.len()];
        let tuple = z.Z3_mk_func_decl(z.symbol("instances")?, &sorts, z.Z3_mk_bool_sort()?)?;
        let ground = z.Z3_simplify_ex(z.Z3_mk_app(tuple, &instances)?, self.limited()?)?;
        let Some((_, results)) = z.parts(ground).filter(|(name, _)| name == "instances") else {
            return Ok(());
        };
        repro::note_values(z, &results);
        let mut members = Members::default();
        let mut reader = Reader::new(z, self.program, z.Z3_mk_model()?, &mut members);
        let values = results
            .into_iter()
            .map(|result| reader.value(result, &self.program[id].sort))
            .collect();
        self.reply(Reply::Sampled(values));
        Ok(())
    }

    pub fn substitute(&mut self, id: TermId, constant: TermId, by: TermId) -> Result<()> {
        self.rewritten(
            id,
            self.z.Z3_substitute(
                self.terms.get(id)?,
                &self.asts(&[constant])?,
                &self.asts(&[by])?,
            )?,
        )
    }

    /// The simplifier heeds no `rlimit`, but it counts its steps.
    pub fn limited(&self) -> Result<Params> {
        let params = self.z.Z3_mk_params()?;
        if let Some(budget) = self.budget {
            self.z
                .Z3_params_set_uint(params, self.z.symbol("max_steps")?, budget)?;
        }
        Ok(params)
    }

    /// Evaluation in a model would make up what the standard leaves open. The simplifier leaves it standing.
    fn rewritten(&mut self, id: TermId, result: Ast) -> Result<()> {
        let (z, sort) = (&self.z, &self.program[id].sort);
        let (mut constants, mut values) = (Vec::new(), Vec::new());
        for (symbol, term) in &self.terms.constants {
            let table = self
                .program
                .witness
                .as_ref()
                .and_then(|witness| witness.symbols.get(symbol));
            if let Some(value) = table
                .filter(|table| table.entries.is_empty())
                .and_then(|table| table.otherwise.as_ref())
            {
                let constant = self.terms.get(*term)?;
                if let Ok(value) = literals::make(z, value, z.Z3_get_sort(constant)?) {
                    constants.push(constant);
                    values.push(value);
                }
            }
        }
        let ground = z.Z3_simplify_ex(
            z.Z3_substitute(result, &constants, &values)?,
            self.limited()?,
        )?;
        repro::note_values(z, &[ground]);
        let value = Reader::new(z, self.program, z.Z3_mk_model()?, &mut Members::default())
            .value(ground, sort);
        let text = z.Z3_ast_to_string(result)?;
        self.reply(Reply::Rewritten(value, text));
        Ok(())
    }
}
