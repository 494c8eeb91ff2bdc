//! A build's progress on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lexassoc_build::{Progress, Unit};

/// One bar on standard error that shows each stage in turn. Away from a terminal it prints only
/// the build's notes.
#[derive(Debug, Clone)]
pub struct TerminalProgress {
    bar: ProgressBar,
    tell: fn(&str),
}

impl TerminalProgress {
    /// The same, with `tell` to print the notes.
    pub fn telling(tell: fn(&str)) -> Self {
        Self { bar: ProgressBar::no_length().with_finish(ProgressFinish::AndClear), tell }
    }
}

impl Default for TerminalProgress {
    fn default() -> Self {
        Self::telling(write_line)
    }
}

impl Progress for TerminalProgress {
    fn stage(&self, name: &str, total: Option<u64>, unit: Unit) {
        let rate = match unit {
            Unit::Bytes => "{binary_bytes_per_sec}",
            Unit::Words => "{rate} words/s",
            _ => "{rate} pairs/s",
        };
        let template = match total {
            Some(0) => "{msg}".into(),
            Some(_) => format!("{{msg:28}} {{bar:24}} {{percent:>3}}%  {rate}, {{eta}} left"),
            None => format!("{{msg:28}} {{binary_bytes}}, {rate}"),
        };
        let style = ProgressStyle::with_template(&template).expect("the templates are valid");
        self.bar.set_style(style.with_key(
            "rate",
            |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = write!(out, "{:.1}M", state.per_sec() / 1e6);
            },
        ));
        self.bar.reset();
        self.bar.set_length(total.unwrap_or(u64::MAX));
        self.bar.set_message(name.to_owned());
    }

    fn advance(&self, amount: u64) {
        self.bar.inc(amount);
    }

    fn note(&self, message: &str) {
        self.bar.suspend(|| (self.tell)(message));
    }
}

/// Writes a line to standard error. Unlike `eprintln!` it does not panic if that is closed.
pub(crate) fn write_line(message: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{}", lexassoc_files::printable(message));
}
