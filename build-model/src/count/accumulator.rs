//! Adds up one row: near columns in a directly indexed table, far ones in a hash map. Its size is
//! therefore the same under any vocabulary.

use bytemuck::Pod;
use hashbrown::HashMap;
use lexassoc_model::simd::{Simd, vectorised};

use super::top::{TOP, TopCounts};
use crate::pages::Pages;

/// Ids under this are "near": they fit 16 bits with a value to spare, and make up nearly all of
/// any text. The others are "far".
pub(super) const NEAR: u32 = u16::MAX as u32;

const COLUMNS: usize = 1 << 16;
const GROUPS: usize = COLUMNS / 64;
/// The ids in a cache line, which are copied to the queue at once.
pub(super) const STRIDE: usize = 32;
/// How many are counted from it at once.
const STAGED: usize = 256;
const QUEUE: usize = STAGED + 2 * STRIDE;

/// A cell of the table. A row uses the narrowest that cannot overflow, to fit more in the cache.
pub(crate) trait Counter: Pod + Ord + Into<u64> + std::ops::AddAssign {
    const MAX_COUNT: u64;
    fn narrow(count: u64) -> Self;
}

macro_rules! counter {
    ($($type:ty),+) => {$(
        impl Counter for $type {
            const MAX_COUNT: u64 = <$type>::MAX as u64;

            #[inline(always)]
            fn narrow(count: u64) -> Self {
                count as Self
            }
        }
    )+};
}
counter!(u8, u16, u32, u64);

/// What adds the cells of a row. It is not a closure, since it is compiled for each kind of table.
pub(crate) trait Fill {
    type Error;

    /// It should be `#[inline(always)]`, to get the processor's best instructions.
    fn fill<C: Counter, const SPARSE: bool>(
        &mut self,
        sums: &mut RowSums<C, SPARSE>,
    ) -> Result<(), Self::Error>;
}

