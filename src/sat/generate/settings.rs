//! Draws options so that, on a formula that is solved in a hundred conflicts, all of a solver gets to run.

use crate::base::{Choices, Context, Domain, OptionSpec, draw_value};
use crate::sat::{Program, group};

type Settings = Vec<(String, String)>;

fn allowed<'a>(context: &Context<'a>, group: &'a str) -> impl Iterator<Item = &'a OptionSpec> {
    let (profile, tier) = (context.profile, context.tier);
    profile
        .list(group)
        .filter_map(|name| profile.option(name))
        .filter(move |option| option.tier <= tier)
}

fn set(settings: &mut Settings, option: &OptionSpec, value: String) {
    match settings.iter_mut().find(|(name, _)| *name == option.name) {
        Some(old) => old.1 = value,
        None => settings.push((option.name.clone(), value)),
    }
}

/// Sets about this share of a group's options.
fn set_share<'a>(
    settings: &mut Settings,
    choices: &mut Choices,
    options: impl Iterator<Item = &'a OptionSpec>,
    share: f64,
    value: impl Fn(&mut Choices, &OptionSpec) -> String,
) {
    if share > 0.0 {
        for option in options {
            if choices.chance(share) {
                set(settings, option, value(choices, option));
            }
        }
    }
}

/// A number that lies above the least by `offset`.
fn above_least(choices: &mut Choices, option: &OptionSpec, offset: usize) -> String {
    match option.domain {
        Domain::Int { min, max } => (min + offset as i64).min(max).to_string(),
        _ => draw_value(choices, option),
    }
}

pub fn draw_settings(choices: &mut Choices, context: &Context) -> Settings {
    let mut settings = Settings::new();
    if choices.chance(0.03) {
        return settings;
    }
    let (share, most) = (
        choices.one_of([0.3, 0.7, 0.9, 1.0]),
        choices.one_of([1, 3, 10, 30]),
    );
    set_share(
        &mut settings,
        choices,
        allowed(context, group::INTERVAL),
        share,
        |choices, option| {
            let offset = choices.log_within(0..=most);
            above_least(choices, option, offset)
        },
    );
    let share = choices.one_of([0.0, 0.3, 0.9]);
    set_share(
        &mut settings,
        choices,
        allowed(context, group::EFFORT),
        share,
        |choices, option| {
            let offset = choices.log_within(100..=20_000);
            above_least(choices, option, offset)
        },
    );
    // A technique sees only what those before it leave, so many go off, and dormant ones come on.
    let share = choices.one_of([0.1, 0.3, 0.5, 0.7]);
    set_share(
        &mut settings,
        choices,
        allowed(context, group::DORMANT),
        share,
        draw_value,
    );
    let share = choices.one_of([0.0, 0.15, 0.3, 0.5, 0.7]);
    set_share(
        &mut settings,
        choices,
        allowed(context, group::TECHNIQUE),
        share,
        draw_value,
    );
    let share = choices.one_of([0.0, 0.8, 0.8]);
    set_share(
        &mut settings,
        choices,
        allowed(context, group::SHORTCUT),
        share,
        draw_value,
    );
    for _ in 0..choices.log_within(0..=context.profile.options.len() / 3) {
        set_any(&mut settings, choices, context);
    }
    let share = if choices.chance(0.04) { 0.6 } else { 0.0 };
    set_share(
        &mut settings,
        choices,
        allowed(context, group::SLOW),
        share,
        draw_value,
    );
    settings
}

fn set_any(settings: &mut Settings, choices: &mut Choices, context: &Context) {
    let usable = |option: &&OptionSpec| {
        option.tier <= context.tier && !context.profile.has(group::SLOW, &option.name)
    };
    if let Some(option) = choices.pick(&context.profile.options).filter(usable) {
        set(settings, option, draw_value(choices, option));
    }
}

/// Selects one of the formats of proof files, or the default one.
pub fn choose_format(settings: &mut Settings, choices: &mut Choices, context: &Context) {
    let formats = Vec::from_iter(allowed(context, group::FORMAT));
    settings.retain(|(name, _)| formats.iter().all(|format| format.name != *name));
    if let Some(format) = formats.get(choices.below(formats.len() + 1)) {
        let offset = choices.within(1..=4);
        set(settings, format, above_least(choices, format, offset));
    }
}

/// Turns the solver's own checker on. Without a tracer nothing else sees a wrong step that leaves the answer right.
pub fn check_itself(settings: &mut Settings, choices: &mut Choices, context: &Context) {
    set_share(
        settings,
        choices,
        allowed(context, group::CHECKER),
        1.0,
        |choices, option| above_least(choices, option, 1),
    );
}

/// Changes a few options: sets one, drops one, or draws one anew.
pub fn redraw(program: &mut Program, choices: &mut Choices, context: &Context) {
    let settings = &mut program.options;
    for _ in 0..choices.log_within(1..=8) {
        let at = choices.below(settings.len());
        let old = settings
            .get(at)
            .and_then(|(name, _)| context.profile.option(name));
        match (choices.below(8), old) {
            (0 | 1, Some(_)) => _ = settings.remove(at),
            (2, Some(option)) => set(settings, option, draw_value(choices, option)),
            (3, _) => set_share(
                settings,
                choices,
                allowed(context, group::DORMANT),
                0.1,
                draw_value,
            ),
            (4, _) => set_share(
                settings,
                choices,
                allowed(context, group::TECHNIQUE),
                0.1,
                draw_value,
            ),
            _ => set_any(settings, choices, context),
        }
    }
    // Else they would spread through the corpus, since each reaches much that is new.
    if choices.coin() {
        settings.retain(|(name, _)| !context.profile.has(group::SLOW, name));
    }
}
