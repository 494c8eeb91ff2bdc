//! The words that go most strongly with one or more cues. Always exact.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::format::part::PartKind;
use crate::format::{counts, pnpmi, strongest};
use crate::measures::{PairCounts, relatedness, salience, salience_of_stored};
use crate::text::StopWords;
use crate::{Error, Measure, MeasureKind, Model, Result, Vectors, WordId};

/// Whether a list of words has the stop words of the model's language.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopChoice {
    /// As the list does unless it is told.
    #[default]
    Usual,
    /// It has them.
    Keep,
    /// It leaves them out.
    Drop,
}

impl StopChoice {
    /// The words to leave out of a list that `usually_drops` them. A choice that can have no effect
    /// is an error.
    pub fn list(self, model: &Model, usually_drops: bool) -> Result<Option<&StopWords>> {
        let problem = match self {
            Self::Usual => return Ok(usually_drops.then(|| model.stop_words())),
            Self::Keep if model.tokeniser().settings().stop_words.is_empty() => return Ok(None),
            Self::Drop if !model.stop_words().is_empty() => return Ok(Some(model.stop_words())),
            Self::Keep => {
                "`keep_stopwords` cannot take effect: this model dropped its stop words as it was built. Build it again with them"
            }
            Self::Drop => {
                "`drop_stopwords` cannot take effect: there is no stop list for this model's language. Build it again with `stopwords`"
            }
        };
        Err(Error::InvalidQuery(problem.into()))
    }
}

/// How to rank neighbours.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct NeighborQuery {
    /// How many to return.
    pub k: usize,
    /// What to rank by. The default is salience.
    pub measure: Measure,
    /// The fewest paragraphs that a neighbour must share with each cue. The default is the model's
    /// minimum pair count.
    pub min_pair_count: Option<u64>,
    /// Stop words are usually left out under salience, and listed under the other measures.
    pub stop_words: StopChoice,
}

impl Default for NeighborQuery {
    fn default() -> Self {
        let measure = Measure { kind: MeasureKind::Salience, ..Measure::default() };
        Self { k: 20, measure, min_pair_count: None, stop_words: StopChoice::Usual }
    }
}

/// A word that goes with the cues. With several cues, each figure is that of its weakest link.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Neighbor {
    /// The word.
    pub word: String,
    /// Its PNPMI with the cue.
    pub pnpmi: f64,
    /// Its score under the chosen measure.
    pub score: f64,
    /// The paragraphs that it shares with the cue, if the model has counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// What joins a word to a cue.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    pub score: f64,
    pub pnpmi: f64,
    pub count: u64,
}

impl Link {
    /// The lowest of each figure, if there is a link to every cue.
    pub fn weakest(mut links: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let first = links.next()??;
        links.try_fold(first, |ours, theirs| {
            let Self { score, pnpmi, count } = theirs?;
            Some(Self {
                score: score.min(ours.score),
                pnpmi: pnpmi.min(ours.pnpmi),
                count: count.min(ours.count),
            })
        })
    }

    pub fn describe(self, model: &Model, word: WordId) -> Result<Neighbor> {
        let Self { score, pnpmi, count } = self;
        Ok(Neighbor {
            word: model.word(word)?.into(),
            pnpmi,
            score,
            count: model.has_counts().then_some(count),
        })
    }
}

/// What makes a word a neighbour.
pub(crate) struct Rules<'a> {
    model: &'a Model,
    measure: Measure,
    /// The fewest paragraphs that it shares with a cue.
    pub floor: u64,
    stop_words: Option<&'a StopWords>,
}

impl Rules<'_> {
    /// The score of a pair that reaches the floor, if it makes them neighbours. Vectors play no part.
    #[inline]
    pub fn score(&self, counts: &PairCounts, pnpmi: f64) -> Option<f64> {
        match self.measure.kind() {
            _ if counts.both < self.floor => None,
            MeasureKind::Pnpmi => (pnpmi > 0.0).then_some(pnpmi),
            MeasureKind::Salience => (pnpmi > 0.0).then(|| salience_of_stored(counts, pnpmi)),
            // G² is also high for words that avoid each other.
            MeasureKind::G2 => self.measure.of(counts).filter(|_| counts.above_chance()),
            MeasureKind::Ppmi => self.measure.of(counts).filter(|&score| score > 0.0),
            _ => self.measure.of(counts),
        }
    }

    /// Whether the stop list lets a word through.
    pub fn lists(&self, word: WordId) -> Result<bool> {
        self.stop_words
            .map_or(Ok(true), |stop_words| Ok(!stop_words.contains(self.model.word(word)?)))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub id: WordId,
    pub score: f64,
}

