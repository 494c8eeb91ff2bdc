//! The sources and fields of a segment that is being recorded.

use hashbrown::HashMap;
use lexassoc_model::format::index::{FILE_FIELD, NO_VALUE, Origin};

/// Each is stored as its [`Section`](lexassoc_model::format::index::Section) says.
#[derive(Debug, Default)]
pub(super) struct Origins {
    pub origins: Vec<Origin>,
    pub lines: Vec<u32>,
    pub strings: String,
    pub string_ends: Vec<u32>,
    numbers: HashMap<String, u32>,
    /// For each field, the number of its name, and then of its value in each origin so far.
    columns: Vec<Vec<u32>>,
    last: lexassoc_corpus::Origin,
}

impl Origins {
    fn number(&mut self, string: &str) -> u32 {
        *self.numbers.entry_ref(string).or_insert_with(|| {
            self.strings += string;
            self.string_ends.push(self.strings.len() as u32);
            self.string_ends.len() as u32 - 1
        })
    }

    /// Adds a unit of so many tokens.
    pub fn add(&mut self, from: &lexassoc_corpus::Origin, tokens: usize) {
        let last = &self.last;
        let is_same =
            from.position == last.position && from.file == last.file && from.fields == last.fields;
        let after = self
            .origins
            .last()
            .and_then(|origin| u32::try_from(from.line.checked_sub(origin.line)?).ok());
        let after = after.filter(|_| is_same).unwrap_or_else(|| {
            self.start(from);
            0
        });
        self.lines.push(after);
        if let Some(origin) = self.origins.last_mut() {
            origin.end = self.lines.len() as u32;
            origin.tokens += tokens as u32;
        }
    }

    fn start(&mut self, from: &lexassoc_corpus::Origin) {
        self.origins.push(Origin { end: 0, tokens: 0, position: from.position, line: from.line });
        if self.columns.is_empty() {
            self.columns = vec![vec![self.number(FILE_FIELD)]];
        }
        let file = self.number(&from.file);
        self.columns[0].push(file);
        for (name, value) in &from.fields {
            let (name, value) = (self.number(name), self.number(value));
            let known = self.columns.iter().skip(1).position(|column| column[0] == name);
            let place = 1 + known.unwrap_or_else(|| {
                self.columns.push(vec![name]);
                self.columns.len() - 2
            });
            self.columns[place].resize(self.origins.len(), NO_VALUE);
            self.columns[place].push(value);
        }
        self.last.clone_from(from);
    }

    /// The columns, end to end.
    pub fn fields(&mut self) -> Vec<u32> {
        self.columns.iter_mut().for_each(|column| column.resize(1 + self.origins.len(), NO_VALUE));
        self.columns.concat()
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        /// A string's entry in the map.
        const ENTRY_BYTES: usize = 64;
        let origin_bytes = size_of::<Origin>() + size_of::<u32>() * self.columns.len();
        2 * self.strings.len()
            + ENTRY_BYTES * self.numbers.len()
            + origin_bytes * self.origins.len()
    }
}
