//! Columns by name.

/// A column to read.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Column<'a> {
    /// The names that it goes by, the official one first. Case and punctuation do not matter.
    pub names: &'a [&'a str],
    /// Whether every row must have it.
    pub required: bool,
}

impl<'a> Column<'a> {
    /// A column that every row must fill.
    pub const fn required(names: &'a [&'a str]) -> Self {
        Self { names, required: true }
    }

    /// A column that may be missing or empty.
    pub const fn optional(names: &'a [&'a str]) -> Self {
        Self { names, required: false }
    }

    /// Its place in a header. A name spelt exactly so comes before one that is merely alike.
    pub fn find(&self, header: &[impl AsRef<str>]) -> Option<usize> {
        self.names.iter().find_map(|&wanted| {
            let (key, names) = (column_key(wanted), || header.iter().map(AsRef::as_ref));
            let alike = || names().position(|name| !key.is_empty() && column_key(name) == key);
            names().position(|name| name.trim() == wanted).or_else(alike)
        })
    }
}

/// A column's name without case, spaces or punctuation.
pub fn column_key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The places, from 0, of columns that a user gave by their numbers from 1; `None` for names.
pub fn positions(given: &[impl AsRef<str>]) -> Option<Vec<usize>> {
    given.iter().map(|name| name.as_ref().trim().parse::<usize>().ok()?.checked_sub(1)).collect()
}
