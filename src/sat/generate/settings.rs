//! Draws a solver's options so that all its techniques get to run on a formula that is solved in a hundred conflicts.

use crate::base::{Choices, Context, Domain, OptionRole, OptionSpec, draw_value};
use crate::sat::Program;

type Settings = Vec<(String, String)>;

/// The share of programs that keep all defaults.
const DEFAULTS_SHARE: f64 = 0.03;
/// The share of programs that may set options that slow the solver down.
const SLOW_SHARE: f64 = 0.04;

/// The options with this role that the context's tier allows.
fn with_role<'a>(
    context: &Context<'a>,
    role: OptionRole,
) -> impl Iterator<Item = &'a OptionSpec> + use<'a> {
    let Context { profile, tier, .. } = *context;
    let options = profile
        .with_role(role)
        .filter_map(|name| profile.option(name));
    options.filter(move |option| option.tier <= tier)
}

/// A value that lies `offset` above the option's minimum, as far as its range allows.
fn above_minimum(choices: &mut Choices, option: &OptionSpec, offset: usize) -> String {
    match option.domain {
        Domain::Int { min, max } => (min + offset as i64).min(max).to_string(),
        _ => draw_value(choices, option),
    }
}

/// Changes one program's options.
struct Editor<'a, 'b> {
    settings: &'a mut Settings,
    choices: &'a mut Choices<'b>,
    context: &'a Context<'a>,
}

impl Editor<'_, '_> {
    fn set(&mut self, option: &OptionSpec, value: String) {
        match self
            .settings
            .iter_mut()
            .find(|(name, _)| *name == option.name)
        {
            Some((_, old)) => *old = value,
            None => self.settings.push((option.name.clone(), value)),
        }
    }

    fn set_randomly(&mut self, option: &OptionSpec) {
        let value = draw_value(self.choices, option);
        self.set(option, value);
    }

    /// Sets about this share of the options that have a role.
    fn set_share(
        &mut self,
        role: OptionRole,
        share: f64,
        draw: impl Fn(&mut Choices, &OptionSpec) -> String,
    ) {
        if share == 0.0 {
            return;
        }
        for option in with_role(self.context, role) {
            if self.choices.chance(share) {
                let value = draw(self.choices, option);
                self.set(option, value);
            }
        }
    }

    /// Sets any one option, unless it is a slow one.
    fn set_any(&mut self) {
        let Context { profile, tier, .. } = *self.context;
        if let Some(option) = self.choices.pick(&profile.options)
            && option.tier <= tier
            && !profile.has_role(&option.name, OptionRole::Slow)
        {
            self.set_randomly(option);
        }
    }
}

pub fn draw_settings(choices: &mut Choices, context: &Context) -> Settings {
    let mut settings = Settings::new();
    if choices.chance(DEFAULTS_SHARE) {
        return settings;
    }
    let mut editor = Editor {
        settings: &mut settings,
        choices,
        context,
    };

    let share = editor.choices.one_of([0.3, 0.7, 0.9, 1.0]);
    let max_offset = editor.choices.one_of([1, 3, 10, 30]);
    editor.set_share(OptionRole::Interval, share, |choices, option| {
        let offset = choices.log_within(0..=max_offset);
        above_minimum(choices, option, offset)
    });
    let share = editor.choices.one_of([0.0, 0.3, 0.9]);
    editor.set_share(OptionRole::Effort, share, |choices, option| {
        let offset = choices.log_within(100..=20_000);
        above_minimum(choices, option, offset)
    });
    // A technique sees only what those before it leave, so many are switched off, and dormant ones on.
    let share = editor.choices.one_of([0.1, 0.3, 0.5, 0.7]);
    editor.set_share(OptionRole::Dormant, share, draw_value);
    let share = editor.choices.one_of([0.0, 0.15, 0.3, 0.5, 0.7]);
    editor.set_share(OptionRole::Technique, share, draw_value);
    let share = editor.choices.one_of([0.0, 0.8, 0.8]);
    editor.set_share(OptionRole::Shortcut, share, draw_value);
    // The least bound is for solvers with very few options, which would otherwise never get one.
    let max_others = (context.profile.options.len() / 3).max(3);
    for _ in 0..editor.choices.log_within(0..=max_others) {
        editor.set_any();
    }
    if editor.choices.chance(SLOW_SHARE) {
        editor.set_share(OptionRole::Slow, 0.6, draw_value);
    }
    settings
}

/// Selects one of the formats of proof files, or the default one.
pub fn choose_proof_format(settings: &mut Settings, choices: &mut Choices, context: &Context) {
    let formats = Vec::from_iter(with_role(context, OptionRole::ProofFormat));
    settings.retain(|(name, _)| formats.iter().all(|format| format.name != *name));
    if let Some(format) = formats.get(choices.below(formats.len() + 1)) {
        let offset = choices.within(1..=4);
        settings.push((format.name.clone(), above_minimum(choices, format, offset)));
    }
}

/// Turns on the solver's own proof checker. Without a tracer, nothing else sees a wrong step that leaves the answer right.
pub fn enable_own_checker(settings: &mut Settings, choices: &mut Choices, context: &Context) {
    let mut editor = Editor {
        settings,
        choices,
        context,
    };
    editor.set_share(OptionRole::ProofChecker, 1.0, |choices, option| {
        above_minimum(choices, option, 1)
    });
}

/// Changes a few options: sets one, drops one, or draws one anew.
pub fn redraw(program: &mut Program, choices: &mut Choices, context: &Context) {
    let mut editor = Editor {
        settings: &mut program.options,
        choices,
        context,
    };
    for _ in 0..editor.choices.log_within(1..=8) {
        let index = editor.choices.below(editor.settings.len());
        let old = editor
            .settings
            .get(index)
            .and_then(|(name, _)| context.profile.option(name));
        match (editor.choices.below(8), old) {
            (0 | 1, Some(_)) => _ = editor.settings.remove(index),
            (2, Some(option)) => editor.set_randomly(option),
            (3, _) => editor.set_share(OptionRole::Dormant, 0.1, draw_value),
            (4, _) => editor.set_share(OptionRole::Technique, 0.1, draw_value),
            _ => editor.set_any(),
        }
    }
    // Slow options reach much new code, so they would spread through the corpus if mutants always kept them.
    if choices.coin() {
        program
            .options
            .retain(|(name, _)| !context.profile.has_role(name, OptionRole::Slow));
    }
}
