//! Looks up many words, remembering the answers.

use std::ops::Range;

use crate::memo::{Key, Memo};
use crate::text::{StopWords, Tokens};
use crate::{Model, Result, Term, WordId};

// What is remembered in place of an id.
const UNKNOWN: u32 = u32::MAX;
const NOT_A_WORD: u32 = u32::MAX - 1;
const STOP_WORD: u32 = u32::MAX - 2;

/// Looks up many queries in one model. Keep one for each thread.
#[derive(Debug)]
pub struct Resolver<'a> {
    model: &'a Model,
    memo: Memo,
    tokens: Tokens,
}

impl<'a> Resolver<'a> {
    /// A resolver that remembers nothing yet.
    pub fn new(model: &'a Model) -> Self {
        Self { model, memo: Memo::new(), tokens: Tokens::default() }
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// As [`Model::term`], for each query.
    pub fn terms(&mut self, queries: &[&str]) -> Result<Vec<Term>> {
        let (mut terms, known) = (Vec::with_capacity(queries.len()), self.model.totals().words);
        let code = |index: usize| {
            Result::<_>::Ok(match self.model.term_with(queries[index], &mut self.tokens)? {
                Term::Known(id) | Term::Rare(id) => id.0,
                Term::Unknown => UNKNOWN,
                _ => NOT_A_WORD,
            })
        };
        self.memo.look_up(queries.iter().map(|query| Key::of(query)), code, |_, code| {
            terms.push(match code {
                id if id < known => Term::Known(WordId(id)),
                UNKNOWN => Term::Unknown,
                NOT_A_WORD => Term::NotAWord,
                id => Term::Rare(WordId(id)),
            })
        })?;
        Ok(terms)
    }
}

/// Finds the content words of many texts in one model. Keep one for each thread.
#[derive(Debug)]
pub struct ContentWords<'a> {
    resolver: Resolver<'a>,
    stop_words: StopWords,
}

impl<'a> ContentWords<'a> {
    /// Every token but these is a content word.
    pub fn new(model: &'a Model, stop_words: StopWords) -> Self {
        Self { resolver: Resolver::new(model), stop_words }
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.resolver.model
    }

    /// The stop list.
    pub fn stop_words(&self) -> &StopWords {
        &self.stop_words
    }

    /// Appends the id of each known content word in a `range` of `tokens` to `ids`, and calls `unknown`
    /// with each of the others.
    pub fn find(
        &mut self,
        tokens: &Tokens,
        range: Range<usize>,
        ids: &mut Vec<WordId>,
        mut unknown: impl FnMut(&str),
    ) -> Result<()> {
        let Self { resolver: Resolver { model, memo, tokens: scratch }, stop_words } = self;
        let token = |index: usize| tokens.get(range.start + index);
        let code = |index| match token(index) {
            token if stop_words.contains(token) => Ok(STOP_WORD),
            token => model.known_with(token, scratch).map(|id| id.map_or(UNKNOWN, |id| id.0)),
        };
        let mut end = ids.len();
        ids.resize(end + range.len(), WordId::UNKNOWN);
        let found =
            memo.look_up(tokens.starts(range.clone()).map(Key::of_start), code, |index, code| {
                // Half of a text is stop words, so a branch on them would be a guess.
                ids[end] = WordId(code);
                end += usize::from(code < STOP_WORD);
                if code == UNKNOWN {
                    unknown(token(index));
                }
            });
        ids.truncate(end);
        found
    }
}
