//! Lists a library's parameters, and sorts them into the tiers of `options.txt`.

use super::api::{Context, Error, text};
use crate::base::{Domain, OptionSpec, Profile, Tier};
use crate::harnesses::data::{entries, fits, section};
use crate::smt::Settings;
use std::collections::BTreeSet;

pub const TIERS: &str = include_str!("options.txt");

/// An option as `options.txt` lists it.
struct Listed {
    name: &'static str,
    values: &'static str,
    tier: Tier,
}

impl Listed {
    /// A value with a star says that the line holds only for releases in which that value is the default.
    fn fits_default(&self, default: &str) -> bool {
        let mut starred = self
            .values
            .split(' ')
            .filter_map(|word| word.strip_suffix('*'));
        starred.all(|word| word == default)
    }
}

/// The API lists no module's parameters, but the complaint about an unknown one does.
pub fn list(z: &Context) -> Vec<OptionSpec> {
    let never: Vec<_> = entries(TIERS, "never").collect();
    let section = |heading, tier| {
        entries(TIERS, heading).map(move |(name, values)| Listed { name, values, tier })
    };
    let listed = Vec::from_iter(
        section("regular", Tier::Regular).chain(section("experimental", Tier::Experimental)),
    );
    let mut options = Vec::new();
    for (module, _) in entries(TIERS, "modules") {
        let (Ok(complaint) | Err(Error::Solver(complaint))) =
            z.Z3_eval_smtlib2_string(&text(&format!("(set-option :{module}.? 1)")))
        else {
            continue;
        };
        for (name, kind, default) in complaint.lines().filter_map(split_description) {
            let name = format!("{module}.{name}");
            if never.iter().any(|(pattern, _)| fits(pattern, &name)) {
                continue;
            }
            let line = listed
                .iter()
                .find(|line| line.name == name && line.fits_default(default));
            let values = line.map_or("", |line| line.values);
            let tier = line.map_or(Tier::Experimental, |line| line.tier);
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

/// The sets of options that put another engine to work, as far as the library has them.
pub fn strategies(profile: &Profile) -> Vec<Settings> {
    let is_known = |strategy: &Settings| {
        strategy
            .iter()
            .all(|(name, _)| profile.option(name).is_some())
    };
    let lines = BTreeSet::from_iter(section(TIERS, "strategies"));
    lines.into_iter().map(settings).filter(is_known).collect()
}

/// Reads `name=value name=value`.
pub fn settings(line: &str) -> Settings {
    let pairs = line.split(' ').filter_map(|pair| pair.split_once('='));
    pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// Splits `  name (type) (default: value)`.
fn split_description(line: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = line.strip_prefix("  ")?.split_once(" (")?;
    let (kind, default) = rest.split_once(") (default: ")?;
    Some((name, kind, default.split_once(')')?.0))
}

/// A number with no stated range stays near its default, and above 0, on which many parameters fail.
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
