//! BERT, RoBERTa and GPT-2, from the Hugging Face Hub or a folder.

mod config;
mod encoder;
mod generate;
mod hub;
mod language;
mod names;
mod past;
mod transformer;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tokenizers::Tokenizer;

pub use config::{Config, Family};
pub use encoder::{Encoded, Encoder, LongStories, report_cut};
pub use language::{Continuation, LanguageModel};

use crate::folder::{Files, Folder};
use crate::nn::{self, Tensors};
use crate::progress::Progress;

const CONFIG: &str = "config.json";
const TOKENISER: &str = "tokenizer.json";
/// The file of a network's weights.
pub const WEIGHTS: &str = "model.safetensors";

/// The encoder that scores stories best.
pub const ROBERTA: &str = "FacebookAI/roberta-base";
/// The encoder that is quickest to train.
pub const MINI_LM: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// A transformer's settings, tokeniser and weights.
#[derive(Debug)]
pub struct Pretrained {
    pub config: Config,
    pub tokeniser: Tokenizer,
    /// Under BERT's names, whatever the family.
    pub tensors: Tensors,
    /// The settings and the tokeniser as they came.
    sources: [Vec<u8>; 2],
}

impl Pretrained {
    /// As [`Self::fetch`], for a model that must be a BERT or a RoBERTa.
    pub fn encoder(name: &str, progress: Progress) -> Result<Self> {
        let model = Self::fetch(name, progress)?;
        ensure!(
            model.config.family != Family::Gpt2,
            "{name} is no encoder. Choose a BERT or RoBERTa"
        );
        Ok(model)
    }

    /// The same for a GPT-2.
    pub fn generator(name: &str, progress: Progress) -> Result<Self> {
        let model = Self::fetch(name, progress)?;
        ensure!(model.config.family == Family::Gpt2, "{name} cannot write. Choose a GPT-2 model");
        Ok(model)
    }

    /// Reads the folder of this name or, if there is none, the model of this name on the Hub.
    pub fn fetch(name: &str, progress: Progress) -> Result<Self> {
        let read = |file| {
            let path = match Path::new(name) {
                folder if folder.is_dir() => folder.join(file),
                _ => hub::download(name, file, progress)?,
            };
            std::fs::read(&path).map_err(|cause| {
                anyhow!(
                    "cannot read {}: {cause}. A model needs {CONFIG}, {TOKENISER} and {WEIGHTS}",
                    path.display()
                )
            })
        };
        Self::read(read).with_context(|| format!("cannot use the model {name}"))
    }

    /// Reads what [`Self::files`] gave, with `prefix` before each name.
    pub fn open(folder: &Folder, prefix: &str) -> Result<Self> {
        Self::read(|file| folder.read(&format!("{prefix}{file}")))
    }

    fn read(read: impl Fn(&'static str) -> Result<Vec<u8>>) -> Result<Self> {
        let settings = read(CONFIG)?;
        let config = Config::parse(&settings).context(CONFIG)?;
        let vocabulary = read(TOKENISER)?;
        let mut tokeniser =
            Tokenizer::from_bytes(&vocabulary).map_err(|cause| anyhow!("{TOKENISER}: {cause}"))?;
        // Some tokenisers are saved to cut and pad every text. And "[SEP]" in a story is only text.
        tokeniser.with_padding(None).with_truncation(None).map_err(|cause| anyhow!(cause))?;
        tokeniser.set_encode_special_tokens(true);
        ensure!(
            tokeniser.get_vocab_size(true) <= config.vocabulary,
            "{TOKENISER} has more tokens than {CONFIG} allows. Are both from one model?"
        );
        let stored = nn::decode(&read(WEIGHTS)?)
            .map_err(|cause| anyhow!("{WEIGHTS} is damaged ({cause}). Get it again"))?;
        let tensors = names::as_bert(stored)?;
        Ok(Self { config, tokeniser, tensors, sources: [settings, vocabulary] })
    }

    /// The files of this model with other weights, each name after `prefix`.
    pub fn files(&self, tensors: &Tensors, prefix: &str) -> Result<Files> {
        let [settings, vocabulary] = self.sources.clone();
        let files = [(CONFIG, settings), (TOKENISER, vocabulary), (WEIGHTS, nn::encode(tensors)?)];
        Ok(files.map(|(name, bytes)| (format!("{prefix}{name}"), bytes)).into())
    }

    /// Tells this model from others, so that a checkpoint is resumed only with the same.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        self.sources.iter().for_each(|source| hasher.update(source));
        self.tensors.values().for_each(|tensor| hasher.update(&safetensors::View::data(&tensor)));
        hasher.finalize()
    }

    /// The tokens of `text`, with none added.
    pub fn ids(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokeniser.encode_fast(text, false).map_err(|e| anyhow!(e))?.get_ids().to_vec())
    }

    /// The text of some tokens.
    pub fn text(&self, ids: &[u32]) -> Result<String> {
        self.tokeniser.decode(ids, true).map_err(|cause| anyhow!(cause))
    }
}
