//! A Project Gutenberg book: the wrapped text between its markers.

use super::plain::{pause_in_text, read_wrapped};
use super::reader::{Reader, State};
use crate::layout::{self, Marks};
use crate::lines::lines;
use crate::options::Paragraphs;
use crate::units::{Problem, Units};

/// With the layout that the user has given, if any.
pub(super) struct Book(pub Option<Paragraphs>);

impl Book {
    fn read(&self, text: &str, out: &mut Units) -> Result<(), Problem> {
        match self.0 {
            Some(Paragraphs::Line) => text.lines().try_for_each(|line| out.paragraph(line)),
            Some(Paragraphs::Wrapped) => read_wrapped(text, Marks::All, out),
            _ => read_wrapped(text, Marks::BlankLines, out),
        }
    }
}

impl Reader for Book {
    fn describe(&self) -> String {
        "Project Gutenberg book".into()
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        pause_in_text(bytes)
    }

    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem> {
        let (origin, mut from) = (out.at, 0);
        for (start, line) in lines(text) {
            if !state.in_book {
                out.at = origin + start;
                pass_over(line, state)?;
                from = start + line.len();
                from += if state.in_book { credit_length(&text[from..]) } else { 0 };
            } else if start >= from && ends_book(line) {
                out.at = origin + from;
                self.read(&text[from..start], out)?;
                out.end_document()?;
                state.in_book = false;
            }
        }
        out.at = origin + from;
        if state.in_book { self.read(&text[from..], out) } else { Ok(()) }
    }
}

pub(super) fn is_book(head: &str) -> bool {
    /// The longest headers, of the 1990s, have about 400 lines.
    const HEADER_LINES: usize = 1000;
    head.contains('*') && head.lines().take(HEADER_LINES).any(starts_book)
}

/// Skips a line outside the markers. The header and the licence name the project every few
/// paragraphs, so a long stretch that does not is someone's text.
fn pass_over(line: &str, state: &mut State) -> Result<(), Problem> {
    const MAX_UNEXPLAINED_BYTES: usize = 6 << 10;
    state.in_book = starts_book(line);
    state.unexplained += line.len();
    if state.in_book || line.to_ascii_lowercase().contains("gutenberg") {
        state.unexplained = 0;
    }
    if state.unexplained > MAX_UNEXPLAINED_BYTES {
        let problem = "the text up to here is outside the markers of a Project Gutenberg book, and \
                       is not its header or licence. Move it to a file of its own";
        return Err(Problem::Input(problem.into()));
    }
    Ok(())
}

/// Whether a line starts, after any asterisks, with `opening` and soon names the project.
fn is_marker(line: &str, opening: &str) -> bool {
    const NAME_WITHIN: usize = " the copyrighted project gutenberg".len() + 2;
    let Some((start, rest)) = line.trim_start_matches(['*', ' ']).split_at_checked(opening.len())
    else {
        return false;
    };
    start.eq_ignore_ascii_case(opening)
        && rest[..rest.floor_char_boundary(NAME_WITHIN)]
            .to_lowercase()
            .contains("project gutenberg")
}

fn starts_book(line: &str) -> bool {
    let line = line.trim();
    let ends_small_print = || {
        let line = line.to_lowercase();
        line.contains("small print") && (line.starts_with("*end") || line.ends_with("*end*"))
    };
    line.starts_with('*') && (is_marker(line, "start of") || ends_small_print())
}

fn ends_book(line: &str) -> bool {
    is_marker(line, "end of")
}

/// Where the transcribers' credit ends, if the book opens with one.
fn credit_length(book: &str) -> usize {
    const MAX_CREDIT_BYTES: usize = 500;
    const OPENINGS: [&str; 3] =
        ["Produced by ", "E-text prepared by ", "This eBook was produced by "];
    let start = &book[..book.floor_char_boundary(4 * MAX_CREDIT_BYTES)];
    let is_credit = |text: &str| {
        let mut names =
            OPENINGS.iter().filter_map(|opening| text.trim_start().strip_prefix(opening));
        text.len() < MAX_CREDIT_BYTES && names.any(|names| !names.starts_with(char::is_lowercase))
    };
    let first = layout::paragraphs(start, Marks::BlankLines).into_iter().next();
    first.filter(|first| is_credit(&start[first.clone()])).map_or(0, |first| first.end)
}
