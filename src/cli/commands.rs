//! The list of commands, and how `--help` groups them.

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use super::program::parse_and_run;
use super::{
    build, cloze, cloze_train, cohesion, collocates, compare, concordance, evaluate, export,
    frequency, info, manual, merge, neighbors, pair, preview, report, serve, similar, strip,
    tightness, topics, trend, vectors,
};

/// Word association from large corpora: count which words share a paragraph, then ask.
#[derive(Debug, Parser)]
#[command(name = "lexassoc", bin_name = "lexassoc", version, max_term_width = 100)]
#[command(
    after_help = "Example:\n  lexassoc build corpus/ -o model\n  lexassoc neighbors model coffee"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Build(build::BuildCommand),
    Preview(preview::PreviewCommand),
    Merge(merge::MergeCommand),
    Vectors(vectors::VectorsCommand),
    Info(info::InfoCommand),
    Verify(info::VerifyCommand),
    Pair(pair::PairCommand),
    #[command(alias = "neighbours")]
    Neighbors(neighbors::NeighborsCommand),
    Similar(similar::SimilarCommand),
    Frequency(frequency::FrequencyCommand),
    Evaluate(evaluate::EvaluateCommand),
    Collocates(collocates::CollocatesCommand),
    Concordance(concordance::ConcordanceCommand),
    Compare(compare::CompareCommand),
    Trend(trend::TrendCommand),
    Cohesion(cohesion::CohesionCommand),
    Tightness(tightness::TightnessCommand),
    Topics(topics::TopicsCommand),
    Cloze(cloze::ClozeCommand),
    ClozeTrain(cloze_train::ClozeTrainCommand),
    Serve(serve::ServeCommand),
    Export(export::ExportCommand),
    Report(report::ReportCommand),
    Strip(strip::StripCommand),
    Completions(manual::CompletionsCommand),
    Man(manual::ManCommand),
}

/// The heading in `--help` that stands above each of these commands.
const GROUPS: &[(&str, &str)] = &[
    ("build", "Make a model"),
    ("pair", "Ask about words"),
    ("collocates", "Read the text, and compare its parts"),
    ("cohesion", "Score texts, topics and stories"),
    ("serve", "Look, and take results elsewhere"),
    ("completions", "Set up a shell"),
];

/// The command line's definition. Clap has no groups of commands, so the list is made here.
fn definition() -> clap::Command {
    let (plain, mut list) = (Cli::command(), String::new());
    for command in plain.get_subcommands() {
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        let heading = GROUPS.iter().find(|(first, _)| *first == name);
        list.extend(heading.map(|(_, heading)| format!(" {heading}\n")));
        list += &format!("  {name:12} {about}\n");
    }
    plain.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\nCommands:\n{list}\nOptions:\n{{options}}{{after-help}}"
    ))
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Build(command) => command.run(),
            Self::Preview(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Vectors(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Pair(command) => command.run(),
            Self::Neighbors(command) => command.run(),
            Self::Similar(command) => command.run(),
            Self::Frequency(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Collocates(command) => command.run(),
            Self::Concordance(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Trend(command) => command.run(),
            Self::Cohesion(command) => command.run(),
            Self::Tightness(command) => command.run(),
            Self::Topics(command) => command.run(),
            Self::Cloze(command) => command.run(),
            Self::ClozeTrain(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Strip(command) => command.run(),
            Self::Completions(command) => command.run(Cli::command()),
            Self::Man(command) => command.run(Cli::command()),
        }
    }
}

/// Runs the command in `arguments`, the first of which is the program's name, and returns its exit
/// status: 0 on success, 2 on wrong usage, 1 on any other failure.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    parse_and_run(definition(), arguments, |cli: Cli| cli.command.run())
}
