//! Cuts a matrix's rows into pieces of work.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Budget;
use crate::vocabulary::{Class, Classes};

/// Ranges of rows that take about equal work. They rest on estimates, and decide only how evenly
/// threads are loaded: never a model's bytes, nor its memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shards {
    pub rows: Vec<Range<u32>>,
    /// The pair occurrences expected in each.
    pub pairs: Vec<u64>,
    /// The cells expected in each and all before it.
    cells: Vec<u64>,
}

/// Keeps the table of offsets that each spill has small.
const MAX_SHARDS: f64 = 20_000.0;
/// With this many each, workers end at nearly the same moment even if the estimates are off.
const SHARDS_PER_WORKER: usize = 64;
/// What a cell takes in the two matrices. A shard's rows should fit a thread's buffer.
const BYTES_PER_CELL: f64 = 4.0;
/// In a row that is not yet full, a pair occurs about this often.
const OCCURRENCES_PER_CELL: f64 = 2.0;
/// Even an empty row takes about as much as this many cells.
const CELLS_PER_EMPTY_ROW: f64 = 4.0;

/// The work expected in a row, or in several.
#[derive(Debug, Clone, Copy, Default)]
struct Work {
    pairs: f64,
    cells: f64,
}

impl Work {
    fn add(&mut self, row: Self, rows: u32) {
        self.pairs += f64::from(rows) * row.pairs;
        self.cells += f64::from(rows) * row.cells;
    }
}

/// For each class, the work in its middle row, if words fell into paragraphs independently.
fn estimate(classes: &Classes, pair_occurrences: f64) -> Vec<Work> {
    let density = 2.0 * pair_occurrences / classes.occurrences().powi(2);
    let mut earlier = 0.0;
    let of_class = |class: &Class| {
        let (count, words) = (class.count as f64, class.ids.len() as f64);
        let pairs = density * count * (earlier + count * words / 2.0) + 1.0;
        earlier += count * words;
        let cells = (pairs / OCCURRENCES_PER_CELL).min(f64::from(class.ids.end));
        Work { pairs, cells: cells + CELLS_PER_EMPTY_ROW }
    };
    classes.all.iter().map(of_class).collect()
}

impl Shards {
    /// `workers` is how many threads, on all machines, will share them.
    pub fn plan(classes: &Classes, pair_occurrences: f64, budget: &Budget, workers: usize) -> Self {
        let estimates = estimate(classes, pair_occurrences);
        let by_class = || classes.all.iter().zip(estimates.iter().copied());
        let mut total = Work::default();
        by_class().for_each(|(class, each)| total.add(each, class.ids.len() as u32));
        let most_pairs = total.pairs / (SHARDS_PER_WORKER * workers) as f64;
        let most_cells =
            (budget.buffer_bytes() as f64 / BYTES_PER_CELL).max(total.cells / MAX_SHARDS);

        let mut shards = Self { rows: Vec::new(), pairs: Vec::new(), cells: Vec::new() };
        // The open shard: its first row, and how full it is. Only `cells` runs on across shards.
        let (mut start, mut filled, mut held) = (0, 0.0, Work::default());
        for (class, each) in by_class() {
            let by_pairs = each.pairs / most_pairs.max(each.cells.min(most_cells));
            let share = by_pairs.max(each.cells / most_cells);
            let mut row = class.ids.start;
            while row < class.ids.end {
                let taken = (((1.0 - filled) / share).ceil() as u32).clamp(1, class.ids.end - row);
                row += taken;
                filled += f64::from(taken) * share;
                held.add(each, taken);
                if filled >= 1.0 || row == classes.words() {
                    shards.rows.push(start..row);
                    shards.pairs.push(held.pairs as u64);
                    shards.cells.push(held.cells as u64);
                    (start, filled, held.pairs) = (row, 0.0, 0.0);
                }
            }
        }
        shards
    }

    /// The `part`th of `parts` ranges with about equally many cells: equal work for adding spills.
    pub fn share(&self, part: usize, parts: usize) -> Range<usize> {
        let total = u128::from(self.cells.last().copied().unwrap_or(0));
        let edge = |part: usize| match part {
            0 => 0,
            _ => self.cells.partition_point(|&cells| {
                u128::from(cells) * parts as u128 <= total * part as u128
            }),
        };
        edge(part)..edge(part + 1)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.rows.len()
    }
}
