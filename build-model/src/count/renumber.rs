//! Turns a model's counts matrix into spills in the ids of a merge.
//!
//! A cell whose column is still the more frequent word stays with its row, and only needs sorting.
//! The others flip, and each goes to the row of its column.

use std::ops::Range;

use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::{Malformed, counts};
use multiversion::multiversion;

use super::accumulator::{Accumulator, Counter};
use super::{Pages, Sources, Spill};
use crate::build::Plan;
use crate::job::Queue;
use crate::matrix::RowFile;
use crate::scratch::Scratch;
use crate::vocabulary::{DROPPED, Run};
use crate::{Error, Job, Result, Unit};

/// Adds `matrix` to `sources`. Its vocabulary was joined as `runs`, from the `first_run`th on.
pub(crate) fn renumber(
    job: &Job,
    matrix: &RowFile,
    (runs, first_run): (&[(Range<u32>, Run)], usize),
    plan: &Plan,
    scratch: &Scratch,
    sources: &mut Sources,
) -> Result<()> {
    // The new ids of a window of columns and of one of rows take a quarter of the budget. That is
    // all of them, unless the budget is under 32 bytes a word.
    let window_ids = (job.budget.bytes() / 32).max(1);
    let mut windows: Vec<Range<usize>> = Vec::new();
    for (index, (ids, _)) in runs.iter().enumerate() {
        match windows.last_mut() {
            Some(last) if u64::from(ids.end - runs[last.start].0.start) <= window_ids => {
                last.end += 1
            }
            _ => windows.push(index..index + 1),
        }
    }
    let load = |window: &Range<usize>| {
        let mut ids = NewIds { first: runs[window.start].0.start, ids: Vec::new() };
        ids.ids.reserve_exact((runs[window.end - 1].0.end - ids.first) as usize);
        for index in window.clone() {
            ids.ids.extend(plan.vocabulary.renumbering(first_run + index, &runs[index].1)?);
        }
        Result::<_>::Ok(ids)
    };
    for (index, columns) in windows.iter().enumerate() {
        let columns = load(columns)?;
        for rows in &windows[index..] {
            let rows = load(rows)?;
            job.monitor.stage("renumbering", Some(rows.ids.len() as u64), Unit::Words);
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
                        let most =
                            plan.vocabulary.classes.0[plan.vocabulary.classes.index_of(row)].count;
                        let cells = buffer
                            .get(old)
                            .and_then(counts::Row::new)
                            .map_err(|_| Error::garbled(&matrix.path))?;
                        if !pending.has_room(cells.len()) {
                            pending.spill(job, plan, scratch, &mut spills, cells.len())?;
                        }
                        add_row(&mut pending, cells, [old, row], most, &columns)
                            .map_err(|_| Error::garbled(&matrix.path))?;
                    }
                    job.monitor.advance(block.len() as u64);
                }
                pending.spill(job, plan, scratch, &mut spills, 0).map(|()| spills)
            })?;
            sources.spills.extend(spills.concat());
            sources.spill(job, (&plan.vocabulary.classes, &plan.shards), scratch)?;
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

/// Renumbered cells that wait to be put in row order.
struct Pending {
    limit: usize,
    accumulator: Accumulator,
    block: counts::Block,
    /// The cells that stayed, as encoded rows, and where each row is.
    stayed: Vec<u8>,
    rows: Vec<(u32, Range<usize>)>,
    /// For each cell that flipped: its row above its column, and its count.
    flipped: Pages<[u64; 2]>,
    flips: usize,
}

impl Pending {
    const FLIP_BYTES: usize = size_of::<[u64; 2]>();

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
            self.rows.sort_unstable_by_key(|row| row.0);
            let rows = self.rows.iter().map(|(row, bytes)| (*row, &self.stayed[bytes.clone()]));
            spills.push(Spill::write(job, &plan.shards, scratch, rows, |bytes, out| {
                out.extend_from_slice(bytes)
            })?);
        }
        if self.flips > 0 {
            let flipped = &mut self.flipped[..self.flips];
            flipped.sort_unstable_by_key(|cell| cell[0]);
            let rows = flipped
                .chunk_by(|a, b| a[0] >> 32 == b[0] >> 32)
                .map(|cells| ((cells[0][0] >> 32) as u32, cells));
            let mut row = (Vec::new(), Vec::new());
            spills.push(Spill::write(job, &plan.shards, scratch, rows, |cells, out| {
                row.0.clear();
                row.1.clear();
                row.extend(cells.iter().map(|&[key, count]| (key as u32, count)));
                counts::encode(&row.0, &row.1, out);
            })?);
        }
        (self.stayed, self.rows, self.flips) = Default::default();
        self.flipped = Pages::zeroed(cells.max(self.limit / Self::FLIP_BYTES));
        Ok(())
    }

    #[inline(always)]
    fn add<C: Counter, const SPARSE: bool>(
        &mut self,
        cells: counts::Row,
        [old, row]: [u32; 2],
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
                        flipped[*flips] = [u64::from(column) << 32 | u64::from(row), count];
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
    cells: counts::Row,
    ids: [u32; 2],
    most: u64,
    columns: &NewIds,
) -> Result<(), Malformed> {
    if most <= u16::MAX.into() {
        pending.add::<u16, true>(cells, ids, columns)
    } else {
        pending.add::<u64, true>(cells, ids, columns)
    }
}
