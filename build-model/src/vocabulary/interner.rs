//! The words that one thread has met: a hash map from word to local id.
//!
//! It is the hottest code in reading. A slot holds the word itself, and the last paragraph that had
//! it, so a token costs one cache line, which a prefetch can fetch ahead. A general-purpose map
//! needs three lines, each found through the one before.

use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::fast::RandomState;
use lexassoc_model::text::Tokens;
use prefetch_index::prefetch_index;

use crate::pages::Pages;

const INLINE_BYTES: usize = Tokens::PADDING;
const MIN_SLOTS: usize = 1 << 12;
/// UTF-8 has no byte 255, so no short word's key ends like this.
const LONG: u64 = u64::MAX;

/// A short word padded with zeros, or a long word's hash and length.
type Key = [u64; 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: Key,
    id: u32,
    /// The last paragraph that had the word, from 1. It is 0 in an empty slot.
    paragraph: u32,
}

pub(super) struct Interner {
    slots: Pages<Slot>,
    /// The words one after another, and where each starts.
    text: Vec<u8>,
    starts: Vec<u32>,
    hasher: RandomState,
    paragraph: u32,
    keys: Vec<(Key, usize)>,
}

impl Interner {
    pub fn new() -> Self {
        let (text, hasher, keys) = Default::default();
        Self { slots: Pages::zeroed(MIN_SLOTS), text, starts: vec![0], hasher, paragraph: 1, keys }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn word(&self, id: u32) -> &[u8] {
        &self.text[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }

    /// Whether it is time to write the words out, to keep within `bytes`. Others hold
    /// `more_per_word` for each.
    pub fn is_full(&self, bytes: usize, more_per_word: usize) -> bool {
        /// Its start, its two counts, and its place in the sort, with room for vectors to double.
        const BYTES_PER_WORD: usize = 48;
        let words = self.len() * (BYTES_PER_WORD + more_per_word) + self.text.len();
        // While the table doubles, the old one is still there.
        let about_to_grow = self.len() * 16 > self.slots.len() * 7;
        let slots = (self.slots.len() - MIN_SLOTS) * if about_to_grow { 3 } else { 1 };
        words + slots * size_of::<Slot>() > bytes || self.paragraph == u32::MAX
    }

    pub fn end_paragraph(&mut self) {
        self.paragraph += 1;
    }

    /// Appends the id of each token to `all`, and of those new to the current paragraph to `ids`.
    #[inline]
    pub fn add(
        &mut self,
        tokens: &Tokens,
        range: Range<usize>,
        ids: &mut Vec<u32>,
        all: &mut Vec<u32>,
    ) {
        while (self.len() + range.len()) * 2 > self.slots.len() {
            self.grow();
        }
        let Self { slots, text, starts, hasher, paragraph, keys } = self;
        let slots = &mut slots[..];
        let mask = slots.len() - 1;
        keys.clear();
        keys.extend(range.clone().zip(tokens.starts(range.clone())).map(
            |(token, (length, start))| {
                let key = match length <= INLINE_BYTES {
                    true => start,
                    false => [hasher.hash_one(tokens.bytes(token)), length as u64, LONG],
                };
                let index = hash(hasher, key) & mask;
                prefetch_index(&*slots, index);
                (key, index)
            },
        ));

        let mut end = ids.len();
        ids.resize(end + range.len(), 0);
        let first = all.len();
        all.resize(first + range.len(), 0);
        for ((token, &(key, mut index)), id) in range.zip(keys.iter()).zip(&mut all[first..]) {
            let slot = loop {
                let slot = &mut slots[index & mask];
                let same_key =
                    (slot.key[0] ^ key[0]) | (slot.key[1] ^ key[1]) | (slot.key[2] ^ key[2]) == 0;
                let word = |id: usize| &text[starts[id] as usize..starts[id + 1] as usize];
                if same_key && (key[2] != LONG || word(slot.id as usize) == tokens.bytes(token)) {
                    break slot;
                }
                if slot.paragraph == 0 {
                    (slot.key, slot.id) = (key, (starts.len() - 1) as u32);
                    text.extend_from_slice(tokens.bytes(token));
                    starts.push(text.len() as u32);
                    break slot;
                }
                index += 1;
            };
            (ids[end], *id) = (slot.id, slot.id);
            end += usize::from(slot.paragraph != *paragraph);
            slot.paragraph = *paragraph;
        }
        ids.truncate(end);
    }

    /// Reinserts the words in the order met, which keeps the frequent ones in their first slots.
    #[cold]
    fn grow(&mut self) {
        let mut old = std::mem::replace(&mut self.slots, Pages::zeroed(0));
        let mut used = 0;
        for index in 0..old.len() {
            old[used] = old[index];
            used += usize::from(old[index].paragraph != 0);
        }
        self.slots = Pages::zeroed(old.len() * 2);
        let mask = self.slots.len() - 1;
        let early = self.len() as u32 / 8;
        for first_pass in [true, false] {
            for slot in old[..used].iter().filter(|slot| (slot.id < early) == first_pass) {
                let mut index = hash(&self.hasher, slot.key);
                while self.slots[index & mask].paragraph != 0 {
                    index = index.wrapping_add(1);
                }
                self.slots[index & mask] = *slot;
            }
        }
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, [a, b, c]: Key) -> usize {
    hasher.hash_one((a, b, c)) as usize
}
