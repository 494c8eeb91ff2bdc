//! The parts of the full model other than its encoder. Each turns a story into a row of numbers.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use hashbrown::HashMap;
use lexassoc::cloze::{Lexicon, SentimentReader, story_sentiment};
use lexassoc::files::named_enum;
use lexassoc::stats::mean;
use lexassoc::{Model, TextScorer};
use schemars::JsonSchema;

use crate::commonsense::{Commonsense, Embedder};
use crate::emotions::Emotions;
use crate::nn::{Tensors, dot, matrix};
use crate::pretrained::LongStories;
use crate::progress::Progress;
use crate::stories::Story;

named_enum! {
    /// A part of the full model.
    #[derive(JsonSchema, PartialOrd, Ord, Hash)]
    pub enum Part {
        /// The fine-tuned BERT or RoBERTa.
        Encoder = "encoder",
        /// The emotions of each sentence.
        Emotions = "emotions",
        /// What each sentence causes and requires.
        Commonsense = "commonsense",
        /// Lexical cohesion, from an association model.
        Cohesion = "cohesion",
        /// The sentiment of each sentence.
        Sentiment = "sentiment",
    }
}

impl Part {
    /// The name of a model with these parts.
    pub fn joined(parts: &[Self]) -> String {
        Vec::from_iter(parts.iter().map(|part| part.name())).join(" + ")
    }
}

/// Among the features, whether the emotions were read from only the end of a story.
pub(super) const CUT: &str = "cut";

/// Among so many stories, some inference has a vector unless the vectors are of the wrong words.
const COVERED_STORIES: usize = 10;

/// What the parts that are switched on need.
#[derive(Debug, Default)]
pub struct Sources {
    pub emotions: Option<Emotions>,
    pub commonsense: Option<(Commonsense, Embedder)>,
    pub cohesion: Option<Model>,
    pub sentiment: Option<Lexicon>,
}

impl Sources {
    pub fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        let Self { emotions, commonsense, cohesion, sentiment } = self;
        let present =
            [emotions.is_some(), commonsense.is_some(), cohesion.is_some(), sentiment.is_some()];
        Part::ALL[1..].iter().zip(present).filter_map(|(&part, present)| present.then_some(part))
    }

    /// A matrix for each part, by its name, with a row for each story.
    pub fn features(
        &self,
        stories: &[Story],
        long: LongStories,
        progress: Progress,
    ) -> Result<Tensors> {
        let (mut features, mut cut) = (Tensors::new(), vec![0; stories.len()]);
        let mut add = |part: Part, rows: Vec<Vec<f32>>| -> Result<Option<Tensor>> {
            Ok(features.insert(part.name().into(), matrix(rows.concat(), stories.len())?))
        };
        if let Some(emotions) = &self.emotions {
            let felt = emotions.of(stories, long, progress)?;
            cut = felt.iter().map(|&(_, cut)| u8::from(cut)).collect();
            add(
                Part::Emotions,
                felt.iter().map(|(sentences, _)| of_emotions(sentences)).collect(),
            )?;
        }
        if let Some((model, embedder)) = &self.commonsense {
            add(Part::Commonsense, of_commonsense(model, embedder, stories, progress)?)?;
        }
        if let Some(model) = &self.cohesion {
            let mut scorer = TextScorer::new(model);
            let rows = stories.iter().map(|story| of_cohesion(&mut scorer, story));
            add(Part::Cohesion, rows.collect::<Result<_>>()?)?;
        }
        if let Some(lexicon) = &self.sentiment {
            let mut reader = SentimentReader::default();
            let rows = stories.iter().map(|story| of_sentiment(&mut reader, lexicon, story));
            add(Part::Sentiment, rows.collect())?;
        }
        features.insert(CUT.into(), Tensor::new(cut, &Device::Cpu)?);
        Ok(features)
    }
}

/// The mean of some vectors; zeros if there are none.
fn centroid(vectors: &[impl AsRef<[f32]>], width: usize) -> Vec<f32> {
    let mut sum = vec![0.0; width];
    for vector in vectors {
        sum.iter_mut().zip(vector.as_ref()).for_each(|(sum, x)| *sum += x / vectors.len() as f32);
    }
    sum
}

