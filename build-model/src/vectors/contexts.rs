//! Each word's contexts, weighted: the sparse matrix that is then factorised.

use std::hash::BuildHasher;
use std::ops::Range;

use lexassoc_files::{Unit, disk};
use lexassoc_model::Model;
use lexassoc_model::format::pnpmi::dequantise;
use lexassoc_model::format::rows::RowBuffer;

use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::windows::{Side, Windows, for_each_cell};
use crate::{Job, Result};

/// Rows that a thread weights at once.
const BLOCK_ROWS: u32 = 128;
/// The commonest words, which are the columns of the wide window and of paragraphs.
const WIDE_WORDS: u32 = 20_000;
/// The same for each side of the near window.
const NEAR_WORDS: u32 = 5000;
/// Each window's reach. The nearest token counts so many times, and the furthest once.
const WIDE_REACH: u64 = 5;
const NEAR_REACH: u64 = 2;
/// The length of the near window's part of a row, beside 1 for the wide one's.
const NEAR_LENGTH: f64 = 0.5;
/// A word's weight in its own column. It draws words that meet towards each other, as well as those
/// that keep the same company.
const OWN_WEIGHT: f32 = 0.4;
/// In the wide window, a word with a larger share of the tokens is thinned out, as in word2vec.
const THINNED_SHARE: f64 = 3e-5;
/// But not one with fewer tokens than this. Of a small corpus, that share would leave next to nothing.
const LEAST_THINNED_TOKENS: f64 = 100.0;
/// The power of a column's count that chance is taken from, so that rare columns do not rule.
const SMOOTHING: f64 = 0.75;
/// A cell further under chance than this weighs too little to be worth its time.
const LEAST_RATIO: f32 = 0.4;

/// A column and its weight.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
pub(super) struct Cell {
    pub column: u16,
    pub weight: f32,
}

/// A row of [`Cell`]s for each known word, by rising column.
pub(super) struct Contexts {
    pub file: RowFile,
    pub columns: usize,
}

/// How many columns a model's contexts have at most.
pub(super) fn columns(model: &Model) -> usize {
    let words = model.totals().words;
    let near = if model.has_index() { 2 * words.min(NEAR_WORDS) } else { 0 };
    (words.min(WIDE_WORDS) + near) as usize
}

pub(super) fn write(job: &Job, model: &Model, seed: u32, scratch: &Scratch) -> Result<Contexts> {
    let rows = model.totals().words;
    let file = RowFile { path: scratch.file("contexts")?.path().into(), rows: 0..rows };
    let blocks: Vec<_> = (0..rows)
        .step_by(BLOCK_ROWS as usize)
        .map(|start| start..rows.min(start + BLOCK_ROWS))
        .collect();
    let (wide_words, near_words) = (rows.min(WIDE_WORDS), rows.min(NEAR_WORDS));
    let file = if model.has_index() {
        let wide = wide_windows(job, model, wide_words, seed, scratch)?;
        let wide = Counted::new(job, wide, 0..wide_words, 1.0)?;
        let near = near_windows(job, model, near_words, scratch)?;
        let near = Counted::new(job, near, wide_words..wide_words + 2 * near_words, NEAR_LENGTH)?;
        job.monitor().stage("weighting contexts", Some(rows.into()), Unit::Words);
        let file = file.fill(job, &blocks, |rows, out| {
            let mut cells = vec![Vec::new(); rows.len()];
            [&wide, &near]
                .into_iter()
                .try_for_each(|counted| counted.weigh(rows.clone(), &mut cells))?;
            put_rows(rows, &cells, out);
            Ok(())
        })?;
        [wide, near].iter().for_each(|counted| disk::discard(&counted.file.path));
        file
    } else {
        job.monitor().stage("weighting contexts", Some(rows.into()), Unit::Words);
        let garbled = |_| lexassoc_files::Error::garbled(model.path());
        file.fill(job, &blocks, |rows, out| {
            paragraph_rows(model, rows.clone(), wide_words)
                .map(|cells| put_rows(rows, &cells, out))
                .map_err(garbled)
        })?
    };
    Ok(Contexts { file, columns: columns(model) })
}

fn put_rows(ids: Range<u32>, rows: &[Vec<Cell>], out: &mut RowBuffer) {
    for (id, cells) in ids.zip(rows) {
        let own = (id < WIDE_WORDS).then_some(Cell { column: id as u16, weight: OWN_WEIGHT });
        let (before, after) =
            cells.split_at(cells.partition_point(|cell| u32::from(cell.column) < id));
        for cells in [before, own.as_slice(), after] {
            out.data.extend_from_slice(bytemuck::cast_slice(cells));
        }
        out.end_row();
    }
}

/// Gives some cells this length, as a vector.
fn scale_to(cells: &mut [Cell], length: f64) {
    let own = cells.iter().map(|cell| f64::from(cell.weight).powi(2)).sum::<f64>().sqrt();
    cells.iter_mut().for_each(|cell| cell.weight *= (length / own) as f32);
}

