//! The one writer of tables. Users' text stays text, even in a spreadsheet.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::value::RawValue;

use super::json::{Fields, Text, cell};
use crate::decimal::{push_fixed, push_integer};
use crate::{Error, Result, Saved, decode};

/// A kind of delimited text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// RFC 4180, whose lines end in CR LF.
    Csv,
    /// The same with the line ends of Unix.
    UnixCsv,
    /// Tab-separated, with a row on each line: a tab or line end in a cell becomes a space.
    Tsv,
}

/// Appends rows to a buffer, a cell at a time.
#[derive(Debug)]
pub struct RowWriter<'a> {
    dialect: Dialect,
    out: &'a mut Vec<u8>,
    /// Where the open row starts, and how many cells it has.
    start: usize,
    cells: usize,
}

impl<'a> RowWriter<'a> {
    /// A writer that appends to `out`.
    pub fn new(dialect: Dialect, out: &'a mut Vec<u8>) -> Self {
        Self { dialect, start: out.len(), out, cells: 0 }
    }

    #[inline]
    fn next_cell(&mut self) -> &mut Vec<u8> {
        if self.cells > 0 {
            self.out.push(if self.dialect == Dialect::Tsv { b'\t' } else { b',' });
        }
        self.cells += 1;
        self.out
    }

    /// A cell of text.
    #[inline]
    pub fn text(&mut self, text: &str) {
        let is_plain = text.bytes().fold(true, |all, byte| all & (byte > b','))
            && !matches!(text.as_bytes(), [b'-' | b'=' | b'@', ..]);
        if is_plain {
            self.next_cell().extend_from_slice(text.as_bytes())
        } else {
            self.escaped_text(text)
        }
    }

    #[inline(never)]
    fn escaped_text(&mut self, text: &str) {
        let cell = escaped(text, self.dialect);
        self.next_cell().extend_from_slice(cell.as_bytes());
    }

    /// A count, or an empty cell.
    #[inline]
    pub fn integer(&mut self, number: impl Into<Option<u64>>) {
        let out = self.next_cell();
        number.into().into_iter().for_each(|number| push_integer(number, out));
    }

    /// A score to six places, or an empty cell.
    #[inline]
    pub fn score(&mut self, number: impl Into<Option<f64>>) {
        let out = self.next_cell();
        number.into().into_iter().for_each(|number| push_fixed(number, out));
    }

    /// A number that may be tiny, such as a p-value, to six digits; or an empty cell.
    pub fn scientific(&mut self, number: Option<f64>) {
        self.next_cell().extend(number.map(|n| format!("{n:.5e}")).unwrap_or_default().bytes());
    }

    /// Ends the row.
    #[inline]
    pub fn end(&mut self) {
        // A reader would pass over an empty line.
        if self.out.len() == self.start {
            self.out.extend_from_slice(b"\"\"");
        }
        self.out.extend_from_slice(if self.dialect == Dialect::Csv { b"\r\n" } else { b"\n" });
        (self.start, self.cells) = (self.out.len(), 0);
    }

    /// A whole row of text.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        cells.into_iter().for_each(|cell| self.text(cell.as_ref()));
        self.end();
    }
}

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// `text` as a cell of a tab-separated table that stays one cell of text in a spreadsheet. What
/// could start a formula gets an apostrophe before it, unless it is a number.
///
/// ```
/// use lexassoc_files::spreadsheet_cell;
///
/// assert_eq!(["=cmd", "-1+2", "-1.5"].map(spreadsheet_cell), ["'=cmd", "'-1+2", "-1.5"]);
/// assert_eq!(spreadsheet_cell("5\"\tdisk"), "\"5\"\" disk\"");
/// ```
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    escaped(text, Dialect::Tsv)
}

fn escaped(text: &str, dialect: Dialect) -> Cow<'_, str> {
    let is_csv = dialect != Dialect::Tsv;
    let is_code = |c: char| c.is_control() && !(is_csv && matches!(c, '\t' | '\n' | '\r'));
    let mut cell = Cow::from(text);
    if text.contains(is_code) {
        cell = text.replace(is_code, " ").into();
    }
    let is_number = || text.trim().replace(',', "").parse().is_ok_and(f64::is_finite);
    if cell.trim_start().starts_with(FORMULA_STARTS) && !is_number() {
        cell = format!("'{cell}").into();
    }
    // Where commas are decimal, a spreadsheet splits CSV at semicolons, and could find a formula.
    if cell.contains('"') || is_csv && cell.contains([',', ';', '\t', '\n', '\r']) {
        cell = format!("\"{}\"", cell.replace('"', "\"\"")).into();
    }
    cell
}

