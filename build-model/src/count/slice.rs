//! As many paragraphs as fit in a thread's memory, indexed by word.
//!
//! A paragraph is a stretch of 16-bit cells: the set of its top words, its other near ids in order,
//! [`END`], the number of its far ids, and those in order, two cells each. Row w needs only what
//! comes before w.

use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::accumulator::{Counter, NEAR, RowSums, STRIDE};
use super::top::{TOP, TopCounts, TopRows, TopSet};
use crate::batch::Batch;
use crate::pages::Pages;
use crate::vocabulary::DROPPED;

const END: u16 = NEAR as u16;
const SET_CELLS: usize = size_of::<TopSet>() / 2;
/// How many paragraphs ahead the cache is told of.
const LOOKAHEAD: usize = 16;
const LINE_CELLS: usize = 32;

/// A slice that is being filled.
pub(super) struct Filling {
    cells: Pages<u16>,
    used: usize,
    top: TopRows,
    /// By near id, the paragraphs that list it.
    near_counts: Vec<u32>,
    near_ids: usize,
    far_ids: usize,
}

impl Filling {
    /// With room for `cells`, and for a read that runs past the last.
    pub fn new(cells: usize) -> Self {
        let cells = Pages::zeroed(cells.min(u32::MAX as usize) + STRIDE);
        Self {
            cells,
            used: 0,
            top: TopRows::new(),
            near_counts: vec![0; 1 << 16],
            near_ids: 0,
            far_ids: 0,
        }
    }

    /// The most cells that these paragraphs can take.
    pub fn most_cells(ids: usize, paragraphs: usize) -> usize {
        2 * ids + (SET_CELLS + 2) * paragraphs
    }

    pub fn has_room(&self, cells: usize) -> bool {
        self.used + cells + STRIDE <= self.cells.len()
    }

    /// Its memory once indexed.
    pub fn bytes(&self) -> usize {
        2 * self.used + 4 * self.near_ids + 8 * self.far_ids
    }

    /// Adds paragraphs, whose local ids `renumbering` turns into ids.
    pub fn add(&mut self, batch: &mut Batch, renumbering: &[u32]) {
        for id in &mut batch.ids {
            *id = renumbering.get(*id as usize).copied().unwrap_or(DROPPED);
        }
        add_paragraphs(self, batch);
    }

    pub fn index(self) -> Slice {
        let Self { cells, used, top, near_counts, near_ids, far_ids } = self;
        let starts: Vec<u32> = near_counts
            .iter()
            .scan(0, |at, count| Some(std::mem::replace(at, *at + count)))
            .collect();
        let mut next = starts.clone();
        let (mut near, mut far) = (Pages::zeroed(near_ids + LOOKAHEAD), Pages::zeroed(far_ids));
        let (postings, mut far_slots, mut rest) = (&mut near[..], far.iter_mut(), &cells[..used]);
        while !rest.is_empty() {
            let start = (used - rest.len()) as u32;
            let mut length = SET_CELLS;
            for &id in rest[SET_CELLS..].iter().take_while(|&&id| id != END) {
                let slot = &mut next[usize::from(id)];
                postings[*slot as usize] = start;
                *slot += 1;
                length += 1;
            }
            let ids;
            (ids, rest) = far_ids_of(&rest[length..]);
            for (id, slot) in ids.zip(&mut far_slots) {
                *slot = u64::from(id) << 32 | u64::from(start);
            }
        }
        far.sort_unstable();
        Slice { cells, top: top.finish(), starts, near, far }
    }
}

