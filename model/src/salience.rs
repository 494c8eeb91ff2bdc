//! Finds a cue's most salient neighbours without reading its whole column.
//!
//! The pairs with rarer words lie one in each later row, and each costs a page of memory. But no
//! such pair has a higher PNPMI than the `strongest` part shows, so a rare enough word cannot reach
//! the list, and the search stops there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::format::pnpmi::dequantise;
use crate::format::strongest;
use crate::measures::{PairCounts, VECTOR_BONUS, salience};
use crate::neighbors::Candidate;
use crate::{Model, Result, Vectors, WordId};

/// Later rows that are looked into before the bar is asked again, and one thread's share of them.
/// Most of their cost is in mapping pages, which threads can do side by side.
const ROUND: u32 = 2048;
const BATCH: usize = 256;

impl Model {
    /// The counts behind a stored PNPMI, so that salience is the same with and without the counts.
    pub(crate) fn counts_behind(&self, a: WordId, b: WordId, pnpmi: f64) -> Result<PairCounts> {
        Ok(PairCounts::of_npmi(
            pnpmi,
            self.word_count(a)?,
            self.word_count(b)?,
            self.totals().paragraphs,
        ))
    }
}

/// The best `k` scores so far. They are positive, so their bits are in their order.
struct Best {
    k: usize,
    scores: BinaryHeap<Reverse<u64>>,
}

impl Best {
    /// What a score must reach to be among them.
    fn bar(&self) -> f64 {
        let lowest = self.scores.peek().filter(|_| self.scores.len() >= self.k);
        lowest.map_or(0.0, |&Reverse(bits)| f64::from_bits(bits))
    }

    fn add(&mut self, score: f64) {
        self.scores.push(Reverse(score.to_bits()));
        if self.scores.len() > self.k {
            self.scores.pop();
        }
    }
}

/// Enough of the words that `lists` lets through to hold the `k` most salient for `cue`.
pub(crate) fn candidates(
    model: &Model,
    cue: WordId,
    k: usize,
    vectors: Option<Vectors>,
    lists: impl Fn(WordId) -> Result<bool>,
) -> Result<Vec<Candidate>> {
    let (mut best, mut found) = (Best { k, scores: BinaryHeap::new() }, Vec::new());
    let bonus = if vectors.is_some() { VECTOR_BONUS } else { 0.0 };
    // The likeliest go first, and raise the bar before the others' vectors are read.
    let mut offer = |best: &mut Best, pairs: &[(WordId, f64)]| {
        let mut hopeful = Vec::new();
        for &(id, pnpmi) in pairs {
            let counts = model.counts_behind(cue, id, pnpmi)?;
            hopeful.push((salience(&counts, None), id, counts));
        }
        hopeful.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for (plain, id, counts) in hopeful {
            if plain + bonus >= best.bar() && lists(id)? {
                let score = salience(&counts, vectors.map(|vectors| vectors.cosine(cue, id)));
                best.add(score);
                found.push(Candidate { id, score });
            }
        }
        Result::<()>::Ok(())
    };
    let strongest: Vec<_> = model
        .strongest(cue)?
        .map(|entry| (WordId(entry.id()), dequantise(entry.value())))
        .collect();
    let mut pairs = strongest.clone();
    model
        .pnpmi_row(cue.0)?
        .for_each(0..cue.0, |id, value| pairs.push((WordId(id), dequantise(value))));
    offer(&mut best, &pairs)?;
    let Some(&(_, ceiling)) = strongest.get(strongest::LENGTH - 1) else { return Ok(found) };
    let known = model.totals().words;
    for first in (cue.0 + 1..known).step_by(ROUND as usize) {
        // The count is rounded, and a rarer word may have the same. One more is a bound for them all.
        let most = model.counts_behind(cue, WordId(first), ceiling)?;
        if salience(&PairCounts { both: most.b.min(most.both + 1), ..most }, None) + bonus
            < best.bar()
        {
            break;
        }
        let wanted: Vec<_> =
            (first..known.min(first + ROUND)).map(|id| [cue, WordId(id)]).collect();
        let look_up = |batch| {
            let mut values = Vec::new();
            model.pnpmi_of_id_pairs(batch, &mut values).map(|()| values)
        };
        let values: Vec<_> = wanted.par_chunks(BATCH).map(look_up).collect::<Result<_>>()?;
        let later = wanted.iter().zip(values.concat()).map(|(&[_, id], pnpmi)| (id, pnpmi));
        pairs.clear();
        pairs.extend(
            later.filter(|pair| pair.1 > 0.0 && (pair.1 < ceiling || !strongest.contains(pair))),
        );
        offer(&mut best, &pairs)?;
    }
    Ok(found)
}
