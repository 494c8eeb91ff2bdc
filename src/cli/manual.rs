//! Completions and the man page, from the same definitions as `--help`.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_mangen::Man as Page;

use super::{Cli, print};

/// Print a shell's completion script
#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  lexassoc completions bash > ~/.local/share/bash-completion/completions/lexassoc"
)]
pub(super) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "lexassoc", &mut script);
        print::bytes(&script)
    }
}

/// Print the man page, or write one for every command
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  lexassoc man | man -l -\n  lexassoc man -o ~/.local/share/man/man1"
)]
pub(super) struct Man {
    /// The folder to write all the pages to
    #[arg(short, long, value_name = "DIR")]
    output: Option<std::path::PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<()> {
        if let Some(folder) = &self.output {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
            return Ok(written.map_err(crate::Error::io("write to", folder))?);
        }
        let mut page = Vec::new();
        Page::new(Cli::command()).render(&mut page)?;
        print::bytes(&page)
    }
}
