//! Turns a model's counts matrix into spills in the ids of a merge.
//!
//! A cell whose column is still the more frequent word stays with its row, and only needs sorting.
//! The others flip, and each goes to the row of its column.

use std::ops::Range;

use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::{Malformed, counts};
use multiversion::multiversion;

use super::accumulator::{Accumulator, Counter};
use super::rows::Sources;
use super::spill::Spill;
use crate::Job;
use crate::job::Queue;
use crate::pages::Pages;
use crate::plan::Plan;
use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::vocabulary::{DROPPED, Run};
use lexassoc_files::{Error, Result, Unit};

/// Some of a model's words: their ids there, and a run whose local ids count from the first.
pub(crate) struct WordRange {
    pub ids: Range<u32>,
    pub run: Run,
}

/// Adds `matrix` to `sources`. Its vocabulary was joined as `runs`, from the `first_run`th on.
pub(crate) fn renumber(
    job: &Job,
    matrix: &RowFile,
    runs: &[WordRange],
    first_run: usize,
    plan: &Plan,
    scratch: &Scratch,
    sources: &mut Sources,
) -> Result<()> {
    // The new ids of a window of columns and of one of rows take a quarter of the budget. That is
    // all of them, unless the budget is under 32 bytes a word.
    let window_ids = (job.budget.bytes() / 32).max(1);
    let mut windows: Vec<Range<usize>> = Vec::new();
    for (index, WordRange { ids, .. }) in runs.iter().enumerate() {
        match windows.last_mut() {
            Some(last) if u64::from(ids.end - runs[last.start].ids.start) <= window_ids => {
                last.end += 1
            }
            _ => windows.push(index..index + 1),
        }
    }
    let load = |window: &Range<usize>| {
        let mut ids = NewIds { first: runs[window.start].ids.start, ids: Vec::new() };
        ids.ids.reserve_exact((runs[window.end - 1].ids.end - ids.first) as usize);
        for index in window.clone() {
            ids.ids.extend(plan.vocabulary.renumbering(first_run + index, &runs[index].run)?);
        }
        Result::<_>::Ok(ids)
    };
    for (index, columns) in windows.iter().enumerate() {
        let columns = load(columns)?;
        for rows in &windows[index..] {
            let rows = load(rows)?;
            job.monitor().stage("renumbering", Some(rows.ids.len() as u64), Unit::Words);
            let blocks = matrix.blocks(rows.old(), job.budget.buffer_bytes().min(512 << 10))?;
            let queue = Queue::new(&blocks);
            let spills = job.workers(|| {
                let (mut buffer, mut spills) = (RowBuffer::new(0), Vec::new());
                let mut pending = Pending::new(job.budget.slice_bytes() * 2 / 3);
                while let Some((_, block)) = queue.take() {
                    job.check()?;
                    matrix.read(block.clone(), &mut buffer)?;
                    for old in buffer.ids().filter(|&old| rows.get(old) != DROPPED) {
                        let row = rows.get(old);
                        let most = plan.vocabulary.classes.count_of(row);
                        let cells = buffer
                            .get(old)
                            .and_then(counts::CountRow::new)
                            .map_err(|_| Error::garbled(&matrix.path))?;
                        if !pending.has_room(cells.len()) {
                            pending.spill(job, plan, scratch, &mut spills, cells.len())?;
                        }
                        add_row(&mut pending, cells, RowIds { old, new: row }, most, &columns)
                            .map_err(|_| Error::garbled(&matrix.path))?;
                    }
                    job.monitor().advance(block.len() as u64);
                }
                pending.spill(job, plan, scratch, &mut spills, 0).map(|()| spills)
            })?;
            sources.spills.extend(spills.concat());
            sources.spill(job, plan, scratch)?;
        }
    }
    Ok(())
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

    #[inline(always)]
    fn get(&self, old: u32) -> u32 {
        self.ids[(old - self.first) as usize]
    }
}

#[derive(Clone, Copy)]
struct RowIds {
    old: u32,
    new: u32,
}

/// A cell whose column has become its row.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Flipped {
    /// Its row above its column, to sort by.
    place: u64,
    count: u64,
}

