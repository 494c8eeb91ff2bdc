//! Notices a corpus in a script without spaces that nobody has segmented.

use serde::{Deserialize, Serialize};

/// Segmented words in these scripts average four or five characters, and phrases over twenty.
const MAX_MEAN_CHARACTERS: u64 = 12;

/// Tallies over each word of each paragraph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scripts {
    bytes: u64,
    unspaced_words: u64,
    unspaced_bytes: u64,
}

impl Scripts {
    pub fn add(&mut self, word: &[u8], count: u64) {
        // Thai and Lao, Myanmar, and Khmer.
        let unspaced =
            matches!(word, [0xE0, 0xB8..=0xBB, ..] | [0xE1, 0x80..=0x82 | 0x9E..=0x9F, ..]);
        let bytes = word.len() as u64 * count;
        self.absorb(Self {
            bytes,
            unspaced_words: count * u64::from(unspaced),
            unspaced_bytes: bytes * u64::from(unspaced),
        });
    }

    pub fn absorb(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.unspaced_words += other.unspaced_words;
        self.unspaced_bytes += other.unspaced_bytes;
    }

    /// What is wrong, if most of the text is such phrases. Their characters take three bytes.
    pub fn problem(&self) -> Option<String> {
        let mean = self.unspaced_bytes.checked_div(3 * self.unspaced_words)?;
        (2 * self.unspaced_bytes > self.bytes && mean > MAX_MEAN_CHARACTERS).then(|| {
            format!(
                "the corpus is mostly Thai, Lao, Khmer or Myanmar that is not segmented: its \"words\" \
                 average {mean} characters. Build it without `split_whitespace` or `like`, or segment it first"
            )
        })
    }
}
