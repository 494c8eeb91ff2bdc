//! Tells wrapped text from a paragraph a line.
//!
//! Blank lines prove nothing, since they also separate documents. The evidence is in the other
//! line breaks: a wrapping program puts them at the margin, whatever the sentence is doing.

use crate::lines::lines;

/// No one wraps text wider or narrower than this, in characters.
const MARGINS: std::ops::RangeInclusive<usize> = 20..=200;
/// Fewer breaks than this make no pattern, so they count only at a usual margin.
const FEW_BREAKS: usize = 4;
const USUAL_MARGINS: std::ops::RangeInclusive<usize> = 30..=100;
/// People who wrap by hand or by eye fill a line to about this share of the margin.
const FULL_PERCENT: usize = 85;
/// A text of more lines shows its margin even if it is ragged.
const SHORT_LINES: usize = 100;
/// The widest margin, in characters of two bytes. Most text fails this quick trial.
const MAX_LINE_BYTES: usize = 2 * *MARGINS.end();
/// Programs differ by this much in how they count the space and the line end.
const SLACK: usize = 2;
/// A longer "word" is text without spaces, which can be broken anywhere.
const LONGEST_WORD: usize = 30;

/// A line that is not blank.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    pub start: usize,
    /// With its indent, and without the white space after it.
    pub text: &'a str,
    /// In characters.
    pub width: usize,
    pub after_blank: bool,
}

impl Line<'_> {
    /// The width that it would have had with the first word of the `next`.
    pub fn reach(&self, next: &Line) -> usize {
        let word = next.text.trim_start().chars().take_while(|c| !c.is_whitespace());
        self.width + 1 + word.take(LONGEST_WORD).count()
    }

    pub fn ends_sentence(&self) -> bool {
        let bare = self.text.trim_end_matches(|c| "\"')]”’»«“」』） _*".contains(c));
        bare.ends_with(|c| ".!?…:。！？؟۔।".contains(c))
    }

    /// Whether the margin, and not the writer, ended it.
    pub fn is_wrap(&self, next: &Line, margin: usize) -> bool {
        // A line far past the margin shows that the one before it is a heading.
        self.reach(next) * 100 > margin * FULL_PERCENT
            && !self.ends_sentence()
            && !next.is_past(margin)
    }

    fn is_past(&self, margin: usize) -> bool {
        2 * self.width > 3 * margin
    }
}

