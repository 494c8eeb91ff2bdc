use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;

use super::flags::{EncodingFlag, MeasureFlags};
use super::print::{self, count, percent, score};

/// Correlate a model's scores with people's ratings of word pairs
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc evaluate model wordsim353.tsv")]
pub(super) struct Evaluate {
    /// The model's folder
    model: PathBuf,
    /// A file with two words and a rating on each line; - is standard input
    pairs: PathBuf,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    encoding: EncodingFlag,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let rated = crate::read_rated_pairs(&self.encoding.file(&self.pairs))?;
        let result = crate::evaluate(&model, &rated, &self.measure.measure(&model)?)?;
        if self.json {
            return print::json([result]);
        }
        print::facts([
            ("spearman", score(result.spearman)),
            ("pairs", count(result.pairs as u64)),
            ("known", format!("{} ({})", count(result.known as u64), percent(result.coverage))),
            ("spearman of known", score(result.spearman_known)),
        ])
    }
}
