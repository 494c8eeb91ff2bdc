//! BERT and RoBERTa: from a sentence and its context to vectors.

use anyhow::{Result, anyhow, bail, ensure};
use candle_core::Tensor;
use fastrand::Rng;
use lexassoc::files::named_enum;
use tokenizers::{PostProcessor, TruncationDirection};

use super::transformer::Transformer;
use super::{Config, Pretrained};
use crate::nn::{Tensors, Weights, matrix};

named_enum! {
    /// What to do with a story that is longer than an encoder's window.
    #[derive(Default)]
    pub enum LongStories {
        /// Score it whole, in windows. Where that cannot be done, as in training, it is refused.
#[default]
Windows = "windows",
/// Stop with an error that names it.
Refuse = "refuse",
        /// Read as much of its end as fits, and say so.
        Cut = "cut",
    }
}

/// Says how many texts were cut, even under `--quiet`.
pub fn report_cut(count: usize) {
    if count > 0 {
        lexassoc::cli::tell(format_args!("Texts cut to fit the encoder's window: {count}"));
    }
}

/// A text as an encoder reads it.
#[derive(Debug, Clone)]
pub struct Encoded {
    pub ids: Vec<u32>,
    /// Where the second text starts, or the length if there is only one.
    pub second: usize,
    /// Whether its start was dropped.
    pub cut: bool,
}

impl Pretrained {
    /// The tensors of the first `count` layers and, if there is one, of the embeddings below them.
    pub fn lower_layers(&self, count: usize) -> Result<Tensors> {
        let layers = self.config.layers;
        ensure!(
            count < layers,
            "the encoder has {layers} layers. Give --frozen-layers a smaller number"
        );
        let mut starts = Vec::from_iter((0..count).map(|layer| format!("encoder.layer.{layer}.")));
        starts.extend((count > 0).then(|| "embeddings.".into()));
        let mut lower = self.tensors.clone();
        lower.retain(|name, _| starts.iter().any(|start| name.starts_with(start)));
        Ok(lower)
    }

    /// One text, or a pair with `context` first.
    pub fn encode(&self, context: Option<&str>, text: &str, long: LongStories) -> Result<Encoded> {
        let encode = |text| self.tokeniser.encode_fast(text, false).map_err(|e| anyhow!(e));
        let mut parts =
            context.into_iter().chain([text]).map(encode).collect::<Result<Vec<_>>>()?;
        let processor = self.tokeniser.get_post_processor();
        let added = processor.map_or(0, |processor| processor.added_tokens(context.is_some()));
        let length = added + parts.iter().map(|part| part.len()).sum::<usize>();
        let window = self.config.window();
        if length > window && long != LongStories::Cut {
            bail!(
                "this text has {length} tokens, and the encoder reads {window}. Shorten it, or pass \
                 --long-stories cut to read only its end"
            );
        }
        let mut excess = length.saturating_sub(window);
        for part in &mut parts {
            let dropped = excess.min(part.len());
            part.truncate(part.len() - dropped, 0, TruncationDirection::Left);
            part.take_overflowing();
            excess -= dropped;
        }
        let (first, second) = (parts.remove(0), parts.pop());
        // Each family ends a pair with one added token.
        let second_length = second.as_ref().map_or(0, |second| second.len() + 1);
        let all = self.tokeniser.post_process(first, second, true).map_err(|e| anyhow!(e))?;
        ensure!(added > 0, "the tokeniser adds no marks around a text. Is it an encoder's?");
        let second = all.len() - second_length;
        Ok(Encoded { ids: all.get_ids().to_vec(), second, cut: length > window })
    }
}

/// A bidirectional transformer.
#[derive(Debug)]
pub struct Encoder(Transformer);

impl Encoder {
    pub fn new(config: &Config, weights: &mut Weights) -> Result<Self> {
        Ok(Self(Transformer::new(config, weights)?))
    }

    /// The embedding of each token of the vocabulary.
    pub fn words(&self) -> &Tensor {
        &self.0.words
    }

    /// A row for each token. `noise` drives dropout, in training.
    pub fn states(&self, texts: &[&Encoded], noise: Option<&mut Rng>) -> Result<Tensor> {
        self.0.read(texts.iter().map(|text| (&text.ids[..], text.second)), noise)
    }

    /// A row for each pair: the mean state of its first text, then that of its second. One mean over
    /// both would drown a short ending in its context.
    pub fn pooled(&self, texts: &[&Encoded], noise: Option<&mut Rng>) -> Result<Tensor> {
        let total = texts.iter().map(|text| text.ids.len()).sum();
        let (mut shares, mut start) = (vec![0.0; 2 * texts.len() * total], 0);
        let lengths = texts.iter().flat_map(|text| [text.second, text.ids.len() - text.second]);
        for (row, length) in shares.chunks_mut(total).zip(lengths) {
            row[start..start + length].fill((length as f32).recip());
            start += length;
        }
        let means = matrix(shares, 2 * texts.len())?.matmul(&self.states(texts, noise)?)?;
        Ok(means.reshape((texts.len(), ()))?)
    }
}
