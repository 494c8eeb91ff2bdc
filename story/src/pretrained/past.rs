//! What a language model has read so far.

use anyhow::Result;
use candle_core::Tensor;
use multiversion::multiversion;
use rayon::prelude::*;

use super::transformer::{Token, Transformer};
use crate::nn::{dot, matrix, read, softmax};

/// A token in a [`Past`], and with it the text that it ends.
pub(super) type Node = usize;

/// The keys and values of a forest of tokens. Texts that start alike, as beams do, share that start.
#[derive(Debug, Default)]
pub(super) struct Past {
    nodes: Vec<(Option<Node>, Token)>,
    /// The keys and the values of each layer, a row for each node that has been read.
    layers: Vec<[Vec<f32>; 2]>,
    read: usize,
}

impl Past {
    /// Adds tokens after `parent`, and returns the last.
    pub fn push(&mut self, parent: Option<Node>, ids: &[u32]) -> Option<Node> {
        ids.iter().fold(parent, |parent, &id| {
            let position = parent.map_or(0, |parent| self.nodes[parent].1.position + 1);
            self.nodes.push((parent, Token { id, position, second: false }));
            Some(self.nodes.len() - 1)
        })
    }

    /// Reads the nodes added since the last call. Returns the first of them, and their states.
    pub fn advance(&mut self, transformer: &Transformer) -> Result<(Node, Tensor)> {
        let first = std::mem::replace(&mut self.read, self.nodes.len());
        let tokens: Vec<_> = self.nodes[first..].iter().map(|node| node.1).collect();
        let config = &transformer.config;
        self.layers.resize(config.layers, Default::default());
        let states = transformer.run(&tokens, None, |layer, inputs, _| {
            let [keys, values] = &mut self.layers[layer];
            let mixed = read(inputs.each_ref(), |[query, key, value]| {
                keys.extend_from_slice(key.values);
                values.extend_from_slice(value.values);
                let mut mixed = vec![0.0; query.values.len()];
                mixed.par_chunks_mut(config.width).enumerate().for_each(|(row, mixed)| {
                    let seen = std::iter::successors(Some(first + row), |&node| self.nodes[node].0);
                    let starts: Vec<_> = seen.map(|node| node * config.width).collect();
                    attend(query.row(row), keys, values, &starts, config.heads, mixed);
                });
                mixed
            })?;
            matrix(mixed, tokens.len())
        })?;
        Ok((first, states))
    }
}

/// The attention of one token to the rows that begin at `starts`.
#[multiversion(targets = "simd")]
fn attend(
    query: &[f32],
    keys: &[f32],
    values: &[f32],
    starts: &[usize],
    heads: usize,
    mixed: &mut [f32],
) {
    let width = query.len() / heads;
    let (scale, mut weights) = ((width as f32).sqrt().recip(), vec![0.0; starts.len()]);
    for (head, (query, mixed)) in query.chunks(width).zip(mixed.chunks_mut(width)).enumerate() {
        for (weight, start) in weights.iter_mut().zip(starts) {
            *weight = scale * dot(query, &keys[start + head * width..][..width]);
        }
        softmax(&mut weights);
        for (weight, start) in weights.iter().zip(starts) {
            for (mixed, value) in mixed.iter_mut().zip(&values[start + head * width..]) {
                *mixed += weight * value;
            }
        }
    }
}
