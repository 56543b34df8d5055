//! Reads the file of `--option-table`, which lists the options of a binary and says how they are spelled.
//!
//! ```text
//! # name, low, default and high, as `kissat --range` prints them
//! eliminateinit 0 500 2147483647
//! # a name and its words, the default first
//! restarts luby glucose none
//! # how the options below are spelled; at first it is --NAME=VALUE
//! spelling -NAME VALUE
//! tier: 1 2 4 8
//! ```

use crate::base::{Domain, OptionSpec, Tier, read_input, write_atomic};
use std::path::Path;

/// The name of a campaign directory's copy.
const STORED_FILE_NAME: &str = "option-table.txt";
/// How an option goes on the command line until a `spelling` line says otherwise.
const DEFAULT_SPELLING: &str = "--NAME=VALUE";

#[derive(Clone, Debug, Default)]
pub struct OptionTable {
    /// The file as the user wrote it.
    text: String,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    option: OptionSpec,
    /// The arguments that set the option, with `NAME` and `VALUE` as placeholders.
    spelling: Vec<String>,
}

impl OptionTable {
    /// Reads the file that the user gave. Without one, a `cmd:` target gets the table of the campaign directory that
    /// `near` is or lies in.
    pub fn find(given: Option<&Path>, target: &str, near: &Path) -> Result<Option<Self>, String> {
        let is_binary = target.split([',', ':']).next() == Some("cmd");
        match given {
            Some(_) if !is_binary => Err(format!(
                "--option-table is for a cmd: target, and {target} is none"
            )),
            Some(path) => Self::read(path).map(Some),
            None if is_binary => {
                let near = std::path::absolute(near).unwrap_or_default();
                let campaign = near.ancestors().find(|at| at.join("squall.json").exists());
                let stored = campaign.map(|campaign| campaign.join(STORED_FILE_NAME));
                let stored = stored.filter(|path| path.exists());
                stored.map(|path| Self::read(&path)).transpose()
            }
            None => Ok(None),
        }
    }

    /// Keeps a copy in a campaign directory, where `find` looks for it.
    pub fn store(&self, campaign: &Path) -> anyhow::Result<()> {
        write_atomic(&campaign.join(STORED_FILE_NAME), &self.text)
    }

    fn read(path: &Path) -> Result<Self, String> {
        let bytes = read_input(path).map_err(|error| format!("{error:#}"))?;
        Self::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|cause| format!("{}:{cause}", path.display()))
    }

    /// An error starts with the number of its line.
    pub(in crate::harnesses) fn parse(text: &str) -> Result<Self, String> {
        let mut rows = Vec::<Row>::new();
        let mut spelling = vec![DEFAULT_SPELLING.to_string()];
        let mut unused_spelling = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let words = line.split_whitespace();
            let words = Vec::from_iter(words.take_while(|word| !word.starts_with('#')));
            let located = |cause: String| format!("{number}: {cause}");
            match words[..] {
                [] => {}
                ["spelling" | "spelling:", ref template @ ..] => {
                    if !template.iter().any(|word| word.contains("VALUE")) {
                        let cause = format!("a spelling needs VALUE, as in {DEFAULT_SPELLING}");
                        return Err(located(cause));
                    }
                    spelling = template.iter().map(|word| word.to_string()).collect();
                    unused_spelling = Some(number);
                }
                [name, ref values @ ..] => {
                    let option = parse_option(name, values).map_err(located)?;
                    if rows.iter().any(|row| row.option.name == option.name) {
                        return Err(located(format!("`{}` is listed twice", option.name)));
                    }
                    let spelling = spelling.clone();
                    rows.push(Row { option, spelling });
                    unused_spelling = None;
                }
            }
        }
        match unused_spelling {
            Some(number) => Err(format!(
                "{number}: a spelling holds for the options below it, and there are none"
            )),
            None if rows.is_empty() => Err("1: the file lists no option".into()),
            None => Ok(OptionTable {
                text: text.into(),
                rows,
            }),
        }
    }

    pub(in crate::harnesses) fn options(&self) -> impl Iterator<Item = &OptionSpec> {
        self.rows.iter().map(|row| &row.option)
    }

    pub(super) fn lists(&self, name: &str) -> bool {
        self.options().any(|option| option.name == name)
    }

    /// The command-line arguments for those settings that the table lists. Of an option that is set twice the last
    /// value counts, since some solvers refuse a repeated flag.
    pub(super) fn arguments(&self, settings: &[(String, String)]) -> Vec<String> {
        let mut arguments = Vec::new();
        for Row { option, spelling } in &self.rows {
            let Some((name, value)) = settings.iter().rfind(|(name, _)| *name == option.name)
            else {
                continue;
            };
            // Splitting first keeps a placeholder inside the name or the value as it is.
            arguments.extend(spelling.iter().map(|word| {
                let pieces = word.split("VALUE").map(|piece| piece.replace("NAME", name));
                Vec::from_iter(pieces).join(value)
            }));
        }
        arguments
    }
}

