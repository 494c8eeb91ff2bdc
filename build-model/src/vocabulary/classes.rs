use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The consecutive ids of the words that have one count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Class {
    pub count: u64,
    pub ids: Range<u32>,
}

/// Every word's count. A corpus of T tokens has at most √(2T) distinct counts, so this stays small
/// however large the vocabulary is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Classes {
    /// By falling count.
    pub all: Vec<Class>,
}

impl Classes {
    pub fn words(&self) -> u32 {
        self.all.last().map_or(0, |class| class.ids.end)
    }

    pub fn words_with_at_least(&self, count: u64) -> u32 {
        self.all
            .iter()
            .take_while(|class| class.count >= count)
            .last()
            .map_or(0, |class| class.ids.end)
    }

    /// The index of a word's class.
    #[inline]
    pub fn index_of(&self, id: u32) -> usize {
        self.all.partition_point(|class| class.ids.end <= id)
    }

    /// The count of a word.
    #[inline]
    pub fn count_of(&self, id: u32) -> u64 {
        self.all[self.index_of(id)].count
    }

    /// The sum of all counts.
    pub fn occurrences(&self) -> f64 {
        self.all.iter().map(|class| class.count as f64 * class.ids.len() as f64).sum()
    }
}