/// From the cells that start at an [`END`]: the far ids, and the cells after them.
#[inline(always)]
fn far_ids_of(cells: &[u16]) -> (impl Iterator<Item = u32>, &[u16]) {
    let (ids, rest) = cells[2..].split_at(2 * usize::from(cells[1]));
    (ids.as_chunks().0.iter().map(|&[high, low]| u32::from(high) << 16 | u32::from(low)), rest)
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn add_paragraphs(slice: &mut Filling, batch: &Batch) {
    let (cells, mut rest) = (&mut slice.cells[..], &batch.ids[..]);
    let room = batch.lengths.iter().max().map_or(0, |&longest| longest as usize) + LANES;
    let (mut top, mut near, mut far) = (vec![0u8; room], vec![0u16; room], vec![0u32; room]);
    for &length in &batch.lengths {
        let ids;
        (ids, rest) = rest.split_at(length as usize);
        // Each id goes to both lists and stays in at most one, since a branch would be a guess.
        let (mut tops, mut nears, mut fars) = (0, 0, 0);
        for &id in ids {
            (top[tops], near[nears]) = (id as u8, id as u16);
            tops += usize::from(id < TOP as u32);
            nears += usize::from((TOP as u32..NEAR).contains(&id));
        }
        if tops + nears < ids.len() {
            for &id in ids {
                far[fars] = id;
                fars += usize::from((NEAR..DROPPED).contains(&id));
            }
        }
        let set = slice.top.add(&top[..tops]);
        if nears + fars == 0 {
            continue;
        }
        let out = &mut cells[slice.used..][..SET_CELLS + nears + 2 + 2 * fars];
        slice.used += out.len();
        let (set_cells, out) = out.split_at_mut(SET_CELLS);
        bytemuck::cast_slice_mut(set_cells).copy_from_slice(&set);
        sort_into(&near, &mut out[..nears]);
        near[..nears].iter().for_each(|&id| slice.near_counts[usize::from(id)] += 1);
        (out[nears], out[nears + 1]) = (END, fars as u16);
        far[..fars].sort_unstable();
        for (cells, &id) in out[nears + 2..].as_chunks_mut().0.iter_mut().zip(&far) {
            *cells = [(id >> 16) as u16, id as u16];
        }
        slice.near_ids += nears;
        slice.far_ids += fars;
    }
}

const LANES: usize = 32;

/// Sorts the first `out.len()` of `ids`, which are distinct and followed by [`LANES`] more cells.
///
/// An id's place is the number of smaller ones. Counting those takes quadratic time, but it has
/// no branch to mispredict and fills vector registers, so it wins up to a long paragraph's length.
#[inline(always)]
fn sort_into(ids: &[u16], out: &mut [u16]) {
    let length = out.len();
    /// From here on the library's sort is faster.
    const LONG: usize = 400;
    if length > LONG {
        out.copy_from_slice(&ids[..length]);
        return out.sort_unstable();
    }
    // Vector instructions compare signed numbers.
    let signed = |id: u16| (id ^ 0x8000) as i16;
    for start in (0..length).step_by(LANES) {
        let group: &[u16; LANES] = ids[start..].first_chunk().expect("the ids are padded");
        let (lanes, mut places) = (group.map(signed), [0u16; LANES]);
        for &other in &ids[..length] {
            for lane in 0..LANES {
                places[lane] += u16::from(signed(other) < lanes[lane]);
            }
        }
        for (&id, &place) in group.iter().zip(&places).take(length - start) {
            out[usize::from(place)] = id;
        }
    }
}

pub(super) struct Slice {
    cells: Pages<u16>,
    top: Box<[[u64; TOP]]>,
    /// By near id, where its paragraphs start in `near`.
    starts: Vec<u32>,
    near: Pages<u32>,
    /// A far id above a paragraph's start, in order. No table by id could be kept within a budget.
    far: Pages<u64>,
}

/// Reads a slice's rows in rising order.
pub(super) struct SliceRows<'a> {
    slice: &'a Slice,
    far: &'a [u64],
}

impl<'a> SliceRows<'a> {
    pub fn new(slice: &'a Slice, first_row: u32) -> Self {
        let skipped = slice.far.partition_point(|&posting| posting >> 32 < first_row.into());
        Self { slice, far: &slice.far[skipped..] }
    }

    /// The first row from `row` on that may have cells.
    #[inline]
    pub fn next_row(&self, row: u32) -> Option<u32> {
        if row < NEAR { Some(row) } else { self.far.first().map(|&posting| (posting >> 32) as u32) }
    }

    /// How many paragraphs hold the word.
    #[inline]
    pub fn paragraphs(&self, row: u32) -> usize {
        let id = row as usize;
        match self.slice.starts.get(id..id + 2) {
            _ if id < TOP => self.slice.top[id][id] as usize,
            Some(&[start, end]) => (end - start) as usize,
            _ => self.far.iter().take_while(|&&posting| posting >> 32 == u64::from(row)).count(),
        }
    }

    #[inline(always)]
    pub fn add_to<C: Counter, const SPARSE: bool>(
        &mut self,
        row: u32,
        sums: &mut RowSums<C, SPARSE>,
    ) {
        let (id, paragraphs) = (row as usize, self.paragraphs(row));
        if id < TOP {
            let cells = (0..row).zip(self.slice.top[id]).filter(|&(_, count)| count > 0);
            cells.for_each(|(column, count)| sums.add(column, count));
        } else if row < NEAR {
            let postings = &self.slice.near[self.slice.starts[id] as usize..];
            self.walk::<C, SPARSE, false>(row, paragraphs, |index| postings[index], sums);
        } else {
            let start = |index| self.far.get(index).map_or(0, |&posting| posting as u32);
            self.walk::<C, SPARSE, true>(row, paragraphs, start, sums);
            self.far = &self.far[paragraphs..];
        }
    }

    /// Adds what comes before `row` in each of its paragraphs. Past those, `start` goes on to the
    /// next rows', which are worth fetching too.
    #[inline(always)]
    fn walk<C: Counter, const SPARSE: bool, const FAR: bool>(
        &self,
        row: u32,
        paragraphs: usize,
        start: impl Fn(usize) -> u32,
        sums: &mut RowSums<C, SPARSE>,
    ) {
        let cells = &self.slice.cells[..];
        for first in (0..paragraphs).step_by(TopCounts::CAPACITY) {
            let mut top = TopCounts::ZERO;
            for index in first..paragraphs.min(first + TopCounts::CAPACITY) {
                let ahead = start(index + LOOKAHEAD) as usize;
                (0..3).for_each(|line| prefetch_index(cells, ahead + line * LINE_CELLS));
                let (set, ids) = cells[start(index) as usize..]
                    .split_first_chunk::<SET_CELLS>()
                    .expect("a set comes first");
                top.add(&bytemuck::cast(*set));
                let near = sums.add_ids_before(row.min(NEAR) as u16, ids);
                if FAR {
                    far_ids_of(&ids[near..])
                        .0
                        .take_while(|&id| id < row)
                        .for_each(|id| sums.add(id, 1));
                }
            }
            sums.add_top(&top);
        }
    }
}
