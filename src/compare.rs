//! What sets two corpora, or two parts of one, apart: their key words, and a word's changed company.

use hashbrown::HashMap;
use lexassoc_files::named_enum;
use lexassoc_model::index::Tally;
use lexassoc_model::{PairCounts, StopChoice, Subcorpus, WordId, keep_best};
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

/// What is counted on one side.
struct Counted<'a> {
    text: &'a Subcorpus<'a>,
    words: Vec<(WordId, u64)>,
    size: u64,
    company: Option<Company>,
}

/// What else is known of a side when its counts are one word's company.
#[derive(Clone, Copy)]
struct Company {
    /// The paragraphs that hold that word.
    paragraphs: u64,
    /// The sum of all words' counts of paragraphs. As a size, it allows for paragraphs' lengths.
    all: u64,
}

/// A word's id and count on each side.
type Joined = [Option<(WordId, u64)>; 2];

struct Ranked<'a> {
    key: &'a [u8],
    joined: Joined,
    score: f64,
    g2: f64,
}

/// The words of the first side, the most distinctive first, and then those of the second.
pub fn compare(a: &Subcorpus, b: &Subcorpus, query: &CompareQuery) -> Result<Vec<Difference>> {
    check_comparable(a, b, query.word.is_some())?;
    let stop_words = query.stop_words.list(a.model(), query.word.is_some())?;
    let count = |text| Counted::new(text, query.word.as_deref());
    let (first, second) = rayon::join(|| count(a), || count(b));
    let sides = [first?, second?];
    let words = join(&sides)?;
    let confidence = Confidence::among(words.len());
    let contrast = |joined: &Joined| {
        let share = |side: usize| Share {
            count: joined[side].map_or(0, |(_, count)| count),
            size: sides[side].size,
        };
        Contrast { inside: share(0), outside: share(1) }
    };

    let mut ranked: [Vec<Ranked>; 2] = Default::default();
    for (key, joined) in words {
        let between = contrast(&joined);
        let side = usize::from(!between.leans_inside());
        let Some((word, count)) =
            joined[side].filter(|_| side == 0 || between.mirrored().leans_inside())
        else {
            continue;
        };
        let mut score = between.conservative_log_ratio(confidence).abs();
        if score > 0.0
            && let Some(own) = sides[side].against_the_rest(word, count)?
        {
            score = score.min(own.conservative_log_ratio(confidence).max(0.0));
        }
        let is_stop_word = |list: &lexassoc_model::text::StopWords| {
            sides[side].text.model().word(word).map(|word| list.contains(word))
        };
        if (score > 0.0 || query.k.is_some()) && !stop_words.map_or(Ok(false), is_stop_word)? {
            ranked[side].push(Ranked { key, joined, score, g2: between.signed_g2() });
        }
    }

    let mut differences = Vec::new();
    for (side, mut ranked) in ranked.into_iter().enumerate() {
        keep_best(&mut ranked, query.k.unwrap_or(USUAL_COUNT), |a, b| {
            b.score
                .total_cmp(&a.score)
                .then(b.g2.abs().total_cmp(&a.g2.abs()))
                .then_with(|| a.key.cmp(b.key))
        });
        for Ranked { key, joined, score, g2 } in ranked {
            let (between, (word, _)) =
                (contrast(&joined), joined[side].expect("it is commoner there"));
            differences.push(Difference {
                word: sides[side].text.model().word(word)?.into(),
                side: Side::ALL[side],
                score,
                count_a: between.inside.count,
                count_b: between.outside.count,
                per_million_a: 1e6 * between.inside.rate(),
                per_million_b: 1e6 * between.outside.rate(),
                log_ratio: between.log_ratio(),
                g2,
                conservative_log_ratio: between.conservative_log_ratio(confidence),
                npmi_a: sides[0].npmi(key, between.inside.count)?,
                npmi_b: sides[1].npmi(key, between.outside.count)?,
            });
        }
    }
    Ok(differences)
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

/// Every word of either side, by its key.
fn join<'a>(sides: &[Counted<'a>; 2]) -> Result<HashMap<&'a [u8], Joined>> {
    let mut words =
        HashMap::<_, Joined>::with_capacity(sides.iter().map(|side| side.words.len()).sum());
    for (number, side) in sides.iter().enumerate() {
        for &(word, count) in &side.words {
            words.entry(side.text.key(word)?).or_default()[number] = Some((word, count));
        }
    }
    Ok(words)
}

impl<'a> Counted<'a> {
    fn new(text: &'a Subcorpus<'a>, word: Option<&str>) -> Result<Self> {
        let all: Vec<_> = text.words()?.collect::<Result<_, _>>()?;
        let Some(word) = word else {
            let words = all.into_iter().map(|(word, found)| (word, found.tokens)).collect();
            return Ok(Self { text, words, size: text.size().tokens, company: None });
        };
        let (paragraphs, company) = company_of(text, word).map_err(|error| match error {
            Error::Model(
                cause @ (lexassoc_model::Error::UnknownWord { .. }
                | lexassoc_model::Error::Absent { .. }),
            ) => Error::Invalid(format!(
                "{}: {cause}. Both sides must have the word",
                text.model().path().display()
            )),
            other => other,
        })?;
        let words: Vec<_> =
            company.iter().map(|(word, count)| (WordId::new(word), count)).collect();
        let all = all.iter().map(|(_, found)| found.paragraphs).sum();
        let size = words.iter().map(|&(_, count)| count).sum();
        Ok(Self { text, words, size, company: Some(Company { paragraphs, all }) })
    }

    /// For a word's company: how much commoner `word` is there than in the rest of this side.
    fn against_the_rest(&self, word: WordId, count: u64) -> Result<Option<Contrast>> {
        let Some(Company { all, .. }) = self.company else { return Ok(None) };
        let whole = Share { count: self.text.count_word(word)?.paragraphs, size: all };
        Ok(Some(Contrast::of_part(Share { count, size: self.size }, whole)))
    }

    fn npmi(&self, key: &[u8], both: u64) -> Result<Option<Option<f64>>> {
        let Some(Company { paragraphs: a, .. }) = self.company else { return Ok(None) };
        let word = self.text.model().any_id(&String::from_utf8_lossy(key))?;
        let b = word
            .map(|word| self.text.count_word(word))
            .transpose()?
            .map_or(0, |found| found.paragraphs);
        Ok(Some(
            (b > 0).then(|| PairCounts { both, a, b, total: self.text.size().paragraphs }.npmi()),
        ))
    }
}

/// The paragraphs that hold a word, and how many of them hold each other word.
fn company_of(text: &Subcorpus, word: &str) -> Result<(u64, Tally<u64>)> {
    if !text.model().has_index() && text.model().term(word)?.id().is_none() {
        text.model().require_known(word)?;
    }
    let item = text.item(word)?;
    match text.count(&item)?.paragraphs {
        0 => Err(text.absent(word).into()),
        paragraphs => Ok((paragraphs, text.company(&item)?)),
    }
}
