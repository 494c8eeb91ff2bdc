//! Answers each row of a table on all cores, in order, and as soon as it arrives.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::sync_channel;

use anyhow::Result;
use lexassoc_files::table::{Dialect, OwnCells, RowWriter, name_beside};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::print::{self, OutputFlags};
use crate::inputs::{Queries, QueryTable};

/// Rows that are answered at once, while their text is still in the cache.
const BATCH_ROWS: usize = 512;

/// Room for an answer of the usual size, so that the output seldom has to move.
const ROW_BYTES: usize = 192;

/// An answer, and the row that asked for it.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct InRow<T> {
    /// The row's cell in the table's column of ids. A row of texts without one has its number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(flatten)]
    pub answer: T,
    /// The row's other cells, as typed, by the names of their columns.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_object")]
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    pub columns: OwnCells,
}

fn as_object<S: serde::Serializer>(cells: &OwnCells, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(cells.iter().map(|(name, cell)| (name.trim(), cell)))
}

/// What a command prints for each row.
pub(super) struct Layout<'a> {
    pub output: OutputFlags,
    /// The names of the answer's columns.
    pub names: &'a [&'a str],
    /// The names under which tab-separated output repeats the query. A text is too long for that,
    /// so without any, a row is known by its id.
    pub query_names: &'a [&'a str],
}

/// Where the answers to some rows go.
pub(super) struct Answers<'a> {
    pub queries: &'a Queries,
    layout: &'a Layout<'a>,
    /// How many of the user's columns the header has named.
    own_width: usize,
    out: Vec<u8>,
}

impl Answers<'_> {
    /// Adds the answer to a row. `cells` writes the columns of [`Layout::names`].
    #[inline]
    pub fn push<T: Serialize>(
        &mut self,
        index: usize,
        answer: &T,
        cells: impl FnOnce(&T, &mut RowWriter),
    ) {
        let Self { queries, layout, .. } = *self;
        if layout.output.json {
            let id =
                (queries.has_ids() || layout.query_names.is_empty()).then(|| queries.id(index));
            let columns = queries.other_cells(index);
            return print::push_json(&InRow { id, answer, columns }, &mut self.out);
        }
        let mut row = RowWriter::new(layout.dialect(), &mut self.out);
        match layout.query_names.len() {
            _ if layout.output.csv => {
                (0..self.own_width).for_each(|column| row.text(queries.row(index).cell(column)));
            }
            0 if queries.has_ids() => row.text(&queries.id(index)),
            0 => {}
            1 => row.text(queries.get::<1>(index)[0]),
            _ => queries.get::<2>(index).into_iter().for_each(|query| row.text(query)),
        }
        cells(answer, &mut row);
        row.end();
    }
}

impl Layout<'_> {
    fn dialect(&self) -> Dialect {
        if self.output.csv { Dialect::Csv } else { Dialect::Tsv }
    }

    fn header(&self, queries: &Queries) -> Vec<u8> {
        let mut out = Vec::new();
        let first: Vec<String> = match self.query_names {
            _ if self.output.json => return out,
            _ if self.output.csv => {
                (0..queries.width()).map(|column| queries.name(column)).collect()
            }
            [] if queries.has_ids() => vec!["id".into()],
            names => names.iter().map(|&name| name.into()).collect(),
        };
        let ours = self.names.iter().map(|name| name_beside(&first, name));
        RowWriter::new(self.dialect(), &mut out).row(first.iter().cloned().chain(ours));
        out
    }
}

/// Prints what `answer` makes of each range of rows. Each thread has a `worker`.
pub(super) fn answer_rows<W: Send>(
    mut table: QueryTable,
    layout: &Layout,
    worker: impl Fn() -> W,
    answer: impl Fn(&mut W, Range<usize>, &mut Answers) -> Result<()> + Sync,
) -> Result<()> {
    let file = table.table().file().clone();
    let mut workers: Vec<_> = (0..rayon::current_num_threads()).map(|_| worker()).collect();
    let (arrived, to_answer) = sync_channel(1);
    let (answered, to_print) = sync_channel::<Vec<u8>>(2 * workers.len());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::iter::from_fn(|| table.next_rows().transpose())
                .try_for_each(|rows| arrived.send(rows).ok())
        });
        let printer =
            scope.spawn(|| to_print.into_iter().try_for_each(|bytes| print::bytes(&bytes)));
        let mut own_width = None;
        let result = to_answer.into_iter().try_for_each(move |queries| {
            let send = |bytes| answered.send(bytes).map_err(|_| lexassoc_files::Error::Closed);
            let queries = queries?;
            if own_width.is_none() {
                send(layout.header(&queries))?;
            }
            let own_width = *own_width.get_or_insert_with(|| queries.width());
            if layout.output.csv && queries.width() > own_width {
                let name = queries.name(own_width);
                anyhow::bail!(
                    "the column {name:?} first appears after the header was printed. Give it a cell \
                     in the first row too, or use --json"
                );
            }
            let share = queries.len().div_ceil(workers.len());
            let work = |(number, worker): (usize, &mut W)| {
                let mut answers = Answers { queries: &queries, layout, own_width, out: Vec::with_capacity(share * ROW_BYTES) };
                let end = queries.len().min((number + 1) * share);
                for start in (number * share..end).step_by(BATCH_ROWS) {
                    answer(worker, start..end.min(start + BATCH_ROWS), &mut answers)?;
                }
                anyhow::Ok(answers.out)
            };
            let results: Vec<_> = workers.par_iter_mut().enumerate().map(work).collect();
            results.into_iter().try_for_each(|out| Ok(send(out?)?))
        });
        // The reader may be waiting on a pipe.
        file.monitor.cancel_flag().store(true, Relaxed);
        printer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(result)
    })
}
