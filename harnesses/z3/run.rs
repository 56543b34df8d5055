//! Sets Z3 up for a test, and maps each call of a program to Z3's API.

use super::api::{Api, Ast, Context, Error, Model, Result, text};
use super::inspect;
use super::solver::Solver;
use super::terms::{self, Unknowns};
use super::values::Members;
use crate::base::{Answer, Limits};
use crate::harnesses::smt_driver::{self, CheckResult, SmtBackend, Test};
use crate::smt::{Call, Engine, TermId};
use rustc_hash::FxHashMap;

/// The `rlimit` of one check, for each unit of `Limits::work`.
const RLIMIT_PER_WORK: u32 = 25_000;

/// Z3's own calls are methods of this type, in `checks.rs` and `rewrites.rs`.
pub type Run<'a, 'z> = smt_driver::Run<'a, Backend<'z>>;

/// The solver object of one test, with its context.
pub struct Backend<'a> {
    /// The context, which is called `z` throughout this folder.
    pub z: Context<'a>,
    test: Test<'a>,
    pub solver: Solver,
    pub unknowns: Unknowns,
    /// The last model, and the members that it names. Use it only while `Run::has_model`.
    pub model: Option<(Model, Members)>,
    /// Z3's number for each objective, by the index of its call.
    pub objectives: FxHashMap<usize, u32>,
    pub rlimit: Option<u32>,
    /// The context's `rlimit count` when it was last looked up.
    pub rlimit_count: u32,
}

/// The `rlimit` of one check.
pub fn rlimit(limits: &Limits) -> Option<u32> {
    let divisor = if limits.brief { 4 } else { 1 };
    limits
        .work
        .map(|work| work.saturating_mul(RLIMIT_PER_WORK) / divisor)
}

pub fn run<'a>(api: &'a Api<'a>, test: &Test<'a>) -> Result<()> {
    api.start_afresh()?;
    configure(api, test, 0)?;
    if let [Call::Inspect { name, choices, .. }] = &test.program.calls[..]
        && name == crate::smt::reproducer::SCRIPT
    {
        let output = match inspect::run_script(&api.context()?, &String::from_utf8_lossy(choices)) {
            // After an error the message is the whole output.
            Ok(output) | Err(Error::Solver(output)) => output,
            Err(missing) => return Err(missing),
        };
        test.reply(0, crate::smt::Reply::Printed(output));
        return Ok(());
    }
    if let [Call::Inspect { name, choices, .. }] = &test.program.calls[..]
        && test.profile.is_standalone(name)
    {
        // It makes its own context, and a second one would double its cost. An error only ends it.
        let _ = inspect::alone(api, name, choices);
        return Ok(());
    }
    let (z, terms, unknowns) = terms::in_new_context(api, test.program, test.profile)?;
    let backend = Backend {
        solver: Solver::new(&z, &test.program.setup.engine, test.needs_cores())?,
        z,
        test: *test,
        unknowns,
        model: None,
        objectives: FxHashMap::default(),
        rlimit: rlimit(test.limits),
        rlimit_count: 0,
    };
    test.run(backend, terms);
    Ok(())
}

/// Puts the global parameters back to what each test starts from.
pub fn reset(api: &Api, rlimit: Option<u32>) -> Result<()> {
    api.restore()?;
    api.set("warning", "false")?;
    api.set("ctrl_c", "false")?;
    // The optimizer of old releases sets it for good.
    api.will_set("smt.arith.solver")?;
    rlimit.map_or(Ok(()), |rlimit| api.set("rlimit", &rlimit.to_string()))
}

/// Gives the global parameters the values that they have just before the call with this index.
fn configure(api: &Api, test: &Test, call: usize) -> Result<()> {
    let program = test.program;
    reset(api, rlimit(test.limits))?;
    if program.setup.proofs {
        api.set("proof", "true")?;
    }
    for (name, value) in &program.setup.options {
        api.set(name, value)?;
    }
    for call in &program.calls[..call] {
        if let Call::SetOption(name, value) = call {
            api.set(name, value)?;
        }
    }
    Ok(())
}

