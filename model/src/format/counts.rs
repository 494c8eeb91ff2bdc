//! A row of the counts matrix, laid out for size. Its columns are the more frequent words.
//!
//! ```text
//! cells    varint                                        (an empty row has no bytes at all)
//! skips    (u32 last column, u32 end) × (blocks − 1)     for every block but the last
//! blocks   of 128 cells; the last may be shorter
//! ```
//!
//! A gap is the number of columns skipped before a cell. A packed block is the bit widths of its
//! gaps and of its counts less one, a byte each, then both lists bit-packed. A short block, or one
//! with a count past 32 bits, is the byte 255 and then for each cell the varint `gap × 2 +
//! (count > 1)`, followed by `count − 2` if that bit is set.

use std::ops::Range;

use bitpacking::{BitPacker, BitPacker4x};
use prefetch_index::prefetch_index;

use super::{Malformed, SHORT_VARINT_END, put_varint, short_varint, take, take_varint};
use crate::simd::vectorised;

const BLOCK_CELLS: usize = BitPacker4x::BLOCK_LEN;
const VARINT_BLOCK: u8 = u8::MAX;

/// Appends a row. `columns` must ascend, and no count may be 0.
pub fn encode(columns: &[u32], counts: &[u64], out: &mut Vec<u8>) {
    if columns.is_empty() {
        return;
    }
    put_varint(out, columns.len() as u64);
    let mut skip = out.len();
    let start = skip + 8 * ((columns.len() - 1) / BLOCK_CELLS);
    out.resize(start, 0);
    let mut previous = None;
    for (columns, counts) in columns.chunks(BLOCK_CELLS).zip(counts.chunks(BLOCK_CELLS)) {
        vectorised(
            #[inline(always)]
            |_| encode_block(previous, columns, counts, out),
        );
        let last = columns[columns.len() - 1];
        previous = Some(last);
        if skip < start {
            let end = u32::try_from(out.len() - start).expect("a row is under 4 GiB");
            let entry = u64::from(last) | u64::from(end) << 32;
            out[skip..skip + 8].copy_from_slice(&entry.to_le_bytes());
            skip += 8;
        }
    }
}

#[inline(always)]
fn encode_block(previous: Option<u32>, columns: &[u32], counts: &[u64], out: &mut Vec<u8>) {
    if let Ok(counts) = <&[u64; BLOCK_CELLS]>::try_from(counts)
        && let Ok(all) = u32::try_from(counts.iter().fold(0, |all, count| all | (count - 1)))
    {
        let packer = BitPacker4x::new();
        let gap_bits = packer.num_bits_strictly_sorted(previous, columns);
        let count_bits = (u32::BITS - all.leading_zeros()) as u8;
        out.extend_from_slice(&[gap_bits, count_bits]);
        let gaps_at = out.len();
        let counts_at = gaps_at + BitPacker4x::compressed_block_size(gap_bits);
        out.resize(counts_at + BitPacker4x::compressed_block_size(count_bits), 0);
        packer.compress_strictly_sorted(previous, columns, &mut out[gaps_at..], gap_bits);
        let mut less_one = [0; BLOCK_CELLS];
        for (less_one, count) in less_one.iter_mut().zip(counts) {
            *less_one = (count - 1) as u32;
        }
        packer.compress(&less_one, &mut out[counts_at..], count_bits);
        return;
    }
    out.push(VARINT_BLOCK);
    let mut next = previous.map_or(0, |column| column + 1);
    let greatest =
        counts.iter().fold(2 * u64::from(columns[columns.len() - 1]), |all, count| all | count);
    if greatest < SHORT_VARINT_END {
        return put_short_cells(next, columns, counts, out);
    }
    for (&column, &count) in columns.iter().zip(counts) {
        put_varint(out, u64::from(column - next) << 1 | u64::from(count > 1));
        if count > 1 {
            put_varint(out, count - 2);
        }
        next = column + 1;
    }
}

/// The varints of cells that each fit eight bytes, as nearly all do. Rare words' rows are made of
/// nothing else, and a branch on each one's length would take most of their time.
#[inline(always)]
fn put_short_cells(first: u32, columns: &[u32], counts: &[u64], out: &mut Vec<u8>) {
    const LANES: usize = 16;
    let cells = columns.len().min(BLOCK_CELLS);
    let (mut edges, mut padded) = ([0; BLOCK_CELLS + 1], [0; BLOCK_CELLS]);
    edges[0] = first.wrapping_sub(1);
    edges[1..=cells].copy_from_slice(columns);
    padded[..cells].copy_from_slice(counts);
    let (mut codes, mut lengths) = ([0u64; BLOCK_CELLS], [0u8; BLOCK_CELLS]);
    for group in 0..cells.div_ceil(LANES) {
        for lane in 0..LANES {
            let cell = group * LANES + lane;
            let (gap, count) =
                (edges[cell + 1].wrapping_sub(edges[cell]).wrapping_sub(1), padded[cell] as u32);
            let (gap, gap_bytes) = short_varint(gap << 1 | u32::from(count > 1));
            let (more, more_bytes) = short_varint(count.saturating_sub(2));
            codes[cell] = u64::from(gap) | u64::from(more) << (8 * gap_bytes);
            lengths[cell] = (gap_bytes + more_bytes * u32::from(count > 1)) as u8;
        }
    }
    let (mut bytes, mut end) = ([0; 8 * BLOCK_CELLS + 8], 0);
    for (code, &length) in codes[..cells].iter().zip(&lengths) {
        bytes[end % (8 * BLOCK_CELLS)..][..8].copy_from_slice(&code.to_le_bytes());
        end += usize::from(length);
    }
    out.extend_from_slice(&bytes[..end]);
}

