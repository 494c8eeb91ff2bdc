//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lexassoc_build::{Options, Resources, parse_size};
use lexassoc_corpus::{Format, Paragraphs, ReadOptions};
use lexassoc_files::TextFile;
use lexassoc_model::text::Language;
use lexassoc_model::{Condition, Context, Measure, MeasureKind, Model, StopChoice, Subcorpus};

use super::messages::notes;
use crate::{StopList, TextScorer, WordChoices};

/// A parser for one of `names`, which help and completions then list.
pub fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Resources")]
pub(super) struct ResourceFlags {
    /// The most memory to use, from 32M [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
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
        let mut resources = Resources::default();
        resources.memory = self.memory;
        resources.threads = self.threads.map(usize::from);
        resources.tmp.clone_from(&self.tmp);
        resources.no_disk_check = self.no_disk_check;
        resources
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct ReadFlags {
    /// The format of every file [default: found for each]
    #[arg(long, value_parser = choice::<Format>(Format::NAMES))]
    format: Option<Format>,
    /// How plain text marks paragraphs [default: found for each document]
    #[arg(long, value_name = "HOW", value_parser = choice::<Paragraphs>(Paragraphs::NAMES))]
    paragraphs: Option<Paragraphs>,
    /// Gigaword document types, with commas between, or "all" [default: story]
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    doc_types: Vec<String>,
    /// The field or column with the text, by name or number [default: text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The CoNLL-U or vertical column: form, lemma or its number [default: form]
    #[arg(long)]
    column: Option<String>,
    /// In folders and archives, read only files that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Read invalid bytes as spaces, and go on
    #[arg(long)]
    replace_invalid: bool,
    /// Count a broken record, and go on
    #[arg(long)]
    skip_bad_records: bool,
    #[command(flatten)]
    pub files: FileFlags,
}

impl ReadFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.format = self.format;
        options.paragraphs = self.paragraphs;
        options.doc_types.clone_from(&self.doc_types);
        options.text_field.clone_from(&self.text_field);
        options.column.clone_from(&self.column);
        options.include.clone_from(&self.include);
        options.encoding.clone_from(&self.files.encoding);
        options.sheet.clone_from(&self.files.sheet);
        options.replace_invalid = self.replace_invalid;
        options.skip_bad_records = self.skip_bad_records;
        options
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Words and contexts")]
pub(super) struct TokenFlags {
    /// The unit to count: paragraph, sentence, document, or block:N of N tokens [default: paragraph]
    #[arg(long, value_name = "UNIT")]
    context: Option<Context>,
    /// The text's language, as en or de: sets the stop list, abbreviations, stemmer and local rules
    #[arg(long, value_name = "CODE")]
    language: Option<Language>,
    /// Pool words by their Snowball stems, English unless --language says otherwise
    #[arg(long)]
    stem: bool,
    /// Pool forms under their lemmas, from a table of form and lemma
    #[arg(long, value_name = "FILE")]
    lemmas: Option<PathBuf>,
    /// Keep hashtags, mentions and emoji as tokens
    #[arg(long)]
    social: bool,
    /// Take every setting but --index and --fields from this model, so that the new one can be merged with it
    #[arg(long, value_name = "MODEL")]
    like: Option<PathBuf>,
    /// Keep capitals
    #[arg(long)]
    keep_case: bool,
    /// Split on white space only, for text that is already tokenised
    #[arg(long, alias = "whitespace")]
    split_whitespace: bool,
    /// Drop the built-in stop words, English unless --language says otherwise
    #[arg(long)]
    drop_stopwords: bool,
    /// Drop the words in this file
    #[arg(long, value_name = "FILE")]
    stopwords: Option<PathBuf>,
}

impl TokenFlags {
    /// The default options, with these flags and those for reading.
    pub fn options(&self, read: &ReadFlags) -> crate::Result<Options> {
        let files = &read.files;
        let choices = WordChoices {
            like: self.like.clone(),
            context: self.context,
            language: self.language,
            stem: self.stem,
            lemmas: self.lemmas.as_ref().map(|path| files.list(path)),
            social: self.social,
            keep_case: self.keep_case,
            split_whitespace: self.split_whitespace,
            drop_stopwords: self.drop_stopwords,
            stopwords: self.stopwords.as_ref().map(|path| StopList::File(files.list(path))),
        };
        let mut options = choices.options(&notes())?;
        let like = std::mem::replace(&mut options.read, read.options());
        options.read.column = options.read.column.take().or(like.column);
        Ok(options)
    }
}

#[derive(Debug, Args)]
pub(super) struct MeasureFlags {
    /// pnpmi, npmi, pmi, ppmi, g2, t-score, logdice, conditional, salience, cosine or relatedness; pair takes several, with commas [default: pnpmi; salience for neighbours]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    measure: Vec<MeasureKind>,
    /// For ppmi: the exponent on the second word's count, usually 0.75
    #[arg(long, value_name = "ALPHA", default_value_t = 1.0)]
    smoothing: f64,
    /// For ppmi: subtract ln K
    #[arg(long, value_name = "K", default_value_t = 1.0)]
    shift: f64,
}

impl MeasureFlags {
    pub fn all(&self, model: &Model) -> Result<Vec<Measure>> {
        self.or(model, MeasureKind::Pnpmi)
    }

