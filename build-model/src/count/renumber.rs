//! Turns models' counts matrices into spills in the ids of a merge.
//!
//! As many of their rows as fit are held in memory, and those of one word are added up at once. Small
//! models share most of their pairs, so far fewer cells go on than were read.

use std::ops::Range;
use std::sync::Arc;

use lexassoc_files::{Error, Result, Unit};
use lexassoc_model::format::counts::{CountBlock, CountRow};
use lexassoc_model::format::rows::RowBuffer;

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::accumulator::{Accumulator, Counter, Fill, RowShape, RowSums};
use super::reorder::Reorder;
use super::rows::Sources;
use super::spill::Spill;
use crate::Job;
use crate::job::Queue;
use crate::plan::Plan;
use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::vocabulary::{DROPPED, Run};

/// Holding more would save little, since the rows that models share are summed by then.
const MAX_HELD_BYTES: u64 = 1 << 30;
/// A row that is summed from fewer bytes has so few cells that scanning the table for them is slower.
const SPARSE_BYTES: usize = 2 << 10;
/// The words that a thread takes at a time.
const WORDS_PER_TURN: usize = 64;

/// Some of a model's words: their ids there, and a run whose local ids count from the first.
pub(crate) struct WordRange {
    pub ids: Range<u32>,
    pub run: Run,
}

/// Renumbers each model's matrix. Their vocabularies were joined as `words`, in this order.
pub(crate) fn renumber(
    job: &Job,
    matrices: &[RowFile],
    words: &[Vec<WordRange>],
    plan: &Plan,
    scratch: &Scratch,
) -> Result<Sources> {
    let mut pending =
        Pending { job, plan, scratch, blocks: Vec::new(), bytes: 0, sources: Sources::default() };
    let mut first_run = 0;
    for (matrix, runs) in matrices.iter().zip(words) {
        let load = |window: &Range<usize>| {
            let mut ids = NewIds { first: runs[window.start].ids.start, ids: Vec::new() };
            ids.ids.reserve_exact((runs[window.end - 1].ids.end - ids.first) as usize);
            for index in window.clone() {
                ids.ids.extend(plan.vocabulary.renumbering(first_run + index, &runs[index].run)?);
            }
            Result::<_>::Ok(Arc::new(ids))
        };
        let windows = windows(job, runs);
        for (index, window) in windows.iter().enumerate() {
            let columns = load(window)?;
            pending.add(matrix, &columns, &columns)?;
            for window in &windows[index + 1..] {
                pending.add(matrix, &load(window)?, &columns)?;
            }
        }
        first_run += runs.len();
    }
    pending.sum().map(|()| pending.sources)
}

/// Cuts a model's runs so that the new ids of a window of columns and of one of rows take an eighth of
/// the budget. There is one window, unless the budget is under 64 bytes a word.
fn windows(job: &Job, runs: &[WordRange]) -> Vec<Range<usize>> {
    let window_ids = (job.budget.bytes() / 64).max(1);
    let mut windows: Vec<Range<usize>> = Vec::new();
    for (index, WordRange { ids, .. }) in runs.iter().enumerate() {
        match windows.last_mut() {
            Some(last) if u64::from(ids.end - runs[last.start].ids.start) <= window_ids => {
                last.end += 1
            }
            _ => windows.push(index..index + 1),
        }
    }
    windows
}

/// The new ids of a range of old ones.
struct NewIds {
    first: u32,
    ids: Vec<u32>,
}

impl NewIds {
    fn old(&self) -> Range<u32> {
        self.first..self.first + self.ids.len() as u32
    }
}

/// Some rows of a model, and the window of their columns that is wanted.
struct Block<'a> {
    matrix: &'a RowFile,
    old: Range<u32>,
    rows: Arc<NewIds>,
    columns: Arc<NewIds>,
}

/// A row of a block that is in memory.
#[derive(Clone, Copy)]
struct HeldRow<'a> {
    new: u32,
    old: u32,
    block: &'a Block<'a>,
    bytes: &'a [u8],
}

/// The blocks that are to be held together, and the spills of those before.
struct Pending<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    scratch: &'a Scratch,
    blocks: Vec<Block<'a>>,
    /// What they will take in memory.
    bytes: u64,
    sources: Sources,
}

impl<'a> Pending<'a> {
    fn add(
        &mut self,
        matrix: &'a RowFile,
        rows: &Arc<NewIds>,
        columns: &Arc<NewIds>,
    ) -> Result<()> {
        // Its offset, its entry in the list of rows, and at most as much in the list of words.
        const BYTES_PER_ROW: usize = 8 + 2 * size_of::<HeldRow>();
        let budget = &self.job.budget;
        self.bytes += (size_of_val(&rows.ids[..]) + size_of_val(&columns.ids[..])) as u64;
        for old in matrix.blocks(rows.old(), budget.buffer_bytes())? {
            self.bytes += matrix.bytes(old.clone())? + (BYTES_PER_ROW * old.len()) as u64;
            self.blocks.push(Block { matrix, old, rows: rows.clone(), columns: columns.clone() });
            if self.bytes > (budget.bytes() / 4).min(MAX_HELD_BYTES) {
                self.sum()?;
            }
        }
        Ok(())
    }