/// Room for one decoded block.
#[derive(Debug, Clone)]
pub struct CountBlock {
    columns: [u32; BLOCK_CELLS],
    counts: [u64; BLOCK_CELLS],
    narrow: [u32; BLOCK_CELLS],
}

impl Default for CountBlock {
    fn default() -> Self {
        Self { columns: [0; BLOCK_CELLS], counts: [0; BLOCK_CELLS], narrow: [0; BLOCK_CELLS] }
    }
}

/// A view of one row.
#[derive(Debug, Clone, Copy, Default)]
pub struct CountRow<'a> {
    cells: usize,
    skips: &'a [[u8; 8]],
    blocks: &'a [u8],
}

impl<'a> CountRow<'a> {
    /// Reads the header.
    #[inline]
    pub fn new(mut bytes: &'a [u8]) -> Result<Self, Malformed> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let cells = usize::try_from(take_varint(&mut bytes)?).map_err(|_| Malformed)?;
        let skips = take(&mut bytes, cells.checked_sub(1).ok_or(Malformed)? / BLOCK_CELLS)?;
        Ok(Self { cells, skips, blocks: bytes })
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.cells
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.cells == 0
    }

    /// Starts loading what [`Self::get`] reads.
    #[inline]
    pub fn prefetch_column(&self, column: u32) {
        let start = self.skip_before(self.block_of(column)).unwrap_or(0) >> 32;
        (0..4).for_each(|line| prefetch_index(self.blocks, start as usize + 64 * line));
    }

    #[inline]
    fn skip_before(&self, block: usize) -> Option<u64> {
        block.checked_sub(1).map(|before| u64::from_le_bytes(self.skips[before]))
    }

    /// The count in a column, or 0.
    #[inline]
    pub fn get(&self, column: u32, block: &mut CountBlock) -> Result<u64, Malformed> {
        if self.is_empty() {
            return Ok(0);
        }
        let cells = self.decode(self.block_of(column), column, block)?;
        Ok(block.columns[..cells].binary_search(&column).map_or(0, |cell| block.counts[cell]))
    }

    /// Calls `visit` with each column and count in `columns`, in order. Even in a damaged row, it
    /// sees no column outside that range.
    #[inline(always)]
    pub fn for_each(
        &self,
        columns: Range<u32>,
        block: &mut CountBlock,
        mut visit: impl FnMut(u32, u64),
    ) -> Result<(), Malformed> {
        self.for_each_block(
            columns.clone(),
            block,
            #[inline(always)]
            |found, counts| {
                for (&column, &count) in found.iter().zip(counts) {
                    if columns.contains(&column) {
                        visit(column, count);
                    }
                }
            },
        )
    }

    /// Calls `visit` with the columns and counts of each block that may have some of `columns`.
    #[inline(always)]
    pub fn for_each_block(
        &self,
        columns: Range<u32>,
        block: &mut CountBlock,
        mut visit: impl FnMut(&mut [u32], &[u64]),
    ) -> Result<(), Malformed> {
        if self.is_empty() || columns.is_empty() {
            return Ok(());
        }
        for index in self.block_of(columns.start)..=self.block_of(columns.end - 1) {
            let cells = self.decode(index, columns.end - 1, block)?;
            visit(&mut block.columns[..cells], &block.counts[..cells]);
        }
        Ok(())
    }

    #[inline]
    fn block_of(&self, column: u32) -> usize {
        let is_before = |skip: &[u8; 8]| (u64::from_le_bytes(*skip) as u32) < column;
        // Most look-ups are for frequent words, so the search gallops from the start, and stays
        // in the cache line that it has.
        let mut end = 4;
        while self.skips.get(end - 1).is_some_and(is_before) {
            end *= 4;
        }
        self.skips[..end.min(self.skips.len())].partition_point(is_before)
    }

    /// Decodes a block, at least as far as the column `until`, and returns the cells decoded.
    fn decode(&self, index: usize, until: u32, block: &mut CountBlock) -> Result<usize, Malformed> {
        let skip = self.skip_before(index);
        let previous = skip.map(|skip| skip as u32);
        let mut bytes = self.blocks.get((skip.unwrap_or(0) >> 32) as usize..).ok_or(Malformed)?;
        let cells = (self.cells - index * BLOCK_CELLS).min(BLOCK_CELLS);
        let [gap_bits] = take(&mut bytes, 1)?[0];
        if gap_bits == VARINT_BLOCK {
            let mut next = previous.map_or(0, |column| column.wrapping_add(1));
            for cell in 0..cells {
                let code = take_varint(&mut bytes)?;
                let column = next.wrapping_add((code >> 1) as u32);
                block.columns[cell] = column;
                block.counts[cell] = match code & 1 {
                    0 => 1,
                    _ => take_varint(&mut bytes)?.saturating_add(2),
                };
                if column >= until {
                    return Ok(cell + 1);
                }
                next = column + 1;
            }
            return Ok(cells);
        }
        let [count_bits] = take(&mut bytes, 1)?[0];
        if gap_bits.max(count_bits) > 32 {
            return Err(Malformed);
        }
        let gaps = take::<16>(&mut bytes, gap_bits.into())?.as_flattened();
        let counts = take::<16>(&mut bytes, count_bits.into())?.as_flattened();
        let packer = BitPacker4x::new();
        packer.decompress_strictly_sorted(previous, gaps, &mut block.columns, gap_bits);
        packer.decompress(counts, &mut block.narrow, count_bits);
        for (count, &less_one) in block.counts.iter_mut().zip(&block.narrow) {
            *count = u64::from(less_one) + 1;
        }
        Ok(cells)
    }
}
