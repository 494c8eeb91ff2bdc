//! Tables with named columns: CSV, TSV and JSON.

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Separator, TextFile, column_key};
use crate::Result;

/// A header may stand under this many lines of titles and empty rows.
const MAX_TITLE_LINES: usize = 20;

/// A column to read.
#[derive(Debug, Clone, Copy)]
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
}

/// A row's line, and its cell in each column asked for. A missing cell is empty.
pub type Row<const N: usize> = (u64, [String; N]);

/// The text of a file that should be a table.
#[derive(Debug)]
pub struct Table<'a> {
    /// Where it came from.
    pub file: &'a TextFile,
    /// The whole of it.
    pub text: String,
}

impl TextFile {
    /// Reads the file, to take it as a table.
    pub fn table(&self) -> Result<Table<'_>> {
        Ok(Table { file: self, text: self.read()? })
    }
}

impl Table<'_> {
    /// Whether it is meant as JSON objects, one a line or in one list.
    pub fn is_json(&self) -> bool {
        let text = self.text.trim_start();
        text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{')
            || self.lines().take(MAX_TITLE_LINES).any(|(_, line)| line.starts_with("{\""))
    }

    /// Whether its header names `column`.
    pub fn has(&self, column: &Column) -> bool {
        self.has_all(&[*column])
    }

    /// Whether its header names all of `columns`. A line of prose with those words does not.
    pub fn has_all(&self, columns: &[Column]) -> bool {
        let names_all =
            |names: &[String]| columns.iter().all(|column| find(names, column).is_some());
        if self.is_json() {
            let text = self.text.trim_start().trim_start_matches('[');
            let first = serde_json::Deserializer::from_str(text).into_iter::<Map<_, _>>().next();
            return first
                .and_then(Result::ok)
                .is_some_and(|object| names_all(&object.keys().cloned().collect::<Vec<_>>()));
        }
        let is_sentence =
            |text: &str| text.trim_end_matches(['"', '”', '\n', ' ']).ends_with(['.', '!', '?']);
        self.headers().filter(|(.., names)| names_all(names)).any(|(number, separator, names)| {
            let mut above: Vec<_> = self.text.lines().take(number as usize).collect();
            let line = above.pop().unwrap_or("");
            // Prose has a space after its commas, and titles are no sentences.
            names.len() > 1 && !line.contains(&format!("{} ", separator as char))
                || !above.into_iter().chain([line]).any(is_sentence)
        })
    }

    /// The rows, of which there is at least one.
    pub fn rows<const N: usize>(&self, columns: &[Column; N]) -> Result<Vec<Row<N>>> {
        let rows =
            if self.is_json() { self.json_rows(columns)? } else { self.separated_rows(columns)? };
        for (line, cells) in &rows {
            if let Some((column, _)) =
                columns.iter().zip(cells).find(|(column, cell)| column.required && cell.is_empty())
            {
                return Err(self.file.error(
                    Some(*line),
                    format!("{} is empty. Fill it in, or remove the row", column.names[0]),
                ));
            }
        }
        if rows.is_empty() {
            Err(self.file.error(None, "it has a header and no rows. Is it the right file?"))
        } else {
            Ok(rows)
        }
    }

    fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        (1..).zip(self.text.split_inclusive('\n'))
    }

    /// Each line that could be the header, split at each separator.
    fn headers(&self) -> impl Iterator<Item = (u64, u8, Vec<String>)> {
        self.lines().take(MAX_TITLE_LINES).flat_map(|(number, line)| {
            [b'\t', b',', b';', b'|'].map(|byte| {
                let names = Separator::Byte(byte).split(line.trim_end_matches('\n'));
                (number, byte, names.map(String::from).collect())
            })
        })
    }

    fn json_rows<const N: usize>(&self, columns: &[Column; N]) -> Result<Vec<Row<N>>> {
        // Rows nearly always have the keys of the row before.
        let (mut names, mut places) = (Vec::<String>::new(), None);
        let row = |(number, line): (u64, &str)| {
            let object: Map<String, Value> = serde_json::from_str(line).map_err(|cause| {
                self.file.error(
                    Some(number),
                    format!("this is not a JSON object (column {}). Fix the line", cause.column()),
                )
            })?;
            if places.is_none() || !object.keys().eq(&names) {
                names = object.keys().cloned().collect();
                places = Some(
                    locate(&names, columns)
                        .map_err(|problem| self.file.error(Some(number), problem))?,
                );
            }
            let cell = |place: Option<usize>| match place.map(|place| &object[&names[place]]) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.trim().into(),
                Some(other) => other.to_string(),
            };
            Ok((number, places.unwrap_or([None; N]).map(cell)))
        };
        self.json_objects()?.into_iter().map(row).collect()
    }

    /// The text of each object, and its line.
    fn json_objects(&self) -> Result<Vec<(u64, &str)>> {
        if !self.text.trim_start().starts_with('[') {
            return Ok((1..)
                .zip(self.text.lines())
                .filter(|(_, line)| !line.trim().is_empty())
                .collect());
        }
        let items: Vec<&RawValue> = serde_json::from_str(&self.text).map_err(|cause| {
            let problem =
                format!("this is not a JSON list (column {}). Fix the line", cause.column());
            self.file.error(Some(cause.line() as u64), problem)
        })?;
        let (mut line, mut counted) = (1, 0);
        let numbered = items.into_iter().map(|item| {
            let start = item.get().as_ptr().addr() - self.text.as_ptr().addr();
            line += self.text[counted..start].matches('\n').count() as u64;
            counted = start;
            (line, item.get())
        });
        Ok(numbered.collect())
    }

    fn separated_rows<const N: usize>(&self, columns: &[Column; N]) -> Result<Vec<Row<N>>> {
        // The line with the most wanted names is the header, even if it has to be refused.
        let known = |names: &[String]| {
            columns.iter().filter(|column| find(names, column).is_some()).count()
        };
        let header = self.headers().max_by_key(|(number, _, names)| {
            (known(names), std::cmp::Reverse(*number), names.len())
        });
        let (header_line, separator, names) =
            header.ok_or_else(|| self.file.error(None, "it is empty. Is it the right file?"))?;
        let places = locate(&names, columns)
            .map_err(|problem| self.file.error(Some(header_line), problem))?;
        let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);

        let mut rows = Vec::new();
        let mut add = |line: u64, cells: Vec<&str>| {
            let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            if used > 0 && (used > width || cells.len() < width) {
                let problem = format!(
                    "this row has {} fields and the header has {width}. Check its separators and quotation marks",
                    cells.len()
                );
                return Err(self.file.error(Some(line), problem));
            }
            rows.extend((used > 0).then(|| {
                (line, places.map(|place| place.map_or("", |place| cells[place]).to_owned()))
            }));
            Ok(())
        };
        if separator == b'\t' {
            for (number, line) in self.lines().skip(header_line as usize) {
                let cells: Vec<_> =
                    Separator::Byte(separator).split(line.trim_end_matches('\n')).collect();
                add(number, cells.iter().map(|cell| &**cell).collect())?;
            }
            return Ok(rows);
        }
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);
        let body =
            &self.text[self.lines().take(header_line as usize).map(|(_, line)| line.len()).sum()..];
        for record in reader.from_reader(body.as_bytes()).records() {
            let record = record.map_err(|cause| self.file.error(None, cause.to_string()))?;
            // A record's position is that of any empty lines before it.
            let line = record.position().map_or(0, |at| {
                at.line()
                    + body[at.byte() as usize..].bytes().take_while(|&b| b == b'\n').count() as u64
            });
            // The parser reads on past a quotation mark that is never closed, over later rows.
            let rest = &body[record.position().map_or(0, |at| at.byte() as usize)..];
            let is_closed =
                |cell: &str| rest.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
            if !record.iter().filter(|cell| cell.contains('\n')).all(is_closed) {
                let problem = "a quotation mark in this row is not closed. Close or remove it";
                return Err(self.file.error(Some(header_line + line), problem));
            }
            add(header_line + line, record.iter().map(str::trim).collect())?;
        }
        Ok(rows)
    }
}

fn find(names: &[String], column: &Column) -> Option<usize> {
    column
        .names
        .iter()
        .find_map(|wanted| names.iter().position(|name| column_key(name) == column_key(wanted)))
}

fn locate<const N: usize>(
    names: &[String],
    columns: &[Column; N],
) -> Result<[Option<usize>; N], String> {
    match columns.iter().find(|column| column.required && find(names, column).is_none()) {
        None => Ok(columns.each_ref().map(|column| find(names, column))),
        Some(column) => {
            let found: String = names.join(", ").chars().take(200).collect();
            Err(format!(
                "no column is named {}; the names are {found:?}. Add or fix the header",
                column.names.join(" or ")
            ))
        }
    }
}
