//! Draws solver options by type and range.

use super::{Choices, Context, Domain, OptionSpec};

/// The names and values of options.
pub type Settings = Vec<(String, String)>;

/// Up to `most` different options within the context's tier, each with a drawn value. Few are likelier than many.
pub fn draw_options(
    choices: &mut Choices,
    context: &Context,
    most: usize,
) -> Vec<(String, String)> {
    let allowed: Vec<_> = context
        .profile
        .options
        .iter()
        .filter(|option| option.tier <= context.tier)
        .collect();
    let mut settings: Vec<(String, String)> = Vec::new();
    for _ in 0..choices.log_within(1..=most.max(1)).min(most) {
        if let Some(option) = choices.pick(&allowed)
            && settings.iter().all(|(name, _)| *name != option.name)
        {
            settings.push((option.name.clone(), draw_value(choices, option)));
        }
    }
    settings
}

/// A value in the option's domain. Switches are flipped. Small numbers are favoured, since they are what makes
/// periodic work happen on tiny formulas.
pub fn draw_value(choices: &mut Choices, option: &OptionSpec) -> String {
    match &option.domain {
        Domain::Bool => match option.default.as_str() {
            "0" => "1",
            "1" => "0",
            "true" => "false",
            _ => "true",
        }
        .into(),
        &Domain::Int { min, max } => {
            let small = choices.log_within(0..=16) as i64;
            let number = match choices.below(10) {
                0 => min,
                1 => max,
                2..=5 => min.max(0).saturating_add(small),
                6 => -small,
                _ => min.saturating_add(
                    choices.log_within(0..=max.abs_diff(min).min(1 << 31) as usize) as i64,
                ),
            };
            number.clamp(min, max).to_string()
        }
        &Domain::Float { min, max } => {
            let share = (choices.below(9) as f64 / 8.0).powi(choices.one_of([1, 2]));
            format!("{:?}", (min + (max - min) * share).clamp(min, max))
        }
        Domain::Words(words) => choices.pick(words).unwrap_or(&option.default).clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Entropy, Profile, Tier};
    use std::collections::BTreeSet;

    #[test]
    fn options_stay_within_their_tier_and_domain() {
        let option = |name: &str, domain, tier| OptionSpec {
            name: name.into(),
            domain,
            default: "true".into(),
            tier,
        };
        let options = vec![
            option("switch", Domain::Bool, Tier::Regular),
            option("number", Domain::Int { min: -1, max: 1 }, Tier::Regular),
            option("wild", Domain::Bool, Tier::Experimental),
        ];
        let profile = Profile {
            options,
            ..Profile::default()
        };
        let drawn = |tier| {
            let context = Context::new(&profile, None, tier);
            let all = Entropy::new(1)
                .draw(|c| Vec::from_iter((0..200).flat_map(|_| draw_options(c, &context, 4))));
            Vec::from_iter(
                all.iter()
                    .map(|(name, value)| format!("{name}={value}"))
                    .collect::<BTreeSet<_>>(),
            )
        };
        assert_eq!(drawn(Tier::None), [""; 0]);
        assert_eq!(
            drawn(Tier::Regular),
            ["number=-1", "number=0", "number=1", "switch=false"]
        );
        assert!(drawn(Tier::Experimental).contains(&"wild=false".into()));
    }
}
