//! The groups of a trend: a field's values, or the years or months of its dates.

use std::collections::BTreeMap;

use lexassoc_files::named_enum;
use lexassoc_model::index::{Date, Grouping};

use crate::{Error, Result};

named_enum! {
    /// The periods into which dates are pooled.
    #[non_exhaustive]
    pub enum Period {
        /// Such as `1995`.
        Year = "year",
        /// Such as `1995-03`.
        Month = "month",
    }
}

/// The values that a trend lists, in order, and the place among them of each of a field's groups.
pub(super) struct Values {
    pub names: Vec<String>,
    pub places: Vec<usize>,
}

impl Values {
    /// Numbers are in their order, and other values in that of their bytes. Every period between
    /// the first and the last is listed. The texts that lack the field come last.
    pub fn new(grouping: &Grouping, field: &str, per: Option<Period>) -> Result<Self> {
        let given = || grouping.groups.iter().map(|group| group.value);
        let (mut names, own): (Vec<String>, Vec<String>) = match per {
            None => {
                let mut names: Vec<_> = given().filter(|value| !value.is_empty()).collect();
                names.sort_unstable();
                if names.iter().all(|name| name.parse::<f64>().is_ok()) {
                    let number = |name: &str| name.parse::<f64>().unwrap_or(0.0);
                    names.sort_by(|a, b| number(a).total_cmp(&number(b)));
                }
                (names.into_iter().map(Into::into).collect(), given().map(Into::into).collect())
            }
            Some(per) => {
                let number =
                    |value: &str| (!value.is_empty()).then(|| per.number(field, value)).transpose();
                let numbers: Vec<_> = given().map(number).collect::<Result<_>>()?;
                let known = || numbers.iter().flatten().copied();
                let all = known().min().unwrap_or(1)..=known().max().unwrap_or(0);
                let own = numbers
                    .iter()
                    .map(|number| number.map(|number| per.label(number)).unwrap_or_default());
                (all.map(|number| per.label(number)).collect(), own.collect())
            }
        };
        names.extend(given().any(str::is_empty).then(String::new));
        let places: BTreeMap<_, _> = names.iter().zip(0..).collect();
        Ok(Self { places: own.iter().map(|name| places[name]).collect(), names })
    }
}

impl Period {
    /// Numbers the periods one after another.
    fn number(self, field: &str, value: &str) -> Result<u32> {
        let number = Date::parse(value).and_then(|Date { year, month, .. }| match self {
            Self::Year => Some(year.into()),
            Self::Month => Some(12 * u32::from(year) + u32::from(month?) - 1),
        });
        number.ok_or_else(|| {
            Error::Invalid(format!(
                "{field} has the value {value:?}, which shows no {self}: write dates as 1995-03-28 and build again (in pandas, date_format=\"iso\"), or drop `per`"
            ))
        })
    }

    fn label(self, number: u32) -> String {
        match self {
            Self::Year => format!("{number:04}"),
            Self::Month => format!("{:04}-{:02}", number / 12, number % 12 + 1),
        }
    }
}
