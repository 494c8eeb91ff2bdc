//! Messages on standard error. The libraries name a setting as `` `min_count` ``; here it becomes
//! `--min-count`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::OnceLock;

use lexassoc_files::Monitor;

use crate::TerminalProgress;
use crate::progress::write_line;

static FLAGS: OnceLock<BTreeSet<String>> = OnceLock::new();

/// Notes the long flags of the running program.
pub(super) fn learn_flags(program: &clap::Command) {
    let commands = program.get_subcommands().chain([program]);
    let flags = commands.flat_map(clap::Command::get_arguments).filter_map(clap::Arg::get_long);
    FLAGS.get_or_init(|| flags.map(String::from).collect());
}

/// A library's message, with each setting that is a flag of this program spelt as that flag.
pub fn as_flags(message: &str) -> String {
    let (mut shown, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once('`') {
        shown += before;
        let flag = after.split_once('`').and_then(|(setting, after)| Some((flag(setting)?, after)));
        let (flag, after) = flag.unwrap_or(("`".into(), after));
        shown += &flag;
        rest = after;
    }
    shown + rest
}

fn flag(setting: &str) -> Option<String> {
    let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
    let name = FLAGS.get()?.get(&name.replace('_', "-"))?;
    // Quotation marks stay where a shell would need them.
    let bare = value.trim_matches('"');
    let is_plain = bare.chars().all(|c| c.is_alphanumeric() || ",.:/_-".contains(c));
    Some(format!("--{name} {}", if is_plain { bare } else { value }).trim_end().into())
}

/// Writes a line to standard error.
pub fn tell(message: impl Display) {
    write_line(&as_flags(&message.to_string()));
}

/// A monitor with a progress bar, unless the command is `quiet`.
pub(super) fn progress_bar(quiet: bool) -> Monitor {
    if quiet {
        Monitor::default()
    } else {
        Monitor::new(TerminalProgress::telling(|note| tell(note)))
    }
}

/// A monitor that prints only notes, for work whose results go to the terminal meanwhile.
pub(super) fn notes() -> Monitor {
    Monitor::of_notes(|note| tell(note))
}
