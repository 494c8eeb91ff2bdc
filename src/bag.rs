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
