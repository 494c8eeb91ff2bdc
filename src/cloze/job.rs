//! Training from files to a file, as the command line and Python ask for it.

use std::path::{Path, PathBuf};

use lexassoc_files::{Monitor, Saved, TextFile};
use lexassoc_model::Model;

use super::{Lexicon, Story, TrainOptions, Training, read_stories, read_whole_stories, train};
use crate::Result;

/// Story Cloze stories, wherever they are.
#[derive(Debug, Clone)]
pub enum Stories {
    /// In a table.
    File(TextFile),
    /// In memory.
    Given(Vec<Story>),
}

impl Stories {
    /// The stories.
    pub fn read(self) -> Result<Vec<Story>> {
        match self {
            Self::File(file) => read_stories(&file),
            Self::Given(stories) => Ok(stories),
        }
    }
}

/// What a scorer is trained on.
#[derive(Debug, Clone)]
pub struct TrainingData {
    /// Stories with their answers.
    pub labelled: Stories,
    /// Tables of whole stories.
    pub unlabelled: Vec<TextFile>,
    /// A lexicon to use in place of VADER.
    pub lexicon: Option<TextFile>,
}

impl TrainingData {
    /// Trains a scorer and writes it to `output`, which may be none of these files, nor the model's.
    pub fn train_into(
        self,
        model: &Model,
        output: &Path,
        options: &TrainOptions,
        monitor: &Monitor,
    ) -> Result<Training> {
        let labelled = if let Stories::File(file) = &self.labelled { Some(file) } else { None };
        let files = labelled.into_iter().chain(&self.unlabelled).chain(&self.lexicon);
        let inputs: Vec<PathBuf> =
            files.map(|file| file.path.clone()).chain(model.files()).collect();
        // Only to fail early: a cancelled training may take a while to notice, and to let go.
        if !output.exists() || output.is_file() {
            drop(Saved::create(output, &inputs)?);
        }
        let (labelled, mut unlabelled) = (self.labelled.read()?, Vec::new());
        for file in &self.unlabelled {
            unlabelled.extend(read_whole_stories(file)?);
        }
        let lexicon = Lexicon::read_or_vader(self.lexicon.as_ref())?;
        let (scorer, training) = train(model, &labelled, &unlabelled, lexicon, options, monitor)?;
        scorer.save(Saved::create(output, &inputs)?).map(|()| training)
    }
}
