//! Stories, and the files that they come in.

mod read;
mod split;
mod tokenised;

use std::sync::Arc;

use anyhow::{Error, Result};
use lexassoc::files::TextFile;
use lexassoc::files::table::{OwnCells, numbers};
pub use read::{Labels, read, read_cloze};
pub use split::{groups, rivals, split};

use crate::pretrained::{Encoded, LongStories, Pretrained};

/// A line of a user's file.
#[derive(Debug, Clone)]
pub struct Origin(pub Arc<TextFile>, pub u64);

impl Origin {
    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        self.0.error(Some(self.1), problem.to_string()).into()
    }
}

#[derive(Debug, Clone)]
pub struct Story {
    /// Its id, or its number from 1 in a file without ids.
    pub id: String,
    /// At least one.
    pub sentences: Vec<String>,
    /// Names the story that it is a version of, within its file: its `source_id`, or its context.
    pub source: String,
    pub coherent: Option<bool>,
    /// How it was spoilt.
    pub kind: Option<String>,
    /// What people made of it; higher is better.
    pub rating: Option<f64>,
    pub place: Origin,
    /// Its row as it was typed, if it comes from a table.
    pub own_cells: OwnCells,
}

impl Story {
    /// All sentences but the last.
    pub fn context(&self) -> String {
        self.sentences[..self.sentences.len() - 1].join(" ")
    }

    pub fn ending(&self) -> &str {
        &self.sentences[self.sentences.len() - 1]
    }

    /// What the ending-only control sees.
    pub fn ending_only(&self) -> Self {
        Self { sentences: vec![self.ending().into()], ..self.clone() }
    }

    pub fn encode(&self, encoder: &Pretrained, long: LongStories) -> Result<Encoded> {
        let encoded = encoder.encode(Some(&self.context()), self.ending(), long);
        encoded.map_err(|problem| self.place.error(problem))
    }
}

/// The sentences of a text, with single spaces between words.
pub fn sentences(text: &str) -> Vec<String> {
    let restored = tokenised::restore(text);
    let found = lexassoc::model::text::sentences(&restored).map(tidy);
    found.filter(|sentence| !sentence.is_empty()).collect()
}

/// One sentence, with single spaces between words.
pub fn tidy(sentence: &str) -> String {
    tokenised::restore(sentence).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A number that stands alone, such as a label or a vote.
pub fn number(cell: &str) -> Option<f64> {
    numbers([cell.trim()], false).ok().map(|numbers| numbers[0])
}

/// A yes or a no, as tables have them.
pub fn truth(cell: &str) -> Option<bool> {
    match (&*cell.to_lowercase(), number(cell)) {
        ("true" | "yes" | "coherent", _) | (_, Some(1.0)) => Some(true),
        ("false" | "no" | "incoherent", _) | (_, Some(0.0)) => Some(false),
        _ => None,
    }
}
