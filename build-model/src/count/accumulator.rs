//! Adds up one row: near columns in a directly indexed table, far ones in a hash map. Its size is
//! therefore the same under any vocabulary.

use bytemuck::Pod;
use hashbrown::HashMap;
use lexassoc_model::simd::{self, set_bits};

use super::top::{TOP, TopCounts};
use crate::pages::Pages;

/// Ids under this are "near": they fit 16 bits with a value to spare, and make up nearly all of
/// any text. The others are "far".
pub(super) const NEAR: u32 = u16::MAX as u32;

const COLUMNS: usize = 1 << 16;
const GROUPS: usize = COLUMNS / 64;
/// How many ids are copied to the queue at once, and how many are counted from it at once.
pub(super) const STRIDE: usize = 32;
const STAGED: usize = 64;

/// A cell of the table. A row uses the narrowest that cannot overflow, to fit more in the cache.
pub(crate) trait Counter: Pod + Ord + Into<u64> + std::ops::AddAssign {
    const MAX: u64;
    fn narrow(count: u64) -> Self;
}

macro_rules! counter {
    ($($type:ty),+) => {$(
        impl Counter for $type {
            const MAX: u64 = <$type>::MAX as u64;

            #[inline(always)]
            fn narrow(count: u64) -> Self {
                count as Self
            }
        }
    )+};
}
counter!(u8, u16, u32, u64);

/// A finished row, in column order.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cells<'a> {
    pub columns: &'a [u32],
    pub counts: &'a [u64],
}

/// A thread's memory for rows. It is all zero between rows.
pub(crate) struct Accumulator {
    table: Pages<u64>,
    occupied: Box<[u64; GROUPS]>,
    staged: Box<[u16; STAGED + STRIDE]>,
    far: HashMap<u32, u64>,
    far_cells: Vec<(u32, u64)>,
    columns: Vec<u32>,
    counts: Vec<u64>,
}

impl Accumulator {
    pub fn new() -> Self {
        Self {
            table: Pages::zeroed(COLUMNS),
            occupied: Box::new([0; GROUPS]),
            staged: Box::new([0; STAGED + STRIDE]),
            far: HashMap::new(),
            far_cells: Vec::new(),
            columns: vec![0; COLUMNS + 64],
            counts: vec![0; COLUMNS],
        }
    }

    /// Has `fill` add to row `row`, and returns the cells with a count of at least `floor`.
    ///
    /// A `SPARSE` row notes each column as it is touched. The others scan the whole table instead,
    /// which is cheaper once there are a few hundred cells.
    #[inline(always)]
    pub fn sum<C: Counter, const SPARSE: bool, E>(
        &mut self,
        row: u32,
        floor: u64,
        fill: impl FnOnce(&mut RowSums<C, SPARSE>) -> Result<(), E>,
    ) -> Result<Cells<'_>, E> {
        let Self { table, occupied, staged, far, far_cells, columns, counts } = self;
        let table: &mut [C; COLUMNS] =
            bytemuck::cast_slice_mut(table).first_chunk_mut().expect("u64 is the widest");
        let mut sums = RowSums { table, occupied, staged, waiting: 0, far };
        fill(&mut sums)?;
        sums.count_staged(0..sums.waiting);

        let (near_columns, near_counts) = (&mut columns[..], &mut counts[..]);
        let groups = (row as usize).div_ceil(64).min(GROUPS);
        if !SPARSE {
            let least = C::narrow(floor.min(C::MAX));
            for (mask, group) in occupied.iter_mut().zip(&table.as_chunks::<64>().0[..groups]) {
                *mask = simd::mask(group, |count| count >= least);
            }
        }
        let mut found = 0;
        for (index, masks) in
            occupied.as_chunks_mut::<64>().0[..groups.div_ceil(64)].iter_mut().enumerate()
        {
            let mut in_use = simd::mask(masks, |mask| mask != 0);
            while in_use != 0 {
                let group = in_use.trailing_zeros() as usize;
                in_use &= in_use - 1;
                let slots =
                    near_columns[found..].first_chunk_mut().expect("there is room to spare");
                found += set_bits::<4>(
                    std::mem::take(&mut masks[group]),
                    ((index * 64 + group) * 64) as u32,
                    slots,
                );
            }
        }
        let mut cells = 0;
        if SPARSE || floor > C::MAX {
            for index in 0..found {
                let column = near_columns[index];
                let count =
                    std::mem::replace(&mut table[usize::from(column as u16)], C::zeroed()).into();
                (near_columns[cells], near_counts[cells]) = (column, count);
                cells += usize::from(count >= floor);
            }
        } else {
            for (count, &column) in near_counts.iter_mut().zip(&near_columns[..found]) {
                *count = table[usize::from(column as u16)].into();
            }
            cells = found;
        }
        if !SPARSE {
            table[..groups * 64].fill(C::zeroed());
        }

