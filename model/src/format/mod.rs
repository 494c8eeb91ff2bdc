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

/// A number under this takes at most four bytes of LEB128.
const SHORT_VARINT_END: u64 = 1 << 28;

/// Those bytes, the first lowest, and how many they are. It has no branch, and so is vectorised.
#[inline(always)]
fn short_varint(number: u32) -> (u32, u32) {
    let (mut bytes, mut length) = (0, 1);
    for byte in 0..4 {
        let rest = number >> (7 * byte);
        bytes |= (rest & 0x7F | u32::from(rest > 0x7F) << 7) << (8 * byte);
        length += u32::from(rest > 0x7F);
    }
    (bytes, length)
}

/// Splits a LEB128 number off the front of `bytes`.
#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    // Most are one byte or two, and which cannot be predicted. The general decoder is a call.
    if let Some(&[first, second]) = bytes.first_chunk()
        && first & second < 0x80
    {
        let has_second = first >> 7;
        *bytes = &bytes[1 + usize::from(has_second)..];
        return Ok(u64::from(first & 0x7F) | u64::from(second * has_second) << 7);
    }
    let (number, length) = integer_encoding::VarInt::decode_var(bytes).ok_or(Malformed)?;
    *bytes = &bytes[length..];
    Ok(number)
}
