//! Plutchik's eight emotions in each sentence of a story.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use candle_core::Tensor;
use fastrand::Rng;
use lexassoc::files::TextFile;
use lexassoc::files::table::{Column, Row};
use schemars::JsonSchema;
use serde::Serialize;

use crate::folder::{Folder, Kind};
use crate::nn::{Linear, Weights, binary_cross_entropy, passes, sigmoid};
use crate::pretrained::{Encoded, Encoder, LongStories, Pretrained, report_cut};
use crate::progress::Progress;
use crate::run::{Course, Output, Run, Schedule};
use crate::stats::auc;
use crate::stories::{Origin, Story, tidy, truth};

pub const NAMES: [&str; 8] =
    ["joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation"];

/// A sentence is read after this many of those before it, the most that Story Commonsense has.
const CONTEXT_SENTENCES: usize = 4;

/// A sentence, and what any of its characters feels.
#[derive(Debug)]
pub struct Labelled {
    context: String,
    sentence: String,
    felt: [bool; 8],
    place: Origin,
}

/// Reads Story Commonsense, or any table with a sentence and a column for each emotion. The rows of
/// one sentence, which are one for each character, are joined.
pub fn read(file: &TextFile) -> Result<Vec<Labelled>> {
    let columns: [_; 10] = std::array::from_fn(|i| match i {
        0 => Column::required(&["sentence", "text", "train_text", "test_text"]),
        1 => Column::optional(&["context"]),
        _ => Column::required(&NAMES[i - 2..=i - 2]),
    });
    let (shared, mut joined) = (Arc::new(file.clone()), BTreeMap::new());
    for Row { line, cells: [text, context, cells @ ..] } in file.load()?.rows(&columns)? {
        let place = Origin(shared.clone(), line);
        // Character#sentence//context, with each part quoted as CSV once more.
        let parts = text.split_once('#').and_then(|(_, rest)| rest.rsplit_once("//"));
        let [sentence, context] = parts.map_or([&*text, &context], Into::into).map(|part| {
            let quoted = part.strip_prefix('"').and_then(|part| part.strip_suffix('"'));
            match quoted.filter(|inner| inner.contains("\"\"")) {
                Some(inner) => tidy(&inner.replace("\"\"", "\"")),
                None if part == "No Context" => String::new(),
                None => tidy(part),
            }
        });
        let (felt, _) = joined.entry((context, sentence)).or_insert(([false; 8], place.clone()));
        for ((felt, cell), name) in felt.iter_mut().zip(cells).zip(NAMES) {
            let wrong = || place.error(format_args!("{name} is {cell:?}. It must be 0 or 1"));
            *felt |= truth(&cell).ok_or_else(wrong)?;
        }
    }
    let labelled =
        |((context, sentence), (felt, place))| Labelled { context, sentence, felt, place };
    Ok(joined.into_iter().map(labelled).collect())
}

#[derive(Debug)]
struct Network {
    encoder: Encoder,
    head: Linear,
}

impl Network {
    fn new(model: &Pretrained, weights: &mut Weights) -> Result<Self> {
        let encoder = Encoder::new(&model.config, weights)?;
        let head = Linear::new(weights, "emotions", 2 * model.config.width, NAMES.len())?;
        Ok(Self { encoder, head })
    }

    fn logits(&self, texts: &[&Encoded], noise: Option<&mut Rng>) -> Result<Tensor> {
        self.head.apply(&self.encoder.pooled(texts, noise)?)
    }

    fn predict(&self, texts: &[Encoded], progress: Progress) -> Result<Vec<[f64; 8]>> {
        let (task, mut all) = (progress.task("Reading emotions", texts.len()), Vec::new());
        for pass in passes(texts, |text| text.ids.len()) {
            let logits = self.logits(&pass.iter().collect::<Vec<_>>(), None)?.to_vec2()?;
            all.extend(logits.iter().map(|row| std::array::from_fn(|i| sigmoid(row[i]))));
            task.advance(pass.len());
        }
        Ok(all)
    }
}

/// A trained model.
#[derive(Debug)]
pub struct Emotions {
    pub model: Pretrained,
    network: Network,
}

impl Emotions {
    pub fn open(folder: &Folder, prefix: &str) -> Result<Self> {
        let model = Pretrained::open(folder, prefix)?;
        Ok(Self { network: Network::new(&model, &mut Weights::frozen(&model.tensors))?, model })
    }

