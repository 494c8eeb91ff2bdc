//! A number for each short string that has been met. Text repeats its words, and a hash table is
//! several times faster than the tokeniser and the FST.
//!
//! The table is its own because a batch must be able to prefetch its slots: with a general-purpose
//! map, waiting for memory took most of a look-up's time.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use prefetch_index::prefetch_index;

const MIN_SLOTS: usize = 64;
/// Bounds the memory of a stream that never repeats itself.
const MAX_SLOTS: usize = 1 << 20;
const BATCH: usize = 32;

/// A string padded with zeros, with its length plus one last. That of a longer string is all zeros,
/// as in an empty slot, and is not remembered.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Key([u64; 3]);

impl Key {
    const MAX_BYTES: usize = size_of::<Self>() - 1;

    /// From a string's length and its first bytes, padded with zeros, as little-endian numbers.
    #[inline]
    pub fn of_start((length, [a, b, c]): (usize, [u64; 3])) -> Self {
        if length <= Self::MAX_BYTES {
            Self([a, b, c | (length as u64 + 1) << 56])
        } else {
            Self::default()
        }
    }

    #[inline]
    pub fn of(text: &str) -> Self {
        let (mut bytes, taken) = ([[0; 8]; 3], text.len().min(Self::MAX_BYTES));
        bytes.as_flattened_mut()[..taken].copy_from_slice(&text.as_bytes()[..taken]);
        Self::of_start((text.len(), bytes.map(u64::from_le_bytes)))
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.0[2] == 0
    }

    #[inline]
    fn is(self, other: Self) -> bool {
        (0..3).fold(0, |difference, i| difference | self.0[i] ^ other.0[i]) == 0
    }
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    key: Key,
    code: u32,
}

#[derive(Debug)]
pub(crate) struct Memo {
    slots: Vec<Slot>,
    used: usize,
    hasher: DefaultHashBuilder,
}

impl Memo {
    pub fn new() -> Self {
        Self { slots: vec![Slot::default(); MIN_SLOTS], used: 0, hasher: Default::default() }
    }

    /// Calls `visit` with the index and number of each key. `compute` gives that of a new one.
    #[inline]
    pub fn look_up<E>(
        &mut self,
        mut keys: impl ExactSizeIterator<Item = Key>,
        mut compute: impl FnMut(usize) -> Result<u32, E>,
        mut visit: impl FnMut(usize, u32),
    ) -> Result<(), E> {
        let (count, mut batch) = (keys.len(), [(Key::default(), 0); BATCH]);
        for first in (0..count).step_by(BATCH) {
            let batch = &mut batch[..BATCH.min(count - first)];
            if 2 * (self.used + batch.len()) > self.slots.len() {
                self.grow();
            }
            for (entry, key) in batch.iter_mut().zip(&mut keys) {
                *entry = (key, self.first_place(key));
                prefetch_index(&self.slots, entry.1);
            }
            for (&(key, place), index) in batch.iter().zip(first..) {
                let place = self.find(key, place);
                if self.slots[place].key.is_empty() {
                    self.slots[place] = Slot { key, code: compute(index)? };
                    self.used += usize::from(!key.is_empty());
                }
                visit(index, self.slots[place].code);
            }
        }
        Ok(())
    }

    #[inline]
    fn first_place(&self, Key([a, b, c]): Key) -> usize {
        self.hasher.hash_one((a, b, c)) as usize & (self.slots.len() - 1)
    }

    /// The slot with this key, or the empty one where it belongs.
    #[inline]
    fn find(&self, key: Key, mut place: usize) -> usize {
        while !self.slots[place].key.is(key) && !self.slots[place].key.is_empty() {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    #[cold]
    fn grow(&mut self) {
        let size = (4 * self.slots.len()).min(MAX_SLOTS);
        let old = std::mem::replace(&mut self.slots, vec![Slot::default(); size]);
        if old.len() == size {
            self.used = 0;
            return;
        }
        for slot in old.into_iter().filter(|slot| !slot.key.is_empty()) {
            let place = self.find(slot.key, self.first_place(slot.key));
            self.slots[place] = slot;
        }
    }
}
