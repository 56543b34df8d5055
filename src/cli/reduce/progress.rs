//! Shows how a reduction is doing: one line redrawn on a terminal, and anywhere else a line for each gain.

use crate::triage::reduce::Reduction;
use console::Term;
use std::time::Instant;

pub struct Progress {
    terminal: Term,
    started: Instant,
    original_bytes: usize,
    shown_bytes: usize,
}

impl Progress {
    pub fn new(started: Instant, original_bytes: usize) -> Progress {
        Progress {
            terminal: Term::stderr(),
            started,
            original_bytes,
            shown_bytes: original_bytes,
        }
    }

    pub fn figures<P>(&self, reduction: &Reduction<P>) -> String {
        let before = self.original_bytes;
        let now = reduction.best.text.len();
        let share = 100.0 * now as f64 / before.max(1) as f64;
        let seconds = self.started.elapsed().as_secs_f64();
        format!(
            "{now} of {before} bytes ({share:.1}%), after {} tests in {seconds:.1} s",
            reduction.tests
        )
    }

    pub fn show<P>(&mut self, reduction: &Reduction<P>) {
        let line = format!("{}: {}", reduction.pass, self.figures(reduction));
        let bytes = reduction.best.text.len();
        if self.terminal.is_term() {
            self.clear();
            let columns = usize::from(self.terminal.size().1).saturating_sub(1);
            let _ = self
                .terminal
                .write_str(&console::truncate_str(&line, columns, "…"));
        } else if std::mem::replace(&mut self.shown_bytes, bytes) > bytes {
            let _ = self.terminal.write_line(&line);
        }
    }

    pub fn clear(&self) {
        if self.terminal.is_term() {
            let _ = self.terminal.clear_line();
        }
    }
}
