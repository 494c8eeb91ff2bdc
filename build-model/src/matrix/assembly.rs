//! Joins ranges of rows that were written apart.

use lexassoc_model::format::part::PartKind;

use super::write::Matrices;
use crate::Job;
use crate::output::Output;
use crate::plan::Plan;
use crate::row_file::{RowFile, RowWriter};
use lexassoc_files::Result;

/// A model's two matrices, as they grow.
#[derive(Debug)]
pub(crate) struct Assembly {
    pnpmi: RowWriter,
    counts: Option<RowWriter>,
    positive_pairs: u64,
    counted_pairs: u64,
}

impl Assembly {
    pub fn new(plan: &Plan, output: &Output) -> Result<Self> {
        let create = |kind, end| RowFile { path: output.staged(kind), rows: 0..end }.create();
        let counts = || create(PartKind::Counts, plan.vocabulary.classes.words());
        Ok(Self {
            pnpmi: create(PartKind::Pnpmi, plan.vocabulary.known)?,
            counts: (!plan.no_counts).then(counts).transpose()?,
            positive_pairs: 0,
            counted_pairs: 0,
        })
    }

    /// Adds the next range of rows.
    pub fn append(&mut self, job: &Job, range: &Matrices) -> Result<()> {
        self.positive_pairs += range.positive_pairs;
        self.counted_pairs += range.counted_pairs;
        let mut counts = self.counts.iter_mut().zip(&range.counts);
        let (pnpmi, counts) = rayon::join(
            || self.pnpmi.append(job, &range.pnpmi),
            || counts.try_for_each(|(writer, piece)| writer.append(job, piece)),
        );
        pnpmi.and(counts)
    }

    pub fn matrices(self) -> Matrices {
        let Self { pnpmi, counts, positive_pairs, counted_pairs } = self;
        Matrices {
            pnpmi: pnpmi.file,
            counts: counts.map(|c| c.file),
            positive_pairs,
            counted_pairs,
        }
    }
}
