//! The scores of texts with their status, as the command line and Python give them.

use lexassoc_files::named_enum;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Cohesion, Result, TextScorer, Tightness};

named_enum! {
    /// Why a text, or a pair of texts, has its score.
    #[derive(JsonSchema)]
    #[non_exhaustive]
    pub enum TextStatus {
        /// It has at least one pair of content words.
        Scored = "scored",
        /// It has none.
        TooShort = "too_short",
        /// A text is empty.
        Missing = "missing",
    }
}

impl TextStatus {
    fn of(texts: &[&str], mean: Option<f64>) -> Self {
        match mean {
            Some(_) => Self::Scored,
            None if texts.iter().any(|text| text.trim().is_empty()) => Self::Missing,
            None => Self::TooShort,
        }
    }
}

/// The cohesion of two texts.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CohesionAnswer {
    /// The pairs of content words, one from each text.
    pub pairs: u64,
    /// Their PNPMI, summed; null if a text is missing.
    pub sum: Option<f64>,
    /// The sum over the pairs; null without any.
    pub mean: Option<f64>,
    /// The content words that the model does not know.
    pub unknown: Vec<String>,
    /// Why the texts have that score.
    pub status: TextStatus,
}

impl CohesionAnswer {
    /// Scores two texts.
    pub fn new(scorer: &mut TextScorer, texts: [&str; 2]) -> Result<Self> {
        let Cohesion { pairs, sum, mean, unknown } = scorer.cohesion(texts[0], texts[1])?;
        let status = TextStatus::of(&texts, mean);
        Ok(Self {
            pairs,
            sum: (status != TextStatus::Missing).then_some(sum),
            mean,
            unknown,
            status,
        })
    }
}

/// The tightness of a text.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TightnessAnswer {
    /// Its figures.
    #[serde(flatten)]
    pub text: Tightness,
    /// Why it has that score.
    pub status: TextStatus,
}

impl TightnessAnswer {
    /// Scores a text.
    pub fn new(scorer: &mut TextScorer, text: &str) -> Result<Self> {
        let figures = scorer.tightness(text)?;
        Ok(Self { status: TextStatus::of(&[text], figures.tightness), text: figures })
    }
}

/// For a text that is not missing, such as a file's.
impl From<Tightness> for TightnessAnswer {
    fn from(text: Tightness) -> Self {
        Self { status: TextStatus::of(&[], text.tightness), text }
    }
}
