//! ConceptNet tuples, as Li et al. (2016) prepared them: relation, head, tail and a number.

use std::sync::Arc;

use anyhow::Result;
use lexassoc::files::TextFile;
use lexassoc::files::table::{Table, Wanted};

use super::RELATIONS;
use crate::stories::{Origin, number};

#[derive(Debug)]
pub struct Tuple {
    /// An index into [`RELATIONS`].
    pub(super) relation: usize,
    pub(super) head: String,
    pub(super) tail: String,
    /// False if the fourth field is 0.
    pub(super) holds: bool,
    pub(super) place: Origin,
}

impl Tuple {
    pub(super) fn key(&self) -> (usize, &str, &str) {
        (self.relation, &self.head, &self.tail)
    }
}

/// The tuples of our relations, of which there is at least one. Every other line is passed over.
pub fn read(file: &TextFile) -> Result<Vec<Tuple>> {
    let (shared, mut tuples) = (Arc::new(file.clone()), Vec::new());
    let wanted = Wanted::optional_header(|row| {
        row.first().is_some_and(|name| name.trim().eq_ignore_ascii_case("relation"))
    });
    for row in Table::open(file, wanted)?.all_rows()?.iter() {
        let is_named = |known: &(&str, _)| known.0.eq_ignore_ascii_case(row.value(0));
        let Some(relation) = RELATIONS.iter().position(is_named) else { continue };
        let mut fields: Vec<_> =
            row.cells().skip(1).map(|cell| cell.trim().to_lowercase()).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let place = Origin(shared.clone(), row.line);
        let weight = fields.get(2).map_or(Some(1.0), |field| number(field));
        match (&fields[..], weight) {
            ([head, tail] | [head, tail, _], Some(weight))
                if !head.is_empty() && !tail.is_empty() =>
            {
                let (head, tail) = (head.clone(), tail.clone());
                tuples.push(Tuple { relation, head, tail, holds: weight > 0.0, place });
            }
            _ => {
                return Err(place
                    .error("this is not relation, head, tail and perhaps a number. Fix the line"));
            }
        }
    }
    if !tuples.iter().any(|tuple| tuple.holds) {
        let problem = "it has no true tuple of Causes or HasPrerequisite. Each line should be \
                       relation, head and tail, between tabs";
        return Err(file.error(None, problem).into());
    }
    Ok(tuples)
}
