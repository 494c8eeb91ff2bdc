//! A pair's answer, as the command line and Python give it.

use std::collections::BTreeMap;

use lexassoc_model::{Measure, MeasureKind, Model, Pair, Resolver, Status, Subcorpus, Term};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;

/// The association of two words.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PairAnswer<'a> {
    /// The first query, as given.
    pub a: &'a str,
    /// The second query, as given.
    pub b: &'a str,
    /// From 0 to 1; null if a query is missing.
    pub pnpmi: Option<f64>,
    /// Why the pair has that score.
    pub status: Status,
    /// Only from a model with counts.
    #[serde(flatten)]
    pub counted: Option<Counted>,
    /// The paragraphs that hold the first word; null if the vocabulary lacks it.
    pub count_a: Option<u64>,
    /// The same for the second.
    pub count_b: Option<u64>,
    /// Under each measure that was asked for. Null if a query is no word; and, except under PNPMI,
    /// for a word that is not known or where it would be infinite.
    #[schemars(with = "BTreeMap<String, Option<f64>>")]
    pub scores: Scores,
    /// With G²: the chance of one so high if the words were independent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_value: Option<f64>,
    /// The first measure other than PNPMI, if there is one.
    #[serde(flatten)]
    pub measured: Option<Measured>,
    /// The queries that the vocabulary lacks, or that are not one word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<Unknown<'a>>,
}

/// A pair's score under some of the measures. It allocates nothing, since a table has many pairs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Scores {
    values: [f64; MeasureKind::ALL.len()],
    /// A bit for each measure that was asked for, and for each that gave a score.
    asked: u16,
    scored: u16,
}

impl Scores {
    fn new(pair: &Pair, measures: &[Measure]) -> Self {
        let mut scores = Self::default();
        for measure in measures {
            let (index, score) = (measure.kind() as usize, pair.score(measure));
            scores.values[index] = score.unwrap_or(0.0);
            scores.asked |= 1 << index;
            scores.scored |= u16::from(score.is_some()) << index;
        }
        scores
    }

    /// The score under a measure, if that was asked for and gave one.
    pub fn get(&self, kind: MeasureKind) -> Option<f64> {
        (self.scored >> kind as usize & 1 == 1).then_some(self.values[kind as usize])
    }
}

impl Serialize for Scores {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let asked =
            MeasureKind::ALL.into_iter().filter(|&kind| self.asked >> kind as usize & 1 == 1);
        to.collect_map(asked.map(|kind| (kind, self.get(kind))))
    }
}

/// What the counts say of a pair. Both are null if the vocabulary lacks a word.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Counted {
    /// The paragraphs that hold both words.
    pub count: Option<u64>,
    /// From −1 to 1, with no threshold.
    pub npmi: Option<f64>,
}

/// A pair's score under a chosen measure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Measured {
    /// The measure.
    pub measure: MeasureKind,
    /// Null for a word that is not known, or where it would be infinite.
    pub score: Option<f64>,
}

/// A query that names no word of the model.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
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

/// Measures for use with `model`, each once. `smoothing` and `shift`, 1 for none, belong to PPMI.
pub fn measures(
    model: &Model,
    kinds: &[MeasureKind],
    smoothing: f64,
    shift: f64,
) -> Result<Vec<Measure>> {
    let has_ppmi = kinds.contains(&MeasureKind::Ppmi);
    let distinct = kinds.iter().enumerate().filter(|&(index, kind)| !kinds[..index].contains(kind));
    let each = distinct.map(|(_, &kind)| match has_ppmi && kind != MeasureKind::Ppmi {
        true => model.measure(kind, 1.0, 1.0),
        false => model.measure(kind, smoothing, shift),
    });
    Ok(each.collect::<Result<_, _>>()?)
}

impl<'a> PairAnswer<'a> {
    /// Looks up one pair, with close spellings for a word that the model lacks.
    pub fn new(model: &Model, queries: [&'a str; 2], measures: &[Measure]) -> Result<Self> {
        Self::within(&model.whole(), queries, measures)
    }

    /// The same in a part of a corpus.
    pub fn within(text: &Subcorpus, queries: [&'a str; 2], measures: &[Measure]) -> Result<Self> {
        let model = text.model();
        let pair = text.pairs(&mut Resolver::new(model), &[queries], measures)?[0];
        let mut answer = Self::of(model, queries, &pair, measures)?;
        for unknown in answer.unknown.iter_mut().filter(|unknown| unknown.tokens.is_none()) {
            unknown.suggestions = Some(model.suggest(unknown.word)?);
        }
        Ok(answer)
    }

    /// Describes a pair that has been looked up.
    #[inline]
    pub fn of(
        model: &Model,
        [a, b]: [&'a str; 2],
        pair: &Pair,
        measures: &[Measure],
    ) -> Result<Self> {
        let unknown = [a, b].into_iter().zip(pair.terms).filter_map(|(word, term)| match term {
            Term::Unknown => Some(Unknown { word, tokens: None, suggestions: None }),
            Term::NotAWord if !word.is_empty() => Some(Unknown {
                word,
                tokens: Some(model.tokeniser().words(word)),
                suggestions: None,
            }),
            _ => None,
        });
        let counted =
            Counted { count: pair.counts.map(|c| c.both), npmi: pair.counts.map(|c| c.npmi()) };
        let measured =
            |measure: &Measure| Measured { measure: measure.kind(), score: pair.score(measure) };
        let has_g2 = measures.iter().any(|measure| measure.kind() == MeasureKind::G2);
        let [count_a, count_b] = pair.word_counts(model)?;
        Ok(Self {
            a,
            b,
            pnpmi: (pair.status != Status::Missing).then_some(pair.pnpmi),
            status: pair.status,
            counted: model.has_counts().then_some(counted),
            count_a,
            count_b,
            scores: Scores::new(pair, measures),
            p_value: has_g2.then(|| pair.p_value()).flatten(),
            measured: measures.iter().find(|m| m.kind() != MeasureKind::Pnpmi).map(measured),
            unknown: if pair.counts.is_some() { Vec::new() } else { unknown.collect() },
        })
    }
}
