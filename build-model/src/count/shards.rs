use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Budget;
use crate::vocabulary::Classes;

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

impl Shards {
    /// `workers` is how many threads, on all machines, will share them.
    pub fn plan(classes: &Classes, pair_occurrences: f64, budget: &Budget, workers: usize) -> Self {
        /// Keeps the table of offsets that each spill has small.
        const MAX_SHARDS: f64 = 20_000.0;
        let occurrences = classes.occurrences();
        let density = 2.0 * pair_occurrences / (occurrences * occurrences);
        // For the middle row of each class: its pair occurrences, and roughly its cells.
        let mut before = 0.0;
        let estimates: Vec<_> = (classes.0.iter())
            .map(|class| {
                let (count, words) = (class.count as f64, class.ids.len() as f64);
                let pairs = density * count * (before + count * words / 2.0) + 1.0;
                before += count * words;
                (pairs, (pairs / 2.0).min(f64::from(class.ids.end)) + 4.0)
            })
            .collect();
        let total = |of: fn(&(f64, f64)) -> f64| {
            classes
                .0
                .iter()
                .zip(&estimates)
                .map(|(class, e)| class.ids.len() as f64 * of(e))
                .sum::<f64>()
        };
        let most_pairs = total(|e| e.0) / (64 * workers) as f64;
        let most_cells = (budget.buffer_bytes() as f64 / 4.0).max(total(|e| e.1) / MAX_SHARDS);

        let mut shards = Self { rows: Vec::new(), pairs: Vec::new(), cells: Vec::new() };
        let mut all_cells = 0.0;
        let (mut start, mut filled, mut held) = (0, 0.0, 0.0);
        for (class, &(pairs, cells)) in classes.0.iter().zip(&estimates) {
            let share = (pairs / most_pairs.max(cells.min(most_cells))).max(cells / most_cells);
            let mut row = class.ids.start;
            while row < class.ids.end {
                let taken = (((1.0 - filled) / share).ceil() as u32).clamp(1, class.ids.end - row);
                row += taken;
                filled += f64::from(taken) * share;
                held += f64::from(taken) * pairs;
                all_cells += f64::from(taken) * cells;
                if filled >= 1.0 || row == classes.words() {
                    shards.rows.push(start..row);
                    shards.pairs.push(held as u64);
                    shards.cells.push(all_cells as u64);
                    (start, filled, held) = (row, 0.0, 0.0);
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
