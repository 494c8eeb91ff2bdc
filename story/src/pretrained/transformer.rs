//! The stack of layers that all three families share.

use anyhow::Result;
use candle_core::Tensor;
use fastrand::Rng;

use super::{Config, Family};
use crate::nn::{Attention, Dropout, Fill, LayerNorm, Linear, Weights, select};

/// One token of a batch.
#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub id: u32,
    pub position: usize,
    /// Whether it is in the second text of a pair.
    pub second: bool,
}

#[derive(Debug)]
struct Layer {
    query_key_value: [Linear; 3],
    mix: Linear,
    widen: Linear,
    narrow: Linear,
    norms: [LayerNorm; 2],
}

#[derive(Debug)]
pub(super) struct Transformer {
    pub config: Config,
    pub words: Tensor,
    positions: Tensor,
    types: Option<Tensor>,
    /// The encoders normalise the embeddings and after each step. GPT-2 does before each, and last.
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Transformer {
    pub fn new(config: &Config, weights: &mut Weights) -> Result<Self> {
        let (width, inner) = (config.width, config.inner_width.unwrap_or(4 * config.width));
        let mut embedding = |name, rows| {
            weights.get(
                &format!("embeddings.{name}_embeddings.weight"),
                &[rows, width],
                Fill::Never,
            )
        };
        let words = embedding("word", config.vocabulary)?;
        let positions = embedding("position", config.positions)?;
        let types =
            (config.types > 0).then(|| embedding("token_type", config.types)).transpose()?;
        let norm = LayerNorm::stored(weights, "embeddings.LayerNorm", width, config.epsilon)?;
        let layer = |index| {
            let name = |part| format!("encoder.layer.{index}.{part}");
            let mut norm = |part| LayerNorm::stored(weights, &name(part), width, config.epsilon);
            let norms = [norm("attention.output.LayerNorm")?, norm("output.LayerNorm")?];
            let mut linear = |part, from, to| Linear::stored(weights, &name(part), from, to);
            Ok(Layer {
                query_key_value: [
                    linear("attention.self.query", width, width)?,
                    linear("attention.self.key", width, width)?,
                    linear("attention.self.value", width, width)?,
                ],
                mix: linear("attention.output.dense", width, width)?,
                widen: linear("intermediate.dense", width, inner)?,
                narrow: linear("output.dense", inner, width)?,
                norms,
            })
        };
        let layers = (0..config.layers).map(layer).collect::<Result<_>>()?;
        Ok(Self { config: config.clone(), words, positions, types, norm, layers })
    }

    /// The last layer's state at each token of some whole texts, each given with where its second
    /// text starts.
    pub fn read<'a>(
        &self,
        texts: impl Iterator<Item = (&'a [u32], usize)>,
        noise: Option<&mut Rng>,
    ) -> Result<Tensor> {
        let (mut tokens, mut lengths) = (Vec::new(), Vec::new());
        for (ids, second) in texts {
            lengths.push(ids.len());
            let token = |(position, &id)| Token { id, position, second: position >= second };
            tokens.extend(ids.iter().enumerate().map(token));
        }
        let (heads, causal) = (self.config.heads, self.config.family == Family::Gpt2);
        self.run(&tokens, noise, |_, inputs, dropout| {
            Attention { lengths: lengths.clone(), heads, causal, dropout }.apply(inputs)
        })
    }

    /// `attend` is given a layer's index, and its queries, keys and values.
    pub fn run(
        &self,
        tokens: &[Token],
        mut noise: Option<&mut Rng>,
        mut attend: impl FnMut(usize, &[Tensor; 3], Dropout) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let config = &self.config;
        let first = config.first_position();
        let mut x = (select(&self.words, tokens.iter().map(|token| token.id as usize))?
            + select(&self.positions, tokens.iter().map(|token| first + token.position))?)?;
        if let Some(types) = &self.types {
            let kind = |token: &Token| usize::from(token.second && config.family == Family::Bert);
            x = (x + select(types, tokens.iter().map(|token| kind(token).min(config.types - 1)))?)?;
        }
        let norms_first = config.family == Family::Gpt2;
        let norm_if = |wanted, norm: &LayerNorm, x: &Tensor| match wanted {
            true => norm.apply(x),
            false => Ok(x.clone()),
        };
        x = Dropout::new(config.dropout, &mut noise).apply(&norm_if(
            !norms_first,
            &self.norm,
            &x,
        )?)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let attention_dropout = Dropout::new(config.attention_dropout, &mut noise);
            let mut step = |norm, work: &mut dyn FnMut(&Tensor) -> Result<Tensor>| {
                let change = work(&norm_if(norms_first, norm, &x)?)?;
                let sum = Dropout::new(config.dropout, &mut noise).add(&x, &change)?;
                x = norm_if(!norms_first, norm, &sum)?;
                anyhow::Ok(())
            };
            step(&layer.norms[0], &mut |x| {
                let [query, key, value] = layer.query_key_value.each_ref().map(|l| l.apply(x));
                layer.mix.apply(&attend(index, &[query?, key?, value?], attention_dropout)?)
            })?;
            step(&layer.norms[1], &mut |x| {
                layer.narrow.apply(&config.activation.apply(&layer.widen.apply(x)?)?)
            })?;
        }
        norm_if(norms_first, &self.norm, &x)
    }
}
