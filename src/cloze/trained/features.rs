//! What the scorer knows of an ending.

use std::hash::BuildHasher;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::background::{self, Background};
use super::kinds::{Kind, Name, squash};
use super::meaning::Meaning;
use crate::Result;
use crate::cloze::sentiment::{self, Word};
use crate::cloze::tools::Tools;
use crate::cloze::{Lexicon, SentenceSentiment, Story};

const NAMES: &[Name] = &[
    ("words", Kind::Style),
    ("log words", Kind::Style),
    ("characters", Kind::Style),
    ("sentiment", Kind::Ending),
    ("strength of sentiment", Kind::Ending),
    ("sentiment × sentence 1's", Kind::Context),
    ("sentiment × sentence 2's", Kind::Context),
    ("sentiment × sentence 3's", Kind::Context),
    ("sentiment × sentence 4's", Kind::Context),
    ("sentiment × the context's", Kind::Context),
    ("cohesion sum, full", Kind::Context),
    ("cohesion mean, full", Kind::Context),
    ("cohesion sum, last", Kind::Context),
    ("cohesion mean, last", Kind::Context),
    ("words shared with sentence 1", Kind::Context),
    ("words shared with sentence 4", Kind::Context),
    ("words shared with the context", Kind::Context),
];

/// The features of one ending.
#[derive(Debug, Clone)]
pub(super) struct Ending {
    pub values: Vec<f64>,
    /// Its tokens with a space between, from `^` to `$`; and its text in lower case without
    /// quotation marks, which file formats treat differently.
    texts: [String; 2],
    /// The distinct word 1- and 2-grams of the first, and character 3- to 5-grams of the second.
    ngrams: [Vec<(u64, Range<usize>)>; 2],
}

/// Stands for an n-gram within one process, where comparing text would take most of the time.
pub(super) fn key(ngram: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(ngram)
}

impl Ending {
    fn new(values: Vec<f64>, words: String, characters: String) -> Self {
        let starts = words.match_indices(' ').map(|(at, _)| at + 1);
        let starts: Vec<_> = [0].into_iter().chain(starts).chain([words.len() + 1]).collect();
        let unigrams = starts[1..starts.len() - 1].windows(2).map(|edges| edges[0]..edges[1] - 1);
        let of_words =
            distinct(&words, unigrams.chain(starts.windows(3).map(|edges| edges[0]..edges[2] - 1)));
        let starts: Vec<_> =
            characters.char_indices().map(|(at, _)| at).chain([characters.len()]).collect();
        let of_characters = distinct(
            &characters,
            (3..=5).flat_map(|n| starts.windows(n + 1).map(move |edges| edges[0]..edges[n])),
        );
        Self { values, texts: [words, characters], ngrams: [of_words, of_characters] }
    }

    /// The [`key`] and text of each n-gram of words (list 0) or of characters (list 1).
    pub fn ngrams(&self, list: usize) -> impl Iterator<Item = (u64, &str)> {
        self.ngrams[list].iter().map(move |(key, range)| (*key, &self.texts[list][range.clone()]))
    }
}

fn distinct(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> Vec<(u64, Range<usize>)> {
    let (mut seen, mut kept) =
        (hashbrown::HashSet::with_capacity(3 * text.len()), Vec::with_capacity(3 * text.len()));
    let keyed = ranges.map(|range| (key(&text[range.clone()]), range));
    keyed.filter(|&(key, _)| seen.insert(key)).for_each(|ngram| kept.push(ngram));
    kept
}

/// All that features are computed with, apart from the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Extractor {
    pub lexicon: Lexicon,
    pub background: Option<Background>,
    /// It is there if the model had vectors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meaning>,
}

impl Extractor {
    /// The names of [`Ending::values`], in order.
    pub fn names(&self) -> Vec<Name> {
        let plain =
            NAMES.iter().chain(background::NAMES.iter().filter(|_| self.background.is_some()));
        plain.copied().chain(self.meaning.iter().flat_map(Meaning::names)).collect()
    }
    pub fn extract(&self, tools: &mut Tools, story: &Story) -> Result<[Ending; 2]> {
        let words = tools.words(story);
        let sentiments = words.each_ref().map(|words| SentenceSentiment::of(words, &self.lexicon));
        let moods = sentiments[..4]
            .iter()
            .map(|sentence| sentence.value)
            .chain([sentiment::of_story(&sentiments[..4])]);
        let moods: Vec<_> = moods.map(squash).collect();
        let cohesion = [tools.cohesion(story, 0)?, tools.cohesion(story, 3)?];
        let stems = words.each_ref().map(|words| tools.stems.of(words));
        let meanings = self
            .meaning
            .as_ref()
            .map(|meaning| meaning.values(tools, story, &words))
            .transpose()?;
        let terms = self
            .background
            .as_ref()
            .map(|background| (background, background.read(&words, &stems, &tools.stems)));

        Ok([0, 1].map(|index| {
            let (ending, text) =
                (&words[4 + index], story.endings[index].replace('"', "").to_lowercase());
            let (length, mood) = (ending.len() as f64, squash(sentiments[4 + index].value));
            let mut values =
                vec![length, length.max(1.0).ln(), text.chars().count() as f64, mood, mood.abs()];
            values.extend(moods.iter().map(|context| mood * context));
            values.extend(
                cohesion.iter().flat_map(|pair| [pair[index].sum, pair[index].mean.unwrap_or(0.0)]),
            );
            let content: Vec<_> = ending
                .iter()
                .zip(&stems[4 + index])
                .filter(|(word, _)| word.is_content)
                .map(|pair| pair.1)
                .collect();
            values.extend([&stems[..1], &stems[3..4], &stems[..4]].map(|sentences| {
                let shared = content
                    .iter()
                    .filter(|stem| sentences.iter().any(|sentence| sentence.contains(stem)));
                shared.count() as f64 / content.len().max(1) as f64
            }));
            if let Some((background, terms)) = &terms {
                background.extend(terms, index, ending, mood, &mut values);
            }
            values.extend(meanings.iter().flat_map(|meanings| &meanings[index]));
            Ending::new(values, joined(ending), text)
        }))
    }
}

fn joined(words: &[Word]) -> String {
    ["^"]
        .into_iter()
        .chain(words.iter().map(|word| &*word.token))
        .chain(["$"])
        .collect::<Vec<_>>()
        .join(" ")
}
