//! The stories that a scorer has learnt from. It is no test of it to ask it those.

use std::collections::BTreeSet;

use lexassoc_model::text::Tokeniser;
use serde::{Deserialize, Serialize};

/// Fingerprints of some stories' contexts. They hold none of the text, and take no notice of letter
/// case or punctuation, which differ from one file format to another.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenStories(BTreeSet<u64>);

impl SeenStories {
    /// Remembers each context.
    pub fn new<'a>(contexts: impl IntoIterator<Item = &'a [String]>) -> Self {
        let tokeniser = Tokeniser::of_first_rules();
        Self(contexts.into_iter().map(|context| fingerprint(&tokeniser, context)).collect())
    }

    /// For each context, whether it is new.
    pub fn are_new<'a>(&self, contexts: impl IntoIterator<Item = &'a [String]>) -> Vec<bool> {
        let tokeniser = Tokeniser::of_first_rules();
        contexts
            .into_iter()
            .map(|context| self.0.is_empty() || !self.0.contains(&fingerprint(&tokeniser, context)))
            .collect()
    }
}

/// Two CRC-32s, each of half the text. They are stored, so they must be the same in every release.
fn fingerprint(tokeniser: &Tokeniser, context: &[String]) -> u64 {
    let text = tokeniser.words(&context.join(" ")).join(" ");
    let (first, second) = text.as_bytes().split_at(text.len() / 2);
    u64::from(crc32fast::hash(first)) << u32::BITS | u64::from(crc32fast::hash(second))
}
