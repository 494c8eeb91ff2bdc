//! A table of any format, as a stream of rows.

use std::fs::File;
use std::io::Read;

use super::columns::Column;
use super::delimited::Delimited;
use super::header::{Heading, Wanted};
use super::json::{self, Json};
use super::numbers::numbers;
use super::parquet::{self, ParquetRows};
use super::rows::Rows;
use super::workbook;
use crate::decode::{self, Peeked, Stream};
use crate::text::{MAX_FILE_BYTES, TextBuffer};
use crate::{Error, Input, Place, Result, TextFile, disk};

/// About how much of a Parquet file or a workbook is handed on at once.
const BATCH_BYTES: usize = 256 << 10;

/// What a table's reader may hold in memory.
#[derive(Debug, Clone, Copy)]
pub struct TableLimits {
    /// One row of text.
    pub row_bytes: usize,
    /// A workbook or a page of Parquet, unpacked.
    pub unpacked_bytes: u64,
}

impl Default for TableLimits {
    fn default() -> Self {
        Self { row_bytes: 64 << 20, unpacked_bytes: MAX_FILE_BYTES }
    }
}

/// How a table is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Text with this separator, which is a space for any white space; or with one cell a line.
    Delimited(Option<char>),
    /// JSON Lines, or a JSON list.
    Json,
    /// Apache Parquet.
    Parquet,
    /// A sheet of an `.xlsx` file.
    Workbook,
}

enum Source {
    Delimited(Delimited),
    Json(Json),
    Parquet(Box<ParquetRows>),
    Workbook { rows: Rows, taken: usize },
}

/// An open table.
pub struct Table<'a> {
    wanted: Wanted<'a>,
    file: TextFile,
    heading: Heading,
    source: Source,
    /// An error that waits until the rows before it have been handed on.
    failure: Option<Error>,
}

impl<'a> Table<'a> {
    /// Opens a file, and finds its header.
    pub fn open(file: &TextFile, wanted: Wanted<'a>) -> Result<Self> {
        let input = Input::named(&file.path)?;
        let bytes = decode::open(&input, &file.monitor)?;
        let limits = TableLimits::default();
        if bytes.is_parquet() || bytes.is_zip() {
            return Self::of_binary(file, bytes, wanted, limits);
        }
        let text = TextBuffer::new(file, bytes)?;
        Self::of_text(if input.bytes.is_some() { text } else { text.watched() }, wanted, limits)
    }

    /// For a caller that has opened and decompressed `file` itself.
    #[doc(hidden)]
    pub fn of_bytes(
        file: &TextFile,
        bytes: Peeked,
        wanted: Wanted<'a>,
        limits: TableLimits,
    ) -> Result<Self> {
        match bytes.is_parquet() || bytes.is_zip() {
            true => Self::of_binary(file, bytes, wanted, limits),
            false => Self::of_text(TextBuffer::new(file, bytes)?, wanted, limits),
        }
    }

    /// For a caller that has transcoded it too.
    #[doc(hidden)]
    pub fn of_utf8(
        file: &TextFile,
        text: Stream,
        wanted: Wanted<'a>,
        limits: TableLimits,
    ) -> Result<Self> {
        Self::of_text(TextBuffer::of_utf8(file, text), wanted, limits)
    }

    fn of_binary(
        file: &TextFile,
        bytes: Peeked,
        wanted: Wanted<'a>,
        limits: TableLimits,
    ) -> Result<Self> {
        let is_parquet = bytes.is_parquet();
        let stored = seekable(file, bytes)?;
        let (source, heading) = if is_parquet {
            let opened = parquet::open(stored, limits.unpacked_bytes);
            let (rows, heading) = ParquetRows::open(opened.map_err(|p| file.error(None, p))?);
            (Source::Parquet(rows.into()), heading)
        } else {
            let (rows, heading) = workbook::read(file, stored, &wanted, limits.unpacked_bytes)?;
            (Source::Workbook { rows, taken: 0 }, heading)
        };
        Ok(Self { file: file.clone(), wanted, heading, source, failure: None })
    }

