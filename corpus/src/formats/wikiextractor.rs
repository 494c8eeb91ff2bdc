//! WikiExtractor's output: a paragraph a line, with scraps of markup left in.

use super::markup::{Tag, unescape};
use super::{Reader, State, before_last_line, cut_off, lines, wikimarkup};
use crate::units::{Problem, Units};

/// Articles between `<doc>` lines.
pub(super) struct Tagged;

impl Reader for Tagged {
    fn describe(&self) -> String {
        "WikiExtractor".into()
    }

    fn boundary(&self, bytes: &[u8], _: bool) -> Option<usize> {
        before_last_line(bytes, |line| line.starts_with(b"<doc "))
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let (mut open, mut title) = (None, None);
        for (at, content) in lines(text) {
            out.at = at;
            if content.starts_with("<doc ") {
                if open.is_some() {
                    break;
                }
                open = Some(at);
                // The title is last, and its quotation marks are not always escaped.
                let last = content
                    .split_once(" title=\"")
                    .and_then(|(_, t)| t.trim_end().strip_suffix("\">"));
                title = last.or_else(|| Tag::parse(content)?.attribute("title"));
            } else if content.trim() == "</doc>" {
                open = None;
                out.end_document()?;
            } else if !content.trim().is_empty() {
                line(title.take().map_or(content, |title| without_title(content, title)), out)?;
            }
        }
        open.map_or(Ok(()), |start| {
            out.at = start;
            Err(cut_off("this <doc>"))
        })
    }
}

pub(super) fn is_its_url(url: &str) -> bool {
    url.contains("?curid=")
}

/// Some versions repeat the title as the first line. It is a heading, not a paragraph.
pub(super) fn without_title<'a>(text: &'a str, title: &str) -> &'a str {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    if unescape(first.trim()) == unescape(title.trim()) { rest } else { text }
}

pub(super) fn line(line: &str, out: &mut Units) -> Result<(), Problem> {
    if line.starts_with("Section::::") {
        return Ok(());
    }
    let line = line.strip_prefix("BULLET::::").unwrap_or(line);
    let has = |a, b, c| memchr::memchr3(a, b, c, line.as_bytes()).is_some();
    if !has(b'<', b'&', b'_') && !has(b'[', b'{', b'/') {
        return out.paragraph(line);
    }
    let mut text = wikimarkup::strip(&unescape(line), &[]);
    // What stands in for formulas and code.
    for placeholder in ["formula_", "codice_"] {
        let mut pieces = text.split(placeholder);
        let first = pieces.next().into_iter();
        text = first
            .chain(pieces.map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit())))
            .collect();
    }
    out.paragraph(&text)
}
