//! The fourth stage: each summed row goes at once to the counts matrix and the PNPMI matrix.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::{counts, pnpmi};
use serde::{Deserialize, Serialize};

use super::row_file::{RowFile, RowWriter};
use super::scorer::{Positive, Scorer};
use crate::build::Plan;
use crate::count::{Cells, RowSink, Sources};
use crate::{Job, Result, Unit};

/// The two matrices, or a range of their rows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Matrices {
    pub pnpmi: RowFile,
    pub counts: Option<RowFile>,
    pub positive_pairs: u64,
    pub counted_pairs: u64,
}

/// Writes the rows of the `wanted` shards, of which there is at least one.
pub(crate) fn write(
    job: &Job,
    plan: &Plan,
    sources: &Sources,
    wanted: Range<usize>,
    [pnpmi_path, counts_path]: [PathBuf; 2],
) -> Result<Matrices> {
    let (vocabulary, shards) = (&plan.vocabulary, &plan.shards);
    job.monitor.stage(
        "counting pairs",
        Some(shards.pairs[wanted.clone()].iter().sum()),
        Unit::Pairs,
    );
    let rows = shards.rows[wanted.start].start..shards.rows[wanted.end - 1].end;
    let known = rows.start.min(vocabulary.known)..rows.end.min(vocabulary.known);
    let sink = Sink {
        scorer: Scorer::new(
            &vocabulary.classes,
            plan.corpus.paragraphs,
            plan.thresholds.min_pair_count,
        ),
        floor: if plan.no_counts { plan.thresholds.min_pair_count } else { 1 },
        pnpmi: RowFile { path: pnpmi_path, rows: known }.create()?,
        counts: (!plan.no_counts)
            .then(|| RowFile { path: counts_path, rows }.create())
            .transpose()?,
        pairs: Default::default(),
    };
    sources.sum_into(job, (&vocabulary.classes, shards), wanted, &sink)?;
    let [positive_pairs, counted_pairs] = sink.pairs.map(AtomicU64::into_inner);
    Ok(Matrices {
        pnpmi: sink.pnpmi.file,
        counts: sink.counts.map(|w| w.file),
        positive_pairs,
        counted_pairs,
    })
}

struct Sink<'a> {
    scorer: Scorer<'a>,
    floor: u64,
    pnpmi: RowWriter,
    counts: Option<RowWriter>,
    pairs: [AtomicU64; 2],
}

struct Piece {
    pnpmi: RowBuffer,
    counts: RowBuffer,
    pairs: [u64; 2],
    positive: Positive,
}

/// Adds empty rows until the next is `row`.
fn pad(buffer: &mut RowBuffer, row: u32) {
    (buffer.ids().end..row).for_each(|_| buffer.end_row());
}

impl RowSink for Sink<'_> {
    type Piece = Piece;

    fn floor(&self) -> u64 {
        self.floor
    }

    fn piece(&self, _: usize, row: u32) -> Piece {
        Piece {
            pnpmi: RowBuffer::new(row),
            counts: RowBuffer::new(row),
            pairs: [0; 2],
            positive: Positive::default(),
        }
    }

    fn push(&self, piece: &mut Piece, row: u32, cells: Cells) {
        if self.pnpmi.file.rows.contains(&row) {
            let (columns, values) = self.scorer.score(row, cells, self.floor, &mut piece.positive);
            pad(&mut piece.pnpmi, row);
            pnpmi::encode(columns, values, &mut piece.pnpmi.data);
            piece.pnpmi.end_row();
            piece.pairs[0] += columns.len() as u64;
        }
        if self.counts.is_some() {
            pad(&mut piece.counts, row);
            counts::encode(cells.columns, cells.counts, &mut piece.counts.data);
            piece.counts.end_row();
            piece.pairs[1] += cells.columns.len() as u64;
        }
    }

    fn extent(&self, piece: &Piece) -> [u64; 2] {
        [&piece.pnpmi, &piece.counts].map(|rows| rows.data.len() as u64)
    }

    fn write(&self, mut piece: Piece, end: u32, position: [u64; 2]) -> Result<()> {
        let matrices =
            [(Some(&self.pnpmi), &mut piece.pnpmi), (self.counts.as_ref(), &mut piece.counts)];
        for (index, (writer, rows)) in matrices.into_iter().enumerate() {
            let Some(writer) = writer else { continue };
            pad(rows, end.min(writer.file.rows.end));
            writer.write(rows, position[index])?;
            self.pairs[index].fetch_add(piece.pairs[index], Relaxed);
        }
        Ok(())
    }
}
