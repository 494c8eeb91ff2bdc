//! The fast path: finds runs of word bytes 64 at a time, and hands the few that hold an
//! apostrophe or an unusual character to the general tokeniser.

use super::characters::two_byte_letters;
use super::settings::{Split, TokeniserSettings};
use super::tokens::Tokens;
use super::{first_rules, general};
use crate::simd::{Simd, vectorised};

pub(super) fn tokenise(settings: &TokeniserSettings, text: &str, out: &mut Tokens) {
    out.text.extend_from_slice(text.as_bytes());
    // At least one byte of padding, which ends the last run.
    out.text.resize((text.len() / 64 + 1) * 64, 0);
    let edges = vectorised(
        #[inline(always)]
        |simd| find_runs(simd, settings, text.as_bytes(), out),
    );
    let runs = std::mem::take(&mut out.edges);
    let mut rest: &[[u32; 2]] = runs[..edges].as_chunks().0;
    let mut position = 0;
    while let Some(special) = next_bit(&out.special, position) {
        let plain = rest.iter().take_while(|&&[_, end]| end as usize <= special).count();
        out.spans.extend_from_slice(&rest[..plain]);
        let [start, end] = rest[plain];
        let run = start as usize..end as usize;
        if fold_two_byte_word(&mut out.text[run.clone()], settings.keep_case) {
            out.spans.push([start, end]);
        } else if settings.has_first_rules() {
            first_rules::tokenise(settings, &text[run], out);
        } else {
            general::tokenise(settings, &text[run], out);
        }
        rest = &rest[plain + 1..];
        position = end as usize;
    }
    out.spans.extend_from_slice(rest);
    out.edges = runs;
}

/// Folds the case of `out.text`, fills `out.edges` with where runs start and end, and marks in
/// `out.special` the bytes that this path cannot judge. Returns the number of edges.
#[inline(always)]
fn find_runs(simd: Simd, settings: &TokeniserSettings, text: &[u8], out: &mut Tokens) -> usize {
    if out.edges.len() < out.text.len() {
        out.edges.resize(out.text.len(), 0);
    }
    out.special.clear();
    let (mut edges, mut carry) = (0, 0);
    let has_joiners = settings.split == Split::Words && !settings.has_first_rules();
    // The first rules see no more in an underscore than in an apostrophe.
    let underscore = if has_joiners { b'_' } else { b'\'' };
    for (index, block) in out.text.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        let (mut plain, mut special) = match settings.split {
            Split::Words => (
                simd.mask(block, |b| {
                    ((b | 32).wrapping_sub(b'a') < 26) | (b.wrapping_sub(b'0') < 10)
                }),
                simd.mask(block, |b| (b >= 0x80) | (b == b'\'') | (b == underscore)),
            ),
            Split::Whitespace => {
                (simd.mask(block, |b| b.wrapping_sub(b'!') < 94), simd.mask(block, |b| b >= 0x80))
            }
        };
        if has_joiners {
            // Most of these marks have a space after them, or a letter before.
            let inside = plain | special;
            let mut marks = simd.mask(block, |b| (b == b'.') | (b == b',') | (b == b'"'))
                & (inside >> 1 | 1 << 63);
            while marks != 0 {
                let (bit, at) =
                    (marks & marks.wrapping_neg(), index * 64 + marks.trailing_zeros() as usize);
                match text.get(at.wrapping_sub(1)..at + 2) {
                    Some([b'0'..=b'9', b'.' | b',', b'0'..=b'9']) => plain |= bit,
                    Some([b'0'..=b'9' | 0x80.., _, b'0'..=b'9' | 0x80..]) => special |= bit,
                    _ => {}
                }
                marks ^= bit;
            }
            if settings.social {
                special |= simd.mask(block, |b| (b == b'#') | (b == b'@'));
            }
        }
        if !settings.keep_case {
            block.make_ascii_lowercase();
        }
        out.special.push(special);
        let inside = plain | special;
        let slots = out.edges[edges..].first_chunk_mut().expect("at most one edge a byte");
        edges += simd.set_bits::<8>(inside ^ (inside << 1 | carry), index as u32 * 64, slots);
        carry = inside >> 63;
    }
    edges
}

/// Folds a run in place if it is one word of plain letters of one or two bytes, as most words of
/// accented Latin, Greek, Cyrillic, Hebrew and Arabic are. Otherwise it may leave the run garbled.
fn fold_two_byte_word(mut run: &mut [u8], keep_case: bool) -> bool {
    let lower = two_byte_letters();
    loop {
        run = match run {
            [] => return true,
            [first @ 0xC0..0xE0, second, rest @ ..] => {
                let folded = lower[usize::from(*first & 0x1F) << 6 | usize::from(*second & 0x3F)];
                if folded == [0; 2] {
                    return false;
                }
                if !keep_case {
                    [*first, *second] = folded;
                }
                rest
            }
            [byte, rest @ ..] if byte.is_ascii_alphanumeric() => rest,
            _ => return false,
        };
    }
}

fn next_bit(masks: &[u64], from: usize) -> Option<usize> {
    let mut index = from / 64;
    let mut mask = masks.get(index)? & (u64::MAX << (from % 64));
    while mask == 0 {
        index += 1;
        mask = *masks.get(index)?;
    }
    Some(index * 64 + mask.trailing_zeros() as usize)
}
