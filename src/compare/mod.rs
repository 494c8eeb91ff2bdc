//! What sets two corpora, or two parts of one, apart: their key words, and a word's changed company.

mod counted;

use counted::{Counted, Joined, join};
use lexassoc_files::named_enum;
use lexassoc_model::text::StopWords;
use lexassoc_model::{StopChoice, Subcorpus, WordId, keep_best};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::contrast::{Confidence, Contrast, Share};
use crate::{Error, Result};

/// The words listed for each side, unless a number is asked for.
const USUAL_COUNT: usize = 20;

named_enum! {
    /// One of two corpora.
    #[derive(JsonSchema)]
    pub enum Side {
        /// The first.
        A = "a",
        /// The second.
        B = "b",
    }
}

/// Which differences to list.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompareQuery {
    /// A word or item, to compare its company. Without one, the corpora's words are compared.
    pub word: Option<String>,
    /// How many words to list for each side. The default is up to 20, of those that score above 0.
    pub k: Option<usize>,
    /// Stop words are usually key words like any other, and left out of a word's company.
    pub stop_words: StopChoice,
}

/// A word that is commoner on one side. The three ratios are positive for the first.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// The word.
    pub word: String,
    /// The side on which it is commoner.
    pub side: Side,
    /// What ranks it: the size of its conservative log ratio. For a word's company, no more than
    /// the same ratio between that company and the rest of its own side.
    pub score: f64,
    /// Its tokens on the first side or, for a word's company, the paragraphs that the two share.
    pub count_a: u64,
    /// The same on the second.
    pub count_b: u64,
    /// That count in a million of all words' counts, on the first side.
    pub per_million_a: f64,
    /// The same on the second.
    pub per_million_b: f64,
    /// log₂ of the ratio of the two rates.
    pub log_ratio: f64,
    /// The log-likelihood ratio.
    pub g2: f64,
    /// The least that the log ratio can be, given the evidence; 0 if the difference may be chance.
    pub conservative_log_ratio: f64,
    /// For a word's company, the pair's NPMI on the first side; null if that lacks this word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub npmi_a: Option<Option<f64>>,
    /// The same on the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub npmi_b: Option<Option<f64>>,
}

/// A word that may be listed, under the side on which it is commoner.
struct Ranked<'a> {
    word: Joined<'a>,
    side: Side,
    id: WordId,
    score: f64,
    g2: f64,
}

struct Comparison<'a> {
    sides: [Counted<'a>; 2],
    confidence: Confidence,
    stop_words: Option<&'a StopWords>,
    /// Whether a difference that may be chance is listed too.
    lists_chance: bool,
}

/// The words of the first side, the most distinctive first, and then those of the second.
pub fn compare(a: &Subcorpus, b: &Subcorpus, query: &CompareQuery) -> Result<Vec<Difference>> {
    check_comparable(a, b, query.word.is_some())?;
    let stop_words = query.stop_words.list(a.model(), query.word.is_some())?;
    let count = |text| Counted::new(text, query.word.as_deref());
    let (first, second) = rayon::join(|| count(a), || count(b));
    let sides = [first?, second?];
    let heaps = join(&sides);
    let confidence = Confidence::among(heaps.iter().map(Vec::len).sum());
    let comparison = Comparison { sides, confidence, stop_words, lists_chance: query.k.is_some() };

    let rank = |words: Vec<_>| {
        words.into_iter().filter_map(|word| comparison.rank(word).transpose()).collect()
    };
    let ranked: Vec<Vec<_>> = heaps.into_par_iter().map(rank).collect::<Result<_>>()?;
    let (of_a, of_b): (Vec<_>, Vec<_>) =
        ranked.into_iter().flatten().partition(|ranked| ranked.side == Side::A);
    let best = [of_a, of_b].into_iter().flat_map(|mut ranked| {
        keep_best(&mut ranked, query.k.unwrap_or(USUAL_COUNT), |a, b| {
            b.score
                .total_cmp(&a.score)
                .then(b.g2.abs().total_cmp(&a.g2.abs()))
                .then_with(|| a.word.key.cmp(b.word.key))
        });
        ranked
    });
    best.map(|ranked| comparison.describe(ranked)).collect()
}

impl<'a> Comparison<'a> {
    fn contrast(&self, word: Joined) -> Contrast {
        let share = |side: usize| Share {
            count: word.sides[side].map_or(0, |entry| entry.count),
            size: self.sides[side].size,
        };
        Contrast { inside: share(0), outside: share(1) }
    }

    fn rank(&self, word: Joined<'a>) -> Result<Option<Ranked<'a>>> {
        let between = self.contrast(word);
        let (side, entry) = match word.sides {
            [Some(entry), _] if between.leans_inside() => (Side::A, entry),
            [_, Some(entry)] if between.mirrored().leans_inside() => (Side::B, entry),
            _ => return Ok(None),
        };
        let own_side = &self.sides[side as usize];
        let mut score = between.conservative_log_ratio(self.confidence).abs();
        if score > 0.0
            && let Some(own) = own_side.against_the_rest(entry)?
        {
            score = score.min(own.conservative_log_ratio(self.confidence).max(0.0));
        }
        let is_stop_word =
            |list: &StopWords| own_side.text.model().word(entry.id).map(|word| list.contains(word));
        let is_listed = (score > 0.0 || self.lists_chance)
            && !self.stop_words.map_or(Ok(false), is_stop_word)?;
        Ok(is_listed.then(|| Ranked { word, side, id: entry.id, score, g2: between.signed_g2() }))
    }

    fn describe(&self, Ranked { word, side, id, score, g2 }: Ranked) -> Result<Difference> {
        let between = self.contrast(word);
        Ok(Difference {
            word: self.sides[side as usize].text.model().word(id)?.into(),
            side,
            score,
            count_a: between.inside.count,
            count_b: between.outside.count,
            per_million_a: 1e6 * between.inside.rate(),
            per_million_b: 1e6 * between.outside.rate(),
            log_ratio: between.log_ratio(),
            g2,
            conservative_log_ratio: between.conservative_log_ratio(self.confidence),
            npmi_a: self.sides[0].npmi(word.key, between.inside.count)?,
            npmi_b: self.sides[1].npmi(word.key, between.outside.count)?,
        })
    }
}

fn check_comparable(a: &Subcorpus, b: &Subcorpus, needs_units: bool) -> Result<()> {
    let [a, b] = [a.model(), b.model()];
    for model in [a, b] {
        let problem = if !model.manifest().has_token_counts() {
            "is of format version 1, which has no counts of tokens. Build it again"
        } else if !model.manifest().complete_counts && !model.has_index() {
            "lacks its rarer words, which would seem to be absent. Build it again without `no_counts` and `max_words`, or with `index`"
        } else {
            continue;
        };
        return Err(Error::Invalid(format!("{} {problem}", model.path().display())));
    }
    let (ours, theirs) = (a.manifest(), b.manifest());
    let problem = if ours.tokeniser != theirs.tokeniser || ours.column != theirs.column {
        "make their tokens by different settings"
    } else if needs_units && ours.context != theirs.context {
        "count different context units"
    } else {
        return Ok(());
    };
    let [a, b] = [a, b].map(|model| model.path().display().to_string());
    Err(Error::Invalid(format!(
        "{a} and {b} {problem}, and cannot be compared. Build {b} again with `like={a:?}`"
    )))
}
