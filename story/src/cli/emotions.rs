use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc::cli::{FileFlags, OutputFlags, print};
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{LongFlag, Reading};
use crate::emotions::{self, Emotions, NAMES};
use crate::folder::{Folder, Kind};
use crate::pretrained::{MINI_LM, Pretrained, report_cut};
use crate::progress::Progress;
use crate::run::{Output, Schedule};
use crate::stories::Labels;

/// Give the probability of Plutchik's eight emotions in each sentence
#[derive(Debug, Args)]
pub struct Predict {
    /// A folder from `emotions-train`
    #[arg(value_name = "DIR")]
    model: PathBuf,
    /// A table, or a story a line; - is standard input
    stories: PathBuf,
    #[command(flatten)]
    long: LongFlag,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    printed: OutputFlags,
}

/// The emotions of one sentence.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Felt<'a> {
    /// The id of its story.
    id: &'a str,
    /// Its text.
    sentence: &'a str,
    /// For each emotion, the probability that a character feels it.
    emotions: BTreeMap<&'static str, f64>,
}

impl Predict {
    pub fn run(self, progress: Progress) -> Result<()> {
        let stories = self.reading.one(&self.stories, Labels::Ignore)?;
        let model = Emotions::open(&Folder::open(&self.model, Kind::Emotions)?, "")?;
        let found = model.of(&stories, self.long.long_stories, progress)?;
        report_cut(found.iter().filter(|(_, cut)| *cut).count());
        let felt = stories.iter().zip(found).flat_map(|(story, (sentences, _))| {
            story.sentences.iter().zip(sentences).map(|(sentence, each)| Felt {
                id: &story.id,
                sentence,
                emotions: NAMES.into_iter().zip(each).collect(),
            })
        });
        if self.printed.is_for_programs() {
            return self.printed.records(felt);
        }
        let rows = felt.map(|felt| {
            let each = NAMES.map(|name| format!("{:.2}", felt.emotions[name]));
            [&[felt.id.into()], &each[..], &[felt.sentence.into()]].concat()
        });
        print::table(&[&["id"], &NAMES[..], &["sentence"]].concat(), rows)
    }
}

/// Train the emotion model on Story Commonsense
#[derive(Debug, Args)]
pub struct Train {
    /// A table with a sentence, and a 0 or 1 for each emotion
    sentences: PathBuf,
    #[command(flatten)]
    output: Output,
    /// Another such table, to measure on
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// A BERT or RoBERTa model on the Hugging Face Hub, or a folder with one
    #[arg(long, value_name = "NAME", default_value = MINI_LM)]
    encoder: String,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    long: LongFlag,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    printed: OutputFlags,
}

impl Train {
    pub fn run(self, progress: Progress) -> Result<()> {
        self.output.check()?;
        let read = |path: &PathBuf| emotions::read(&self.files.file(path));
        let data = [read(&self.sentences)?, self.test.as_ref().map_or(Ok(vec![]), read)?];
        let model = Pretrained::encoder(&self.encoder, progress)?;
        let how = (&self.schedule, &self.output);
        let report = emotions::train(&model, data, how, self.long.long_stories, progress)?;
        if self.printed.is_for_programs() {
            return self.printed.records([report]);
        }
        let counts = [("sentences", report.sentences), ("test sentences", report.test_sentences)];
        let areas = [("micro AUC", report.micro_auc), ("macro AUC", report.macro_auc)];
        let areas = areas.into_iter().chain(NAMES.map(|name| (name, report.auc[name])));
        let areas = areas.filter_map(|(name, area)| Some((name, print::score(area?))));
        print::facts(
            counts.map(|(name, n)| (name, print::count(n as u64))).into_iter().chain(areas),
        )
    }
}
