//! An item's frequency, or a pair's association, for each value of a field.

mod groups;

use std::ops::Range;

pub use groups::Period;
use groups::Values;
use hashbrown::HashMap;
use lexassoc_files::named_enum;
use lexassoc_model::index::{Grouping, Hit, meet};
use lexassoc_model::{Item, Subcorpus};
use schemars::JsonSchema;
use serde::Serialize;

use crate::stats::wilson;
use crate::{Error, Result};

/// A group in which the whole corpus's rate would give this count has it at least once, 19 times in
/// 20. So there a low count is a finding, and in a smaller group it is none.
const TELLING_COUNT: f64 = 3.0;

named_enum! {
    /// Whether a group has a figure.
    #[derive(JsonSchema)]
    #[non_exhaustive]
    pub enum TrendStatus {
        /// It has.
        Measured = "measured",
        /// Its counts are under the model's thresholds, and it is too small for that to say anything.
        TooLittleText = "too_little_text",
        /// It has enough text, but one of a pair is under the model's minimum count there.
        TooRare = "too_rare",
    }
}

/// One group of a trend.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TrendPoint {
    /// The field's value, or the period. It is empty for the texts that lack the field.
    pub value: String,
    /// The group's paragraphs.
    pub paragraphs: u64,
    /// Its tokens.
    pub tokens: u64,
    /// The item's occurrences, or the paragraphs in which the pair meets.
    pub count: u64,
    /// Its figure.
    #[serde(flatten)]
    pub figure: TrendFigure,
    /// The lower end of the figure's 95% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// Why it has a figure, or none.
    pub status: TrendStatus,
}

/// What a trend follows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum TrendFigure {
    /// Of one item.
    Frequency {
        /// Its occurrences in a million tokens.
        per_million: Option<f64>,
    },
    /// Of two.
    Association {
        /// The paragraphs that hold the first.
        count_a: u64,
        /// Those that hold the second.
        count_b: u64,
        /// From −1 to 1.
        npmi: Option<f64>,
    },
}

impl TrendFigure {
    /// The rate or the NPMI.
    pub fn get(self) -> Option<f64> {
        let (Self::Frequency { per_million: value } | Self::Association { npmi: value, .. }) = self;
        value
    }

    /// The name of that.
    pub fn name(self) -> &'static str {
        if matches!(self, Self::Frequency { .. }) { "per million" } else { "NPMI" }
    }
}

/// What a search finds in one group.
#[derive(Debug, Clone, Copy, Default)]
struct Found {
    paragraphs: u64,
    tokens: u64,
    /// The sum of the squares of the paragraphs' occurrences.
    squares: u64,
    /// The paragraphs in which the item meets the other.
    meetings: u64,
}

impl std::ops::AddAssign for Found {
    fn add_assign(&mut self, more: Self) {
        self.paragraphs += more.paragraphs;
        self.tokens += more.tokens;
        self.squares += more.squares;
        self.meetings += more.meetings;
    }
}

/// The trend of one item or of a pair, by `field` or by the periods of its dates.
pub fn trend(
    text: &Subcorpus,
    items: &[impl AsRef<str>],
    field: &str,
    per: Option<Period>,
) -> Result<Vec<TrendPoint>> {
    text.model().index("a trend")?;
    let grouping = text.group_by(field)?;
    let values = Values::new(&grouping, field, per)?;
    let search = |query: &str, other: Option<&Item>| {
        let found = search(text, &grouping, &values, &text.item(query)?, other)?;
        if found.iter().any(|found| found.tokens > 0) {
            Ok(found)
        } else {
            Err(Error::from(text.absent(query)))
        }
    };
    let mut points: Vec<_> = values.names.iter().cloned().map(TrendPoint::empty).collect();
    for (group, &place) in grouping.groups.iter().zip(&values.places) {
        points[place].paragraphs += group.paragraphs;
        points[place].tokens += group.tokens;
    }
    match items {
        [item] => fill_frequencies(text, &mut points, &search(item.as_ref(), None)?),
        [a, b] => {
            let (a, b) =
                (search(a.as_ref(), Some(&text.item(b.as_ref())?))?, search(b.as_ref(), None)?);
            fill_associations(text, &mut points, &a, &b);
        }
        _ => return Err(Error::Invalid("a trend is of one item, or of two".into())),
    }
    Ok(points)
}

