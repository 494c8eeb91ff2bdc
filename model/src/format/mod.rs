//! The bytes of a model. Each structure has its writer beside its reader, and `docs/format.md`
//! draws them.
//!
//! Readers take plain bytes and trust none of them: what does not fit is [`Malformed`].

pub mod counts;
pub mod index;
pub mod manifest;
pub mod part;
pub mod pnpmi;
pub mod rows;
pub mod strongest;
pub mod words;

/// Bytes that break the format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Malformed;

/// Splits `count` items of `N` bytes off the front of `bytes`.
#[inline(always)]
fn take<'a, const N: usize>(
    bytes: &mut &'a [u8],
    count: usize,
) -> Result<&'a [[u8; N]], Malformed> {
    let length = count.checked_mul(N).ok_or(Malformed)?;
    Ok(bytes.split_off(..length).ok_or(Malformed)?.as_chunks().0)
}

/// Appends a LEB128 number.
#[inline]
pub fn put_varint(out: &mut Vec<u8>, number: u64) {
    let mut bytes = [0; 10];
    let end = out.len() + integer_encoding::VarInt::encode_var(number, &mut bytes);
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

/// Splits a LEB128 number off the front of `bytes`.
#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    // Most are one byte, and the general decoder is a call.
    if let Some(&[byte @ ..0x80]) = bytes.first_chunk() {
        *bytes = &bytes[1..];
        return Ok(byte.into());
    }
    let (number, length) = integer_encoding::VarInt::decode_var(bytes).ok_or(Malformed)?;
    *bytes = &bytes[length..];
    Ok(number)
}
