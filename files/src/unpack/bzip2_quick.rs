//! An ordinary bzip2 block, at four times the speed of the reference decoder.
//!
//! Undoing a block's sort is a chain of cache misses, and `mibz2` follows many such chains at once.
//! It holds a block's whole text, so a block of long runs is left to the reference decoder, which
//! streams. So is one that it refuses: the reference has the last word on what is valid.

use mibz2::bits::Bits;
use mibz2::block::{Item, read_item};
use mibz2::bwt::{InverseBwt, Segmented};
use mibz2::{Kernels, Scratch, decode_block};

/// The most that runs may add to a block's 900 kB. They could add fifty times that.
const MAX_RUN_BYTES: usize = 2 << 20;
/// That of the largest blocks, and so good for any.
const LEVEL: u32 = 9;

/// Tables of 7 MB, which are kept from block to block.
#[derive(Default)]
pub(super) struct QuickDecoder(Scratch<WithShortRuns>);

impl QuickDecoder {
    /// The text of the block in these `bits` of `bytes`, which has matched its checksum.
    pub fn decode(&mut self, bytes: &[u8], bits: std::ops::Range<usize>) -> Option<Vec<u8>> {
        let mut reader = Bits::at(bytes, bits.start as u64);
        let Item::Block(block) = read_item(&mut reader, LEVEL, Vec::new()).ok()? else {
            return None;
        };
        let mut text = Vec::new();
        let is_sound = reader.bit_pos() == bits.end as u64
            && decode_block(&block, Kernels::detect(), &mut self.0, &mut text).is_ok();
        (is_sound && !text.is_empty()).then_some(text)
    }
}

/// Undoes the sort, but gives nothing if the runs would come to too much.
#[derive(Default)]
struct WithShortRuns(Segmented);

impl InverseBwt for WithShortRuns {
    fn invert(&mut self, sorted: &[u8], counts: &[u32; 256], start: u32, out: &mut Vec<u8>) {
        self.0.invert(sorted, counts, start, out);
        // After four equal bytes comes the number of further ones.
        let further = |&[a, b, c, d, count]: &[u8; 5]| {
            u32::from(count) * u32::from((a == b) & (b == c) & (c == d))
        };
        if out.array_windows().map(further).sum::<u32>() as usize > MAX_RUN_BYTES {
            out.clear();
        }
    }
}
