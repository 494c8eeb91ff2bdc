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
    /// How many faults `train --spoil` put into it. The originals of those stories have 0.
    pub faults: Option<u8>,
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

    /// What all its versions with other endings share. A story of one sentence has only that.
    pub fn opening(&self) -> &[String] {
        &self.sentences[..self.sentences.len().max(2) - 1]
    }

    /// The same with other sentences.
    pub fn retold(&self, sentences: &[String]) -> Self {
        Self { sentences: sentences.into(), ..self.clone() }
    }

    /// Stretches of whole sentences that each fit the encoder, and together hold all of the story.
    /// Each starts in the middle of the last, so that a sentence is read beside its neighbours.
    pub fn windows(&self, encoder: &Pretrained) -> Vec<Self> {
        let fits = |story: &Self| story.encode(encoder, LongStories::Refuse).is_ok();
        if fits(self) {
            return vec![self.clone()];
        }
        let (mut windows, mut start, mut end, all) = (Vec::new(), 0, 0, &self.sentences);
        while end < all.len() {
            // A sentence that is too long alone is a window all the same, and is refused as that.
            end += 1;
            start =
                (start..end).find(|&start| fits(&self.retold(&all[start..end]))).unwrap_or(end - 1);
            while end < all.len() && fits(&self.retold(&all[start..=end])) {
                end += 1;
            }
            windows.push(self.retold(&all[start..end]));
            start = start.midpoint(end);
        }
        windows
    }

    pub fn ending(&self) -> &str {
        &self.sentences[self.sentences.len() - 1]
    }

    /// What the ending-only control sees.
    pub fn ending_only(&self) -> Self {
        self.retold(&[self.ending().into()])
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
