use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Args, value_parser};
use lexassoc_build::MergeOptions;

use super::build::announce;
use super::flags::ResourceFlags;
use super::messages::progress_bar;

/// Join models as if built from all their text, or apply new thresholds
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc merge january february -o winter
  lexassoc merge model -o stricter --min-count 20")]
pub(super) struct MergeCommand {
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
    /// Leave the index out of the new model
    #[arg(long)]
    no_index: bool,
    /// Replace the model that is at the output, which may be one of the inputs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl MergeCommand {
    pub fn run(self) -> Result<()> {
        let (start, mut options) = (Instant::now(), MergeOptions::default());
        options.min_count = self.min_count;
        options.min_pair_count = self.min_pair_count;
        options.max_words = self.max_words;
        options.no_counts = self.no_counts;
        options.no_index = self.no_index;
        options.force = self.force;
        options.resources = self.resources.resources();
        let manifest =
            crate::merge(&self.models, &self.output, &options, &progress_bar(self.quiet))?;
        announce(&manifest.into(), &self.output, start, self.quiet, self.json);
        Ok(())
    }
}
