//! Completions and the man page, from the same definitions as `--help`.

use anyhow::Result;
use clap::{Args, Command};
use clap_mangen::Man;
use lexassoc_files::{Error, Saved};

use super::print;

/// Print a shell's completion script
#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  lexassoc completions bash > ~/.local/share/bash-completion/completions/lexassoc"
)]
pub(super) struct CompletionsCommand {
    /// The shell
    shell: clap_complete::Shell,
}

impl CompletionsCommand {
    pub fn run(self, mut program: Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "lexassoc", &mut script);
        print::bytes(&script)
    }
}

/// Print the man page, or write one for every command
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  lexassoc man | man -l -\n  lexassoc man -o ~/.local/share/man/man1"
)]
pub(super) struct ManCommand {
    /// The folder to write all the pages to
    #[arg(short, long, value_name = "DIR")]
    output: Option<std::path::PathBuf>,
}

impl ManCommand {
    pub fn run(self, program: Command) -> Result<()> {
        let mut program = program.disable_help_subcommand(true);
        program.build();
        let render = |page: &Man| {
            let mut bytes = Vec::new();
            page.render(&mut bytes).map(|()| bytes)
        };
        let Some(folder) = &self.output else { return print::bytes(&render(&Man::new(program))?) };
        std::fs::create_dir_all(folder).map_err(Error::io("write to", folder))?;
        for page in program.get_subcommands().chain([&program]).cloned().map(Man::new) {
            Saved::whole(&folder.join(page.get_filename()), &[], &render(&page)?)?;
        }
        Ok(())
    }
}
