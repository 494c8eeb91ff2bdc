//! A file in memory, for a reader that takes several layouts and must see which one it has.

use std::io::{Cursor, Read};

use bytes::Bytes;

use super::columns::Column;
use super::header::Wanted;
use super::reader::{Table, TableLimits};
use crate::decode::Peeked;
use crate::text::{MAX_FILE_BYTES, TextBuffer};
use crate::{Error, Result, TextFile};

/// A row, with its cell in each column that was asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row<const N: usize> {
    /// The line on which it starts, or its row in a file without lines.
    pub line: u64,
    /// Without the white space around them. A missing one is empty.
    pub cells: [String; N],
}

/// The whole of a file, decompressed.
#[derive(Debug, Clone)]
pub struct Loaded {
    file: TextFile,
    bytes: Bytes,
}

impl TextFile {
    /// Reads the whole file, which may be text or a table of any format.
    pub fn load(&self) -> Result<Loaded> {
        let mut bytes = Vec::new();
        let read = self.bytes()?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(Error::io("read", &self.path))? as u64 > MAX_FILE_BYTES {
            return Err(self.too_large(MAX_FILE_BYTES));
        }
        Ok(Loaded { file: self.clone(), bytes: bytes.into() })
    }
}

impl Loaded {
    /// Where it came from.
    pub fn file(&self) -> &TextFile {
        &self.file
    }

    fn stream(&self) -> Result<Peeked> {
        Peeked::new(Box::new(Cursor::new(self.bytes.clone())))
            .map_err(Error::io("read", &self.file.path))
    }

    /// Its text, with `\n` for every line end; `None` for a workbook or a Parquet file.
    pub fn text(&self) -> Result<Option<String>> {
        let bytes = self.stream()?;
        let is_text = !bytes.is_parquet() && !bytes.is_zip();
        is_text.then(|| TextBuffer::new(&self.file, bytes)?.into_string()).transpose()
    }

    /// Opens it as a table.
    pub fn table<'a>(&self, wanted: Wanted<'a>) -> Result<Table<'a>> {
        Table::of_bytes(&self.file, self.stream()?, wanted, TableLimits::default())
    }

    /// The rows of a table that must have the required `columns`, and at least one row.
    pub fn rows<const N: usize>(&self, columns: &[Column; N]) -> Result<Vec<Row<N>>> {
        // A header that lacks only some of the names is still the header, and can be told so.
        let required = || columns.iter().filter(|column| column.required);
        let is_header = |names: &[&str]| {
            2 * required().filter(|column| column.find(names).is_some()).count()
                > required().count()
        };
        self.table(Wanted::header(is_header))?.named_rows(columns)
    }
}

impl Table<'_> {
    /// The rows that are left, of which there must be one, each with its required `columns` filled.
    pub fn named_rows<const N: usize>(&mut self, columns: &[Column; N]) -> Result<Vec<Row<N>>> {
        for column in columns.iter().filter(|column| column.required) {
            self.require(column, "Add or fix the header")?;
        }
        let rows = self.required_rows()?;
        let places = columns.each_ref().map(|column| self.find(column));
        let named = rows.iter().map(|row| {
            let cells = places.map(|place| place.map_or("", |place| row.value(place)).to_owned());
            match columns
                .iter()
                .zip(&cells)
                .find(|(column, cell)| column.required && cell.is_empty())
            {
                Some((column, _)) => {
                    let problem =
                        format!("{} is empty. Fill it in, or remove the row", column.names[0]);
                    Err(self.error(row.line, problem))
                }
                None => Ok(Row { line: row.line, cells }),
            }
        });
        named.collect()
    }
}
