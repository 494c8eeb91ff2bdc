//! A text as its content words.

use std::ops::Range;

use lexassoc_model::text::Tokens;
use lexassoc_model::{ContentWords, Result, WordId};

/// The content words of a text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bag {
    /// The known words, in order of id.
    pub(crate) ids: Vec<WordId>,
    /// How often each occurs.
    pub(crate) repeats: Vec<u64>,
    /// The others, once each, in order of appearance.
    pub(crate) unknown: Vec<String>,
    /// All content tokens, known or not.
    pub(crate) tokens: u64,
}

/// A bag that is being filled.
#[derive(Debug, Default)]
pub(crate) struct OpenBag {
    bag: Bag,
    listed_unknown: hashbrown::HashSet<String>,
}

impl OpenBag {
    /// Adds the content words in a `range` of `tokens`.
    pub fn fill(
        &mut self,
        words: &mut ContentWords,
        tokens: &Tokens,
        range: Range<usize>,
    ) -> Result<()> {
        let (Self { bag, listed_unknown }, mut unknown_tokens) = (self, 0);
        let known_before = bag.ids.len();
        words.find(tokens, range, &mut bag.ids, |token| {
            unknown_tokens += 1;
            if listed_unknown.insert(token.into()) {
                bag.unknown.push(token.into());
            }
        })?;
        bag.tokens += (bag.ids.len() - known_before) as u64 + unknown_tokens;
        Ok(())
    }

    pub fn close(self) -> Bag {
        let mut bag = self.bag;
        bag.ids.sort_unstable();
        bag.repeats = bag.ids.chunk_by(WordId::eq).map(|same| same.len() as u64).collect();
        bag.ids.dedup();
        bag
    }
}
