//! Why a story was decided as it was.

use schemars::JsonSchema;
use serde::Serialize;

use super::tools::Tools;
use super::{Decision, Method, Rule, SentenceSentiment, Solver, Story, Summary, sentiment};
use crate::{Contribution, Result};

const LISTED: usize = 5;

/// The evidence on one story.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The story's id.
    pub id: String,
    /// The ending chosen: 1, 2 or null.
    pub ending: Option<usize>,
    /// The right ending, if the file has it.
    pub answer: Option<usize>,
    /// What decided.
    pub rule: Rule,
    /// The four sentences of the context, then the two endings.
    pub sentences: [SentenceSentiment; 6],
    /// The sentiment of the context that the system uses.
    pub context_sentiment: f64,
    /// How each ending is tied to the context that the system uses.
    pub endings: [Link; 2],
    /// For a trained scorer, the features that weigh most. A positive weight favours ending 1.
    pub features: Vec<(String, f64)>,
    /// The first sentence, from 0, of the context that cohesion is with.
    #[serde(skip)]
    pub cohesion_from: usize,
}

impl Explanation {
    /// The choice, in words.
    pub fn verdict(&self) -> String {
        let judged = self.answer.map_or("", |answer| {
            if self.ending == Some(answer) { ", which is right" } else { ", which is wrong" }
        });
        let choice = self.ending.map(|ending| format!("ending {ending} by {}{judged}", self.rule));
        choice.unwrap_or("none: the sentiment rule does not apply".into())
    }

    /// A label, the text and the sentiment of each of its story's six sentences.
    pub fn rows<'a>(
        &'a self,
        story: &'a Story,
    ) -> impl Iterator<Item = (&'static str, &'a str, &'a SentenceSentiment)> {
        let labels = ["1", "2", "3", "4", "ending 1", "ending 2"];
        let texts = story.context.iter().chain(&story.endings);
        labels
            .into_iter()
            .zip(texts)
            .zip(&self.sentences)
            .map(|((label, text), sentence)| (label, &**text, sentence))
    }
}

impl SentenceSentiment {
    /// What its value comes from, in words.
    pub fn sources(&self) -> String {
        let words = self.words.iter().map(|w| {
            format!("{} {:+.2}{}", w.word, w.value, if w.flipped { " (negated)" } else { "" })
        });
        let twist = self.twist.map(|sign| format!("twist {}", if sign > 0 { "+" } else { "-" }));
        twist.into_iter().chain(words).collect::<Vec<_>>().join(", ")
    }
}

/// How an ending is tied to its context.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Link {
    /// The cohesion sum.
    pub cohesion: f64,
    /// The pairs that contribute most to it.
    pub pairs: Vec<Contribution>,
}

impl Solver<'_> {
    /// Decides one story, and shows the evidence.
    pub fn explain(&self, story: &Story) -> Result<Explanation> {
        let mut tools = Tools::new(self.model);
        let Decision { ending, rule } = self.decide(&mut tools, story)?;
        let (contexts, lexicon, features) = match self.method {
            Method::Rules(system, lexicon) => (system.contexts(), lexicon, Vec::new()),
            Method::Trained(scorer) => {
                ([None; 2], scorer.lexicon(), scorer.weigh(&mut tools, story, 2 * LISTED)?)
            }
        };
        let [sentiment_from, cohesion_from] = contexts.map(|from| from.unwrap_or(0));
        let sentences = tools.words(story).map(|words| SentenceSentiment::of(&words, lexicon));
        let context = story.context[cohesion_from..].join(" ");
        let [first, second] = story.endings.each_ref().map(|ending| -> Result<Link> {
            Ok(Link {
                cohesion: tools.texts.cohesion(&context, ending)?.sum,
                pairs: tools.texts.explain(&context, ending, LISTED)?,
            })
        });
        Ok(Explanation {
            id: story.id.clone(),
            ending: ending.map(|index| index + 1),
            answer: story.answer.map(|index| index + 1),
            rule,
            context_sentiment: sentiment::of_story(&sentences[sentiment_from..4]),
            sentences,
            endings: [first?, second?],
            features,
            cohesion_from,
        })
    }

    /// Decides each story and sums up. A trained scorer's summary has its ending-only control.
    pub fn run(&self, stories: &[Story]) -> Result<(Vec<Decision>, Summary)> {
        let Method::Trained(scorer) = self.method else {
            let decisions = self.solve(stories)?;
            let summary = Summary::new(self.name(), stories, &decisions);
            return Ok((decisions, summary));
        };
        let (decisions, control): (Vec<_>, Vec<_>) =
            Tools::map(self.model, stories, |tools, story| {
                scorer.decide_with_control(tools, story)
            })?
            .into_iter()
            .unzip();
        let summary = Summary::of_unseen(scorer.seen(), stories, &decisions, Some(&control));
        Ok((decisions, summary))
    }
}