/// The lines of a text, and the width within which nine in ten of them break.
pub(super) struct Page<'a> {
    pub lines: Vec<Line<'a>>,
    pub margin: usize,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut filled, mut blanks) = (Vec::new(), 0);
        for (start, text) in lines(text) {
            match text.trim_end() {
                "" => blanks += 1,
                text => filled.push((start, text, std::mem::take(&mut blanks))),
            }
        }
        // Text with a blank line after every line has two or more between its paragraphs.
        let is_double_spaced =
            filled.len() > FEW_BREAKS && filled[1..].iter().all(|&(.., blanks)| blanks > 0);
        let line = |(start, text, blanks): (usize, &'a str, usize)| Line {
            start,
            text,
            width: text.chars().count(),
            after_blank: blanks > usize::from(is_double_spaced),
        };
        let mut page = Self { lines: filled.into_iter().map(line).collect(), margin: 0 };
        page.margin = page.width_of_percentile(90);
        page
    }

    /// Each line that another follows at once, and that other.
    pub fn breaks(&self) -> impl Iterator<Item = (&Line<'a>, &Line<'a>)> + Clone {
        self.lines.windows(2).map(|pair| (&pair[0], &pair[1])).filter(|(_, next)| !next.after_blank)
    }

    /// The runs of lines between blank ones.
    pub fn blocks(&self) -> impl Iterator<Item = &[Line<'a>]> + Clone {
        self.lines.chunk_by(|_, next| !next.after_blank)
    }

    fn width_of_percentile(&self, percent: usize) -> usize {
        let mut widths: Vec<_> = self.breaks().map(|(line, _)| line.width).collect();
        let rank = widths.len() * percent / 100;
        if widths.is_empty() { 0 } else { *widths.select_nth_unstable(rank).1 }
    }

    fn is_wrapped(&self) -> bool {
        let breaks = self.breaks().count();
        if !(if breaks < FEW_BREAKS { USUAL_MARGINS } else { MARGINS }).contains(&self.margin) {
            return false;
        }
        let punctuated =
            self.lines.iter().filter(|line| line.ends_sentence() || line.text.contains(". "));
        if punctuated.count() * 20 < self.lines.len() {
            breaks >= FEW_BREAKS && self.has_wrapped_shape()
        } else {
            self.has_wrapped_sentences()
        }
    }

    /// Most of the text breaks at the margin in mid-sentence, and little of it breaks elsewhere.
    fn has_wrapped_sentences(&self) -> bool {
        // In characters, so that many short lines, as in a table of contents, weigh little.
        let (mut all, mut in_sentence, mut wraps, mut running_on) = (0, 0, 0, 0);
        for (line, next) in self.breaks() {
            // A sentence that happens to end at the margin is no evidence either way.
            all +=
                if line.ends_sentence() && line.reach(next) > self.margin { 0 } else { line.width };
            in_sentence += if line.ends_sentence() { 0 } else { line.width };
            if line.is_wrap(next, self.margin) {
                wraps += line.width;
                // Verse and lists start each line with a capital.
                let start = next.text.trim_start();
                let runs_on = start.starts_with(char::is_alphabetic)
                    && (!start.starts_with(char::is_uppercase)
                        || !start.contains(char::is_lowercase));
                running_on += if runs_on { line.width } else { 0 };
            }
        }
        let too_long: usize =
            self.lines.iter().filter(|line| line.is_past(self.margin)).map(|line| line.width).sum();
        wraps > 0
            && 2 * wraps >= all
            && 4 * wraps >= 3 * in_sentence
            && 4 * running_on >= wraps
            && 3 * too_long < all
    }

    /// Whether a short text without blank lines has anything but a wrapping program's breaks. If so
    /// its paragraphs could not be found with any confidence, and its lines are the safer reading.
    fn is_short_and_ragged(&self) -> bool {
        if self.lines.len() > SHORT_LINES || self.blocks().count() > 1 {
            return false;
        }
        let widest = self.lines.iter().map(|line| line.width).max().unwrap_or(0);
        let in_sentence = self.breaks().filter(|(line, _)| !line.ends_sentence());
        let early = in_sentence.clone().filter(|(line, next)| line.reach(next) + SLACK < widest);
        10 * early.count() > in_sentence.count()
    }

    /// Without punctuation only the shape is left: no next word would have fitted, and paragraphs
    /// stop short of the margin, which records of one length do not.
    fn has_wrapped_shape(&self) -> bool {
        const SHORT_BY: usize = 10;
        let (widest, blocks) = (self.width_of_percentile(99), self.blocks().count());
        let full = self.breaks().filter(|(line, next)| line.reach(next) > widest).count();
        let short_ends =
            self.blocks().filter(|block| block[block.len() - 1].width + SHORT_BY < widest);
        blocks > 1
            && widest >= *USUAL_MARGINS.start()
            && 20 * full >= 19 * self.breaks().count()
            && 3 * short_ends.count() >= blocks
    }
}

const SAMPLES: usize = 6;
const SAMPLE_BYTES: usize = 2 << 10;

/// Whether a text is plainly wrapped. Most long ones are not, and a few samples show that.
pub(crate) fn is_wrapped(text: &str) -> bool {
    let is_short = text.len() <= 4 * SAMPLES * SAMPLE_BYTES;
    let is_likely =
        text.trim_end().contains('\n') && (is_short || has_wrapped_sample(text.as_bytes()));
    is_likely
        .then(|| Page::new(text))
        .is_some_and(|page| page.is_wrapped() && !page.is_short_and_ragged())
}

/// The lines of `text` up to its first blank one, if they are few and plainly wrapped.
pub(crate) fn wrapped_block(text: &str) -> Option<&str> {
    let mut end = 0;
    for (number, (start, line)) in
        lines(text).take_while(|(_, line)| !line.trim().is_empty()).enumerate()
    {
        if line.len() > MAX_LINE_BYTES || number == SHORT_LINES {
            return None;
        }
        end = start + line.len();
    }
    Some(&text[..end]).filter(|block| is_wrapped(block))
}

/// Whether any of a few samples from all through a text is wrapped.
pub(crate) fn has_wrapped_sample(bytes: &[u8]) -> bool {
    bytes.chunks(bytes.len().div_ceil(SAMPLES).max(1)).any(|part| {
        let sample = &part[part.len().saturating_sub(SAMPLE_BYTES)..];
        let mut ends = memchr::memchr_iter(b'\n', sample);
        let Some((first, last)) = ends.next().zip(ends.next_back()) else { return false };
        let whole_lines = &sample[first + 1..last];
        let has_short_lines = || (ends.count() + 1) * MAX_LINE_BYTES >= whole_lines.len();
        has_short_lines()
            && simdutf8::basic::from_utf8(whole_lines)
                .is_ok_and(|text| Page::new(text).is_wrapped())
    })
}
