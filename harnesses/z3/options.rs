//! Lists a library's parameters, and sorts them into the tiers of `options.txt`.

use super::api::{Context, Error, text};
use crate::base::{Domain, OptionSpec, Profile, Tier};
use crate::harnesses::data::{entries, fits, section};

pub const TIERS: &str = include_str!("options.txt");

/// The API lists no module's parameters, but the complaint about an unknown one does.
pub fn list(z: &Context) -> Vec<OptionSpec> {
    let never: Vec<_> = entries(TIERS, "never").collect();
    let tier = |name, tier| entries(TIERS, name).map(move |(name, values)| (name, values, tier));
    let listed: Vec<_> = tier("regular", Tier::Regular)
        .chain(tier("experimental", Tier::Experimental))
        .collect();
    let mut options = Vec::new();
    for (module, _) in entries(TIERS, "modules") {
        let (Ok(complaint) | Err(Error::Z3(complaint))) =
            z.Z3_eval_smtlib2_string(&text(&format!("(set-option :{module}.? 1)")))
        else {
            continue;
        };
        for (name, kind, default) in complaint.lines().filter_map(described) {
            let name = format!("{module}.{name}");
            if never.iter().any(|(pattern, _)| fits(pattern, &name)) {
                continue;
            }
            let holds = |values: &str| {
                values
                    .split(' ')
                    .all(|word| word.strip_suffix('*').is_none_or(|word| word == default))
            };
            let line = listed.iter().find(|line| line.0 == name && holds(line.1));
            let (values, tier) = line.map_or(("", Tier::Experimental), |line| (line.1, line.2));
            if let Some(domain) = domain(kind, default, values) {
                options.push(OptionSpec {
                    name,
                    domain,
                    default: default.into(),
                    tier,
                });
            }
        }
    }
    options
}

/// Sets of options that put another engine to work, as far as the library has them.
pub fn strategies(profile: &Profile) -> Vec<&'static str> {
    let known = |setting: &str| {
        setting
            .split_once('=')
            .is_some_and(|(name, _)| profile.option(name).is_some())
    };
    section(TIERS, "strategies")
        .filter(|line| line.split(' ').all(known))
        .collect()
}

/// Splits `  name (type) (default: value)`.
fn described(line: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = line.strip_prefix("  ")?.split_once(" (")?;
    let (kind, default) = rest.split_once(") (default: ")?;
    Some((name, kind, default.split_once(')')?.0))
}

/// A number with no stated range stays near its default, and off 0, which many cannot bear.
fn domain(kind: &str, default: &str, values: &str) -> Option<Domain> {
    Some(match (kind, values.split_once("..")) {
        ("bool", _) => Domain::Bool,
        ("unsigned int", Some((min, max))) => Domain::Int {
            min: min.parse().ok()?,
            max: max.parse().ok()?,
        },
        ("double", Some((min, max))) => Domain::Float {
            min: min.parse().ok()?,
            max: max.parse().ok()?,
        },
        _ if !values.is_empty() => Domain::Words(
            values
                .split(' ')
                .map(|word| word.trim_end_matches('*').into())
                .collect(),
        ),
        ("unsigned int", None) => {
            let default: i64 = default.parse().ok()?;
            Domain::Int {
                min: default.min(1),
                max: (2 * default).clamp(4, 1 << 20),
            }
        }
        ("double", None) => {
            let default: f64 = default.parse().ok()?;
            // A factor above 1 stays above 1.
            let near = if default > 1.0 {
                (1.0 + default) / 2.0
            } else {
                default / 2.0
            };
            Domain::Float {
                min: near.min(default),
                max: near.max(default),
            }
        }
        _ => return None,
    })
}