/// The name for a column of results that stands beside a user's `own` columns. Theirs keep their
/// names, so ours gives way.
pub fn name_beside(own: &[impl AsRef<str>], ours: &str) -> String {
    let mut name = ours.to_owned();
    while own.iter().any(|theirs| theirs.as_ref().trim().eq_ignore_ascii_case(&name)) {
        name.insert_str(0, "lexassoc_");
    }
    name
}

/// A user's own cells in a row, each under its column's name.
pub type OwnCells = Vec<(String, String)>;

/// Appends a table with the fields that `records` have in JSON, in that order. A field inside
/// another is named `outer_inner`, and a list of words or numbers has spaces between them.
pub fn write_records<T: Serialize>(
    dialect: Dialect,
    records: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
) {
    write_records_beside(dialect, records.into_iter().map(|record| (Vec::new(), record)), out);
}

/// As [`write_records`], with the user's own columns first.
pub fn write_records_beside<T: Serialize>(
    dialect: Dialect,
    records: impl IntoIterator<Item = (OwnCells, T)>,
    out: &mut Vec<u8>,
) {
    let (mut theirs, mut ours) = (Gathered::default(), Gathered::default());
    for (own, record) in records {
        let json = serde_json::value::to_raw_value(&record).expect("results are plain data");
        let mut cells = Vec::new();
        flatten("", &json, &mut |name, cell| cells.push((name.into(), cell)));
        theirs.push(own);
        ours.push(cells);
    }
    let mut writer = RowWriter::new(dialect, out);
    if !ours.rows.is_empty() {
        let renamed = ours.names.iter().map(|name| name_beside(&theirs.names, name));
        writer.row(theirs.names.iter().cloned().chain(renamed));
    }
    (0..ours.rows.len()).for_each(|index| writer.row(theirs.row(index).chain(ours.row(index))));
}

/// Rows of named cells, under all the names that any of them has.
#[derive(Default)]
struct Gathered {
    names: Vec<String>,
    rows: Vec<Vec<Option<String>>>,
}

impl Gathered {
    fn push(&mut self, cells: OwnCells) {
        let mut row = vec![None; self.names.len()];
        for (name, cell) in cells {
            // A name that a row has twice is two columns.
            match (0..row.len()).find(|&at| row[at].is_none() && self.names[at] == name) {
                Some(column) => row[column] = Some(cell),
                None => {
                    self.names.push(name);
                    row.push(Some(cell));
                }
            }
        }
        self.rows.push(row);
    }

    fn row(&self, index: usize) -> impl Iterator<Item = &str> {
        let cell = move |column| self.rows[index].get(column).and_then(Option::as_deref);
        (0..self.names.len()).map(move |column| cell(column).unwrap_or(""))
    }
}

fn flatten(name: &str, value: &RawValue, put: &mut dyn FnMut(&str, String)) {
    if let Ok(Fields(fields)) = serde_json::from_str(value.get()) {
        for (Text(inner), value) in fields {
            let joiner = if name.is_empty() { "" } else { "_" };
            flatten(&format!("{name}{joiner}{inner}"), value, put);
        }
        return;
    }
    let is_word = |item: &&RawValue| !item.get().contains([' ', '[', '{']) && item.get() != "null";
    match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
        Ok(items) if items.iter().all(is_word) => {
            put(name, items.into_iter().map(cell).collect::<Vec<_>>().join(" "));
        }
        _ => put(name, cell(value).into()),
    }
}

impl Saved {
    /// As [`Self::create`], for [`Self::table`]. The name may not promise a format that it lacks.
    pub fn create_table(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        if matches!(&*decode::extension(path), "zip" | "xlsx" | "xls" | "ods" | "parquet") {
            return Err(Error::Settings(format!(
                "{}: this format is not written. End the name in .csv, .tsv or .jsonl",
                path.display()
            )));
        }
        Self::create(path, inputs)
    }

    /// Writes a table: as JSON Lines if the name ends in `.jsonl` or `.json`, tab-separated if in
    /// `.tsv`, and else as CSV.
    pub fn table<T: Serialize>(mut self, records: impl IntoIterator<Item = T>) -> Result<()> {
        let mut bytes = Vec::new();
        match &*decode::extension(self.path()) {
            "json" | "jsonl" => records.into_iter().for_each(|record| {
                serde_json::to_writer(&mut bytes, &record).expect("results are plain data");
                bytes.push(b'\n');
            }),
            "tsv" => write_records(Dialect::Tsv, records, &mut bytes),
            _ => write_records(Dialect::UnixCsv, records, &mut bytes),
        }
        self.put(&bytes)?;
        self.finish()
    }
}
