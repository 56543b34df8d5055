//! Draws how a solver is driven: engine, options, tactics and their probes. Names come from the profile alone.

use super::palette::Palette;
use crate::base::{Choices, Context, Tier, draw_options, draw_value};
use crate::smt::logic::Logic;
use crate::smt::{Engine, Settings, Setup, Tactic, feature, group};

/// The tactic that decides what others leave over, if the solver has one by this name.
const FINISHER: &str = "smt";
/// The one that rewrites, likewise.
const TIDIER: &str = "simplify";

/// The names in a group of the profile that the tier allows.
pub fn allowed<'a>(context: &Context<'a>, group: &str) -> Vec<&'a str> {
    let mut names = Vec::from_iter(context.profile.list(group));
    if context.tier < Tier::Experimental {
        names.retain(|name| !context.profile.has(group::EXPERIMENTAL, name));
    }
    names
}

pub struct Knobs<'a, 'c> {
    pub choices: &'a mut Choices<'c>,
    pub context: Context<'a>,
    /// Names with one of these in them are likelier, since most knobs do nothing outside their own theory.
    pub topics: Vec<&'a str>,
}

impl<'a, 'c> Knobs<'a, 'c> {
    pub fn new(choices: &'a mut Choices<'c>, context: &Context<'a>, logic: &Logic) -> Self {
        Knobs {
            choices,
            context: *context,
            topics: Palette::topics(logic),
        }
    }

