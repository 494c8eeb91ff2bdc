use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Args, Parser, value_parser};
use lexassoc_build::{Built, MergeOptions};

use super::build::announce;
use super::flags::{ResourceFlags, interruptible};

/// Join models into the one that a build over all their text would give, or apply new thresholds
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc merge january february -o winter
  lexassoc merge model -o stricter --min-count 20")]
pub(super) struct Merge {
    /// Models with counts
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// The new model's folder
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Print the new model's figures as JSON
    #[arg(long)]
    json: bool,
    /// Print no progress and no summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    flags: MergeFlags,
}

// The Python package parses its keyword arguments with this too.
#[allow(missing_docs, reason = "clap would show the text as the command's")]
#[derive(Debug, Parser)]
pub struct MergeFlags {
    /// A word is known when this many paragraphs hold it [default: the models']
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    min_count: Option<u64>,
    /// A pair is scored when this many paragraphs hold it [default: the models']
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    min_pair_count: Option<u64>,
    /// Keep only the N most frequent words [default: the models']
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_words: Option<u32>,
    /// Leave the counts out of the new model
    #[arg(long)]
    no_counts: bool,
    /// Replace the model that is at the output, which may be one of the inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl MergeFlags {
    /// The library's settings for these flags.
    pub fn options(&self) -> MergeOptions {
        let Self { min_count, min_pair_count, max_words, no_counts, force, ref resources } = *self;
        MergeOptions {
            min_count,
            min_pair_count,
            max_words,
            no_counts,
            force,
            resources: resources.resources(),
        }
    }
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let manifest = lexassoc_build::merge(
            &self.models,
            &self.output,
            &self.flags.options(),
            &interruptible(self.quiet)?,
        )?;
        announce(
            &Built { manifest, report: Default::default() },
            &self.output,
            start,
            self.quiet,
            self.json,
        );
        Ok(())
    }
}
