//! Training a scorer, and measuring it by nested cross-validation.

use hashbrown::{HashMap, HashSet};
use lexassoc_files::Monitor;
use lexassoc_model::Model;
use lexassoc_model::text::Tokeniser;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::background::Background;
use super::features::Extractor;
use super::fit::{Allowed, Dataset, Encoding};
use super::kinds::Kind;
use super::linear;
use super::meaning::Meaning;
use super::scorer::Scorer;
use crate::cloze::tools::Tools;
use crate::cloze::{Accuracy, Lexicon, Rule, SeenStories, Story, WholeStory, by_score};
use crate::{Error, Result};

/// The penalties tried, each by cross-validation within the training stories.
const COSTS: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
const INNER_FOLDS: usize = 4;
/// The penalty is chosen on at most so many stories. That takes sixteen fits, and more stories
/// could hardly choose better among four penalties.
const MAX_TUNING_STORIES: usize = 2_500;

const EVERYTHING: Allowed = |_| true;
const ENDING_ONLY: Allowed = |kind| kind != Kind::Context;
const NO_STYLE: Allowed = |kind| kind != Kind::Style;

/// How to train.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The folds of the cross-validation.
    pub folds: usize,
    /// Decides which stories go in which fold.
    pub seed: u64,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self { folds: 10, seed: 0 }
    }
}

/// How well a scorer does on stories that it was not trained on.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Training {
    /// The labelled stories.
    pub stories: usize,
    /// The unlabelled stories used.
    pub unlabelled: usize,
    /// Unlabelled stories left out for sharing their context with a labelled one.
    pub overlapping: usize,
    /// The folds of the cross-validation.
    pub folds: usize,
    /// The cross-validated accuracy.
    #[serde(flatten)]
    pub held_out: Accuracy,
    /// That of the same learner, shown no context.
    pub ending_only: Accuracy,
    /// That of the same learner, shown nothing of the ending's length or wording.
    pub without_style: Accuracy,
}