    fn of_text(mut text: TextBuffer, wanted: Wanted<'a>, limits: TableLimits) -> Result<Self> {
        /// Enough of a line without an end to tell whether it opens JSON.
        const START_BYTES: usize = 64 << 10;
        let has_line =
            |text: &str| text.trim_start().contains(['\n', '\r']) || text.len() > START_BYTES;
        while !text.ended && !has_line(text.rest()) {
            text.read_more_of_row(limits.row_bytes)?;
        }
        let file = text.file.clone();
        let is_json = match &*decode::extension(&file.path) {
            "json" | "jsonl" | "ndjson" => true,
            _ => json::is_json(text.rest().trim_start()),
        };
        let (source, heading) = if is_json {
            let (json, heading) = Json::open(text, limits.row_bytes)?;
            (Source::Json(json), heading)
        } else {
            let (delimited, heading) = Delimited::open(text, &wanted, limits.row_bytes)?;
            (Source::Delimited(delimited), heading)
        };
        Ok(Self { file, wanted, heading, source, failure: None })
    }

    /// The file.
    pub fn file(&self) -> &TextFile {
        &self.file
    }

    /// How it is stored.
    pub fn format(&self) -> TableFormat {
        match &self.source {
            Source::Delimited(text) => TableFormat::Delimited(text.separator()),
            Source::Json(_) => TableFormat::Json,
            Source::Parquet(_) => TableFormat::Parquet,
            Source::Workbook { .. } => TableFormat::Workbook,
        }
    }

    /// The names of its columns, if it has any. JSON records may add more as they are read.
    pub fn header(&self) -> Option<&[String]> {
        self.heading.names.as_deref()
    }

    /// The place of a column, if the header has it.
    pub fn find(&self, column: &Column) -> Option<usize> {
        column.find(self.header()?)
    }

    /// The place of a column, or an error that says which names there are, and then `remedy`.
    pub fn require(&self, column: &Column, remedy: &str) -> Result<usize> {
        let problem = || format!("no column is named {}", column.names.join(" or "));
        self.find(column).ok_or_else(|| self.lacks(&problem(), remedy))
    }

    /// If a row has the wanted names and yet is no header, the error that says why.
    pub fn misplaced_header(&self) -> Option<Error> {
        let problem = "this looks like the header, but a row above it is as wide, and so is no title. \
                       Remove the rows above it";
        self.heading.misplaced.map(|line| self.error(line, problem))
    }

    /// The error for a table that lacks the wanted columns.
    pub fn lacks(&self, problem: &str, remedy: &str) -> Error {
        const SHOWN_CHARACTERS: usize = 400;
        if let Some(error) = self.misplaced_header() {
            return error;
        }
        let widest = self.heading.widest.as_ref();
        let Some(names) = self.header().or(widest.map(|(_, names)| &names[..])) else {
            return self.file.error(None, "it is empty, or names no column. Is it the right file?");
        };
        let found: String = names.join(", ").chars().take(SHOWN_CHARACTERS).collect();
        let problem = format!("{problem}; the names are {found:?}. {remedy}");
        match widest.filter(|_| self.header().is_none()) {
            Some(&(line, _)) => self.error(line, problem),
            None => self.file.error(None, problem),
        }
    }

    /// The place of the row with this [`line`](super::Record::line).
    pub fn place(&self, line: u64) -> Place {
        match self.source {
            Source::Delimited(_) | Source::Json(_) => Place::Line(line),
            Source::Parquet(_) | Source::Workbook { .. } => Place::Row(line),
        }
    }

    /// An error in the row with this [`line`](super::Record::line).
    pub fn error(&self, line: u64, problem: impl Into<String>) -> Error {
        Error::Input {
            file: self.file.name(),
            place: Some(self.place(line)),
            problem: problem.into(),
        }
    }

