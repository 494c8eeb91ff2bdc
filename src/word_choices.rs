//! What a user chooses about words, as the command line and Python name it.

use std::path::PathBuf;

use lexassoc_build::Options;
use lexassoc_files::{Monitor, TextFile};
use lexassoc_model::text::{Language, Split, StopWords, Tokeniser, TokeniserSettings};
use lexassoc_model::{Context, Model};

use crate::inputs::{read_lemmas, read_stop_list};
use crate::{Error, Result};

/// A stop list, wherever it is.
#[derive(Debug, Clone)]
pub enum StopList {
    /// A file that [`read_stop_list`] reads.
    File(TextFile),
    /// Its entries.
    Given(Vec<String>),
}

impl StopList {
    /// The list for the tokens of `tokeniser`. `monitor` is told of the entries that can stop none.
    pub fn words(&self, tokeniser: &Tokeniser, monitor: &Monitor) -> Result<StopWords> {
        const SHOWN: usize = 10;
        let words = match self {
            Self::File(file) => tokeniser.stop_words(read_stop_list(file)?),
            Self::Given(entries) => tokeniser.stop_words(entries),
        };
        let unusable = words.unusable();
        if !unusable.is_empty() {
            monitor.note(&format!(
                "Entries of the stop list that are several tokens, and so stop nothing: {}, such as {:?}. To stop their parts, list each alone",
                unusable.len(),
                &unusable[..unusable.len().min(SHOWN)]
            ));
        }
        Ok(words)
    }
}

/// The choices that decide what a model's words and contexts are.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct WordChoices {
    /// Take every setting from this model. Then none of the others may be given.
    pub like: Option<PathBuf>,
    /// The unit to count.
    pub context: Option<Context>,
    /// Keep capitals.
    pub keep_case: bool,
    /// Split on white space only.
    pub split_whitespace: bool,
    /// Drop the built-in stop words of the language.
    pub drop_stopwords: bool,
    /// Drop these words too.
    pub stopwords: Option<StopList>,
    /// The language of the text.
    pub language: Option<Language>,
    /// Pool words by their stems.
    pub stem: bool,
    /// Pool forms under their lemmas in this table.
    pub lemmas: Option<TextFile>,
    /// Keep hashtags, mentions and emoji.
    pub social: bool,
}

impl WordChoices {
    /// The default options with these choices. It reads the files that were named.
    pub fn options(&self, monitor: &Monitor) -> Result<Options> {
        let Some(model) = &self.like else {
            let mut options = Options::default();
            options.tokeniser = self.tokeniser(monitor)?;
            options.context = self.context.unwrap_or_default();
            return Ok(options);
        };
        let given = [
            ("context", self.context.is_some()),
            ("keep_case", self.keep_case),
            ("split_whitespace", self.split_whitespace),
            ("drop_stopwords", self.drop_stopwords),
            ("stopwords", self.stopwords.is_some()),
            ("language", self.language.is_some()),
            ("stem", self.stem),
            ("lemmas", self.lemmas.is_some()),
            ("social", self.social),
        ];
        match given.into_iter().find(|&(_, is_given)| is_given) {
            Some((name, _)) => Err(Error::Invalid(format!(
                "`like` takes `{name}` from its model. Drop one of the two"
            ))),
            None => Ok(Options::like(&Model::open(model)?)),
        }
    }

    fn tokeniser(&self, monitor: &Monitor) -> Result<TokeniserSettings> {
        let language = self.language.unwrap_or(Language::ENGLISH);
        let lacks = |what: &str, others: Vec<Language>, remedy: &str| {
            let codes: Vec<_> = others.iter().map(Language::code).collect();
            Error::Invalid(format!(
                "there is no {what} for {language}, only for {}. Use `{remedy}`",
                codes.join(", ")
            ))
        };
        if self.stem && !Language::with_stemmers().any(|other| other == language) {
            return Err(lacks("stemmer", Language::with_stemmers().collect(), "lemmas"));
        }
        if self.drop_stopwords && language.stop_list().is_empty() {
            return Err(lacks("stop list", Language::with_stop_lists().collect(), "stopwords"));
        }
        if self.stem && self.keep_case {
            return Err(Error::Invalid(
                "stems are in lower case. Drop `keep_case` or `stem`".into(),
            ));
        }
        if language.stop_list().is_empty() {
            monitor.note(&format!("There is no stop list for {language}, so the scorers keep every word unless they are given one"));
        }
        let mut settings = TokeniserSettings::default();
        settings.split = if self.split_whitespace { Split::Whitespace } else { Split::Words };
        settings.keep_case = self.keep_case;
        settings.language = self.language;
        settings.social = self.social;
        let plain = Tokeniser::new(settings.clone());
        settings.stem = self.stem;
        settings.lemmas = self
            .lemmas
            .clone()
            .map(|mut file| {
                file.monitor = monitor.clone();
                read_lemmas(&file, &plain)
            })
            .transpose()?;
        if self.drop_stopwords {
            settings.stop_words = plain.stop_words(language.stop_list()).to_sorted_vec();
        }
        if let Some(list) = &self.stopwords {
            settings.stop_words.extend(list.words(&plain, monitor)?.to_sorted_vec());
        }
        Ok(settings)
    }
}
