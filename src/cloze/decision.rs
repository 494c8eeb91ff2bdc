//! An answer to one story, and what decided it.

use lexassoc_files::named_enum;
use schemars::JsonSchema;

use super::stories::Story;

named_enum! {
    /// What decided a story.
    #[derive(JsonSchema)]
    #[non_exhaustive]
    pub enum Rule {
        /// One ending's sign agrees with the context's, or only the other's disagrees.
        SentimentSign = "sentiment_sign",
        /// The endings have one sign, and this one's value is closer to the context's.
        SentimentCloser = "sentiment_closer",
        /// This ending has the larger cohesion sum.
        Cohesion = "cohesion",
        /// The trained scorer prefers this ending.
        Scorer = "scorer",
        /// Nothing told the endings apart, so a checksum of their text did.
        TieBreak = "tie_break",
        /// The sentiment rule does not apply, and the system has no other.
        Unanswered = "unanswered",
    }
}

impl Rule {
    /// The rule in a sentence.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::SentimentSign => "The sign of its sentiment agrees better with the context's.",
            Self::SentimentCloser => {
                "The endings' sentiments have one sign, and its own is closer to the context's."
            }
            Self::Cohesion => "Its words go more strongly with the context's.",
            Self::Scorer => "The trained scorer's features add up in its favour.",
            Self::TieBreak => {
                "None of this system's rules tells the endings apart, so the choice is arbitrary."
            }
            Self::Unanswered => "This system has no other rule.",
        }
    }
}

/// A system's answer to one story.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// The index of the ending chosen, if one is.
    pub ending: Option<usize>,
    /// What decided.
    pub rule: Rule,
}

/// The index of the larger, unless they differ by no more than rounding.
pub(super) fn larger([first, second]: [f64; 2]) -> Option<usize> {
    ((first - second).abs() > 1e-9).then_some(usize::from(second > first))
}

/// Chooses the ending with the higher score, by `rule`. A checksum of the endings breaks a tie.
pub fn by_score(story: &Story, scores: [f64; 2], rule: Rule) -> Decision {
    let [first, second] =
        story.endings.each_ref().map(|ending| (crc32fast::hash(ending.as_bytes()), ending));
    let (ending, rule) = larger(scores)
        .map_or((usize::from(second > first), Rule::TieBreak), |ending| (ending, rule));
    Decision { ending: Some(ending), rule }
}
