use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_files::Saved;
use lexassoc_model::Model;

use super::flags::{FileFlags, LexiconFlag};
use super::messages::{notes, tell};
use super::print::{self, OutputFlags, count};
use crate::cloze::{Stories, TrainOptions, TrainingData};

/// Train a Story Cloze scorer, and report its cross-validated accuracy
#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  lexassoc cloze-train model validation.csv --stories rocstories.csv -o scorer.json"
)]
pub(super) struct ClozeTrainCommand {
    /// The model's folder
    model: PathBuf,
    /// Story Cloze stories with their answers
    labelled: PathBuf,
    /// The scorer to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Unlabelled five-sentence stories to learn from too; may be repeated
    #[arg(long, value_name = "FILE")]
    stories: Vec<PathBuf>,
    #[command(flatten)]
    lexicon: LexiconFlag,
    /// The folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().folds)]
    folds: usize,
    /// Decides which stories go in which fold
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().seed)]
    seed: u64,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    printed: OutputFlags,
}

impl ClozeTrainCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        if Saved::is_standard_output(&self.output) && self.printed.is_for_programs() {
            anyhow::bail!(
                "the scorer and its figures would both go to standard output. Name a file"
            );
        }
        let data = TrainingData {
            labelled: Stories::File(self.files.file(&self.labelled)),
            unlabelled: self.stories.iter().map(|path| self.files.list(path)).collect(),
            lexicon: self.lexicon.file(&self.files),
        };
        let options = TrainOptions { folds: self.folds, seed: self.seed };
        let training = data.train_into(&model, &self.output, &options, &notes())?;

        let [labelled, unlabelled, overlapping] =
            [training.stories, training.unlabelled, training.overlapping].map(|n| count(n as u64));
        tell(format_args!(
            "Wrote {}, trained on {labelled} labelled and {unlabelled} unlabelled stories",
            self.output.display()
        ));
        if training.overlapping > 0 {
            tell(format_args!(
                "Unlabelled stories left out as copies of labelled ones: {overlapping}"
            ));
        }
        if Saved::is_standard_output(&self.output) {
            return Ok(());
        }
        let rows = [
            ("scorer", training.held_out),
            ("ending only", training.ending_only),
            ("without style", training.without_style),
        ];
        let title = format!("{}-fold cross-validation", training.folds);
        let rows =
            rows.map(|(name, accuracy)| [&[name.into()], &print::accuracy(accuracy)[..]].concat());
        self.printed
            .print(&[training], || print::table(&[&title, "accuracy", "95% interval"], rows))
    }
}
