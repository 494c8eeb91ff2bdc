//! From queries to word ids and back.

use std::ops::Range;

use fst::{Automaton, IntoStreamer, Streamer};

use crate::format::part::PartKind;
use crate::format::rows::RowsView;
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
    /// An [`Item`](crate::Item) that is more than a word, at or above the minimum count.
    KnownItem,
    /// Such an item under the minimum count.
    RareItem,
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

    /// Whether it is a word or an item that has scores.
    #[inline]
    pub fn is_known(self) -> bool {
        matches!(self, Self::Known(_) | Self::KnownItem)
    }

    /// The id, if the word is known or rare.
    #[inline]
    pub fn id(self) -> Option<WordId> {
        match self {
            Self::Known(id) | Self::Rare(id) => Some(id),
            _ => None,
        }
    }
}

/// The words that are not known.
#[derive(Clone, Copy)]
enum Rarity {
    /// Those in the vocabulary.
    Kept,
    /// Those that only an index has.
    LeftOut,
}

impl Model {
    #[inline(always)]
    pub(crate) fn word_row(&self, row: u32) -> Result<WordRow<'_>> {
        if row >= self.totals().vocabulary {
            return self.index_word_row(row);
        }
        let (bytes, has_usage) =
            (self.rows(PartKind::Words).get(row), self.manifest().has_token_counts());
        self.check(PartKind::Words, bytes.and_then(|bytes| WordRow::decode(bytes, has_usage)))
    }

    #[cold]
    fn index_word_row(&self, row: u32) -> Result<WordRow<'_>> {
        let rows = RowsView::new(self.bytes(PartKind::IndexWords), self.all_words()?);
        let row = rows.and_then(|rows| WordRow::decode(rows.get(row)?, true));
        self.check(PartKind::IndexWords, row)
    }

    /// The number of words in the vocabulary or, with an index, in the corpus.
    pub(crate) fn all_words(&self) -> Result<u32> {
        if self.has_index() { Ok(self.index("")?.words()) } else { Ok(self.totals().vocabulary) }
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
        match self.rows(PartKind::Words).get(id.0) {
            Ok(mut row) => self.check(PartKind::Words, take_varint(&mut row)),
            Err(_) => Ok(self.word_row(id.0)?.count),
        }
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
        self.term_by(query, tokens, |key| self.term_of_key(key))
    }

    /// The same without the search among the rare words, which is slow.
    pub(crate) fn known_with(&self, query: &str, tokens: &mut Tokens) -> Result<Option<WordId>> {
        let known = |key: &str| Ok(self.known_id(key)?.map_or(Term::Unknown, Term::Known));
        Ok(self.term_by(query, tokens, known)?.known())
    }

    fn term_by(
        &self,
        query: &str,
        tokens: &mut Tokens,
        of_key: impl Fn(&str) -> Result<Term>,
    ) -> Result<Term> {
        if query.contains('*') && self.tokeniser().reads_prefixes()
            || self.tokeniser().is_several(query)
        {
            return Ok(Term::NotAWord);
        }
        if let Some(whole) = self.tokeniser().key_of_unspaced(query)
            && let found @ (Term::Known(_) | Term::Rare(_)) = self.term_of_key(&whole)?
        {
            return Ok(found);
        }
        self.tokeniser().key_of_query(query, tokens).map_or(Ok(Term::NotAWord), |key| of_key(&key))
    }

    fn term_of_key(&self, key: &str) -> Result<Term> {
        Ok(match self.known_id(key)? {
            Some(id) => Term::Known(id),
            None => self.rare_id(key, Rarity::Kept)?.map_or(Term::Unknown, Term::Rare),
        })
    }

    /// The id of any word that the vocabulary or the index has, by its key.
    pub fn any_id(&self, key: &str) -> Result<Option<WordId>> {
        self.term_of_key(key)?
            .id()
            .map_or_else(|| self.rare_id(key, Rarity::LeftOut), |id| Ok(Some(id)))
    }

    /// The known words whose keys start so, in no order.
    fn known_with_prefix(&self, prefix: &str) -> Result<Vec<u32>> {
        let (fst, mut ids) = (self.fst()?, Vec::new());
        let mut found = fst.search(fst::automaton::Str::new(prefix).starts_with()).into_stream();
        while let Some((_, id)) = found.next() {
            ids.extend((id < self.totals().words.into()).then_some(id as u32));
        }
        Ok(ids)
    }

    /// The same among all the words that the vocabulary or the index has.
    pub(crate) fn all_with_prefix(&self, prefix: &str) -> Result<Vec<u32>> {
        if self.tokeniser().settings().stem {
            return self.stems_with_prefix(prefix);
        }
        let (mut ids, prefix) = (self.known_with_prefix(prefix)?, prefix.as_bytes());
        for class in [self.classes(Rarity::Kept)?, self.classes(Rarity::LeftOut)?].concat() {
            let start = self.partition_point(class.clone(), |word, _| word < prefix)?;
            ids.extend(
                start
                    ..self.partition_point(start..class.end, |word, _| word.starts_with(prefix))?,
            );
        }
        Ok(ids)
    }

    /// A stem may be shorter than the prefix, as "univers" is for "universit", so its spellings decide.
    fn stems_with_prefix(&self, prefix: &str) -> Result<Vec<u32>> {
        let starts_so = |spelling: &[u8]| {
            self.tokeniser().key_of_prefix(&String::from_utf8_lossy(spelling)).starts_with(prefix)
        };
        let mut ids = Vec::new();
        for id in 0..self.all_words()? {
            ids.extend(
                self.check(PartKind::Words, self.word_row(id)?.has_spelling(starts_so))?
                    .then_some(id),
            );
        }
        Ok(ids)
    }

    /// The `k` most frequent known words that start with `start`.
    pub fn complete(&self, start: &str, k: usize) -> Result<Vec<&str>> {
        let mut ids =
            self.known_with_prefix(&self.tokeniser().key_of_prefix(&start.to_lowercase()))?;
        ids.sort_unstable();
        ids.into_iter().take(k).map(|id| self.word(WordId(id))).collect()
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
            _ if self.tokeniser().is_several(query) => Error::NotAWord {
                tokens: self.tokeniser().keeping_stop_words().words(query),
                query: word,
            },
            _ => Error::NotAWord { tokens: self.tokeniser().words(query), query: word },
        })
    }

    /// Rare words are most of a vocabulary and few of the queries, so the FST leaves them out.
    /// Those of one count are in byte order, and are found by binary search.
    fn rare_id(&self, key: &str, rarity: Rarity) -> Result<Option<WordId>> {
        let token = key.as_bytes();
        for ids in self.classes(rarity)? {
            let id = self.partition_point(ids.clone(), |word, _| word < token)?;
            if ids.contains(&id) && self.word_row(id)?.word == token {
                return Ok(Some(WordId(id)));
            }
        }
        Ok(None)
    }

    /// The ids of the rare words of each count.
    fn classes(&self, rarity: Rarity) -> Result<&[Range<u32>]> {
        let remembered = &self.rare_classes[rarity as usize];
        if let Some(classes) = remembered.get() {
            return Ok(classes);
        }
        let mut ids = match rarity {
            Rarity::Kept => self.totals().words..self.totals().vocabulary,
            Rarity::LeftOut => self.totals().vocabulary..self.all_words()?,
        };
        let mut classes = Vec::new();
        while !ids.is_empty() {
            let end = self.end_of_class(ids.clone())?;
            classes.push(std::mem::replace(&mut ids.start, end)..end);
        }
        Ok(remembered.get_or_init(|| classes))
    }

    /// The first of these ids whose word has a lower count than the one that they start with.
    pub(crate) fn end_of_class(&self, ids: Range<u32>) -> Result<u32> {
        let count = self.word_count(WordId(ids.start))?;
        self.partition_point(ids.start + 1..ids.end, |_, other| other >= count)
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
