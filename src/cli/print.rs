//! Results on standard output: tables for people, JSON and CSV for programs.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use comfy_table::{CellAlignment, Table, presets};
use lexassoc_files::printable;
use lexassoc_files::table::{Dialect, OwnCells, write_records_beside};
use serde::Serialize;

use crate::cloze::{Accuracy, Summary};
use crate::columns::Value;

#[derive(Debug, Clone, Copy, Args)]
#[allow(missing_docs, reason = "clap would take it for the description of the command")]
pub struct OutputFlags {
    /// Print JSON, an object a line
    #[arg(long, help_heading = None)]
    pub json: bool,
    /// Print CSV. A table's own columns come first
    #[arg(long, conflicts_with = "json", help_heading = None)]
    pub csv: bool,
}

impl OutputFlags {
    /// Whether either flag is given.
    pub fn is_for_programs(self) -> bool {
        self.json || self.csv
    }

    /// Prints `records` as CSV if that is asked for, and else as JSON.
    pub fn records<T: Serialize>(self, records: impl IntoIterator<Item = T>) -> Result<()> {
        if self.csv {
            csv(records.into_iter().map(|record| (Vec::new(), record)))
        } else {
            json(records)
        }
    }

    /// Prints `records` as the flags say or, without one, through `for_people`.
    pub fn print<T: Serialize>(
        self,
        records: &[T],
        for_people: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.is_for_programs() { self.records(records) } else { for_people() }
    }
}

pub(super) fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    let written = out.write_all(bytes).and_then(|()| out.flush());
    Ok(written.map_err(lexassoc_files::Error::io("write to", "standard output".as_ref()))?)
}

/// A row for each record, after the user's own cells.
pub fn csv<T: Serialize>(records: impl IntoIterator<Item = (OwnCells, T)>) -> Result<()> {
    let mut out = Vec::new();
    write_records_beside(Dialect::Csv, records, &mut out);
    bytes(&out)
}

/// One line.
pub fn line(text: impl std::fmt::Display) -> Result<()> {
    bytes(printable(&format!("{text}\n")).as_bytes())
}

pub(super) fn push_json(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, value).expect("results are plain data");
    out.push(b'\n');
}

/// One object a line.
pub fn json<T: Serialize>(values: impl IntoIterator<Item = T>) -> Result<()> {
    let mut out = Vec::new();
    values.into_iter().for_each(|value| push_json(&value, &mut out));
    bytes(&out)
}

/// A table whose columns of numbers are set right. An empty header is left out.
pub fn table<R: Into<Vec<String>>>(
    header: &[&str],
    rows: impl IntoIterator<Item = R>,
) -> Result<()> {
    let clean = |row: R| {
        row.into()
            .iter()
            .map(|cell| printable(&cell.replace(['\n', '\r', '\t'], " ")).into_owned())
            .collect::<Vec<_>>()
    };
    let rows: Vec<_> = rows.into_iter().map(clean).collect();
    let is_number = |cell: &String| cell.bytes().all(|byte| b"0123456789.,-+% ".contains(&byte));
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(&rows);
    if !header.is_empty() {
        table.set_header(header);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if !header.is_empty() && rows.iter().filter_map(|row| row.get(index)).all(is_number) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    line(table.trim_fmt())
}

/// Names and their values, one a line.
pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Result<()> {
    table(&[], facts.into_iter().map(|(name, value)| [name.into(), value]))
}

/// A score to four places, or a dash.
pub fn score(score: impl Into<Option<f64>>) -> String {
    score.into().map_or("-".into(), |score| format!("{score:.4}"))
}

/// A cell of an answer, for people.
pub(super) fn value(value: Value) -> String {
    match value {
        Value::Text(text) => text.into(),
        Value::Count(number) => number.map_or("-".into(), count),
        Value::Score(number) => score(number),
        Value::Chance(chance) => chance.map_or("-".into(), |chance| format!("{chance:.2e}")),
    }
}

/// A share in percent, or a dash.
pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

/// A count with thousands separators.
pub fn count(count: impl Into<u64>) -> String {
    crate::summary::count(count)
}

/// An accuracy and its interval, as two cells.
pub fn accuracy(Accuracy { accuracy, interval }: Accuracy) -> [String; 2] {
    [score(accuracy), interval.map_or("-".into(), |[low, high]| format!("{low:.3}-{high:.3}"))]
}

/// A table of Story Cloze results.
pub fn summaries(summaries: &[Summary]) -> Result<()> {
    let rows = summaries.iter().flat_map(|summary| {
        let [stories, answered, ties] =
            [summary.stories, summary.answered, summary.tie_breaks].map(|n| count(n as u64));
        let [share, interval] = accuracy(summary.of_answered);
        let control = summary.ending_only.map(|control| {
            [&["ending only".into(), stories.clone(), stories.clone()], &accuracy(control)[..]]
                .concat()
        });
        [vec![
            summary.system.into(),
            stories,
            answered,
            share,
            interval,
            score(summary.accuracy_of_all),
            ties,
        ]]
        .into_iter()
        .chain(control)
    });
    table(
        &["system", "stories", "answered", "accuracy", "95% interval", "of all", "tie-breaks"],
        rows,
    )?;
    summaries.iter().try_for_each(|summary| left_out(summary.trained_on))
}

/// Says how many stories a scorer's figures leave out, if any.
pub fn left_out(trained_on: Option<usize>) -> Result<()> {
    trained_on.map_or(Ok(()), |stories| {
        line(format_args!("\nStories left out, because the scorer was trained on them: {}. Its training reported how it does on others", count(stories as u64)))
    })
}