/// Without an index, a word's contexts are its PNPMIs with the first `columns` words.
fn paragraph_rows(
    model: &Model,
    rows: Range<u32>,
    columns: u32,
) -> lexassoc_model::Result<Vec<Vec<Cell>>> {
    let mut cells = vec![Vec::new(); rows.len()];
    let mut put = |row: u32, column: u32, value: u16| {
        cells[(row - rows.start) as usize]
            .push(Cell { column: column as u16, weight: dequantise(value) as f32 });
    };
    for row in rows.clone() {
        model
            .pnpmi_row(row)?
            .for_each(0..columns.min(row), |column, value| put(row, column, value));
    }
    for column in rows.start..columns {
        model
            .pnpmi_row(column)?
            .for_each(rows.start..rows.end.min(column), |row, value| put(row, column, value));
    }
    cells.iter_mut().for_each(|cells| scale_to(cells, 1.0));
    Ok(cells)
}

/// What a word is about: the words near it, once most tokens of the commonest have been taken out.
fn wide_windows(
    job: &Job,
    model: &Model,
    columns: u32,
    seed: u32,
    scratch: &Scratch,
) -> Result<RowFile> {
    let most_kept = (THINNED_SHARE * model.totals().tokens as f64).max(LEAST_THINNED_TOKENS);
    let chance = |id| Ok((most_kept / model.token_count(id)?.unwrap_or(1) as f64).sqrt() as f32);
    let kept: Vec<f32> = model.known_ids().map(chance).collect::<Result<_>>()?;
    // The draw depends on the unit alone, and so not on the threads or on the index's order.
    let thin = |unit: &mut Vec<u32>| {
        let hash = foldhash::quality::FixedState::with_seed(seed.into()).hash_one(&unit);
        let (mut random, mut end) = (fastrand::Rng::with_seed(hash), 0);
        for at in 0..unit.len() {
            unit[end] = unit[at];
            end += usize::from(random.f32() < kept.get(unit[at] as usize).copied().unwrap_or(0.0));
        }
        unit.truncate(end);
    };
    let side = Side { weights: (1..=WIDE_REACH).rev().collect(), first_column: 0 };
    Windows { rows: model.totals().words, columns, left: side.clone(), right: side, thin: &thin }
        .count(job, model, scratch)
}

/// What kind of word it is: those just before it and, apart from them, those just after.
fn near_windows(job: &Job, model: &Model, columns: u32, scratch: &Scratch) -> Result<RowFile> {
    let side = |first_column| Side { weights: (1..=NEAR_REACH).rev().collect(), first_column };
    Windows {
        rows: model.totals().words,
        columns,
        left: side(0),
        right: side(columns),
        thin: &|_| {},
    }
    .count(job, model, scratch)
}

/// Counted windows, with what chance would give in each.
struct Counted {
    file: RowFile,
    /// By column, its smoothed share.
    shares: Vec<f32>,
    first_column: u32,
    /// The length of its part of a row.
    length: f64,
}

impl Counted {
    /// `columns` are those that it takes up among the contexts.
    fn new(job: &Job, file: RowFile, columns: Range<u32>, length: f64) -> Result<Self> {
        const BLOCK_BYTES: usize = 4 << 20;
        let sum_block = |rows: &Range<u32>| {
            let mut sums = vec![0u64; columns.len()];
            for_each_cell(&file, rows.clone(), |_, column, count| sums[column as usize] += count)?;
            Ok(sums)
        };
        let mut sums = vec![0u64; columns.len()];
        for blocks in file.blocks(file.rows.clone(), BLOCK_BYTES)?.chunks(job.budget.threads()) {
            for part in job.map(blocks, sum_block)? {
                sums.iter_mut().zip(part).for_each(|(sum, count)| *sum += count);
            }
        }
        let smoothed: Vec<_> = sums.iter().map(|&sum| (sum as f64).powf(SMOOTHING)).collect();
        let total: f64 = smoothed.iter().sum();
        Ok(Self {
            file,
            shares: smoothed.iter().map(|share| (share / total) as f32).collect(),
            first_column: columns.start,
            length,
        })
    }

    /// Appends the cells of some rows: ln(1 + observed / expected), which is PMI where that is high.
    fn weigh(&self, rows: Range<u32>, out: &mut [Vec<Cell>]) -> lexassoc_files::Result<()> {
        let mut counts = vec![Vec::new(); rows.len()];
        for_each_cell(&self.file, rows.clone(), |row, column, count| {
            counts[(row - rows.start) as usize].push((column, count))
        })?;
        for (counts, cells) in counts.iter().zip(out) {
            let (start, sum) =
                (cells.len(), counts.iter().map(|&(_, count)| count).sum::<u64>() as f32);
            for &(column, count) in counts {
                let ratio = count as f32 / (sum * self.shares[column as usize]);
                cells.extend((ratio > LEAST_RATIO).then(|| Cell {
                    column: (self.first_column + column) as u16,
                    weight: ratio.ln_1p(),
                }));
            }
            scale_to(&mut cells[start..], self.length);
        }
        Ok(())
    }
}
