//! Describes a finding as a list of blocks, which `report.md` and the HTML page each render in their own markup. The
//! order is that of an issue: what happens, on which input and version, since when, and then the details.

use super::key::one_line;
use super::reproduce::without_folders;
use super::variants::Variant;
use super::{BaselineStatus, Finding, Rank, Release, ReleaseResult};
use crate::base::{Evidence, Kind, Tier};
use crate::smt::reproducer::{api_directive, commands, own_part, stock_part};

/// A longer input is named, not shown.
const MAX_INPUT_BYTES: usize = 16 << 10;
const MAX_FRAMES: usize = 16;

/// One part of a finding's report, before it becomes Markdown or HTML.
pub enum Block {
    Heading(&'static str),
    /// Squall's own words, with nothing in them from a solver or an input.
    Prose(String),
    /// Labels, each with a line of quoted text.
    Facts(Vec<(&'static str, String)>),
    /// Text from a solver or an input, to be shown as it is.
    Quotation(String),
}

/// `repro` is the text of the finding's smallest input.
pub fn describe(finding: &Finding, repro: &str) -> Vec<Block> {
    let failure = &finding.failure;
    let input = shown_input(finding, repro);
    let baseline = finding.comparison.as_ref().map(ToString::to_string);
    let commit = finding.commit.as_ref().map(ToString::to_string);
    let mut blocks = vec![
        Block::Prose(what_happens(finding)),
        Block::Quotation(match input.len() <= MAX_INPUT_BYTES {
            true => input,
            false => finding.repro.file.clone(),
        }),
        facts([
            (
                "Version",
                &format!("{} {}", finding.solver, finding.version),
            ),
            ("Expected", &failure.expected),
            ("Got", &failure.actual),
            ("Since", &since(finding)),
            ("Commit", &commit.unwrap_or_default()),
            ("Baseline", &without_folders(&baseline.unwrap_or_default())),
        ]),
    ];
    if let Some(run) = &finding.stock {
        blocks.push(Block::Prose(run.result.sentence().into()));
        if !run.command.is_empty() && !finding.needs_api() {
            blocks.push(Block::Quotation(format!(
                "$ {}\n{}",
                run.command, run.output
            )));
        }
    }
    blocks.extend([Block::Heading("Evidence"), Block::Prose(basis(finding))]);
    if !failure.detail.trim().is_empty() {
        blocks.push(Block::Quotation(detail(finding)));
    }
    if !finding.releases.is_empty() {
        let line = |release: &Release| {
            let target = without_folders(&release.target);
            format!(
                "{:<10}{} ({target})\n",
                release.result.to_string(),
                release.version
            )
        };
        let lines = finding.releases.iter().map(line);
        blocks.extend([
            Block::Heading("Releases"),
            Block::Quotation(lines.collect()),
        ]);
    }
    if !failure.stack.is_empty() {
        let frames = failure
            .stack
            .iter()
            .take(MAX_FRAMES)
            .map(|frame| format!("{frame}\n"));
        blocks.extend([Block::Heading("Stack"), Block::Quotation(frames.collect())]);
    }
    if !finding.suspects.is_empty() {
        let how = "Every failing variant of the input runs these lines. At 1.00, no passing variant does.";
        let ranked = finding
            .suspects
            .iter()
            .map(|suspect| format!("{suspect}\n"));
        blocks.extend([
            Block::Heading("Suspects"),
            Block::Prose(how.into()),
            Block::Quotation(ranked.collect()),
        ]);
    }
    if !finding.variants.is_empty() {
        let how = "These inputs, in the folder variants, seem to have the same cause.";
        let line = |own: &Variant| format!("{}  {}  ({})\n", own.id, own.key, own.reason);
        blocks.extend([
            Block::Heading("Variants"),
            Block::Prose(how.into()),
            Block::Quotation(finding.variants.iter().map(line).collect()),
        ]);
    }
    let origin = finding.origin.as_ref().map(ToString::to_string);
    let cures = Vec::from_iter(finding.clues.cures.iter().cloned());
    blocks.extend(reproducers(finding));
    blocks.extend([
        Block::Heading("How it was found"),
        Block::Prose(format!(
            "{} Failing tests: {}.",
            size(finding),
            finding.count
        )),
        facts([
            ("Build", &without_folders(&finding.build)),
            ("Came from", &without_folders(&origin.unwrap_or_default())),
            ("Passes with any of", &cures.join(" ")),
            ("Key", &finding.key.to_string()),
        ]),
    ]);
    blocks
}

/// The input as a maintainer would paste it: the solver's commands alone, unless only Squall's comments can say it.
pub fn shown_input(finding: &Finding, repro: &str) -> String {
    let lines =
        |lines: &mut dyn Iterator<Item = &str>| lines.map(|line| format!("{line}\n")).collect();
    if !finding.repro.file.ends_with(".smt2") {
        let is_shown = |line: &&str| !line.starts_with("c ") || line.starts_with("c squall ");
        return lines(&mut repro.lines().filter(is_shown));
    }
    let own = String::from_utf8_lossy(&own_part(repro.as_bytes())).into_owned();
    let is_said_in_commands = finding.stock.is_some() && !finding.needs_api();
    if is_said_in_commands || api_directive(&own).is_none() {
        return lines(&mut commands(stock_part(repro)));
    }
    let is_shown = |line: &&str| line.starts_with('(') || line.starts_with("; squall ");
    lines(
        &mut own
            .lines()
            .skip_while(|line| !line.starts_with("; squall version"))
            .filter(is_shown),
    )
}

fn what_happens(finding: &Finding) -> String {
    let what = match finding.kind {
        Kind::WrongUnsat => "answers unsat on this input, which is satisfiable",
        Kind::WrongSat => "answers sat on this input, which is unsatisfiable",
        Kind::InvalidModel => "gives a model that does not satisfy this input",
        Kind::InvalidCore => "gives a wrong unsat core for this input",
        Kind::WrongValue => "gives a wrong value on this input",
        Kind::InvalidProof => "gives an invalid proof for this input",
        Kind::Crash => "crashes on this input",
        Kind::Assertion => "fails an assertion on this input",
        Kind::Sanitizer => "makes a sanitizer report an error on this input",
        Kind::Hang => "does not return on this input, even under a work limit",
        Kind::UnexpectedError => "reports an error on this legal input",
        Kind::Incomplete => "gives up on this input, which it should decide",
        Kind::Slow => "is far slower than the other solvers on this input",
    };
    let when = match (finding.rank(), finding.tier) {
        (Rank::PlainWrongResult | Rank::PlainCrash, _) => " It does so with default options.",
        (_, Tier::Regular) => " The input uses regular options or tactics.",
        (_, Tier::Experimental) => " The input uses experimental options or tactics.",
        (_, Tier::None) => "",
    };
    format!("The solver {what}.{when}")
}

/// Since which release the solver has the bug, as far as `squall bisect` or a baseline has told.
fn since(finding: &Finding) -> String {
    let name = |release: &Release| match release.version.is_empty() {
        true => without_folders(&release.target),
        false => release.version.clone(),
    };
    let mut decided = Vec::from_iter(&finding.releases);
    decided.retain(|release| release.result != ReleaseResult::Undecided);
    let fails = |release: &&Release| release.result == ReleaseResult::Fails;
    // A bug may come and go, and its latest stretch is the one that matters.
    let Some(last) = decided.iter().rposition(fails) else {
        return match finding.novelty() {
            _ if !decided.is_empty() => "none of the releases that were tried has it".into(),
            _ if finding.commit.is_some() => String::new(),
            Some(BaselineStatus::New) => "after the baseline".into(),
            Some(BaselineStatus::Old) => "the baseline or earlier".into(),
            _ => "not known; squall bisect finds out".into(),
        };
    };
    let mut text = match decided[..last].iter().rposition(|release| !fails(release)) {
        Some(good) => format!(
            "{} ({} passes)",
            name(decided[good + 1]),
            name(decided[good])
        ),
        None => format!("{} or earlier", name(decided[0])),
    };
    text.extend(
        decided
            .get(last + 1)
            .map(|fixed| format!("; gone in {}", name(fixed))),
    );
    text
}

fn reproducers(finding: &Finding) -> Vec<Block> {
    let mut blocks =
        Vec::from_iter((!finding.reproducers.is_empty()).then_some(Block::Heading("Reproducers")));
    for run in &finding.reproducers {
        let label = match run.reproduces {
            Some(true) => "Reproduces",
            Some(false) => "Does not reproduce",
            None => "Not run yet",
        };
        let outcome = if run.outcome.is_empty() {
            String::new()
        } else {
            format!(" ({})", run.outcome)
        };
        // An older record has only the commands as they ran.
        let lines = if run.usage.is_empty() {
            &run.commands
        } else {
            &run.usage
        };
        blocks.extend([
            facts([(label, &(run.file.clone() + &outcome))]),
            Block::Quotation(lines.join("\n")),
        ]);
    }
    if finding
        .reproducers
        .iter()
        .any(|run| run.usage.concat().contains('$'))
    {
        let variables = "The variables name your build of the solver. finding.json has the commands as Squall ran them.";
        blocks.push(Block::Prose(variables.into()));
    }
    blocks
}

/// A solver's last words name its source files by their paths on the machine that built it. The witness of a ground
/// formula is empty.
fn detail(finding: &Finding) -> String {
    let detail = &finding.failure.detail;
    match finding.kind.is_death() {
        true => Vec::from_iter(detail.lines().map(without_folders)).join("\n"),
        false => detail.trim_end().trim_end_matches(" under:").into(),
    }
}

/// Leaves out the facts that are empty.
fn facts<const N: usize>(all: [(&'static str, &String); N]) -> Block {
    Block::Facts(
        all.iter()
            .map(|(label, fact)| (*label, one_line(fact)))
            .filter(|(_, fact)| !fact.is_empty())
            .collect(),
    )
}

/// Says how far the finding can be trusted.
fn basis(finding: &Finding) -> String {
    let evidence = match finding.evidence {
        Evidence::Proved => "Squall's own evaluator or checker proves the result wrong.",
        Evidence::Observed => "The failure was observed directly.",
        Evidence::Reference => "This rests on the word of a reference solver.",
        Evidence::Vote => "At least 90% of the other solvers disagree with the result.",
    };
    let alone = match finding.reproducible_alone {
        true => "It repeats in a fresh process.",
        false => {
            "It did NOT repeat in a fresh process, so it may depend on earlier calls or on timing."
        }
    };
    format!("{evidence} {alone}")
}

fn size(finding: &Finding) -> String {
    let now = finding.repro.bytes;
    let before = finding.original.bytes;
    match (finding.reduced, now < before) {
        (true, true) => format!("Squall reduced the input from {before} to {now} bytes."),
        (true, false) => format!("The input has {now} bytes; reduction gained nothing."),
        (false, true) => format!("The input is reduced in part, from {before} to {now} bytes."),
        (false, false) => format!("The input has {now} bytes, and is not reduced."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_names_the_latest_stretch_of_failing_releases() {
        for (results, expected) in [
            ("", "not known; squall bisect finds out"),
            ("pp", "none of the releases that were tried has it"),
            ("ff", "0 or earlier"),
            ("puff", "2 (0 passes)"),
            ("fpfup", "2 (1 passes); gone in 4"),
        ] {
            let release = |(version, letter): (usize, char)| Release {
                version: version.to_string(),
                result: match letter {
                    'f' => ReleaseResult::Fails,
                    'p' => ReleaseResult::Passes,
                    _ => ReleaseResult::Undecided,
                },
                ..Release::unusable("", String::new())
            };
            let finding = Finding {
                releases: results.chars().enumerate().map(release).collect(),
                ..Finding::example("crash: x")
            };
            assert_eq!(since(&finding), expected);
        }
    }
}
