//! The full model: a linear layer on each part, joined, then a linear layer.

use anyhow::{Context, Result};
use candle_core::Tensor;
use fastrand::Rng;

use super::parts::{CUT, Part};
use crate::nn::{Gelu, Linear, Tensors, Weights, passes, select};
use crate::pretrained::{Encoded, Encoder, Pretrained};
use crate::progress::Progress;

/// What each part is brought to.
const PART_WIDTH: usize = 64;

/// Some stories as the parts read them.
#[derive(Debug)]
pub struct Inputs {
    /// One for each story, if there is an encoder.
    pub texts: Vec<Encoded>,
    /// The other parts, by name.
    pub features: Tensors,
}

impl Inputs {
    /// What a story costs.
    pub fn tokens(&self, story: usize) -> usize {
        self.texts.get(story).map_or(1, |text| text.ids.len())
    }

    /// Whether each of the first `stories` was cut, for the encoder or for the emotions.
    pub fn cut(&self, stories: usize) -> Result<Vec<bool>> {
        let felt = self.features.get(CUT).map(Tensor::to_vec1::<u8>).transpose()?;
        let is_cut = |i: usize| {
            self.texts.get(i).is_some_and(|text| text.cut)
                || felt.as_ref().is_some_and(|cut| cut[i] > 0)
        };
        Ok((0..stories).map(is_cut).collect())
    }

    fn of(&self, part: Part) -> Result<&Tensor> {
        self.features.get(part.name()).with_context(|| format!("the {part} part is missing"))
    }

    /// The constants that standardise each feature, going by these stories. A part with many
    /// features has each scaled down, so that it does not outshout the others.
    pub fn scaling(&self, parts: &[Part], stories: &[usize]) -> Result<Tensors> {
        let mut constants = Tensors::new();
        for &part in parts.iter().filter(|&&part| part != Part::Encoder) {
            let rows = select(self.of(part)?, stories.iter().copied())?;
            let mean = rows.mean(0)?;
            let variance = (rows.broadcast_sub(&mean)?.sqr()?.mean(0)? + 1e-6)?;
            let crowding = (rows.dim(1)? as f64 / PART_WIDTH as f64).max(1.0);
            constants.insert(format!("{part}.mean"), mean);
            constants.insert(format!("{part}.spread"), (variance * crowding)?.sqrt()?);
        }
        Ok(constants)
    }
}

#[derive(Debug)]
enum Reader {
    Encoder(Box<Encoder>),
    Features { part: Part, mean: Tensor, spread: Tensor },
}

#[derive(Debug)]
pub struct Network {
    parts: Vec<(Reader, Linear)>,
    joined: Linear,
}

impl Network {
    pub fn new(
        parts: &[Part],
        encoder: Option<&Pretrained>,
        inputs: &Inputs,
        weights: &mut Weights,
    ) -> Result<Self> {
        let mut layers = Vec::new();
        for &part in parts {
            let (reader, width) = match encoder.filter(|_| part == Part::Encoder) {
                Some(Pretrained { config, .. }) => {
                    (Reader::Encoder(Encoder::new(config, weights)?.into()), 2 * config.width)
                }
                None => {
                    let width = inputs.of(part)?.dim(1)?;
                    let constant = |name| weights.constant(&format!("{part}.{name}"), &[width]);
                    let (mean, spread) = (constant("mean")?, constant("spread")?);
                    (Reader::Features { part, mean, spread }, width)
                }
            };
            layers
                .push((reader, Linear::new(weights, &format!("head.{part}"), width, PART_WIDTH)?));
        }
        let joined = Linear::new(weights, "head.joined", parts.len() * PART_WIDTH, 1)?;
        Ok(Self { parts: layers, joined })
    }

    /// The log odds that each of some stories is coherent.
    pub fn logits(
        &self,
        inputs: &Inputs,
        stories: &[usize],
        mut noise: Option<&mut Rng>,
    ) -> Result<Tensor> {
        let mut each = Vec::new();
        for (reader, layer) in &self.parts {
            each.push(layer.apply(&match reader {
                Reader::Encoder(encoder) => {
                    let texts: Vec<_> = stories.iter().map(|&i| &inputs.texts[i]).collect();
                    encoder.pooled(&texts, noise.take())?
                }
                Reader::Features { part, mean, spread } => {
                    let rows = select(inputs.of(*part)?, stories.iter().copied())?;
                    rows.broadcast_sub(mean)?.broadcast_div(spread)?
                }
            })?);
        }
        self.joined.apply(&Gelu::Exact.apply(&Tensor::cat(&each, 1)?.contiguous()?)?)
    }

    pub fn predict(
        &self,
        inputs: &Inputs,
        stories: &[usize],
        progress: Progress,
    ) -> Result<Vec<f32>> {
        let (task, mut all) = (progress.task("Scoring", stories.len()), Vec::new());
        for pass in passes(stories, |&story| inputs.tokens(story)) {
            all.extend(self.logits(inputs, pass, None)?.flatten_all()?.to_vec1::<f32>()?);
            task.advance(pass.len());
        }
        Ok(all)
    }
}
