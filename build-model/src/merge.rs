//! Joins models into the one that a single build over all their text would give.
//!
//! A model's word table is cut into runs and joined like a corpus's. Its cells are renumbered into
//! spills. From there on, a merge is a build.

use std::ops::Range;
use std::path::{Path, PathBuf};

use lexassoc_model::Model;
use lexassoc_model::format::manifest::{Manifest, Thresholds};
use lexassoc_model::format::part::PartKind;
use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::words;

use crate::build::Plan;
use crate::count::{Sources, renumber};
use crate::matrix::RowFile;
use crate::output::Output;
use crate::scratch::Scratch;
use crate::vocabulary::{CorpusTotals, Run};
use crate::{Error, Job, Monitor, Options, Resources, Result, Unit};

/// The settings of a merge. A threshold that is not given is the one that the models share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MergeOptions {
    /// The count from which a word is known.
    pub min_count: Option<u64>,
    /// The count from which a pair has a PNPMI.
    pub min_pair_count: Option<u64>,
    /// A cap on the vocabulary.
    pub max_words: Option<u32>,
    /// Whether to leave out the counts matrix.
    pub no_counts: bool,
    /// What the merge may use.
    pub resources: Resources,
    /// Whether to replace a model that is at the output, which may be one of the inputs.
    pub force: bool,
}

/// Merges `models` into the folder `output`. With one model, it applies new thresholds.
pub fn merge(
    models: &[PathBuf],
    output: &Path,
    options: &MergeOptions,
    monitor: &Monitor,
) -> Result<Manifest> {
    let read =
        |path: &'_ PathBuf| Ok(Input { path: path.clone(), manifest: Manifest::read(path)? });
    let inputs: Vec<_> = models.iter().map(read).collect::<Result<_>>()?;
    let (options, corpus) = (settings(&inputs, options)?, totals(&inputs)?);
    Job::run(&options.resources, monitor, |job| {
        let output =
            Output::acquire(output, options.force, options.resources.tmp.as_deref(), None)?;
        let scratch = Scratch::create(output.scratch().into())?;
        job.monitor.stage("verifying", Some(0), Unit::Bytes);
        // Fresh checksums would hide an input's damage for good.
        for input in &inputs {
            job.check()?;
            if Model::verify(&input.path)? != input.manifest {
                return Err(input.refuse("it was replaced during the merge".into()));
            }
        }
        let segments: Vec<_> =
            inputs.iter().map(|input| input.runs(job, &scratch)).collect::<Result<_>>()?;
        let runs: Vec<_> = segments.iter().flatten().map(|(_, run)| run).collect();
        let table = output.staged(PartKind::Words);
        let plan =
            Plan::new(job, &runs, corpus, &options, (&scratch, &table), job.budget.threads())?;
        plan.complete(job, &output, &scratch, &options, || {
            let (mut sources, mut first_run) = (Sources::default(), 0);
            for (input, segments) in inputs.iter().zip(&segments) {
                renumber(
                    job,
                    &input.part(PartKind::Counts),
                    (segments, first_run),
                    &plan,
                    &scratch,
                    &mut sources,
                )?;
                first_run += segments.len();
            }
            Ok(sources)
        })
    })
}

struct Input {
    path: PathBuf,
    manifest: Manifest,
}

impl Input {
    fn refuse(&self, reason: String) -> Error {
        Error::CannotMerge { path: self.path.clone(), reason }
    }

    fn part(&self, kind: PartKind) -> RowFile {
        RowFile {
            path: self.path.join(&self.manifest.parts[&kind].file),
            rows: 0..self.manifest.totals.vocabulary,
        }
    }