impl Model {
    /// The query that `neighbors` asks. A model of format version 1 keeps its answers, and so PNPMI.
    pub fn usual_neighbors(&self) -> NeighborQuery {
        let usual = NeighborQuery::default();
        if self.manifest().format_version > 1 {
            usual
        } else {
            NeighborQuery { measure: Measure::default(), ..usual }
        }
    }

    /// The `k` words that people would most likely give for `word`. Ties go to the more frequent.
    pub fn neighbors(&self, word: &str, k: usize) -> Result<Vec<Neighbor>> {
        self.neighbors_of(&[word], &NeighborQuery { k, ..self.usual_neighbors() })
    }

    pub(crate) fn neighbor_rules(&self, query: &NeighborQuery, cues: usize) -> Result<Rules<'_>> {
        let (kind, stored_floor) =
            (query.measure.kind(), self.manifest().thresholds.min_pair_count);
        let floor =
            query.min_pair_count.unwrap_or(if kind.needs_vectors() { 0 } else { stored_floor });
        if cues == 0 {
            return Err(Error::InvalidQuery("neighbours need at least one cue word".into()));
        }
        if floor < stored_floor && matches!(kind, MeasureKind::Pnpmi | MeasureKind::Salience) {
            return Err(Error::InvalidQuery(format!(
                "`min_pair_count={floor}` cannot take effect: this model has {kind} only for pairs that \
                 meet {stored_floor} times. Rank by `measure=npmi` or `measure=g2`"
            )));
        }
        if query.min_pair_count.is_some_and(|floor| floor > stored_floor || kind.needs_vectors()) {
            self.require_counts("a floor on the pair count")?;
        }
        let stop_words = query.stop_words.list(self, kind == MeasureKind::Salience)?;
        let floor = if kind.needs_vectors() { floor } else { floor.max(1) };
        Ok(Rules { model: self, measure: query.measure, floor, stop_words })
    }

    /// The known words that go with all of `cues`, ranked by their lowest score with any cue. With
    /// an index, a cue may be any item.
    pub fn neighbors_of(
        &self,
        cues: &[impl AsRef<str>],
        query: &NeighborQuery,
    ) -> Result<Vec<Neighbor>> {
        for cue in cues {
            if self.may_be_item(cue.as_ref(), self.term(cue.as_ref())?) {
                return self.whole().count_neighbors(cues, query);
            }
        }
        let rules = self.neighbor_rules(query, cues.len())?;
        let cues: Vec<_> =
            cues.iter().map(|cue| self.require_known(cue.as_ref())).collect::<Result<_>>()?;
        let vectors = self.has_vectors().then(|| self.vectors("")).transpose()?;
        let search = Search { model: self, rules, vectors };
        // The rarest cue has the fewest candidates, and the fewest later rows to search.
        let rarest = cues.iter().copied().max().unwrap_or(WordId::UNKNOWN);
        let mut found =
            search.candidates(rarest, if cues.len() == 1 { query.k } else { usize::MAX })?;
        let mut block = counts::CountBlock::default();
        for &cue in cues.iter().filter(|&&cue| cue != rarest) {
            let mut kept = Vec::new();
            for Candidate { id, score } in found.into_iter().filter(|found| found.id != cue) {
                let other = search.score(cue, id, &mut block)?;
                kept.extend(other.map(|other| Candidate { id, score: score.min(other) }));
            }
            found = kept;
        }
        // A word may be a stop word in any of its cases, but hardly in more than a few.
        let spare = search.rules.stop_words.map_or(0, |stop_words| 4 * stop_words.len());
        keep_best(&mut found, query.k.saturating_add(spare), |a, b| {
            b.score.total_cmp(&a.score).then(a.id.cmp(&b.id))
        });
        let mut neighbors = Vec::new();
        for candidate in found {
            if neighbors.len() < query.k && search.rules.lists(candidate.id)? {
                neighbors.push(self.describe(&cues, candidate)?);
            }
        }
        Ok(neighbors)
    }

    fn describe(&self, cues: &[WordId], Candidate { id, score }: Candidate) -> Result<Neighbor> {
        let mut link = Link { score, pnpmi: 1.0, count: u64::MAX };
        for &cue in cues {
            link.pnpmi = link.pnpmi.min(self.pnpmi_of_ids(cue, id)?);
            if self.has_counts() {
                link.count = link.count.min(self.pair_counts(cue, id)?.both);
            }
        }
        link.describe(self, id)
    }

    /// A known word's strongest pairs with rarer words, the strongest first.
    pub(crate) fn strongest(
        &self,
        word: WordId,
    ) -> Result<impl ExactSizeIterator<Item = strongest::Ranked>> {
        self.check(
            PartKind::Strongest,
            self.rows(PartKind::Strongest).get(word.0).and_then(strongest::decode),
        )
    }
}