/// A colon after the name makes the values a list, even if they are numbers.
fn parse_option(name: &str, values: &[&str]) -> Result<OptionSpec, String> {
    let is_list = name.ends_with(':') || values.iter().all(|word| word.parse::<f64>().is_err());
    let name = name.trim_end_matches(':');
    // The name also stands in SMT-LIB and DIMACS files, as a keyword.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_plain) {
        return Err(format!(
            "`{name}` is no name for an option: use letters, digits, `-`, `_` and `.`, and put leading dashes in a \
             line such as `spelling {DEFAULT_SPELLING}`"
        ));
    }
    let (domain, default) = match *values {
        [default, ..] if is_list => {
            let words = values.iter().map(|word| word.to_string());
            (Domain::Words(words.collect()), default)
        }
        [low, default, high] => (parse_range(low, default, high)?, default),
        _ => {
            return Err(format!(
                "expected `{name} LOW DEFAULT HIGH`, or a list as in `{name}: DEFAULT OTHER...`"
            ));
        }
    };
    Ok(OptionSpec {
        name: name.into(),
        domain,
        default: default.into(),
        tier: Tier::Regular,
    })
}

fn parse_range(low: &str, default: &str, high: &str) -> Result<Domain, String> {
    let number = |word: &str| {
        let finite = word.parse().ok().filter(|number: &f64| number.is_finite());
        finite.ok_or_else(|| format!("`{word}` is no number; a list has a colon after its name"))
    };
    let min = number(low)?;
    let max = number(high)?;
    if !(min..=max).contains(&number(default)?) {
        return Err(format!(
            "the default {default} is not between {low} and {high}"
        ));
    }
    let is_whole = |word: &str| !word.contains(['.', 'e', 'E']);
    // A bound beyond 64 bits is cut to them.
    let whole = |word: &str, rounded: f64| word.parse().unwrap_or(rounded as i64);
    Ok(if [low, default, high].into_iter().all(is_whole) {
        Domain::Int {
            min: whole(low, min),
            max: whole(high, max),
        }
    } else {
        Domain::Float { min, max }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_lists_and_spellings_are_read() {
        let text = "\u{feff}elim 0 1 1\r\n\n# a comment\ndecay 0.5 0.9 1 # another\nspelling -NAME VALUE\n\
            mode luby NAME\ntier: 1 2 4";
        let table = OptionTable::parse(text).unwrap();
        let words = |words: &[&str]| Domain::Words(words.iter().map(|w| w.to_string()).collect());
        assert_eq!(
            Vec::from_iter(table.options().map(|o| (o.domain.clone(), &*o.default))),
            [
                (Domain::Int { min: 0, max: 1 }, "1"),
                (Domain::Float { min: 0.5, max: 1.0 }, "0.9"),
                (words(&["luby", "NAME"]), "luby"),
                (words(&["1", "2", "4"]), "1"),
            ]
        );
        let settings = [("mode", "NAME"), ("elim", "1"), ("x", "1"), ("elim", "0")];
        let settings = settings.map(|(name, value)| (name.into(), value.into()));
        assert_eq!(table.arguments(&settings), ["--elim=0", "-mode", "NAME"]);
    }

    #[test]
    fn a_bad_table_is_refused_with_its_line() {
        for (text, start) in [
            ("", "1: the file lists no option"),
            ("a 0 1 1\nb 0 1", "2: expected `b LOW DEFAULT HIGH`"),
            ("a", "1: expected"),
            ("a 0 x 1", "1: `x` is no number"),
            ("a 0 5 1", "1: the default 5 is not between 0 and 1"),
            ("a 0 1 1\n\na x y", "3: `a` is listed twice"),
            ("--a 0 1 1", "1: `--a` is no name"),
            ("spelling --NAME\na 0 1 1", "1: a spelling needs VALUE"),
            ("a 0 1 1\nspelling -NAME=VALUE", "2: a spelling holds"),
        ] {
            let error = OptionTable::parse(text).unwrap_err();
            assert!(error.starts_with(start), "{text}: {error}");
        }
    }
}
