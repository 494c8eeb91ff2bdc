//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lexassoc_build::corpus::{Format, Paragraphs, ReadOptions};
use lexassoc_build::{Monitor, Resources};
use lexassoc_model::format::manifest::Context;
use lexassoc_model::text::{Split, StopWords, TokeniserSettings};
use lexassoc_model::{Measure, MeasureKind, Model};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::cloze::Lexicon;
use crate::files::TextFile;
use crate::{TerminalProgress, TextScorer};

/// A parser for one of `names`, which help and completions then list.
pub fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

/// `4G` is 4 × 1024³ bytes, as it is for `sort` and Docker.
fn size(text: &str) -> Result<u64, String> {
    let binary = text.ends_with(['K', 'M', 'G', 'T', 'k', 'm', 'g', 't']);
    let size = format!("{text}{}", if binary { "iB" } else { "" }).parse::<bytesize::ByteSize>();
    size.map(|size| size.0).map_err(|_| "expected a size such as 512M or 4G".into())
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Resources")]
pub(super) struct ResourceFlags {
    /// The most memory to use, from 32M [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The folder for temporary files [default: beside the output]
    #[arg(long, value_name = "DIR")]
    tmp: Option<PathBuf>,
    /// Go on even if the disk seems far too small
    #[arg(long)]
    no_disk_check: bool,
}

impl ResourceFlags {
    pub fn resources(&self) -> Resources {
        let Self { memory, threads, ref tmp, no_disk_check } = *self;
        Resources { memory, threads: threads.map(usize::from), tmp: tmp.clone(), no_disk_check }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct ReadFlags {
    /// The format of every file [default: found for each]
    #[arg(long, value_parser = choice::<Format>(Format::NAMES))]
    format: Option<Format>,
    /// How plain text marks paragraphs [default: found for each file]
    #[arg(long, value_name = "HOW", value_parser = choice::<Paragraphs>(Paragraphs::NAMES))]
    paragraphs: Option<Paragraphs>,
    /// Gigaword document types, with commas between, or "all" [default: story]
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    doc_types: Vec<String>,
    /// The JSON field or Parquet column with the text [default: text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The CoNLL-U or vertical column: form, lemma or its number [default: form]
    #[arg(long)]
    column: Option<String>,
    /// In folders, read only files that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// The encoding of files without a byte-order mark [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// Read invalid bytes as spaces, and go on
    #[arg(long)]
    replace_invalid: bool,
}

impl ReadFlags {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            paragraphs: self.paragraphs,
            doc_types: self.doc_types.clone(),
            text_field: self.text_field.clone(),
            column: self.column.clone(),
            include: self.include.clone(),
            encoding: self.encoding.clone(),
            replace_invalid: self.replace_invalid,
        }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Words and contexts")]
pub(super) struct TokenFlags {
    /// The unit to count: paragraph, sentence, document, or block:N of N tokens
    #[arg(long, value_name = "UNIT", default_value_t)]
    pub context: Context,
    /// Keep capitals
    #[arg(long)]
    keep_case: bool,
    /// Split on white space only, for text that is already tokenised
    #[arg(long, alias = "whitespace")]
    split_whitespace: bool,
    /// Drop English stop words
    #[arg(long)]
    drop_stopwords: bool,
    /// Drop the words in this file
    #[arg(long, value_name = "FILE")]
    stopwords: Option<PathBuf>,
}

impl TokenFlags {
    pub fn settings(&self) -> crate::Result<TokeniserSettings> {
        let split = if self.split_whitespace { Split::Whitespace } else { Split::Words };
        let stop_words = match &self.stopwords {
            Some(path) => TextFile::from(path).stop_words(split)?,
            None if self.drop_stopwords => StopWords::english(split),
            None => StopWords::default(),
        };
        Ok(TokeniserSettings {
            split,
            keep_case: self.keep_case,
            stop_words: stop_words.to_sorted_vec(),
        })
    }
}

#[derive(Debug, Args)]
pub(super) struct MeasureFlags {
    /// pnpmi, npmi, pmi, ppmi, g2, t-score, logdice or conditional
    #[arg(long, value_name = "NAME", default_value_t)]
    measure: MeasureKind,
    /// For ppmi: the exponent on the second word's count, usually 0.75
    #[arg(long, value_name = "ALPHA", default_value_t = 1.0)]
    smoothing: f64,
    /// For ppmi: subtract ln K
    #[arg(long, value_name = "K", default_value_t = 1.0)]
    shift: f64,
}

impl MeasureFlags {
    pub fn measure(&self, model: &Model) -> Result<Measure> {
        Ok(model.measure(self.measure, self.smoothing, self.shift)?)
    }
}

#[derive(Debug, Args)]
#[allow(missing_docs, reason = "clap would take it for the description of the command")]
pub struct EncodingFlag {
    /// The encoding of files without a byte-order mark [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
}

impl EncodingFlag {
    /// The file at `path`, in this encoding.
    pub fn file(&self, path: &Path) -> TextFile {
        TextFile { path: path.into(), encoding: self.encoding.clone() }
    }
}

#[derive(Debug, Args)]
pub(super) struct StopFlag {
    /// A stop list to use in place of the English one; an empty file keeps every word
    #[arg(long, value_name = "FILE")]
    pub stopwords: Option<PathBuf>,
}

impl StopFlag {
    /// A maker of scorers, one for each thread.
    pub fn scorers<'a>(
        &self,
        model: &'a Model,
        encoding: Option<&str>,
    ) -> Result<impl Fn() -> TextScorer<'a> + use<'a>> {
        let split = model.tokeniser().settings().split;
        let stop_words = match &self.stopwords {
            Some(path) => TextFile { path: path.clone(), encoding: encoding.map(Into::into) }
                .stop_words(split)?,
            None => StopWords::english(split),
        };
        Ok(move || TextScorer::with_stop_words(model, stop_words.clone()))
    }
}

#[derive(Debug, Args)]
pub(super) struct LexiconFlag {
    /// A sentiment lexicon in place of VADER: its format, a word and a value a line, or MPQA's .tff
    #[arg(long, value_name = "FILE")]
    pub lexicon: Option<PathBuf>,
}

impl LexiconFlag {
    pub fn lexicon(&self, encoding: &EncodingFlag) -> crate::Result<Lexicon> {
        self.lexicon
            .as_ref()
            .map_or_else(|| Ok(Lexicon::vader()), |path| Lexicon::read(&encoding.file(path)))
    }
}

/// Fails if writing `output` would destroy the model or another of the command's `inputs`.
pub(super) fn check_output<'a>(
    output: &Path,
    model: &Model,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    keep_inputs(output, model.files().chain(inputs.into_iter().cloned()))
}

/// Refuses an output that is one of `inputs`.
pub fn keep_inputs(output: &Path, mut inputs: impl Iterator<Item = PathBuf>) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        anyhow::bail!(
            "{} is an input of this command, and would be lost. Choose another output",
            output.display()
        );
    }
    Ok(())
}

/// A monitor that shows progress, and cancels on Ctrl-C. A second Ctrl-C ends the process at once.
pub(super) fn interruptible(quiet: bool) -> Result<Monitor> {
    let monitor =
        if quiet { Monitor::default() } else { Monitor::new(TerminalProgress::default()) };
    signal_hook::flag::register_conditional_default(SIGINT, monitor.cancel_flag().clone())?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, monitor.cancel_flag().clone())?;
    }
    Ok(monitor)
}
