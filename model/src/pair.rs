//! Everything a model can say of two words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::measures::{PairCounts, relatedness, salience};
use crate::{Error, Measure, MeasureKind, Model, Resolver, Result, Term, WordId};

/// Why a pair has its score. The first that fits applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// A query is empty, as a cell of a table may be.
    Missing,
    /// A query is no token, or several.
    NotAWord,
    /// A word is not in the vocabulary.
    UnknownWord,
    /// The words never share a paragraph.
    Unseen,
    /// A word or the pair is under a threshold.
    TooRare,
    /// The words meet no more often than chance.
    NotAssociated,
    /// The words meet more often than chance.
    Associated,
    /// Unseen, too rare or not associated: a model without counts cannot tell which.
    NotStored,
}

impl Status {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::NotAWord => "not_a_word",
            Self::UnknownWord => "unknown_word",
            Self::Unseen => "unseen",
            Self::TooRare => "too_rare",
            Self::NotAssociated => "not_associated",
            Self::Associated => "associated",
            Self::NotStored => "not_stored",
        }
    }
}

/// The association of two words.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// What the two queries were found to be.
    pub terms: [Term; 2],
    /// From 0 to 1.
    pub pnpmi: f64,
    /// Why.
    pub status: Status,
    /// The counts, if the model has them and both words.
    pub counts: Option<PairCounts>,
    /// The cosine of their vectors, if the model has those and both are known words.
    pub cosine: Option<f64>,
    /// Their salience, if both are known.
    pub(crate) salience: Option<f64>,
    /// The paragraphs that hold each, if they were counted in the text; 0 for one that is not listed.
    pub(crate) paragraphs: Option<[u64; 2]>,
}

impl Pair {
    /// The pair's score. It has none if a query is no word. Apart from PNPMI, which is then 0, a
    /// measure has none for a word that is not known, and none where it would be infinite.
    #[inline]
    pub fn score(&self, measure: &Measure) -> Option<f64> {
        match measure.kind() {
            _ if self.terms.contains(&Term::NotAWord) => None,
            MeasureKind::Pnpmi => Some(self.pnpmi),
            MeasureKind::Salience => self.salience,
            MeasureKind::Cosine => self.cosine,
            MeasureKind::Relatedness => Some(relatedness(self.cosine?, self.pnpmi)),
            _ => measure.of(&self.counts_of_known()?),
        }
    }

    /// The paragraphs that hold each word, if the vocabulary has it.
    #[inline]
    pub fn word_counts(&self, model: &Model) -> Result<[Option<u64>; 2]> {
        if let Some(PairCounts { a, b, .. }) = self.counts {
            return Ok([Some(a), Some(b)]);
        }
        if let Some(counts) = self.paragraphs {
            return Ok(counts.map(|count| (count > 0).then_some(count)));
        }
        let [a, b] = self.terms.map(|term| term.id().map(|id| model.word_count(id)).transpose());
        Ok([a?, b?])
    }

    /// The p-value of the pair's G², if it has one.
    pub fn p_value(&self) -> Option<f64> {
        self.counts_of_known().map(|counts| counts.p_value())
    }

    fn counts_of_known(&self) -> Option<PairCounts> {
        self.counts.filter(|_| self.terms.iter().all(|term| term.is_known()))
    }
}

impl Model {
    /// The PNPMI of two words; 0 if either is not known.
    pub fn pnpmi(&self, a: &str, b: &str) -> Result<f64> {
        Ok(self.pnpmi_of_words(a, b)?.unwrap_or(0.0))
    }

    /// The same, but none if a query is no word.
    pub fn pnpmi_of_words(&self, a: &str, b: &str) -> Result<Option<f64>> {
        match (self.term(a)?, self.term(b)?) {
            (Term::Known(a), Term::Known(b)) => self.pnpmi_of_ids(a, b).map(Some),
            (first, second) if self.has_item([a, b], [first, second]) => {
                Ok(self.pair(a, b)?.score(&Measure::default()))
            }
            (Term::NotAWord, _) | (_, Term::NotAWord) => Ok(None),
            _ => Ok(Some(0.0)),
        }
    }

    /// The PNPMI of two words, with its reason and counts.
    pub fn pair(&self, a: &str, b: &str) -> Result<Pair> {
        Ok(Resolver::new(self).pairs(&[[a, b]])?[0])
    }

    /// A measure for use with this model. `smoothing` (1 for none) and `shift` (1 for none) belong
    /// to PPMI.
    pub fn measure(&self, kind: MeasureKind, smoothing: f64, shift: f64) -> Result<Measure> {
        let invalid = |message: &str| Err(Error::InvalidQuery(message.into()));
        match kind {
            MeasureKind::Pnpmi | MeasureKind::Salience => {}
            MeasureKind::Cosine | MeasureKind::Relatedness => _ = self.vectors(kind.name())?,
            _ => self.require_counts(kind)?,
        }
        if kind != MeasureKind::Ppmi && (smoothing, shift) != (1.0, 1.0) {
            return invalid("smoothing and shift apply only to the measure ppmi");
        }
        if !(smoothing > 0.0 && smoothing <= 1.0 && shift > 0.0 && shift.is_finite()) {
            return invalid("smoothing must be above 0 and at most 1, and shift above 0");
        }
        let mut scale = 1.0;
        if smoothing != 1.0 {
            let (mut plain, mut smoothed, mut id) = (0.0, 0.0, 0);
            while id < self.totals().words {
                let count = self.word_count(WordId(id))?;
                let end = self.end_of_class(id..self.totals().words)?;
                let words = f64::from(end - id);
                plain += words * count as f64;
                smoothed += words * (count as f64).powf(smoothing);
                id = end;
            }
            scale = plain / smoothed;
        }
        Ok(Measure { kind, smoothing, offset: scale.ln() + shift.ln() })
    }

