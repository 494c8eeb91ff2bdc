//! Plain text. A long document is cut into stretches, each of which is judged on all its own text.
//! Where the cuts fall depends on the text alone, so a file, a pipe and a record read alike.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::markup::without_inline_tags;
use super::reader::{Reader, State, after_last};
use crate::layout::{self, Marks};
use crate::lines::{after_last_line, before_last_line, is_blank, lines};
use crate::options::Paragraphs;
use crate::units::{Problem, Units};

/// A stretch of wrapped text is this long, which is more than nearly any book.
const WRAPPED_STRETCH_BYTES: usize = 2 << 20;
/// A cut leaves this much, so that no stretch is too short to judge.
const LEAST_STRETCH_BYTES: usize = 16 << 10;

/// The reader of one document.
#[derive(Debug, Default)]
pub(super) struct Plain {
    given: Option<Paragraphs>,
    /// A blank line between lines ends a document, except inside a record.
    is_record: bool,
    /// Whether the findings have counted it, and have counted it as wrapped.
    is_counted: AtomicBool,
    is_counted_wrapped: AtomicBool,
}

impl Plain {
    pub fn new(given: Option<Paragraphs>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn of_record(given: Option<Paragraphs>) -> Self {
        Self { is_record: true, ..Self::new(given) }
    }

    fn may_be_wrapped(&self, bytes: &[u8]) -> bool {
        self.given
            .map_or_else(|| layout::has_wrapped_sample(bytes), |given| given != Paragraphs::Line)
    }

    /// Blank lines part documents here, and each of those is judged alone in its turn.
    fn read_lines(&self, text: &str, state: &State, out: &mut Units) -> Result<(), Problem> {
        let (origin, mut skipped_until, mut starts_block) = (out.at, 0, true);
        for (start, line) in lines(text) {
            out.at = if self.is_record { origin } else { origin + start };
            let is_blank = line.trim().is_empty();
            if std::mem::replace(&mut starts_block, is_blank)
                && self.given.is_none()
                && let Some(block) = layout::wrapped_block(&text[start..])
            {
                out.report.plain_documents += 1;
                out.report.wrapped_documents += 1;
                read_wrapped(block, Marks::All, out)?;
                skipped_until = start + block.len();
            }
            if start >= skipped_until {
                out.text(line)?;
            }
            if is_blank && !self.is_record && !(start == 0 && state.mid_line) {
                out.end_document()?;
            } else if start + line.len() < text.len() {
                out.end_paragraph()?;
            }
        }
        Ok(())
    }
}

/// Reads wrapped text. Its last paragraph stays open, unless a blank line follows it.
pub(super) fn read_wrapped(text: &str, marks: Marks, out: &mut Units) -> Result<(), Problem> {
    let (origin, mut end) = (out.at, 0);
    for (index, paragraph) in layout::paragraphs(text, marks).into_iter().enumerate() {
        if index > 0 || text[..paragraph.start].contains('\n') {
            out.end_paragraph()?;
        }
        (end, out.at) = (paragraph.end, origin + paragraph.start);
        out.text(&layout::joined(&text[paragraph]))?;
    }
    out.at = origin;
    if text[end..].matches('\n').count() > 1 { out.end_paragraph() } else { Ok(()) }
}

/// The last place in text at which a parser can stop, and go on without a change.
pub(super) fn pause_in_text(bytes: &[u8]) -> Option<usize> {
    // Between two words if possible, where no sentence can end.
    let after = |test: fn(&u8) -> bool| {
        let found =
            bytes.windows(2).rposition(|pair| test(&pair[0]) && pair[1].is_ascii_whitespace());
        found.map(|at| at + 2)
    };
    before_last_line(bytes, is_blank)
        .or(after_last_line(bytes))
        .or_else(|| after(u8::is_ascii_alphanumeric))
        .or_else(|| after(|_| true))
        .or_else(|| after_last(bytes, "。"))
}

impl Reader for Plain {
    fn describe(&self) -> String {
        "plain text".into()
    }

    fn wants_more(&self, bytes: &[u8]) -> bool {
        let is_judged = matches!(self.given, None | Some(Paragraphs::Wrapped));
        is_judged && bytes.len() < WRAPPED_STRETCH_BYTES && self.may_be_wrapped(bytes)
    }

    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize> {
        let bytes = &bytes[..bytes.len().saturating_sub(LEAST_STRETCH_BYTES)];
        match (self.may_be_wrapped(bytes), whole_documents) {
            (false, false) => {
                let from = bytes.len().saturating_sub(LEAST_STRETCH_BYTES);
                before_last_line(&bytes[from..], is_blank)
                    .map(|at| from + at)
                    .or(after_last_line(bytes))
            }
            (false, true) => before_last_line(bytes, is_blank).filter(|_| !self.is_record),
            (true, true) => None,
            (true, false) if self.given == Some(Paragraphs::BlankLine) => {
                before_last_line(bytes, is_blank)
            }
            (true, false) => layout::last_break(bytes),
        }
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        pause_in_text(&bytes[..bytes.len().saturating_sub(LEAST_STRETCH_BYTES)])
    }

    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem> {
        let text = &*without_inline_tags(text);
        let judged =
            || if layout::is_wrapped(text) { Paragraphs::Wrapped } else { Paragraphs::Line };
        let layout = self.given.unwrap_or_else(judged);
        if text.trim_start().is_empty() {
            return self.read_lines(text, state, out);
        }
        out.report.plain_documents += u64::from(!self.is_counted.swap(true, Relaxed));
        if layout != Paragraphs::Line {
            out.report.wrapped_documents += u64::from(!self.is_counted_wrapped.swap(true, Relaxed));
        }
        match layout {
            Paragraphs::Line => self.read_lines(text, state, out)?,
            Paragraphs::BlankLine => read_wrapped(text, Marks::BlankLines, out)?,
            Paragraphs::Wrapped => read_wrapped(text, Marks::All, out)?,
        }
        state.mid_line = !text.ends_with('\n');
        Ok(())
    }
}
