//! The words that go most strongly with one or more cues. Always exact.

use std::cmp::Ordering;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::format::part::PartKind;
use crate::format::{counts, pnpmi, strongest};
use crate::measures::PairCounts;
use crate::{Error, Measure, MeasureKind, Model, Result, WordId};

/// How to rank neighbours.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct NeighborQuery {
    /// How many to return.
    pub k: usize,
    /// What to rank by.
    pub measure: Measure,
    /// The fewest paragraphs that a neighbour must share with each cue. The default is the model's
    /// minimum pair count.
    pub min_pair_count: Option<u64>,
}

impl Default for NeighborQuery {
    fn default() -> Self {
        Self { k: 20, measure: Measure::default(), min_pair_count: None }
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

#[derive(Debug, Clone, Copy)]
struct Candidate {
    id: WordId,
    score: f64,
}

impl Model {
    /// The `k` words with the highest PNPMI with `word`. Ties go to the more frequent word.
    pub fn neighbors(&self, word: &str, k: usize) -> Result<Vec<Neighbor>> {
        self.neighbors_of(&[word], &NeighborQuery { k, ..NeighborQuery::default() })
    }

    /// The known words that go with all of `cues`, ranked by their lowest score with any cue.
    pub fn neighbors_of(
        &self,
        cues: &[impl AsRef<str>],
        query: &NeighborQuery,
    ) -> Result<Vec<Neighbor>> {
        let cues: Vec<_> =
            cues.iter().map(|cue| self.require_known(cue.as_ref())).collect::<Result<_>>()?;
        // The rarest cue has the fewest candidates, and the fewest later rows to search.
        let Some(&rarest) = cues.iter().max() else {
            return Err(Error::InvalidQuery("neighbours need at least one cue word".into()));
        };
        let stored_floor = self.manifest().thresholds.min_pair_count;
        let floor = query.min_pair_count.unwrap_or(stored_floor).max(1);
        if floor > stored_floor {
            self.require_counts("a floor on the pair count")?;
        }
        let search = Search { model: self, query, floor, needs_count: floor > stored_floor };

        let mut found = search.candidates(rarest, cues.len() == 1)?;
        let mut block = counts::CountBlock::default();
        for &cue in cues.iter().filter(|&&cue| cue != rarest) {
            let mut kept = Vec::new();
            for Candidate { id, score } in found.into_iter().filter(|found| found.id != cue) {
                let other = search.score(cue, id, &mut block)?;
                kept.extend(other.map(|other| Candidate { id, score: score.min(other) }));
            }
            found = kept;
        }
        if query.k < found.len() {
            found.select_nth_unstable_by(query.k, best_first);
            found.truncate(query.k);
        }
        found.sort_unstable_by(best_first);
        found.into_iter().map(|scored| self.describe(&cues, scored)).collect()
    }

    fn describe(&self, cues: &[WordId], Candidate { id, score }: Candidate) -> Result<Neighbor> {
        let (mut pnpmi, mut count) = (1.0f64, self.has_counts().then_some(u64::MAX));
        for &cue in cues {
            pnpmi = pnpmi.min(self.pnpmi_of_ids(cue, id)?);
            if let Some(count) = &mut count {
                *count = self.pair_counts(cue, id)?.both.min(*count);
            }
        }
        Ok(Neighbor { word: self.word(id)?.to_owned(), pnpmi, score, count })
    }
}

fn best_first(a: &Candidate, b: &Candidate) -> Ordering {
    b.score.total_cmp(&a.score).then(a.id.cmp(&b.id))
}

struct Search<'a> {
    model: &'a Model,
    query: &'a NeighborQuery,
    floor: u64,
    /// Whether a stored PNPMI alone does not show that a pair reaches the floor.
    needs_count: bool,
}

impl Search<'_> {
    fn by_pnpmi(&self) -> bool {
        self.query.measure.kind() == MeasureKind::Pnpmi
    }

    /// The neighbours of `cue`; if it is `alone`, perhaps only enough to hold the best.
    fn candidates(&self, cue: WordId, alone: bool) -> Result<Vec<Candidate>> {
        let model = self.model;
        let mut found = Vec::new();
        let mut earlier = Vec::new();
        if self.by_pnpmi() && !self.needs_count {
            let stored = |id, value| Candidate { id: WordId(id), score: pnpmi::dequantise(value) };
            model.pnpmi_row(cue.0)?.for_each(0..cue.0, |id, value| found.push(stored(id, value)));
            let index = model.rows(PartKind::Strongest).get(cue.0).and_then(strongest::decode);
            let index = model.check(PartKind::Strongest, index)?;
            if index.len() < strongest::LENGTH || (alone && self.query.k <= strongest::LENGTH) {
                found.extend(index.map(|entry| stored(entry.id(), entry.value())));
                return Ok(found);
            }
        } else {
            model.for_each_count(
                cue.0,
                0..cue.0,
                &mut counts::CountBlock::default(),
                |id, count| {
                    earlier.extend((count >= self.floor).then_some(id));
                },
            )?;
        }
        // A word that is rarer than the floor cannot reach it.
        let end = model.partition_point(cue.0 + 1..model.totals().vocabulary, |_, count| {
            count >= self.floor
        })?;
        let ids: Vec<_> = earlier
            .into_iter()
            .chain(cue.0 + 1..end.min(model.totals().words))
            .map(WordId)
            .collect();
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
        let model = self.model;
        if self.by_pnpmi() {
            let pnpmi = model.pnpmi_of_ids(cue, id)?;
            let enough = pnpmi > 0.0
                && (!self.needs_count || model.pair_count(cue, id, block)? >= self.floor);
            return Ok(enough.then_some(pnpmi));
        }
        let both = model.pair_count(cue, id, block)?;
        if both < self.floor {
            return Ok(None);
        }
        let (a, b, total) =
            (model.word_count(cue)?, model.word_count(id)?, model.totals().paragraphs);
        let counts = PairCounts { both, a, b, total };
        Ok(self.query.measure.of(&counts).filter(|&score| match self.query.measure.kind() {
            // G² is also high for words that avoid each other.
            MeasureKind::G2 => counts.above_chance(),
            MeasureKind::Ppmi => score > 0.0,
            _ => true,
        }))
    }
}
