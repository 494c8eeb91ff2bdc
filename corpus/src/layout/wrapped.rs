//! The paragraphs of wrapped text.

use std::borrow::Cow;
use std::ops::Range;

use super::judge::{Line, Page};

/// What may end a paragraph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marks {
    BlankLines,
    /// Also an indent, or a sentence that stops where the next word would have fitted.
    All,
}

/// A mark that is this many times rarer than another is an accident of the typing, such as a line
/// that was shortened in proof.
const RARER: usize = 4;

/// Where each paragraph stands in `text`.
pub(crate) fn paragraphs(text: &str, marks: Marks) -> Vec<Range<usize>> {
    if marks == Marks::BlankLines {
        return between_blank_lines(text);
    }
    let page = Page::new(text);
    let margin = page.margin;
    let indent = |line: &Line| line.text.len() - line.text.trim_start().len();
    let wraps = page.breaks().filter(|(line, next)| line.is_wrap(next, margin));
    let usual_indent = wraps.map(|(_, next)| indent(next)).min().unwrap_or(0);
    let is_indent =
        |line: &Line, next: &Line| indent(next) > usual_indent && !line.is_wrap(next, margin);
    let is_stop = |line: &Line, next: &Line| line.ends_sentence() && line.reach(next) <= margin;
    // A list or a stanza has no wraps, and stays whole.
    let is_prose = |block: &&[Line]| block.windows(2).any(|pair| pair[0].is_wrap(&pair[1], margin));
    let breaks = || page.blocks().filter(is_prose).flat_map(|block| block.windows(2));
    let indents = breaks().filter(|pair| is_indent(&pair[0], &pair[1])).count();
    let stops = breaks()
        .filter(|pair| is_stop(&pair[0], &pair[1]) && !is_indent(&pair[0], &pair[1]))
        .count();
    let commonest = indents.max(stops).max(page.blocks().count());
    let [uses_indents, uses_stops] = [indents, stops].map(|count| count * RARER >= commonest);

    let mut found = Vec::new();
    for block in page.blocks() {
        let is_prose = is_prose(&block);
        let ends = |line: &Line, next: &Line| {
            is_prose && (uses_indents && is_indent(line, next) || uses_stops && is_stop(line, next))
        };
        for lines in block.chunk_by(|line, next| !ends(line, next)) {
            let last = lines[lines.len() - 1];
            found.push(lines[0].start..last.start + last.text.len());
        }
    }
    found
}

fn between_blank_lines(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut is_open) = (Vec::<Range<usize>>::new(), false);
    for (start, line) in crate::lines::lines(text) {
        let was_open = std::mem::replace(&mut is_open, !line.trim().is_empty());
        match found.last_mut() {
            Some(last) if is_open && was_open => last.end = start + line.len(),
            _ => found.extend(is_open.then_some(start..start + line.len())),
        }
    }
    found
}

/// Where the last paragraph of wrapped text starts, if that is near its end.
pub(crate) fn last_break(bytes: &[u8]) -> Option<usize> {
    const TAIL_BYTES: usize = 32 << 10;
    let from = bytes.len().saturating_sub(TAIL_BYTES);
    let from = from + memchr::memchr(b'\n', &bytes[from..])? + 1;
    let tail = bytes[from..].utf8_chunks().next()?.valid();
    let found = paragraphs(tail.rsplit_once('\n')?.0, Marks::All);
    found.last().filter(|_| found.len() > 1).map(|last| from + last.start)
}

/// A wrapped paragraph without the breaks that fall inside its words: after a hyphen and before a
/// small letter, or in a script that has no spaces.
pub(crate) fn joined(paragraph: &str) -> Cow<'_, str> {
    let is_unspaced = |c: char| matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}');
    let (mut out, mut copied) = (String::new(), 0);
    for at in memchr::memchr_iter(b'\n', paragraph.as_bytes()) {
        let (before, after) = (paragraph[..at].trim_end(), paragraph[at..].trim_start());
        let kept = match before.strip_suffix(['-', '\u{AD}', '\u{2010}', '¬']) {
            _ if at < copied => continue,
            Some(stem)
                if stem.ends_with(char::is_alphabetic) && after.starts_with(char::is_lowercase) =>
            {
                stem
            }
            _ if before.ends_with(is_unspaced) && after.starts_with(is_unspaced) => before,
            _ => continue,
        };
        out += &paragraph[copied..kept.len()];
        copied = paragraph.len() - after.len();
    }
    if copied == 0 { paragraph.into() } else { (out + &paragraph[copied..]).into() }
}