    /// The next rows: as many as have arrived, and at least one. The rows before a bad one come
    /// first, then its error, and after that the rows that follow it.
    pub fn next_rows(&mut self) -> Result<Option<Rows>> {
        if let Some((line, title)) = self.heading.title.take() {
            self.file.note(format_args!("{} is taken for a title: {title:?}", self.place(line)));
        }
        self.failure.take().map_or(Ok(()), Err)?;
        self.file.monitor.check()?;
        let mut rows = Rows::default();
        let read = match &mut self.source {
            Source::Delimited(text) => text.read(&mut rows, &self.wanted),
            Source::Json(json) => {
                let mut names = self.heading.names.take().unwrap_or_default();
                let read = json.read(&mut rows, &mut names);
                self.heading.names = Some(names).filter(|names| !names.is_empty());
                read
            }
            Source::Parquet(parquet) => {
                let (read, row) = (parquet.read(&mut rows, BATCH_BYTES), parquet.taken + 1);
                read.map_err(|problem| self.error(row, problem))
            }
            Source::Workbook { rows: all, taken } => {
                while *taken < all.len() && rows.bytes() < BATCH_BYTES {
                    rows.push(all.get(*taken));
                    *taken += 1;
                }
                Ok(())
            }
        };
        if rows.is_empty() {
            return read.map(|()| None);
        }
        self.failure = read.err();
        Ok(Some(rows))
    }

    /// Whether the last error was that of one row, so that rows after it can still be read.
    pub fn can_go_on(&self) -> bool {
        match &self.source {
            Source::Delimited(Delimited { text, .. }) | Source::Json(Json { text, .. }) => {
                !text.is_stuck
            }
            Source::Parquet(_) | Source::Workbook { .. } => false,
        }
    }

    /// All the rows that are left.
    pub fn all_rows(&mut self) -> Result<Rows> {
        let mut all = Rows::default();
        while let Some(rows) = self.next_rows()? {
            rows.iter().for_each(|row| all.push(row));
            if all.bytes() as u64 > 2 * MAX_FILE_BYTES {
                return Err(self.file.too_large(MAX_FILE_BYTES));
            }
        }
        Ok(all)
    }

    /// The same for a table with a header, which must have a row under it.
    pub fn required_rows(&mut self) -> Result<Rows> {
        let rows = self.all_rows()?;
        if rows.is_empty() {
            return Err(self
                .file
                .error(None, "it has a header and no rows. Is it the right file?"));
        }
        Ok(rows)
    }

    /// The numbers in one column of `rows`. Every cell must hold one.
    pub fn numbers(&self, rows: &Rows, column: usize) -> Result<Vec<f64>> {
        let name =
            self.header().and_then(|names| names.get(column)).filter(|name| !name.is_empty());
        let name =
            name.map_or(format!("column {}", column + 1), |name| format!("the column {name:?}"));
        let has_semicolons = self.format() == TableFormat::Delimited(Some(';'));
        numbers(rows.iter().map(|row| row.value(column)), has_semicolons)
            .map_err(|error| self.error(rows.get(error.index).line, format!("in {name}, {error}")))
    }
}

/// Parquet files and workbooks are read from their ends, so a stream is first saved to a file that
/// has no name.
#[doc(hidden)]
pub fn seekable(file: &TextFile, bytes: Peeked) -> Result<File> {
    let is_same = |stored: &File| {
        let mut head = Vec::new();
        stored.take(bytes.head.len() as u64).read_to_end(&mut head).is_ok() && head == bytes.head
    };
    let stored =
        Some(&file.path).filter(|path| path.is_file()).and_then(|path| File::open(path).ok());
    if let Some(stored) = stored.filter(is_same) {
        return Ok(stored);
    }
    disk::copy_to_unnamed(bytes.stream, &file.path)
}
