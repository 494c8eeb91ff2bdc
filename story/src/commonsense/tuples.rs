//! ConceptNet tuples, as Li et al. (2016) prepared them: relation, head, tail and a number.

use std::sync::Arc;

use anyhow::Result;
use lexassoc::files::{Separator, TextFile, number};

use super::RELATIONS;
use crate::stories::Place;

#[derive(Debug)]
pub struct Tuple {
    /// An index into [`RELATIONS`].
    pub(super) relation: usize,
    pub(super) head: String,
    pub(super) tail: String,
    /// False if the fourth field is 0.
    pub(super) holds: bool,
    pub(super) place: Place,
}

impl Tuple {
    pub(super) fn key(&self) -> (usize, &str, &str) {
        (self.relation, &self.head, &self.tail)
    }
}

/// The tuples of our relations, of which there is at least one. Every other line is passed over.
pub fn read(file: &TextFile) -> Result<Vec<Tuple>> {
    let (shared, mut tuples) = (Arc::new(file.clone()), Vec::new());
    for (at, line) in (1..).zip(file.read()?.lines()) {
        let found = [b'\t', b',', b';'].into_iter().find_map(|byte| {
            let mut fields = Separator::Byte(byte).split(line);
            let name = fields.next()?;
            let relation =
                RELATIONS.iter().position(|known| known.0.eq_ignore_ascii_case(&name))?;
            Some((relation, fields.map(|field| field.to_lowercase()).collect::<Vec<_>>()))
        });
        let Some((relation, mut fields)) = found else { continue };
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let place = Place(shared.clone(), at);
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
