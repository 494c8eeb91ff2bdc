//! Plain text, and its Project Gutenberg and WikiText dialects.

use super::{Reader, State, after_last_line, before_last_line, lines};
use crate::units::{Problem, Units};
use crate::{Paragraphs, ReadOptions, layout};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Plain {
    Text(Paragraphs),
    /// As judged from the start of the file.
    Judged(Paragraphs),
    Gutenberg(Paragraphs),
    WikiText,
}

impl Plain {
    pub fn new(head: &str, options: &ReadOptions) -> Result<Self, String> {
        if is_book(head) {
            return Ok(Self::Gutenberg(options.paragraphs.unwrap_or(Paragraphs::BlankLine)));
        }
        Ok(match options.paragraphs {
            Some(layout) => Self::Text(layout),
            None => Self::Judged(layout::of_file(head)?),
        })
    }

    /// The same, however it was found.
    fn as_given(self) -> Self {
        if let Self::Judged(layout) = self { Self::Text(layout) } else { self }
    }

    /// Reads `text`, which starts at `origin` in the chunk, if it is part of a file.
    pub(super) fn split(
        self,
        text: &str,
        origin: Option<usize>,
        state: &mut State,
        out: &mut Units,
    ) -> Result<(), Problem> {
        // The lines of the wrapped paragraph being read.
        let mut wrapped = 0..0;
        for (start, line) in lines(text) {
            let continued = std::mem::take(&mut state.mid_line);
            let end = start + line.len();
            let blank = !continued && line.trim().is_empty();
            if wrapped.is_empty() {
                out.at = origin.map_or(out.at, |origin| origin + start);
                wrapped = start..start;
            }
            match self {
                Self::Gutenberg(_) if !state.in_book => pass_over(line, state)?,
                Self::Gutenberg(_) if ends_book(line) => {
                    out.text(&text[std::mem::take(&mut wrapped)])?;
                    out.end_document()?;
                    state.in_book = false;
                }
                Self::Text(Paragraphs::BlankLine) | Self::Gutenberg(Paragraphs::BlankLine)
                    if !blank =>
                {
                    wrapped.end = end;
                }
                Self::Text(Paragraphs::Line) if blank => out.end_document()?,
                Self::Gutenberg(_) if blank && is_credit(&text[wrapped.clone()]) => wrapped = 0..0,
                _ if blank => out.paragraph(&text[std::mem::take(&mut wrapped)])?,
                Self::WikiText if !continued && heading_level(line.as_bytes()) > 0 => {
                    if heading_level(line.as_bytes()) == 1 {
                        out.end_document()?;
                    }
                }
                _ => {
                    match self {
                        Self::WikiText => out.text(&detokenise(line))?,
                        _ => out.text(line)?,
                    }
                    if end < text.len() {
                        out.end_paragraph()?;
                    }
                }
            }
        }
        state.mid_line = !text.ends_with('\n');
        out.text(&text[wrapped])
    }
}

impl Reader for Plain {
    fn describe(&self) -> String {
        match self {
            Self::Text(Paragraphs::Line) | Self::Judged(Paragraphs::Line) => {
                "plain text, a paragraph a line"
            }
            Self::Text(_) | Self::Judged(_) => "plain text, wrapped",
            Self::Gutenberg(_) => "Project Gutenberg book",
            Self::WikiText => "WikiText",
        }
        .into()
    }

    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize> {
        match (self.as_given(), whole_documents) {
            (Self::Text(Paragraphs::Line) | Self::WikiText, false) => after_last_line(bytes),
            (Self::Text(Paragraphs::Line), true) | (Self::Text(Paragraphs::BlankLine), false) => {
                before_last_line(bytes, <[u8]>::is_empty)
            }
            (Self::WikiText, true) => before_last_line(bytes, |line| heading_level(line) == 1),
            _ => None,
        }
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        // Between two words if possible, where no sentence can end.
        let after = |test: fn(&u8) -> bool| {
            let found =
                bytes.windows(2).rposition(|pair| test(&pair[0]) && pair[1].is_ascii_whitespace());
            found.map(|at| at + 2)
        };
        let between_lines = || before_last_line(bytes, <[u8]>::is_empty).or(after_last_line(bytes));
        between_lines()
            .or_else(|| after(u8::is_ascii_alphanumeric))
            .or_else(|| after(|_| true))
            .or_else(|| super::after_last(bytes, "。"))
    }

    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem> {
        if let Self::Judged(layout) = *self
            && let Some((at, problem)) = layout::change(layout, text)
        {
            out.at = at;
            return Err(Problem::Input(problem.into()));
        }
        self.as_given().split(text, Some(0), state, out)
    }
}

fn is_marker(line: &str, openings: &[&str]) -> bool {
    let line = line.trim_start_matches(['*', ' ']);
    let opens =
        |opening: &&str| line.get(..opening.len()).is_some_and(|s| s.eq_ignore_ascii_case(opening));
    openings.iter().any(opens)
}

pub(super) fn is_book(head: &str) -> bool {
    head.contains('*') && head.lines().take(1000).any(starts_book)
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

fn starts_book(line: &str) -> bool {
    line.starts_with('*')
        && is_marker(
            line,
            &[
                "start of the project gutenberg",
                "start of this project gutenberg",
                "end*the small print",
                "end the small print",
            ],
        )
}

fn ends_book(line: &str) -> bool {
    is_marker(
        line,
        &[
            "end of the project gutenberg",
            "end of this project gutenberg",
            "end of project gutenberg",
        ],
    )
}

/// The transcribers' credit, which stands inside the markers.
fn is_credit(paragraph: &str) -> bool {
    paragraph.len() < 500
        && ["Produced by ", "E-text prepared by ", "This eBook was produced by "].iter().any(
            |opening| {
                paragraph.starts_with(opening)
                    && !paragraph[opening.len()..].starts_with(char::is_lowercase)
            },
        )
}

/// 1 for ` = Title = `, 2 for ` = = Section = = `, and 0 for other lines.
fn heading_level(line: &[u8]) -> usize {
    let line = line.trim_ascii();
    if line.ends_with(b" =") { line.chunks(2).take_while(|pair| pair == b"= ").count() } else { 0 }
}

pub(crate) fn is_wikitext(sample: &str) -> bool {
    let first = sample.lines().find(|line| !line.trim().is_empty()).unwrap_or("");
    let count = |marker| memchr::memmem::find_iter(sample.as_bytes(), marker).take(5).count();
    let has_markers = || match count(" @-@ ") + count(" <unk> ") {
        0 => false,
        // Prose may mention one, but its lines do not all start with a space.
        1..5 => sample.lines().all(|line| line.is_empty() || line.starts_with(' ')),
        _ => true,
    };
    (first.starts_with(" = ") && heading_level(first.as_bytes()) > 0)
        || memchr::memchr2(b'@', b'<', sample.as_bytes()).is_some() && has_markers()
}

/// Undoes WikiText's tokenisation where it would change the words.
fn detokenise(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    let mut joined = false;
    for token in line.split(' ') {
        let (token, joins_before, joins_after) = match token {
            "<unk>" | "<formula>" | "<eos>" => ("", false, false),
            "@-@" | "@,@" | "@.@" => (&token[1..2], true, true),
            "'s" | "'t" | "'re" | "'ve" | "'ll" | "'d" | "'m"
                if text.ends_with(char::is_alphanumeric) =>
            {
                (token, true, false)
            }
            "'s" => ("", false, false),
            _ => (token, false, false),
        };
        if !joined && !joins_before {
            text.push(' ');
        }
        text.push_str(token);
        joined = joins_after;
    }
    text
}
