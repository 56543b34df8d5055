//! A family is one kind of program, SMT or SAT. The runner, the campaign and the reducer are written once, over the
//! trait `Family`.

use super::{
    AsWritten, Choices, DrawHistory, Failure, InputError, Kind, Parsed, Pass, Profile,
    ProgramFeatures, Settings, TestKind, Tier, TimeShareSpec, Verdict,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::hash::Hash;

pub trait Family: Clone + Debug + Hash + Send + Sync + 'static {
    /// One whole test.
    type Program: Clone
        + Debug
        + Default
        + PartialEq
        + Hash
        + Send
        + Sync
        + Serialize
        + DeserializeOwned;
    /// One thing that a solver said. A transcript is a list of them, cut short if the solver died.
    type Event: Clone + Debug + Send + Serialize + DeserializeOwned;

    const NAME: &'static str;
    /// File extensions that mark seeds of this family.
    const EXTENSIONS: &'static [&'static str];
    /// A tiny satisfiable input, for the start-up self-check.
    const HELLO: &'static str;
    const GENERATORS: &'static [Generator<Self>];
    const MUTATORS: &'static [Mutator<Self>];
    /// Former names of generators and mutators, each with its present name. Users may type them, and files hold them.
    const SOURCE_ALIASES: &'static [(&'static str, &'static str)] = &[];
    /// How a campaign divides its time among the generators and mutators.
    const TIME_SHARES: &'static [TimeShareSpec] = &[TimeShareSpec::WHOLE];
    /// The passes that reduction repeats until none makes the program smaller.
    const PASSES: &'static [Pass<Self::Program>];
    /// The passes that reduction runs once at the end.
    const FINAL_PASSES: &'static [Pass<Self::Program>];
    /// The passes that run only if the user names them.
    const OPTIONAL_PASSES: &'static [Pass<Self::Program>] = &[];
    /// The passes that cut a corpus entry down under `--focus`. They drop whole parts, and leave the rest as it is.
    const TRIMMING_PASSES: &'static [Pass<Self::Program>] = &[];
    /// How reproducers prove a failure.
    const DEMONSTRATOR: Option<&'static dyn super::Demonstrator<Self>> = None;
    /// A line for each generator and mutator: its name, and then what it does.
    const SOURCE_DESCRIPTIONS: &'static str = "";

    /// The name and weight of each generator, then of each mutator.
    fn sources() -> impl Iterator<Item = (&'static str, f64)> {
        Self::GENERATORS
            .iter()
            .map(|g| (g.name, g.weight))
            .chain(Self::MUTATORS.iter().map(|m| (m.name, m.weight)))
    }

    /// What a generator or mutator does, in one line.
    fn describe_source(name: &str) -> &'static str {
        let mut rows = Self::SOURCE_DESCRIPTIONS
            .lines()
            .filter_map(|line| line.split_once(' '));
        rows.find(|(own, _)| *own == name)
            .map_or("", |(_, about)| about.trim())
    }

    /// The present name of a generator or mutator that may have been renamed.
    fn current_source_name(name: &str) -> &str {
        let alias = Self::SOURCE_ALIASES.iter().find(|(old, _)| *old == name);
        alias.map_or(name, |(_, new)| new)
    }

    /// Leaves out of a user's file what must not reach this solver, such as options that change what
    /// formulas mean. Gives the warnings.
    fn fit_to_solver(_program: &mut Self::Program, _profile: &Profile) -> Vec<String> {
        Vec::new()
    }

    fn parse(text: &[u8]) -> Result<Parsed<Self::Program>, InputError>;
    /// Text that parses back to the same calls and the same sharing.
    fn print(program: &Self::Program) -> String;
    /// The extension that suits the printed program.
    fn extension(program: &Self::Program) -> &'static str;

    /// Reads a user's file for the text route, on which the solver's own front end gets it. `None` if the family has no
    /// such route, or the file holds nothing to run.
    fn as_written(_text: &[u8]) -> Result<Option<AsWritten<Self::Program>>, InputError> {
        Ok(None)
    }
    /// Whether the solver's front end is set up for a file of this shape, so that it is the better route.
    fn suits_front_end(_as_written: &Self::Program, _profile: &Profile) -> bool {
        true
    }
    /// Has the API route cover what this solver's front end does not heed in the file.
    fn complete_text_route(
        _typed: &mut Self::Program,
        _as_written: &Self::Program,
        _profile: &Profile,
    ) {
    }
    /// A file's typed program, with the solver's front end as its route.
    fn printed_for_front_end(
        _typed: &Self::Program,
        _as_written: &Self::Program,
    ) -> Option<Self::Program> {
        None
    }
    /// Drops all that follows so many checks.
    fn keep_first_checks(_program: &mut Self::Program, _count: usize) {}
    /// Moves a share of a campaign's new programs to the text route.
    fn draw_route(_program: &mut Self::Program, _profile: &Profile) {}
    /// For each answer in the transcript, a number that is the same on both routes.
    fn check_numbers(_program: &Self::Program, _transcript: &[Self::Event]) -> Vec<Option<usize>> {
        Vec::new()
    }

    /// Whether the program is well formed and within the API's contract and the solver's profile.
    fn validate(program: &Self::Program, profile: &Profile) -> Result<(), String>;
    /// Names something in a valid program that the solver's authors document as unsupported.
    fn unsupported_use(_program: &Self::Program, _profile: &Profile) -> Option<String> {
        None
    }
    /// Whether `--logic` names something that can be generated for this solver.
    fn check_logic(logic: &str, profile: &Profile) -> Result<(), String>;
    /// Readies a user's seed for a campaign (drops its options, finds it a witness), or says why it is of no use.
    fn adopt(
        seed: Self::Program,
        context: &Context,
        reference: &mut dyn Reference<Self>,
    ) -> Result<Self::Program, String>;

    /// Decides whether what the solver said about the program is right, wrong or unchecked.
    fn judge(
        program: &Self::Program,
        transcript: &[Self::Event],
        profile: &Profile,
        reference: &mut dyn Reference<Self>,
    ) -> Verdict;
    /// The same checks in the same order, without options or anything else that only one solver understands.
    fn portable(program: &Self::Program) -> Self::Program;

    /// Where a program keeps its options.
    fn options(program: &mut Self::Program) -> &mut Settings;

    /// How far the program strays from the way that users run a solver.
    fn kind(program: &Self::Program) -> TestKind;

    /// The program without whatever goes beyond `kind`; `None` if that leaves the solver nothing to do.
    fn restrict(program: Self::Program, kind: TestKind) -> Option<Self::Program>;

    /// The call that failed, with only what is in force there.
    fn excerpt(_program: &Self::Program, _failure: &Failure) -> Option<Self::Program> {
        None
    }

    /// Plain programs that may show the same bug as this wrong result, the most useful first.
    fn plain_forms(
        program: &Self::Program,
        transcript: &[Self::Event],
        failure: &Failure,
    ) -> Vec<Self::Program>;

    /// The same program by way of the solver's own parser, if the harness otherwise builds it through the API.
    fn through_parser(_program: &Self::Program, _profile: &Profile) -> Option<Self::Program> {
        None
    }

    /// The work limit that suits a program of tiny queries, in multiples of a campaign's usual one.
    fn suitable_work(_program: &Self::Program) -> f64 {
        1.0
    }

    /// The first check that met the work limit, alone, if it is small enough to be worth a higher limit.
    fn worth_retrying(
        _program: &Self::Program,
        _transcript: &[Self::Event],
    ) -> Option<Self::Program> {
        None
    }
    /// Whether a sound solver may never answer, so that silence is no hang.
    fn may_run_forever(_program: &Self::Program) -> bool {
        false
    }

    /// The tier and the features by which findings with this program are grouped.
    fn features(program: &Self::Program, profile: &Profile) -> ProgramFeatures;

    /// The features that a focus learns from. They include those that are too common to group findings by.
    fn focus_features(program: &Self::Program, profile: &Profile) -> BTreeSet<String> {
        Self::features(program, profile).names
    }

    /// Those features in `features` that can have played a part in a failure.
    fn failure_features(
        program: &Self::Program,
        _failure: &Failure,
        profile: &Profile,
    ) -> BTreeSet<String> {
        Self::features(program, profile).names
    }
    /// Whether it is clear without a run that no solver can fail in this way on the program. That saves a reduction tests.
    fn cannot_fail(_program: &Self::Program, _kind: Kind) -> bool {
        false
    }

    /// The program with a witness that proves its wrong `unsat`; `None` if it has one already, or none is found.
    fn prove(
        program: &Self::Program,
        failure: &Failure,
        reference: &mut dyn Reference<Self>,
    ) -> Option<Self::Program>;
}

