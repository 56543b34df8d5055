//! Reads a user's file, and chooses the routes by which a target runs it.

use super::{CommandError, usage, warn};
use crate::base::{Family, InputError, Parsed, Profile};
use crate::runner::Solver;
use crate::trial::Routes;
use anyhow::anyhow;
use std::path::Path;

/// Unless the user asks for both routes, the API gets only this many checks of a file that has run as text. It makes
/// all terms before the first call, so a verifier's whole log would cost it many times what the text does.
const CHECKS_FOR_API: usize = 250;

/// The values of `--route`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum RouteChoice {
    /// Give the file's own commands to the solver's front end
    Text,
    /// Build the file's terms through the solver's API
    Api,
    /// Print the answers to the text, and compare the API's with them
    Both,
}

#[derive(clap::Args, Clone, Copy, Default)]
pub struct RouteArguments {
    /// How an SMT-LIB file reaches the solver [default: both, where the target and the file allow]
    #[arg(long, value_enum)]
    pub route: Option<RouteChoice>,
}

pub struct UserFile<'a, F: Family> {
    pub path: &'a Path,
    choice: Option<RouteChoice>,
    text: &'a [u8],
    /// `None` where there is a text route. Holding both forms of a large file would double the memory.
    typed: Option<Parsed<F::Program>>,
    /// `None` if the text route is not wanted, or the family has none.
    as_written: Option<F::Program>,
    /// Whether Squall wrote it. It then records how it is to be run, which holds unless the user says otherwise.
    is_squalls_own: bool,
}

/// The routes for one target, and what the user should know of that choice.
pub struct ChosenRoutes<P> {
    pub routes: Routes<P>,
    /// Whether `routes.first` is the file as it is written.
    pub starts_with_text: bool,
    warnings: Vec<String>,
}

impl<P: Clone> ChosenRoutes<P> {
    fn text_first(text: &P, api: Option<P>) -> Self {
        let first = text.clone();
        ChosenRoutes {
            routes: Routes { first, api },
            starts_with_text: true,
            warnings: Vec::new(),
        }
    }

    pub fn print_warnings(&self) {
        self.warnings.iter().for_each(warn);
    }
}

impl<'a, F: Family> UserFile<'a, F> {
    pub fn parse(
        path: &'a Path,
        text: &'a [u8],
        arguments: RouteArguments,
    ) -> Result<Self, CommandError> {
        let choice = arguments.route;
        let as_written = match choice {
            Some(RouteChoice::Api) => None,
            _ => F::as_written(text).map_err(|error| located(path, &error))?,
        };
        let typed = as_written.is_none().then(|| F::parse(text)).transpose();
        Ok(UserFile {
            typed: typed.map_err(|error| located(path, &error))?,
            path,
            choice,
            text,
            is_squalls_own: as_written.as_ref().is_some_and(|own| own.is_squalls_own),
            as_written: as_written.map(|own| own.program),
        })
    }

    /// The typed program as this target is to run it, with the warnings about what it leaves out.
    pub fn for_api(
        &self,
        target: &str,
        profile: &Profile,
    ) -> Result<(F::Program, Vec<String>), CommandError> {
        let path = self.path.display();
        let parsed = match &self.typed {
            Some(parsed) => parsed.clone(),
            None => F::parse(self.text).map_err(|error| located(self.path, &error))?,
        };
        let mut program = parsed.program;
        let left_out = F::fit_to_solver(&mut program, profile);
        F::validate(&program, profile)
            .map_err(|reason| usage(anyhow!("{path}: {target} cannot run it: {reason}")))?;
        let oddities = parsed.warnings.iter().map(|own| format!("{path}:{own}"));
        let left_out = left_out.iter().map(|own| format!("{path}: {own}"));
        Ok((program, oddities.chain(left_out).collect()))
    }

    pub fn routes(&self, target: &Solver<F>) -> Result<ChosenRoutes<F::Program>, CommandError> {
        let profile = &*target.profile;
        let text = self.as_written.as_ref();
        let text = text.filter(|text| F::validate(text, profile).is_ok());
        if let Some(text) = text.filter(|_| self.choice == Some(RouteChoice::Text)) {
            return Ok(ChosenRoutes::text_first(text, None));
        }
        let api = self.for_api(&target.name, profile);
        let prefers_api = |text| {
            self.choice.is_none() && (self.is_squalls_own || !F::suits_front_end(text, profile))
        };
        if let Some(text) = text.filter(|&text| !(prefers_api(text) && api.is_ok())) {
            let mut api = api.ok().map(|(program, _)| program);
            if let Some(program) = &mut api {
                if self.choice.is_none() {
                    F::keep_first_checks(program, CHECKS_FOR_API);
                }
                F::complete_text_route(program, text, profile);
            }
            return Ok(ChosenRoutes::text_first(text, api));
        }
        let (first, mut warnings) = api?;
        if matches!(self.choice, Some(RouteChoice::Text | RouteChoice::Both)) {
            let (path, name) = (self.path.display(), &target.name);
            warnings.push(format!(
                "{path}: {name} has no text route for it, so only the API route runs"
            ));
        }
        Ok(ChosenRoutes {
            routes: Routes { first, api: None },
            starts_with_text: false,
            warnings,
        })
    }
}

fn located(path: &Path, error: &InputError) -> CommandError {
    usage(anyhow!("{}:{error}", path.display()))
}