    #[inline]
    fn has_item(&self, queries: [&str; 2], terms: [Term; 2]) -> bool {
        self.may_be_item(queries[0], terms[0]) || self.may_be_item(queries[1], terms[1])
    }

    /// A pair with its status.
    #[inline]
    pub(crate) fn judge(
        &self,
        queries: [&str; 2],
        terms: [Term; 2],
        pnpmi: f64,
        counts: Option<PairCounts>,
    ) -> Pair {
        let status = match counts {
            _ if queries.contains(&"") => Status::Missing,
            _ if terms.contains(&Term::NotAWord) => Status::NotAWord,
            _ if terms.contains(&Term::Unknown) => Status::UnknownWord,
            _ if pnpmi > 0.0 => Status::Associated,
            None => Status::NotStored,
            Some(counts) if counts.both == 0 => Status::Unseen,
            Some(counts)
                if counts.both < self.manifest().thresholds.min_pair_count
                    || terms.iter().any(|term| !term.is_known()) =>
            {
                Status::TooRare
            }
            Some(_) => Status::NotAssociated,
        };
        Pair { terms, pnpmi, status, counts, cosine: None, salience: None, paragraphs: None }
    }
}

impl Resolver<'_> {
    /// As [`Model::pnpmi`], for many pairs.
    pub fn pnpmi_many(&mut self, queries: &[[&str; 2]]) -> Result<Vec<f64>> {
        let scores = self.scores(queries, &Measure::default())?;
        Ok(scores.into_iter().map(|score| score.unwrap_or(0.0)).collect())
    }

    /// As [`Pair::score`], for many pairs. PNPMI reads no counts, and so is the quickest.
    pub fn scores(&mut self, queries: &[[&str; 2]], measure: &Measure) -> Result<Vec<Option<f64>>> {
        if measure.kind() != MeasureKind::Pnpmi {
            let pairs = self.pairs_for(queries, &[*measure])?;
            return Ok(pairs.iter().map(|pair| pair.score(measure)).collect());
        }
        let (mut scores, mut values) = (Vec::with_capacity(queries.len()), Vec::new());
        for batch in queries.chunks(BATCH) {
            let terms = self.terms(batch.as_flattened())?;
            self.model().pnpmi_of_id_pairs(ids(&terms).as_chunks().0, &mut values)?;
            for ((&words, &terms), value) in
                batch.iter().zip(terms.as_chunks().0).zip(values.drain(..))
            {
                scores.push(match self.model().has_item(words, terms) {
                    true => self.model().whole().count_pair(words)?.score(measure),
                    false => (!terms.contains(&Term::NotAWord)).then_some(value),
                });
            }
        }
        Ok(scores)
    }

    /// As [`Model::pair`], for many pairs.
    pub fn pairs(&mut self, queries: &[[&str; 2]]) -> Result<Vec<Pair>> {
        self.look_up_pairs(queries, true)
    }

    /// The same, but without cosine and salience unless one of `measures` needs them.
    pub fn pairs_for(&mut self, queries: &[[&str; 2]], measures: &[Measure]) -> Result<Vec<Pair>> {
        let is_stored = |kind: MeasureKind| kind == MeasureKind::Pnpmi || kind.needs_counts();
        self.look_up_pairs(queries, !measures.iter().map(Measure::kind).all(is_stored))
    }

    fn look_up_pairs(&mut self, queries: &[[&str; 2]], in_full: bool) -> Result<Vec<Pair>> {
        let vectors = (in_full && self.model().has_vectors())
            .then(|| self.model().vectors(""))
            .transpose()?;
        let (model, mut pairs) = (self.model(), Vec::with_capacity(queries.len()));
        for batch in queries.chunks(BATCH) {
            let (terms, mut values) =
                (self.terms(batch.as_flattened())?, Vec::with_capacity(batch.len()));
            let ids = ids(&terms);
            model.pnpmi_of_id_pairs(ids.as_chunks().0, &mut values)?;
            let counts = model.counts_of_id_pairs(ids.as_chunks().0)?;
            for (index, &terms) in terms.as_chunks().0.iter().enumerate() {
                let mut pair = match model.has_item(batch[index], terms) {
                    true => model.whole().count_pair(batch[index])?,
                    false => model.judge(batch[index], terms, values[index], counts[index]),
                };
                if in_full && let [Term::Known(a), Term::Known(b)] = pair.terms {
                    pair.cosine = vectors.map(|vectors| vectors.cosine(a, b));
                    let counts = model.counts_behind(a, b, pair.pnpmi)?;
                    pair.salience =
                        Some(if pair.pnpmi > 0.0 { salience(&counts, pair.cosine) } else { 0.0 });
                }
                pairs.push(pair);
            }
        }
        Ok(pairs)
    }
}

/// Pairs that go through each step together, while they are in the cache.
const BATCH: usize = 512;

fn ids(terms: &[Term]) -> Vec<WordId> {
    terms.iter().map(|term| term.id().unwrap_or(WordId::UNKNOWN)).collect()
}
