//! Progress on standard error: a bar on a terminal, and elsewhere a line now and then.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use lexassoc::cli::tell;

const LINE_EVERY: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Progress {
    /// Show no progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

impl Progress {
    pub fn note(self, message: impl std::fmt::Display) {
        if !self.quiet {
            tell(message);
        }
    }

    /// Starts a task of `total` steps.
    pub fn task(self, name: impl Into<String>, total: usize) -> Task {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style =
            ProgressStyle::with_template("{prefix} {bar:24} {percent:>3}%, {eta} left{msg}");
        let bar = bar.with_style(style.expect("the template is valid")).with_prefix(name.into());
        bar.set_length(total as u64);
        let last_line = (bar.is_hidden() && !self.quiet).then(|| Instant::now().into());
        Task { bar: bar.with_finish(ProgressFinish::AndClear), last_line }
    }
}

#[derive(Debug)]
pub struct Task {
    bar: ProgressBar,
    last_line: Option<Mutex<Instant>>,
}

impl Task {
    /// Counts steps that an earlier run took, and that say nothing of the time left.
    pub fn skip(&self, steps: usize) {
        self.bar.set_position(steps as u64);
        self.bar.reset_eta();
    }

    pub fn advance(&self, steps: usize) {
        self.reach(self.bar.position() + steps as u64, self.bar.length().unwrap_or(0));
    }

    pub fn reach(&self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        let last = self.last_line.as_ref().and_then(|last| last.lock().ok());
        if let Some(mut last) = last.filter(|last| last.elapsed() > LINE_EVERY) {
            *last = Instant::now();
            let (name, left) = (self.bar.prefix(), HumanDuration(self.bar.eta()));
            let percent = 100 * done / total.max(1);
            tell(format_args!("{name}: {percent}%, {left} left{}", self.bar.message()));
        }
    }

    /// What to show after the time left.
    pub fn detail(&self, text: std::fmt::Arguments) {
        self.bar.set_message(format!(", {text}"));
    }
}
