use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, Parser, value_parser};
use lexassoc_build::corpus::Report;
use lexassoc_build::{Built, Corpus, LongParagraphs, Options};
use lexassoc_model::format::manifest::Thresholds;
use lexassoc_model::text::MAX_TOKEN_BYTES;

use super::flags::{ReadFlags, ResourceFlags, TokenFlags, choice, interruptible};
use super::info::Info;
use super::print::{self, count};
use crate::progress::tell;

/// Count a corpus into a model
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc build corpus/ -o model
  zcat news.txt.gz | lexassoc build - -o model --memory 4G --no-counts")]
pub(super) struct Build {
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

// The Python package parses its keyword arguments with this too.
#[allow(missing_docs, reason = "clap would show the text as the command's")]
#[derive(Debug, Parser)]
pub struct BuildFlags {
    /// A word is known when this many paragraphs hold it
    #[arg(long, value_name = "N", default_value_t = Thresholds::default().min_count, value_parser = value_parser!(u64).range(1..))]
    min_count: u64,
    /// A pair is scored when this many paragraphs hold it
    #[arg(long, value_name = "N", default_value_t = Thresholds::default().min_pair_count, value_parser = value_parser!(u64).range(1..))]
    min_pair_count: u64,
    /// Keep only the N most frequent words
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_words: Option<u32>,
    /// Leave out the counts: faster and smaller, but only PNPMI, and no merging
    #[arg(long)]
    no_counts: bool,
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
    /// The library's settings for these flags.
    pub fn options(&self) -> crate::Result<Options> {
        let Self {
            min_count, min_pair_count, max_words, no_counts, long_paragraphs, force, ..
        } = *self;
        Ok(Options {
            tokeniser: self.tokens.settings()?,
            context: self.tokens.context,
            thresholds: Thresholds { min_count, min_pair_count, max_words },
            no_counts,
            long_paragraphs,
            read: self.read.options(),
            resources: self.resources.resources(),
            force,
        })
    }
}

impl Build {
    pub fn run(self) -> Result<()> {
        let (start, options) = (Instant::now(), self.flags.options()?);
        let built = lexassoc_build::build(
            Corpus::Paths(self.inputs),
            &self.output,
            &options,
            &interruptible(self.quiet)?,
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
    if json && let Err(error) = print::json([Info::of(&built.manifest)]) {
        tell(format_args!("warning: the model is written, but {error}"));
    }
}

/// What a user is told at the end of a build.
pub fn summary(built: &Built, output: &Path, elapsed: Duration) -> String {
    let info = Info::of(&built.manifest);
    let mut lines = findings(&built.report);
    lines.push(format!(
        "Built {} in {:.1} s: {} {}s, {} tokens, {} words, {} positive pairs, {}",
        output.display(),
        elapsed.as_secs_f64(),
        count(info.totals.paragraphs),
        info.context.to_string().split(':').next().unwrap_or_default(),
        count(info.totals.tokens),
        count(info.totals.words),
        count(info.totals.positive_pairs),
        bytesize::ByteSize(info.bytes),
    ));
    if info.totals.positive_pairs == 0 {
        lines.push(
            "No pair is positive. Add text, or lower --min-count and --min-pair-count".into(),
        );
    }
    lines.join("\n")
}

/// What reading a corpus found, a line each.
pub(super) fn findings(report: &Report) -> Vec<String> {
    const LISTED: usize = 50;
    let files = |n: u64| format!("{} file{}", count(n), if n == 1 { "" } else { "s" });
    let mut lines: Vec<_> =
        report.formats.iter().map(|(format, &n)| format!("Read {}: {format}", files(n))).collect();
    lines.extend(
        report
            .skipped
            .iter()
            .take(LISTED)
            .map(|s| format!("Skipped {}: {}", s.path.display(), s.reason)),
    );
    let others = report.other_documents.iter().map(|(kind, &n)| format!("{} {kind}", count(n)));
    let others = format!(
        "Gigaword documents left out: {} (see --doc-types)",
        others.collect::<Vec<_>>().join(", ")
    );
    lines.extend((!report.other_documents.is_empty()).then_some(others));
    for (n, what) in [
        (
            report.skipped.len().saturating_sub(LISTED) as u64,
            "More files skipped, which `lexassoc preview` lists",
        ),
        (report.long_paragraphs, "Long paragraphs split or skipped"),
        (report.overlong_tokens, &format!("Tokens of over {MAX_TOKEN_BYTES} bytes dropped")),
        (report.replaced_sequences, "Invalid byte sequences read as spaces"),
    ] {
        lines.extend((n > 0).then(|| format!("{what}: {}", count(n))));
    }
    lines
}
