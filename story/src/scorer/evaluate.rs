//! How scores agree with labels and ratings.

use std::collections::BTreeMap;

use lexassoc::cloze::Accuracy;
use lexassoc::stats::{pearson, spearman};
use schemars::JsonSchema;
use serde::Serialize;

use crate::nn::sigmoid;
use crate::stats::correlation_interval;
use crate::stories::{Story, rivals};

/// How a scorer did on some stories.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Evaluation {
    /// The number of stories that count.
    pub stories: usize,
    /// Those that are left out, because the scorer was trained on them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trained_on: Option<usize>,
    /// The pairs of a coherent and an incoherent version of one story.
    pub pairs: usize,
    #[serde(flatten)]
    pub figures: Figures,
    /// The same learner, shown only each story's last sentence; null if it was not trained.
    pub ending_only: Option<Figures>,
}

/// Each is null where the stories lack the labels or ratings for it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Figures {
    /// Of calling each story on its own coherent or not.
    #[serde(flatten)]
    pub single: Accuracy,
    /// F1 for the coherent stories.
    pub f1_coherent: Option<f64>,
    /// F1 for the others.
    pub f1_incoherent: Option<f64>,
    /// Of choosing the coherent one of a pair. A tie is wrong.
    pub choice: Accuracy,
    /// The accuracy on single stories for each kind of bad story, together with their originals.
    pub kinds: BTreeMap<String, Accuracy>,
    /// Pearson's correlation of the probabilities with the ratings.
    pub pearson: Option<f64>,
    /// Its 95% interval.
    pub pearson_interval: Option<[f64; 2]>,
    /// The same for the log odds, which do not crowd at 0 and 1.
    pub pearson_of_log_odds: Option<f64>,
    /// Its 95% interval.
    pub pearson_of_log_odds_interval: Option<[f64; 2]>,
    /// Spearman's.
    pub spearman: Option<f64>,
}

impl Evaluation {
    pub fn new(stories: &[Story], logits: &[f32], ending_only: Option<&[f32]>) -> Self {
        let pairs = rivals(stories, 0..stories.len());
        let figures = |logits| Figures::new(stories, &pairs, logits);
        let (figures, ending_only) = (figures(logits), ending_only.map(figures));
        Self { stories: stories.len(), trained_on: None, pairs: pairs.len(), figures, ending_only }
    }
}

impl Figures {
    fn new(stories: &[Story], pairs: &[[usize; 2]], logits: &[f32]) -> Self {
        let is_right = |i: usize| stories[i].coherent.map(|truth| truth == (logits[i] > 0.0));
        let accuracy = |cases: Vec<bool>| {
            Accuracy::new(Some(cases.iter().filter(|&&right| right).count()), cases.len())
        };
        let count = |test: &dyn Fn(usize) -> bool| (0..stories.len()).filter(|&i| test(i)).count();
        let f1 = |class| {
            let hits = count(&|i| stories[i].coherent == Some(class) && is_right(i) == Some(true));
            let errors = count(&|i| is_right(i) == Some(false));
            (hits + errors > 0).then(|| 2.0 * hits as f64 / (2 * hits + errors) as f64)
        };
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for &[good, bad] in pairs {
            if let Some(kind) = &stories[bad].kind {
                kinds
                    .entry(kind.clone())
                    .or_default()
                    .extend([good, bad].into_iter().flat_map(is_right));
            }
        }
        let rated = stories.iter().zip(logits).filter_map(|(s, &logit)| Some((logit, s.rating?)));
        let (rated, ratings): (Vec<_>, Vec<_>) = rated.unzip();
        let [scores, log_odds] =
            [sigmoid, f64::from].map(|scale| Vec::from_iter(rated.iter().copied().map(scale)));
        let [pearson, pearson_of_log_odds] =
            [&scores, &log_odds].map(|scores| pearson(scores, &ratings));
        let interval = |r: Option<f64>| correlation_interval(r?, ratings.len());
        Self {
            single: accuracy((0..stories.len()).filter_map(is_right).collect()),
            f1_coherent: f1(true),
            f1_incoherent: f1(false),
            choice: accuracy(pairs.iter().map(|&[good, bad]| logits[good] > logits[bad]).collect()),
            kinds: kinds.into_iter().map(|(kind, cases)| (kind, accuracy(cases))).collect(),
            pearson,
            pearson_interval: interval(pearson),
            pearson_of_log_odds,
            pearson_of_log_odds_interval: interval(pearson_of_log_odds),
            spearman: spearman(&scores, &ratings),
        }
    }
}
