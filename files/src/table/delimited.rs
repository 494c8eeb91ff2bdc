//! CSV and its kin: finds the separator and the header, then streams the rows.

use std::time::Duration;

use super::fields::{Parsed, SEPARATORS, Separator, TAB};
use super::header::{self, HEADER_ROWS, Heading, Wanted};
use super::rows::{Record, Rows};
use crate::text::TextBuffer;
use crate::{Result, decode};

/// A writer that is silent this long may be waiting for the answer to what it has sent.
pub(super) const PATIENCE: Duration = Duration::from_millis(100);

pub(super) struct Delimited {
    pub text: TextBuffer,
    separator: Separator,
    has_comments: bool,
    /// The cells of a row: those of the header or, without one, at least those of the first row.
    width: usize,
    has_header: bool,
    row_bytes: usize,
    /// The rows taken for data before a header could be ruled out, because the writer paused.
    unsure: Option<Unsure>,
}

struct Unsure {
    /// Their text, and that of the rows since.
    text: String,
    rows: usize,
}

/// A table's first rows, as one separator divides them.
struct Sample {
    separator: Separator,
    rows: Rows,
    /// For each row, the bytes and the lines of the text up to its end.
    ends: Vec<(usize, u64)>,
    /// Whether more text could add no row that matters.
    is_complete: bool,
}

impl Sample {
    fn new(text: &str, ended: bool, separator: Separator, wanted: &Wanted) -> Self {
        let (mut rows, mut ends, mut used, mut lines_before) = (Rows::default(), Vec::new(), 0, 0);
        // One row more than a header may be in, to see the first row of data.
        while rows.len() <= HEADER_ROWS && used < text.len() {
            match parse(separator, wanted.has_comments, &text[used..], ended, &mut rows) {
                Parsed::Row { bytes, lines } => {
                    let is_filled = rows.end_row(lines_before + 1);
                    (used, lines_before) = (used + bytes, lines_before + lines);
                    ends.extend(is_filled.then_some((used, lines_before)));
                }
                Parsed::Incomplete => break,
                Parsed::Unclosed => return Self { separator, rows, ends, is_complete: true },
            }
        }
        Self { separator, is_complete: ended || rows.len() > HEADER_ROWS, rows, ends }
    }
}

#[inline]
fn parse(separator: Separator, comments: bool, text: &str, ended: bool, rows: &mut Rows) -> Parsed {
    if comments && text.starts_with("# ") {
        return Separator::Absent.parse(text, ended, &mut Rows::default());
    }
    separator.parse(text, ended, rows)
}

/// The same rows under each separator.
struct Samples(Vec<Sample>);

impl Samples {
    fn new(text: &str, ended: bool, wanted: &Wanted) -> Self {
        let spaces = wanted.spaces_separate.then_some(Separator::Spaces);
        let separators = SEPARATORS.into_iter().chain(spaces).chain([Separator::Absent]);
        Self(separators.map(|separator| Sample::new(text, ended, separator, wanted)).collect())
    }

    fn lines(&self) -> &Sample {
        &self.0[self.0.len() - 1]
    }

    /// The first header, and its index. A separator counts only if the header has it.
    fn header(&self, wanted: &Wanted) -> Option<(&Sample, usize)> {
        let headers = self.0.iter().filter_map(|sample| {
            let index = header::find(&sample.rows, wanted)?;
            let is_divided = sample.rows.get(index).cells().len() > 1;
            (is_divided || sample.separator == Separator::Absent).then_some((sample, index))
        });
        headers.min_by_key(|&(sample, index)| sample.rows.get(index).line)
    }

    /// The first separator that divides the row at `index`, and if possible all after it.
    fn dividing(&self, index: usize) -> Option<&Sample> {
        let is_divided = |row: Record| row.cells().len() > 1;
        // In `cat dog 7,5` the comma is decimal.
        let splits_number = |row: Record| {
            let (before, after) = (row.cell(0), row.cell(1));
            before.contains(' ')
                && before.ends_with(|c: char| c.is_ascii_digit())
                && after.parse::<u64>().is_ok()
        };
        let has_spaces = self.0.iter().any(|sample| sample.separator == Separator::Spaces);
        let is_divided = |row: Record| is_divided(row) && !(has_spaces && splits_number(row));
        let mut some = self.0.iter().filter(|s| s.rows.iter().nth(index).is_some_and(is_divided));
        let divides_all =
            |s: &&Sample| s.separator == TAB || s.rows.iter().skip(index).all(is_divided);
        some.clone().filter(|s| s.separator != Separator::Spaces).find(divides_all).or(some.next())
    }

    /// For a table without a header: its sample, and how many rows are a title.
    fn bare(&self, wanted: &Wanted, is_named_table: bool) -> (&Sample, usize) {
        /// With no header to vouch for it, a longer title is more likely rows that lack a cell.
        const TITLE_ROWS: usize = 3;
        let titled = (1..=TITLE_ROWS).find_map(|title| {
            let sample = self.dividing(title)?;
            let is_title = header::follows_gap(&sample.rows, title)
                && header::is_narrower(&sample.rows, title, sample.rows.get(title).filled());
            is_title.then_some((sample, title))
        });
        let divided = titled.or(self.dividing(0).map(|sample| (sample, 0)));
        let is_table = |&(sample, _): &(&Sample, usize)| {
            !wanted.lines_are_cells || is_named_table || sample.separator == TAB
        };
        divided.filter(is_table).unwrap_or((self.lines(), 0))
    }
}