    /// Its vocabulary as ranges of ids, each with a run whose local ids count from its start.
    fn runs(&self, job: &Job, scratch: &Scratch) -> Result<Vec<(Range<u32>, Run)>> {
        let table = self.part(PartKind::Words);
        let bytes = job.budget.interner_bytes() / 16;
        let blocks = table.blocks(table.rows.clone(), bytes)?;
        // A block of this table is far smaller than a run should be.
        let per_run = (job.budget.interner_bytes() / (2 << 20))
            .clamp(1, blocks.len().div_ceil(job.budget.threads()).max(1));
        let ranges: Vec<_> = blocks
            .chunks(per_run)
            .map(|blocks| blocks[0].start..blocks[blocks.len() - 1].end)
            .collect();
        job.map(ranges, |ids| {
            let mut rows = RowBuffer::new(0);
            table.read(ids.clone(), &mut rows)?;
            let entries: Result<Vec<_>, _> =
                ids.clone().map(|id| rows.get(id).and_then(words::decode)).collect();
            let entries = entries.map_err(|_| Error::garbled(&table.path))?;
            let run =
                Run::write(&scratch.file("words")?, ids.len() as u32, |id| entries[id as usize])?;
            Ok((ids, run))
        })
    }
}

/// The settings of the build that the merge stands for.
fn settings(inputs: &[Input], options: &MergeOptions) -> Result<Options> {
    let first =
        inputs.first().ok_or_else(|| Error::Settings("a merge needs at least one model".into()))?;
    let (ours, other) = (&first.manifest, first.path.display());
    for input in inputs {
        let theirs = &input.manifest;
        let differs = |flag: &str, given: bool, of: fn(&Thresholds) -> Option<u64>| {
            let show = |manifest: &Manifest| {
                of(&manifest.thresholds).map_or("none".into(), |n| n.to_string())
            };
            let (theirs, ours) = (show(theirs), show(ours));
            (!given && theirs != ours)
                .then(|| format!("its thresholds differ: {flag} is {theirs}, and {ours} in {other}. Pass {flag} to choose"))
        };
        let reason = if theirs.totals.counted_pairs.is_none() {
            Some(
                "it has no counts, being built with --no-counts. Build it again without that flag"
                    .into(),
            )
        } else if !theirs.complete_counts {
            Some("its counts are not complete, since --max-words left words out. Build it again without that flag".into())
        } else if theirs.tokeniser != ours.tokeniser {
            Some(format!(
                "its tokeniser differs from that of {other} (see `lexassoc info`). Build both with the same"
            ))
        } else if theirs.context != ours.context {
            Some(format!(
                "its context unit is {}, and {} in {other}. Build both with the same",
                theirs.context, ours.context
            ))
        } else {
            differs("--min-count", options.min_count.is_some(), |t| Some(t.min_count))
                .or_else(|| {
                    differs("--min-pair-count", options.min_pair_count.is_some(), |t| {
                        Some(t.min_pair_count)
                    })
                })
                .or_else(|| {
                    differs("--max-words", options.max_words.is_some(), |t| {
                        t.max_words.map(u64::from)
                    })
                })
        };
        reason.map_or(Ok(()), |reason| Err(input.refuse(reason)))?;
    }
    let thresholds = Thresholds {
        min_count: options.min_count.unwrap_or(ours.thresholds.min_count),
        min_pair_count: options.min_pair_count.unwrap_or(ours.thresholds.min_pair_count),
        max_words: options.max_words.or(ours.thresholds.max_words),
    };
    crate::options::check_thresholds(&thresholds)?;
    Ok(Options {
        tokeniser: ours.tokeniser.clone(),
        context: ours.context,
        thresholds,
        no_counts: options.no_counts,
        resources: options.resources.clone(),
        force: options.force,
        ..Options::default()
    })
}

fn totals(inputs: &[Input]) -> Result<CorpusTotals> {
    inputs.iter().try_fold(CorpusTotals::default(), |sum, input| {
        let totals = &input.manifest.totals;
        // No count is above the number of tokens.
        let tokens = sum.tokens.checked_add(totals.tokens);
        Ok(CorpusTotals {
            tokens: tokens
                .ok_or_else(|| input.refuse("the counts would not fit in 64 bits".into()))?,
            paragraphs: sum.paragraphs.saturating_add(totals.paragraphs),
            // Models do not record it. In prose a pair occurs about this often.
            pair_occurrences: sum.pair_occurrences + 6.0 * totals.counted_pairs.unwrap_or(0) as f64,
        })
    })
}