        if !far.is_empty() {
            far_cells.clear();
            far_cells.extend(far.drain().filter(|&(_, count)| count >= floor));
            // Draining visits every slot, so one heavy row must not leave a large map behind.
            if far.capacity() > 16 * far_cells.len().max(64) {
                far.shrink_to(far_cells.len());
            }
            far_cells.sort_unstable_by_key(|&(column, _)| column);
            if counts.len() < cells + far_cells.len() {
                columns.resize(cells + far_cells.len() + 64, 0);
                counts.resize(cells + far_cells.len(), 0);
            }
            for &(column, count) in &*far_cells {
                (columns[cells], counts[cells]) = (column, count);
                cells += 1;
            }
        }
        Ok(Cells { columns: &columns[..cells], counts: &counts[..cells] })
    }
}

/// A row that is being added up.
pub(crate) struct RowSums<'a, C, const SPARSE: bool> {
    table: &'a mut [C; COLUMNS],
    occupied: &'a mut [u64; GROUPS],
    staged: &'a mut [u16; STAGED + STRIDE],
    waiting: usize,
    far: &'a mut HashMap<u32, u64>,
}

impl<C: Counter, const SPARSE: bool> RowSums<'_, C, SPARSE> {
    #[inline(always)]
    pub fn add(&mut self, column: u32, count: u64) {
        if column < NEAR {
            self.table[column as usize] += C::narrow(count);
            if SPARSE {
                self.occupied[column as usize / 64] |= 1 << (column % 64);
            }
        } else {
            *self.far.entry(column).or_default() += count;
        }
    }

    #[inline(always)]
    pub(super) fn add_top(&mut self, top: &TopCounts) {
        for (sum, &count) in self.table[..TOP].iter_mut().zip(top.by_id()) {
            *sum += C::narrow(count.into());
        }
        if SPARSE {
            for (mask, counts) in self.occupied.iter_mut().zip(top.by_id().as_chunks::<64>().0) {
                *mask |= simd::mask(counts, |count| count > 0);
            }
        }
    }

    /// Adds one for each of `ids` before `stop`, and returns how many those are.
    ///
    /// A loop over each paragraph would mispredict its end every time. So the ids go through a
    /// queue, into it and out of it a fixed number at once.
    #[inline(always)]
    pub(super) fn add_ids_before(&mut self, stop: u16, ids: &[u16]) -> usize {
        let mut added = 0;
        loop {
            if self.waiting >= STAGED {
                self.waiting -= STAGED;
                self.count_staged(self.waiting..self.waiting + STAGED);
            }
            let group: &[u16; STRIDE] = ids[added..].first_chunk().expect("a slice is padded");
            self.staged[self.waiting..][..STRIDE].copy_from_slice(group);
            let length = (simd::mask(group, |id| id == stop) as u32).trailing_zeros() as usize;
            self.waiting += length;
            added += length;
            if length < STRIDE {
                return added;
            }
        }
    }

    #[inline(always)]
    fn count_staged(&mut self, range: std::ops::Range<usize>) {
        for &column in &self.staged[range] {
            self.table[usize::from(column)] += C::narrow(1);
            if SPARSE {
                self.occupied[usize::from(column) / 64] |= 1 << (column % 64);
            }
        }
    }
}
