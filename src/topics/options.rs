//! How to score topics.

use lexassoc_files::named_enum;
use schemars::JsonSchema;

/// The most words of a topic that can be scored.
pub const MAX_TOP: usize = 1000;

named_enum! {
    /// A measure of topic coherence.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum TopicMeasure {
        /// The mean NPMI over pairs.
        #[default]
        CNpmi = "c_npmi",
        /// The mean PMI over pairs.
        CUci = "c_uci",
        /// The mean log probability of a word, given one ranked above it.
        UMass = "u_mass",
        /// The mean cosine between each word's NPMI vector and their sum.
        CV = "c_v",
        /// The mean PNPMI over pairs, which a model without counts can give.
        Pnpmi = "pnpmi",
    }
}

named_enum! {
    /// Whose numbers to give.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Preset {
        /// True windows, and NPMI without an epsilon.
        #[default]
        Exact = "exact",
        /// Those of gensim's `CoherenceModel`, quirks included.
        Gensim = "gensim",
    }
}

/// How to score topics.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TopicOptions {
    /// The measure.
    pub measure: TopicMeasure,
    /// How many words of each topic count.
    pub top: usize,
    /// Whose numbers to give.
    pub preset: Preset,
    /// Tokens in a window. Over a corpus the default is 10, or 110 for c_v. u_mass has none.
    pub window: Option<usize>,
}

impl Default for TopicOptions {
    fn default() -> Self {
        Self { measure: TopicMeasure::default(), top: 10, preset: Preset::default(), window: None }
    }
}
