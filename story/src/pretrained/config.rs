//! A model's `config.json`.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::nn::Gelu;

/// The architectures that we have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Bert,
    Roberta,
    Gpt2,
}

/// The settings that shape a transformer. The aliases are GPT-2's names.
#[derive(Debug, Clone, Deserialize)]
pub struct Config {
    #[serde(rename = "model_type")]
    pub family: Family,
    #[serde(rename = "vocab_size")]
    pub vocabulary: usize,
    #[serde(rename = "hidden_size", alias = "n_embd")]
    pub width: usize,
    #[serde(rename = "intermediate_size", alias = "n_inner")]
    pub(super) inner_width: Option<usize>,
    #[serde(rename = "num_hidden_layers", alias = "n_layer")]
    pub(super) layers: usize,
    #[serde(rename = "num_attention_heads", alias = "n_head")]
    pub(super) heads: usize,
    #[serde(rename = "max_position_embeddings", alias = "n_positions")]
    pub(super) positions: usize,
    #[serde(rename = "type_vocab_size", default)]
    pub(super) types: usize,
    #[serde(rename = "hidden_act", alias = "activation_function")]
    pub activation: Gelu,
    #[serde(rename = "layer_norm_eps", alias = "layer_norm_epsilon", default = "bert_epsilon")]
    pub epsilon: f32,
    #[serde(rename = "hidden_dropout_prob", alias = "resid_pdrop")]
    pub(super) dropout: f32,
    #[serde(rename = "attention_probs_dropout_prob", alias = "attn_pdrop")]
    pub(super) attention_dropout: f32,
    pad_token_id: Option<u16>,
    pub(super) eos_token_id: Option<u32>,
}

fn bert_epsilon() -> f32 {
    1e-12
}

impl Config {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let fields: Map<String, Value> = serde_json::from_slice(bytes)?;
        let family = fields.get("model_type").unwrap_or(&Value::Null);
        if Family::deserialize(family).is_err() {
            bail!("its model_type is {family}. Choose a model of type bert, roberta or gpt2");
        }
        // With other values the same weights compute something else.
        for (name, usual) in [
            ("position_embedding_type", Value::from("absolute")),
            ("is_decoder", false.into()),
            ("scale_attn_weights", true.into()),
            ("scale_attn_by_inverse_layer_idx", false.into()),
            ("tie_word_embeddings", true.into()),
        ] {
            let is_usual = fields.get(name).is_none_or(|value| *value == usual);
            ensure!(is_usual, "its {name} is not {usual}. Choose another model");
        }
        let config = Self::deserialize(fields)?;
        let is_sound = config.width.checked_rem(config.heads) == Some(0)
            && config.positions > config.first_position() + 8
            && [config.dropout, config.attention_dropout].iter().all(|p| (0.0..1.0).contains(p));
        ensure!(is_sound, "its sizes or rates make no sense. Get the model again");
        Ok(config)
    }

    /// RoBERTa counts positions from after its padding token.
    pub(super) fn first_position(&self) -> usize {
        match self.family {
            Family::Roberta => usize::from(self.pad_token_id.unwrap_or(1)) + 1,
            Family::Bert | Family::Gpt2 => 0,
        }
    }

    /// The most tokens that it reads at once.
    pub fn window(&self) -> usize {
        self.positions - self.first_position()
    }

    /// Small models need larger steps.
    pub fn learning_rate(&self) -> f32 {
        if self.width < 512 { 1e-4 } else { 3e-5 }
    }
}
