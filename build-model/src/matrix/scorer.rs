//! Turns a row of counts into a row of PNPMI values.

use lexassoc_model::format::pnpmi;
use lexassoc_model::measures::{PairCounts, log_share, npmi_of_logs};
use multiversion::multiversion;

use crate::count::Cells;
use crate::vocabulary::Classes;

/// Words and pair counts under these have their logarithms in a table.
const TABLED_WORDS: u32 = 1 << 16;
const TABLED_COUNTS: u64 = 1 << 12;

/// A count and its [`log_share`].
type Word = (u64, f64);

pub(super) struct Scorer<'a> {
    classes: &'a Classes,
    paragraphs: u64,
    min_pair_count: u64,
    by_class: Vec<Word>,
    by_id: Vec<Word>,
    by_count: Vec<f64>,
}

/// The positive cells of a row, and room to find them.
#[derive(Debug, Default)]
pub(super) struct Positive {
    columns: Vec<u32>,
    counts: Vec<u64>,
    values: Vec<u16>,
}

impl<'a> Scorer<'a> {
    pub fn new(classes: &'a Classes, paragraphs: u64, min_pair_count: u64) -> Self {
        let by_class: Vec<_> = classes
            .0
            .iter()
            .map(|class| (class.count, log_share(class.count, paragraphs)))
            .collect();
        let each_word = classes
            .0
            .iter()
            .zip(&by_class)
            .flat_map(|(class, &word)| class.ids.clone().map(move |_| word));
        let by_id = each_word.take(TABLED_WORDS as usize).collect();
        let by_count = (0..TABLED_COUNTS).map(|count| log_share(count, paragraphs)).collect();
        Self { classes, paragraphs, min_pair_count, by_class, by_id, by_count }
    }

    #[inline(always)]
    fn word(&self, id: u32) -> Word {
        self.by_id
            .get(id as usize)
            .copied()
            .unwrap_or_else(|| self.by_class[self.classes.index_of(id)])
    }

    /// The columns and values of the positive cells of a known word's row.
    pub fn score<'p>(
        &self,
        row: u32,
        cells: Cells,
        out: &'p mut Positive,
    ) -> (&'p [u32], &'p [u16]) {
        let kept = score(self, row, cells, out);
        (&out.columns[..kept], &out.values[..kept])
    }
}

/// No branch depends on whether a cell is kept, since that cannot be predicted.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn score(scorer: &Scorer, row: u32, cells: Cells, out: &mut Positive) -> usize {
    let Positive { columns, counts, values } = out;
    if columns.len() < cells.columns.len() {
        columns.resize(cells.columns.len(), 0);
        counts.resize(cells.columns.len(), 0);
        values.resize(cells.columns.len(), 0);
    }
    let mut frequent = 0;
    for (&column, &count) in cells.columns.iter().zip(cells.counts) {
        (columns[frequent], counts[frequent]) = (column, count);
        frequent += usize::from(count >= scorer.min_pair_count);
    }
    let ((a, log_a), total) = (scorer.word(row), scorer.paragraphs);
    let mut kept = 0;
    for (index, &both) in counts[..frequent].iter().enumerate() {
        let column = columns[index];
        let (b, log_b) = scorer.word(column);
        let log_both =
            scorer.by_count.get(both as usize).copied().unwrap_or_else(|| log_share(both, total));
        (columns[kept], values[kept]) =
            (column, pnpmi::quantise(npmi_of_logs(log_both, log_a, log_b)));
        kept += usize::from(PairCounts { both, a, b, total }.above_chance());
    }
    kept
}
