//! The start of a file, as a build will see it.

use std::ops::Range;

use lexassoc_files::Result;
use lexassoc_model::text::Tokens;

use crate::findings::Findings;
use crate::one_file::OpenText;
use crate::options::Reading;
use crate::units::{Consumer, Problem};

/// A unit with more tokens ends the preview of its file.
const MAX_TOKENS: usize = 100_000;

/// The start of a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Preview {
    /// The tokens of the first context units.
    pub units: Vec<Vec<String>>,
    /// What reading them found.
    pub report: Findings,
}

impl OpenText<'_> {
    /// Reads the first `wanted` units.
    pub fn preview(self, reading: Reading, wanted: usize) -> Result<Preview> {
        let mut first = First { wanted, units: Vec::new(), current: Vec::new() };
        let report = self.read(reading, &mut first)?;
        first.units.truncate(wanted);
        let (tokeniser, has_stems) = (reading.tokeniser, reading.tokeniser.settings().stem);
        let shown = |token: &mut String| {
            *token = if has_stems { tokeniser.key(token) } else { tokeniser.spelling(token) }
                .into_owned()
        };
        first.units.iter_mut().flatten().for_each(shown);
        Ok(Preview { units: first.units, report })
    }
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
