//! A solver with options of the user's own, as in the target `z3,smt.arith.solver=2`.

use super::{Harness, Log, ProcessTraits, Reproducer, SharedHarness, TextRoute};
use crate::base::{Failure, Family, Limits, OptionRole, Profile, Tier};
use crate::smt::{Feature, Settings};

/// Adds the options of a TARGET word to every program, and passes it on to `inner`.
pub struct WithOptions<F: Family> {
    pub inner: SharedHarness<F>,
    pub settings: Settings,
    /// Where a program keeps its options.
    pub options: fn(&mut F::Program) -> &mut Settings,
}

impl<F: Family> WithOptions<F> {
    /// The user's options come last, so they win.
    fn add_options(&self, program: &F::Program) -> F::Program {
        let mut program = program.clone();
        (self.options)(&mut program).extend(self.settings.iter().cloned());
        program
    }
}

impl<F: Family> Harness<F> for WithOptions<F> {
    fn probe(&self) -> Result<Profile, String> {
        let mut profile = self.inner.probe()?;
        // A solver may ignore a misspelt option.
        if let Some((name, _)) = self
            .settings
            .iter()
            .find(|(name, _)| profile.option(name).is_none())
        {
            let known = profile.options.iter().map(|option| &option.name);
            let nearest = known.min_by_key(|known| strsim::levenshtein(known, name));
            let hint = nearest.map_or(String::new(), |known| format!("; the nearest is `{known}`"));
            return Err(format!(
                "`{name}` is not among the options that Squall sets in {}{hint}",
                profile.solver
            ));
        }
        let hello = F::parse(F::HELLO.as_bytes())
            .map_err(|error| error.to_string())?
            .program;
        F::validate(&self.add_options(&hello), &profile)?;
        if self
            .settings
            .iter()
            .any(|(name, _)| profile.has_role(name, OptionRole::AtMostOne))
        {
            let solitary = profile.roles[&OptionRole::AtMostOne].clone();
            let others = profile
                .options
                .iter_mut()
                .filter(|option| solitary.contains(&option.name));
            others.for_each(|option| option.tier = Tier::Experimental);
        }
        profile.work_limit_is_lifted = profile.lifts_work_limit(&self.settings);
        profile.allow([Feature::MayGiveUp]);
        Ok(profile)
    }

    fn run(
        &self,
        program: &F::Program,
        profile: &Profile,
        limits: &Limits,
        log: &mut dyn Log<F::Event>,
    ) {
        self.inner
            .run(&self.add_options(program), profile, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        self.inner.process_traits()
    }

    fn text_route(&self) -> TextRoute<F> {
        TextRoute::Never
    }

    fn stock(&self, program: &F::Program, profile: &Profile) -> Option<super::BinaryInvocation> {
        self.inner.stock(&self.add_options(program), profile)
    }

    fn reproducers(
        &self,
        program: &F::Program,
        failure: &Failure,
        recorded: &str,
    ) -> Vec<Reproducer> {
        self.inner
            .reproducers(&self.add_options(program), failure, recorded)
    }
}
