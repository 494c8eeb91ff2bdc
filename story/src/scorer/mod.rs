//! The metric: the probability that a story is coherent.

mod evaluate;
mod network;
mod parts;
mod train;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use evaluate::{Evaluation, Figures};
use lexassoc::Model;
use lexassoc::cloze::{Lexicon, SeenStories};
pub use parts::{Part, Sources};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use train::{ScorerTraining, Training};

use self::network::{Inputs, Network};
use crate::commonsense::{Commonsense, Embedder};
use crate::emotions::Emotions;
use crate::folder::{Files, Folder, Kind};
use crate::nn::{self, Tensors, Weights};
use crate::pretrained::{LongStories, Pretrained, WEIGHTS, report_cut};
use crate::progress::Progress;
use crate::stories::Story;

const SETTINGS: &str = "scorer.json";
const CONTROL: &str = "ending-only.safetensors";
const SEEN: &str = "seen.json";
const EMOTIONS_PREFIX: &str = "emotions.";
const COMMONSENSE_PREFIX: &str = "commonsense.";

#[derive(Debug, Serialize, Deserialize)]
struct Settings {
    parts: Vec<Part>,
    /// The association model's path and checksum. It is the one thing too large to copy.
    model: Option<(PathBuf, String)>,
    lexicon: Option<Lexicon>,
}

/// All that turns stories into a network's inputs.
#[derive(Debug, Default)]
pub struct Readers {
    pub encoder: Option<Pretrained>,
    pub sources: Sources,
}

impl Readers {
    fn parts(&self) -> Vec<Part> {
        self.encoder.iter().map(|_| Part::Encoder).chain(self.sources.parts()).collect()
    }

    /// The inputs without their features. This is quick, and finds any story that is too long.
    fn encode(&self, stories: &[Story], long: LongStories) -> Result<Inputs> {
        let each = self.encoder.as_ref().map(|encoder| {
            stories.par_iter().map(|story| story.encode(encoder, long)).collect::<Vec<_>>()
        });
        Ok(Inputs {
            texts: each.into_iter().flatten().collect::<Result<_>>()?,
            features: [].into(),
        })
    }

    /// A scorer's folder, but for its control.
    fn files(&self, weights: &Tensors) -> Result<Files> {
        let Sources { emotions, commonsense, cohesion, sentiment } = &self.sources;
        let mut files = match &self.encoder {
            Some(encoder) => encoder.files(weights, "")?,
            None => [(WEIGHTS.into(), nn::encode(weights)?)].into(),
        };
        if let Some(Emotions { model, .. }) = emotions {
            files.extend(model.files(&model.tensors, EMOTIONS_PREFIX)?);
        }
        if let Some((Commonsense { model, .. }, embedder)) = commonsense {
            files.extend(model.files(&model.tensors, COMMONSENSE_PREFIX)?);
            files.extend(embedder.files()?);
        }
        let record = |model: &Model| {
            anyhow::Ok((model.path().canonicalize()?, model.manifest().identity().to_owned()))
        };
        let model = cohesion.as_ref().map(record).transpose()?;
        let settings = Settings { parts: self.parts(), model, lexicon: sentiment.clone() };
        files.insert(SETTINGS.into(), serde_json::to_vec(&settings)?);
        Ok(files)
    }
}

/// A trained scorer.
#[derive(Debug)]
pub struct StoryScorer {
    folder: Folder,
    readers: Readers,
    weights: Tensors,
    long: LongStories,
    progress: Progress,
}

/// A story's log odds of being coherent.
#[derive(Debug, Clone, Copy)]
pub struct Score {
    pub logit: f32,
    /// Whether an encoder read only its end.
    pub cut: bool,
}

impl StoryScorer {
    /// `model` is where its association model is, if that has moved.
    pub fn open(
        path: &Path,
        model: Option<&Path>,
        long: LongStories,
        progress: Progress,
    ) -> Result<Self> {
        let folder = Folder::open(path, Kind::Scorer)?;
        let settings: Settings = serde_json::from_slice(&folder.read(SETTINGS)?)?;
        let has = |part| settings.parts.contains(&part);
        let association = |(recorded, checksum): &(PathBuf, String)| {
            let model = Model::open(model.unwrap_or(recorded))
                .context("the scorer needs its association model. Name it with --model")?;
            ensure!(
                model.manifest().identity() == checksum,
                "the scorer was trained with another model than {}, whose checksum was {checksum}. \
                 Name that one with --model, or train again",
                model.path().display()
            );
            Ok(model)
        };
        let commonsense = || {
            anyhow::Ok((Commonsense::open(&folder, COMMONSENSE_PREFIX)?, Embedder::open(&folder)?))
        };
        let sources = Sources {
            cohesion: settings.model.as_ref().map(association).transpose()?,
            emotions: has(Part::Emotions)
                .then(|| Emotions::open(&folder, EMOTIONS_PREFIX))
                .transpose()?,
            commonsense: has(Part::Commonsense).then(commonsense).transpose()?,
            sentiment: settings.lexicon.clone(),
        };
        let encoder = has(Part::Encoder).then(|| Pretrained::open(&folder, "")).transpose()?;
        let weights = match &encoder {
            Some(encoder) => encoder.tensors.clone(),
            None => nn::decode(&folder.read(WEIGHTS)?)?,
        };
        Ok(Self { folder, readers: Readers { encoder, sources }, weights, long, progress })
    }

