//! A vector for each tail.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::Tensor;
use hashbrown::HashMap;

use crate::folder::{Files, Folder};
use crate::nn::{self, Weights, matrix, passes, select};
use crate::pretrained::{Encoder, LongStories, Pretrained};

const ENCODER_PREFIX: &str = "embedder.";
const WORDS: &str = "vectors.txt";
const VECTORS: &str = "vectors.safetensors";

#[derive(Debug)]
pub enum Embedder {
    /// The mean of the vectors of a tail's words.
    Words { words: Vec<String>, vectors: Tensor },
    /// The mean of an encoder's states.
    Encoder(Box<Pretrained>),
}

impl Embedder {
    pub fn word2vec(path: &Path) -> Result<Self> {
        let (words, values) = super::word2vec::read(path)?;
        Ok(Self::Words { vectors: matrix(values, words.len())?, words })
    }

    /// Reads what [`Self::files`] gave.
    pub fn open(folder: &Folder) -> Result<Self> {
        if !folder.has(WORDS) {
            return Ok(Self::Encoder(Pretrained::open(folder, ENCODER_PREFIX)?.into()));
        }
        let words = String::from_utf8(folder.read(WORDS)?)?.lines().map(Into::into).collect();
        let vectors = nn::decode(&folder.read(VECTORS)?)?.remove("vectors").context(VECTORS)?;
        Ok(Self::Words { words, vectors })
    }

    pub fn files(&self) -> Result<Files> {
        match self {
            Self::Encoder(model) => model.files(&model.tensors, ENCODER_PREFIX),
            Self::Words { words, vectors } => {
                let vectors = nn::encode(&[("vectors".into(), vectors.clone())].into())?;
                Ok([(WORDS.into(), words.join("\n").into()), (VECTORS.into(), vectors)].into())
            }
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Words { vectors, .. } => vectors.dims().last().copied().unwrap_or(0),
            Self::Encoder(model) => model.config.width,
        }
    }

    /// A tail with no known word gets zeros.
    pub fn embed(&self, tails: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut all = Vec::new();
        match self {
            Self::Words { words, vectors } => {
                ensure!(vectors.dim(0)? == words.len(), "{WORDS} and {VECTORS} differ in length");
                let rows: HashMap<&str, usize> =
                    words.iter().map(|word| &**word).zip(0..).collect();
                for tail in tails {
                    let known =
                        Vec::from_iter(tail.split(' ').filter_map(|w| rows.get(w).copied()));
                    all.push(match known.len() {
                        0 => vec![0.0; self.width()],
                        _ => select(vectors, known)?.mean(0)?.to_vec1()?,
                    });
                }
            }
            Self::Encoder(model) => {
                let encoder = Encoder::new(&model.config, &mut Weights::frozen(&model.tensors))?;
                let texts = tails.iter().map(|tail| model.encode(None, tail, LongStories::Refuse));
                for pass in passes(&texts.collect::<Result<Vec<_>>>()?, |text| text.ids.len()) {
                    let pooled = encoder.pooled(&Vec::from_iter(pass), None)?;
                    all.extend(pooled.narrow(1, 0, self.width())?.to_vec2()?);
                }
            }
        }
        Ok(all)
    }
}
