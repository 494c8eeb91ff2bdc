use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;

use super::flags::{EncodingFlag, LexiconFlag, check_output};
use super::print::{self, count};
use crate::cloze::{self, TrainOptions};
use crate::progress::tell;

/// Train a Story Cloze scorer, and report its cross-validated accuracy
#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  lexassoc cloze-train model validation.csv --stories rocstories.csv -o scorer.json"
)]
pub(super) struct ClozeTrain {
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
    encoding: EncodingFlag,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ClozeTrain {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        check_output(
            &self.output,
            &model,
            self.stories.iter().chain([&self.labelled]).chain(&self.lexicon.lexicon),
        )?;
        let labelled = cloze::read_stories(&self.encoding.file(&self.labelled))?;
        let mut unlabelled = Vec::new();
        for path in &self.stories {
            unlabelled.extend(cloze::read_whole_stories(&self.encoding.file(path))?);
        }
        let options = TrainOptions { folds: self.folds, seed: self.seed };
        let (scorer, training) = cloze::train(
            &model,
            &labelled,
            &unlabelled,
            self.lexicon.lexicon(&self.encoding)?,
            &options,
        )?;
        scorer.save(&self.output)?;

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
        if self.json {
            return print::json([training]);
        }
        let rows = [
            ("scorer", training.held_out),
            ("ending only", training.ending_only),
            ("without style", training.without_style),
        ];
        let title = format!("{}-fold cross-validation", training.folds);
        print::table(
            &[&title, "accuracy", "95% interval"],
            rows.map(|(name, accuracy)| [&[name.into()], &print::accuracy(accuracy)[..]].concat()),
        )
    }
}