/// The context's mean, the ending's, and how each emotion agrees between the two.
fn of_emotions(sentences: &[[f64; 8]]) -> Vec<f32> {
    let mut centred: Vec<_> = sentences.iter().map(|p| p.map(|p| p as f32 - 0.5)).collect();
    let ending = centred.pop().unwrap_or_default();
    let (context, last) = (centroid(&centred, 8), centred.pop().unwrap_or_default());
    let agreement = |with: &[f32]| Vec::from_iter(with.iter().zip(ending).map(|(a, b)| a * b));
    [agreement(&context), agreement(&last), context, ending.into()].concat()
}

/// For each relation, the centroid of the context's tails and that of the ending's. Then the cosine
/// of each of the former with each of the latter.
fn of_commonsense(
    model: &Commonsense,
    embedder: &Embedder,
    stories: &[Story],
    progress: Progress,
) -> Result<Vec<Vec<f32>>> {
    let sentences =
        Vec::from_iter(stories.iter().flat_map(|story| &story.sentences).map(String::as_str));
    let inferred = model.infer(&sentences, progress)?;
    let tails = inferred.iter().flat_map(|(_, tails)| tails).flatten().map(String::as_str);
    let tails = Vec::from_iter(tails.collect::<BTreeSet<_>>());
    let vectors: HashMap<_, _> = tails.iter().copied().zip(embedder.embed(&tails)?).collect();
    ensure!(
        tails.is_empty()
            || vectors.values().flatten().any(|&value| value != 0.0)
            || stories.len() < COVERED_STORIES,
        "the word vectors have no word of any inference, such as {:?}. Are they of English words in lower case?",
        tails[0]
    );
    let inferred: HashMap<_, _> = sentences.into_iter().zip(&inferred).collect();

    let of_sentences = |sentences: &[String]| {
        [0, 1].map(|relation| {
            let tails = sentences.iter().flat_map(|sentence| &inferred[&**sentence].1[relation]);
            centroid(&Vec::from_iter(tails.map(|tail| &vectors[&**tail])), embedder.width())
        })
    };
    let cosine = |a: &[f32], b: &[f32]| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-12);
    let of_story = |story: &Story| {
        let (context, ending) = story.sentences.split_at(story.sentences.len() - 1);
        let (context, ending) = (of_sentences(context), of_sentences(ending));
        let cosines = context.iter().flat_map(|a| ending.iter().map(|b| cosine(a, b))).collect();
        [context.concat(), ending.concat(), cosines].concat()
    };
    Ok(stories.iter().map(of_story).collect())
}

/// The ending with its context and with the sentence before it; then the mean and the least of the
/// links between neighbouring sentences.
fn of_cohesion(scorer: &mut TextScorer, story: &Story) -> Result<Vec<f32>> {
    let link = |found: lexassoc::Cohesion| [found.mean.unwrap_or(0.0), found.sum.ln_1p()];
    let whole = link(scorer.cohesion(&story.context(), story.ending())?);
    let links =
        story.sentences.windows(2).map(|pair| Ok(link(scorer.cohesion(&pair[0], &pair[1])?)));
    let links = links.collect::<Result<Vec<_>>>()?;
    let means = || links.iter().map(|link| link[0]);
    let chain = [mean(means()), means().reduce(f64::min)].map(Option::unwrap_or_default);
    let last = links.last().copied().unwrap_or_default();
    Ok([whole, last, chain].concat().into_iter().map(|value| value as f32).collect())
}

/// The ending's value. Then, for the context and for its last sentence: the value, whether its sign
/// is the ending's, and how far it is from the ending's.
fn of_sentiment(reader: &mut SentimentReader, lexicon: &Lexicon, story: &Story) -> Vec<f32> {
    let mut read: Vec<_> = story.sentences.iter().map(|s| reader.sentiment(s, lexicon)).collect();
    let ending = read.pop().map_or(0.0, |ending| ending.value);
    let beside = |value: f64| {
        let sign = (value * ending).partial_cmp(&0.0).map_or(0.0, |order| f64::from(order as i8));
        [value.tanh(), sign, (value.tanh() - ending.tanh()).abs()]
    };
    let before = [story_sentiment(&read), read.last().map_or(0.0, |last| last.value)];
    let all = [ending.tanh()].into_iter().chain(before.into_iter().flat_map(beside));
    all.map(|value| value as f32).collect()
}
