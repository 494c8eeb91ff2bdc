//! Which row is the header, for any kind of table.

use std::sync::Arc;

use super::rows::{Record, Rows};

/// A header stands within this many rows that are not empty.
pub(super) const HEADER_ROWS: usize = 20;

type IsHeader<'a> = dyn Fn(&[&str]) -> bool + Send + Sync + 'a;

/// What a caller looks for in a table.
#[derive(Clone)]
#[non_exhaustive]
pub struct Wanted<'a> {
    /// Whether a row has the names of the wanted columns.
    is_header: Arc<IsHeader<'a>>,
    /// Whether the table is of no use without such a row.
    pub needs_header: bool,
    /// Whether cells are single words, which mere spaces may separate.
    pub spaces_separate: bool,
    /// Whether a line that starts with `# ` is a comment.
    pub has_comments: bool,
    /// Whether each line of a file without a header is one cell, unless the file's name or tabs say
    /// that it is a table. Otherwise the first separator that the first row has divides it.
    pub lines_are_cells: bool,
}

impl<'a> Wanted<'a> {
    /// A table that must have a header.
    pub fn header(is_header: impl Fn(&[&str]) -> bool + Send + Sync + 'a) -> Self {
        Self { needs_header: true, ..Self::optional_header(is_header) }
    }

    /// A table that may have one.
    pub fn optional_header(is_header: impl Fn(&[&str]) -> bool + Send + Sync + 'a) -> Self {
        Self {
            is_header: Arc::new(is_header),
            needs_header: false,
            spaces_separate: false,
            has_comments: false,
            lines_are_cells: false,
        }
    }

    pub(super) fn names(&self, row: Record) -> bool {
        (self.is_header)(&Vec::from_iter(row.cells()))
    }
}

/// The index of the header among a table's first rows.
pub(super) fn find(rows: &Rows, wanted: &Wanted) -> Option<usize> {
    let index = rows.iter().take(HEADER_ROWS).position(|row| wanted.names(row))?;
    let width = rows.get(index).filled();
    // No row is narrower than one column. There an empty row sets a title off.
    let is_title = is_narrower(rows, index, width) || width == 1 && follows_gap(rows, index);
    is_title.then_some(index)
}

/// Whether the first `count` rows are all narrower than `width`.
pub(super) fn is_narrower(rows: &Rows, count: usize, width: usize) -> bool {
    rows.iter().take(count).all(|row| row.filled() < width)
}

/// Whether the row at `index` is the first after an empty one.
pub(super) fn follows_gap(rows: &Rows, index: usize) -> bool {
    (1..rows.len()).find(|&at| rows.get(at).line > rows.get(at - 1).line + 1) == Some(index)
}

/// What the first rows of a table show.
#[derive(Debug, Clone, Default)]
pub(super) struct Heading {
    /// The names of the columns, if there is a header.
    pub names: Option<Vec<String>>,
    /// The first line of a title, and its text.
    pub title: Option<(u64, String)>,
    /// Without a header: the widest of the first rows, for a message that says what was found.
    pub widest: Option<(u64, Vec<String>)>,
    /// Without a header: a line that has the wanted names, under rows that are no title.
    pub misplaced: Option<u64>,
}

impl Heading {
    /// For a table whose first `title_rows` rows are a title, and whose next is perhaps a header.
    pub fn new(rows: &Rows, title_rows: usize, has_header: bool, wanted: &Wanted) -> Self {
        let cells = |row: Record| Vec::from_iter(row.cells().take(row.width()).map(String::from));
        let first = || rows.iter().take(HEADER_ROWS);
        let title = first().next().filter(|_| title_rows > 0);
        let widest = first().min_by_key(|row| std::cmp::Reverse(row.filled()));
        Self {
            names: has_header.then(|| cells(rows.get(title_rows))),
            title: title.map(|row| (row.line, cells(row).join(" "))),
            widest: widest.map(|row| (row.line, cells(row))),
            misplaced: first().find(|&row| !has_header && wanted.names(row)).map(|row| row.line),
        }
    }

    /// For a file whose records name their own fields.
    pub fn of_names(names: Vec<String>) -> Self {
        Self { names: Some(names), ..Self::default() }
    }
}
