//! Choosing an ending. No rule looks at which ending comes first.

use std::cmp::Ordering;

use lexassoc_files::named_enum;
use lexassoc_model::Model;

use super::decision::{Decision, Rule, by_score, larger};
use super::sentiment;
use super::tools::Tools;
use super::{Lexicon, Scorer, SentenceSentiment, Story};
use crate::Result;

named_enum! {
    /// A system of Flor and Somasundaran. "Full" takes sentences 1 to 4 as the context, and "last"
    /// only sentence 4.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum System {
        /// The ending whose sentiment agrees with the context's, where that rule applies.
        SentimentFull = "sentiment-full",
        /// The same, with the last sentence.
        SentimentLast = "sentiment-last",
        /// The ending with the larger cohesion sum.
        CohesionFull = "cohesion-full",
        /// The same, with the last sentence.
        CohesionLast = "cohesion-last",
        /// `SentimentFull`, and `CohesionFull` where that does not apply.
        CombinedFull = "combined-full",
        /// `SentimentFull`, and `CohesionLast` where that does not apply.
        #[default]
        CombinedLast = "combined-last",
    }
}

impl System {
    /// The first sentence of the context for sentiment and for cohesion, if they are used.
    pub(super) fn contexts(self) -> [Option<usize>; 2] {
        let (full, last) = (Some(0), Some(3));
        match self {
            Self::SentimentFull => [full, None],
            Self::SentimentLast => [last, None],
            Self::CohesionFull => [None, full],
            Self::CohesionLast => [None, last],
            Self::CombinedFull => [full, full],
            Self::CombinedLast => [full, last],
        }
    }
}

/// A way to choose endings.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Method<'a> {
    /// One of the paper's systems.
    Rules(System, &'a Lexicon),
    /// A trained scorer.
    Trained(&'a Scorer),
}

/// A method together with its model.
#[derive(Debug, Clone, Copy)]
pub struct Solver<'a> {
    pub(super) model: &'a Model,
    pub(super) method: Method<'a>,
}

impl<'a> Solver<'a> {
    /// Fails if `method` is a scorer that was trained with another model.
    pub fn new(model: &'a Model, method: Method<'a>) -> Result<Self> {
        if let Method::Trained(scorer) = method {
            scorer.check_model(model)?;
        }
        Ok(Self { model, method })
    }

    /// The system's name, or "trained".
    pub fn name(&self) -> &'static str {
        match self.method {
            Method::Rules(system, _) => system.name(),
            Method::Trained(_) => "trained",
        }
    }

    /// Decides each story, on all cores.
    pub fn solve(&self, stories: &[Story]) -> Result<Vec<Decision>> {
        Tools::map(self.model, stories, |tools, story| self.decide(tools, story))
    }

    pub(super) fn decide(&self, tools: &mut Tools, story: &Story) -> Result<Decision> {
        let (system, lexicon) = match self.method {
            Method::Rules(system, lexicon) => (system, lexicon),
            Method::Trained(scorer) => {
                return Ok(by_score(story, scorer.score(tools, story)?, Rule::Scorer));
            }
        };
        let [sentiment_from, cohesion_from] = system.contexts();
        if let Some(from) = sentiment_from {
            let sentences = tools.words(story).map(|words| SentenceSentiment::of(&words, lexicon));
            let endings = [sentences[4].value, sentences[5].value];
            if let Some(decision) = by_sentiment(sentiment::of_story(&sentences[from..4]), endings)
            {
                return Ok(decision);
            }
        }
        let Some(from) = cohesion_from else {
            return Ok(Decision { ending: None, rule: Rule::Unanswered });
        };
        Ok(by_score(
            story,
            tools.cohesion(story, from)?.map(|cohesion| cohesion.sum),
            Rule::Cohesion,
        ))
    }
}

pub(super) fn by_sentiment(context: f64, endings: [f64; 2]) -> Option<Decision> {
    let sign = |value: f64| value.partial_cmp(&0.0).unwrap_or(Ordering::Equal) as i8;
    // A neutral ending ranks between one that agrees and one that disagrees.
    let agreement = endings.map(|ending| f64::from(sign(ending) * sign(context)));
    let by_sign = larger(agreement).map(|ending| (ending, Rule::SentimentSign));
    let closer = || {
        larger(endings.map(|ending| -(ending - context).abs()))
            .map(|ending| (ending, Rule::SentimentCloser))
    };
    by_sign
        .or_else(closer)
        .filter(|_| context != 0.0)
        .map(|(ending, rule)| Decision { ending: Some(ending), rule })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentiment_rule() {
        for (context, endings, expected) in [
            (1.0, [-0.1, 5.0], Some((1, Rule::SentimentSign))),
            (-1.0, [0.0, -3.0], Some((1, Rule::SentimentSign))),
            (-1.0, [0.0, 0.5], Some((0, Rule::SentimentSign))),
            (1.0, [0.8, 2.0], Some((0, Rule::SentimentCloser))),
            (1.0, [-0.8, -0.2], Some((1, Rule::SentimentCloser))),
            (1.0, [0.5, 1.5], None),
            (1.0, [0.0, 0.0], None),
            (0.0, [1.0, -0.5], None),
        ] {
            let decide =
                |endings| by_sentiment(context, endings).map(|d| (d.ending.unwrap(), d.rule));
            assert_eq!(decide(endings), expected);
            assert_eq!(
                decide([endings[1], endings[0]]),
                expected.map(|(ending, rule)| (1 - ending, rule))
            );
        }
    }
}
