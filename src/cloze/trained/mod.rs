//! A trained scorer: logistic regression on the difference between two endings' features.

mod association;
mod background;
mod features;
mod fit;
mod language;
mod linear;
mod training;

use std::path::Path;

pub(super) use background::Stems;
use lexassoc_model::Model;
use serde::{Deserialize, Serialize};
pub use training::{TrainOptions, Training, train};

use self::background::Background;
use self::features::Extractor;
use self::fit::Weights;
use super::solver::{Tools, by_score};
use super::{Decision, Lexicon, Rule, Story};
use crate::files::{Saved, TextFile};
use crate::{Error, Result};

const FORMAT_NAME: &str = "lexassoc-cloze-scorer";
/// Weights mean nothing apart from the code that computes their features, so a change to that code
/// needs a new version, and the old one kept.
const FORMAT_VERSION: u32 = 1;

/// A trained Story Cloze scorer. Its file is JSON, with the weights by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scorer {
    format: String,
    format_version: u32,
    /// The checksum of the association model.
    model: String,
    weights: Weights,
    /// The same learner, shown no context.
    ending_only: Weights,
    lexicon: Lexicon,
    background: Option<Background>,
}

impl Scorer {
    /// Reads the file that [`Self::save`] wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            format_version: u64,
        }
        let file = TextFile::from(path);
        let text = file.read()?;
        let parsed = serde_json::from_str::<Self>(&text).ok();
        if let Some(scorer) = parsed.filter(|s| {
            s.format == FORMAT_NAME && s.format_version == FORMAT_VERSION && s.is_consistent()
        }) {
            return Ok(scorer);
        }
        Err(file.error(None, match serde_json::from_str::<Header>(&text) {
            Ok(Header { format, format_version }) if format == FORMAT_NAME && format_version > FORMAT_VERSION.into() => {
                format!("it has format version {format_version}, newer than the version {FORMAT_VERSION} that this lexassoc reads. Upgrade lexassoc")
            }
            _ => "it is not a whole scorer. `lexassoc cloze-train` writes one".into(),
        }))
    }

    fn is_consistent(&self) -> bool {
        let names = features::names(self.background.is_some());
        let fits = |weights: &Weights| {
            weights.features.iter().map(|feature| &*feature.0).eq(names.iter().map(|name| name.0))
        };
        fits(&self.weights)
            && fits(&self.ending_only)
            && self.background.as_ref().is_none_or(Background::is_consistent)
    }

    /// Writes the scorer, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Saved::whole(path.as_ref(), &serde_json::to_vec(self).expect("a scorer is plain data"))
    }

    pub(super) fn check_model(&self, model: &Model) -> Result<()> {
        let (path, checksum) = (model.path().display(), &model.manifest().checksum);
        (self.model == *checksum).then_some(()).ok_or_else(|| {
            Error::Invalid(format!(
                "the scorer was trained with another model: its checksum is {}, and that of {path} \
                 is {checksum}. Use that model, or train again with this one",
                self.model
            ))
        })
    }

    pub(super) fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }

    fn features(&self, tools: &mut Tools, story: &Story) -> Result<[features::Ending; 2]> {
        Extractor { lexicon: &self.lexicon, background: self.background.as_ref() }
            .extract(tools, story)
    }

    pub(super) fn score(&self, tools: &mut Tools, story: &Story) -> Result<[f64; 2]> {
        Ok(self.features(tools, story)?.map(|ending| self.weights.score(&ending)))
    }

    /// The scorer's decision, and that of its ending-only control.
    pub(super) fn decide_with_control(
        &self,
        tools: &mut Tools,
        story: &Story,
    ) -> Result<(Decision, Decision)> {
        let endings = self.features(tools, story)?;
        let decide = |weights: &Weights| {
            by_score(story, endings.each_ref().map(|ending| weights.score(ending)), Rule::Scorer)
        };
        Ok((decide(&self.weights), decide(&self.ending_only)))
    }

    /// The `k` features that do most to set the first ending above the second, or below it.
    pub(super) fn weigh(
        &self,
        tools: &mut Tools,
        story: &Story,
        k: usize,
    ) -> Result<Vec<(String, f64)>> {
        let [first, second] = self.features(tools, story)?;
        let mut terms: Vec<_> = (self.weights.terms(&first).zip(self.weights.terms(&second)))
            .map(|((name, first), (_, second))| (name.to_owned(), first - second))
            .collect();
        terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        terms.truncate(k);
        Ok(terms)
    }
}

/// Six significant digits keep a scorer's file short.
fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// Writes a hash map in the order of its keys, so that the same training gives the same file.
fn sorted<K: Ord + Serialize, V: Serialize, S: serde::Serializer>(
    map: &hashbrown::HashMap<K, V>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    map.iter().collect::<std::collections::BTreeMap<_, _>>().serialize(serializer)
}
