use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_files::Saved;
use lexassoc_model::Model;

use super::flags::{ResourceFlags, choice};
use super::messages::{progress_bar, tell};
use super::print::{self, count};
use crate::building::windows::{Weight, WindowOptions};
use crate::export::{self, ExportFormat, Exported, Matrix, MatrixKind, VectorFormat};

/// Write a model's PNPMI, counts or vectors for other programs
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc export model --format npz -o pnpmi.npz
  lexassoc export model --format parquet --matrix counts -o counts.parquet
  lexassoc export model --format glove --window 10 --weight harmonic -o glove/
  lexassoc export model --format word2vec -o vectors.txt")]
#[command(group = clap::ArgGroup::new("of_windows").args(["weight", "directed", "memory", "threads", "tmp", "no_disk_check"]).multiple(true).requires("window"))]
pub(super) struct ExportCommand {
    /// The model's folder
    model: PathBuf,
    /// The format; the last three are for vectors. npz, mtx and npy get a .vocab.txt beside them
    #[arg(long, value_parser = [ExportFormat::NAMES, VectorFormat::NAMES].concat())]
    format: String,
    /// The file to write, or - for standard output; for glove, a folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Which matrix [default: pnpmi; counts for glove and for --window]
    #[arg(long, value_parser = choice::<MatrixKind>(MatrixKind::NAMES))]
    matrix: Option<MatrixKind>,
    /// With counts, include the words under the model's --min-count
    #[arg(long)]
    rare_words: bool,
    /// Count the tokens up to N apart, from the index, in place of the paragraphs
    #[arg(long, value_name = "N")]
    window: Option<u32>,
    /// What a pair in a window adds: 1, or 1/distance as in GloVe [default: plain]
    #[arg(long, value_name = "HOW", value_parser = choice::<Weight>(Weight::NAMES))]
    weight: Option<Weight>,
    /// Give a word's row only the words that follow it
    #[arg(long)]
    directed: bool,
    /// Replace files that --output does not name itself, such as another list of words
    #[arg(long)]
    force: bool,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl ExportCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        if self.json && Saved::is_standard_output(&self.output) {
            anyhow::bail!("the matrix and --json would both go to standard output. Drop --json");
        }
        let exported = self.export(&model)?;
        let list = exported
            .vocabulary
            .as_ref()
            .map(|path| format!(", and the words to {}", path.display()));
        let what = exported
            .dimensions
            .map_or(format!("{} pairs", count(exported.pairs)), |_| "the vectors".into());
        let words = count(exported.words);
        tell(format_args!(
            "Wrote {what} of {words} words to {}{}",
            exported.matrix.display(),
            list.unwrap_or_default()
        ));
        if self.json { print::json([exported]) } else { Ok(()) }
    }

    fn export(&self, model: &Model) -> Result<Exported> {
        if let Ok(format) = self.format.parse::<VectorFormat>() {
            if self.matrix.is_some() || self.rare_words || self.window.is_some() {
                anyhow::bail!(
                    "{format} holds the known words' vectors. Drop --matrix, --rare-words and --window"
                );
            }
            return Ok(export::export_vectors(model, format, &self.output, self.force)?);
        }
        let format: ExportFormat = self.format.parse().map_err(anyhow::Error::msg)?;
        let matrix = match (self.window, self.matrix) {
            (None, kind) => {
                Matrix::new(model, kind.unwrap_or(format.default_matrix()), self.rare_words)?
            }
            (Some(_), Some(MatrixKind::Pnpmi)) => {
                anyhow::bail!("a window gives counts. Drop --matrix pnpmi")
            }
            (Some(window), _) => {
                let mut options = WindowOptions::new(window);
                options.weight = self.weight.unwrap_or_default();
                options.directed = self.directed;
                options.resources = self.resources.resources();
                let name = export::temporary_name(&self.output);
                Matrix::of_windows(model, self.rare_words, &options, &name, &progress_bar(false))?
            }
        };
        Ok(export::export(&matrix, format, &self.output, self.force)?)
    }
}