    /// Adds the blocks to the sources.
    fn sum(&mut self) -> Result<()> {
        let blocks = std::mem::take(&mut self.blocks);
        self.bytes = 0;
        self.sources.spills.extend(self.spills_of(&blocks)?);
        self.sources.spill(self.job, self.plan, self.scratch)
    }

    /// Reads some blocks, and spills their sum.
    fn spills_of(&self, blocks: &[Block]) -> Result<Vec<Spill>> {
        let Self { job, plan, scratch, .. } = *self;
        let buffers = job.map(blocks, |block| {
            let mut buffer = RowBuffer::new(0);
            block.matrix.read(block.old.clone(), &mut buffer).map(|()| buffer)
        })?;
        let held = in_new_order(blocks, &buffers)?;
        let words: Vec<_> = held.chunk_by(|a, b| a.new == b.new).collect();
        let turns: Vec<_> = words.chunks(WORDS_PER_TURN).collect();
        job.monitor().stage("renumbering", Some(words.len() as u64), Unit::Words);
        let queue = Queue::new(&turns);
        let spills = job.workers(|| {
            let (mut accumulator, mut block) = (Accumulator::new(), CountBlock::default());
            let mut reorder = Reorder::new(job, plan, scratch);
            while let Some((_, words)) = queue.take() {
                job.check()?;
                for &rows in *words {
                    let word = rows[0].new;
                    let is_sparse =
                        rows.iter().map(|row| row.bytes.len()).sum::<usize>() < SPARSE_BYTES;
                    let most = plan.vocabulary.classes.count_of(word);
                    let shape =
                        RowShape { columns: plan.vocabulary.classes.words(), most, is_sparse };
                    let cells =
                        accumulator.sum(shape, 1, &mut Renumbered { rows, block: &mut block })?;
                    reorder.push(word, cells)?;
                }
                job.monitor().advance(words.len() as u64);
            }
            reorder.finish()
        })?;
        Ok(spills.concat())
    }
}

/// The rows that have cells, of the words that the merge keeps.
fn in_new_order<'a>(blocks: &'a [Block], buffers: &'a [RowBuffer]) -> Result<Vec<HeldRow<'a>>> {
    let mut held = Vec::with_capacity(blocks.iter().map(|block| block.old.len()).sum());
    for (block, buffer) in blocks.iter().zip(buffers) {
        for old in block.old.clone() {
            let new = block.rows.ids[(old - block.rows.first) as usize];
            let bytes = buffer.get(old).map_err(|_| Error::garbled(&block.matrix.path))?;
            held.extend((new != DROPPED && !bytes.is_empty()).then_some(HeldRow {
                new,
                old,
                block,
                bytes,
            }));
        }
    }
    held.par_sort_unstable_by_key(|row| row.new);
    Ok(held)
}

/// A word's rows in several models.
struct Renumbered<'a> {
    rows: &'a [HeldRow<'a>],
    block: &'a mut CountBlock,
}

impl Fill for Renumbered<'_> {
    type Error = Error;

    #[inline(always)]
    fn fill<C: Counter, const SPARSE: bool>(
        &mut self,
        sums: &mut RowSums<C, SPARSE>,
    ) -> Result<()> {
        for (index, &HeldRow { old, block, bytes, .. }) in self.rows.iter().enumerate() {
            if let Some(next) = self.rows.get(index + 2) {
                (0..3).for_each(|line| prefetch_index(next.bytes, 64 * line));
            }
            let (NewIds { first, ids }, garbled) =
                (&*block.columns, |_| Error::garbled(&block.matrix.path));
            let ids = &ids[..ids.len().min((old - first) as usize)];
            let cells = CountRow::new(bytes).map_err(garbled)?;
            let visited = cells.for_each_block(
                *first..first + ids.len() as u32,
                self.block,
                #[inline(always)]
                |columns, counts| {
                    // Each model's ids have left the cache by its next row. In a loop of their own, the
                    // look-ups overlap.
                    for column in &mut *columns {
                        *column =
                            *ids.get(column.wrapping_sub(*first) as usize).unwrap_or(&DROPPED);
                    }
                    for (&column, &count) in columns.iter().zip(counts) {
                        if column != DROPPED {
                            sums.add(column, count);
                        }
                    }
                },
            );
            visited.map_err(garbled)?;
        }
        Ok(())
    }
}
