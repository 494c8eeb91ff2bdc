//! Lexical cohesion: how strongly the words of two texts go together.

use hashbrown::HashSet;
use lexassoc_model::measures::relatedness;
use lexassoc_model::text::{StopWords, Tokens};
use lexassoc_model::{ContentWords, MeasureKind, Model, Vectors, WordId, keep_best};
use schemars::JsonSchema;
use serde::Serialize;

use crate::bag::{Bag, OpenBag};
use crate::{Error, Result};

/// The cohesion of two texts.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Cohesion {
    /// The sum of PNPMI, or of the scorer's measure, over every pair of one content token from each text.
    pub sum: f64,
    /// The sum over the number of pairs; null if there are none.
    pub mean: Option<f64>,
    /// The number of those pairs.
    pub pairs: u64,
    /// The content words that the model does not know. Their pairs add 0.
    pub unknown: Vec<String>,
}

/// What one pair of words adds to a cohesion sum.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Contribution {
    /// The word of the first text.
    pub a: String,
    /// The word of the second text.
    pub b: String,
    /// Their PNPMI.
    pub pnpmi: f64,
    /// Their score, if the scorer has another measure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// How many pairs of tokens they make.
    pub times: u64,
}

/// Scores texts with a model. It remembers the words that it has met, so keep one for each thread.
#[derive(Debug)]
pub struct TextScorer<'a> {
    pub(crate) words: ContentWords<'a>,
    tokens: Tokens,
    measure: MeasureKind,
    /// They are there if the measure needs them.
    vectors: Option<Vectors<'a>>,
}

impl<'a> TextScorer<'a> {
    /// A scorer that drops the stop words of the model's language.
    pub fn new(model: &'a Model) -> Self {
        Self::with_stop_words(model, model.stop_words().clone())
    }

    /// A scorer with another stop list.
    pub fn with_stop_words(model: &'a Model, stop_words: StopWords) -> Self {
        let (tokens, measure) = Default::default();
        Self { words: ContentWords::new(model, stop_words), tokens, measure, vectors: None }
    }

    /// The same under `pnpmi`, `cosine` or `relatedness`. The last two score words that never met.
    pub fn with_measure(self, measure: MeasureKind) -> Result<Self> {
        if measure != MeasureKind::Pnpmi && !measure.needs_vectors() {
            return Err(Error::Invalid(format!(
                "texts are scored by pnpmi, cosine or relatedness, and not by {measure}"
            )));
        }
        let vectors =
            measure.needs_vectors().then(|| self.model().vectors(measure.name())).transpose()?;
        Ok(Self { measure, vectors, ..self })
    }

    /// A scorer with the same settings, for another thread.
    pub fn fresh(&self) -> Self {
        Self {
            measure: self.measure,
            vectors: self.vectors,
            ..Self::with_stop_words(self.model(), self.words.stop_words().clone())
        }
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.words.model()
    }

    /// The content words of `text`.
    pub fn bag(&mut self, text: &str) -> Result<Bag> {
        let (tokeniser, mut bag) = (self.model().tokeniser(), OpenBag::default());
        for piece in tokeniser.pieces(text) {
            tokeniser.tokenise(piece, &mut self.tokens);
            bag.fill(&mut self.words, &self.tokens, 0..self.tokens.len())?;
        }
        Ok(bag.close())
    }

    /// The cohesion of two texts.
    pub fn cohesion(&mut self, a: &str, b: &str) -> Result<Cohesion> {
        let (a, b) = (self.bag(a)?, self.bag(b)?);
        self.cohesion_of_bags(&a, &b)
    }

    /// The cohesion of two texts that have been read already.
    pub fn cohesion_of_bags(&self, a: &Bag, b: &Bag) -> Result<Cohesion> {
        let mut sum = 0.0;
        self.for_each_link(a, b, |i, j, pnpmi| {
            sum += pnpmi * (a.repeats[i] * b.repeats[j]) as f64
        })?;
        let pairs = a.tokens * b.tokens;
        let mut seen = HashSet::new();
        let unknown =
            a.unknown.iter().chain(&b.unknown).filter(|&word| seen.insert(word)).cloned().collect();
        Ok(Cohesion { sum, mean: (pairs > 0).then(|| sum / pairs as f64), pairs, unknown })
    }

