//! A row of the PNPMI matrix, laid out for look-up. Its columns are the more frequent words.
//!
//! ```text
//! header   u16 blocks, u16 head cells, u32 near cells     (an empty row has no bytes at all)
//! head     u64 × blocks     48 bits that mark columns, under a u16 count of the cells before
//! near     u16 × near       the columns after the head and under 65,536
//! values   u16 × cells      in column order
//! far      u32 × the rest   the remaining columns
//! ```
//!
//! Rows are densest in their first columns, which is also where most look-ups from running text
//! fall. There a bitmap is both smaller than a list and searched in one step.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::{Malformed, take};
use crate::simd::Simd;

const BLOCK_COLUMNS: u32 = 48;
const BLOCK_MASK: u64 = (1 << BLOCK_COLUMNS) - 1;
/// Keeps the head's cell counts within 16 bits.
const MAX_BLOCKS: u32 = u16::MAX as u32 / BLOCK_COLUMNS;
const NEAR_COLUMNS: u32 = 1 << 16;
const SCALE: f64 = u16::MAX as f64;

/// The stored form of a positive NPMI, within 1.6e-5 of it. It is never 0, which means no pair.
#[inline(always)]
pub fn quantise(npmi: f64) -> u16 {
    // Adding 2^52 leaves the rounded number in the low bits. Unlike a cast, that is vectorised.
    const ROUND: f64 = (1u64 << 52) as f64;
    ((npmi * SCALE).clamp(1.0, SCALE) + ROUND).to_bits() as u16
}

/// The PNPMI that a stored value, or a sum of them, stands for.
#[inline(always)]
pub fn dequantise(value: impl Into<f64>) -> f64 {
    value.into() / SCALE
}

/// Appends a row. `columns` must ascend.
#[inline(always)]
pub fn encode(columns: &[u32], values: &[u16], out: &mut Vec<u8>) {
    if columns.is_empty() {
        return;
    }
    let (blocks, in_head) = choose_head(columns);
    let (head, rest) = columns.split_at(in_head);
    let (near, far) = rest.split_at(rest.partition_point(|&column| column < NEAR_COLUMNS));
    out.extend_from_slice(&(blocks as u16).to_le_bytes());
    out.extend_from_slice(&(head.len() as u16).to_le_bytes());
    out.extend_from_slice(&(near.len() as u32).to_le_bytes());

    let masks = grow(out, blocks);
    // The mask stays in a register, since reading back what was just stored is slow.
    let (mut last, mut mask) = (0, 0u64);
    for &column in head {
        let block = column / BLOCK_COLUMNS;
        mask =
            std::hint::select_unpredictable(block == last, mask, 0) | 1 << (column % BLOCK_COLUMNS);
        (masks[block as usize], last) = (mask.to_le_bytes(), block);
    }
    let mut before = 0;
    for bytes in masks {
        let mask = u64::from_le_bytes(*bytes);
        *bytes = (mask | before << BLOCK_COLUMNS).to_le_bytes();
        before += u64::from(mask.count_ones());
    }
    put(out, near, |column| (column as u16).to_le_bytes());
    put(out, values, u16::to_le_bytes);
    put(out, far, u32::to_le_bytes);
}

/// Appends zeros for `count` items of `N` bytes, and returns them.
#[inline(always)]
fn grow<const N: usize>(out: &mut Vec<u8>, count: usize) -> &mut [[u8; N]] {
    let start = out.len();
    out.resize(start + N * count, 0);
    out[start..].as_chunks_mut().0
}

#[inline(always)]
fn put<T: Copy, const N: usize>(out: &mut Vec<u8>, items: &[T], bytes: impl Fn(T) -> [u8; N]) {
    for (slot, &item) in grow(out, items.len()).iter_mut().zip(items) {
        *slot = bytes(item);
    }
}

/// The blocks and cells of the head: about the longest that is no larger than a list would be.
fn choose_head(columns: &[u32]) -> (usize, usize) {
    const CELLS_PER_BLOCK: usize = size_of::<u64>() / size_of::<u16>();
    let blocks_for = |cells: usize| (columns[cells - 1] / BLOCK_COLUMNS + 1) as usize;
    let mut cells = columns.partition_point(|&column| column < MAX_BLOCKS * BLOCK_COLUMNS);
    while cells > 0 && blocks_for(cells) * CELLS_PER_BLOCK > cells {
        cells -= cells.div_ceil(8);
    }
    let blocks = if cells == 0 { 0 } else { blocks_for(cells) };
    (blocks, columns.partition_point(|&column| column < blocks as u32 * BLOCK_COLUMNS))
}

/// A view of one row.
#[derive(Debug, Clone, Copy, Default)]
pub struct PnpmiRow<'a> {
    head: &'a [[u8; 8]],
    near: &'a [[u8; 2]],
    far: &'a [[u8; 4]],
    values: &'a [[u8; 2]],
}

impl<'a> PnpmiRow<'a> {
    /// Reads the header.
    #[inline(always)]
    pub fn new(mut bytes: &'a [u8]) -> Result<Self, Malformed> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let header = u64::from_le_bytes(take(&mut bytes, 1)?[0]);
        let head = take(&mut bytes, usize::from(header as u16))?;
        let near = take(&mut bytes, (header >> 32) as usize)?;
        let listed = usize::from((header >> 16) as u16) + near.len();
        let far = bytes.len().checked_sub(2 * listed).ok_or(Malformed)? / 6;
        let values = take(&mut bytes, listed + far)?;
        Ok(Self { head, near, values, far: take(&mut bytes, far)? })
    }

    /// The number of cells.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The value in a column, or 0.
    #[inline(always)]
    pub fn get(&self, column: u32) -> u16 {
        self.value(self.find(column))
    }