/// What narrows generation and mutation.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub profile: &'a Profile,
    /// The user's `--logic`.
    pub logic: Option<&'a str>,
    /// The highest tier of options to use.
    pub tier: Tier,
    /// What was drawn before, in a campaign.
    pub history: Option<&'a DrawHistory>,
}

impl<'a> Context<'a> {
    pub fn new(profile: &'a Profile, logic: Option<&'a str>, tier: Tier) -> Context<'a> {
        Context {
            profile,
            logic,
            tier,
            history: None,
        }
    }

    /// The candidate that the campaign has spent the least on; outside a campaign, the first. A focus favours those whose
    /// `feature` leads to it.
    pub fn least_used<T: Hash>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        feature: impl Fn(&T) -> Option<&'static str>,
    ) -> Option<T> {
        match self.history {
            Some(history) => history.draw(candidates, feature),
            None => candidates.into_iter().next(),
        }
    }
}

/// One way to make a program from nothing.
pub struct Generator<F: Family> {
    pub name: &'static str,
    /// Its share of the tests before any yield is known; 0 leaves it to `squall gen`.
    pub weight: f64,
    /// Gives `None` if the context rules this generator out.
    pub run: fn(&mut Choices, &Context) -> Option<F::Program>,
}

/// Takes the parent, then a second program from which parts may be copied. Gives `None` if it does not apply to the
/// parent.
type Mutation<P> = fn(&P, &P, &mut Choices, &Context) -> Option<P>;

/// One way to make a program from others.
pub struct Mutator<F: Family> {
    pub name: &'static str,
    /// Its share of the tests before any yield is known.
    pub weight: f64,
    pub run: Mutation<F::Program>,
}

/// A second solver, in a process of its own.
pub trait Reference<F: Family> {
    /// `None` if there is no reference.
    fn profile(&self) -> Option<&Profile>;
    /// Runs a program. The transcript is cut short, or empty, if the reference died or ran out of time.
    fn ask(&mut self, program: &F::Program) -> Vec<F::Event>;

    /// Solvers that share no code with the target, if this one does. They are to be asked first.
    fn independent(&mut self) -> Vec<&mut dyn Reference<F>> {
        Vec::new()
    }

    /// How many times a campaign's effort the judge may spend on its own search before it asks.
    fn effort(&self) -> usize {
        1
    }
}

/// Stands in where there is no reference solver.
pub struct NoReference;

impl<F: Family> Reference<F> for NoReference {
    fn profile(&self) -> Option<&Profile> {
        None
    }

    fn ask(&mut self, _: &F::Program) -> Vec<F::Event> {
        Vec::new()
    }
}
