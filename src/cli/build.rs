use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, value_parser};
use lexassoc_build::{Built, Corpus, LongParagraphs, Options};

use super::flags::{ReadFlags, ResourceFlags, TokenFlags, choice};
use super::messages::{learn_flags, progress_bar, tell};
use super::print;
use crate::{BuildInfo, summary};

/// Count a corpus into a model
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc build corpus/ -o model
  lexassoc build news.jsonl -o model --index --fields date,agency
  zcat news.txt.gz | lexassoc build - -o model --memory 4G --no-counts")]
pub(super) struct BuildCommand {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The model's folder
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Print the model's figures as JSON
    #[arg(long)]
    json: bool,
    /// Print no progress and no summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    flags: BuildFlags,
}

// `lexassoc-dask` has the same flags.
#[allow(missing_docs, reason = "clap would show the text as the command's")]
#[derive(Debug, Parser)]
pub struct BuildFlags {
    /// A word is known when this many paragraphs hold it [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    min_count: Option<u64>,
    /// A pair is scored when this many paragraphs hold it [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    min_pair_count: Option<u64>,
    /// Keep only the N most frequent words
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_words: Option<u32>,
    /// Leave out the counts: faster and smaller, but only PNPMI, and no merging
    #[arg(long)]
    no_counts: bool,
    /// Keep the text too, for phrases, collocates, concordances, trends and better vectors
    #[arg(long)]
    index: bool,
    /// Keep these JSON fields or table columns in the index, with commas between
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    fields: Vec<String>,
    /// What to do with a paragraph of more than 20,000 distinct words
    #[arg(long, value_name = "HOW", default_value_t, value_parser = choice::<LongParagraphs>(LongParagraphs::NAMES))]
    long_paragraphs: LongParagraphs,
    /// Replace the model that is at the output
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    tokens: TokenFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl BuildFlags {
    /// Parses flags that another program has been given. From here on, messages name these flags.
    pub fn parse_alone(flags: Vec<OsString>) -> Result<Self, String> {
        learn_flags(&Self::command());
        Self::try_parse_from([OsString::new()].into_iter().chain(flags))
            .map_err(|error| super::program::cause_of_usage(&error))
    }

    /// The library's settings for these flags.
    pub fn options(&self) -> crate::Result<Options> {
        let mut options = self.tokens.options(&self.read)?;
        let thresholds = &mut options.thresholds;
        thresholds.min_count = self.min_count.unwrap_or(thresholds.min_count);
        thresholds.min_pair_count = self.min_pair_count.unwrap_or(thresholds.min_pair_count);
        thresholds.max_words = self.max_words.or(thresholds.max_words);
        options.no_counts |= self.no_counts;
        options.index = self.index;
        options.read.fields.clone_from(&self.fields);
        options.long_paragraphs = self.long_paragraphs;
        options.resources = self.resources.resources();
        options.force = self.force;
        Ok(options)
    }
}

impl BuildCommand {
    pub fn run(self) -> Result<()> {
        let (start, options) = (Instant::now(), self.flags.options()?);
        let built = lexassoc_build::build(
            Corpus::Paths(self.inputs),
            &self.output,
            &options,
            &progress_bar(self.quiet),
        )?;
        announce(&built, &self.output, start, self.quiet, self.json);
        Ok(())
    }
}

/// The model is published, so the exit status is 0 even if nobody can be told.
pub(super) fn announce(built: &Built, output: &Path, start: Instant, quiet: bool, json: bool) {
    if !quiet {
        tell(summary(built, output, start.elapsed()));
    }
    if json && let Err(error) = print::json([BuildInfo::of(built)]) {
        tell(format_args!("warning: the model is written, but {error}"));
    }
}
