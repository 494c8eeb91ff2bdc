//! How often words occur.

use std::cmp::Reverse;

use lexassoc_files::named_enum;
use lexassoc_model::{Model, Occurrences, Subcorpus, Term, WordId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;

named_enum! {
    /// What a model makes of a query.
    #[derive(JsonSchema)]
    #[non_exhaustive]
    pub enum WordStatus {
        /// The word is at or above the minimum count.
        Known = "known",
        /// It is under that.
        TooRare = "too_rare",
        /// It is not in the vocabulary.
        UnknownWord = "unknown_word",
        /// The query is no token, or several.
        NotAWord = "not_a_word",
        /// The query is empty.
        Missing = "missing",
    }
}

/// How often a word occurs. The figures are null for a query that is no word, and for one that a
/// model lacks if it does not have every word of its corpus.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Frequency<'a> {
    /// The query, as given.
    pub item: &'a str,
    /// Its occurrences; null in a model of format version 1.
    pub tokens: Option<u64>,
    /// The paragraphs that hold it.
    pub paragraphs: Option<u64>,
    /// Its occurrences in a million tokens.
    pub per_million: Option<f64>,
    /// Why it has these figures.
    pub status: WordStatus,
}

impl<'a> Frequency<'a> {
    /// Looks up one word or, with an index, any item.
    pub fn new(model: &Model, item: &'a str) -> Result<Self> {
        Self::of(model, item, model.term(item)?)
    }

    /// Describes a query that has been looked up.
    pub fn of(model: &Model, item: &'a str, term: Term) -> Result<Self> {
        Self::within(&model.whole(), item, term)
    }

    /// The same in a part of a corpus. `term` is what the whole model makes of the query.
    #[inline]
    pub fn within(text: &Subcorpus, item: &'a str, term: Term) -> Result<Self> {
        let model = text.model();
        if model.has_index()
            && (!text.is_whole() || term.id().is_none())
            && let (term, Some(_), found) = text.look_up(item)?
        {
            return Ok(Self::counted(text, item, term, found));
        }
        let status = match term {
            Term::Known(_) => WordStatus::Known,
            Term::Rare(_) => WordStatus::TooRare,
            Term::Unknown => WordStatus::UnknownWord,
            _ if item.is_empty() => WordStatus::Missing,
            _ => WordStatus::NotAWord,
        };
        let never = (term == Term::Unknown && model.manifest().complete_counts).then_some(0);
        let (tokens, paragraphs) = match term.id() {
            Some(id) => (model.token_count(id)?, Some(model.word_count(id)?)),
            None => (never, never),
        };
        let per_million = tokens.map(|tokens| tokens as f64 * 1e6 / model.totals().tokens as f64);
        Ok(Self { item, tokens, paragraphs, per_million, status })
    }

    fn counted(
        text: &Subcorpus,
        item: &'a str,
        term: Term,
        Occurrences { tokens, paragraphs, .. }: Occurrences,
    ) -> Self {
        let status = match tokens {
            0 => WordStatus::UnknownWord,
            _ if term.is_known() => WordStatus::Known,
            _ => WordStatus::TooRare,
        };
        let per_million = Some(tokens as f64 * 1e6 / text.size().tokens as f64);
        Self { item, tokens: Some(tokens), paragraphs: Some(paragraphs), per_million, status }
    }

    /// Every word of the vocabulary, by falling tokens, ties by paragraphs and then by bytes.
    pub fn all(model: &'a Model) -> Result<impl ExactSizeIterator<Item = Result<Self>>> {
        Self::all_within(model.whole())
    }

    /// The same in a part of a corpus.
    pub fn all_within(text: Subcorpus<'a>) -> Result<impl ExactSizeIterator<Item = Result<Self>>> {
        let mut ranked = Vec::new();
        for word in text.words()? {
            let (id, found) = word?;
            if text.term_of_word(id, found.paragraphs)? != Term::Unknown {
                ranked.push((Reverse(found.tokens), text.rank(id)?, id));
            }
        }
        ranked.sort();
        let describe = move |id: WordId| {
            let (model, found) = (text.model(), text.count_word(id)?);
            let (word, term) = (model.word(id)?, text.term_of_word(id, found.paragraphs)?);
            if text.is_whole() {
                Self::of(model, word, term)
            } else {
                Ok(Self::counted(&text, word, term, found))
            }
        };
        Ok(ranked.into_iter().map(move |(_, _, id)| describe(id)))
    }
}
