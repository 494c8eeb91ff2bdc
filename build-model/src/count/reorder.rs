//! Puts renumbered cells where a matrix has them: in the row of the rarer word.
//!
//! A cell whose column is still the more frequent word stays with its row. The others flip, and each
//! goes to the row of its column.

use std::ops::Range;

use lexassoc_files::Result;
use lexassoc_model::format::counts;

use super::accumulator::Cells;
use super::spill::Spill;
use crate::Job;
use crate::pages::Pages;
use crate::plan::Plan;
use crate::scratch::Scratch;

/// A cell whose column has become its row.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Flipped {
    row: u32,
    column: u32,
    count: u64,
}

/// A flipped cell is there twice while it is sorted.
const FLIP_BYTES: usize = 2 * size_of::<Flipped>();

/// One thread's cells, on their way to spills.
pub(super) struct Reorder<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    scratch: &'a Scratch,
    /// The memory for the cells.
    limit: usize,
    /// The cells that stayed, as encoded rows, and where each row is.
    stayed: Vec<u8>,
    rows: Vec<(u32, Range<usize>)>,
    flipped: [Pages<Flipped>; 2],
    flips: usize,
    spills: Vec<Spill>,
}

impl<'a> Reorder<'a> {
    pub fn new(job: &'a Job, plan: &'a Plan, scratch: &'a Scratch) -> Self {
        let limit = (job.budget.slice_bytes() / 2).min(256 << 20);
        let (stayed, rows, spills) = Default::default();
        let flipped = [(); 2].map(|()| Pages::zeroed(limit / FLIP_BYTES));
        Self { job, plan, scratch, limit, stayed, rows, flipped, flips: 0, spills }
    }

    /// Adds a row. Rows must rise.
    pub fn push(&mut self, row: u32, cells: Cells) -> Result<()> {
        let stay = cells.columns.partition_point(|&column| column < row);
        let flips = cells.columns.len() - stay;
        if self.flips + flips > self.flipped[0].len() {
            self.spill_flipped()?;
        }
        if flips > self.flipped[0].len() {
            self.flipped = [(); 2].map(|()| Pages::zeroed(flips));
        }
        let flipping = cells.columns[stay..].iter().zip(&cells.counts[stay..]);
        for (slot, (&other, &count)) in self.flipped[0][self.flips..].iter_mut().zip(flipping) {
            *slot = Flipped { row: other, column: row, count };
        }
        self.flips += flips;
        if stay > 0 {
            let start = self.stayed.len();
            counts::encode(&cells.columns[..stay], &cells.counts[..stay], &mut self.stayed);
            self.rows.push((row, start..self.stayed.len()));
        }
        if self.stayed.len() + size_of_val(&self.rows[..]) > self.limit / 4 {
            self.spill_stayed()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Spill>> {
        self.spill_stayed()?;
        self.spill_flipped().map(|()| self.spills)
    }

    fn spill_stayed(&mut self) -> Result<()> {
        if !self.rows.is_empty() {
            let rows = self.rows.drain(..).map(|(row, bytes)| (row, &self.stayed[bytes]));
            let copy = |bytes: &[u8], out: &mut Vec<u8>| out.extend_from_slice(bytes);
            self.spills.push(Spill::write(self.job, &self.plan.shards, self.scratch, rows, copy)?);
            self.stayed.clear();
        }
        Ok(())
    }

    fn spill_flipped(&mut self) -> Result<()> {
        let flips = std::mem::take(&mut self.flips);
        if flips == 0 {
            return Ok(());
        }
        let [cells, spare] = self.flipped.each_mut().map(|cells| &mut cells[..flips]);
        // They came in order of column, which a stable sort keeps.
        let sorted = sort_by_row(cells, spare, self.plan.vocabulary.classes.words());
        let rows = sorted.chunk_by(|a, b| a.row == b.row).map(|cells| (cells[0].row, cells));
        let (mut columns, mut numbers) = (Vec::new(), Vec::new());
        let encode = |cells: &[Flipped], out: &mut Vec<u8>| {
            columns.clear();
            numbers.clear();
            columns.extend(cells.iter().map(|cell| cell.column));
            numbers.extend(cells.iter().map(|cell| cell.count));
            counts::encode(&columns, &numbers, out);
        };
        self.spills.push(Spill::write(self.job, &self.plan.shards, self.scratch, rows, encode)?);
        Ok(())
    }
}

/// A stable radix sort of cells whose rows are under `rows`.
fn sort_by_row<'c>(
    mut cells: &'c mut [Flipped],
    mut spare: &'c mut [Flipped],
    rows: u32,
) -> &'c [Flipped] {
    const DIGIT_BITS: u32 = 10;
    for shift in (0..=rows.max(1).ilog2()).step_by(DIGIT_BITS as usize) {
        let digit = |cell: &Flipped| (cell.row >> shift) as usize % (1 << DIGIT_BITS);
        let (mut places, mut end) = ([0; 1 << DIGIT_BITS], 0);
        cells.iter().for_each(|cell| places[digit(cell)] += 1);
        for place in &mut places {
            (*place, end) = (end, end + *place);
        }
        for cell in &*cells {
            let place = &mut places[digit(cell)];
            spare[*place] = *cell;
            prefetch_index::prefetch_index(&*spare, *place + 4);
            *place += 1;
        }
        (cells, spare) = (spare, cells);
    }
    cells
}
