//! The container of every part but the FST: one row of bytes per word.
//!
//! ```text
//! offsets  u64 × (rows + 1)   row i is data[offsets[i]..offsets[i + 1]]
//! data
//! ```
//!
//! A row does not depend on where it lies, so ranges of rows can be made apart and joined.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::{Malformed, take};

/// The size of the offsets of `rows` rows, and so the position of the data.
pub fn index_bytes(rows: u32) -> u64 {
    8 * (u64::from(rows) + 1)
}

/// A whole container of a few rows.
pub fn container(rows: &[&[u8]]) -> Vec<u8> {
    let ends = rows.iter().scan(0, |end, row| {
        *end += row.len() as u64;
        Some(*end)
    });
    let offsets: Vec<_> = [0].into_iter().chain(ends).flat_map(u64::to_le_bytes).collect();
    [&[&offsets[..]], rows].concat().concat()
}

/// A view of some consecutive rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowsView<'a> {
    offsets: &'a [[u8; 8]],
    data: &'a [u8],
    /// The offset of `data[0]`.
    base: u64,
}

impl<'a> RowsView<'a> {
    /// All the rows of a part.
    #[inline]
    pub fn new(mut bytes: &'a [u8], rows: u32) -> Result<Self, Malformed> {
        Ok(Self { offsets: take(&mut bytes, rows as usize + 1)?, data: bytes, base: 0 })
    }

    /// The bytes of one row.
    #[inline(always)]
    pub fn get(&self, row: u32) -> Result<&'a [u8], Malformed> {
        let Some([start, end]) = self.offsets.get(row as usize..row as usize + 2) else {
            return Err(Malformed);
        };
        let position = |offset: &[u8; 8]| {
            usize::try_from(u64::from_le_bytes(*offset).wrapping_sub(self.base))
                .map_err(|_| Malformed)
        };
        self.data.get(position(start)?..position(end)?).ok_or(Malformed)
    }

    /// Starts loading a row's offsets into the cache.
    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch_index(self.offsets, row as usize);
    }
}

/// Consecutive rows in memory, on their way to or from a file.
#[derive(Debug, Clone)]
pub struct RowBuffer {
    /// The id of the first row.
    pub first: u32,
    /// Offsets as in the container, except that the first need not be 0.
    pub offsets: Vec<[u8; 8]>,
    /// The rows' bytes.
    pub data: Vec<u8>,
}

impl RowBuffer {
    /// No rows yet.
    pub fn new(first: u32) -> Self {
        Self { first, offsets: vec![[0; 8]], data: Vec::new() }
    }

    /// Closes the row that was appended to `data`.
    #[inline]
    pub fn end_row(&mut self) {
        self.offsets.push((self.data.len() as u64).to_le_bytes());
    }

    /// The ids of its rows.
    pub fn ids(&self) -> Range<u32> {
        self.first..self.first + (self.offsets.len() - 1) as u32
    }

    /// The bytes of the row with this id.
    #[inline]
    pub fn get(&self, id: u32) -> Result<&[u8], Malformed> {
        let base = u64::from_le_bytes(self.offsets[0]);
        RowsView { offsets: &self.offsets, data: &self.data, base }.get(id - self.first)
    }
}
