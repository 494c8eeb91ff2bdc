//! A table with a document in each row.

use std::sync::Mutex;

use lexassoc_files::table::json::Text;
use lexassoc_files::table::{Column, Table, TableFormat, Wanted, positions};
use lexassoc_files::{Error, Place, Result};
use serde::de::IgnoredAny;

use super::feed::{Entry, Records};
use crate::formats::document::Document;
use crate::limits::Limits;
use crate::options::ReadOptions;

/// With a column's number, a row that has the usual name is still a header.
pub(crate) fn wanted(options: &ReadOptions) -> Wanted<'static> {
    let name = options.text_field().to_owned();
    match positions(&[&name]) {
        Some(_) => Wanted::optional_header(|row| Column::required(&["text"]).find(row).is_some()),
        None => Wanted::header(move |row| Column::required(&[&name]).find(row).is_some()),
    }
}

/// The place of the column with the texts.
pub(crate) fn text_column(table: &Table, options: &ReadOptions) -> Result<usize> {
    let name = options.text_field();
    if table.format() != TableFormat::Json && table.find(&Column::required(&[name])).is_some() {
        for field in &options.fields {
            table.require(&Column::required(&[field]), "Check the names in `fields`")?;
        }
    }
    match (positions(&[name]), table.format()) {
        (Some(place), _) => Ok(place[0]),
        // A JSON list of strings has nothing else.
        (None, TableFormat::Json) if table.header().is_none() => Ok(0),
        (None, _) => table.require(
            &Column::required(&[name]),
            "Give the texts' column, by name or number, with `text_field`",
        ),
    }
}

/// A cell that holds a JSON list of strings has a paragraph in each. Any other JSON is no text.
fn document(cell: &str) -> Result<Document<String>, String> {
    if !cell.starts_with(['[', '{']) {
        return Ok(Document::Text(cell.into()));
    }
    match serde_json::from_str::<Vec<Option<Text>>>(cell) {
        Ok(list) => Ok(Document::Paragraphs(list.into_iter().flatten().map(|Text(text)| text.into()).collect())),
        Err(_) if cell.contains("\":") && serde_json::from_str::<IgnoredAny>(cell).is_ok() => {
            Err("the texts' field holds JSON objects, and no text. Save those as records of their own, as jq '.data[]' does for a field named data".into())
        }
        Err(_) => Ok(Document::Text(cell.into())),
    }
}

impl Records<'_> {
    pub fn of_table(
        mut table: Table<'static>,
        column: usize,
        options: &ReadOptions,
        limits: Limits,
    ) -> Self {
        let (name, format) = (table.file().name(), table.format());
        let wanted = options.clone();
        let batches = std::iter::from_fn(move || {
            let rows = table.next_rows();
            // A JSON list may name further columns as it goes.
            let fields = wanted.find_fields(table.header().unwrap_or_default());
            let entry = |row: lexassoc_files::table::Record| {
                let is_short =
                    matches!(format, TableFormat::Delimited(_)) && column >= row.cells().len();
                let problem = || {
                    format!(
                        "this row has no column {}. Choose another with `text_field`",
                        column + 1
                    )
                };
                Ok(Entry {
                    number: row.line,
                    fields: fields
                        .iter()
                        .map(|&(name, at)| (name.into(), row.value(at).into()))
                        .collect(),
                    document: if is_short { Err(problem()) } else { document(row.cell(column)) },
                })
            };
            match rows {
                Ok(rows) => Some(rows?.iter().map(entry).collect()),
                Err(Error::Input { place: Some(Place::Line(number)), problem, .. })
                    if table.can_go_on() =>
                {
                    Some(vec![Ok(Entry { number, document: Err(problem), fields: Vec::new() })])
                }
                Err(error) => Some(vec![Err(error)]),
            }
        });
        let (description, place): (_, fn(u64) -> Place) = match format {
            TableFormat::Json => ("JSON", Place::Line),
            TableFormat::Workbook => ("workbook", Place::Row),
            _ => ("table", Place::Line),
        };
        let entries = Mutex::new(Box::new(batches.flatten()) as _);
        Self {
            name,
            description: description.into(),
            place,
            entries,
            batches: 0.into(),
            paragraphs: options.paragraphs,
            limits,
        }
    }
}
