//! Guesses what a SAT solver's options are for, from their ranges and from the names that CaDiCaL, Kissat and their
//! relatives use. The generator draws each role in its own way, so that inprocessing runs on small formulas.

use crate::base::{Domain, OptionRole, OptionSpec, Profile};

/// Also marks the options from 0 to 1 as switches, so that a draw always flips them.
pub fn assign_option_roles(profile: &mut Profile) {
    for option in &mut profile.options {
        if option.domain == (Domain::Int { min: 0, max: 1 }) {
            option.domain = Domain::Bool;
        }
    }
    let roles = profile.options.iter();
    let roles = roles.filter_map(|option| Some((guess_role(option)?, option.name.clone())));
    for (role, name) in Vec::from_iter(roles) {
        profile.set_role(role, [name]);
    }
}

/// `None` leaves the option to the generator's plain draw.
pub fn guess_role(option: &OptionSpec) -> Option<OptionRole> {
    let high = match option.domain {
        Domain::Bool => 1,
        Domain::Int { max, .. } => max,
        // Each other word brings other code into play.
        Domain::Words(_) => return Some(OptionRole::Dormant),
        Domain::Float { .. } => return None,
    };
    let name = option.name.as_str();
    let ends_in = |endings: &[&str]| high > 1 && endings.iter().any(|end| name.ends_with(end));
    Some(match name {
        "check" | "log" | "profile" | "quiet" | "realtime" | "report" | "verbose" => {
            OptionRole::Slow
        }
        "lucky" => OptionRole::Shortcut,
        _ if ends_in(&["int", "init", "interval", "thresh", "delay", "levelim"]) => {
            OptionRole::Interval
        }
        _ if ends_in(&["effort", "mineff"]) => OptionRole::Effort,
        _ if option.default == "0" && high <= 5 => OptionRole::Dormant,
        _ if high == 1 => OptionRole::Technique,
        _ => return None,
    })
}
