//! A table from forms to their lemmas.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use fst::{IntoStreamer, Set, Streamer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::format::part::hexadecimal;

/// No token holds it.
const SEPARATOR: char = '\0';

/// A table from forms to their lemmas. The table itself is a part of the model.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lemmas {
    /// The forms in it.
    forms: u64,
    /// The CRC-32 of its part.
    crc32: String,
    /// Each entry is a form, the separator and a lemma.
    #[serde(skip)]
    entries: Arc<Set<Vec<u8>>>,
}

impl Lemmas {
    /// From the key of each form to its lemma, which is a token.
    pub fn new(lemmas: &BTreeMap<String, String>) -> Self {
        let entries = lemmas.iter().map(|(form, lemma)| format!("{form}{SEPARATOR}{lemma}"));
        Self::of(
            Set::from_iter(entries)
                .expect("the forms are in order, and the separator is the least byte"),
        )
    }

    fn of(entries: Set<Vec<u8>>) -> Self {
        let crc32 = hexadecimal(crc32fast::hash(entries.as_fst().as_bytes()));
        Self { forms: entries.len() as u64, crc32, entries: entries.into() }
    }

    /// The same with its table, which serialising leaves out; `None` if `bytes` are not that table.
    #[doc(hidden)]
    pub fn with_table(&self, bytes: Vec<u8>) -> Option<Self> {
        let is_ours = hexadecimal(crc32fast::hash(&bytes)) == self.crc32;
        is_ours.then(|| Set::new(bytes).ok())?.map(Self::of)
    }

    /// The bytes of its table.
    #[doc(hidden)]
    pub fn table(&self) -> &[u8] {
        self.entries.as_fst().as_bytes()
    }

    /// The number of forms.
    pub fn forms(&self) -> u64 {
        self.forms
    }

    pub(super) fn get(&self, form: &str) -> Option<String> {
        let start = format!("{form}{SEPARATOR}");
        let mut from_here = self.entries.range().ge(&start).into_stream();
        String::from_utf8(from_here.next()?.strip_prefix(start.as_bytes())?.into()).ok()
    }
}

impl PartialEq for Lemmas {
    fn eq(&self, other: &Self) -> bool {
        (self.forms, &self.crc32) == (other.forms, &other.crc32)
    }
}

impl Eq for Lemmas {}

impl fmt::Debug for Lemmas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lemmas").field("forms", &self.forms).field("crc32", &self.crc32).finish()
    }
}
