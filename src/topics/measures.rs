//! From the counts of a topic's words to its score.

use lexassoc_model::PairCounts;

use super::options::{Preset, TopicMeasure, TopicOptions};
use crate::Result;
use crate::stats::{dot, mean};

const EPSILON: f64 = 1e-12;

/// The mean of `term` over each word and each one ranked above it.
pub(super) fn mean_over_pairs(
    ids: &[u32],
    term: impl Fn(u32, u32) -> Result<f64>,
) -> Result<Option<f64>> {
    let pairs =
        ids.iter().enumerate().flat_map(|(rank, &a)| ids[..rank].iter().map(move |&b| (a, b)));
    Ok(mean(pairs.map(|(a, b)| term(a, b)).collect::<Result<Vec<_>>>()?))
}

pub(super) fn score(
    options: &TopicOptions,
    ids: &[u32],
    counts: impl Fn(u32, u32) -> Result<PairCounts>,
) -> Result<Option<f64>> {
    let gensim = options.preset == Preset::Gensim;
    let term = |a, b| {
        let counts = counts(a, b)?;
        let [both, first, second] =
            [counts.both, counts.a, counts.b].map(|n| n as f64 / counts.total as f64);
        let pmi = ((both + EPSILON) / (first * second)).ln();
        let npmi = match () {
            _ if gensim => pmi / -(both + EPSILON).ln(),
            _ if a == b => 1.0,
            _ => counts.npmi(),
        };
        // In a large corpus the epsilon alone would lift two rare words that never meet above 0.
        let ceiling = if gensim || counts.both > 0 { f64::INFINITY } else { 0.0 };
        Ok(match options.measure {
            TopicMeasure::CNpmi | TopicMeasure::CV => npmi,
            TopicMeasure::Pnpmi => npmi.max(0.0),
            TopicMeasure::CUci => pmi.min(ceiling),
            TopicMeasure::UMass => ((both + EPSILON) / second).ln().min(ceiling),
        })
    };
    if options.measure != TopicMeasure::CV || ids.len() < 2 {
        return mean_over_pairs(ids, term);
    }

    // A word that gensim is given twice has one dimension, of twice the length.
    let mut sorted = ids.to_vec();
    sorted.sort_unstable();
    let vector = |&a: &u32| {
        sorted.chunk_by(u32::eq).map(|same| Ok(same.len() as f64 * term(a, same[0])?)).collect()
    };
    let vectors: Vec<Vec<f64>> = ids.iter().map(vector).collect::<Result<_>>()?;
    let sum: Vec<f64> =
        (0..vectors[0].len()).map(|i| vectors.iter().map(|vector| vector[i]).sum()).collect();
    let cosine = |vector: &Vec<f64>| {
        let lengths = (dot(vector, vector) * dot(&sum, &sum)).sqrt();
        if lengths > 0.0 { dot(vector, &sum) / lengths } else { 0.0 }
    };
    Ok(mean(vectors.iter().map(cosine)))
}
