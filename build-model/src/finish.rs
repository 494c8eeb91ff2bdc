//! From a plan to a published model: the stages that a build, a merge and a cluster share.

use lexassoc_files::{Error, Unit, disk};
use lexassoc_model::{Manifest, PartKind};

use crate::count::Sources;
use crate::matrix::{self, Matrices, MatrixPaths, strongest};
use crate::output::Output;
use crate::plan::Plan;
use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::{Job, Resources, Result, estimate};

/// Runs the remaining stages on the counts that `count` gathers, and publishes the model.
pub(crate) fn complete(
    job: &Job,
    plan: &Plan,
    output: &mut Output,
    resources: &Resources,
    count: impl FnOnce(&Scratch) -> lexassoc_files::Result<Sources>,
) -> Result<Manifest> {
    estimate::check_disk(job, plan, output, resources)?;
    let write_fst = || plan.vocabulary.write_fst(job, &output.staged(PartKind::Vocabulary));
    let matrices = disk::beside(write_fst, || {
        let sources = count(&output.scratch)?;
        let paths = MatrixPaths {
            pnpmi: output.staged(PartKind::Pnpmi),
            counts: output.staged(PartKind::Counts),
        };
        let write = || matrix::write(job, plan, &sources, plan.shards.all(), paths);
        disk::flushing(&output.staging(), write).inspect(|_| sources.discard())
    })?;
    publish(job, plan, output, &matrices, |index| {
        strongest::index(job, &matrices.pnpmi, index).map(drop)
    })
}

/// Syncs the staged parts while `write_strongest` adds the last, and publishes them.
pub(crate) fn publish(
    job: &Job,
    plan: &Plan,
    output: &mut Output,
    matrices: &Matrices,
    write_strongest: impl FnOnce(RowFile) -> lexassoc_files::Result<()>,
) -> Result<Manifest> {
    let is_written = |kind: &PartKind| match kind {
        PartKind::Counts => !plan.no_counts,
        PartKind::Lemmas => plan.manifest.tokeniser.lemmas.is_some(),
        PartKind::Index => plan.has_index,
        PartKind::IndexWords => plan.has_index && !plan.vocabulary.complete,
        PartKind::Vectors => false,
        _ => true,
    };
    let kinds = || PartKind::ALL.into_iter().filter(is_written);
    let sync = |kind| disk::sync(&output.staged(kind));
    let describe = |kind| job.check().and_then(|()| Ok((kind, output.describe(kind)?)));
    let sync_finished = || kinds().filter(|&kind| kind != PartKind::Strongest).try_for_each(sync);

    let mut manifest = plan.manifest.clone();
    manifest.parts = disk::beside(sync_finished, || {
        let (path, rows) = (output.staged(PartKind::Strongest), 0..plan.vocabulary.known);
        write_strongest(RowFile { path, rows })?;
        job.monitor().stage("saving", Some(0), Unit::Bytes);
        disk::beside(
            || sync(PartKind::Strongest),
            || kinds().map(describe).collect::<Result<_, Error>>(),
        )
    })?;
    manifest.complete_counts = !plan.no_counts && plan.vocabulary.complete;
    let totals = &mut manifest.totals;
    (totals.paragraphs, totals.tokens) = (plan.corpus.paragraphs, plan.corpus.tokens);
    (totals.words, totals.vocabulary) = (plan.vocabulary.known, plan.vocabulary.classes.words());
    totals.positive_pairs = matrices.positive_pairs;
    totals.counted_pairs = (!plan.no_counts).then_some(matrices.counted_pairs);
    manifest.seal();
    job.check()?;
    output.publish(&manifest).map(|()| manifest)
}
