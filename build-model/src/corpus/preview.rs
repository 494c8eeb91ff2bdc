//! One file in order: all of it, or its start as the builder will see it.

use std::ops::Range;

use lexassoc_model::format::manifest::Context;
use lexassoc_model::text::{Tokeniser, Tokens};

use super::chunks::Chunk;
use super::feed::{Feed, Opened};
use super::units::Units;
use super::{Consumer, Input, Limits, Problem, ReadOptions, Report, Skipped};
use crate::{Monitor, Result};

/// A unit with more tokens ends the preview of its file.
const MAX_TOKENS: usize = 100_000;

/// What [`preview`] found.
#[derive(Debug, Clone, Default)]
pub struct Preview {
    /// The tokens of the first context units.
    pub units: Vec<Vec<String>>,
    /// The file's format, or why it is skipped.
    pub report: Report,
}

/// Reads one file in order, on this thread.
pub fn read_file(
    input: &Input,
    options: &ReadOptions,
    (tokeniser, context): (&Tokeniser, Context),
    consumer: &mut dyn Consumer,
) -> Result<Report> {
    let monitor = Monitor::default();
    let mut units = Units::new(tokeniser, context, consumer);
    match Feed::open(input, options, Limits::default(), &monitor, || {})? {
        Opened::Skipped(reason) => {
            units.report.skipped.push(Skipped { path: input.path.clone(), reason })
        }
        Opened::Feed(feed) => {
            units.report.formats.insert(feed.description.clone(), 1);
            feed.drain(&mut units, &mut Chunk::default(), &|| Ok(()))?;
        }
    }
    Ok(units.report)
}

/// Reads the first `wanted` units of a file.
pub fn preview(
    input: &Input,
    options: &ReadOptions,
    (tokeniser, context): (&Tokeniser, Context),
    wanted: usize,
) -> Result<Preview> {
    let mut first = First { wanted, units: Vec::new(), current: Vec::new() };
    let report = read_file(input, options, (tokeniser, context), &mut first)?;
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
