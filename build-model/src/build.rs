//! Wires the stages into a build in one process.

use std::path::Path;

use lexassoc_model::format::manifest::{
    Context, FORMAT_NAME, FORMAT_VERSION, Manifest, Thresholds, Totals,
};
use lexassoc_model::format::part::{Part, PartKind};
use lexassoc_model::text::{Tokeniser, TokeniserSettings};
use serde::{Deserialize, Serialize};

use crate::corpus::Report;
use crate::count::{self, Shards, Sources};
use crate::matrix::{self, Matrices, RowFile, strongest};
use crate::output::Output;
use crate::scratch::{self, Scratch};
use crate::vocabulary::{self, CorpusTotals, Run, Vocabulary};
use crate::{Corpus, Error, Job, Monitor, Options, Result, Unit, disk, estimate};

/// A finished build.
#[derive(Debug, Clone)]
pub struct Built {
    /// The model's description.
    pub manifest: Manifest,
    /// What reading the corpus found.
    pub report: Report,
}

/// Builds a model of `corpus` in the folder `output`.
pub fn build(corpus: Corpus, output: &Path, options: &Options, monitor: &Monitor) -> Result<Built> {
    crate::options::check_thresholds(&options.thresholds)?;
    Job::run(&options.resources, monitor, |job| {
        let output =
            Output::acquire(output, options.force, options.resources.tmp.as_deref(), None)?;
        let scratch = Scratch::create(output.scratch().into())?;
        let tokenised = vocabulary::tokenise(job, corpus, options, &scratch)?;
        tokenised.check()?;
        let table = output.staged(PartKind::Words);
        let plan = Plan::new(
            job,
            &tokenised.runs(),
            tokenised.totals,
            options,
            (&scratch, &table),
            job.budget.threads(),
        )?;
        let manifest = plan.complete(job, &output, &scratch, options, || {
            let sources = count::load(
                job,
                (&tokenised.segments, 0),
                (&plan.vocabulary, &plan.shards),
                &scratch,
            )?;
            tokenised.runs().iter().for_each(|run| scratch::discard(&run.file));
            Ok(sources)
        })?;
        Ok(Built { manifest, report: tokenised.report })
    })
}

/// All that is known of a model before its pairs are counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    tokeniser: TokeniserSettings,
    context: Context,
    pub thresholds: Thresholds,
    pub no_counts: bool,
    pub corpus: CorpusTotals,
    pub vocabulary: Vocabulary,
    pub shards: Shards,
}

impl Plan {
    /// Joins the vocabulary, writing the word table to `table`, and shards it for `workers`.
    pub fn new(
        job: &Job,
        runs: &[&Run],
        corpus: CorpusTotals,
        options: &Options,
        (scratch, table): (&Scratch, &Path),
        workers: usize,
    ) -> Result<Self> {
        let &Options { context, thresholds, no_counts, .. } = options;
        let vocabulary = vocabulary::join(job, runs, (&thresholds, !no_counts), scratch, table)?;
        let shards =
            Shards::plan(&vocabulary.classes, corpus.pair_occurrences, &job.budget, workers);
        let tokeniser = Tokeniser::new(options.tokeniser.clone()).settings().clone();
        Ok(Self { tokeniser, context, thresholds, no_counts, corpus, vocabulary, shards })
    }

    /// Runs the remaining stages on the counts that `count` gathers, and publishes the model.
    pub fn complete(
        &self,
        job: &Job,
        output: &Output,
        scratch: &Scratch,
        options: &Options,
        count: impl FnOnce() -> Result<Sources>,
    ) -> Result<Manifest> {
        estimate::check_disk(
            job,
            self,
            [&output.staging(), scratch.folder()],
            !options.resources.no_disk_check,
        )?;
        let write_fst = || self.vocabulary.write_fst(job, &output.staged(PartKind::Vocabulary));
        let matrices = crate::job::beside(write_fst, || {
            let sources = count()?;
            let paths = [PartKind::Pnpmi, PartKind::Counts].map(|kind| output.staged(kind));
            let write = || matrix::write(job, self, &sources, self.shards.all(), paths);
            disk::flushing(&output.staging(), write).inspect(|_| sources.discard())
        })?;
        let index =
            RowFile { path: output.staged(PartKind::Strongest), rows: matrices.pnpmi.rows.clone() };
        self.publish(job, output, &matrices, || {
            strongest::index(job, &matrices.pnpmi, index).map(drop)
        })
    }

    /// Syncs the staged parts while `write_index` adds the last, and publishes them.
    pub fn publish(
        &self,
        job: &Job,
        output: &Output,
        matrices: &Matrices,
        write_index: impl FnOnce() -> Result<()>,
    ) -> Result<Manifest> {
        let kinds = || {
            PartKind::ALL.into_iter().filter(|&kind| kind != PartKind::Counts || !self.no_counts)
        };
        let sync = |kind| disk::sync(&output.staged(kind));
        let describe = |kind| {
            job.check()?;
            let path = output.staged(kind);
            Ok((kind, Part::of(kind, &path).map_err(Error::io("read", &path))?))
        };
        let sync_finished =
            || kinds().filter(|&kind| kind != PartKind::Strongest).try_for_each(sync);
        let parts = crate::job::beside(sync_finished, || {
            write_index()?;
            job.monitor.stage("saving", Some(0), Unit::Bytes);
            crate::job::beside(|| sync(PartKind::Strongest), || kinds().map(describe).collect())
        })?;

        let mut manifest = Manifest {
            format: FORMAT_NAME.into(),
            format_version: FORMAT_VERSION,
            tokeniser: self.tokeniser.clone(),
            context: self.context,
            thresholds: self.thresholds,
            complete_counts: !self.no_counts && self.vocabulary.complete,
            totals: Totals {
                paragraphs: self.corpus.paragraphs,
                tokens: self.corpus.tokens,
                words: self.vocabulary.known,
                vocabulary: self.vocabulary.classes.words(),
                positive_pairs: matrices.positive_pairs,
                counted_pairs: (!self.no_counts).then_some(matrices.counted_pairs),
            },
            parts,
            checksum: String::new(),
        };
        manifest.seal();
        job.check()?;
        output.publish(&manifest).map(|()| manifest)
    }
}
