//! Shows a campaign's status on standard error while it runs.

use super::terminal::{clock, headline, overview};
use crate::base::Kind;
use crate::campaign::Stats;
use crate::triage::Finding;
use console::Term;
use rustc_hash::FxHashSet;

/// Announces each finding once. Below those it redraws a panel on a terminal; anywhere else, it prints a line now and then.
pub struct Status {
    terminal: Term,
    /// Lines of the panel that are on the screen.
    lines_drawn: usize,
    updates: u64,
    announced: FxHashSet<Arrival>,
}

/// What stays of a finding while reduction changes its id and title: its kind, and when it was first seen.
type Arrival = (Kind, u64);

fn arrival(finding: &Finding) -> Arrival {
    (finding.kind, finding.first_seen_s.to_bits())
}

impl Status {
    /// `earlier` are the findings that the directory has from other runs.
    pub fn new(earlier: &[Finding]) -> Status {
        Status {
            terminal: Term::stderr(),
            lines_drawn: 0,
            updates: 0,
            announced: earlier.iter().map(arrival).collect(),
        }
    }

    /// Prints a line for each finding that has had none, which stays on the screen.
    pub fn announce(&mut self, findings: &[Finding]) {
        for finding in findings.iter().filter(|finding| !finding.is_old()) {
            if self.announced.insert(arrival(finding)) {
                self.clear();
                let line = format!(
                    "{}  found {}",
                    clock(finding.first_seen_s),
                    headline(finding)
                );
                let _ = self.terminal.write_line(&line);
            }
        }
    }

    pub fn show(&mut self, stats: &Stats, findings: &[Finding]) {
        self.announce(findings);
        self.updates += 1;
        if !self.terminal.is_term() {
            // Updates come every second. Lines are frequent at first, then rare enough for the log of a long run.
            let interval = if self.updates <= 300 { 10 } else { 60 };
            if self.updates == 2 || self.updates.is_multiple_of(interval) {
                let _ = self.terminal.write_line(&line(stats));
            }
            return;
        }
        let panel = overview(stats);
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
