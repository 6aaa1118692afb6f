//! Standard output for results; standard error for progress and warnings.

use crate::error::{Error, Result};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use serde::Serialize;
use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

/// Prints `value` as JSON, or else its text. A reader that has gone away is no failure.
pub(super) fn print<T: Serialize>(json: bool, value: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
    let failed = |source| Error::Write { path: "standard output".into(), source };
    let text =
        if json { serde_json::to_string_pretty(value).map_err(|error| failed(error.into()))? } else { text(value) };
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(failed(error)),
        _ => Ok(()),
    }
}

pub(super) fn note(label: &str, message: impl std::fmt::Display) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(std::io::stderr(), "{label}: {message}");
}

pub(super) fn warn(message: impl std::fmt::Display) {
    note("warning", message);
}

/// A bar that appears on a terminal once the work has taken half a second, and clears itself. Where there is no terminal, a
/// line now and then takes its place.
pub(super) struct Progress {
    bar: ProgressBar,
    shown: bool,
    next_line: Duration,
    /// When the share last fell back, as it does at each run of a benchmark.
    restarted: Duration,
}

impl Progress {
    const LENGTH: u64 = 10_000;
    const FIRST_LINE: Duration = Duration::from_secs(5);
    const LONGEST_SILENCE: Duration = Duration::from_secs(30);

    pub(super) fn new(label: String) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left");
        let bar = ProgressBar::with_draw_target(Some(Self::LENGTH), ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(label)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, shown: false, next_line: Self::FIRST_LINE, restarted: Duration::ZERO }
    }

    /// Where there is no terminal, each new label is a line.
    pub(super) fn relabel(&mut self, label: String) {
        if label != self.bar.message() && !std::io::stderr().is_terminal() {
            note("progress", &label);
        }
        self.bar.set_message(label);
    }

    pub(super) fn set(&mut self, share: f64) {
        if !self.shown && self.bar.elapsed() > Duration::from_millis(500) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.shown = true;
        }
        let (position, elapsed) = ((share * Self::LENGTH as f64) as u64, self.bar.elapsed());
        if position < self.bar.position() {
            self.restarted = elapsed;
        }
        self.bar.set_position(position);
        if elapsed >= self.next_line && !std::io::stderr().is_terminal() {
            self.next_line = elapsed + elapsed.min(Self::LONGEST_SILENCE);
            let (label, spent) = (self.bar.message(), (elapsed - self.restarted).as_secs_f64());
            let left = if share > 0.0 && spent >= 1.0 {
                format!(", about {} left", about(spent * (1.0 - share) / share))
            } else {
                String::new()
            };
            note("progress", format!("{label}: {:.0}% after {}{left}", 100.0 * share, about(spent)));
        }
    }
}

/// A wall time, roughly.
pub(super) fn about(seconds: f64) -> String {
    HumanDuration(Duration::from_secs_f64(seconds.clamp(1.0, 1e15))).to_string()
}

/// Rows of cells, with each column as wide as its widest.
pub(super) fn columns(rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>) -> String {
    let mut table = tabwriter::TabWriter::new(Vec::new()).minwidth(0).padding(2);
    for row in rows {
        // Writing to memory cannot fail.
        let _ = writeln!(table, "{}", row.into_iter().map(|cell| cell.as_ref().replace(['\t', '\n'], " ")).join("\t"));
    }
    let bytes = table.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().map(|line| line.trim_end().to_owned() + "\n").collect()
}

/// The same, for a label and its text in each row.
pub(super) fn labelled(rows: &[(impl AsRef<str>, String)]) -> String {
    columns(rows.iter().map(|(label, text)| [label.as_ref(), text]))
}

/// The same, under a header.
pub(super) fn headed(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    columns([header.iter().map(|title| (*title).to_owned()).collect()].into_iter().chain(rows))
}