    /// The `k` pairs of words that add most to the cohesion of two texts, the largest first.
    pub fn explain(&mut self, a: &str, b: &str, k: usize) -> Result<Vec<Contribution>> {
        let (a, b) = (self.bag(a)?, self.bag(b)?);
        self.strongest_links(&a, &b, k, |_, _| true)
    }

    /// The `k` pairs of distinct words that add most to a text's tightness.
    pub fn explain_tightness(&mut self, text: &str, k: usize) -> Result<Vec<Contribution>> {
        let mut words = self.bag(text)?;
        words.repeats.fill(1);
        self.strongest_links(&words, &words, k, |i, j| i < j)
    }

    /// The same among the pairs whose indexes are `wanted`.
    fn strongest_links(
        &self,
        a: &Bag,
        b: &Bag,
        k: usize,
        wanted: impl Fn(usize, usize) -> bool,
    ) -> Result<Vec<Contribution>> {
        let mut links = Vec::new();
        let rank = |links: &mut Vec<(usize, usize, f64)>| {
            let adds =
                |&(i, j, pnpmi): &(usize, usize, f64)| pnpmi * (a.repeats[i] * b.repeats[j]) as f64;
            keep_best(links, k, |x, y| {
                adds(y).total_cmp(&adds(x)).then((x.0, x.1).cmp(&(y.0, y.1)))
            });
        };
        self.for_each_link(a, b, |i, j, score| {
            links.extend(wanted(i, j).then_some((i, j, score)));
            if links.len() > k.saturating_mul(2).max(4096) {
                rank(&mut links);
            }
        })?;
        rank(&mut links);
        let word = |id| self.model().word(id).map(str::to_owned);
        let describe = |(i, j, score): (usize, usize, f64)| {
            Ok(Contribution {
                a: word(a.ids[i])?,
                b: word(b.ids[j])?,
                pnpmi: self.model().pnpmi_of_ids(a.ids[i], b.ids[j])?,
                score: self.vectors.map(|_| score),
                times: a.repeats[i] * b.repeats[j],
            })
        };
        links.into_iter().map(describe).collect()
    }

    /// Calls `visit` with the indexes and score of each word of `rarer` and a more frequent word of
    /// `commoner`, unless that is a PNPMI of 0. Both are in rising order.
    #[inline]
    pub(crate) fn for_each_pair(
        &self,
        rarer: &[WordId],
        commoner: &[WordId],
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        let Some(vectors) = self.vectors else {
            return Ok(self.model().for_each_positive_pair(rarer, commoner, visit)?);
        };
        let mut pnpmis = Vec::new();
        for (i, &word) in rarer.iter().enumerate() {
            let others = &commoner[..commoner.partition_point(|&other| other < word)];
            pnpmis.clear();
            if self.measure == MeasureKind::Relatedness {
                pnpmis.resize(others.len(), 0.0);
                self.model()
                    .for_each_positive_pair(&[word], others, |_, j, pnpmi| pnpmis[j] = pnpmi)?;
            }
            for (j, &other) in others.iter().enumerate() {
                let cosine = vectors.cosine(word, other);
                visit(i, j, pnpmis.get(j).map_or(cosine, |&pnpmi| relatedness(cosine, pnpmi)));
            }
        }
        Ok(())
    }

    /// The same for all pairs of a word of `a` and one of `b`. A word scores 1 with itself.
    pub(crate) fn for_each_link(
        &self,
        a: &Bag,
        b: &Bag,
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        self.for_each_pair(&a.ids, &b.ids, &mut visit)?;
        self.for_each_pair(&b.ids, &a.ids, |j, i, score| visit(i, j, score))?;
        for (i, id) in a.ids.iter().enumerate() {
            b.ids.binary_search(id).into_iter().for_each(|j| visit(i, j, 1.0));
        }
        Ok(())
    }
}
