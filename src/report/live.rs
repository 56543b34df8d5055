//! Shows a campaign's status on standard error while it runs.

use super::terminal::{clock, headline, overview};
use crate::campaign::Stats;
use crate::triage::Finding;
use console::Term;

/// How many findings the panel shows.
const MAX_FINDINGS: usize = 6;

/// Redraws a panel on a terminal; anywhere else, prints a plain line now and then.
pub struct Status {
    terminal: Term,
    /// Lines of the panel that are on the screen.
    lines_drawn: usize,
    updates: u64,
}

impl Status {
    pub fn new() -> Status {
        Status {
            terminal: Term::stderr(),
            lines_drawn: 0,
            updates: 0,
        }
    }

    pub fn show(&mut self, stats: &Stats, findings: &[Finding]) {
        self.updates += 1;
        if !self.terminal.is_term() {
            // Updates come every second. Lines are frequent at first, then rare enough for the log of a long run.
            let interval = if self.updates <= 300 { 10 } else { 60 };
            if self.updates == 2 || self.updates.is_multiple_of(interval) {
                let _ = self.terminal.write_line(&line(stats));
            }
            return;
        }
        let latest = findings
            .iter()
            .take(MAX_FINDINGS)
            .map(|finding| format!("  {}\n", headline(finding)));
        let panel = overview(stats) + &latest.collect::<String>();
        let (rows, columns) = self.terminal.size();
        // A line that wraps or scrolls away could not be cleared.
        let fit = |line| console::truncate_str(line, usize::from(columns).saturating_sub(1), "…");
        let lines: Vec<_> = panel
            .lines()
            .take(usize::from(rows).saturating_sub(1))
            .map(fit)
            .collect();
        self.clear();
        let _ = self.terminal.write_line(&lines.join("\n"));
        self.lines_drawn = lines.len();
    }

    pub fn clear(&mut self) {
        if self.lines_drawn > 0 {
            let _ = self
                .terminal
                .clear_last_lines(std::mem::take(&mut self.lines_drawn));
        }
    }
}

fn line(stats: &Stats) -> String {
    let Stats {
        edges,
        corpus,
        findings,
        counts,
        ..
    } = stats;
    let time = clock(stats.elapsed_s);
    let edges = if stats.edges_total == 0 {
        "blind".into()
    } else {
        format!("{edges} edges")
    };
    format!(
        "{time}  {} tests, {} checks, {edges}, {corpus} in corpus, {findings} findings",
        counts.tests, counts.checks
    )
}
