//! A row of the index that completes the PNPMI triangle for `neighbors`.
//!
//! Row w of the matrix has w's pairs with more frequent words; its pairs with rarer words lie in
//! all the later rows. Row w of this index has the [`LENGTH`] strongest of those, each as a u32 id
//! and a u16 value, strongest first, ties by id.

use super::Malformed;

/// The most entries in a row. A shorter row is complete.
pub const LENGTH: usize = 32;

/// A word and its value, packed so that a greater entry ranks higher.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ranked(u64);

impl Ranked {
    /// Stands for no entry, and ranks below any.
    pub const NONE: Self = Self(0);

    /// Packs an id and a stored PNPMI value.
    #[inline]
    pub fn new(id: u32, value: u16) -> Self {
        Self(u64::from(value) << 32 | u64::from(!id))
    }

    /// The word.
    #[inline]
    pub fn id(self) -> u32 {
        !(self.0 as u32)
    }

    /// The stored PNPMI value.
    #[inline]
    pub fn value(self) -> u16 {
        (self.0 >> 32) as u16
    }
}

/// Appends a row. `entries` are in order.
pub fn encode(entries: &[Ranked; LENGTH], out: &mut Vec<u8>) {
    for entry in entries.iter().take_while(|&&entry| entry != Ranked::NONE) {
        out.extend_from_slice(&entry.id().to_le_bytes());
        out.extend_from_slice(&entry.value().to_le_bytes());
    }
}

/// The entries of a row.
pub fn decode(row: &[u8]) -> Result<impl ExactSizeIterator<Item = Ranked>, Malformed> {
    let (entries, []) = row.as_chunks() else { return Err(Malformed) };
    Ok(entries.iter().map(|&[a, b, c, d, e, f]| {
        Ranked::new(u32::from_le_bytes([a, b, c, d]), u16::from_le_bytes([e, f]))
    }))
}