impl SmtBackend for Backend<'_> {
    type Term = Ast;

    fn assert(&mut self, formula: Ast) -> Result<()> {
        self.solver.assert(&self.z, formula)
    }

    /// A core names the assertion by a constant `t` and the index of its call.
    fn assert_tracked(&mut self, formula: Ast, call: usize) -> Result<()> {
        let z = &self.z;
        let name = z.constant(&format!("t{call}"), z.Z3_mk_bool_sort()?)?;
        self.solver.track(z, formula, name)
    }

    fn push(&mut self) -> Result<()> {
        self.solver.push(&self.z)
    }

    fn pop(&mut self, scopes: u32) -> Result<()> {
        self.solver.pop(&self.z, scopes)
    }

    fn reset(&mut self) -> Result<()> {
        match &self.test.program.setup.engine {
            // An optimizer has no reset, and a solver's would drop its simplifiers.
            engine @ (Engine::Optimize | Engine::Simplifiers(_)) => {
                self.solver = Solver::new(&self.z, engine, self.test.needs_cores())?;
                Ok(())
            }
            _ => self.z.Z3_solver_reset(self.solver.plain()?),
        }
    }

    /// Z3's own `set-option` does the same: it sets the global parameter, and has the solver read them all again.
    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        self.z.api.set(name, value)?;
        self.solver.set(&self.z, self.z.Z3_mk_params()?)
    }

    fn check(&mut self, assumptions: &[Ast]) -> Result<CheckResult> {
        let satisfiable = self.solver.check(&self.z, assumptions);
        self.result(self.solver, satisfiable)
    }

    fn work(&mut self) -> Result<f64> {
        Ok(f64::from(self.rlimit_count) / f64::from(RLIMIT_PER_WORK))
    }

    fn report_model(run: &mut smt_driver::Run<Self>, assumptions: &[TermId]) -> Result<()> {
        let model = run.backend.solver.model(&run.backend.z)?;
        run.reply_with_model(model, assumptions)
    }

    fn report_values(run: &mut smt_driver::Run<Self>, terms: &[TermId]) -> Result<()> {
        run.values(terms)
    }

    fn report_core(run: &mut smt_driver::Run<Self>, assumptions: &[TermId]) -> Result<()> {
        run.core(assumptions)
    }

    fn after_check(run: &mut smt_driver::Run<Self>, answer: Answer) -> Result<()> {
        match (answer, run.backend.solver) {
            (Answer::Sat, _) => run.definitions().and_then(|()| run.optima()),
            (Answer::Unsat, Solver::Plain(solver)) if run.test.program.setup.proofs => {
                // Not every engine gives a proof.
                let _ = run.backend.z.Z3_solver_get_proof(solver);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn other_call(run: &mut smt_driver::Run<Self>, call: &Call) -> Result<()> {
        match call {
            Call::Translate => run.translate(),
            Call::Objective { term, maximize } => run.add_objective(*term, *maximize),
            Call::Soft { term, weight } => run.assert_soft(*term, *weight),
            Call::CheckUsing(tactic) => run.check_using(tactic),
            Call::Apply(tactic) => run.apply(tactic),
            Call::Consequences {
                assumptions,
                variables,
            } => run.consequences(assumptions, variables),
            Call::Cubes(count) => run.cubes(*count),
            Call::Simplify { term, flipped } => run.simplify(*term, flipped),
            Call::Substitute { term, constant, by } => run.substitute(*term, *constant, *by),
            Call::Inspect {
                name,
                choices,
                terms,
            } => {
                // An error only ends an inspection.
                let _ = inspect::run(run, name, choices, terms);
                configure(run.backend.z.api, &run.test, run.call)
            }
            _ => Err(Error::Missing("this call")),
        }
    }
}

impl Run<'_, '_> {
    /// The last check's model, if nothing has changed since.
    pub fn model(&self) -> Option<Model> {
        let (model, _) = self.backend.model.as_ref()?;
        self.has_model.then_some(*model)
    }

    /// The old context is deleted at once, so that anything which still points into it shows.
    fn translate(&mut self) -> Result<()> {
        let backend = &mut self.backend;
        let new = backend.z.api.context()?;
        terms::translate(&mut self.terms, &backend.z, &new)?;
        backend.solver = backend.solver.translate(&backend.z, &new)?;
        backend.z = new;
        backend.rlimit_count = 0;
        Ok(())
    }

    fn add_objective(&mut self, term: TermId, maximize: bool) -> Result<()> {
        let add = if maximize {
            Context::Z3_optimize_maximize
        } else {
            Context::Z3_optimize_minimize
        };
        let backend = &mut self.backend;
        let number = add(
            &backend.z,
            backend.solver.optimizer()?,
            self.terms.get(term)?,
        )?;
        backend.objectives.insert(self.call, number);
        Ok(())
    }

    fn assert_soft(&mut self, term: TermId, weight: u32) -> Result<()> {
        let Backend {
            z,
            solver,
            objectives,
            ..
        } = &mut self.backend;
        let formula = self.terms.get(term)?;
        let weight = text(&weight.to_string());
        let number =
            z.Z3_optimize_assert_soft(solver.optimizer()?, formula, &weight, z.symbol("soft")?)?;
        objectives.insert(self.call, number);
        Ok(())
    }
}
