use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;

use super::flags::ResourceFlags;
use super::messages::{progress_bar, tell};
use super::print::{self, count};
use crate::{Info, VectorOptions};

/// Add a vector for each known word, for similar words and unseen pairs
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc vectors model\n  lexassoc similar model coffee")]
pub(super) struct VectorsCommand {
    /// The model's folder. One with an index gives better vectors
    model: PathBuf,
    /// The length of each vector
    #[arg(long, value_name = "N", default_value_t = VectorOptions::default().dimensions)]
    dimensions: u32,
    /// Decides the random draws
    #[arg(long, value_name = "N", default_value_t = VectorOptions::default().seed)]
    seed: u32,
    /// Print the model's figures as JSON
    #[arg(long)]
    json: bool,
    /// Print no progress and no summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl VectorsCommand {
    pub fn run(self) -> Result<()> {
        let (start, mut options) = (Instant::now(), VectorOptions::default());
        options.dimensions = self.dimensions;
        options.seed = self.seed;
        options.resources = self.resources.resources();
        crate::add_vectors(&self.model, &options, &progress_bar(self.quiet))?;
        let info = Info::of_model(&Model::open(&self.model)?);
        if !self.quiet {
            tell(format_args!(
                "Added {} vectors of {} dimensions to {} in {:.1} s, from {}",
                count(info.totals.words),
                self.dimensions,
                self.model.display(),
                start.elapsed().as_secs_f64(),
                if info.index {
                    "windows"
                } else {
                    "paragraphs. A model built with `index` gives better ones"
                },
            ));
        }
        if self.json { print::json([info]) } else { Ok(()) }
    }
}
