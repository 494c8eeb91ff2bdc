//! The fifth stage: finds the strongest cells of each column of the PNPMI matrix.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::strongest::{self, LENGTH, Ranked};
use lexassoc_model::format::{Malformed, pnpmi};

use lexassoc_model::simd::{Simd, prefetch_whole, vectorised};

use crate::Job;
use crate::job::Queue;
use crate::row_file::RowFile;
use lexassoc_corpus::crew::lock;
use lexassoc_files::{Error, Result, Unit};

/// Writes `index` from the rows of `matrix`. If those are only some of the rows, [`merge`] joins
/// the results.
pub(crate) fn index(job: &Job, matrix: &RowFile, index: RowFile) -> Result<RowFile> {
    job.monitor().stage("indexing neighbours", Some(matrix.rows.len() as u64), Unit::Words);
    write(job, index, |columns| {
        let rows = columns.ids.start.clamp(matrix.rows.start, matrix.rows.end)..matrix.rows.end;
        // Rare words make the strongest pairs. Starting with them raises the floors soonest.
        let mut blocks = matrix.blocks(rows, job.budget.buffer_bytes().min(256 << 10))?;
        blocks.reverse();
        scan(job, matrix, &blocks, |rows| {
            vectorised(
                #[inline(always)]
                |simd| offer_cells(simd, rows, columns),
            )
        })
    })
}

/// Writes `index` from indexes of different rows of the matrix.
pub(crate) fn merge(job: &Job, partial: &[&RowFile], index: RowFile) -> Result<RowFile> {
    write(job, index, |columns| {
        partial.iter().try_for_each(|file| {
            let rows = columns.ids.start.min(file.rows.end)..columns.ids.end.min(file.rows.end);
            scan(job, file, &file.blocks(rows, job.budget.buffer_bytes())?, |rows| {
                for id in rows.ids() {
                    let index = (id - columns.ids.start) as usize;
                    strongest::decode(rows.get(id)?)?.for_each(|entry| columns.keep(index, entry));
                }
                Ok(())
            })
        })
    })
}

fn scan(
    job: &Job,
    file: &RowFile,
    blocks: &[Range<u32>],
    visit: impl Fn(&RowBuffer) -> Result<(), Malformed> + Sync,
) -> Result<()> {
    let queue = Queue::new(blocks);
    let work = || {
        let mut rows = RowBuffer::new(0);
        while let Some((_, block)) = queue.take() {
            job.check()?;
            file.read(block.clone(), &mut rows)?;
            visit(&rows).map_err(|_| Error::garbled(&file.path))?;
            job.monitor().advance(block.len() as u64);
        }
        Ok(())
    };
    job.workers(work).map(drop)
}

#[inline(always)]
fn offer_cells(simd: Simd, rows: &RowBuffer, columns: &Columns) -> Result<(), Malformed> {
    const LOOKAHEAD: usize = 8;
    let (mut room, mut cells) = (Vec::new(), Vec::new());
    let (first, floors) = (columns.ids.start, &columns.floors[..]);
    for id in rows.ids().rev() {
        let row = pnpmi::PnpmiRow::new(rows.get(id)?)?;
        cells.resize(cells.len().max(row.len()), (0, 0));
        let (cells, mut passed) = (&mut cells[..], 0);
        for (column, value) in row.columns(simd, &mut room)?.iter().zip(row.values()) {
            let index = column.wrapping_sub(first);
            if let Some(floor) = floors.get(index as usize) {
                cells[passed] = (index, value);
                passed += usize::from(value >= floor.load(Relaxed));
            }
        }
        // A column is often in another core's cache, so ask for it some cells ahead.
        let passed = &cells[..passed];
        let fetch = |&(index, _): &(u32, u16)| prefetch_whole(&columns.best[index as usize]);
        passed.iter().take(LOOKAHEAD).for_each(fetch);
        for (at, &(index, value)) in passed.iter().enumerate() {
            passed.get(at + LOOKAHEAD).into_iter().for_each(fetch);
            columns.keep(index as usize, Ranked::new(id, value));
        }
    }
    Ok(())
}

/// Has `fill` offer entries to as many columns at a time as the budget holds.
fn write(job: &Job, index: RowFile, fill: impl Fn(&Columns) -> Result<()>) -> Result<RowFile> {
    const COLUMN_BYTES: u64 = 64 + (LENGTH * size_of::<Ranked>()) as u64;
    /// Columns that a thread encodes at once.
    const GROUP: usize = 1024;
    // The allocator may still hold what the earlier stages freed, so this one takes less than half.
    let window = (job.budget.bytes() * 2 / 5 / COLUMN_BYTES).clamp(1, u32::MAX.into()) as u32;
    let (rows, mut writer) = (index.rows.clone(), index.create()?);
    for first in rows.clone().step_by(window as usize) {
        let ids = first..rows.end.min(first.saturating_add(window));
        let columns = Columns {
            floors: ids.clone().map(|_| AtomicU16::new(0)).collect(),
            best: ids.clone().map(|_| Mutex::new([Ranked::NONE; LENGTH])).collect(),
            ids,
        };
        fill(&columns)?;
        let groups: Vec<_> = columns.best.chunks(GROUP).zip((first..).step_by(GROUP)).collect();
        for groups in groups.chunks(4 * job.budget.threads()) {
            for mut rows in job.map(groups, |&(best, first)| Ok(encode(first, best)))? {
                writer.push(&mut rows)?;
            }
        }
    }
    Ok(writer.file)
}

fn encode(first: u32, columns: &[Mutex<Best>]) -> RowBuffer {
    let mut rows = RowBuffer::new(first);
    for best in columns {
        strongest::encode(&lock(best), &mut rows.data);
        rows.end_row();
    }
    rows
}

/// Strongest first.
type Best = [Ranked; LENGTH];

struct Columns {
    ids: Range<u32>,
    /// The weakest value kept in each full column. Most cells fall short of it, and take no lock.
    floors: Vec<AtomicU16>,
    best: Vec<Mutex<Best>>,
}

impl Columns {
    #[inline(always)]
    fn keep(&self, index: usize, entry: Ranked) {
        let mut best = lock(&self.best[index]);
        // An insertion without branches: each place keeps its own, or takes the entry or the one before.
        let old = *best;
        best[0] = old[0].max(entry);
        for place in 1..LENGTH {
            best[place] = old[place].max(entry.min(old[place - 1]));
        }
        self.floors[index].store(best[LENGTH - 1].value(), Relaxed);
    }
}
