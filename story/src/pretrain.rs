//! Further pretraining: an encoder learns to fill in masked words of stories.

use anyhow::{Context, Result};
use candle_core::Tensor;
use fastrand::Rng;
use schemars::JsonSchema;
use serde::Serialize;

use crate::folder::Kind;
use crate::nn::{Fill, LayerNorm, Linear, Tensors, Weights, cross_entropy, passes, select};
use crate::pretrained::{Encoded, Encoder, LongStories, Pretrained, report_cut};
use crate::progress::Progress;
use crate::run::{Course, Output, Run, Schedule};
use crate::stories::Story;

const MASKED_SHARE: f32 = 0.15;

#[derive(Debug)]
struct Network<'a> {
    model: &'a Pretrained,
    encoder: Encoder,
    dense: Linear,
    norm: LayerNorm,
    words: Linear,
    mask: u32,
}

impl<'a> Network<'a> {
    /// The layers that predict words are new if the model came without them, as MiniLM does.
    fn new(model: &'a Pretrained, weights: &mut Weights) -> Result<Self> {
        let config = &model.config;
        let encoder = Encoder::new(config, weights)?;
        let dense =
            Linear::new(weights, "cls.predictions.transform.dense", config.width, config.width)?;
        let mut get = |name, width, value| {
            weights.get(&format!("cls.predictions.{name}"), &[width], Fill::With(value))
        };
        let norm = LayerNorm {
            weight: get("transform.LayerNorm.weight", config.width, 1.0)?,
            bias: get("transform.LayerNorm.bias", config.width, 0.0)?,
            epsilon: config.epsilon,
        };
        let words =
            Linear { weight: encoder.words().clone(), bias: get("bias", config.vocabulary, 0.0)? };
        let mask = ["[MASK]", "<mask>"].iter().find_map(|name| model.tokeniser.token_to_id(name));
        let mask = mask.context("the tokeniser has no mask token. Choose another encoder")?;
        Ok(Self { model, encoder, dense, norm, words, mask })
    }

    /// The loss of each token chosen. As in BERT, 80% of those are masked, 10% are replaced at
    /// random and 10% stay.
    fn losses(&self, texts: &[&Encoded], random: &mut Rng, is_training: bool) -> Result<Tensor> {
        let (mut masked, mut rows, mut targets, mut start) = (vec![], vec![], vec![], 0);
        for &text in texts {
            // The marks at either end, and before the second text, are no words.
            let inner = (1..text.ids.len() - 1).filter(|at| at + 1 != text.second);
            let count = (MASKED_SHARE * text.ids.len() as f32).ceil() as usize;
            let mut ids = text.ids.clone();
            for at in random.choose_multiple(inner, count) {
                rows.push(start + at);
                targets.push(ids[at]);
                ids[at] = match random.u8(..10) {
                    0 => random.u32(..self.model.config.vocabulary as u32),
                    1 => ids[at],
                    _ => self.mask,
                };
            }
            start += ids.len();
            masked.push(Encoded { ids, ..*text });
        }
        let states =
            self.encoder.states(&Vec::from_iter(&masked), is_training.then_some(random))?;
        let hidden =
            self.model.config.activation.apply(&self.dense.apply(&select(&states, rows)?)?)?;
        cross_entropy(&self.words.apply(&self.norm.apply(&hidden)?)?, targets)
    }
}

/// The mean loss on some texts, always with the same masks.
fn measure(model: &Pretrained, tensors: &Tensors, texts: &[Encoded]) -> Result<Option<f64>> {
    let network = Network::new(model, &mut Weights::frozen(tensors))?;
    let (mut random, mut all) = (Rng::with_seed(0), Vec::<f32>::new());
    for pass in passes(texts, |text| text.ids.len()) {
        let losses = network.losses(&Vec::from_iter(pass), &mut random, false)?;
        all.extend(losses.flatten_all()?.to_vec1::<f32>()?);
    }
    Ok(lexassoc::stats::mean(all.into_iter().map(f64::from)))
}

/// What came of `pretrain`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Pretraining {
    /// The stories trained on.
    pub stories: usize,
    /// The stories held out.
    pub held_out: usize,
    /// Their mean loss on masked words before training; null if there are none.
    pub loss_before: Option<f64>,
    /// The same after it.
    pub loss_after: Option<f64>,
}

pub fn pretrain(
    model: &Pretrained,
    sides: &[Vec<Story>; 2],
    (schedule, output): (&Schedule, &Output),
    long: LongStories,
    progress: Progress,
) -> Result<Pretraining> {
    let [texts, held] = sides.each_ref().map(|stories| {
        stories.iter().map(|story| story.encode(model, long)).collect::<Result<Vec<_>>>()
    });
    let (texts, held) = (texts?, held?);
    report_cut(texts.iter().chain(&held).filter(|text| text.cut).count());
    let data: Vec<_> = texts.iter().map(|text| &text.ids).collect();
    let run = Run::start(output, (data, model.checksum(), format!("{schedule:?}")), progress)?;

    let mut weights = Weights::trainable(&model.tensors, schedule.seed);
    let network = Network::new(model, &mut weights)?;
    let loss_before = measure(model, &weights.tensors(), &held)?;
    let sizes = texts.iter().map(|text| text.ids.len()).collect();
    let learning_rate = model.config.learning_rate();
    let plan = Course { name: "masked words", schedule, learning_rate, sizes, batch: 32 };
    let tensors = run.fit(plan, weights, |batch, noise| {
        let batch: Vec<_> = batch.iter().map(|&i| &texts[i]).collect();
        Ok(network.losses(&batch, noise, true)?.mean_all()?)
    })?;
    let loss_after = measure(model, &tensors, &held)?;
    run.finish(Kind::Encoder, &model.files(&tensors, "")?)?;
    Ok(Pretraining { stories: texts.len(), held_out: held.len(), loss_before, loss_after })
}
