//! Tells one paragraph a line from hard-wrapped text. `docs/corpora.md` states the rule.
//!
//! Blank lines prove nothing, since they also separate documents. The evidence is in the other
//! line breaks: a wrapping program puts them at the margin, whatever the sentence is doing.

use super::Paragraphs;
use super::lines::lines;

/// No one wraps text wider or narrower than this, in characters.
const WIDTHS: std::ops::RangeInclusive<usize> = 20..=200;
/// Fewer breaks than this make no pattern.
const FEW_BREAKS: usize = 4;
/// This many make one that is no accident.
const MANY_BREAKS: usize = 20;

pub(super) const AMBIGUOUS: &str = "cannot tell whether each line is a paragraph, or lines are \
    wrapped and blank lines end paragraphs. Pass `paragraphs=\"line\"` or `paragraphs=\"blank-line\"`";

const DOUBLE_SPACED: &str = "it seems to be wrapped text with a blank line after every line. Remove \
    those, or pass `paragraphs=\"line\"` to count each line as a paragraph";

const INDENTED: &str = "it is wrapped text whose paragraphs seem to be marked by an indent. Put a \
    blank line before each, or pass `paragraphs=\"blank-line\"` to count whole blocks";

const NOW_LINES: &str = "the file starts as wrapped text, but from here each line seems to be a \
    paragraph. Split the file, or pass `paragraphs=\"line\"` or `paragraphs=\"blank-line\"`";

const NOW_WRAPPED: &str = "the file starts with a paragraph a line, but around here it seems to be \
    wrapped. Split the file, or pass `paragraphs=\"line\"` or `paragraphs=\"blank-line\"`";

/// The layout of a file that starts with `head`, or why neither would be right.
pub(super) fn of_file(head: &str) -> Result<Paragraphs, &'static str> {
    let Verdict { layout, breaks } = judge(head);
    match layout.ok_or(AMBIGUOUS)? {
        Paragraphs::Line if breaks == 0 && is_double_spaced(head) => Err(DOUBLE_SPACED),
        Paragraphs::BlankLine if is_indented(head) => Err(INDENTED),
        layout => Ok(layout),
    }
}

fn is_surely_wrapped(text: &str) -> bool {
    let verdict = judge(text);
    verdict.layout == Some(Paragraphs::BlankLine) && verdict.breaks >= MANY_BREAKS
}

fn is_double_spaced(head: &str) -> bool {
    let single: Vec<_> = head.trim_start().lines().step_by(2).collect();
    // The last block lets text that has no paragraph breaks at all count as wrapped.
    single.len() > MANY_BREAKS && is_surely_wrapped(&(single.join("\n") + "\n\nEnd."))
}

/// Whether far more paragraphs start at an indent than after a blank line.
fn is_indented(head: &str) -> bool {
    let (mut indents, mut blanks) = (0, 0);
    let is_set_in = |line: &str| line.starts_with(char::is_whitespace);
    for (line, next) in head.lines().map(str::trim_end).zip(head.lines().map(str::trim_end).skip(1))
    {
        blanks += usize::from(!line.is_empty() && next.is_empty());
        indents += usize::from(!is_set_in(line) && is_set_in(next) && ends_sentence(line));
    }
    indents > FEW_BREAKS + 2 * blanks
}

/// Where, and how, a later chunk of a file leaves the layout that its start had.
pub(super) fn change(layout: Paragraphs, chunk: &str) -> Option<(usize, &'static str)> {
    /// Judging all of every chunk would slow reading, so this much of it comes first.
    const GLANCE_BYTES: usize = 4 << 10;
    match layout {
        Paragraphs::BlankLine => unwrapped_stretch(lines(chunk)).map(|at| (at, NOW_LINES)),
        Paragraphs::Line => {
            let glance = &chunk[..chunk.floor_char_boundary(GLANCE_BYTES)];
            let is_wrapped = chunk.len() > 4 * GLANCE_BYTES
                && judge(glance).layout != Some(Paragraphs::Line)
                && is_surely_wrapped(chunk);
            is_wrapped.then_some((0, NOW_WRAPPED))
        }
    }
}

