//! Joins models into the one that a single build over all their text would give.
//!
//! A model's word table is cut into runs and joined like a corpus's. Its cells are renumbered into
//! spills. From there on, a merge is a build.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use lexassoc_model::Model;
use lexassoc_model::format::manifest::{Manifest, Thresholds};
use lexassoc_model::format::part::PartKind;
use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::format::words::WordRow;
use rayon::prelude::*;

use crate::count::{WordRange, renumber};
use crate::index::{self, SegmentFile};
use crate::output::Output;
use crate::plan::{Draft, Plan};
use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::vocabulary::{CorpusTotals, Run};
use crate::{Error, Job, Options, Resources, Result, finish};
use lexassoc_files::{Monitor, Unit};

/// The settings of a merge. A threshold that is not given is the one that the models share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeOptions {
    /// The count from which a word is known.
    pub min_count: Option<u64>,
    /// The count from which a pair has a PNPMI.
    pub min_pair_count: Option<u64>,
    /// A cap on the vocabulary.
    pub max_words: Option<u32>,
    /// Whether to leave out the counts matrix.
    pub no_counts: bool,
    /// Whether to leave out the index, which is kept if the models have one.
    pub no_index: bool,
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
        |path: &'_ PathBuf| Ok(Merging { path: path.clone(), manifest: Manifest::read(path)? });
    let inputs: Vec<_> = models.iter().map(read).collect::<Result<_>>()?;
    let (options, corpus) = (settings(&inputs, options)?, totals(&inputs)?);
    Job::run(&options.resources, monitor, |job| {
        let mut output = Output::acquire(output, &options, None)?;
        job.monitor().stage("verifying", Some(0), Unit::Bytes);
        // Fresh checksums would hide an input's damage for good.
        let verify = |input: &Merging| {
            job.check()?;
            if Model::verify(&input.path)? != input.manifest {
                return Err(input.refuse("it was replaced during the merge".into()));
            }
            Ok(())
        };
        // Collecting first names the same model on any run, if several are damaged.
        Vec::from_par_iter(inputs.par_iter().map(verify)).into_iter().collect::<Result<()>>()?;
        let threads_each = job.budget.threads().div_ceil(inputs.len());
        let segments = job.map(&inputs, |input| input.runs(job, threads_each, &output.scratch))?;
        let runs = segments.iter().flatten().map(|range| &range.run).collect();
        let mut draft = Draft::new(runs, corpus, &options, job.budget.threads());
        // What one model lacks, the sum lacks.
        if !inputs.iter().all(|input| input.manifest.has_token_counts()) {
            (draft.manifest.format_version, draft.manifest.column) = (1, None);
        }
        let plan = draft.plan(job, &output.scratch, &output.staged(PartKind::Words))?;
        if options.index {
            keep_indexes(job, &plan, &inputs, &segments, &output)?;
        }
        if inputs.iter().any(|input| input.manifest.parts.contains_key(&PartKind::Vectors)) {
            job.monitor()
                .note("Word vectors cannot be merged. Make them again with `lexassoc vectors`");
        }
        finish::complete(job, &plan, &mut output, &options.resources, |scratch| {
            let matrices = Vec::from_iter(inputs.iter().map(|input| input.part(PartKind::Counts)));
            renumber(job, &matrices, &segments, &plan, scratch)
        })
    })
}

/// Writes the segments of all the models' indexes in the new ids. `words` has each model's runs.
fn keep_indexes(
    job: &Job,
    plan: &Plan,
    inputs: &[Merging],
    words: &[Vec<WordRange>],
    output: &Output,
) -> Result<()> {
    let of_model = |input: &Merging| {
        let places = Model::open(&input.path)?.index("a merge")?.places();
        Ok(SegmentFile { path: input.part(PartKind::Index).path, places })
    };
    let (files, mut end): (Vec<_>, _) = (inputs.iter().map(of_model).collect::<Result<_>>()?, 0);
    let batches = files.iter().zip(words).map(|(segments, runs)| {
        end += runs.len();
        index::Batch { segments, runs: end - runs.len()..end }
    });
    let runs: Vec<_> = words.iter().flatten().map(|range| &range.run).collect();
    index::write(job, plan, &runs, &Vec::from_iter(batches), output)
}

struct Merging {
    path: PathBuf,
    manifest: Manifest,
}

impl Merging {
    fn refuse(&self, reason: String) -> Error {
        Error::CannotMerge { path: self.path.clone(), reason }
    }

