//! Writes the status line and the closing summary of `squall perf`.

use super::terminal::clock;
use crate::perf::Record;

/// How many constructs the summary lists.
const MAX_CONSTRUCTS: usize = 8;

pub fn line(record: &Record) -> String {
    let scale = record.comparison.scale;
    let widest = record.inputs.first().map_or(0.0, |input| input.margin);
    format!(
        "{}  {} tests, {} unscored, {} over the limit; margin {}, widest {}\n",
        clock(record.elapsed_s),
        record.tests,
        record.unscored,
        record.over_limit,
        scale.show(record.margin),
        scale.show(widest)
    )
}

/// The constructs that most often made the target slower, and the last status line.
pub fn summary(record: &Record) -> String {
    let rows = record
        .ranking
        .iter()
        .take(MAX_CONSTRUCTS)
        .filter(|rank| rank.arm.wins > 0)
        .map(|rank| {
            let [low, mean, high] = [rank.low, rank.mean, rank.high].map(|chance| 100.0 * chance);
            format!(
                "{:<22}{:>6}{:>8}{mean:>7.0}%  {low:.0}% to {high:.0}%\n",
                rank.construct, rank.arm.wins, rank.arm.losses
            )
        });
    let heading = format!(
        "{:<22}{:>6}{:>8}{:>8}  90% interval\n",
        "construct", "wins", "losses", "chance"
    );
    let waiting = match record.unconfirmed.len() {
        0 => String::new(),
        count => format!(
            "{count} input(s) seemed slow and wait to be confirmed; the next run begins with them.\n"
        ),
    };
    format!(
        "{heading}{}\n{}{waiting}",
        String::from_iter(rows),
        line(record)
    )
}
