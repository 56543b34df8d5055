//! Draws how a solver is driven: its engine, options and tactics. All their names come from the profile.

use crate::base::{Choices, Context, Profile, Tier, Topic, draw_options, draw_value};
use crate::smt::logic::Logic;
use crate::smt::{Engine, Feature, Settings, Setup, Tactic};
use std::collections::BTreeSet;

/// Those of the tactics, probes, simplifiers or rewriter flags in `names` that the context's tier allows.
fn within_tier<'a>(context: &Context, names: &'a BTreeSet<String>) -> Vec<&'a str> {
    let experimental = &context.profile.tactics.experimental;
    names
        .iter()
        .filter(|name| context.tier == Tier::Experimental || !experimental.contains(*name))
        .map(String::as_str)
        .collect()
}

/// The parts of a solver that a program in `logic` puts to work.
fn topics(logic: &Logic) -> impl Iterator<Item = Topic> {
    let propositional = Logic {
        extensions: logic.extensions,
        ..Logic::default()
    };
    [
        (logic.bit_vectors, Topic::BitVectors),
        (logic.floats, Topic::Floats),
        (logic.strings, Topic::Strings),
        (logic.arrays, Topic::Arrays),
        (logic.functions, Topic::Functions),
        (logic.datatypes, Topic::Datatypes),
        (logic.ints, Topic::Integers),
        (logic.reals, Topic::Reals),
        (logic.nonlinear, Topic::Nonlinear),
        (logic.quantifiers, Topic::Quantifiers),
        (*logic == propositional, Topic::Propositional),
    ]
    .into_iter()
    .filter_map(|(used, topic)| used.then_some(topic))
}

/// Fragments of the names of the solver's options and tactics on this topic.
pub fn keywords(profile: &Profile, topic: Topic) -> Vec<&str> {
    if let Some(own) = profile.keywords.get(&topic) {
        return own.iter().map(String::as_str).collect();
    }
    // The abbreviations that the whole field uses.
    match topic {
        Topic::Propositional => vec!["sat", "cnf"],
        Topic::BitVectors => vec!["bv", "bit", "sat"],
        Topic::Floats => vec!["fp"],
        Topic::Strings => vec!["str", "seq"],
        Topic::Arrays => vec!["array"],
        Topic::Functions => vec!["uf", "ackermann"],
        Topic::Datatypes => vec!["dt"],
        Topic::Integers => vec!["arith", "lia"],
        Topic::Reals => vec!["arith", "lra"],
        Topic::Nonlinear => vec!["nl"],
        Topic::Quantifiers => vec!["quant", "mbqi"],
        Topic::Optimization => vec!["opt"],
        Topic::Rewriter => vec!["rewrite"],
    }
}

/// Draws engines, options and tactics for one program.
pub struct SetupGenerator<'a, 'c> {
    pub choices: &'a mut Choices<'c>,
    pub context: Context<'a>,
    /// A name that contains one of these is likelier to be drawn, since most options and tactics do nothing outside
    /// their own theory.
    pub keywords: Vec<&'a str>,
}

impl<'a, 'c> SetupGenerator<'a, 'c> {
    pub fn new(choices: &'a mut Choices<'c>, context: &Context<'a>, logic: &Logic) -> Self {
        SetupGenerator {
            choices,
            context: *context,
            keywords: topics(logic)
                .flat_map(|topic| keywords(context.profile, topic))
                .collect(),
        }
    }

