//! The command line. Each command parses its flags, calls the library, and prints.

mod build;
mod cloze;
mod cloze_train;
mod cohesion;
mod evaluate;
mod export;
mod flags;
mod info;
mod manual;
mod merge;
mod neighbors;
mod pair;
mod preview;
pub mod print;
mod report;
mod schemas;
mod stream;
mod tightness;
mod topics;

use std::ffi::OsString;

use anyhow::Result;
use clap::{Parser, Subcommand};

pub use build::{BuildFlags, summary};
pub use flags::{EncodingFlag, choice, keep_inputs};
pub use info::Info;
pub use merge::MergeFlags;
pub use schemas::{schema, schemas};

pub use crate::progress::tell;

/// Word association from large corpora: count which words share a paragraph, then ask.
#[derive(Debug, Parser)]
#[command(name = "lexassoc", bin_name = "lexassoc", version, max_term_width = 100)]
#[command(
    after_help = "Example:\n  lexassoc build corpus/ -o model\n  lexassoc neighbors model coffee"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Build(build::Build),
    Preview(preview::Preview),
    Merge(merge::Merge),
    Info(info::Show),
    Verify(info::Verify),
    Pair(pair::Pair),
    #[command(alias = "neighbours")]
    Neighbors(neighbors::Neighbors),
    Cohesion(cohesion::Cohesion),
    Tightness(tightness::Tightness),
    Topics(topics::Topics),
    Cloze(cloze::Cloze),
    ClozeTrain(cloze_train::ClozeTrain),
    Evaluate(evaluate::Evaluate),
    Export(export::Export),
    Report(report::Report),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Build(command) => command.run(),
            Self::Preview(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Pair(command) => command.run(),
            Self::Neighbors(command) => command.run(),
            Self::Cohesion(command) => command.run(),
            Self::Tightness(command) => command.run(),
            Self::Topics(command) => command.run(),
            Self::Cloze(command) => command.run(),
            Self::ClozeTrain(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}

/// Runs the command in `arguments`, the first of which is the program's name, and returns its exit
/// status: 0 on success, 2 on wrong usage, 1 on any other failure.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let _failpoints = lexassoc_build::failpoints_from_environment();
    parse_and_run(arguments, |cli: Cli| cli.command.run())
}

/// The same for any program of ours.
pub fn parse_and_run<C: Parser>(
    arguments: impl IntoIterator<Item = OsString>,
    command: impl FnOnce(C) -> Result<()>,
) -> u8 {
    // Past `ulimit -f` a write should fail with its path, and not kill the process.
    let _ = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
    );
    let error = match C::try_parse_from(arguments).map(command) {
        Ok(Ok(())) => return 0,
        Ok(Err(error)) => error,
        Err(usage) => {
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    if error.is::<print::Closed>() {
        return 0;
    }
    tell(format_args!("error: {error}"));
    1
}