/// Trains a scorer on all of `labelled`, with what `unlabelled` teaches if there are any.
pub fn train(
    model: &Model,
    labelled: &[Story],
    unlabelled: &[WholeStory],
    lexicon: Lexicon,
    options: &TrainOptions,
    monitor: &Monitor,
) -> Result<(Scorer, Training)> {
    let answers: Option<Vec<_>> = labelled.iter().map(|story| story.answer).collect();
    let answers = answers.ok_or_else(|| {
        Error::Invalid("training needs answers. Add the column AnswerRightEnding".into())
    })?;
    let tokeniser = Tokeniser::of_first_rules();
    let key = |context: &[String]| tokeniser.words(&context.join(" "));
    // Stories with one context go in one fold.
    let mut contexts = HashMap::new();
    let mut group = |story: &Story| {
        let next = contexts.len();
        *contexts.entry(key(&story.context)).or_insert(next)
    };
    let groups: Vec<_> = labelled.iter().map(&mut group).collect();
    if options.folds < 2 || contexts.len() < options.folds {
        let (folds, found) = (options.folds, contexts.len());
        return Err(Error::Invalid(format!(
            "cannot cut {found} different stories into {folds} folds. Add stories, or set `folds` from 2 to {found}"
        )));
    }
    let mut places: Vec<_> = (0..contexts.len()).collect();
    fastrand::Rng::with_seed(options.seed).shuffle(&mut places);

    // An unlabelled copy of a labelled story would give its right ending away.
    let contexts: HashSet<_> = contexts.into_keys().collect();
    let kept: Vec<_> =
        unlabelled.par_iter().filter(|story| !contexts.contains(&key(&story[..4]))).collect();
    let meaning = Meaning::learn(model, &kept, &lexicon)?;
    let fullest = meaning.as_ref().map_or(&lexicon, |meaning| &meaning.lexicon);
    let background = (!kept.is_empty()).then(|| Background::learn(&kept, fullest));
    let extractor = Extractor { lexicon, background, meaning };
    let mut endings = Tools::map(model, labelled, |tools, story| extractor.extract(tools, story))?;
    endings.iter_mut().zip(&answers).for_each(|(pair, &answer)| pair.swap(0, answer));

    let data = Dataset::new(extractor.names(), &endings);
    let trainer = Trainer { data, places: groups.iter().map(|&group| places[group]).collect() };
    let all: Vec<_> = (0..labelled.len()).collect();
    let accuracy = |allowed| {
        let right_in_fold = |fold| {
            monitor.check()?;
            let (held, rest): (Vec<_>, Vec<_>) =
                all.iter().partition(|&&story| trainer.places[story] % options.folds == fold);
            let (weights, encoding) = trainer.tuned(&rest, allowed, options.folds);
            let is_right = |(example, story): (linear::Example, usize)| {
                let mut scores = [0.0; 2];
                scores[answers[story]] = linear::predict(&weights, &example);
                by_score(&labelled[story], scores, Rule::Scorer).ending == Some(answers[story])
            };
            let examples = trainer.data.examples(&held, &encoding).into_iter();
            Ok(examples.zip(held).map(is_right).filter(|&right| right).count())
        };
        let right: Result<usize> = (0..options.folds).into_par_iter().map(right_in_fold).sum();
        right.map(|right| Accuracy::new(Some(right), labelled.len()))
    };
    let training = Training {
        stories: labelled.len(),
        unlabelled: kept.len(),
        overlapping: unlabelled.len() - kept.len(),
        folds: options.folds,
        held_out: accuracy(EVERYTHING)?,
        ending_only: accuracy(ENDING_ONLY)?,
        without_style: accuracy(NO_STYLE)?,
    };
    let weights = |allowed| {
        let (weights, encoding) = trainer.tuned(&all, allowed, options.folds);
        trainer.data.named(&weights, &encoding)
    };
    let (weights, ending_only) = rayon::join(|| weights(EVERYTHING), || weights(ENDING_ONLY));
    monitor.check()?;
    let seen =
        labelled.iter().map(|story| &story.context[..]).chain(kept.iter().map(|story| &story[..4]));
    Ok((Scorer::new(model, weights, ending_only, extractor, SeenStories::new(seen)), training))
}

struct Trainer<'a> {
    data: Dataset<'a>,
    /// By story, the place of its context in a shuffled order.
    places: Vec<usize>,
}

impl Trainer<'_> {
    /// Fits `stories` with the cost that does best on their own held-out folds.
    fn tuned(
        &self,
        stories: &[usize],
        allowed: Allowed,
        outer_folds: usize,
    ) -> (Vec<f64>, Encoding) {
        let mut places: Vec<_> = stories.iter().map(|&story| self.places[story]).collect();
        places.sort_unstable();
        let end = places.get(MAX_TUNING_STORIES).map_or(usize::MAX, |place| place + 1);
        let mut right = [0; COSTS.len()];
        for fold in 0..INNER_FOLDS {
            let (held, rest): (Vec<_>, Vec<_>) = stories
                .iter()
                .filter(|&&story| self.places[story] < end)
                .partition(|&&story| self.places[story] / outer_folds % INNER_FOLDS == fold);
            let encoding = self.data.encoding(&rest, allowed);
            let [held, rest] = [held, rest].map(|stories| self.data.examples(&stories, &encoding));
            for (right, cost) in right.iter_mut().zip(COSTS) {
                let weights = self.data.fit(&rest, cost);
                *right +=
                    held.iter().filter(|example| linear::predict(&weights, example) > 0.0).count();
            }
        }
        let best = (0..COSTS.len()).rev().max_by_key(|&index| right[index]).unwrap_or(0);
        let encoding = self.data.encoding(stories, allowed);
        (self.data.fit(&self.data.examples(stories, &encoding), COSTS[best]), encoding)
    }
}
