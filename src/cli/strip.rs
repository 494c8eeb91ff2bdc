use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;

use super::messages::tell;
use super::print;
use crate::Info;

/// Copy a model without its corpus's text, for sharing
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc strip model -o shared-model")]
pub(super) struct StripCommand {
    /// The model's folder
    model: PathBuf,
    /// The copy's folder
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Replace the model that is at the output, which may be the same one
    #[arg(long)]
    force: bool,
    /// Print the copy's figures as JSON
    #[arg(long)]
    json: bool,
}

impl StripCommand {
    pub fn run(self) -> Result<()> {
        let info = Info::of(&crate::strip(&self.model, &self.output, self.force)?);
        tell(format_args!(
            "Wrote {} ({}). It has words and their counts, but no text, file names or fields",
            self.output.display(),
            ByteSize(info.bytes)
        ));
        if self.json { print::json([info]) } else { Ok(()) }
    }
}
