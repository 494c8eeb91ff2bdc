//! The 256 most frequent words, as bits.
//!
//! They are about half of a paragraph's distinct words, and the column of two in three of its
//! pairs. As a bit set, a paragraph's are added to a row with a few vector instructions. Their own
//! rows are counted while paragraphs are loaded, so they need no index.

use lexassoc_model::simd::Simd;

/// Ids under this are in the set.
pub(super) const TOP: usize = 256;
const LANES: usize = TOP / 8;

/// Id i is bit `i / 32` of byte `i % 32`, so that one shift lines 32 ids up with their counters.
pub(super) type TopSet = [u8; LANES];

/// Writes a set's ids to `out` in order, and returns how many there are.
#[inline(always)]
pub(super) fn list(simd: Simd, set: &TopSet, out: &mut [u32]) -> usize {
    let mut found = 0;
    for bit in [0, 2, 4, 6] {
        let low = simd.mask(set, |byte| byte & 1 << bit != 0);
        let high = simd.mask(set, |byte| byte & 2 << bit != 0);
        let slots = out[found..].first_chunk_mut().expect("there is room to spare");
        found += simd.set_bits::<8>(low | high << LANES, (bit * LANES) as u32, slots);
    }
    found
}

/// Counts the ids of up to [`Self::CAPACITY`] sets.
#[derive(Clone, Copy)]
pub(super) struct TopCounts([[u8; LANES]; 8]);

impl TopCounts {
    pub const ZERO: Self = Self([[0; LANES]; 8]);
    pub const CAPACITY: usize = u8::MAX as usize;

    #[inline(always)]
    pub fn add(&mut self, set: &TopSet) {
        for (bit, counts) in self.0.iter_mut().enumerate() {
            for lane in 0..LANES {
                counts[lane] += set[lane] >> bit & 1;
            }
        }
    }

    #[inline(always)]
    pub fn by_id(&self) -> &[u8; TOP] {
        bytemuck::cast_ref(&self.0)
    }
}

/// The rows of the top words.
pub(super) struct TopRows {
    /// The latest paragraphs, in bytes so that the table stays in the cache.
    recent: Box<[[u8; TOP]]>,
    paragraphs: usize,
    /// A paragraph of top words alone takes no room in a slice, so these have no bound.
    rows: Box<[[u64; TOP]]>,
}

impl TopRows {
    pub fn new() -> Self {
        Self { recent: vec![[0; TOP]; TOP].into(), paragraphs: 0, rows: vec![[0; TOP]; TOP].into() }
    }

    /// Counts a paragraph's distinct top words, and returns their set.
    #[inline(always)]
    pub fn add(&mut self, ids: &[u8]) -> TopSet {
        let mut present = [0u8; TOP];
        ids.iter().for_each(|&id| present[usize::from(id)] = 1);
        for &id in ids {
            let row = &mut self.recent[usize::from(id)];
            for column in 0..TOP {
                row[column] += present[column];
            }
        }
        self.paragraphs += 1;
        if self.paragraphs == TopCounts::CAPACITY {
            self.settle();
        }
        let mut set = [0; LANES];
        for (bit, present) in present.as_chunks::<LANES>().0.iter().enumerate() {
            for lane in 0..LANES {
                set[lane] |= present[lane] << bit;
            }
        }
        set
    }

    #[inline(always)]
    fn settle(&mut self) {
        for (id, (row, recent)) in self.rows.iter_mut().zip(&mut self.recent).enumerate() {
            row[..=id].iter_mut().zip(&*recent).for_each(|(sum, &count)| *sum += u64::from(count));
            *recent = [0; TOP];
        }
        self.paragraphs = 0;
    }

    /// Row i has its pairs before column i, and there the word's own count.
    pub fn finish(mut self) -> Box<[[u64; TOP]]> {
        self.settle();
        self.rows
    }
}
