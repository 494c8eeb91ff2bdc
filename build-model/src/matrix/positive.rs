//! Turns a row of counts into a row of PNPMI values.

use lexassoc_model::format::pnpmi;
use lexassoc_model::measures::{PairCounts, log_share, npmi_of_logs};
use lexassoc_model::simd::Simd;

use crate::count::Cells;
use crate::vocabulary::Classes;

/// Pair counts under this have their logarithms in a table.
const TABLED_COUNTS: usize = 1 << 12;
/// Cells that go through each step together, while they are in the fastest cache.
const GROUP: usize = 256;
/// Floats cannot be trusted with the sign of a PMI this close to 0. Their error is under 1e-13.
const DOUBTFUL_PMI: f64 = 1e-9;

/// The logarithms that most cells need.
pub(super) struct LogTables<'a> {
    classes: &'a Classes,
    paragraphs: u64,
    min_pair_count: u64,
    /// The classes of the first 65,536 words, and the [`log_share`] of each class and pair count.
    class_by_id: Vec<u16>,
    log_by_class: Vec<f64>,
    log_by_count: Vec<f64>,
}

/// Room for the positive cells of a row.
#[derive(Debug, Default)]
pub(super) struct Positive {
    columns: Vec<u32>,
    values: Vec<u16>,
    /// The indexes of the cells that reach the minimum pair count.
    frequent: Vec<u32>,
}

impl<'a> LogTables<'a> {
    pub fn new(classes: &'a Classes, paragraphs: u64, min_pair_count: u64) -> Self {
        let each_word = classes
            .all
            .iter()
            .enumerate()
            .flat_map(|(index, class)| class.ids.clone().map(move |_| index as u16));
        Self {
            classes,
            paragraphs,
            min_pair_count,
            class_by_id: each_word.take(1 << 16).collect(),
            log_by_class: classes
                .all
                .iter()
                .map(|class| log_share(class.count, paragraphs))
                .collect(),
            log_by_count: (0..TABLED_COUNTS)
                .map(|count| log_share(count as u64, paragraphs))
                .collect(),
        }
    }

    #[inline(always)]
    fn class(&self, id: u32) -> usize {
        self.class_by_id
            .get(id as usize)
            .map_or_else(|| self.classes.index_of(id), |&class| class.into())
    }

    /// The columns and values of the positive cells of a known word's row.
    #[inline(always)]
    pub fn score<'p>(
        &self,
        simd: Simd,
        row: u32,
        cells: Cells,
        out: &'p mut Positive,
    ) -> (&'p [u32], &'p [u16]) {
        let Positive { columns, values, frequent } = out;
        let room = cells.columns.len().max(columns.len());
        columns.resize(room, 0);
        values.resize(room, 0);
        frequent.resize(room, 0);
        let least = self.min_pair_count;
        let found = simd.indexes(cells.counts, |count| count >= least, frequent);
        let kept = score(self, row, cells, &frequent[..found], columns, values);
        (&columns[..kept], &values[..kept])
    }
}

/// Separate steps let the arithmetic be vectorised. No branch depends on whether a cell is kept.
#[inline(always)]
fn score(
    tables: &LogTables,
    row: u32,
    cells: Cells,
    wanted: &[u32],
    kept_columns: &mut [u32],
    kept_values: &mut [u16],
) -> usize {
    let (log_a, total) = (tables.log_by_class[tables.class(row)], tables.paragraphs);
    let (mut log_b, mut log_both, mut values) = ([0.0; GROUP], [0.0; GROUP], [0; GROUP]);
    let (mut columns, mut kept) = ([0; GROUP], 0);
    let counts = &cells.counts[..cells.columns.len()];
    for group in wanted.chunks(GROUP) {
        let (length, both) = (group.len().min(GROUP), |i: usize| counts[group[i] as usize]);
        for i in 0..length {
            columns[i] = cells.columns[group[i] as usize];
            log_b[i] = tables.log_by_class[tables.class(columns[i])];
            log_both[i] = tables
                .log_by_count
                .get(both(i) as usize)
                .copied()
                .unwrap_or_else(|| log_share(both(i), total));
        }
        let mut doubtful = false;
        for i in 0..length {
            let pmi = log_both[i] - log_a - log_b[i];
            values[i] = if pmi > 0.0 {
                pnpmi::quantise(npmi_of_logs(log_both[i], log_a, log_b[i]))
            } else {
                0
            };
            doubtful |= pmi.abs() < DOUBTFUL_PMI;
        }
        if doubtful {
            let count = |id| tables.classes.all[tables.class(id)].count;
            for i in 0..length {
                let counts =
                    PairCounts { both: both(i), a: count(row), b: count(columns[i]), total };
                values[i] = if counts.above_chance() { values[i].max(1) } else { 0 };
            }
        }
        for (&column, &value) in columns[..length].iter().zip(&values) {
            (kept_columns[kept], kept_values[kept]) = (column, value);
            kept += usize::from(value > 0);
        }
    }
    kept
}
