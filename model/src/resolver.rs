//! Looks up many queries, remembering the answers. Text repeats its words, and a hash table is
//! several times faster than the tokeniser and the FST.
//!
//! The table is its own because a batch must be able to prefetch its slots: with a general-purpose
//! map, waiting for memory took most of a look-up's time.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use prefetch_index::prefetch_index;

use crate::text::Tokens;
use crate::{Model, Result, Term, WordId};

/// A query padded with zeros, with its length plus one last. Longer ones are not remembered.
type Key = [u8; 28];

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    key: Key,
    /// A word's id, [`UNKNOWN`] or [`NOT_A_WORD`].
    code: u32,
}

const UNKNOWN: u32 = u32::MAX;
const NOT_A_WORD: u32 = u32::MAX - 1;
const MIN_SLOTS: usize = 64;
/// Bounds the memory of a stream that never repeats itself.
const MAX_SLOTS: usize = 1 << 20;
const BATCH: usize = 32;

/// Looks up many queries in one model. Keep one for each thread.
#[derive(Debug)]
pub struct Resolver<'a> {
    model: &'a Model,
    slots: Vec<Slot>,
    used: usize,
    hasher: DefaultHashBuilder,
    tokens: Tokens,
}

impl<'a> Resolver<'a> {
    /// A resolver that remembers nothing yet.
    pub fn new(model: &'a Model) -> Self {
        let (hasher, tokens) = Default::default();
        Self { model, slots: vec![Slot::default(); MIN_SLOTS], used: 0, hasher, tokens }
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// As [`Model::term`], for each query.
    pub fn terms(&mut self, queries: &[&str]) -> Result<Vec<Term>> {
        let (mut terms, known) = (Vec::with_capacity(queries.len()), self.model.totals().words);
        for batch in queries.chunks(BATCH) {
            if 2 * (self.used + batch.len()) > self.slots.len() {
                self.grow();
            }
            let (mut keys, mut places) = ([Key::default(); BATCH], [0; BATCH]);
            for (key, query) in
                keys.iter_mut().zip(batch).filter(|(key, query)| query.len() < key.len())
            {
                key[..query.len()].copy_from_slice(query.as_bytes());
                key[size_of::<Key>() - 1] = query.len() as u8 + 1;
            }
            for (place, key) in places.iter_mut().zip(&keys[..batch.len()]) {
                *place = self.first_place(key);
                prefetch_index(&self.slots, *place);
            }
            for ((key, place), query) in keys.iter().zip(places).zip(batch) {
                let place = self.find(key, place);
                if is_empty(&self.slots[place].key) {
                    let code = match self.model.term_with(query, &mut self.tokens)? {
                        Term::Known(id) | Term::Rare(id) => id.0,
                        Term::Unknown => UNKNOWN,
                        _ => NOT_A_WORD,
                    };
                    self.slots[place] = Slot { key: *key, code };
                    self.used += usize::from(!is_empty(key));
                }
                terms.push(match self.slots[place].code {
                    id if id < known => Term::Known(WordId(id)),
                    UNKNOWN => Term::Unknown,
                    NOT_A_WORD => Term::NotAWord,
                    id => Term::Rare(WordId(id)),
                });
            }
        }
        Ok(terms)
    }

    #[inline]
    fn first_place(&self, key: &Key) -> usize {
        self.hasher.hash_one(key) as usize & (self.slots.len() - 1)
    }

    /// The slot with this key, or the empty one where it belongs.
    #[inline]
    fn find(&self, key: &Key, mut place: usize) -> usize {
        while self.slots[place].key != *key && !is_empty(&self.slots[place].key) {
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
        for slot in old.into_iter().filter(|slot| !is_empty(&slot.key)) {
            let place = self.find(&slot.key, self.first_place(&slot.key));
            self.slots[place] = slot;
        }
    }
}

#[inline]
fn is_empty(key: &Key) -> bool {
    key[size_of::<Key>() - 1] == 0
}
