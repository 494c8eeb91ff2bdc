//! A trained scorer, and its file.

use std::path::Path;

use lexassoc_model::Model;
use serde::{Deserialize, Serialize};

use super::background::Background;
use super::features::{self, Extractor};
use super::fit::Weights;
use super::meaning::Meaning;
use crate::cloze::tools::Tools;
use crate::cloze::{Decision, Lexicon, Rule, SeenStories, Story, by_score};
use crate::{Error, Result};
use lexassoc_files::{Saved, TextFile};

const FORMAT_NAME: &str = "lexassoc-cloze-scorer";
/// Weights mean nothing apart from the code that computes their features, so a change to that code
/// needs a new version, and the old one kept. Version 2 adds those of `meaning` to version 1's.
const FORMAT_VERSION: u32 = 2;

/// A trained Story Cloze scorer. Its file is JSON, with the weights by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scorer {
    format: String,
    format_version: u32,
    /// The identity of the association model.
    model: String,
    weights: Weights,
    /// The same learner, shown no context.
    ending_only: Weights,
    #[serde(flatten)]
    extractor: Extractor,
    /// A scorer of version 1 remembers none.
    #[serde(default)]
    seen: SeenStories,
}

impl Scorer {
    pub(super) fn new(
        model: &Model,
        weights: Weights,
        ending_only: Weights,
        extractor: Extractor,
        seen: SeenStories,
    ) -> Self {
        let (format, model) = (FORMAT_NAME.into(), model.manifest().identity().into());
        Self {
            format,
            format_version: FORMAT_VERSION,
            model,
            weights,
            ending_only,
            extractor,
            seen,
        }
    }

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
            s.format == FORMAT_NAME && s.format_version <= FORMAT_VERSION && s.is_consistent()
        }) {
            return Ok(scorer);
        }
        Err(file.error(None, match serde_json::from_str::<Header>(&text) {
            Ok(Header { format, format_version }) if format == FORMAT_NAME && format_version > FORMAT_VERSION.into() => {
                format!("it has format version {format_version}, newer than the version {FORMAT_VERSION} that this lexassoc reads. Upgrade lexassoc")
            }
            _ => "it is not a whole scorer. `lexassoc cloze-train` writes one".into(),
        }).into())
    }

    fn is_consistent(&self) -> bool {
        let names = self.extractor.names();
        let fits = |weights: &Weights| {
            weights.features.iter().map(|feature| &*feature.0).eq(names.iter().map(|name| name.0))
        };
        fits(&self.weights)
            && fits(&self.ending_only)
            && self.extractor.background.as_ref().is_none_or(Background::is_consistent)
            && self.extractor.meaning.as_ref().is_none_or(Meaning::is_consistent)
    }

    /// Writes the scorer, whole or not at all.
    pub fn save(&self, mut file: Saved) -> Result<()> {
        file.put(&serde_json::to_vec(self).expect("a scorer is plain data"))?;
        Ok(file.finish()?)
    }

    pub(in crate::cloze) fn check_model(&self, model: &Model) -> Result<()> {
        let (path, checksum) = (model.path().display(), model.manifest().identity());
        if self.model == checksum
            && self.extractor.meaning.as_ref().is_some_and(|meaning| !meaning.is_of(model))
        {
            return Err(Error::Invalid(format!(
                "the scorer was trained with word vectors that {path} no longer has. Use a copy of the model that has them, or train again"
            )));
        }
        (self.model == checksum).then_some(()).ok_or_else(|| {
            Error::Invalid(format!(
                "the scorer was trained with another model: its checksum is {}, and that of {path} \
                 is {checksum}. Use that model, or train again with this one",
                self.model
            ))
        })
    }

    pub(in crate::cloze) fn lexicon(&self) -> &Lexicon {
        &self.extractor.lexicon
    }

    pub(in crate::cloze) fn seen(&self) -> &SeenStories {
        &self.seen
    }

    fn features(&self, tools: &mut Tools, story: &Story) -> Result<[features::Ending; 2]> {
        self.extractor.extract(tools, story)
    }

    pub(in crate::cloze) fn score(&self, tools: &mut Tools, story: &Story) -> Result<[f64; 2]> {
        Ok(self.features(tools, story)?.map(|ending| self.weights.score(&ending)))
    }

    /// The scorer's decision, and that of its ending-only control.
    pub(in crate::cloze) fn decide_with_control(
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
    pub(in crate::cloze) fn weigh(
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
