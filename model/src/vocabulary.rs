//! From queries to word ids and back.

use std::ops::Range;

use crate::format::part::PartKind;
use crate::format::words::WordRow;
use crate::format::{Malformed, take_varint};
use crate::text::Tokens;
use crate::{Error, Model, Result, WordId};

/// What a model makes of a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Term {
    /// One word, at or above the minimum count.
    Known(WordId),
    /// One word, under the minimum count. Only a model with counts keeps these.
    Rare(WordId),
    /// One word that the vocabulary lacks.
    Unknown,
    /// No token, or several.
    NotAWord,
}

impl Term {
    /// The id, if the word is known.
    #[inline]
    pub fn known(self) -> Option<WordId> {
        match self {
            Self::Known(id) => Some(id),
            _ => None,
        }
    }

    /// The id, if the word is known or rare.
    #[inline]
    pub fn id(self) -> Option<WordId> {
        match self {
            Self::Known(id) | Self::Rare(id) => Some(id),
            Self::Unknown | Self::NotAWord => None,
        }
    }
}

impl Model {
    #[inline(always)]
    fn word_row(&self, row: u32) -> Result<WordRow<'_>> {
        let (bytes, has_usage) =
            (self.rows(PartKind::Words).get(row), self.manifest().has_token_counts());
        self.check(PartKind::Words, bytes.and_then(|bytes| WordRow::decode(bytes, has_usage)))
    }

    /// The ids of the known words, the most frequent first.
    pub fn known_ids(&self) -> impl ExactSizeIterator<Item = WordId> + use<> {
        (0..self.totals().words).map(WordId)
    }

    /// The same, followed by those of the rare words.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = WordId> + use<> {
        (0..self.totals().vocabulary).map(WordId)
    }

    /// The word with this id, in its commonest spelling.
    pub fn word(&self, id: WordId) -> Result<&str> {
        let spelling = self.word_row(id.0)?.spelling();
        self.check(PartKind::Words, spelling.and_then(|s| str::from_utf8(s).map_err(|_| Malformed)))
    }

    /// The number of paragraphs that hold the word with this id.
    #[inline]
    pub fn word_count(&self, id: WordId) -> Result<u64> {
        let row = self.rows(PartKind::Words).get(id.0);
        self.check(PartKind::Words, row.and_then(|mut row| take_varint(&mut row)))
    }

    /// How often the word with this id occurs; `None` in a model of format version 1.
    pub fn token_count(&self, id: WordId) -> Result<Option<u64>> {
        let tokens = || self.check(PartKind::Words, self.word_row(id.0)?.tokens());
        self.manifest().has_token_counts().then(tokens).transpose()
    }

    /// The id of a known word that has been through the tokeniser.
    fn known_id(&self, token: &str) -> Result<Option<WordId>> {
        let id = self.fst()?.get(token);
        Ok(id.filter(|&id| id < self.totals().words.into()).map(|id| WordId(id as u32)))
    }

    /// Sends `query` through the model's tokeniser and looks it up.
    pub fn term(&self, query: &str) -> Result<Term> {
        self.term_with(query, &mut Tokens::default())
    }

    pub(crate) fn term_with(&self, query: &str, tokens: &mut Tokens) -> Result<Term> {
        if let Some(whole) = self.tokeniser().key_of_unspaced(query)
            && let found @ (Term::Known(_) | Term::Rare(_)) = self.term_of_key(&whole)?
        {
            return Ok(found);
        }
        self.tokeniser()
            .key_of_query(query, tokens)
            .map_or(Ok(Term::NotAWord), |key| self.term_of_key(&key))
    }

    fn term_of_key(&self, key: &str) -> Result<Term> {
        Ok(match self.known_id(key)? {
            Some(id) => Term::Known(id),
            None => self.rare_id(key.as_bytes())?.map_or(Term::Unknown, Term::Rare),
        })
    }

    /// The id of `query`, or an error that says why it has no scores.
    pub fn require_known(&self, query: &str) -> Result<WordId> {
        let word = query.to_owned();
        Err(match self.term(query)? {
            Term::Known(id) => return Ok(id),
            Term::Rare(id) => Error::RareWord {
                word,
                count: self.word_count(id)?,
                min_count: self.manifest().thresholds.min_count,
            },
            Term::Unknown => Error::UnknownWord { suggestions: self.suggest(query)?, word },
            Term::NotAWord => {
                Error::NotAWord { tokens: self.tokeniser().words(query), query: word }
            }
        })
    }

    /// Rare words are most of a vocabulary and few of the queries, so the FST leaves them out.
    /// Those of one count are in byte order, and are found by binary search.
    fn rare_id(&self, token: &[u8]) -> Result<Option<WordId>> {
        for ids in self.rare_classes()? {
            let id = self.partition_point(ids.clone(), |word, _| word < token)?;
            if ids.contains(&id) && self.word_row(id)?.word == token {
                return Ok(Some(WordId(id)));
            }
        }
        Ok(None)
    }

    /// The ids of the rare words of each count.
    fn rare_classes(&self) -> Result<&[Range<u32>]> {
        if let Some(classes) = self.rare_classes.get() {
            return Ok(classes);
        }
        let (mut classes, mut start) = (Vec::new(), self.totals().words);
        while start < self.totals().vocabulary {
            let end = self.end_of_class(start)?;
            classes.push(std::mem::replace(&mut start, end)..end);
        }
        Ok(self.rare_classes.get_or_init(|| classes))
    }

    /// The first id after this one whose word has a lower count.
    pub(crate) fn end_of_class(&self, id: u32) -> Result<u32> {
        let count = self.word_count(WordId(id))?;
        self.partition_point(id + 1..self.totals().vocabulary, |_, other| other >= count)
    }

    /// The first of the rows whose word and count are not `before`.
    pub(crate) fn partition_point(
        &self,
        rows: Range<u32>,
        before: impl Fn(&[u8], u64) -> bool,
    ) -> Result<u32> {
        let Range { start: mut low, end: mut high } = rows;
        while low < high {
            let middle = low + (high - low) / 2;
            let WordRow { word, count, .. } = self.word_row(middle)?;
            if before(word, count) { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }
}
