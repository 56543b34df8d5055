//! Runs a program's calls in turn.

use super::api::{Api, Ast, Context, Model, Result, text};
use super::errors::{failed, unbuilt};
use super::solver::Solver;
use super::terms::Terms;
use super::values::Members;
use super::{inspect, repro};
use crate::base::{Answer, Limits, Profile};
use crate::smt::{Call, Engine, Event, Program, Reply, Scopes, TermId, group};
use rustc_hash::FxHashMap;

/// A campaign's `rlimit` for one check.
pub const BUDGET: u32 = 25_000;

pub struct Run<'a> {
    pub z: Context<'a>,
    pub program: &'a Program,
    pub profile: &'a Profile,
    pub terms: Terms,
    pub solver: Solver,
    pub scopes: Scopes,
    /// The index of the call being made.
    pub call: usize,
    /// The last check's model, while nothing has changed.
    pub model: Option<(Model, Members)>,
    /// Z3's number for each objective, by call.
    pub objectives: FxHashMap<usize, u32>,
    pub budget: Option<u32>,
    /// The context's work when it was last looked up.
    pub work: u32,
    pub limits_hit: u32,
}

/// The `rlimit` for one check.
pub fn budget(limits: &Limits) -> Option<u32> {
    limits
        .work
        .map(|work| work.saturating_mul(BUDGET) / if limits.brief { 4 } else { 1 })
}

pub fn run<'a>(api: &'a Api<'a>, program: &'a Program, profile: &'a Profile, limits: &Limits) {
    let budget = budget(limits);
    if let Err(error) = api.start_afresh() {
        return api.event(&Event {
            call: 0,
            reply: unbuilt(program, error),
        });
    }
    if let [Call::Inspect { name, choices, .. }] = &program.calls[..]
        && profile.has(group::STANDALONE, name)
    {
        // It makes its own context, and a second one would double its cost.
        let _ =
            configure(api, program, budget, 0).and_then(|()| inspect::alone(api, name, choices));
        return;
    }
    let mut run = match Run::start(api, program, profile, budget) {
        Ok(run) => run,
        Err(error) => {
            return api.event(&Event {
                call: 0,
                reply: unbuilt(program, error),
            });
        }
    };
    for (index, call) in program.calls.iter().enumerate() {
        run.call = index;
        repro::note_call(api, index);
        if let Err(error) = run.make(call) {
            repro::note_error(&run.z);
            let reply = failed(program, call, error);
            let goes_on = matches!(reply, Reply::Refused { fatal: false, .. });
            run.reply(reply);
            if !goes_on {
                return;
            }
        }
        run.scopes.step(index, call);
        // Once a few checks have proved too hard for a campaign, the rest are seldom worth their time.
        let most = match *limits {
            Limits { brief: true, .. } => 4,
            Limits {
                ends_early: true, ..
            } => 1,
            Limits { work, .. } if work == Limits::CAMPAIGN.work => 2,
            _ => u32::MAX,
        };
        if run.limits_hit >= most && index + 1 < program.calls.len() {
            return api.event(&Event {
                call: index + 1,
                reply: Reply::Cancelled,
            });
        }
    }
}

/// Puts the global parameters back to what each test starts from.
pub fn reset(api: &Api, budget: Option<u32>) -> Result<()> {
    api.restore()?;
    api.set("warning", "false")?;
    api.set("ctrl_c", "false")?;
    // The optimizer of old releases sets it for good.
    api.will_set("smt.arith.solver")?;
    budget.map_or(Ok(()), |budget| api.set("rlimit", &budget.to_string()))
}

/// Gives the global parameters the values that they have just before call number `call`.
fn configure(api: &Api, program: &Program, budget: Option<u32>, call: usize) -> Result<()> {
    reset(api, budget)?;
    if program.setup.proofs {
        api.set("proof", "true")?;
    }
    program
        .setup
        .options
        .iter()
        .try_for_each(|(name, value)| api.set(name, value))?;
    program.calls[..call]
        .iter()
        .try_for_each(|call| match call {
            Call::SetOption(name, value) => api.set(name, value),
            _ => Ok(()),
        })
}

fn fresh_solver(z: &Context, program: &Program) -> Result<Solver> {
    let cores = |call: &Call| {
        matches!(
            call,
            Call::Check { core: true, .. } | Call::Consequences { .. }
        )
    };
    Solver::new(z, &program.setup.engine, program.calls.iter().any(cores))
}

