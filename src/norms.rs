//! How well a model's neighbours agree with the words that people give for a cue.

use std::collections::BTreeMap;

use lexassoc_model::{Model, NeighborQuery};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{RatedPair, Result};

/// The agreement of a ranking with free-association norms.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NormsEvaluation {
    /// The share of all cues whose commonest response is among their first ten neighbours.
    pub first_in_top_10: f64,
    /// The same among the known cues; null without any.
    pub first_in_top_10_known: Option<f64>,
    /// The number of cues.
    pub cues: usize,
    /// The cues that the model knows, and whose commonest response it knows.
    pub known: usize,
    /// Their share.
    pub coverage: f64,
}

/// Scores the ranking of `query` on rows of a cue, a response and its strength. Of a cue's equally
/// strong responses, the first counts.
pub fn evaluate_norms(
    model: &Model,
    norms: &[RatedPair],
    query: &NeighborQuery,
) -> Result<NormsEvaluation> {
    let mut commonest = BTreeMap::<&str, &RatedPair>::new();
    for row in norms {
        let best = commonest.entry(&row.words[0]).or_insert(row);
        *best = if row.rating > best.rating { row } else { best };
    }
    let mut query = *query;
    query.k = 10;
    let is_listed = |(_, RatedPair { words: [cue, response], .. }): (&&str, &&RatedPair)| {
        let (Some(_), Some(response)) = (model.term(cue)?.known(), model.term(response)?.known())
        else {
            return Ok(None);
        };
        let response = model.word(response)?;
        Ok(Some(model.neighbors_of(&[cue], &query)?.iter().any(|found| found.word == response)))
    };
    let outcomes: Vec<_> = commonest.par_iter().map(is_listed).collect::<Result<_>>()?;
    let (cues, known) = (outcomes.len(), outcomes.iter().flatten().count());
    let listed = outcomes.iter().filter(|&&outcome| outcome == Some(true)).count() as f64;
    Ok(NormsEvaluation {
        first_in_top_10: listed / cues.max(1) as f64,
        first_in_top_10_known: (known > 0).then(|| listed / known as f64),
        cues,
        known,
        coverage: known as f64 / cues.max(1) as f64,
    })
}