/// Leaves the first `k` of `items` in this order, sorted.
pub fn keep_best<T>(items: &mut Vec<T>, k: usize, order: impl Fn(&T, &T) -> std::cmp::Ordering) {
    if k < items.len() {
        items.select_nth_unstable_by(k, &order);
        items.truncate(k);
    }
    items.sort_unstable_by(order);
}

struct Search<'a> {
    model: &'a Model,
    rules: Rules<'a>,
    vectors: Option<Vectors<'a>>,
}

impl Search<'_> {
    /// Whether a stored PNPMI alone does not show that a pair reaches the floor.
    fn needs_count(&self) -> bool {
        self.rules.floor > self.model.manifest().thresholds.min_pair_count
    }

    /// The neighbours of `cue`, or at least enough of them to hold the best `k`.
    fn candidates(&self, cue: WordId, k: usize) -> Result<Vec<Candidate>> {
        let (model, floor) = (self.model, self.rules.floor);
        let (mut found, mut earlier) = (Vec::new(), Vec::new());
        match self.rules.measure.kind() {
            MeasureKind::Salience if !self.needs_count() => {
                return crate::salience::candidates(model, cue, k, self.vectors, |word| {
                    self.rules.lists(word)
                });
            }
            MeasureKind::Pnpmi if !self.needs_count() => {
                let stored =
                    |id, value| Candidate { id: WordId(id), score: pnpmi::dequantise(value) };
                model
                    .pnpmi_row(cue.0)?
                    .for_each(0..cue.0, |id, value| found.push(stored(id, value)));
                let index = model.strongest(cue)?;
                if index.len() < strongest::LENGTH
                    || (k <= strongest::LENGTH && self.rules.stop_words.is_none())
                {
                    found.extend(index.map(|entry| stored(entry.id(), entry.value())));
                    return Ok(found);
                }
            }
            _ if floor == 0 => earlier.extend(0..cue.0),
            _ => model.for_each_count(
                cue.0,
                0..cue.0,
                &mut counts::CountBlock::default(),
                |id, count| {
                    earlier.extend((count >= floor).then_some(id));
                },
            )?,
        }
        // A word that is rarer than the floor cannot reach it.
        let end =
            model.partition_point(cue.0 + 1..model.totals().words, |_, count| count >= floor)?;
        let ids: Vec<_> = earlier.into_iter().chain(cue.0 + 1..end).map(WordId).collect();
        let probe = |ids: &[WordId]| {
            let (mut block, mut found) = (counts::CountBlock::default(), Vec::new());
            for &id in ids {
                found.extend(self.score(cue, id, &mut block)?.map(|score| Candidate { id, score }));
            }
            Ok(found)
        };
        let probed: Result<Vec<_>> = ids.par_chunks(512).map(probe).collect();
        found.extend(probed?.into_iter().flatten());
        Ok(found)
    }

    /// The score of a pair, if it makes them neighbours.
    #[inline]
    fn score(
        &self,
        cue: WordId,
        id: WordId,
        block: &mut counts::CountBlock,
    ) -> Result<Option<f64>> {
        let (model, kind, floor) = (self.model, self.rules.measure.kind(), self.rules.floor);
        if kind.needs_counts() {
            let both = model.pair_count(cue, id, block)?;
            if both < floor {
                return Ok(None);
            }
            let (a, b, total) =
                (model.word_count(cue)?, model.word_count(id)?, model.totals().paragraphs);
            return Ok(self.rules.score(&PairCounts { both, a, b, total }, 0.0));
        }
        let (pnpmi, cosine) =
            (model.pnpmi_of_ids(cue, id)?, || self.vectors.map(|vectors| vectors.cosine(cue, id)));
        let needs_count =
            if kind.needs_vectors() { floor > 0 } else { pnpmi > 0.0 && self.needs_count() };
        Ok(match kind {
            _ if needs_count && model.pair_count(cue, id, block)? < floor => None,
            MeasureKind::Cosine => cosine(),
            MeasureKind::Relatedness => cosine().map(|cosine| relatedness(cosine, pnpmi)),
            _ if pnpmi == 0.0 => None,
            MeasureKind::Salience => {
                Some(salience(&model.counts_behind(cue, id, pnpmi)?, cosine()))
            }
            _ => Some(pnpmi),
        })
    }
}
