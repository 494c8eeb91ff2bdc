//! A row of the word table.
//!
//! ```text
//! count      varint      the paragraphs that hold the word
//! length     varint
//! word       UTF-8
//! tokens     varint      how often it occurs, however it is spelt
//! spellings  (varint tokens, varint length, UTF-8) for each other than the word itself, in byte order
//! ```
//!
//! In format version 1 a row is the count, and then the word to the end of the row.

use super::{Malformed, put_varint, take_varint};

/// A word, and what is known of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WordRow<'a> {
    /// The paragraphs that hold it.
    pub count: u64,
    /// What queries are compared with.
    pub word: &'a [u8],
    /// An encoded [`Usage`]. It is empty in format version 1.
    pub usage: &'a [u8],
}

impl<'a> WordRow<'a> {
    /// Appends the row.
    #[inline]
    pub fn encode(&self, out: &mut Vec<u8>) {
        put_varint(out, self.count);
        if !self.usage.is_empty() {
            put_varint(out, self.word.len() as u64);
        }
        out.extend_from_slice(self.word);
        out.extend_from_slice(self.usage);
    }

    /// The size of the row that [`Self::encode`] writes.
    #[inline]
    pub fn encoded_bytes(&self) -> usize {
        let varint = integer_encoding::VarInt::required_space;
        let length = if self.usage.is_empty() { 0 } else { varint(self.word.len() as u64) };
        varint(self.count) + length + self.word.len() + self.usage.len()
    }

    /// Reads a row, which `has_usage` from format version 2 on.
    #[inline]
    pub fn decode(mut row: &'a [u8], has_usage: bool) -> Result<Self, Malformed> {
        let count = take_varint(&mut row)?;
        let word = if has_usage { take_text(&mut row)? } else { std::mem::take(&mut row) };
        Ok(Self { count, word, usage: row })
    }

    /// How often it occurs.
    pub fn tokens(&self) -> Result<u64, Malformed> {
        take_varint(&mut { self.usage })
    }

    /// Whether it is ever spelt in a way that passes `test`.
    #[inline]
    pub fn has_spelling(&self, test: impl Fn(&[u8]) -> bool) -> Result<bool, Malformed> {
        let mut rest = self.usage;
        let mut own = take_varint(&mut rest)?;
        while !rest.is_empty() {
            own = own.saturating_sub(take_varint(&mut rest)?);
            if test(take_text(&mut rest)?) {
                return Ok(true);
            }
        }
        Ok(own > 0 && test(self.word))
    }

    /// Its commonest spelling. A tie goes to the word itself, and then by bytes.
    #[inline]
    pub fn spelling(&self) -> Result<&'a [u8], Malformed> {
        let mut rest = self.usage;
        let mut own = if rest.is_empty() { 0 } else { take_varint(&mut rest)? };
        let (mut best, mut most) = (self.word, 0);
        while !rest.is_empty() {
            let (tokens, spelling) = (take_varint(&mut rest)?, take_text(&mut rest)?);
            own = own.saturating_sub(tokens);
            if tokens > most {
                (best, most) = (spelling, tokens);
            }
        }
        Ok(if own >= most { self.word } else { best })
    }
}

#[inline]
fn take_text<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Malformed> {
    let length = usize::try_from(take_varint(bytes)?).map_err(|_| Malformed)?;
    bytes.split_off(..length).ok_or(Malformed)
}

/// How often a word occurs, and in which spellings. A merge needs all of them to find the commonest.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    tokens: u64,
    spellings: std::collections::BTreeMap<Vec<u8>, u64>,
}

impl Usage {
    /// Adds occurrences of the word as it is.
    #[inline]
    pub fn add_tokens(&mut self, tokens: u64) {
        self.tokens = self.tokens.saturating_add(tokens);
    }

    /// Adds occurrences in another spelling.
    pub fn add_spelling(&mut self, spelling: &[u8], tokens: u64) {
        self.add_tokens(tokens);
        let sum = self.spellings.entry(spelling.into()).or_default();
        *sum = sum.saturating_add(tokens);
    }

    /// Adds an encoded usage.
    #[inline]
    pub fn add_encoded(&mut self, mut usage: &[u8]) -> Result<(), Malformed> {
        let mut own = take_varint(&mut usage)?;
        while !usage.is_empty() {
            let tokens = take_varint(&mut usage)?;
            self.add_spelling(take_text(&mut usage)?, tokens);
            own = own.checked_sub(tokens).ok_or(Malformed)?;
        }
        self.add_tokens(own);
        Ok(())
    }

    /// Replaces `out` with its bytes, and starts again from nothing.
    #[inline]
    pub fn drain_into(&mut self, out: &mut Vec<u8>) {
        out.clear();
        put_varint(out, std::mem::take(&mut self.tokens));
        while let Some((spelling, tokens)) = self.spellings.pop_first() {
            put_varint(out, tokens);
            put_varint(out, spelling.len() as u64);
            out.extend_from_slice(&spelling);
        }
    }
}
