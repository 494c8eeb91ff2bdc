//! As many paragraphs as fit in a thread's memory, indexed by word.
//!
//! A paragraph is a stretch of 16-bit cells: its near ids in order, [`END`], the number of its far
//! ids, and those in order, two cells each. Row w needs only the ids before w.

use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::accumulator::{Counter, Row};
use super::{Block, NEAR, Pages};
use crate::vocabulary::DROPPED;

const END: u16 = NEAR as u16;
/// How many paragraphs ahead the cache is told of.
const LOOKAHEAD: usize = 12;
/// Cells that are read at once, and so may be read past the last paragraph.
const STRIDE: usize = 32;

/// A slice that is being filled.
pub(super) struct Filling {
    cells: Pages<u16>,
    used: usize,
    /// By near id, the paragraphs that hold it.
    near_counts: Vec<u32>,
    far_ids: usize,
    near: Vec<u16>,
    far: Vec<u32>,
}

impl Filling {
    /// With room for `cells`.
    pub fn new(cells: usize) -> Self {
        let cells = Pages::zeroed(cells.min(u32::MAX as usize) + STRIDE);
        Self {
            cells,
            used: 0,
            near_counts: vec![0; 1 << 16],
            far_ids: 0,
            near: Vec::new(),
            far: Vec::new(),
        }
    }

    /// The most cells that these paragraphs can take.
    pub fn most_cells(ids: usize, paragraphs: usize) -> usize {
        2 * (ids + paragraphs)
    }

    pub fn has_room(&self, cells: usize) -> bool {
        self.used + cells + STRIDE <= self.cells.len()
    }

    /// Its memory once indexed, or a little more.
    pub fn bytes(&self) -> usize {
        6 * self.used
    }

    /// Adds paragraphs, whose local ids `renumbering` turns into ids.
    pub fn add(&mut self, block: &mut Block, renumbering: &[u32]) {
        for id in &mut block.ids {
            *id = renumbering.get(*id as usize).copied().unwrap_or(DROPPED);
        }
        add_paragraphs(self, block);
    }

    pub fn index(self) -> Slice {
        let Self { cells, used, near_counts, far_ids, .. } = self;
        let starts: Vec<u32> = near_counts
            .iter()
            .scan(0, |at, count| Some(std::mem::replace(at, *at + count)))
            .collect();
        let mut next = starts.clone();
        let mut near = Pages::zeroed(starts[NEAR as usize] as usize + LOOKAHEAD);
        let mut far = Pages::zeroed(far_ids);
        let (postings, mut far_slots, mut rest) = (&mut near[..], far.iter_mut(), &cells[..used]);
        while !rest.is_empty() {
            let start = (used - rest.len()) as u32;
            let mut length = 0;
            for &id in rest.iter().take_while(|&&id| id != END) {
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
        Slice { cells, starts, near, far }
    }
}

/// From the cells that start at an [`END`]: the far ids, and the cells after them.
#[inline(always)]
fn far_ids_of(cells: &[u16]) -> (impl Iterator<Item = u32>, &[u16]) {
    let (ids, rest) = cells[2..].split_at(2 * usize::from(cells[1]));
    (ids.as_chunks().0.iter().map(|&[high, low]| u32::from(high) << 16 | u32::from(low)), rest)
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn add_paragraphs(slice: &mut Filling, block: &Block) {
    let Filling { cells, used, near_counts, far_ids, near, far } = slice;
    let (cells, mut rest) = (&mut cells[..], &block.ids[..]);
    for &length in &block.lengths {
        let ids;
        (ids, rest) = rest.split_at(length as usize);
        near.clear();
        near.resize(ids.len() + LANES, END);
        far.clear();
        let (mut near_ids, mut has_far) = (0, false);
        for &id in ids {
            near[near_ids] = id.min(NEAR) as u16;
            near_ids += usize::from(id < NEAR);
            has_far |= (NEAR..DROPPED).contains(&id);
        }
        if has_far {
            far.extend(ids.iter().filter(|id| (NEAR..DROPPED).contains(id)));
            far.sort_unstable();
        }
        if near_ids + far.len() < 2 {
            continue;
        }
        let out = &mut cells[*used..][..near_ids + 2 + 2 * far.len()];
        sort_into(near, &mut out[..near_ids]);
        near[..near_ids].iter().for_each(|&id| near_counts[usize::from(id)] += 1);
        (out[near_ids], out[near_ids + 1]) = (END, far.len() as u16);
        for (cells, &id) in out[near_ids + 2..].as_chunks_mut().0.iter_mut().zip(far.iter()) {
            *cells = [(id >> 16) as u16, id as u16];
        }
        *used += out.len();
        *far_ids += far.len();
    }
}

const LANES: usize = 16;

/// Sorts the first `out.len()` of `ids`, which are distinct and followed by [`LANES`] more cells.
///
/// An id's place is the number of smaller ones. Counting those takes quadratic time, but it has
/// no branch to mispredict and fills vector registers, so it wins up to a long paragraph's length.
#[inline(always)]
fn sort_into(ids: &[u16], out: &mut [u16]) {
    let length = out.len();
    if length > 400 {
        out.copy_from_slice(&ids[..length]);
        return out.sort_unstable();
    }
    for start in (0..length).step_by(LANES) {
        let lanes: &[u16; LANES] = ids[start..].first_chunk().expect("the ids are padded");
        let mut places = [0u16; LANES];
        for &other in &ids[..length] {
            for lane in 0..LANES {
                places[lane] += u16::from(other < lanes[lane]);
            }
        }
        for (&id, &place) in lanes.iter().zip(&places).take(length - start) {
            out[usize::from(place)] = id;
        }
    }
}

pub(super) struct Slice {
    cells: Pages<u16>,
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
        match self.slice.starts.get(row as usize..row as usize + 2) {
            Some(&[start, end]) => (end - start) as usize,
            _ => self.far.iter().take_while(|&&posting| posting >> 32 == u64::from(row)).count(),
        }
    }

    #[inline(always)]
    pub fn add_to<C: Counter, const SPARSE: bool>(&mut self, row: u32, sums: &mut Row<C, SPARSE>) {
        let (cells, paragraphs) = (&self.slice.cells[..], self.paragraphs(row));
        let prefetch = |start: u32| {
            prefetch_index(cells, start as usize);
            prefetch_index(cells, start as usize + STRIDE);
        };
        if row < NEAR {
            let postings = &self.slice.near[self.slice.starts[row as usize] as usize..];
            for (&start, &ahead) in postings[..paragraphs].iter().zip(&postings[LOOKAHEAD..]) {
                prefetch(ahead);
                sums.add_ids_before(row as u16, &cells[start as usize..]);
            }
            return;
        }
        for (index, &posting) in self.far[..paragraphs].iter().enumerate() {
            prefetch(self.far.get(index + LOOKAHEAD).map_or(0, |&ahead| ahead as u32));
            let paragraph = &cells[posting as u32 as usize..];
            let near = sums.add_ids_before(END, paragraph);
            far_ids_of(&paragraph[near..])
                .0
                .take_while(|&id| id < row)
                .for_each(|id| sums.add(id, 1));
        }
        self.far = &self.far[paragraphs..];
    }
}
