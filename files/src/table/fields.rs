//! The cells of one row of delimited text.
//!
//! Quotation marks are CSV's only where they enclose a whole cell, so files that were written
//! without quoting and hold literal ones read rightly too. No CSV parser allows that.

use super::rows::Rows;
use crate::text::count_line_ends;

/// What stands between cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any white space.
    Spaces,
    /// Nothing: the table has one column.
    Absent,
}

pub(super) const TAB: Separator = Separator::Byte(b'\t');
/// In the order to try them: the earlier ones are less likely to be part of a cell.
pub(super) const SEPARATORS: [Separator; 4] =
    [TAB, Separator::Byte(b';'), Separator::Byte(b'|'), Separator::Byte(b',')];

/// What reading a row came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Parsed {
    /// Its cells have been pushed. It took this much of the text.
    Row { bytes: usize, lines: u64 },
    /// The text stops before the row does.
    Incomplete,
    /// A quotation mark opens a cell, and none closes it.
    Unclosed,
}

enum Quoted {
    /// The cell ends with the quotation mark at this position.
    Until(usize),
    /// The opening mark is part of the cell.
    Literal,
    Failed(Parsed),
}

impl Separator {
    /// Pushes the cells of the row that `text` starts with. `ended` says that no more text follows.
    #[inline]
    pub fn parse(self, text: &str, ended: bool, rows: &mut Rows) -> Parsed {
        let (mut rest, mut lines) = (text, 1);
        loop {
            let opened = match self {
                Self::Spaces => rest.trim_start_matches(is_blank),
                _ => rest.trim_start_matches(' '),
            };
            match if opened.starts_with('"') { self.quoted(opened, ended) } else { Quoted::Literal }
            {
                Quoted::Failed(failure) => return failure,
                Quoted::Until(end) => {
                    let cell = &opened[1..end];
                    rows.push_cell(&cell.replace("\"\"", "\""));
                    lines += count_line_ends(cell);
                    rest = &opened[end + 1..];
                }
                Quoted::Literal => {
                    let start = if self == Self::Spaces { opened } else { rest };
                    let cell;
                    (cell, rest) = start.split_at(self.cell_end(start));
                    rows.push_cell(cell);
                }
            }
            let line_end = match rest.as_bytes() {
                [] | [b'\r'] if !ended => return Parsed::Incomplete,
                [] => 0,
                [b'\r', b'\n', ..] => 2,
                [b'\n' | b'\r', ..] => 1,
                _ => {
                    rest = &rest[if self == Self::Spaces { 0 } else { 1 }..];
                    continue;
                }
            };
            return Parsed::Row { bytes: text.len() - rest.len() + line_end, lines };
        }
    }

    #[inline]
    fn cell_end(self, text: &str) -> usize {
        /// Up to here a plain loop is quicker than a call that searches with vectors.
        const SHORT: usize = 16;
        let separator = match self {
            Self::Byte(byte) => byte,
            Self::Absent => b'\n',
            Self::Spaces => return text.find(char::is_whitespace).unwrap_or(text.len()),
        };
        let (start, rest) = text.as_bytes().split_at(text.len().min(SHORT));
        let early = start.iter().position(|&b| b == separator || b == b'\n' || b == b'\r');
        let late = || memchr::memchr3(separator, b'\n', b'\r', rest).map(|at| SHORT + at);
        early.or_else(late).unwrap_or(text.len())
    }

    /// How to read `text`, which starts with a quotation mark.
    fn quoted(self, text: &str, ended: bool) -> Quoted {
        // Files with tabs or spaces are often written with no quoting at all.
        let is_lenient = matches!(self, TAB | Self::Spaces | Self::Absent);
        let unclosed =
            || if is_lenient { Quoted::Literal } else { Quoted::Failed(Parsed::Unclosed) };
        let Some(end) = closing_quote(text).filter(|&end| ended || end + 1 < text.len()) else {
            return if ended { unclosed() } else { Quoted::Failed(Parsed::Incomplete) };
        };
        let (inside, after) = (&text[1..end], &text[end + 1..]);
        let last_line = inside.rfind(['\n', '\r']).map(|at| &inside[at + 1..]);
        match (self.cell_end(after) == 0, last_line) {
            (true, None) => Quoted::Until(end),
            (false, None) => Quoted::Literal,
            (false, Some(_)) => unclosed(),
            // Two stray marks in different rows would swallow all between. A cell has no tabs.
            (true, Some(_)) if self == Self::Spaces || self == TAB && inside.contains('\t') => {
                Quoted::Literal
            }
            (true, Some(_)) => Quoted::Until(end),
        }
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r')
}

/// The first quotation mark after the opening one that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut at = 1 + text[1..].find('"')?;
    while text[at + 1..].starts_with('"') {
        at += 2 + text[at + 2..].find('"')?;
    }
    Some(at)
}
