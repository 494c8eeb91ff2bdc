//! One file in order: all of it, or its start as the builder will see it.

use std::ops::Range;

use lexassoc_model::text::Tokens;

use super::chunks::Chunk;
use super::feed::{Feed, Opened};
use super::units::Units;
use super::{Consumer, Findings, Input, Limits, Problem, Reading, Skipped};
use crate::{Monitor, Result};

/// A unit with more tokens ends the preview of its file.
const MAX_TOKENS: usize = 100_000;

/// What [`preview`] found.
#[derive(Debug, Clone, Default)]
pub struct Preview {
    /// The tokens of the first context units.
    pub units: Vec<Vec<String>>,
    /// The file's format, or why it is skipped.
    pub report: Findings,
}

/// Reads one file in order, on this thread.
pub fn read_file(input: &Input, reading: Reading, consumer: &mut dyn Consumer) -> Result<Findings> {
    let monitor = Monitor::default();
    let mut units = Units::new(reading.tokeniser, reading.context, consumer);
    match Feed::open(input, reading.options, Limits::default(), &monitor, None, || {})? {
        Opened::Skipped(reason) => {
            units.report.skipped.push(Skipped { path: input.path.clone(), reason })
        }
        Opened::Table(_) => {}
        Opened::Feed(feed) => {
            units.report.formats.insert(feed.description.clone(), 1);
            feed.drain(&mut units, &mut Chunk::default(), &|| Ok(()))?;
        }
    }
    Ok(units.report)
}

/// Reads the first `wanted` units of a file.
pub fn preview(input: &Input, reading: Reading, wanted: usize) -> Result<Preview> {
    let mut first = First { wanted, units: Vec::new(), current: Vec::new() };
    let report = read_file(input, reading, &mut first)?;
    first.units.truncate(wanted);
    Ok(Preview { units: first.units, report })
}

struct First {
    wanted: usize,
    units: Vec<Vec<String>>,
    current: Vec<String>,
}

impl Consumer for First {
    fn words(&mut self, tokens: &Tokens, range: Range<usize>) -> Result<(), Problem> {
        self.current.extend(range.map(|i| String::from_utf8_lossy(tokens.bytes(i)).into_owned()));
        if self.current.len() > MAX_TOKENS {
            self.end_unit().and(Err(Problem::Enough))
        } else {
            Ok(())
        }
    }

    fn end_unit(&mut self) -> Result<(), Problem> {
        self.units.push(std::mem::take(&mut self.current));
        if self.units.len() < self.wanted { Ok(()) } else { Err(Problem::Enough) }
    }
}

/// What a file holds, for a caller that scores each text.
pub enum Content<'a> {
    /// A text in each row.
    Table(Box<lexassoc_files::table::Table<'static>>),
    /// One text.
    Text(OpenText<'a>),
    /// Nothing to read, and what it is.
    Skipped(String),
}

/// A file that is one text.
pub struct OpenText<'a>(Box<Feed<'a>>);

impl OpenText<'_> {
    /// Reads it in order, on this thread.
    pub fn read(
        self,
        tokeniser: &lexassoc_model::text::Tokeniser,
        context: lexassoc_model::Context,
        consumer: &mut dyn Consumer,
    ) -> Result<()> {
        self.0
            .drain(&mut Units::new(tokeniser, context, consumer), &mut Chunk::default(), &|| Ok(()))
    }
}

/// Opens a file as a table with the `wanted` columns, or as one text.
pub fn open_file<'a>(
    input: &'a Input,
    options: &'a crate::ReadOptions,
    wanted: lexassoc_files::table::Wanted<'static>,
    monitor: &'a Monitor,
) -> Result<Content<'a>> {
    Ok(match Feed::open(input, options, Limits::default(), monitor, Some(wanted), || {})? {
        Opened::Skipped(reason) => Content::Skipped(reason),
        Opened::Table(table) => Content::Table(table),
        Opened::Feed(feed) => Content::Text(OpenText(feed.into())),
    })
}
