//! A pair's answer, as the command line and Python give it.

use lexassoc_model::{Measure, MeasureKind, Model, Pair, Status, Term};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;

/// The association of two words.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct PairReport<'a> {
    /// The first query, as given.
    pub a: &'a str,
    /// The second query, as given.
    pub b: &'a str,
    /// From 0 to 1.
    pub pnpmi: f64,
    /// Why the pair has that score.
    pub status: Status,
    /// Only from a model with counts.
    #[serde(flatten)]
    pub counted: Option<Counted>,
    /// Only under a measure other than PNPMI.
    #[serde(flatten)]
    pub measured: Option<Measured>,
    /// The queries that the vocabulary lacks, or that are not one word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<Unknown<'a>>,
}

/// What the counts say of a pair. Both are null if the vocabulary lacks a word.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Counted {
    /// The paragraphs that hold both words.
    pub count: Option<u64>,
    /// From −1 to 1, with no threshold.
    pub npmi: Option<f64>,
}

/// A pair's score under a chosen measure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Measured {
    /// The measure.
    pub measure: MeasureKind,
    /// Null for a word that is not known, or where it would be infinite.
    pub score: Option<f64>,
}

/// A query that names no word of the model.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Unknown<'a> {
    /// The query.
    pub word: &'a str,
    /// If it is not one word, the tokens that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Vec<String>>,
    /// Close spellings, for a single pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestions: Option<Vec<String>>,
}

impl<'a> PairReport<'a> {
    /// Looks up one pair, with close spellings for a word that the model lacks.
    pub fn new(model: &Model, queries: [&'a str; 2], measure: &Measure) -> Result<Self> {
        let mut report = Self::of(model, queries, &model.pair(queries[0], queries[1])?, measure);
        for unknown in report.unknown.iter_mut().filter(|unknown| unknown.tokens.is_none()) {
            unknown.suggestions = Some(model.suggest(unknown.word)?);
        }
        Ok(report)
    }

    /// Describes a pair that has been looked up.
    pub fn of(model: &Model, [a, b]: [&'a str; 2], pair: &Pair, measure: &Measure) -> Self {
        let unknown = [a, b].into_iter().zip(pair.terms).filter_map(|(word, term)| match term {
            Term::Known(_) | Term::Rare(_) => None,
            Term::Unknown => Some(Unknown { word, tokens: None, suggestions: None }),
            Term::NotAWord => Some(Unknown {
                word,
                tokens: Some(model.tokeniser().words(word)),
                suggestions: None,
            }),
        });
        let counted =
            Counted { count: pair.counts.map(|c| c.both), npmi: pair.counts.map(|c| c.npmi()) };
        let measured = || Measured { measure: measure.kind(), score: pair.score(measure) };
        Self {
            a,
            b,
            pnpmi: pair.pnpmi,
            status: pair.status,
            counted: model.has_counts().then_some(counted),
            measured: (measure.kind() != MeasureKind::Pnpmi).then(measured),
            unknown: unknown.collect(),
        }
    }
}