    /// One of `items`; with the chance `bias`, one on topic.
    fn topical<'t, T>(
        &mut self,
        items: &'t [T],
        name: impl Fn(&T) -> &str,
        bias: f64,
    ) -> Option<&'t T> {
        let tries = if self.choices.chance(bias) { 40 } else { 0 };
        let mut drawn = (0..tries).filter_map(|_| self.choices.pick(items));
        drawn
            .find(|item| self.topics.iter().any(|topic| name(item).contains(topic)))
            .or_else(|| self.choices.pick(items))
    }

    /// A name from a group of the profile.
    pub fn name(&mut self, group: &str) -> Option<String> {
        let names = allowed(&self.context, group);
        self.topical(&names, |name| name, 0.35)
            .map(|name| name.to_string())
    }

    /// Up to `most` different names from a group of the profile.
    pub fn names(&mut self, group: &str, most: usize) -> Vec<String> {
        let mut names = allowed(&self.context, group);
        let count = self.choices.log_within(1..=most).min(names.len());
        (0..count)
            .map(|_| {
                names
                    .swap_remove(self.choices.below(names.len()))
                    .to_string()
            })
            .collect()
    }

    /// Up to `most` options: some of any kind, and as many on topic.
    pub fn options(&mut self, most: usize) -> Settings {
        let mut settings = draw_options(self.choices, &self.context, most.div_ceil(2));
        let Context { profile, tier, .. } = self.context;
        let allowed = Vec::from_iter(profile.options.iter().filter(|option| option.tier <= tier));
        for _ in 0..self.choices.log_within(1..=most) {
            if let Some(option) = self.topical(&allowed, |option| &option.name, 1.0)
                && settings.iter().all(|(name, _)| *name != option.name)
            {
                settings.insert(0, (option.name.clone(), draw_value(self.choices, option)));
            }
        }
        settings.truncate(most);
        settings
    }

    /// Adds the options of one of the profile's strategies, if the tier has them all.
    pub fn add_strategy(&mut self, settings: &mut Settings) {
        let strategy = self.name(group::STRATEGY).unwrap_or_default();
        let own = Vec::from_iter(
            strategy
                .split(' ')
                .filter_map(|setting| setting.split_once('=')),
        );
        let Context { profile, tier, .. } = self.context;
        if own.iter().all(|(name, _)| {
            profile
                .option(name)
                .is_some_and(|option| option.tier <= tier)
        }) {
            settings.retain(|(name, _)| own.iter().all(|(own, _)| own != name));
            settings.extend(
                own.into_iter()
                    .map(|(name, value)| (name.into(), value.into())),
            );
        }
    }

    /// The tactic with settings, which are likely to be its own if its name is in theirs.
    pub fn tuned(&mut self, tactic: Tactic) -> Tactic {
        let word = match &tactic {
            Tactic::Named(name) if name == TIDIER => "rewriter.".into(),
            Tactic::Named(name) => name.replace('-', "_"),
            _ => String::new(),
        };
        let settings = Knobs {
            choices: self.choices,
            context: self.context,
            topics: vec![&word],
        }
        .options(8);
        if settings.is_empty() {
            tactic
        } else {
            Tactic::With(tactic.into(), settings)
        }
    }

    /// The tactic, or nothing where it does not apply, which would otherwise end a whole pipeline.
    pub fn optional(&self, tactic: Tactic) -> Tactic {
        let skip = self
            .context
            .profile
            .has(group::TACTIC, "skip")
            .then(|| Tactic::Named("skip".into()));
        if let Some(skip) = skip {
            Tactic::OrElse(vec![tactic, skip])
        } else {
            tactic
        }
    }

    pub fn tactic(&mut self, depth: usize) -> Option<Tactic> {
        let kind = if depth == 0 {
            usize::MAX
        } else {
            self.choices.below(16)
        };
        let mut part = || self.tactic(depth - 1);
        Some(match kind {
            0..=5 => Tactic::Then(vec![part()?, part()?]),
            6 | 7 => Tactic::OrElse(vec![part()?, part()?]),
            8 => Tactic::Repeat(part()?.into(), self.choices.within(1..=3) as u32),
            9 => {
                let branches = (part()?, part()?);
                Tactic::Cond(
                    self.name(group::PROBE)?,
                    self.choices.log_within(0..=20) as u32,
                    branches.into(),
                )
            }
            10 | 11 => part().map(|tactic| self.tuned(tactic))?,
            _ => Tactic::Named(self.name(group::TACTIC)?),
        })
    }

    /// A pipeline that mostly ends in an answer.
    pub fn pipeline(&mut self) -> Option<Tactic> {
        let named = |name: &str| {
            self.context
                .profile
                .has(group::TACTIC, name)
                .then(|| Tactic::Named(name.into()))
        };
        let (tidy, finisher) = (named(TIDIER), named(FINISHER));
        // Many tactics take only formulas that are already simplified.
        let mut steps = Vec::from_iter(tidy.filter(|_| self.choices.chance(0.6)));
        if self.choices.chance(0.3) {
            steps = steps.into_iter().map(|tidy| self.tuned(tidy)).collect();
        }
        for _ in 0..self.choices.log_within(1..=4) {
            let depth = self.choices.one_of([0, 0, 0, 1, 2]);
            let step = self.tactic(depth)?;
            steps.push(self.optional(step));
        }
        steps.extend(finisher.filter(|_| self.choices.chance(0.95)));
        if steps.len() == 1 {
            steps.pop()
        } else {
            Some(Tactic::Then(steps))
        }
    }

    /// An engine other than `Optimize`, for a program in `logic`.
    pub fn engine(&mut self, logic: &Logic) -> Engine {
        let engine = match self.choices.below(20) {
            0..=3 => Some(Engine::Simple),
            4..=6 => {
                let holds =
                    |name: &&str| Logic::named(name).is_some_and(|named| logic.within(&named));
                let names: Vec<&str> = self
                    .context
                    .profile
                    .list(group::LOGIC)
                    .filter(holds)
                    .collect();
                let own = logic.name();
                let own = names
                    .iter()
                    .find(|name| **name == own)
                    .filter(|_| self.choices.chance(0.7));
                own.or(self.choices.pick(&names))
                    .map(|name| Engine::ForLogic(name.to_string()))
            }
            7..=9 => self.pipeline().map(Engine::Tactic),
            10 | 11 => Some(self.names(group::SIMPLIFIER, 4))
                .filter(|names| !names.is_empty())
                .map(Engine::Simplifiers),
            _ => None,
        };
        engine
            .filter(|engine| self.context.profile.has(group::ENGINE, engine.key()))
            .unwrap_or_default()
    }

    pub fn setup(&mut self, logic: &Logic) -> Setup {
        let has = |name| self.context.profile.has(group::FEATURE, name);
        let (parser, proofs) = (has(feature::PARSER), has(feature::PROOFS));
        let mut options = if self.choices.coin() {
            self.options(8)
        } else {
            Vec::new()
        };
        if self.choices.chance(0.3) {
            self.add_strategy(&mut options);
        }
        Setup {
            options,
            engine: self.engine(logic),
            through_text: parser && self.choices.chance(0.1),
            proofs: proofs && self.choices.chance(0.08),
            reports_work: false,
        }
    }
}
