//! A row of the word table: the word's count as a varint, then its UTF-8 bytes.

use super::{Malformed, put_varint, take_varint};

/// Appends a row.
pub fn encode(word: &[u8], count: u64, out: &mut Vec<u8>) {
    put_varint(out, count);
    out.extend_from_slice(word);
}

/// The size of the row that [`encode`] writes.
pub fn encoded_bytes(word: &[u8], count: u64) -> usize {
    integer_encoding::VarInt::required_space(count) + word.len()
}

/// The word and its count.
#[inline]
pub fn decode(mut row: &[u8]) -> Result<(&[u8], u64), Malformed> {
    let count = take_varint(&mut row)?;
    Ok((row, count))
}
