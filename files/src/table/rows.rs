//! Rows in memory, without an allocation for each cell.

/// Some consecutive rows of a table.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    /// The cells, end to end.
    text: String,
    cell_ends: Vec<usize>,
    rows: Vec<RowEnd>,
}

#[derive(Debug, Clone, Copy)]
struct RowEnd {
    line: u64,
    /// The cells of this row and of all before it.
    cells: usize,
}

impl Rows {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.cell_ends[..]) + size_of_val(&self.rows[..])
    }

    /// One row.
    #[inline]
    pub fn get(&self, index: usize) -> Record<'_> {
        let first = index.checked_sub(1).map_or(0, |before| self.rows[before].cells);
        let RowEnd { line, cells } = self.rows[index];
        Record {
            text: &self.text,
            start: self.end_of(first),
            ends: &self.cell_ends[first..cells],
            line,
        }
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    fn end_of(&self, cells: usize) -> usize {
        cells.checked_sub(1).map_or(0, |last| self.cell_ends[last])
    }

    #[inline]
    pub(super) fn push_cell(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.cell_ends.push(self.text.len());
    }

    /// Closes the row whose cells were pushed, unless they are all empty. Returns whether it did.
    #[inline]
    pub(super) fn end_row(&mut self, line: u64) -> bool {
        let start = self.end_of(self.rows.last().map_or(0, |row| row.cells));
        let is_filled = !self.text[start..].trim_start().is_empty();
        if is_filled {
            self.end_record(line)
        } else {
            self.drop_open_row()
        }
        is_filled
    }

    /// Closes a row that counts even if it is empty, as a JSON record does.
    #[inline]
    pub(super) fn end_record(&mut self, line: u64) {
        self.rows.push(RowEnd { line, cells: self.cell_ends.len() });
    }

    pub(super) fn drop_open_row(&mut self) {
        self.cell_ends.truncate(self.rows.last().map_or(0, |row| row.cells));
        self.text.truncate(self.end_of(self.cell_ends.len()));
    }

    pub(super) fn pop(&mut self) {
        self.rows.pop();
        self.drop_open_row();
    }

    pub(super) fn push(&mut self, record: Record) {
        record.cells().for_each(|cell| self.push_cell(cell));
        self.end_record(record.line);
    }
}

/// One row.
#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    text: &'a str,
    start: usize,
    ends: &'a [usize],
    /// The line on which it starts, or its row in a file without lines.
    pub line: u64,
}

impl<'a> Record<'a> {
    /// A cell as it was typed. Past the row's end, it is empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &'a str {
        let Some(&end) = self.ends.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(self.start, |before| self.ends[before])..end]
    }

    /// A cell without the white space around it.
    #[inline]
    pub fn value(&self, column: usize) -> &'a str {
        let cell = self.cell(column);
        match cell.as_bytes() {
            [b'!'..=b'~', .., b'!'..=b'~'] => cell,
            _ => cell.trim(),
        }
    }

    /// The cells as they were typed.
    pub fn cells(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        (0..self.ends.len()).map(move |column| self.cell(column))
    }

    /// The cells up to the last that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        (0..self.ends.len()).rfind(|&column| !self.value(column).is_empty()).map_or(0, |c| c + 1)
    }

    /// The cells that are not empty.
    pub(super) fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.trim().is_empty()).count()
    }
}
