//! Adds up each row from all its sources, and hands it to a sink.

use std::ops::Range;

use lexassoc_model::format::counts;
use lexassoc_model::simd::vectorised;

use super::accumulator::{Accumulator, Cells, Counter, Fill, RowShape, RowSums};
use super::sequencer::{Encoded, Extent, Sequencer};
use super::slice::{Slice, SliceRows};
use super::spill::Spill;
use crate::Job;
use crate::job::Queue;
use crate::plan::Plan;
use crate::scratch::Records;
use lexassoc_files::{Error, Result};

/// A row with no count above this has so few cells that scanning the table for them is slower.
const SPARSE_COUNT: u64 = 12;

/// Where finished rows go. Threads encode pieces of it at once; the pieces are placed in order.
pub(crate) trait RowSink: Sync {
    type Piece: Send;

    /// Cells with a lower count are of no use to it.
    fn floor(&self) -> u64;
    /// An empty piece that starts at `row` of `shard`.
    fn piece(&self, shard: usize, row: u32) -> Self::Piece;
    /// Adds a row. Rows rise, and those left out are empty.
    fn push(&self, piece: &mut Self::Piece, row: u32, cells: Cells);
    /// The piece's size in the sink's files.
    fn extent(&self, piece: &Self::Piece) -> Extent;
    /// Writes a piece, which ends before row `end`.
    fn write(&self, piece: Self::Piece, end: u32, position: Extent) -> Result<()>;
}

/// Everything that has been counted, in memory or on disk.
#[derive(Default)]
pub(crate) struct Sources {
    pub(super) slices: Vec<Slice>,
    pub spills: Vec<Spill>,
}

impl Sources {
    pub fn of_spills(spills: Vec<Spill>) -> Self {
        Self { slices: Vec::new(), spills }
    }

    /// Sends the rows of the `wanted` shards to `sink`.
    pub fn sum_into<S: RowSink>(
        &self,
        job: &Job,
        plan: &Plan,
        wanted: Range<usize>,
        sink: &S,
    ) -> Result<()> {
        let (classes, shards) = (&plan.vocabulary.classes, &plan.shards);
        let (queue, sequencer) = (Queue::new(&shards.rows[wanted.clone()]), Sequencer::new());
        let work = || {
            let (mut accumulator, mut block) = (Accumulator::new(), counts::CountBlock::default());
            while let Some((turn, rows)) = queue.take() {
                job.check()?;
                let shard = wanted.start + turn;
                let submit = |piece: S::Piece, end: u32| {
                    let encoded = Encoded { size: sink.extent(&piece), piece, end };
                    let placed = sequencer.submit(job, turn, end == rows.end, encoded)?;
                    placed
                        .into_iter()
                        .try_for_each(|(next, at)| sink.write(next.piece, next.end, at))
                };
                let mut readers = self.open(job, shard, rows.start)?;
                let (mut piece, mut from) = (sink.piece(shard, rows.start), rows.start);
                while let Some(row) = readers.next_row(from).filter(|&row| row < rows.end) {
                    let size = sink.extent(&piece);
                    if size.pnpmi + size.counts > 2 * job.budget.buffer_bytes() as u64 {
                        submit(std::mem::replace(&mut piece, sink.piece(shard, row)), row)?;
                    }
                    let most = match self.spills[..] {
                        [] => readers.slices.iter().map(|slice| slice.paragraphs(row) as u64).sum(),
                        _ => classes.count_of(row),
                    };
                    if most > 0 {
                        let cells =
                            readers.sum(row, sink.floor(), most, &mut accumulator, &mut block)?;
                        sink.push(&mut piece, row, cells);
                    }
                    from = row + 1;
                }
                submit(piece, rows.end)?;
                job.monitor().advance(shards.pairs[shard]);
            }
            Ok(())
        };
        job.workers(work).map(drop)
    }

    fn open(&self, job: &Job, shard: usize, first_row: u32) -> Result<Readers<'_>> {
        let buffer_bytes = job.budget.stream_bytes(self.spills.len());
        Ok(Readers {
            slices: self.slices.iter().map(|slice| SliceRows::new(slice, first_row)).collect(),
            spills: self
                .spills
                .iter()
                .map(|spill| spill.open(shard, buffer_bytes))
                .collect::<Result<_>>()?,
        })
    }
}

/// The sources, open at one shard.
struct Readers<'a> {
    slices: Vec<SliceRows<'a>>,
    spills: Vec<Records<'a>>,
}

impl Readers<'_> {
    fn next_row(&self, from: u32) -> Option<u32> {
        let in_memory = self.slices.iter().filter_map(|slice| slice.next_row(from));
        in_memory.chain(self.spills.iter().filter_map(|spill| Some(spill.key()? as u32))).min()
    }

    /// Adds up a row in which no count is above `most`.
    fn sum<'a>(
        &mut self,
        row: u32,
        floor: u64,
        most: u64,
        accumulator: &'a mut Accumulator,
        block: &mut counts::CountBlock,
    ) -> Result<Cells<'a>> {
        // Most words of web text are in one paragraph, which then is their row.
        if (most, floor) == (1, 1)
            && let Some(slice) = self.slices.iter_mut().find(|slice| slice.is_far_and_held(row))
        {
            return Ok(accumulator.ones(|out| {
                vectorised(
                    #[inline(always)]
                    |simd| slice.list(simd, row, out),
                )
            }));
        }
        let shape = RowShape { columns: row, most, is_sparse: most <= SPARSE_COUNT };
        accumulator.sum(shape, floor, &mut AtRow { readers: self, row, block })
    }
}

struct AtRow<'a, 'r> {
    readers: &'a mut Readers<'r>,
    row: u32,
    block: &'a mut counts::CountBlock,
}

impl Fill for AtRow<'_, '_> {
    type Error = Error;

    #[inline(always)]
    fn fill<C: Counter, const SPARSE: bool>(
        &mut self,
        sums: &mut RowSums<C, SPARSE>,
    ) -> Result<()> {
        let row = self.row;
        for slice in &mut self.readers.slices {
            slice.add_to(row, sums);
        }
        for spill in &mut self.readers.spills {
            while spill.key() == Some(row.into()) {
                let cells = counts::CountRow::new(spill.bytes()).map_err(|_| spill.garbled())?;
                cells
                    .for_each(0..row, self.block, |column, count| sums.add(column, count))
                    .map_err(|_| spill.garbled())?;
                spill.advance()?;
            }
        }
        Ok(())
    }
}
