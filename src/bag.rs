//! A text as its content words.

use lexassoc_model::WordId;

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
    pub fn reserve(&mut self, tokens: usize) {
        self.bag.ids.reserve(tokens);
    }

    #[inline]
    pub fn add(&mut self, token: &str, id: Option<WordId>) {
        self.bag.tokens += 1;
        match id {
            Some(id) => self.bag.ids.push(id),
            None if self.listed_unknown.insert(token.into()) => self.bag.unknown.push(token.into()),
            None => {}
        }
    }

    pub fn close(self) -> Bag {
        let mut bag = self.bag;
        bag.ids.sort_unstable();
        bag.repeats = bag.ids.chunk_by(WordId::eq).map(|same| same.len() as u64).collect();
        bag.ids.dedup();
        bag
    }
}