/// What is known of a row before it is added up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowShape {
    /// Its columns are under this.
    pub columns: u32,
    /// No count is above this.
    pub most: u64,
    /// A sparse row notes each column as it is touched. The others scan the whole table instead,
    /// which is cheaper once there are a few hundred cells.
    pub is_sparse: bool,
}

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
    staged: Box<[u16; QUEUE]>,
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
            staged: Box::new([0; QUEUE]),
            far: HashMap::new(),
            far_cells: Vec::new(),
            columns: vec![0; COLUMNS + 64],
            counts: vec![0; COLUMNS],
        }
    }

    /// A row with a count of 1 in each column that `list` writes, in order, and counts.
    #[inline(always)]
    pub(super) fn ones(&mut self, list: impl FnOnce(&mut [u32]) -> usize) -> Cells<'_> {
        let cells = list(&mut self.columns);
        self.counts[..cells].fill(1);
        Cells { columns: &self.columns[..cells], counts: &self.counts[..cells] }
    }

    /// Has `fill` add up a row, and returns the cells with a count of at least `floor`.
    #[inline(always)]
    pub fn sum<F: Fill>(
        &mut self,
        shape: RowShape,
        floor: u64,
        fill: &mut F,
    ) -> Result<Cells<'_>, F::Error> {
        match (shape.most, shape.is_sparse) {
            (..=u8::MAX_COUNT, true) => self.sum_in::<u8, true, F>(shape.columns, floor, fill),
            (..=u8::MAX_COUNT, false) => self.sum_in::<u8, false, F>(shape.columns, floor, fill),
            (_, true) => self.sum_in::<u64, true, F>(shape.columns, floor, fill),
            (..=u16::MAX_COUNT, _) => self.sum_in::<u16, false, F>(shape.columns, floor, fill),
            (..=u32::MAX_COUNT, _) => self.sum_in::<u32, false, F>(shape.columns, floor, fill),
            _ => self.sum_in::<u64, false, F>(shape.columns, floor, fill),
        }
    }

    #[inline(always)]
    fn sum_in<C: Counter, const SPARSE: bool, F: Fill>(
        &mut self,
        width: u32,
        floor: u64,
        fill: &mut F,
    ) -> Result<Cells<'_>, F::Error> {
        let cells = vectorised(
            #[inline(always)]
            |simd| self.add_up::<C, SPARSE, F>(simd, width, floor, fill),
        )?;
        let cells = self.append_far(cells, floor);
        Ok(Cells { columns: &self.columns[..cells], counts: &self.counts[..cells] })
    }

    /// Lists the near cells, and returns how many there are.
    #[inline(always)]
    fn add_up<C: Counter, const SPARSE: bool, F: Fill>(
        &mut self,
        simd: Simd,
        width: u32,
        floor: u64,
        fill: &mut F,
    ) -> Result<usize, F::Error> {
        let Self { table, occupied, staged, far, columns, counts, .. } = self;
        let table: &mut [C; COLUMNS] =
            bytemuck::cast_slice_mut(table).first_chunk_mut().expect("u64 is the widest");
        let mut sums = RowSums { simd, table, occupied, staged, waiting: 0, far };
        fill.fill::<C, SPARSE>(&mut sums)?;
        sums.count_staged(0..sums.waiting);

        let (near_columns, near_counts) = (&mut columns[..], &mut counts[..]);
        let groups = (width as usize).div_ceil(64).min(GROUPS);
        if !SPARSE {
            let least = C::narrow(floor.min(C::MAX_COUNT));
            for (mask, group) in occupied.iter_mut().zip(&table.as_chunks::<64>().0[..groups]) {
                *mask = simd.mask(group, |count| count >= least);
            }
        }
        let mut found = 0;
        for (index, masks) in
            occupied.as_chunks_mut::<64>().0[..groups.div_ceil(64)].iter_mut().enumerate()
        {
            let mut in_use = simd.mask(masks, |mask| mask != 0);
            while in_use != 0 {
                let group = in_use.trailing_zeros() as usize;
                in_use &= in_use - 1;
                let slots =
                    near_columns[found..].first_chunk_mut().expect("there is room to spare");
                found += simd.set_bits::<4>(
                    std::mem::take(&mut masks[group]),
                    ((index * 64 + group) * 64) as u32,
                    slots,
                );
            }
        }
        let mut cells = 0;
        if SPARSE || floor > C::MAX_COUNT {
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

        Ok(cells)
    }

    /// Lists the far cells after so many near ones, and returns how many there are in all.
    fn append_far(&mut self, mut cells: usize, floor: u64) -> usize {
        let Self { far, far_cells, columns, counts, .. } = self;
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
        cells
    }
}

/// A row that is being added up.
pub(crate) struct RowSums<'a, C, const SPARSE: bool> {
    simd: Simd,
    table: &'a mut [C; COLUMNS],
    occupied: &'a mut [u64; GROUPS],
    staged: &'a mut [u16; QUEUE],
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
                *mask |= self.simd.mask(counts, |count| count > 0);
            }
        }
    }

    /// Adds one for each id before `stop` in `first` and then in `second`, and returns how many those
    /// are. `N` is at most [`STRIDE`].
    ///
    /// A loop over each paragraph would mispredict its end every time. So the ids go through a
    /// queue, into it and out of it a fixed number at once.
    #[inline(always)]
    pub(super) fn add_ids_before<const N: usize>(
        &mut self,
        stop: u16,
        first: &[u16; N],
        second: &[u16; STRIDE],
    ) -> usize {
        let free = &mut self.staged[self.waiting..][..N + STRIDE];
        free[..N].copy_from_slice(first);
        free[N..].copy_from_slice(second);
        let stops =
            self.simd.mask(first, |id| id == stop) | self.simd.mask(second, |id| id == stop) << N;
        let added = (stops.trailing_zeros() as usize).min(N + STRIDE);
        self.waiting += added;
        if self.waiting >= STAGED {
            self.waiting -= STAGED;
            self.count_staged(self.waiting..self.waiting + STAGED);
        }
        added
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
