//! What came of a run over many stories.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, Rule, SeenStories, Story};
use crate::{Result, stats};
use lexassoc_files::Saved;

/// A share of right answers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Accuracy {
    /// Null without answers to compare with.
    pub accuracy: Option<f64>,
    /// Its 95% Wilson interval.
    pub interval: Option<[f64; 2]>,
}

impl Accuracy {
    /// `correct` is `None` if the answers are not known.
    pub fn new(correct: Option<usize>, trials: usize) -> Self {
        let correct = correct.filter(|_| trials > 0);
        Self {
            accuracy: correct.map(|k| k as f64 / trials as f64),
            interval: correct.and_then(|k| stats::interval_95(k, trials)),
        }
    }
}

/// How a system did on some stories.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The system, or "trained".
    pub system: &'static str,
    /// The number of stories that count.
    pub stories: usize,
    /// Those that are left out, because the scorer was trained on them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trained_on: Option<usize>,
    /// Those for which it chose an ending.
    pub answered: usize,
    /// Those that it got right; null without answers.
    pub correct: Option<usize>,
    /// Over the stories answered.
    #[serde(flatten)]
    pub of_answered: Accuracy,
    /// Over all stories, the unanswered counting as wrong.
    pub accuracy_of_all: Option<f64>,
    /// The stories that only the last tie-break decided.
    pub tie_breaks: usize,
    /// For a trained scorer: how its ending-only control does on the same stories.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending_only: Option<Accuracy>,
}

impl Summary {
    /// Sums up one decision for each story.
    pub fn new(system: &'static str, stories: &[Story], decisions: &[Decision]) -> Self {
        let right = |(story, decision): (&Story, &Decision)| {
            Some(usize::from(decision.ending == Some(story.answer?)))
        };
        let correct = stories.iter().zip(decisions).map(right).sum();
        let answered = decisions.iter().filter(|decision| decision.ending.is_some()).count();
        Self {
            system,
            stories: stories.len(),
            answered,
            correct,
            of_answered: Accuracy::new(correct, answered),
            accuracy_of_all: Accuracy::new(correct, stories.len()).accuracy,
            tie_breaks: decisions.iter().filter(|decision| decision.rule == Rule::TieBreak).count(),
            ending_only: None,
            trained_on: None,
        }
    }

    /// The same for a trained scorer and perhaps its `control`, without the stories that it has `seen`.
    pub fn of_unseen(
        seen: &SeenStories,
        stories: &[Story],
        decisions: &[Decision],
        control: Option<&[Decision]>,
    ) -> Self {
        fn kept<T: Clone>(items: &[T], are_new: &[bool]) -> Vec<T> {
            items
                .iter()
                .zip(are_new)
                .filter(|&(_, &is_new)| is_new)
                .map(|(item, _)| item.clone())
                .collect()
        }
        let are_new = seen.are_new(stories.iter().map(|story| &story.context[..]));
        let unseen = kept(stories, &are_new);
        let sum_up = |decisions| Self::new("trained", &unseen, &kept(decisions, &are_new));
        Self {
            ending_only: control.map(|control| sum_up(control).of_answered),
            trained_on: Some(stories.len() - unseen.len()).filter(|&count| count > 0),
            ..sum_up(decisions)
        }
    }
}

/// Writes each story's id, the ending chosen (1, 2 or nothing) and the rule that decided, to a file
/// from [`Saved::create_table`].
pub fn write_predictions(stories: &[Story], decisions: &[Decision], file: Saved) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "PascalCase")]
    struct Prediction<'a> {
        input_storyid: &'a str,
        answer_right_ending: Option<usize>,
        decided_by: Rule,
    }
    let predictions = stories.iter().zip(decisions).map(|(story, decision)| Prediction {
        input_storyid: &story.id,
        answer_right_ending: decision.ending.map(|index| index + 1),
        decided_by: decision.rule,
    });
    Ok(file.table(predictions)?)
}
