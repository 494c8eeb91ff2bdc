//! `FIELD=VALUE`: which texts of a corpus count.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// A field, and the values that it may have: `agency=nyt`, `agency=nyt,afp`, `year=1995..2005`,
/// `date=1995-03`, `date=2001-09-11..` or `file=novels/*`. A range includes both its ends.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Condition {
    pub(super) field: String,
    pub(super) values: String,
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let problem =
            || format!("{text:?} is not FIELD=VALUE, such as agency=nyt or year=1995..2005");
        let (field, values) = text.split_once('=').ok_or_else(problem)?;
        Ok(Self { field: field.trim().into(), values: values.trim().into() })
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.field, self.values)
    }
}

/// A year, perhaps with its month, and perhaps with its day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    /// The year.
    pub year: u16,
    /// From 1.
    pub month: Option<u16>,
    /// From 1.
    pub day: Option<u16>,
}

impl Date {
    /// Reads ISO 8601: `1995`, `1995-03` or `1995-03-28`, after which may come a time.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split(['T', ' ']).next()?.split('-');
        let mut next = |digits: usize, most: u16| match parts.next() {
            Some(part) => part
                .parse()
                .ok()
                .filter(|number| part.len() == digits && (1..=most).contains(number))
                .map(Some),
            None => Some(None),
        };
        let date = Self { year: next(4, 9999)??, month: next(2, 12)?, day: next(2, 31)? };
        (parts.next().is_none() && (date.day.is_some() || !text.contains(['T', ' '])))
            .then_some(date)
    }

    /// It is no more exact than `other`.
    fn rounded_like(self, other: Self) -> Self {
        Self { year: self.year, month: other.month.and(self.month), day: other.day.and(self.day) }
    }
}

/// One of a condition's values.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub text: &'a str,
    /// Its two ends, if it is a range. An open one is empty.
    ends: Option<[&'a str; 2]>,
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// How a value lies to a bound, as numbers or else as dates.
fn compare(value: &str, bound: &str) -> Option<std::cmp::Ordering> {
    /// Such a number may be a date as 20010304, or a time since 1970, and would be after any year.
    const LEAST_STAMP: f64 = 1e7;
    if Date::parse(bound).is_some() && number(value).is_some_and(|value| value >= LEAST_STAMP) {
        return None;
    }
    let as_dates = || {
        let bound = Date::parse(bound)?;
        Some(Date::parse(value)?.rounded_like(bound).cmp(&bound))
    };
    number(value)
        .zip(number(bound))
        .map_or_else(as_dates, |(value, bound)| value.partial_cmp(&bound))
}

impl<'a> Wanted<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_bound =
            |end: &str| end.is_empty() || number(end).is_some() || Date::parse(end).is_some();
        let ends = text.split_once("..").map(|(from, to)| [from.trim(), to.trim()]);
        Self { text, ends: ends.filter(|ends| ends.iter().all(|end| is_bound(end))) }
    }

    /// Whether it is a year, a month or a day.
    pub fn is_period(&self) -> bool {
        Date::parse(self.text).is_some()
    }

    /// Whether it takes in this value; `None` if it is a range, and the value has no place in one.
    pub fn admits(&self, value: &str) -> Option<bool> {
        let Some([from, to]) = self.ends else {
            let is_in_period = || {
                Date::parse(self.text).is_some()
                    && compare(value, self.text).is_some_and(|order| order.is_eq())
            };
            let has_prefix =
                self.text.strip_suffix('*').is_some_and(|start| value.starts_with(start));
            return Some(value == self.text || has_prefix || is_in_period());
        };
        let is_after = from.is_empty() || compare(value, from)?.is_ge();
        Some(is_after && (to.is_empty() || compare(value, to)?.is_le()))
    }
}