fn search(
    text: &Subcorpus,
    grouping: &Grouping,
    values: &Values,
    item: &Item,
    other: Option<&Item>,
) -> Result<Vec<Found>> {
    #[derive(Default)]
    struct Part {
        by_group: HashMap<usize, Found>,
        of_other: Vec<Range<usize>>,
        failure: Option<lexassoc_model::Error>,
    }
    let visit = |part: &mut Part, hit: Hit| {
        other.iter().for_each(|other| other.find(hit.tokens, &mut part.of_other));
        let (tokens, meets) =
            (hit.matches.len() as u64, other == Some(item) || meet(hit.matches, &part.of_other));
        let found =
            Found { paragraphs: 1, tokens, squares: tokens * tokens, meetings: meets.into() };
        match grouping.group_of(hit.unit) {
            Ok(group) => group
                .into_iter()
                .for_each(|group| *part.by_group.entry(group).or_default() += found),
            Err(error) => part.failure = Some(error),
        }
    };
    let mut sums = vec![Found::default(); values.names.len()];
    for Part { by_group, failure, .. } in text.gather(&[item], Part::default, visit)? {
        failure.map_or(Ok(()), Err)?;
        by_group.into_iter().for_each(|(group, found)| sums[values.places[group]] += found);
    }
    Ok(sums)
}

impl TrendPoint {
    /// The value, or a word for its lack.
    pub fn label(&self) -> &str {
        if self.value.is_empty() { "(none)" } else { &self.value }
    }
    fn empty(value: String) -> Self {
        let (figure, status) =
            (TrendFigure::Frequency { per_million: None }, TrendStatus::TooLittleText);
        Self { value, paragraphs: 0, tokens: 0, count: 0, figure, low: None, high: None, status }
    }

    /// Whether this group is large enough to miss something that the whole has `total` times.
    fn is_telling(&self, text: &Subcorpus, total: u64) -> bool {
        total as f64 * self.tokens as f64 / text.size().tokens as f64 >= TELLING_COUNT
    }

    fn measure(&mut self, interval: Option<[f64; 2]>) {
        self.status = TrendStatus::Measured;
        [self.low, self.high] = interval.map_or([None; 2], |ends| ends.map(Some));
    }
}

fn fill_frequencies(text: &Subcorpus, points: &mut [TrendPoint], found: &[Found]) {
    let min_count = text.model().manifest().thresholds.min_count;
    let total = found.iter().map(|found| found.tokens).sum();
    for (point, found) in points.iter_mut().zip(found) {
        point.count = found.tokens;
        if found.paragraphs >= min_count || point.is_telling(text, total) {
            // A word that comes in bursts gives less evidence than its count suggests.
            let burst = found.squares.max(1) as f64 / found.tokens.max(1) as f64;
            let (count, tokens) = (found.tokens as f64, (point.tokens.max(found.tokens)) as f64);
            point.figure = TrendFigure::Frequency { per_million: Some(1e6 * count / tokens) };
            point.measure(
                wilson(count / burst, tokens / burst).map(|ends| ends.map(|end| 1e6 * end)),
            );
        }
    }
}

fn fill_associations(
    text: &Subcorpus,
    points: &mut [TrendPoint],
    first: &[Found],
    second: &[Found],
) {
    let thresholds = text.model().manifest().thresholds;
    let sum = |found: &[Found], field: fn(&Found) -> u64| found.iter().map(field).sum::<u64>();
    let rarer_total =
        sum(first, |found| found.paragraphs).min(sum(second, |found| found.paragraphs));
    let meetings = sum(first, |found| found.meetings);
    for ((point, a), b) in points.iter_mut().zip(first).zip(second) {
        let (count_a, count_b, total) = (a.paragraphs, b.paragraphs, point.paragraphs as f64);
        let (rarer, chance) = (count_a.min(count_b), count_a as f64 * count_b as f64 / total);
        let npmi = |both: f64| match both {
            ..=0.0 => -1.0,
            _ if both >= total => 0.0,
            _ => ((both / chance).ln() / (total / both).ln()).clamp(-1.0, 1.0),
        };
        point.count = a.meetings;
        if rarer < thresholds.min_count {
            if point.is_telling(text, rarer_total) {
                point.status = TrendStatus::TooRare;
            }
        } else if a.meetings >= thresholds.min_pair_count
            || chance >= TELLING_COUNT
            || point.is_telling(text, meetings)
        {
            // The doubt is in how many of the rarer item's paragraphs hold the other.
            let shares = wilson(a.meetings as f64, rarer as f64);
            point.measure(shares.map(|ends| ends.map(|share| npmi(share * rarer as f64))));
        }
        let npmi = (point.status == TrendStatus::Measured).then(|| npmi(a.meetings as f64));
        point.figure = TrendFigure::Association { count_a, count_b, npmi };
    }
}
