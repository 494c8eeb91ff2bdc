//! GPT-2: the probability of each next token.

use anyhow::{Context, Result};
use candle_core::{DType, Device, Tensor};
use fastrand::Rng;

use super::Config;
use super::transformer::Transformer;
use crate::nn::{Linear, Weights, cross_entropy, select};

/// A text, of which a model is to predict the tokens from `from` on. `from` is at least 1.
#[derive(Debug, Clone)]
pub struct Continuation {
    pub ids: Vec<u32>,
    pub from: usize,
}

/// A left-to-right transformer.
#[derive(Debug)]
pub struct LanguageModel {
    pub(super) transformer: Transformer,
    pub(super) head: Linear,
    /// The token that ends a text.
    pub end: u32,
}

impl LanguageModel {
    pub fn new(config: &Config, weights: &mut Weights) -> Result<Self> {
        let end = config.eos_token_id.filter(|&id| (id as usize) < config.vocabulary);
        let end = end.context("config.json has no eos_token_id. Choose another model")?;
        let transformer = Transformer::new(config, weights)?;
        let bias = Tensor::zeros(config.vocabulary, DType::F32, &Device::Cpu)?;
        Ok(Self { head: Linear { weight: transformer.words.clone(), bias }, transformer, end })
    }

    /// A row of logits for each token to predict.
    pub fn logits(&self, texts: &[&Continuation], noise: Option<&mut Rng>) -> Result<Tensor> {
        let read = texts.iter().map(|text| (&text.ids[..text.ids.len() - 1], usize::MAX));
        let states = self.transformer.read(read, noise)?;
        let mut start = 0;
        let rows = texts.iter().flat_map(|text| {
            let first = start + text.from - 1;
            start += text.ids.len() - 1;
            first..start
        });
        self.head.apply(&select(&states, rows)?)
    }

    /// Minus the log probability of each token to predict.
    pub fn losses(&self, texts: &[&Continuation], noise: Option<&mut Rng>) -> Result<Tensor> {
        let targets = texts.iter().flat_map(|text| &text.ids[text.from..]).copied().collect();
        cross_entropy(&self.logits(texts, noise)?, targets)
    }
}
