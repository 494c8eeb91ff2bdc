//! The fourth stage: each summed row goes at once to the counts matrix and the PNPMI matrix.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::{counts, pnpmi};
use lexassoc_model::simd::vectorised;
use serde::{Deserialize, Serialize};

use super::positive::{LogTables, Positive};
use crate::Job;
use crate::count::{Cells, Extent, RowSink, Sources};
use crate::plan::Plan;
use crate::row_file::{RowFile, RowWriter};
use lexassoc_files::{Result, Unit};

/// The two matrices, or a range of their rows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Matrices {
    pub pnpmi: RowFile,
    pub counts: Option<RowFile>,
    pub positive_pairs: u64,
    pub counted_pairs: u64,
}

/// Where they are written.
pub(crate) struct MatrixPaths {
    pub pnpmi: PathBuf,
    pub counts: PathBuf,
}

/// Writes the rows of the `wanted` shards, of which there is at least one.
pub(crate) fn write(
    job: &Job,
    plan: &Plan,
    sources: &Sources,
    wanted: Range<usize>,
    paths: MatrixPaths,
) -> Result<Matrices> {
    let (vocabulary, shards) = (&plan.vocabulary, &plan.shards);
    job.monitor().stage(
        "counting pairs",
        Some(shards.pairs[wanted.clone()].iter().sum()),
        Unit::Pairs,
    );
    let rows = shards.rows[wanted.start].start..shards.rows[wanted.end - 1].end;
    let known = rows.start.min(vocabulary.known)..rows.end.min(vocabulary.known);
    let sink = Sink {
        tables: LogTables::new(
            &vocabulary.classes,
            plan.corpus.paragraphs,
            plan.thresholds().min_pair_count,
        ),
        floor: if plan.no_counts { plan.thresholds().min_pair_count } else { 1 },
        pnpmi: RowFile { path: paths.pnpmi, rows: known }.create()?,
        counts: (!plan.no_counts)
            .then(|| RowFile { path: paths.counts, rows }.create())
            .transpose()?,
        positive_pairs: AtomicU64::new(0),
        counted_pairs: AtomicU64::new(0),
    };
    sources.sum_into(job, plan, wanted, &sink)?;
    Ok(Matrices {
        pnpmi: sink.pnpmi.file,
        counts: sink.counts.map(|w| w.file),
        positive_pairs: sink.positive_pairs.into_inner(),
        counted_pairs: sink.counted_pairs.into_inner(),
    })
}

struct Sink<'a> {
    tables: LogTables<'a>,
    floor: u64,
    pnpmi: RowWriter,
    counts: Option<RowWriter>,
    positive_pairs: AtomicU64,
    counted_pairs: AtomicU64,
}

struct Piece {
    pnpmi: RowBuffer,
    counts: RowBuffer,
    positive_pairs: u64,
    counted_pairs: u64,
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
            positive_pairs: 0,
            counted_pairs: 0,
            positive: Positive::default(),
        }
    }

    fn push(&self, piece: &mut Piece, row: u32, cells: Cells) {
        if self.pnpmi.file.rows.contains(&row) {
            pad(&mut piece.pnpmi, row);
            vectorised(
                #[inline(always)]
                |simd| {
                    let (columns, values) =
                        self.tables.score(simd, row, cells, &mut piece.positive);
                    pnpmi::encode(columns, values, &mut piece.pnpmi.data);
                    piece.positive_pairs += columns.len() as u64;
                },
            );
            piece.pnpmi.end_row();
        }
        if self.counts.is_some() {
            pad(&mut piece.counts, row);
            counts::encode(cells.columns, cells.counts, &mut piece.counts.data);
            piece.counts.end_row();
            piece.counted_pairs += cells.columns.len() as u64;
        }
    }

    fn extent(&self, piece: &Piece) -> Extent {
        Extent { pnpmi: piece.pnpmi.data.len() as u64, counts: piece.counts.data.len() as u64 }
    }

    fn write(&self, mut piece: Piece, end: u32, position: Extent) -> Result<()> {
        let write = |writer: &RowWriter, rows: &mut RowBuffer, position| {
            pad(rows, end.min(writer.file.rows.end));
            writer.write(rows, position).map(drop)
        };
        self.positive_pairs.fetch_add(piece.positive_pairs, Relaxed);
        self.counted_pairs.fetch_add(piece.counted_pairs, Relaxed);
        write(&self.pnpmi, &mut piece.pnpmi, position.pnpmi)?;
        self.counts.iter().try_for_each(|counts| write(counts, &mut piece.counts, position.counts))
    }
}
