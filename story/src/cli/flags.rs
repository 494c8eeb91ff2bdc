//! Flags that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use lexassoc::cli::{FileFlags, choice};

use crate::pretrained::LongStories;
use crate::stories::{self, Labels, Story};

#[derive(Debug, Args)]
pub struct Reading {
    /// The column or JSON field that holds each story [default: story or text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    #[command(flatten)]
    pub files: FileFlags,
}

impl Reading {
    pub fn one(&self, path: &Path, labels: Labels) -> Result<Vec<Story>> {
        stories::read(&self.files.file(path), self.text_field.as_deref(), labels)
    }

    pub fn all(&self, paths: &[PathBuf]) -> Result<Vec<Story>> {
        Ok(paths
            .iter()
            .map(|path| self.one(path, Labels::Read))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    /// Without those that are labelled incoherent, such as Story Cloze's wrong endings.
    pub fn good(&self, paths: &[PathBuf]) -> Result<Vec<Story>> {
        let mut stories = self.all(paths)?;
        stories.retain(|story| story.coherent != Some(false));
        anyhow::ensure!(!stories.is_empty(), "every story is labelled incoherent. Give good ones");
        Ok(stories)
    }
}

#[derive(Debug, Args)]
pub struct LongFlag {
    /// What to do with a story longer than the encoder's window: score it in windows (training then stops), stop, or read only its end
    #[arg(long, value_name = "HOW", default_value_t, value_parser = choice::<LongStories>(LongStories::NAMES))]
    pub long_stories: LongStories,
}

#[derive(Debug, Args)]
pub struct HeldOutFlag {
    /// The share of stories to test on and not train on
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = share)]
    pub held_out: f64,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("it must be from 0 to under 1")
}
