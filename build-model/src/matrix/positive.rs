//! Turns a row of counts into a row of PNPMI values.

use lexassoc_model::format::pnpmi;
use lexassoc_model::measures::{PairCounts, log_share, npmi_of_logs};
use multiversion::multiversion;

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
    /// The cells that reach the minimum pair count.
    frequent_columns: Vec<u32>,
    frequent_counts: Vec<u64>,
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

    /// The columns and values of the positive cells of a known word's row. No count in `cells` is
    /// under `floor`.
    pub fn score<'p>(
        &self,
        row: u32,
        mut cells: Cells<'p>,
        floor: u64,
        out: &'p mut Positive,
    ) -> (&'p [u32], &'p [u16]) {
        let Positive { columns, values, frequent_columns, frequent_counts } = out;
        let room = cells.columns.len().max(columns.len());
        columns.resize(room, 0);
        values.resize(room, 0);
        if floor < self.min_pair_count {
            frequent_columns.resize(room, 0);
            frequent_counts.resize(room, 0);
            let (columns, counts, mut kept) =
                (&mut frequent_columns[..], &mut frequent_counts[..], 0);
            for (&column, &count) in cells.columns.iter().zip(cells.counts) {
                (columns[kept], counts[kept]) = (column, count);
                kept += usize::from(count >= self.min_pair_count);
            }
            cells = Cells { columns: &columns[..kept], counts: &counts[..kept] };
        }
        let kept = score(self, row, cells, columns, values);
        (&columns[..kept], &values[..kept])
    }
}

/// Separate steps let the arithmetic be vectorised. No branch depends on whether a cell is kept.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn score(
    tables: &LogTables,
    row: u32,
    cells: Cells,
    kept_columns: &mut [u32],
    kept_values: &mut [u16],
) -> usize {
    let (log_a, total) = (tables.log_by_class[tables.class(row)], tables.paragraphs);
    let (mut log_b, mut log_both, mut values) = ([0.0; GROUP], [0.0; GROUP], [0; GROUP]);
    let mut kept = 0;
    for (columns, counts) in cells.columns.chunks(GROUP).zip(cells.counts.chunks(GROUP)) {
        let length = columns.len().min(counts.len()).min(GROUP);
        for i in 0..length {
            log_b[i] = tables.log_by_class[tables.class(columns[i])];
            log_both[i] = tables
                .log_by_count
                .get(counts[i] as usize)
                .copied()
                .unwrap_or_else(|| log_share(counts[i], total));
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
                    PairCounts { both: counts[i], a: count(row), b: count(columns[i]), total };
                values[i] = if counts.above_chance() { values[i].max(1) } else { 0 };
            }
        }
        for (&column, &value) in columns.iter().zip(&values) {
            (kept_columns[kept], kept_values[kept]) = (column, value);
            kept += usize::from(value > 0);
        }
    }
    kept
}