    fn or(&self, model: &Model, usual: MeasureKind) -> Result<Vec<Measure>> {
        let kinds = if self.measure.is_empty() { &[usual] } else { &self.measure[..] };
        Ok(crate::measures(model, kinds, self.smoothing, self.shift)?)
    }

    pub fn one(&self, model: &Model, usual: MeasureKind) -> Result<Measure> {
        match self.or(model, usual)?[..] {
            [measure] => Ok(measure),
            _ => anyhow::bail!("this command ranks by one measure. Give --measure one name"),
        }
    }
}

#[derive(Debug, Args)]
#[allow(missing_docs, reason = "clap would take it for the description of the command")]
pub struct FileFlags {
    /// The encoding of files without a byte-order mark [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of an .xlsx file [default: the one with the wanted columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl FileFlags {
    /// The command's main input.
    pub fn file(&self, path: &Path) -> TextFile {
        let mut file = self.list(path);
        file.sheet.clone_from(&self.sheet);
        file
    }

    /// A list that helps it, such as a stop list. `--sheet` is not meant for that.
    pub fn list(&self, path: &Path) -> TextFile {
        let mut file = TextFile::from(path);
        file.encoding.clone_from(&self.encoding);
        file.monitor = notes();
        file
    }
}

#[derive(Debug, Args)]
pub(super) struct WhereFlag {
    /// Use only the texts with this value of a field of the index: agency=nyt,afp or year=1995..2005; may be repeated
    #[arg(long = "where", id = "where", value_name = "FIELD=VALUE")]
    pub conditions: Vec<Condition>,
}

impl WhereFlag {
    pub fn of<'a>(&self, model: &'a Model) -> Result<Subcorpus<'a>> {
        Ok(model.subcorpus(&self.conditions)?)
    }
}

#[derive(Debug, Args)]
pub(super) struct StopSwitch {
    /// List stop words too
    #[arg(long)]
    keep_stopwords: bool,
    /// Leave stop words out of the list
    #[arg(long, conflicts_with = "keep_stopwords")]
    drop_stopwords: bool,
}

impl StopSwitch {
    pub fn choice(&self) -> StopChoice {
        match self {
            Self { keep_stopwords: true, .. } => StopChoice::Keep,
            Self { drop_stopwords: true, .. } => StopChoice::Drop,
            _ => StopChoice::Usual,
        }
    }
}

#[derive(Debug, Args)]
pub(super) struct ColumnsFlag {
    /// The table's columns to read, by name or number, with commas between [default: by their usual names]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub columns: Vec<String>,
}

#[derive(Debug, Args)]
pub(super) struct ScorerFlags {
    /// What scores two words: pnpmi or, with vectors, cosine or relatedness
    #[arg(long, value_name = "NAME", default_value_t)]
    measure: MeasureKind,
    /// A stop list to use in place of that of the model's language; an empty file keeps every word
    #[arg(long, value_name = "FILE")]
    pub stopwords: Option<PathBuf>,
}

impl ScorerFlags {
    /// A maker of scorers, one for each thread.
    pub fn scorers<'a>(
        &self,
        model: &'a Model,
        files: &FileFlags,
    ) -> Result<impl Fn() -> TextScorer<'a> + use<'a>> {
        let stop_words = match &self.stopwords {
            Some(path) => StopList::File(files.list(path)).words(model.tokeniser(), &notes())?,
            None => model.stop_words().clone(),
        };
        let first = TextScorer::with_stop_words(model, stop_words).with_measure(self.measure)?;
        Ok(move || first.fresh())
    }
}

#[derive(Debug, Args)]
pub(super) struct LexiconFlag {
    /// A sentiment lexicon in place of VADER: its format, a word and a value a line, or MPQA's .tff
    #[arg(long, value_name = "FILE")]
    pub lexicon: Option<PathBuf>,
}

impl LexiconFlag {
    pub fn file(&self, files: &FileFlags) -> Option<TextFile> {
        self.lexicon.as_ref().map(|path| files.list(path))
    }
}
