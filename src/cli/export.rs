use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_files::Saved;
use lexassoc_model::Model;

use super::flags::choice;
use super::messages::tell;
use super::print::{self, count};
use crate::export::{self, ExportFormat, Matrix, MatrixKind};

/// Write a model's PNPMI or counts for other programs
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc export model --format npz -o pnpmi.npz
  lexassoc export model --format parquet --matrix counts -o counts.parquet")]
pub(super) struct ExportCommand {
    /// The model's folder
    model: PathBuf,
    /// The format. npz and mtx get a .vocab.txt beside them
    #[arg(long, value_parser = choice::<ExportFormat>(ExportFormat::NAMES))]
    format: ExportFormat,
    /// The file to write, or - for standard output; for glove, a folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Which matrix [default: pnpmi; counts for glove]
    #[arg(long, value_parser = choice::<MatrixKind>(MatrixKind::NAMES))]
    matrix: Option<MatrixKind>,
    /// With counts, include the words under the model's --min-count
    #[arg(long)]
    rare_words: bool,
    /// Replace files that --output does not name itself, such as another list of words
    #[arg(long)]
    force: bool,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

impl ExportCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        if self.json && Saved::is_standard_output(&self.output) {
            anyhow::bail!("the matrix and --json would both go to standard output. Drop --json");
        }
        let matrix = Matrix::new(
            &model,
            self.matrix.unwrap_or(self.format.default_matrix()),
            self.rare_words,
        )?;
        let exported = export::export(&matrix, self.format, &self.output, self.force)?;
        let list = exported
            .vocabulary
            .as_ref()
            .map(|path| format!(", and the words to {}", path.display()));
        let (pairs, words) = (count(exported.pairs), count(exported.words));
        tell(format_args!(
            "Wrote {pairs} pairs of {words} words to {}{}",
            exported.matrix.display(),
            list.unwrap_or_default()
        ));
        if self.json { print::json([exported]) } else { Ok(()) }
    }
}
