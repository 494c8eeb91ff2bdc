//! The command line. Each command parses its flags, calls one module, and prints.

mod augment;
mod commonsense;
mod emotions;
mod flags;
mod pretrain;
mod score;
mod show;
mod train;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};

use crate::progress::Progress;

/// A learned score for whether a story holds together.
#[derive(Debug, Parser)]
#[command(name = "lexassoc-story", version, max_term_width = 100)]
#[command(after_help = "Example:
  lexassoc-story train cloze.csv -o scorer
  lexassoc-story score scorer stories.txt")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    progress: Progress,
}

#[derive(Debug, Subcommand)]
enum Command {
    Train(train::Train),
    Score(score::Score),
    Cloze(score::Cloze),
    Evaluate(score::Evaluate),
    Augment(augment::Augment),
    Emotions(emotions::Predict),
    EmotionsTrain(emotions::Train),
    Infer(commonsense::Infer),
    InferTrain(commonsense::Train),
    Pretrain(pretrain::Pretrain),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let progress = self.progress;
        let done = match self.command {
            Command::Train(command) => command.run(progress),
            Command::Score(command) => command.run(progress),
            Command::Cloze(command) => command.run(progress),
            Command::Evaluate(command) => command.run(progress),
            Command::Augment(command) => command.run(progress),
            Command::Emotions(command) => command.run(progress),
            Command::EmotionsTrain(command) => command.run(progress),
            Command::Infer(command) => command.run(progress),
            Command::InferTrain(command) => command.run(progress),
            Command::Pretrain(command) => command.run(progress),
        };
        // Here an error's causes are part of its message.
        done.map_err(|error| if error.chain().len() > 1 { anyhow!("{error:#}") } else { error })
    }
}

/// The JSON Schema of each `--json` output, by its name in `schemas/`.
#[cfg(test)]
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    use lexassoc::cli::schema;
    vec![
        ("story-train", schema::<crate::scorer::ScorerTraining>()),
        ("story-score", schema::<score::Scored>()),
        ("story-evaluate", schema::<crate::scorer::Evaluation>()),
        ("story-emotions", schema::<emotions::Felt>()),
        ("story-emotions-train", schema::<crate::emotions::EmotionsTraining>()),
        ("story-infer", schema::<commonsense::Inferred>()),
        ("story-infer-train", schema::<crate::commonsense::CommonsenseTraining>()),
        ("story-pretrain", schema::<crate::pretrain::Pretraining>()),
    ]
}