    /// Starts loading what [`Self::find`] reads first.
    #[inline(always)]
    pub fn prefetch_column(&self, column: u32) {
        match (column / BLOCK_COLUMNS) as usize {
            block if block < self.head.len() => prefetch_index(self.head, block),
            _ => {
                for quarter in 0..4 {
                    prefetch_index(self.near, self.near.len() * quarter / 4);
                }
            }
        }
    }

    /// The same for some columns that rise. Those past the head all start their search alike.
    #[inline(always)]
    pub fn prefetch_columns(&self, columns: impl Iterator<Item = u32>) {
        for column in columns {
            self.prefetch_column(column);
            if (column / BLOCK_COLUMNS) as usize >= self.head.len() {
                break;
            }
        }
    }

    /// Which cell has this column; `usize::MAX` if none has.
    #[inline(always)]
    pub fn find(&self, column: u32) -> usize {
        let (cell, present) = self.rank(column);
        if present { cell } else { usize::MAX }
    }

    /// Starts loading what [`Self::value`] reads.
    #[inline(always)]
    pub fn prefetch_value(&self, cell: usize) {
        prefetch_index(self.values, cell.min(self.len()));
    }

    /// The value in a cell, or 0 past the end.
    #[inline(always)]
    pub fn value(&self, cell: usize) -> u16 {
        self.values.get(cell).map_or(0, |&value| u16::from_le_bytes(value))
    }

    /// How many cells come before this column, and whether it has one.
    #[inline(always)]
    fn rank(&self, column: u32) -> (usize, bool) {
        if let Some(&block) = self.head.get((column / BLOCK_COLUMNS) as usize) {
            let (block, bit) = (u64::from_le_bytes(block), 1 << (column % BLOCK_COLUMNS));
            let before = (block >> BLOCK_COLUMNS) as u32 + (block & (bit - 1)).count_ones();
            return (before as usize, block & bit != 0);
        }
        let (start, found) = match u16::try_from(column) {
            Ok(column) => (
                self.near_start(),
                self.near.binary_search_by_key(&column, |&c| u16::from_le_bytes(c)),
            ),
            Err(_) => (
                self.far_start(),
                self.far.binary_search_by_key(&column, |&c| u32::from_le_bytes(c)),
            ),
        };
        (start + found.unwrap_or_else(|at| at), found.is_ok())
    }

    #[inline(always)]
    fn near_start(&self) -> usize {
        self.far_start() - self.near.len()
    }

    #[inline(always)]
    fn far_start(&self) -> usize {
        self.len() - self.far.len()
    }

    /// The column of each cell. It is faster than [`Self::for_each`] for all of a row.
    #[inline(always)]
    pub fn columns<'c>(&self, simd: Simd, room: &'c mut Vec<u32>) -> Result<&'c [u32], Malformed> {
        room.resize(room.len().max(self.len() + 64), 0);
        let (out, mut found) = (&mut room[..self.len() + 64], 0);
        for (&block, first) in self.head.iter().zip((0..).step_by(BLOCK_COLUMNS as usize)) {
            let slots = out[found..].first_chunk_mut().ok_or(Malformed)?;
            found += simd.set_bits::<8>(u64::from_le_bytes(block) & BLOCK_MASK, first, slots);
        }
        for (slot, &column) in out[self.near_start()..].iter_mut().zip(self.near) {
            *slot = u16::from_le_bytes(column).into();
        }
        for (slot, &column) in out[self.far_start()..].iter_mut().zip(self.far) {
            *slot = u32::from_le_bytes(column);
        }
        if found == self.near_start() { Ok(&out[..self.len()]) } else { Err(Malformed) }
    }

    /// The value of each cell.
    #[inline(always)]
    pub fn values(&self) -> impl Iterator<Item = u16> + use<'a> {
        self.values.iter().map(|&value| u16::from_le_bytes(value))
    }

    /// Calls `visit` with each column and value in `columns`, in order. Even in a damaged row, it
    /// sees no column outside that range.
    #[inline(always)]
    pub fn for_each(&self, columns: Range<u32>, mut visit: impl FnMut(u32, u16)) {
        let mut visit = |column: u32, value: &[u8; 2]| {
            if columns.contains(&column) {
                visit(column, u16::from_le_bytes(*value));
            }
        };
        let blocks = columns.start / BLOCK_COLUMNS..columns.end.div_ceil(BLOCK_COLUMNS);
        for (index, &block) in blocks.clone().zip(self.head.iter().skip(blocks.start as usize)) {
            let block = u64::from_le_bytes(block);
            let mut mask = block & BLOCK_MASK;
            let values = self.values.iter().skip((block >> BLOCK_COLUMNS) as usize);
            for value in values.take(mask.count_ones() as usize) {
                visit(index * BLOCK_COLUMNS + mask.trailing_zeros(), value);
                mask &= mask - 1;
            }
        }
        let start = if columns.start == 0 { 0 } else { self.rank(columns.start).0 };
        let end = self.rank(columns.end).0;
        let within = |first: usize, length: usize| {
            let end = end.saturating_sub(first).min(length);
            start.saturating_sub(first).min(end)..end
        };
        let near = within(self.near_start(), self.near.len());
        let values = &self.values[self.near_start() + near.start..];
        for (&column, value) in self.near[near].iter().zip(values) {
            visit(u16::from_le_bytes(column).into(), value);
        }
        let far = within(self.far_start(), self.far.len());
        let values = &self.values[self.far_start() + far.start..];
        for (&column, value) in self.far[far].iter().zip(values) {
            visit(u32::from_le_bytes(column), value);
        }
    }
}
