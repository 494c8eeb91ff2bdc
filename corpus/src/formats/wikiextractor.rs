//! WikiExtractor's output: a paragraph a line, with scraps of markup left in.

use super::markup::{Tag, unescape};
use super::reader::{Reader, State, cut_off};
use super::wikimarkup;
use crate::units::{Problem, Units};

/// Articles between `<doc>` lines.
pub(super) struct Articles;

impl Reader for Articles {
    fn describe(&self) -> String {
        "WikiExtractor".into()
    }

    fn record_mark(&self) -> Option<&'static str> {
        Some("\n<doc ")
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let (tag, rest) = text.split_once('\n').unwrap_or((text, ""));
        let Some(article) = rest.trim_end().strip_suffix("</doc>") else {
            return if text.trim().is_empty() {
                Ok(())
            } else {
                out.bad_record(cut_off("this <doc>"))
            };
        };
        // The title is last, and its quotation marks are not always escaped.
        let last =
            tag.split_once(" title=\"").and_then(|(_, title)| title.trim_end().strip_suffix("\">"));
        let title = last.or_else(|| Tag::parse(tag)?.attribute("title")).unwrap_or("");
        out.start_record(|| vec![("title".into(), unescape(title).into())]);
        without_title(article.trim_start(), title).lines().try_for_each(|text| line(text, out))?;
        out.end_document()
    }
}

pub(crate) fn is_its_url(url: &str) -> bool {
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