    /// One of `items`. With the chance `bias`, one whose name contains a keyword is preferred.
    fn pick_by_keyword<'t, T>(
        &mut self,
        items: &'t [T],
        name: impl Fn(&T) -> &str,
        bias: f64,
    ) -> Option<&'t T> {
        let tries = if self.choices.chance(bias) { 40 } else { 0 };
        let mut drawn = (0..tries).filter_map(|_| self.choices.pick(items));
        drawn
            .find(|item| {
                self.keywords
                    .iter()
                    .any(|keyword| name(item).contains(keyword))
            })
            .or_else(|| self.choices.pick(items))
    }

    /// One of the profile's tactics or probes.
    pub fn name(&mut self, names: &BTreeSet<String>) -> Option<String> {
        let names = within_tier(&self.context, names);
        self.pick_by_keyword(&names, |name| name, 0.35)
            .map(|name| name.to_string())
    }

    /// Up to `max` different simplifiers or rewriter flags of the profile.
    pub fn names(&mut self, names: &BTreeSet<String>, max: usize) -> Vec<String> {
        let mut names = within_tier(&self.context, names);
        let count = self.choices.log_within(1..=max).min(names.len());
        (0..count)
            .map(|_| {
                names
                    .swap_remove(self.choices.below(names.len()))
                    .to_string()
            })
            .collect()
    }

    /// Up to `max` options with values. About half are of any kind, and the others match a keyword.
    pub fn options(&mut self, max: usize) -> Settings {
        let mut settings = draw_options(self.choices, &self.context, max.div_ceil(2));
        let Context { profile, tier, .. } = self.context;
        let allowed = Vec::from_iter(profile.options.iter().filter(|option| option.tier <= tier));
        for _ in 0..self.choices.log_within(1..=max) {
            if let Some(option) = self.pick_by_keyword(&allowed, |option| &option.name, 1.0)
                && settings.iter().all(|(name, _)| *name != option.name)
            {
                settings.insert(0, (option.name.clone(), draw_value(self.choices, option)));
            }
        }
        settings.truncate(max);
        settings
    }

    /// Adds the options of one of the profile's strategies, if the tier has them all.
    pub fn add_strategy(&mut self, settings: &mut Settings) {
        let Context { profile, tier, .. } = self.context;
        let spelled = |strategy: &Settings| {
            let words = strategy
                .iter()
                .map(|(name, value)| format!("{name}={value} "));
            words.collect::<String>()
        };
        let named = Vec::from_iter(profile.strategies.iter().map(|own| (spelled(own), own)));
        let Some(&(_, strategy)) = self.pick_by_keyword(&named, |(text, _)| text, 0.35) else {
            return;
        };
        let is_allowed = |name| {
            profile
                .option(name)
                .is_some_and(|option| option.tier <= tier)
        };
        if strategy.iter().all(|(name, _)| is_allowed(name)) {
            settings.retain(|(name, _)| strategy.iter().all(|(own, _)| own != name));
            settings.extend_from_slice(strategy);
        }
    }

    /// The tactic with random settings. Options whose names contain the tactic's name are likelier.
    pub fn with_settings(&mut self, tactic: Tactic) -> Tactic {
        let profile = self.context.profile;
        let own_name = match &tactic {
            Tactic::Named(name) => name.as_str(),
            _ => "",
        };
        let as_in_options = own_name.replace('-', "_");
        let keywords = if profile.tactics.rewrite.as_deref() == Some(own_name) {
            keywords(profile, Topic::Rewriter)
        } else {
            vec![as_in_options.as_str()]
        };
        let settings = SetupGenerator {
            choices: self.choices,
            context: self.context,
            keywords,
        }
        .options(8);
        if settings.is_empty() {
            tactic
        } else {
            Tactic::With(tactic.into(), settings)
        }
    }

    /// A tactic that tries `tactic`, and does nothing if that fails. A failure would otherwise end a whole pipeline.
    pub fn optional(&self, tactic: Tactic) -> Tactic {
        match &self.context.profile.tactics.skip {
            Some(skip) => Tactic::OrElse(vec![tactic, Tactic::Named(skip.clone())]),
            None => tactic,
        }
    }

    /// A random tactic with at most `depth` levels of combinators.
    pub fn tactic(&mut self, depth: usize) -> Option<Tactic> {
        let tactics = &self.context.profile.tactics;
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
                    self.name(&tactics.probes)?,
                    self.choices.log_within(0..=20) as u32,
                    branches.into(),
                )
            }
            10 | 11 => part().map(|tactic| self.with_settings(tactic))?,
            _ => Tactic::Named(self.name(&tactics.names)?),
        })
    }

    /// A sequence of tactics that mostly ends in one that decides the goal.
    pub fn pipeline(&mut self) -> Option<Tactic> {
        let tactics = &self.context.profile.tactics;
        let rewrite = tactics.rewrite.clone().map(Tactic::Named);
        let solve = tactics.solve.clone().map(Tactic::Named);
        // Many tactics take only formulas that are already simplified.
        let mut steps = Vec::from_iter(rewrite.filter(|_| self.choices.chance(0.6)));
        if self.choices.chance(0.3) {
            steps = steps
                .into_iter()
                .map(|rewrite| self.with_settings(rewrite))
                .collect();
        }
        for _ in 0..self.choices.log_within(1..=4) {
            let depth = self.choices.one_of([0, 0, 0, 1, 2]);
            let step = self.tactic(depth)?;
            steps.push(self.optional(step));
        }
        steps.extend(solve.filter(|_| self.choices.chance(0.95)));
        if steps.len() == 1 {
            steps.pop()
        } else {
            Some(Tactic::Then(steps))
        }
    }

    /// An engine other than `Optimize`, for a program in `logic`.
    pub fn engine(&mut self, logic: &Logic) -> Engine {
        let profile = self.context.profile;
        let engine = match self.choices.below(20) {
            0..=3 => Some(Engine::Simple),
            4..=6 => {
                let holds =
                    |name: &&str| Logic::named(name).is_some_and(|named| logic.within(&named));
                let names: Vec<&str> = profile
                    .logics
                    .iter()
                    .map(String::as_str)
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
            10 | 11 => Some(self.names(&profile.tactics.simplifiers, 4))
                .filter(|names| !names.is_empty())
                .map(Engine::Simplifiers),
            _ => None,
        };
        engine
            .filter(|engine| self.context.profile.supports(engine.kind()))
            .unwrap_or_default()
    }

    /// A whole random setup for a program in `logic`.
    pub fn setup(&mut self, logic: &Logic) -> Setup {
        let parser = self.context.profile.supports(Feature::Parser);
        let proofs = self.context.profile.supports(Feature::Proofs);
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
            ..Setup::default()
        }
    }
}
