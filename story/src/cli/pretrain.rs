use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc::cli::{OutputFlags, print};

use super::flags::{HeldOutFlag, LongFlag, Reading};
use crate::pretrain::pretrain;
use crate::pretrained::{Pretrained, ROBERTA};
use crate::progress::Progress;
use crate::run::{Output, Schedule};
use crate::stories::split;

/// Train an encoder on masked words of stories, for `train --encoder DIR`
#[derive(Debug, Args)]
pub struct Pretrain {
    /// Good stories, as a table, or one a line
    #[arg(required = true)]
    stories: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// A BERT or RoBERTa model on the Hugging Face Hub, or a folder with one
    #[arg(long, value_name = "NAME", default_value = ROBERTA)]
    encoder: String,
    #[command(flatten)]
    held_out: HeldOutFlag,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    long: LongFlag,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    printed: OutputFlags,
}

impl Pretrain {
    pub fn run(self, progress: Progress) -> Result<()> {
        self.output.check()?;
        let sides =
            split(&self.reading.good(&self.stories)?, self.held_out.held_out, self.schedule.seed);
        let model = Pretrained::encoder(&self.encoder, progress)?;
        let how = (&self.schedule, &self.output);
        let report = pretrain(&model, &sides, how, self.long.long_stories, progress)?;
        if self.printed.is_for_programs() {
            return self.printed.records([report]);
        }
        print::facts([
            ("stories", print::count(report.stories as u64)),
            ("held out", print::count(report.held_out as u64)),
            ("their loss before", print::score(report.loss_before)),
            ("their loss after", print::score(report.loss_after)),
        ])
    }
}
