//! Commonsense inference in the manner of COMET (Bosselut et al. 2019): a language model tuned to
//! complete a ConceptNet head and relation with a tail.

mod embed;
mod phrase;
mod train;
mod tuples;
mod word2vec;

use std::collections::BTreeSet;

use anyhow::Result;
pub use embed::Embedder;

pub use train::{CommonsenseTraining, train};
pub use tuples::read;

use self::phrase::Phrases;
use crate::folder::Folder;
use crate::nn::Weights;
use crate::pretrained::{LanguageModel, Pretrained};
use crate::progress::Progress;

/// ConceptNet's name for each relation, and the words that the model reads for it.
pub const RELATIONS: [(&str, &str); 2] = [("Causes", " causes"), ("HasPrerequisite", " requires")];

/// The tails that are kept for each relation.
const TAILS: usize = 3;
const MAX_TAIL_TOKENS: usize = 6;
/// The heads that are completed together.
const BATCH: usize = 96;

/// The tails for each relation, the likeliest first.
pub type Inference = [Vec<String>; 2];

/// A trained model.
#[derive(Debug)]
pub struct Commonsense {
    pub model: Pretrained,
    network: LanguageModel,
}

impl Commonsense {
    pub fn open(folder: &Folder, prefix: &str) -> Result<Self> {
        let model = Pretrained::open(folder, prefix)?;
        let network = LanguageModel::new(&model.config, &mut Weights::frozen(&model.tensors))?;
        Ok(Self { model, network })
    }

    /// For each sentence, its phrase and what follows from that.
    pub fn infer(
        &self,
        sentences: &[&str],
        progress: Progress,
    ) -> Result<Vec<(String, Inference)>> {
        let cutter = Phrases::default();
        let phrases: Vec<_> = sentences.iter().map(|sentence| cutter.of(sentence)).collect();
        let heads = phrases.iter().map(String::as_str).filter(|phrase| !phrase.is_empty());
        let heads = Vec::from_iter(heads.collect::<BTreeSet<_>>());
        let completed = complete(&self.model, &self.network, &heads, progress)?;
        let tails =
            |phrase: &str| heads.binary_search(&phrase).ok().map(|at| completed[at].clone());
        Ok(phrases
            .iter()
            .map(|phrase| (phrase.clone(), tails(phrase).unwrap_or_default()))
            .collect())
    }
}

/// GPT-2's words start with their space.
fn spaced(model: &Pretrained, words: &str) -> Result<Vec<u32>> {
    model.ids(&format!(" {words}"))
}

fn complete(
    model: &Pretrained,
    network: &LanguageModel,
    heads: &[&str],
    progress: Progress,
) -> Result<Vec<Inference>> {
    let relations = RELATIONS.iter().map(|(_, words)| model.ids(words));
    let relations = relations.collect::<Result<Vec<_>>>()?;
    let (task, mut all) = (progress.task("Inferring", heads.len()), Vec::new());
    for heads in heads.chunks(BATCH) {
        let ids = heads.iter().map(|head| spaced(model, head)).collect::<Result<Vec<_>>>()?;
        let found = network.beam_search(&ids, &relations, TAILS, MAX_TAIL_TOKENS)?;
        let texts = |tails: &Vec<Vec<u32>>| {
            tails.iter().map(|ids| Ok(model.text(ids)?.trim().into())).collect::<Result<_>>()
        };
        for [causes, needs] in found.as_chunks().0 {
            all.push([texts(causes)?, texts(needs)?]);
        }
        task.advance(heads.len());
    }
    Ok(all)
}