impl Delimited {
    pub fn open(
        mut text: TextBuffer,
        wanted: &Wanted,
        row_bytes: usize,
    ) -> Result<(Self, Heading)> {
        let (samples, is_sure) = loop {
            let samples = Samples::new(text.rest(), text.ended, wanted);
            let is_sure = match samples.header(wanted) {
                Some((sample, index)) => sample.is_complete || index + 1 < sample.rows.len(),
                None => samples.bare(wanted, false).0.is_complete,
            };
            let has_row = !samples.0[0].rows.is_empty();
            if is_sure || has_row && !wanted.needs_header && !text.has_more_within(PATIENCE) {
                break (samples, is_sure);
            }
            text.read_more_of_row(row_bytes)?;
        };
        let header = samples.header(wanted);
        let is_named_table = matches!(&*decode::extension(&text.file.path), "csv" | "tsv");
        let (sample, title_rows) = header.unwrap_or_else(|| samples.bare(wanted, is_named_table));
        let mut heading = Heading::new(&sample.rows, title_rows, header.is_some(), wanted);
        if header.is_none() {
            // A message about a missing header should not depend on what the first row is like.
            let others = samples.0.iter().map(|other| Heading::new(&other.rows, 0, false, wanted));
            heading.misplaced = others.filter_map(|other| other.misplaced).min();
        }

        let skipped = title_rows + usize::from(header.is_some());
        let first = (skipped < sample.rows.len()).then(|| sample.rows.get(skipped));
        if let (Some(names), Some(first)) = (&mut heading.names, first) {
            let header_cells = sample.rows.get(title_rows).cells().len();
            // R's `write.table` leaves the row numbers' column out of its header.
            if first.width() == header_cells + 1 && first.cell(0) == "1" {
                names.insert(0, String::new());
            }
            // An empty name at the header's end is a column if the first row fills it.
            names.resize(names.len().max(first.width().min(header_cells)), String::new());
        }
        let width = heading.names.as_ref().map(Vec::len).or(first.map(|row| row.width()));
        let (bytes, lines) = skipped.checked_sub(1).map_or((0, 0), |last| sample.ends[last]);
        let unsure = (!is_sure && header.is_none())
            .then(|| Unsure { text: text.rest()[..bytes].into(), rows: 0 });
        text.consume(bytes, lines);
        let table = Self {
            text,
            separator: sample.separator,
            has_comments: wanted.has_comments,
            width: width.unwrap_or(0),
            has_header: header.is_some(),
            row_bytes,
            unsure,
        };
        Ok((table, heading))
    }

    pub fn separator(&self) -> Option<char> {
        match self.separator {
            Separator::Byte(byte) => Some(byte.into()),
            Separator::Spaces => Some(' '),
            Separator::Absent => None,
        }
    }

    /// Appends the rows that have arrived, waiting for at least one unless the text has ended.
    pub fn read(&mut self, rows: &mut Rows, wanted: &Wanted) -> Result<()> {
        loop {
            while !self.text.rest().is_empty() && self.read_row(rows, wanted)? {}
            if !rows.is_empty() || self.text.ended {
                return Ok(());
            }
            self.text.read_more_of_row(self.row_bytes)?;
        }
    }

    /// Returns whether a whole row was there. After an error, the next call goes on past it.
    #[inline]
    fn read_row(&mut self, rows: &mut Rows, wanted: &Wanted) -> Result<bool> {
        let (rest, line, ended) = (self.text.rest(), self.text.line, self.text.ended);
        let (bytes, lines) = match parse(self.separator, self.has_comments, rest, ended, rows) {
            Parsed::Row { bytes, lines } => (bytes, lines),
            Parsed::Incomplete => {
                rows.drop_open_row();
                return Ok(false);
            }
            Parsed::Unclosed => {
                rows.drop_open_row();
                self.text.consume(rest.find('\n').map_or(rest.len(), |at| at + 1), 1);
                let problem = "a quotation mark in this row is not closed. Close or remove it";
                return Err(self.text.file.error(Some(line), problem));
            }
        };
        // In a table of one column, this is how a writer tells an empty cell from an empty row.
        let is_empty_cell =
            self.has_header && self.width == 1 && rest[..bytes].trim_end() == "\"\"";
        let is_filled = if is_empty_cell {
            rows.end_record(line);
            true
        } else {
            rows.end_row(line)
        };
        let late = self.unsure.as_mut().is_some_and(|unsure| {
            unsure.text.push_str(&rest[..bytes]);
            unsure.rows += usize::from(is_filled);
            Samples::new(&unsure.text, true, wanted).header(wanted).is_some()
        });
        self.unsure.take_if(|unsure| unsure.rows >= HEADER_ROWS);
        self.text.consume(bytes, lines);
        if !is_filled {
            return Ok(true);
        }
        let late = late.then(|| {
            "this header came after a pause, when the title above it had been taken for data. Send \
             them together, or leave the title out"
                .to_owned()
        });
        match late.or_else(|| self.misfit(rows.get(rows.len() - 1))) {
            None => Ok(true),
            Some(problem) => {
                rows.pop();
                Err(self.text.file.error(Some(line), problem))
            }
        }
    }

    /// A separator too many or too few has moved cells into other columns. Without a header, only
    /// the caller knows how many a row needs.
    #[inline]
    fn misfit(&self, row: Record) -> Option<String> {
        let (cells, width) = (row.cells().len(), self.width);
        (self.has_header && cells != width && (cells < width || row.width() > width)).then(|| {
            format!(
                "this row has {cells} fields and the header has {width}. Check its separators and \
                 quotation marks"
            )
        })
    }
}