impl<'a> Run<'a> {
    fn start(
        api: &'a Api<'a>,
        program: &'a Program,
        profile: &'a Profile,
        budget: Option<u32>,
    ) -> Result<Run<'a>> {
        configure(api, program, budget, 0)?;
        let (z, terms) = Terms::with_context(api, program, profile)?;
        let solver = fresh_solver(&z, program).inspect_err(|_| repro::note_error(&z))?;
        let (scopes, objectives) = Default::default();
        Ok(Run {
            z,
            program,
            profile,
            terms,
            solver,
            scopes,
            call: 0,
            model: None,
            objectives,
            budget,
            work: 0,
            limits_hit: 0,
        })
    }

    pub fn reply(&mut self, reply: Reply) {
        self.limits_hit += u32::from(matches!(reply, Reply::Answer(Answer::Limit, _)));
        self.z.api.event(&Event {
            call: self.call,
            reply,
        });
    }

    /// The hard assertions in force.
    pub fn active(&self) -> Vec<TermId> {
        self.scopes.assertions(&self.program.calls).collect()
    }

    fn make(&mut self, call: &Call) -> Result<()> {
        if !matches!(
            call,
            Call::GetValue(_)
                | Call::Simplify { .. }
                | Call::Substitute { .. }
                | Call::Inspect { .. }
        ) {
            self.model = None;
        }
        let (z, solver) = (&self.z, self.solver);
        match call {
            Call::Assert {
                term,
                tracked: false,
            } => solver.assert(z, self.terms.get(*term)?),
            Call::Assert {
                term,
                tracked: true,
            } => solver.track(
                z,
                self.terms.get(*term)?,
                z.constant(&format!("t{}", self.call), z.Z3_mk_bool_sort()?)?,
            ),
            Call::Push => solver.push(z),
            Call::Pop(scopes) => solver.pop(z, *scopes),
            Call::Reset => match self.program.setup.engine {
                // An optimizer has no reset, and a solver's would drop its simplifiers.
                Engine::Optimize | Engine::Simplifiers(_) => {
                    fresh_solver(z, self.program).map(|new| self.solver = new)
                }
                _ => z.Z3_solver_reset(solver.plain()?),
            },
            // As Z3's own `set-option` does it.
            Call::SetOption(name, value) => z
                .api
                .set(name, value)
                .and_then(|()| solver.set(z, z.Z3_mk_params()?)),
            Call::Translate => self.translate(),
            Call::Objective { term, maximize } => {
                let add = if *maximize {
                    Context::Z3_optimize_maximize
                } else {
                    Context::Z3_optimize_minimize
                };
                self.objectives.insert(
                    self.call,
                    add(z, solver.optimizer()?, self.terms.get(*term)?)?,
                );
                Ok(())
            }
            Call::Soft { term, weight } => {
                let (term, weight) = (self.terms.get(*term)?, text(&weight.to_string()));
                let number = z.Z3_optimize_assert_soft(
                    solver.optimizer()?,
                    term,
                    &weight,
                    z.symbol("soft")?,
                )?;
                self.objectives.insert(self.call, number);
                Ok(())
            }
            Call::Check { assumptions, core } => self.check(assumptions, *core),
            Call::CheckUsing(tactic) => self.check_using(tactic),
            Call::Apply(tactic) => self.apply(tactic),
            Call::Consequences {
                assumptions,
                variables,
            } => self.consequences(assumptions, variables),
            Call::Cubes(most) => self.cubes(*most),
            Call::GetValue(terms) => self.values(terms),
            Call::Simplify { term, flipped } => self.simplify(*term, flipped),
            Call::Substitute { term, constant, by } => self.substitute(*term, *constant, *by),
            Call::Inspect {
                name,
                choices,
                terms,
            } => {
                // An error only ends an inspection.
                let _ = inspect::run(self, name, choices, terms);
                configure(z.api, self.program, self.budget, self.call)
            }
        }
    }

    /// The old context goes at once, so that anything which still points into it shows.
    fn translate(&mut self) -> Result<()> {
        let new = self.z.api.context()?;
        self.terms.translate(&self.z, &new)?;
        self.solver = self.solver.translate(&self.z, &new)?;
        (self.z, self.work) = (new, 0);
        Ok(())
    }

    pub fn asts(&self, ids: &[TermId]) -> Result<Vec<Ast>> {
        ids.iter().map(|&id| self.terms.get(id)).collect()
    }
}
