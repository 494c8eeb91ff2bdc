//! Results on standard output: tables for people, JSON for programs.

use std::io::{ErrorKind, Write};

use anyhow::{Result, anyhow};
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

use crate::cloze::{Accuracy, Summary};

/// The reader of standard output has gone, as `head` does. That ends a command quietly.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub(super) struct Closed;

pub(super) fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).map_err(|cause| match cause.kind() {
        ErrorKind::BrokenPipe => Closed.into(),
        _ => anyhow!("cannot write to standard output: {cause}"),
    })
}

/// One line.
pub fn line(text: impl std::fmt::Display) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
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
        row.into().iter().map(|cell| cell.replace(char::is_control, " ")).collect::<Vec<_>>()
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

/// A share in percent, or a dash.
pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

/// Appends a tab and a score to six places, or only the tab.
pub(super) fn push_score(score: Option<f64>, out: &mut Vec<u8>) {
    out.push(b'\t');
    score.into_iter().for_each(|score| crate::decimal::push_fixed(score, out));
}

/// A count with thousands separators.
pub fn count(count: impl Into<u64>) -> String {
    indicatif::HumanCount(count.into()).to_string()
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
    )
}
