//! All that is known of a model before its pairs are counted.

use std::path::Path;

use lexassoc_model::text::Tokeniser;
use lexassoc_model::{Manifest, Thresholds};
use serde::{Deserialize, Serialize};

use crate::scratch::Scratch;
use crate::shards::Shards;
use crate::vocabulary::{self, CorpusTotals, Kept, Run, Vocabulary};
use crate::{Job, Options, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The settings, as yet without figures and parts.
    pub manifest: Manifest,
    pub no_counts: bool,
    pub has_index: bool,
    pub corpus: CorpusTotals,
    pub vocabulary: Vocabulary,
    pub shards: Shards,
}

/// What a plan is made from.
pub(crate) struct Draft<'a> {
    pub runs: Vec<&'a Run>,
    pub corpus: CorpusTotals,
    pub manifest: Manifest,
    pub no_counts: bool,
    pub has_index: bool,
    /// How many threads, on all machines, will count.
    pub workers: usize,
}

impl<'a> Draft<'a> {
    pub fn new(
        runs: Vec<&'a Run>,
        corpus: CorpusTotals,
        options: &Options,
        workers: usize,
    ) -> Self {
        let tokeniser = Tokeniser::new(options.tokeniser.clone()).settings().clone();
        let mut manifest = Manifest::new(tokeniser, options.context, options.thresholds);
        manifest.column = options.read.recorded_column();
        Self {
            runs,
            corpus,
            manifest,
            no_counts: options.no_counts,
            has_index: options.index,
            workers,
        }
    }

    /// Joins the vocabulary, writing the word table to `table`, and cuts its rows into shards.
    pub fn plan(self, job: &Job, scratch: &Scratch, table: &Path) -> Result<Plan> {
        let Self { runs, corpus, manifest, no_counts, has_index, workers } = self;
        let kept = Kept {
            thresholds: manifest.thresholds,
            rare_words: !no_counts,
            usage: manifest.has_token_counts(),
        };
        let vocabulary = vocabulary::join(job, &runs, kept, scratch, table)?;
        let shards =
            Shards::plan(&vocabulary.classes, corpus.pair_occurrences, &job.budget, workers);
        Ok(Plan { manifest, no_counts, has_index, corpus, vocabulary, shards })
    }
}

impl Plan {
    pub fn thresholds(&self) -> &Thresholds {
        &self.manifest.thresholds
    }
}
