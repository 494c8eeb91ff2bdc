//! The texts of an index, grouped by the value of a field.

use hashbrown::HashMap;

use super::condition::{Condition, Date, Wanted};
use super::reader::{Index, UnitId};
use crate::format::index::NO_VALUE;
use crate::{Error, Result};

/// So many of a field's values are listed in a message.
const LISTED: usize = 20;

/// The texts that have one value of a field.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group<'a> {
    /// The value. It is empty for the texts that lack the field.
    pub value: &'a str,
    /// Their context units.
    pub paragraphs: u64,
    /// Their tokens.
    pub tokens: u64,
}

/// Some texts by the value of a field.
#[derive(Debug)]
pub struct Grouping<'a> {
    /// In no order.
    pub groups: Vec<Group<'a>>,
    index: Index<'a>,
    /// By segment and origin, the number of its group; [`NO_VALUE`] for one that is left out.
    pub(super) of_origins: Vec<Vec<u32>>,
}

impl<'a> Index<'a> {
    /// A field's name as the index spells it.
    fn field(&self, name: &str) -> Result<&'a str> {
        let names = self.fields()?;
        let alike = || names.iter().find(|other| other.to_lowercase() == name.to_lowercase());
        names.iter().find(|&&other| other == name).or_else(alike).copied().ok_or_else(|| {
            Error::InvalidQuery(format!(
                "this model has no field {name:?}, only: {}. A build keeps others with `fields`",
                names.join(", ")
            ))
        })
    }

    /// Groups the origins for whose segment and number `counts` holds.
    pub(super) fn group(
        &self,
        field: &str,
        counts: impl Fn(usize, usize) -> bool,
    ) -> Result<Grouping<'a>> {
        let (field, mut numbers) = (self.field(field)?, HashMap::new());
        let mut grouping = Grouping { groups: Vec::new(), index: *self, of_origins: Vec::new() };
        for at in 0..self.segments() {
            let segment = self.segment(at)?;
            // A field of the user's that is named like the file's comes later, and wins.
            let column =
                self.check(segment.fields())?.into_iter().rfind(|column| column.name == field);
            let mut of_origins = Vec::new();
            for (number, (origin, units)) in segment.origins().enumerate() {
                if !counts(at, number) {
                    of_origins.push(NO_VALUE);
                    continue;
                }
                let string =
                    column.map(|column| column.value(number)).filter(|&string| string != NO_VALUE);
                let value = string.map_or(Ok(""), |string| self.check(segment.string(string)))?;
                let group = *numbers.entry(value).or_insert_with(|| {
                    grouping.groups.push(Group { value, paragraphs: 0, tokens: 0 });
                    grouping.groups.len() - 1
                });
                grouping.groups[group].paragraphs += units.len() as u64;
                grouping.groups[group].tokens += u64::from(origin.tokens);
                of_origins.push(group as u32);
            }
            grouping.of_origins.push(of_origins);
        }
        Ok(grouping)
    }

    /// By segment and origin, whether it meets the conditions: of those on one field any, and that
    /// for every field.
    pub(super) fn select(&self, conditions: &[Condition]) -> Result<Vec<Vec<bool>>> {
        let mut by_field = std::collections::BTreeMap::<_, Vec<_>>::new();
        for condition in conditions {
            by_field.entry(self.field(&condition.field)?).or_default().push(&*condition.values);
        }
        let mut chosen: Vec<Vec<bool>> = Vec::new();
        for (field, lists) in by_field {
            let grouping = self.group(field, |_, _| true)?;
            let admitted = grouping.admitted(field, &lists)?;
            chosen.resize(self.segments(), Vec::new());
            for (chosen, groups) in chosen.iter_mut().zip(&grouping.of_origins) {
                chosen.resize(groups.len(), true);
                chosen
                    .iter_mut()
                    .zip(groups)
                    .for_each(|(is, &group)| *is &= admitted[group as usize]);
            }
        }
        Ok(chosen)
    }
}

impl Grouping<'_> {
    /// The number of a unit's group, unless the unit was left out.
    pub fn group_of(&self, id: UnitId) -> Result<Option<usize>> {
        let (origin, _) =
            self.index.check(self.index.segment(id.segment as usize)?.origin_of(id.unit))?;
        let group = self.of_origins[id.segment as usize][origin];
        Ok((group != NO_VALUE).then_some(group as usize))
    }

    /// By group, whether any of these lists of values takes it in. Each value must take in some.
    fn admitted(&self, field: &str, lists: &[&str]) -> Result<Vec<bool>> {
        let mut admitted = vec![false; self.groups.len()];
        // A list that is itself a value, such as "Paris, Texas", is not split.
        let is_value = |list: &str| self.groups.iter().any(|group| group.value == list);
        let values = lists
            .iter()
            .flat_map(|&list| if is_value(list) { vec![list] } else { list.split(',').collect() });
        for wanted in values.map(|value| Wanted::new(value.trim())) {
            let mut is_found = false;
            let values =
                || self.groups.iter().map(|group| group.value).filter(|value| !value.is_empty());
            // Among dates, one that cannot be read may well lie in the period.
            if wanted.is_period()
                && values().any(|value| Date::parse(value).is_some_and(|date| date.month.is_some()))
                && let Some(value) = values().find(|value| Date::parse(value).is_none())
            {
                return Err(unplaced(field, value, wanted.text));
            }
            for (Group { value, .. }, admitted) in self.groups.iter().zip(&mut admitted) {
                let admits = if value.is_empty() {
                    Some(wanted.text.is_empty())
                } else {
                    wanted.admits(value)
                };
                let admits = admits.ok_or_else(|| unplaced(field, value, wanted.text))?;
                (*admitted, is_found) = (*admitted || admits, is_found || admits);
            }
            if !is_found {
                return Err(self.unknown_value(field, wanted.text));
            }
        }
        Ok(admitted)
    }

    fn unknown_value(&self, field: &str, value: &str) -> Error {
        let mut values: Vec<_> =
            self.groups.iter().map(|group| group.value).filter(|value| !value.is_empty()).collect();
        values.sort_unstable();
        let quoted = |value: &&str| {
            if value.contains(',') { format!("{value:?}") } else { value.to_string() }
        };
        let mut list = Vec::from_iter(values.iter().take(LISTED).map(quoted)).join(", ");
        if values.len() > LISTED {
            list +=
                &format!(" and {} more, up to {}", values.len() - LISTED, values[values.len() - 1]);
        }
        let hint = if value.contains("..") {
            ". A range is of numbers, or of dates such as 1995-03-28"
        } else {
            ""
        };
        Error::InvalidQuery(format!("no text has {field}={value}{hint}. Its values are: {list}"))
    }
}

fn unplaced(field: &str, value: &str, range: &str) -> Error {
    Error::InvalidQuery(format!(
        "{field} has the value {value:?}, which cannot be placed in the range {range}. Write dates as \
         1995-03-28 and build again (in pandas, date_format=\"iso\"), or list the values. For a bound \
         that is no year, write 2005.0"
    ))
}