impl Flipped {
    fn row(&self) -> u32 {
        (self.place >> 32) as u32
    }
}

/// Renumbered cells that wait to be put in row order.
struct Pending {
    limit: usize,
    accumulator: Accumulator,
    block: counts::CountBlock,
    /// The cells that stayed, as encoded rows, and where each row is.
    stayed: Vec<u8>,
    rows: Vec<(u32, Range<usize>)>,
    flipped: Pages<Flipped>,
    flips: usize,
}

impl Pending {
    const FLIP_BYTES: usize = size_of::<Flipped>();

    fn new(limit: usize) -> Self {
        let (block, stayed, rows) = Default::default();
        let limit = limit.min(256 << 20);
        let flipped = Pages::zeroed(limit / Self::FLIP_BYTES);
        Self { limit, accumulator: Accumulator::new(), block, stayed, rows, flipped, flips: 0 }
    }

    fn has_room(&self, cells: usize) -> bool {
        (self.flips + cells) * Self::FLIP_BYTES + self.stayed.len() + size_of_val(&self.rows[..])
            < self.limit
    }

    /// Writes what is pending, and makes room for a row of `cells`.
    fn spill(
        &mut self,
        job: &Job,
        plan: &Plan,
        scratch: &Scratch,
        spills: &mut Vec<Spill>,
        cells: usize,
    ) -> Result<()> {
        if !self.rows.is_empty() {
            self.rows.sort_unstable_by_key(|&(row, _)| row);
            let rows = self.rows.iter().map(|(row, bytes)| (*row, &self.stayed[bytes.clone()]));
            spills.push(Spill::write(job, &plan.shards, scratch, rows, |bytes, out| {
                out.extend_from_slice(bytes)
            })?);
        }
        if self.flips > 0 {
            let flipped = &mut self.flipped[..self.flips];
            flipped.sort_unstable_by_key(|cell| cell.place);
            let rows =
                flipped.chunk_by(|a, b| a.row() == b.row()).map(|cells| (cells[0].row(), cells));
            let (mut columns, mut numbers) = (Vec::new(), Vec::new());
            spills.push(Spill::write(job, &plan.shards, scratch, rows, |cells, out| {
                columns.clear();
                numbers.clear();
                columns.extend(cells.iter().map(|cell| cell.place as u32));
                numbers.extend(cells.iter().map(|cell| cell.count));
                counts::encode(&columns, &numbers, out);
            })?);
        }
        (self.stayed, self.rows, self.flips) = Default::default();
        self.flipped = Pages::zeroed(cells.max(self.limit / Self::FLIP_BYTES));
        Ok(())
    }

    #[inline(always)]
    fn add<C: Counter, const SPARSE: bool>(
        &mut self,
        cells: counts::CountRow,
        RowIds { old, new: row }: RowIds,
        columns: &NewIds,
    ) -> Result<(), Malformed> {
        let Self { accumulator, block, stayed, rows, flipped, flips, .. } = self;
        let (flipped, window) = (&mut flipped[..], columns.first..columns.old().end.min(old));
        let kept = accumulator.sum::<C, SPARSE, _>(
            row,
            1,
            #[inline(always)]
            |sums| {
                cells.for_each(window, block, |column, count| match columns.get(column) {
                    column if column < row => sums.add(column, count),
                    DROPPED => {}
                    column => {
                        let place = u64::from(column) << 32 | u64::from(row);
                        flipped[*flips] = Flipped { place, count };
                        *flips += 1;
                    }
                })
            },
        )?;
        if !kept.columns.is_empty() {
            let start = stayed.len();
            counts::encode(kept.columns, kept.counts, stayed);
            rows.push((row, start..stayed.len()));
        }
        Ok(())
    }
}

/// Adds a row, given its old and new ids, in which no count is above `most`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn add_row(
    pending: &mut Pending,
    cells: counts::CountRow,
    ids: RowIds,
    most: u64,
    columns: &NewIds,
) -> Result<(), Malformed> {
    if most <= u16::MAX.into() {
        pending.add::<u16, true>(cells, ids, columns)
    } else {
        pending.add::<u64, true>(cells, ids, columns)
    }
}
