use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;

use super::flags::{ColumnsFlag, FileFlags, MeasureFlags};
use super::print::{self, OutputFlags, count, percent, score};

/// Correlate a model's scores with people's ratings of word pairs
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc evaluate model wordsim353.tsv")]
pub(super) struct EvaluateCommand {
    /// The model's folder
    model: PathBuf,
    /// A table with two words and a rating in each row; - is standard input
    pairs: PathBuf,
    #[command(flatten)]
    columns: ColumnsFlag,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl EvaluateCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let rated = crate::read_rated_pairs(&self.files.file(&self.pairs), &self.columns.columns)?;
        let result = crate::evaluate(&model, &rated, &self.measure.one(&model)?)?;
        let facts = [
            ("spearman", score(result.spearman)),
            ("pairs", count(result.pairs as u64)),
            ("known", format!("{} ({})", count(result.known as u64), percent(result.coverage))),
            ("spearman of known", score(result.spearman_known)),
        ];
        self.output.print(&[result], || print::facts(facts))
    }
}