/// Where several lines with no blank one between are too long to be wrapped.
fn unwrapped_stretch<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Option<usize> {
    let (mut first, mut long) = (0, 0);
    for (at, line) in lines {
        if line.len() > *WIDTHS.end() && line.chars().count() > *WIDTHS.end() {
            (first, long) = (if long == 0 { at } else { first }, long + 1);
        } else if line.trim().is_empty() {
            long = 0;
        }
        if long > FEW_BREAKS {
            return Some(first);
        }
    }
    None
}

/// What a sample shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Verdict {
    /// `None` if it is ambiguous.
    pub layout: Option<Paragraphs>,
    /// The line breaks that it rests on.
    pub breaks: usize,
}

/// A break between two lines of text.
struct Break<'a> {
    line: &'a str,
    width: usize,
    next: &'a str,
}

impl Break<'_> {
    /// The width that the line would have had with the next word.
    fn reach(&self) -> usize {
        let word = self.next.trim_start().chars().take_while(|c| !c.is_whitespace()).take(30);
        self.width + 1 + word.count()
    }
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end_matches(|c| "\"')]”’»」』） _*".contains(c))
        .ends_with(|c| ".!?…:。！？؟۔।".contains(c))
}

pub(super) fn judge(sample: &str) -> Verdict {
    let lines: Vec<_> = sample.lines().map(str::trim_end).collect();
    let blocks: Vec<_> = lines.split(|line| line.is_empty()).filter(|b| !b.is_empty()).collect();
    let pairs = blocks.iter().flat_map(|block| block.windows(2));
    let breaks: Vec<_> = pairs
        .map(|pair| Break { line: pair[0], width: pair[0].chars().count(), next: pair[1] })
        .collect();
    Verdict { layout: decide(&blocks, &breaks), breaks: breaks.len() }
}

fn decide(blocks: &[&[&str]], breaks: &[Break]) -> Option<Paragraphs> {
    let mut widths: Vec<_> = breaks.iter().map(|at| at.width).collect();
    widths.sort_unstable();
    let margin = widths.get(widths.len() * 9 / 10).copied().unwrap_or(0);
    if !WIDTHS.contains(&margin) {
        return Some(Paragraphs::Line);
    }
    let share = |test: &dyn Fn(&Break) -> bool| {
        breaks.iter().filter(|at| test(at)).count() as f64 / breaks.len() as f64
    };
    let last_lines = || blocks.iter().map(|block| block[block.len() - 1]);
    let (has_blank_lines, has_pattern) = (blocks.len() > 1, breaks.len() >= FEW_BREAKS);
    let closed_blocks = last_lines().filter(|line| ends_sentence(line)).count();

    if 2 * closed_blocks < blocks.len()
        && share(&|at| at.line.contains(". ") || ends_sentence(at.line)) < 0.1
    {
        // Without punctuation only the shape is left: no next word would have fitted, and
        // paragraphs stop short of the margin, which records of one length do not.
        let widest = widths[widths.len() * 99 / 100];
        let short_ends = last_lines().filter(|line| line.chars().count() + 10 < widest).count();
        let wrapped = has_blank_lines
            && has_pattern
            && widest >= 30
            && share(&|at| at.reach() > widest) >= 0.95
            && 3 * short_ends >= blocks.len();
        return Some(if wrapped { Paragraphs::BlankLine } else { Paragraphs::Line });
    }

    let is_wrap = |at: &Break| {
        // A line far past the margin shows that the one before it is a heading.
        at.reach() * 100 > margin * 85
            && !ends_sentence(at.line)
            && at.next.chars().count() <= margin * 3 / 2
    };
    let wraps = share(&is_wrap);
    let runs_on = share(&|at| is_wrap(at) && !at.next.trim_start().starts_with(char::is_uppercase));
    if wraps >= 0.6 && runs_on >= 0.2 {
        let one_paragraph = breaks.len() < 30 && closed_blocks == 1;
        (has_blank_lines || one_paragraph).then_some(Paragraphs::BlankLine)
    } else if wraps > 0.3 && has_blank_lines && (has_pattern || runs_on > 0.3) {
        None
    } else {
        Some(Paragraphs::Line)
    }
}
