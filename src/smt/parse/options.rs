//! Fits the options and tactics that a file names to the solver that will run it.
//!
//! The reader keeps them as written, since it does not know the solver. The solver's profile says which options must
//! not reach it.

use super::lexer::quote;
use crate::base::{OptionRole, Profile};
use crate::smt::extensions::{Spelling, uses_any};
use crate::smt::{Call, Engine, Program, Settings, Tactic};
use std::collections::BTreeSet;

/// Leaves out the options that only the solver's text front end knows, and those that would make a right answer look
/// wrong. Gives a warning for each of the latter. The program also takes the solver's spelling.
pub fn fit_to_solver(program: &mut Program, profile: &Profile) -> Vec<String> {
    let mut filter = OptionFilter {
        profile,
        changing_meaning: BTreeSet::new(),
    };
    filter.settings(&mut program.setup.options);
    if uses_any(program) {
        program.spelling = Spelling::of(profile);
    }
    if let Engine::Tactic(tactic) = &mut program.setup.engine {
        filter.tactic(tactic);
    }
    program.calls.retain_mut(|call| {
        match call {
            Call::SetOption(name, _) => return filter.keeps(name),
            Call::CheckUsing(tactic) | Call::Apply(tactic) => filter.tactic(tactic),
            Call::Simplify { flipped, .. } => flipped.retain(|name| filter.keeps(name)),
            _ => {}
        }
        true
    });
    let warning = |name: &String| {
        format!(
            "the option {} changes what formulas mean, and is left out",
            quote(name)
        )
    };
    filter.changing_meaning.iter().map(warning).collect()
}

/// Whether a right answer could look wrong under this option. An option of front ends, such as `incremental`, may share
/// its name with one in a solver's module.
pub fn changes_meaning(profile: &Profile, option: &str) -> bool {
    !super::command::is_for_front_end(option)
        && has_role(profile, option, OptionRole::ChangesMeaning)
}

fn has_role(profile: &Profile, option: &str, role: OptionRole) -> bool {
    let normalized = option.to_lowercase().replace('-', "_");
    let mut listed = profile.with_role(role);
    listed.any(|listed| names_option(listed, &normalized))
}

/// Removes from a program the options that a profile rules out.
struct OptionFilter<'a> {
    profile: &'a Profile,
    /// The options that were left out because they change what formulas mean.
    changing_meaning: BTreeSet<String>,
}

impl OptionFilter<'_> {
    fn keeps(&mut self, option: &str) -> bool {
        if changes_meaning(self.profile, option) {
            self.changing_meaning.insert(option.into());
            return false;
        }
        !has_role(self.profile, option, OptionRole::FrontEnd)
    }

    fn settings(&mut self, settings: &mut Settings) {
        settings.retain(|(name, _)| self.keeps(name));
    }

    fn tactic(&mut self, tactic: &mut Tactic) {
        match tactic {
            Tactic::Named(_) => {}
            // This is the missing branch of `when`.
            Tactic::Then(steps) if steps.is_empty() => {
                if let Some(skip) = &self.profile.tactics.skip {
                    *tactic = Tactic::Named(skip.clone());
                }
            }
            Tactic::Then(steps) | Tactic::OrElse(steps) => {
                steps.iter_mut().for_each(|step| self.tactic(step))
            }
            Tactic::Repeat(inner, _) => self.tactic(inner),
            Tactic::With(inner, settings) => {
                self.tactic(inner);
                self.settings(settings);
            }
            Tactic::Cond(_, _, branches) => {
                self.tactic(&mut branches.0);
                self.tactic(&mut branches.1);
            }
        }
    }
}

/// Whether a name in a profile stands for `option`. A name that ends in a dot stands for a whole module, and a tactic's
/// settings are written without their module.
fn names_option(listed: &str, option: &str) -> bool {
    let listed = listed.replace('-', "_");
    match listed.split_once('.') {
        Some((_, "")) => option.starts_with(&listed),
        Some((_, within_module)) => option == listed || option == within_module,
        None => option == listed,
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::read;
    use super::*;

    #[test]
    fn only_options_with_a_role_are_left_out() {
        let mut profile = Profile::default();
        profile.set_role(
            OptionRole::ChangesMeaning,
            ["rewriter.total_div", "opt.order"],
        );
        profile.set_role(OptionRole::FrontEnd, ["show.", "lax-sorts"]);
        profile.tactics.skip = Some("nothing".into());
        let mut program = read(
            "(set-option :Rewriter.total-div false)(set-option :show.decimal true)(set-option :lax-sorts true)
            (set-option :smt.mbqi false)(check-sat)(set-option :opt.order box)
            (apply (when is-qfbv (using-params simplify :total_div false :som true)))",
        );
        let warnings = fit_to_solver(&mut program, &profile);
        let expected = "(set-option :smt.mbqi false)(check-sat)
            (apply (if is-qfbv (using-params simplify :som true) nothing))";
        assert_eq!(program, read(expected));
        assert_eq!(warnings.len(), 3, "{warnings:?}");
        assert_eq!(
            warnings[1],
            "the option `opt.order` changes what formulas mean, and is left out"
        );
    }
}