    /// The probabilities for each sentence of each story, and whether any text of it was cut.
    pub fn of(
        &self,
        stories: &[Story],
        long: LongStories,
        progress: Progress,
    ) -> Result<Vec<(Vec<[f64; 8]>, bool)>> {
        // The versions of a story share most sentences.
        let (mut places, mut texts) = (hashbrown::HashMap::new(), Vec::new());
        let mut place = |story: &Story, at: usize| {
            let context = story.sentences[at.saturating_sub(CONTEXT_SENTENCES)..at].join(" ");
            let encoded = self.model.encode(Some(&context), &story.sentences[at], long);
            let encoded = encoded.map_err(|problem| story.place.error(problem))?;
            anyhow::Ok(*places.entry(encoded.ids.clone()).or_insert_with(|| {
                texts.push(encoded);
                texts.len() - 1
            }))
        };
        let of_story =
            |story: &Story| (0..story.sentences.len()).map(|at| place(story, at)).collect();
        let places: Vec<Vec<_>> = stories.iter().map(of_story).collect::<Result<_>>()?;
        let all = self.network.predict(&texts, progress)?;
        let gather = |places: &Vec<usize>| {
            (places.iter().map(|&i| all[i]).collect(), places.iter().any(|&i| texts[i].cut))
        };
        Ok(places.iter().map(gather).collect())
    }
}

/// What came of `emotions-train`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EmotionsTraining {
    /// The sentences trained on.
    pub sentences: usize,
    /// The sentences of the test file that were not trained on.
    pub test_sentences: usize,
    /// The area under the ROC curve over all their labels together; null without a test file.
    pub micro_auc: Option<f64>,
    /// The mean of the eight areas.
    pub macro_auc: Option<f64>,
    /// The area for each emotion.
    pub auc: BTreeMap<&'static str, Option<f64>>,
}

pub fn train(
    model: &Pretrained,
    [examples, mut tests]: [Vec<Labelled>; 2],
    (schedule, output): (&Schedule, &Output),
    long: LongStories,
    progress: Progress,
) -> Result<EmotionsTraining> {
    let trained: hashbrown::HashSet<_> =
        examples.iter().map(|e| (&e.context, &e.sentence)).collect();
    tests.retain(|test| !trained.contains(&(&test.context, &test.sentence)));
    let encode = |example: &Labelled| {
        let encoded = model.encode(Some(&example.context), &example.sentence, long);
        encoded.map_err(|problem| example.place.error(problem))
    };
    let [texts, test_texts] =
        [&examples, &tests].map(|all| all.iter().map(encode).collect::<Result<Vec<_>>>());
    let (texts, test_texts) = (texts?, test_texts?);
    report_cut(texts.iter().chain(&test_texts).filter(|text| text.cut).count());

    let data: Vec<_> = texts.iter().zip(&examples).map(|(text, e)| (&text.ids, e.felt)).collect();
    let run = Run::start(output, (data, model.checksum(), format!("{schedule:?}")), progress)?;
    let mut weights = Weights::trainable(&model.tensors, schedule.seed);
    let network = Network::new(model, &mut weights)?;
    let sizes = texts.iter().map(|text| text.ids.len()).collect();
    let learning_rate = model.config.learning_rate();
    let plan = Course { name: "emotions", schedule, learning_rate, sizes, batch: 32 };
    let tensors = run.fit(plan, weights, |batch, noise| {
        let logits =
            network.logits(&Vec::from_iter(batch.iter().map(|&i| &texts[i])), Some(noise))?;
        binary_cross_entropy(&logits, batch.iter().flat_map(|&i| examples[i].felt))
    })?;

    let scores =
        Network::new(model, &mut Weights::frozen(&tensors))?.predict(&test_texts, progress)?;
    let cases = |i: usize| scores.iter().zip(&tests).map(move |(p, test)| (p[i], test.felt[i]));
    let each: BTreeMap<_, _> = (0..8).map(|i| (NAMES[i], auc(cases(i)))).collect();
    run.finish(Kind::Emotions, &model.files(&tensors, "")?)?;
    Ok(EmotionsTraining {
        sentences: examples.len(),
        test_sentences: tests.len(),
        micro_auc: auc((0..8).flat_map(cases)),
        macro_auc: lexassoc::stats::mean(each.values().flatten().copied()),
        auc: each,
    })
}
