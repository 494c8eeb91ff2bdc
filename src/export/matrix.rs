use std::ops::Range;

use lexassoc_model::Model;
use lexassoc_model::format::counts::CountBlock;
use lexassoc_model::format::pnpmi::dequantise;

use crate::{Error, Result};
use lexassoc_files::named_enum;

named_enum! {
    /// One of a model's matrices.
    #[non_exhaustive]
    pub enum MatrixKind {
        /// The positive pairs.
        Pnpmi = "pnpmi",
        /// The paragraphs that each pair shares.
        Counts = "counts",
    }
}

/// One of a model's matrices, over its first words. Row and column i are the word with id i.
#[derive(Debug, Clone)]
pub struct Matrix<'a> {
    pub(super) model: &'a Model,
    pub(super) kind: MatrixKind,
    pub(super) words: u32,
    pub(super) pairs: u64,
    /// By row, its cells in the stored triangle.
    pub(super) lengths: Vec<u32>,
}

impl<'a> Matrix<'a> {
    /// A matrix over the known words or, for counts with `rare_words`, over the whole vocabulary.
    pub fn new(model: &'a Model, kind: MatrixKind, rare_words: bool) -> Result<Self> {
        match kind {
            MatrixKind::Counts => model.require_counts("the counts matrix")?,
            MatrixKind::Pnpmi if rare_words => {
                return Err(Error::Invalid("rare words have counts, but no PNPMI".into()));
            }
            MatrixKind::Pnpmi => {}
        }
        let words = if rare_words { model.totals().vocabulary } else { model.totals().words };
        let length = |row: u32| match kind {
            MatrixKind::Pnpmi => model.pnpmi_row(row).map(|cells| cells.len()),
            MatrixKind::Counts => model.count_row_len(row),
        };
        let lengths: Vec<_> = (0..words)
            .map(|row| Ok(length(row)?.min(row as usize) as u32))
            .collect::<Result<_>>()?;
        Ok(Self {
            model,
            kind,
            words,
            pairs: lengths.iter().copied().map(u64::from).sum(),
            lengths,
        })
    }

    /// The number of rows, and of columns.
    pub fn words(&self) -> u32 {
        self.words
    }

    /// Calls `visit` with the row, column and stored number of each cell below the diagonal.
    #[inline]
    pub(super) fn for_each(
        &self,
        rows: Range<u32>,
        columns: Range<u32>,
        mut visit: impl FnMut(u32, u32, u64),
    ) -> Result<()> {
        let mut block = CountBlock::default();
        for row in rows {
            let columns = columns.start..columns.end.min(row);
            match self.kind {
                MatrixKind::Pnpmi => self
                    .model
                    .pnpmi_row(row)?
                    .for_each(columns, |column, value| visit(row, column, value.into())),
                MatrixKind::Counts => {
                    self.model.for_each_count(row, columns, &mut block, |column, count| {
                        visit(row, column, count)
                    })?
                }
            }
        }
        Ok(())
    }

    /// What a stored number stands for.
    #[inline]
    pub(super) fn value(&self, stored: u64) -> f64 {
        match self.kind {
            MatrixKind::Pnpmi => dequantise(stored as u16),
            MatrixKind::Counts => stored as f64,
        }
    }

    pub(super) fn value_name(&self) -> &'static str {
        if self.kind == MatrixKind::Pnpmi { "pnpmi" } else { "count" }
    }

    /// Ranges of rows with about `cells` stored cells each.
    pub(super) fn blocks(&self, cells: u64) -> Vec<Range<u32>> {
        cut(self.lengths.iter().map(|&length| length.into()), cells)
    }
}

/// Ranges of consecutive `sizes` that each add up to about `most`.
pub(super) fn cut(sizes: impl ExactSizeIterator<Item = u64>, most: u64) -> Vec<Range<u32>> {
    let (mut ranges, mut start, mut held, rows) = (Vec::new(), 0, 0, sizes.len() as u32);
    for (end, size) in (1..).zip(sizes) {
        held += size;
        if held >= most || end == rows {
            ranges.push(std::mem::replace(&mut start, end)..end);
            held = 0;
        }
    }
    ranges
}
