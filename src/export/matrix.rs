use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use lexassoc_build::windows::{WindowCounts, WindowOptions};
use lexassoc_files::Monitor;
use lexassoc_model::Model;
use lexassoc_model::format::counts::CountBlock;
use lexassoc_model::format::pnpmi::dequantise;
use rayon::prelude::*;

use crate::{Error, Result};
use lexassoc_files::named_enum;

named_enum! {
    /// One of a model's matrices.
    #[non_exhaustive]
    pub enum MatrixKind {
        /// The positive pairs.
        Pnpmi = "pnpmi",
        /// The paragraphs that each pair shares, or its count within a window.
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
    /// By row, the cells that [`Self::for_each`] gives.
    pub(super) lengths: Vec<u32>,
    /// Whole rows of counts within a window, in place of the model's own triangle.
    pub(super) windows: Option<Arc<WindowCounts>>,
    pub(super) is_directed: bool,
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
            windows: None,
            is_directed: false,
        })
    }

    /// The counts within a window, from the model's index. They wait in a temporary file, which is
    /// named after `name` and by default lies beside it. A word meets itself here.
    pub fn of_windows(
        model: &'a Model,
        rare_words: bool,
        options: &WindowOptions,
        name: &Path,
        monitor: &Monitor,
    ) -> Result<Self> {
        const ROWS_PER_TASK: usize = 256;
        let words = if rare_words { model.totals().vocabulary } else { model.totals().words };
        let windows = Some(WindowCounts::new(model, words, options, name, monitor)?.into());
        let (kind, is_directed) = (MatrixKind::Counts, options.directed);
        let matrix =
            Self { model, kind, words, pairs: 0, lengths: Vec::new(), windows, is_directed };
        let mut lengths = vec![0u32; words as usize];
        lengths.par_chunks_mut(ROWS_PER_TASK).enumerate().try_for_each(|(task, lengths)| {
            let first = (task * ROWS_PER_TASK) as u32;
            let rows = first..first + lengths.len() as u32;
            matrix.for_each(rows, 0..words, |row, _, _| lengths[(row - first) as usize] += 1)
        })?;
        Ok(Self { pairs: lengths.iter().copied().map(u64::from).sum(), lengths, ..matrix })
    }

    /// The number of rows, and of columns.
    pub fn words(&self) -> u32 {
        self.words
    }

    /// Calls `visit` with the row, column and stored number of each pair: every cell of a directed
    /// matrix, and else those up to the diagonal.
    #[inline]
    pub(super) fn for_each(
        &self,
        rows: Range<u32>,
        columns: Range<u32>,
        mut visit: impl FnMut(u32, u32, u64),
    ) -> Result<()> {
        if let Some(windows) = &self.windows {
            return Ok(windows.for_each(rows, |row, column, stored| {
                if (self.is_directed || column <= row) && columns.contains(&column) {
                    visit(row, column, stored);
                }
            })?);
        }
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
            MatrixKind::Counts => {
                stored as f64 / self.windows.as_ref().map_or(1, |windows| windows.unit()) as f64
            }
        }
    }

    /// Whether its values are whole numbers, and so the stored ones.
    #[inline]
    pub(super) fn is_whole(&self) -> bool {
        self.kind == MatrixKind::Counts
            && self.windows.as_ref().is_none_or(|windows| windows.unit() == 1)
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
