//! Pools the spellings that share a key. Each distinct token is normalised once, not each time it
//! occurs.
//!
//! Tokens and keys have their ids from one interner. A word that is both has one id: its tokens are
//! counted as a spelling's, and its paragraphs as a key's.

use lexassoc_model::format::words::Usage;
use lexassoc_model::text::{Tokeniser, Tokens};

use super::interner::Interner;

#[derive(Debug, Default)]
pub(super) struct Pooling {
    /// By the id of a token, that of its key.
    keys: Vec<u32>,
    /// The tokens that are not their own keys.
    variants: Vec<u32>,
    /// The same as a bit for each id, which stays in the cache.
    is_variant: Vec<u64>,
    /// By the id of a key, the last paragraph that had it.
    seen: Vec<u32>,
    paragraph: u32,
    scratch: Tokens,
}

impl Pooling {
    /// What it holds for each word, with room for vectors to double.
    pub const BYTES_PER_WORD: usize = 16;

    /// Replaces the distinct tokens of a paragraph, `ids[start..]`, with their distinct keys.
    #[inline]
    pub fn pool(
        &mut self,
        tokeniser: &Tokeniser,
        interner: &mut Interner,
        ids: &mut Vec<u32>,
        start: usize,
    ) {
        while self.keys.len() < interner.len() {
            self.add_word(tokeniser, interner);
        }
        let is_variant = |&id: &u32| self.is_variant[id as usize / 64] >> (id % 64) & 1 == 1;
        if self.variants.is_empty() || !ids[start..].iter().any(is_variant) {
            return;
        }
        self.seen.resize(self.keys.len(), 0);
        self.paragraph += 1;
        let mut end = start;
        for index in start..ids.len() {
            let key = self.keys[ids[index] as usize];
            ids[end] = key;
            end += usize::from(
                std::mem::replace(&mut self.seen[key as usize], self.paragraph) != self.paragraph,
            );
        }
        ids.truncate(end);
    }

    /// The key of a token in a paragraph that has been pooled.
    #[inline]
    pub fn key(&self, token: u32) -> u32 {
        let is_variant = self.is_variant[token as usize / 64] >> (token % 64) & 1 == 1;
        if is_variant { self.keys[token as usize] } else { token }
    }

    fn add_word(&mut self, tokeniser: &Tokeniser, interner: &mut Interner) {
        let (id, mut key_ids) = (self.keys.len() as u32, Vec::new());
        self.is_variant.resize(id as usize / 64 + 1, 0);
        let token = word(interner, id);
        let key = tokeniser.key(token);
        if key == token {
            return self.keys.push(id);
        }
        self.scratch.set_word(&key);
        interner.add(&self.scratch, 0..1, &mut Vec::new(), &mut key_ids);
        self.keys.extend(key_ids);
        self.variants.push(id);
        self.is_variant[id as usize / 64] |= 1 << (id % 64);
    }

    /// Gives, for the id of a key, how often it occurs in each spelling.
    pub fn usages<'a>(
        &'a mut self,
        tokeniser: &'a Tokeniser,
        interner: &'a Interner,
        tokens: impl Fn(u32) -> u64 + 'a,
    ) -> impl FnMut(u32, &mut Vec<u8>) + 'a {
        self.variants.sort_unstable_by_key(|&id| self.keys[id as usize]);
        let (pooling @ Self { keys, variants, .. }, mut usage) = (&*self, Usage::default());
        move |key, out| {
            let first = variants.partition_point(|&id| keys[id as usize] < key);
            let others =
                variants[first..].iter().copied().take_while(|&id| keys[id as usize] == key);
            for id in
                others.chain((pooling.key(key) == key).then_some(key)).filter(|&id| tokens(id) > 0)
            {
                if id == key && tokeniser.settings().lemmas.is_none() {
                    usage.add_tokens(tokens(id));
                    continue;
                }
                match tokeniser.spelling(word(interner, id)).as_bytes() {
                    spelling if spelling == interner.word(key) => usage.add_tokens(tokens(id)),
                    spelling => usage.add_spelling(spelling, tokens(id)),
                }
            }
            usage.drain_into(out);
        }
    }
}

fn word(interner: &Interner, id: u32) -> &str {
    str::from_utf8(interner.word(id)).expect("tokens end at characters")
}
