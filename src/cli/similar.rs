use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::{Model, Similar};

use super::print::{self, OutputFlags};

/// List the words that are used most like a word, by their vectors
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc similar model coffee
  lexassoc similar model king woman --minus man")]
pub(super) struct SimilarCommand {
    /// The model's folder
    model: PathBuf,
    /// The words. Their vectors are added
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// Subtract this word's vector; may be repeated
    #[arg(long, value_name = "WORD")]
    minus: Vec<String>,
    /// How many to list
    #[arg(short, default_value_t = 20)]
    k: usize,
    #[command(flatten)]
    output: OutputFlags,
}

impl SimilarCommand {
    pub fn answer(&self, model: &Model) -> Result<Vec<Similar>> {
        Ok(model.vectors("a list of similar words")?.similar(&self.words, &self.minus, self.k)?)
    }

    pub fn run(self) -> Result<()> {
        let found = self.answer(&Model::open(&self.model)?)?;
        let rows = found.iter().map(|found| [found.word.clone(), print::score(found.score)]);
        self.output.print(&found, || print::table(&["word", "cosine"], rows))
    }
}