    /// Why it cannot be merged with `other`, and the remedy.
    fn difference(&self, other: &Self, options: &MergeOptions) -> Option<String> {
        let (this, that, path) = (&self.manifest, &other.manifest, other.path.display());
        let unlike = |what: &str, this: &dyn Display, that: &dyn Display| {
            Some(format!(
                "its {what} is {this}, and {that} in {path}. Build one again with `like`, naming the other"
            ))
        };
        let threshold = |name: &str, is_given: bool, of: fn(&Thresholds) -> Option<u64>| {
            let show = |of_model| of(of_model).map_or("none".into(), |n| n.to_string());
            let [this, that] = [&this.thresholds, &that.thresholds].map(show);
            (!is_given && this != that).then(|| {
                format!("its thresholds differ: `{name}` is {this}, and {that} in {path}. Pass `{name}` to choose")
            })
        };
        if this.totals.counted_pairs.is_none() {
            Some(
                "it has no counts, being built with `no_counts`. Build it again without that"
                    .into(),
            )
        } else if !this.complete_counts {
            Some("its counts are not complete, since `max_words` left words out. Build it again without that".into())
        } else if this.tokeniser != that.tokeniser {
            Some(format!(
                "its tokeniser differs from that of {path} (see `lexassoc info`). Build one of them \
                 again from its text with `like`, naming the other"
            ))
        } else if this.has_index() != that.has_index() && !options.no_index {
            Some(format!(
                "only one of it and {path} has an index. Build both with `index`, or pass `no_index`"
            ))
        } else if this.context != that.context {
            unlike("context unit", &this.context, &that.context)
        } else if this.has_token_counts() && this.column != that.column {
            let [this, that] = [this, that].map(|model| model.column.as_deref().unwrap_or("form"));
            unlike("column", &this, &that)
        } else {
            threshold("min_count", options.min_count.is_some(), |t| Some(t.min_count))
                .or(threshold("min_pair_count", options.min_pair_count.is_some(), |t| {
                    Some(t.min_pair_count)
                }))
                .or(threshold("max_words", options.max_words.is_some(), |t| {
                    t.max_words.map(u64::from)
                }))
        }
    }

    fn part(&self, kind: PartKind) -> RowFile {
        RowFile {
            path: self.path.join(&self.manifest.parts[&kind].file),
            rows: 0..self.manifest.totals.vocabulary,
        }
    }

    /// Its vocabulary as ranges of ids, each with a run whose local ids count from its start.
    /// There are as few as fit the budget and give work to `threads`.
    fn runs(
        &self,
        job: &Job,
        threads: usize,
        scratch: &Scratch,
    ) -> lexassoc_files::Result<Vec<WordRange>> {
        let table = self.part(PartKind::Words);
        let bytes = job.budget.interner_bytes() / 16;
        let blocks = table.blocks(table.rows.clone(), bytes)?;
        // A block of this table is far smaller than a run should be.
        let per_run = (job.budget.interner_bytes() / (2 << 20))
            .clamp(1, blocks.len().div_ceil(threads).max(1));
        let ranges: Vec<_> = blocks
            .chunks(per_run)
            .map(|blocks| blocks[0].start..blocks[blocks.len() - 1].end)
            .collect();
        job.map(ranges, |ids| {
            let mut rows = RowBuffer::new(0);
            table.read(ids.clone(), &mut rows)?;
            let entries: Result<Vec<_>, _> = ids
                .clone()
                .map(|id| {
                    rows.get(id)
                        .and_then(|row| WordRow::decode(row, self.manifest.has_token_counts()))
                })
                .collect();
            let entries = entries.map_err(|_| lexassoc_files::Error::garbled(&table.path))?;
            let run = Run::write(
                &scratch.file("words")?,
                ids.len() as u32,
                |id| entries[id as usize].word,
                |id| entries[id as usize].count,
                |id, out| entries[id as usize].usage.clone_into(out),
            )?;
            Ok(WordRange { ids, run })
        })
    }
}

/// The settings of the build that the merge stands for.
fn settings(inputs: &[Merging], options: &MergeOptions) -> Result<Options> {
    let first = inputs.first().ok_or_else(|| {
        lexassoc_files::Error::Settings("a merge needs at least one model".into())
    })?;
    // A model of format version 1 does not record its column, and so cannot differ in it.
    let recorded = inputs.iter().find(|input| input.manifest.has_token_counts()).unwrap_or(first);
    let ours = &recorded.manifest;
    for input in inputs {
        input.difference(recorded, options).map_or(Ok(()), |reason| Err(input.refuse(reason)))?;
    }
    let mut thresholds = ours.thresholds;
    thresholds.min_count = options.min_count.unwrap_or(thresholds.min_count);
    thresholds.min_pair_count = options.min_pair_count.unwrap_or(thresholds.min_pair_count);
    thresholds.max_words = options.max_words.or(thresholds.max_words);
    let options = Options {
        index: ours.has_index() && !options.no_index,
        thresholds,
        no_counts: options.no_counts,
        resources: options.resources.clone(),
        force: options.force,
        ..Options::like(&Model::open(&recorded.path)?)
    };
    crate::options::check_options(&options)?;
    Ok(options)
}

fn totals(inputs: &[Merging]) -> Result<CorpusTotals> {
    /// Models do not record it. In prose a pair occurs about this often.
    const OCCURRENCES_PER_PAIR: f64 = 6.0;
    inputs.iter().try_fold(CorpusTotals::default(), |sum, input| {
        let totals = &input.manifest.totals;
        // No count is above the number of tokens.
        let tokens = sum.tokens.checked_add(totals.tokens);
        Ok(CorpusTotals {
            tokens: tokens
                .ok_or_else(|| input.refuse("the counts would not fit in 64 bits".into()))?,
            paragraphs: sum.paragraphs.saturating_add(totals.paragraphs),
            pair_occurrences: sum.pair_occurrences
                + OCCURRENCES_PER_PAIR * totals.counted_pairs.unwrap_or(0) as f64,
        })
    })
}
