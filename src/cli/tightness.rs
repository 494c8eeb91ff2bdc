use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use lexassoc_build::corpus::{Report, Skipped, discover};
use lexassoc_model::Model;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::build::findings;
use super::flags::{ReadFlags, StopFlag};
use super::print::{self, count, score};
use crate::progress::tell;

/// Score how strongly the words of each text go together
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  lexassoc tightness model essays/\n  lexassoc tightness model novel.txt --sentences"
)]
pub(super) struct Tightness {
    /// The model's folder
    model: PathBuf,
    /// Files, each of which is one text, and folders of them; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also list each sentence's cohesion with the one before, which JSON always has
    #[arg(long)]
    sentences: bool,
    /// Print JSON, a file a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    stop: StopFlag,
    #[command(flatten)]
    read: ReadFlags,
}

/// The tightness of one file.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Scored {
    file: String,
    #[serde(flatten)]
    text: crate::Tightness,
}

impl Tightness {
    pub fn run(self) -> Result<()> {
        let (model, options) = (Model::open(&self.model)?, self.read.options());
        let scorers = self.stop.scorers(&model, options.encoding.as_deref())?;
        let (inputs, skipped) = discover(&self.files, &options.include)?;
        let results: Vec<_> = inputs
            .par_iter()
            .map_init(&scorers, |scorer, input| scorer.tightness_of_file(input, &options))
            .collect();
        let (mut scored, mut report) = (Vec::new(), Report { skipped, ..Report::default() });
        for (input, result) in inputs.into_iter().zip(results) {
            match result? {
                Ok(text) => scored.push(Scored { file: input.name(), text }),
                Err(reason) => report.skipped.push(Skipped { path: input.path, reason }),
            }
        }
        if scored.is_empty() {
            bail!("there is no text to score: {}", report.why_empty());
        }
        findings(&report).iter().for_each(tell);
        if self.json {
            return print::json(scored);
        }
        let row = |Scored { file, text }: &Scored| {
            [
                file.clone(),
                score(text.tightness),
                count(text.words as u64),
                print::percent(text.coverage),
                score(text.mean_sentence_cohesion),
            ]
        };
        print::table(
            &["file", "tightness", "words", "known", "sentence cohesion"],
            scored.iter().map(row),
        )?;
        if !self.sentences {
            return Ok(());
        }
        let rows = scored.iter().flat_map(|Scored { file, text }| {
            (2u64..)
                .zip(&text.sentence_cohesion)
                .map(|(number, &mean)| [file.clone(), count(number), score(mean)])
        });
        print::line("")?;
        print::table(&["file", "sentence", "cohesion"], rows)
    }
}
