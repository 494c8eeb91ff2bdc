//! As many paragraphs as fit in a thread's memory, indexed by word.
//!
//! A paragraph is a stretch of 16-bit cells: the set of its top words, its other near ids in order,
//! [`END`], the number of its far ids, and those in order, two cells each. Row w needs only what
//! comes before w. Fetching that from memory is the largest cost of counting, so a paragraph starts
//! at a cache line, and each posting says how many lines it needs.

use lexassoc_model::simd::{Simd, vectorised};
use prefetch_index::prefetch_index;

use super::accumulator::{Counter, NEAR, RowSums, STRIDE};
use super::top::{self, TOP, TopCounts, TopRows, TopSet};
use crate::batch::Batch;
use crate::pages::Pages;
use crate::vocabulary::DROPPED;

const END: u16 = NEAR as u16;
const SET_CELLS: usize = size_of::<TopSet>() / 2;
const PADDING: usize = 2 * STRIDE;
/// How many paragraphs ahead the cache is told of.
const LOOKAHEAD: usize = 24;
const LINE_CELLS: usize = STRIDE;

/// A word's place in a paragraph: the paragraph's first cell, a multiple of [`LINE_CELLS`], plus the
/// number of lines after the first that the word's row reads.
#[derive(Clone, Copy)]
struct Posting(u32);

impl Posting {
    /// A row that reads up to `last`, a cell of the paragraph at `start`.
    #[inline(always)]
    fn new(start: usize, last: usize) -> Self {
        Self((start + ((last - start) / LINE_CELLS).min(LINE_CELLS - 1)) as u32)
    }

    /// The first cell of a line of the paragraph, or of the last that is needed.
    #[inline(always)]
    fn line(self, line: usize) -> usize {
        let more = self.0 as usize % LINE_CELLS;
        self.0 as usize - more + LINE_CELLS * line.min(more)
    }

    #[inline(always)]
    fn prefetch(self, cells: &[u16]) {
        (0..3).for_each(|line| prefetch_index(cells, self.line(line)));
    }

    /// The paragraph's set, and the cells from its near ids on.
    #[inline(always)]
    fn open(self, cells: &[u16]) -> (TopSet, &[u16]) {
        let (set, ids) =
            cells[self.line(0)..].split_first_chunk::<SET_CELLS>().expect("a set comes first");
        (bytemuck::cast(*set), ids)
    }
}

/// So many of the cells. A slice is padded for a read that runs past its last.
#[inline(always)]
fn group<const N: usize>(cells: &[u16]) -> &[u16; N] {
    cells.first_chunk().expect("a slice is padded")
}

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
        let cells = Pages::zeroed(cells.min(u32::MAX as usize - PADDING) + PADDING);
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
        2 * ids + (SET_CELLS + 2 + LINE_CELLS) * paragraphs
    }

    pub fn has_room(&self, cells: usize) -> bool {
        self.used + cells + PADDING <= self.cells.len()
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
        vectorised(
            #[inline(always)]
            |_| add_paragraphs(self, batch),
        );
    }

    pub fn index(self) -> Slice {
        let Self { cells, used, top, near_counts, near_ids, far_ids } = self;
        let starts: Vec<u32> = near_counts
            .iter()
            .scan(0, |at, count| Some(std::mem::replace(at, *at + count)))
            .collect();
        let mut next = starts.clone();
        let (mut near, mut far) = (Pages::zeroed(near_ids + LOOKAHEAD), Pages::zeroed(far_ids));
        let (postings, mut far_slots, paragraphs) = (&mut near[..], far.iter_mut(), &cells[..used]);
        let mut start = 0;
        while start < used {
            let mut at = start + SET_CELLS;
            for &id in paragraphs[at..].iter().take_while(|&&id| id != END) {
                let slot = &mut next[usize::from(id)];
                postings[*slot as usize] = Posting::new(start, at).0;
                *slot += 1;
                at += 1;
            }
            let (ids, rest) = far_ids_of(&paragraphs[at..]);
            let end = used - rest.len();
            for (id, slot) in ids.zip(&mut far_slots) {
                *slot = u64::from(id) << 32 | u64::from(Posting::new(start, end - 1).0);
            }
            start = end.next_multiple_of(LINE_CELLS);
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

#[inline(always)]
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
        slice.used += out.len().next_multiple_of(LINE_CELLS);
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
    /// A far id above a posting, in order. No table by id could be kept within a budget.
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

    /// Whether the word is a far one, and in some paragraph here.
    #[inline]
    pub fn is_far_and_held(&self, row: u32) -> bool {
        self.far.first().is_some_and(|&posting| posting >> 32 == u64::from(row))
    }

    /// For such a word, writes what comes before it in its next paragraph, and returns how many those are.
    #[inline(always)]
    pub fn list(&mut self, simd: Simd, row: u32, out: &mut [u32]) -> usize {
        let cells = &self.slice.cells[..];
        self.far_posting(LOOKAHEAD).prefetch(cells);
        let (set, ids) = self.far_posting(0).open(cells);
        let mut found = top::list(simd, &set, out);
        let mut near = 0;
        loop {
            let group = group::<STRIDE>(&ids[near..]);
            for (slot, &id) in out[found + near..][..STRIDE].iter_mut().zip(group) {
                *slot = id.into();
            }
            let length = (simd.mask(group, |id| id == END) as u32).trailing_zeros() as usize;
            near += length;
            if length < STRIDE {
                break;
            }
        }
        found += near;
        for id in far_ids_of(&ids[near..]).0.take_while(|&id| id < row) {
            out[found] = id;
            found += 1;
        }
        self.far = &self.far[1..];
        found
    }

    /// The far posting that has `index` others before it.
    #[inline(always)]
    fn far_posting(&self, index: usize) -> Posting {
        Posting(self.far.get(index).map_or(0, |&posting| posting as u32))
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
            self.walk::<C, SPARSE, false>(row, paragraphs, |index| Posting(postings[index]), sums);
        } else {
            self.walk::<C, SPARSE, true>(row, paragraphs, |index| self.far_posting(index), sums);
            self.far = &self.far[paragraphs..];
        }
    }

    /// Adds what comes before `row` in each of its paragraphs. Past those, `posting` goes on to the
    /// next rows', which are worth fetching too.
    #[inline(always)]
    fn walk<C: Counter, const SPARSE: bool, const FAR: bool>(
        &self,
        row: u32,
        paragraphs: usize,
        posting: impl Fn(usize) -> Posting,
        sums: &mut RowSums<C, SPARSE>,
    ) {
        let (cells, stop) = (&self.slice.cells[..], row.min(NEAR) as u16);
        for first in (0..paragraphs).step_by(TopCounts::CAPACITY) {
            let mut top = TopCounts::ZERO;
            for index in first..paragraphs.min(first + TopCounts::CAPACITY) {
                posting(index + LOOKAHEAD).prefetch(cells);
                let (set, ids) = posting(index).open(cells);
                top.add(&set);
                // If the first line has all that is needed, it is read again in place of the second.
                let second = group(&cells[posting(index).line(1)..]);
                let mut near =
                    sums.add_ids_before(stop, group::<{ LINE_CELLS - SET_CELLS }>(ids), second);
                let mut is_open = near == 2 * LINE_CELLS - SET_CELLS;
                while is_open {
                    let added = sums.add_ids_before(stop, &[], group(&ids[near..]));
                    (near, is_open) = (near + added, added == LINE_CELLS);
                }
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
