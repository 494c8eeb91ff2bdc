//! Where a text stands in its corpus, for a consumer that keeps the text.

use crate::chunks::Chunk;

/// A document's fields, as names and values.
pub type Fields = Vec<(String, String)>;

/// Where some text came from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// Its file.
    pub file: String,
    /// Rises from one piece of that file to the next. Threads read the pieces in any order.
    pub position: u64,
    /// The line or row on which it, or its record, starts.
    pub line: u64,
    /// Its record's fields: those asked for, and those that its format has by itself.
    pub fields: Fields,
}

/// Follows a reader through its chunk.
#[derive(Debug, Default)]
pub(crate) struct Tracker {
    origin: Origin,
    lines_before: u64,
    line_ends: Vec<usize>,
    /// Places inside a record are no places in the file, so all its text has its first line.
    is_in_record: bool,
}

impl Tracker {
    /// Starts on a piece of a file: a `chunk` of its bytes, or without one a batch of its rows.
    pub fn start_piece(&mut self, file: String, position: u64, chunk: Option<&Chunk>) {
        self.origin = Origin { file, position, ..Origin::default() };
        self.is_in_record = false;
        self.line_ends.clear();
        if let Some(chunk) = chunk {
            self.lines_before = chunk.lines_before;
            self.line_ends.extend(memchr::memchr_iter(b'\n', &chunk.bytes));
        }
    }

    /// The line at a place in the chunk.
    pub fn line_at(&self, at: usize) -> u64 {
        self.lines_before + self.line_ends.partition_point(|&end| end < at) as u64 + 1
    }

    /// Starts a record. An empty value is none.
    pub fn start_record(&mut self, line: u64, mut fields: Fields) {
        fields.retain(|(_, value)| !value.is_empty());
        (self.origin.line, self.origin.fields, self.is_in_record) = (line, fields, true);
    }

    /// Gives the record a field that its format has, unless it has been asked for.
    pub fn add_field(&mut self, name: &str, value: &str) {
        if !value.is_empty()
            && self.origin.fields.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name))
        {
            self.origin.fields.push((name.into(), value.into()));
        }
    }

    /// The origin of the text at a place in the chunk.
    pub fn origin(&mut self, at: usize) -> &Origin {
        if !self.is_in_record {
            self.origin.line = self.line_at(at);
        }
        &self.origin
    }
}
