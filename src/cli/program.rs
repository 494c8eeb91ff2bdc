//! What every program of ours does around its command.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use clap::FromArgMatches;
use lexassoc_files::disk::failpoints_from_environment;

use super::messages::{learn_flags, tell};

/// Parses `arguments` as `definition` says, runs `command`, and returns the exit status.
pub fn parse_and_run<C: FromArgMatches>(
    mut definition: clap::Command,
    arguments: impl IntoIterator<Item = OsString>,
    command: impl FnOnce(C) -> Result<()>,
) -> u8 {
    let _failpoints = failpoints_from_environment();
    lexassoc_files::clean_up_on_signals();
    // Past `ulimit -f` a write should fail with its path, and not kill the process.
    let _ =
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)));
    learn_flags(&definition);
    let matches = definition.try_get_matches_from_mut(arguments);
    match matches.and_then(|matches| C::from_arg_matches(&matches)).map(command) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) if is_closed_pipe(&error) => 0,
        Ok(Err(error)) => {
            tell(format_args!("error: {error}"));
            1
        }
        Err(usage) => {
            let _ = usage.print();
            usage.exit_code() as u8
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    use lexassoc_files::Error::Closed;
    matches!(error.downcast_ref(), Some(Closed))
        || matches!(error.downcast_ref(), Some(crate::Error::Files(Closed)))
}

/// What is wrong with some arguments, for a caller that shows no usage of ours.
pub(super) fn cause_of_usage(error: &clap::Error) -> String {
    error
        .to_string()
        .trim_start_matches("error: ")
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .trim()
        .into()
}
