//! Wires the stages into a build in one process.

use std::path::Path;

use lexassoc_corpus::{Consumer, Corpus, Findings, Reading};
use lexassoc_files::{Monitor, disk};
use lexassoc_model::text::Tokeniser;
use lexassoc_model::{Manifest, PartKind};

use crate::options::check_options;
use crate::output::Output;
use crate::plan::Draft;
use crate::{Job, Options, Result, count, finish, index, vocabulary};

/// A finished build.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Built {
    /// The model's description.
    pub manifest: Manifest,
    /// What reading the corpus found.
    pub report: Findings,
}

/// A merge reads no corpus, and so finds nothing.
impl From<Manifest> for Built {
    fn from(manifest: Manifest) -> Self {
        Self { manifest, report: Findings::default() }
    }
}

/// Builds a model of `corpus` in the folder `output`.
pub fn build(corpus: Corpus, output: &Path, options: &Options, monitor: &Monitor) -> Result<Built> {
    check_options(options)?;
    Job::run(&options.resources, monitor, |job| {
        let mut output = Output::acquire(output, options, None)?;
        let tokenised = vocabulary::tokenise(job, corpus, options, &output.scratch)?;
        tokenised.check(options)?;
        let draft = Draft::new(tokenised.runs(), tokenised.totals, options, job.budget.threads());
        let plan = draft.plan(job, &output.scratch, &output.staged(PartKind::Words))?;
        if options.index {
            let drafts = tokenised.drafts();
            index::write(job, &plan, &tokenised.runs(), &drafts, &output)?;
            drafts.iter().for_each(|batch| disk::discard(&batch.segments.path));
        }
        let manifest = finish::complete(job, &plan, &mut output, &options.resources, |scratch| {
            let sources = count::load(job, &plan, &tokenised.segments, 0, scratch)?;
            tokenised.runs().iter().for_each(|run| disk::discard(&run.file));
            Ok(sources)
        })?;
        Ok(Built { manifest, report: tokenised.findings })
    })
}

/// Reads `corpus` as a build with `options` would, but into the caller's consumers: one from
/// `start` for each thread.
pub fn scan<C: Consumer + Send>(
    corpus: Corpus,
    options: &Options,
    monitor: &Monitor,
    start: impl Fn() -> C + Sync,
) -> Result<(Vec<C>, Findings)> {
    let tokeniser = &Tokeniser::new(options.tokeniser.clone());
    let reading = Reading { options: &options.read, tokeniser, context: options.context };
    Job::run(&options.resources, monitor, |job| {
        Ok(lexassoc_corpus::read(job, job.budget.limits(), corpus, reading, || Ok(start()), Ok)?)
    })
}