    /// All that it reads.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.paths().chain(self.readers.sources.cohesion.iter().flat_map(Model::files))
    }

    /// The stories that it was trained on. A scorer of format version 1 remembers none.
    pub fn seen(&self) -> Result<SeenStories> {
        let read = || anyhow::Ok(serde_json::from_slice(&self.folder.read(SEEN)?)?);
        Ok(self.folder.has(SEEN).then(read).transpose()?.unwrap_or_default())
    }

    /// A story that is scored in windows has the mean of their log odds.
    pub fn score(&self, stories: &[Story]) -> Result<Vec<Score>> {
        let emotions = self.readers.sources.emotions.as_ref().map(|emotions| &emotions.model);
        let Some(encoder) = self
            .readers
            .encoder
            .as_ref()
            .or(emotions)
            .filter(|_| self.long == LongStories::Windows)
        else {
            return self.score_with(&self.weights, stories);
        };
        let windows: Vec<_> = stories.par_iter().map(|story| story.windows(encoder)).collect();
        let mut scores = self.score_with(&self.weights, &windows.concat())?.into_iter();
        let mean = |windows: &Vec<Story>| {
            let sum: f32 = scores.by_ref().take(windows.len()).map(|score| score.logit).sum();
            Score { logit: sum / windows.len() as f32, cut: false }
        };
        Ok(windows.iter().map(mean).collect())
    }

    /// The index of the sentence without which a story scores best, and that score, if it is above
    /// the story's `own`.
    pub fn worst_sentence(&self, story: &Story, own: Score) -> Result<Option<(usize, Score)>> {
        let all = &story.sentences;
        // Its later copies go too. Otherwise a sentence that is said three times would escape.
        let without = |index: usize| {
            let later = all[index + 1..].iter().filter(|&later| index == 0 || *later != all[index]);
            story.retold(&Vec::from_iter(all[..index].iter().chain(later).cloned()))
        };
        let shorter: Vec<_> = (0..all.len()).filter(|_| all.len() > 1).map(without).collect();
        let best = self
            .score(&shorter)?
            .into_iter()
            .enumerate()
            .max_by(|a, b| a.1.logit.total_cmp(&b.1.logit));
        Ok(best.filter(|(_, score)| score.logit > own.logit))
    }

    /// The scores of the ending-only control, if one was trained.
    pub fn score_endings(&self, stories: &[Story]) -> Result<Option<Vec<Score>>> {
        let endings: Vec<_> = stories.iter().map(Story::ending_only).collect();
        let score = || self.score_with(&nn::decode(&self.folder.read(CONTROL)?)?, &endings);
        self.folder.has(CONTROL).then(score).transpose()
    }

    fn score_with(&self, weights: &Tensors, stories: &[Story]) -> Result<Vec<Score>> {
        /// The stories whose features are in memory at once.
        const BLOCK: usize = 16_384;
        // Rounding depends on a story's neighbours in a batch. Scoring the distinct stories in a
        // fixed order gives equal stories equal scores, and a shuffled file the same ones.
        let mut first_told = BTreeMap::new();
        stories.iter().for_each(|story| _ = first_told.entry(&story.sentences).or_insert(story));
        let distinct: Vec<_> = first_told.into_values().cloned().collect();
        let Readers { encoder, sources } = &self.readers;
        let blocks = distinct.chunks(BLOCK).map(|block| self.readers.encode(block, self.long));
        let mut scores = Vec::new();
        for (inputs, block) in
            blocks.collect::<Result<Vec<_>>>()?.into_iter().zip(distinct.chunks(BLOCK))
        {
            let inputs =
                Inputs { features: sources.features(block, self.long, self.progress)?, ..inputs };
            let mut weights = Weights::frozen(weights);
            let network =
                Network::new(&self.readers.parts(), encoder.as_ref(), &inputs, &mut weights)?;
            let logits =
                network.predict(&inputs, &Vec::from_iter(0..block.len()), self.progress)?;
            let cut = inputs.cut(block.len())?;
            scores.extend(
                logits.into_iter().enumerate().map(|(i, logit)| Score { logit, cut: cut[i] }),
            );
        }
        let place =
            |story: &Story| distinct.partition_point(|other| other.sentences < story.sentences);
        let scores: Vec<_> = stories.iter().map(|story| scores[place(story)]).collect();
        report_cut(scores.iter().filter(|score| score.cut).count());
        Ok(scores)
    }
}
