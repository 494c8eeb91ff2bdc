//! Answers as rows of a table. The command line's CSV and Python's columns both come from here.

use std::borrow::Cow;

use lexassoc_files::table::RowWriter;
use lexassoc_model::{Measure, MeasureKind, Model};

use crate::{CohesionAnswer, Frequency, PairAnswer, TightnessAnswer};

/// One cell of an answer.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Words, or the name of a status.
    Text(Cow<'static, str>),
    /// A whole number.
    Count(Option<u64>),
    /// A score.
    Score(Option<f64>),
    /// A probability, which may be tiny.
    Chance(Option<f64>),
}

impl Value {
    /// Appends it to a row.
    #[inline(always)]
    pub fn write(&self, row: &mut RowWriter) {
        match *self {
            Self::Text(ref text) => row.text(text),
            Self::Count(count) => row.integer(count),
            Self::Score(score) => row.score(score),
            Self::Chance(chance) => row.scientific(chance),
        }
    }
}

/// A column of [`PairAnswer`]s.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the answer's field of that name")]
pub enum PairColumn {
    Pnpmi,
    Status,
    Count,
    CountA,
    CountB,
    Npmi,
    Score(MeasureKind),
    PValue,
}

impl PairColumn {
    /// All that `model` can fill under `measures`.
    pub fn all(model: &Model, measures: &[Measure]) -> Vec<Self> {
        let kinds = || measures.iter().map(Measure::kind);
        let mut columns = vec![Self::Pnpmi, Self::Status];
        columns.extend(model.has_counts().then_some(Self::Count));
        columns.extend([Self::CountA, Self::CountB]);
        columns.extend(model.has_counts().then_some(Self::Npmi));
        columns.extend(kinds().filter(|&kind| kind != MeasureKind::Pnpmi).map(Self::Score));
        columns.extend(kinds().any(|kind| kind == MeasureKind::G2).then_some(Self::PValue));
        columns
    }

    /// Its name in a header.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pnpmi => "pnpmi",
            Self::Status => "status",
            Self::Count => "count",
            Self::CountA => "count_a",
            Self::CountB => "count_b",
            Self::Npmi => "npmi",
            // As a measure NPMI has thresholds, so it is not the column of that name.
            Self::Score(MeasureKind::Npmi) => "score",
            Self::Score(kind) => kind.name(),
            Self::PValue => "p_value",
        }
    }

    /// Its cell for one pair.
    #[inline(always)]
    pub fn value(self, answer: &PairAnswer) -> Value {
        match self {
            Self::Pnpmi => Value::Score(answer.pnpmi),
            Self::Status => Value::Text(answer.status.name().into()),
            Self::Count => Value::Count(answer.counted.and_then(|counted| counted.count)),
            Self::CountA => Value::Count(answer.count_a),
            Self::CountB => Value::Count(answer.count_b),
            Self::Npmi => Value::Score(answer.counted.and_then(|counted| counted.npmi)),
            Self::Score(kind) => Value::Score(answer.scores.get(kind)),
            Self::PValue => Value::Chance(answer.p_value),
        }
    }
}

impl Frequency<'_> {
    /// The names of [`Self::values`].
    pub const COLUMNS: [&'static str; 4] = ["tokens", "paragraphs", "per_million", "status"];

    /// Its cells after the item.
    pub fn values(&self) -> [Value; 4] {
        [
            Value::Count(self.tokens),
            Value::Count(self.paragraphs),
            Value::Score(self.per_million),
            Value::Text(self.status.name().into()),
        ]
    }
}

impl CohesionAnswer {
    /// The names of [`Self::values`].
    pub const COLUMNS: [&'static str; 5] = ["pairs", "sum", "mean", "unknown", "status"];

    /// Its cells.
    pub fn values(&self) -> [Value; 5] {
        [
            Value::Count(Some(self.pairs)),
            Value::Score(self.sum),
            Value::Score(self.mean),
            Value::Text(self.unknown.join(" ").into()),
            Value::Text(self.status.name().into()),
        ]
    }
}

impl TightnessAnswer {
    /// The names of [`Self::values`].
    pub const COLUMNS: [&'static str; 6] =
        ["tightness", "words", "known", "coverage", "mean_sentence_cohesion", "status"];

    /// Its cells.
    pub fn values(&self) -> [Value; 6] {
        [
            Value::Score(self.text.tightness),
            Value::Count(Some(self.text.words as u64)),
            Value::Count(Some(self.text.known as u64)),
            Value::Score(self.text.coverage),
            Value::Score(self.text.mean_sentence_cohesion),
            Value::Text(self.status.name().into()),
        ]
    }
}

/// As a number, a string or null.
impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(to),
            Self::Count(count) => count.serialize(to),
            Self::Score(number) | Self::Chance(number) => number.serialize(to),
        }
    }
}
