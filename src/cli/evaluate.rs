use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::{MeasureKind, Model};

use super::flags::{ColumnsFlag, FileFlags};
use super::neighbors::RankingFlags;
use super::print::{self, OutputFlags, count, percent, score};

/// Compare a model with people's ratings of pairs, or with their associations
#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("of_norms").args(["min_pair_count", "keep_stopwords", "drop_stopwords"]).multiple(true).requires("norms"))]
#[command(after_help = "Examples:
  lexassoc evaluate model wordsim353.tsv --measure relatedness
  lexassoc evaluate model free-associations.tsv --norms")]
pub(super) struct EvaluateCommand {
    /// The model's folder
    model: PathBuf,
    /// A table with two words and a rating in each row; - is standard input
    pairs: PathBuf,
    #[command(flatten)]
    columns: ColumnsFlag,
    /// The rows are a cue, a response and its strength: judge the lists of `neighbors`
    #[arg(long)]
    norms: bool,
    #[command(flatten)]
    ranking: RankingFlags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl EvaluateCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let rated = crate::read_rated_pairs(&self.files.file(&self.pairs), &self.columns.columns)?;
        if self.norms {
            let result = crate::evaluate_norms(&model, &rated, &self.ranking.query(&model)?)?;
            let facts = [
                ("commonest response in the first ten", percent(result.first_in_top_10)),
                ("cues", count(result.cues as u64)),
                (
                    "known, with that response",
                    format!("{} ({})", count(result.known as u64), percent(result.coverage)),
                ),
                ("in the first ten, of known", percent(result.first_in_top_10_known)),
            ];
            return self.output.print(&[result], || print::facts(facts));
        }
        let result = crate::evaluate(
            &model,
            &rated,
            &self.ranking.measure.one(&model, MeasureKind::Pnpmi)?,
        )?;
        let facts = [
            ("spearman", score(result.spearman)),
            ("pairs", count(result.pairs as u64)),
            ("known", format!("{} ({})", count(result.known as u64), percent(result.coverage))),
            ("spearman of known", score(result.spearman_known)),
        ];
        self.output.print(&[result], || print::facts(facts))
    }
}
