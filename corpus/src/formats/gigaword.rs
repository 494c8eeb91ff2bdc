//! Gigaword SGML: `<DOC>` elements, whose `<TEXT>` holds wrapped `<P>`s or bare text.

use super::markup::{Tag, unescape};
use super::plain::Plain;
use super::{Reader, State, before_last_line, cut_off};
use crate::Paragraphs;
use crate::units::{Problem, Units};

pub(super) struct Gigaword<'a> {
    pub types: &'a [String],
}

impl Gigaword<'_> {
    fn wants(&self, kind: &str) -> bool {
        let mut types = self.types.iter();
        types.any(|wanted| wanted.eq_ignore_ascii_case(kind) || wanted == "all")
            || (self.types.is_empty() && kind.eq_ignore_ascii_case("story"))
    }
}

impl Reader for Gigaword<'_> {
    fn describe(&self) -> String {
        "Gigaword SGML".into()
    }

    fn boundary(&self, bytes: &[u8], _: bool) -> Option<usize> {
        before_last_line(bytes, |line| {
            line.get(..5).is_some_and(|s| s.eq_ignore_ascii_case(b"<DOC "))
        })
        .or_else(|| super::after_last(bytes, "</DOC>"))
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        // Where the open document starts, and whether it is wanted.
        let mut document = None;
        let (mut in_text, mut in_heading, mut in_paragraph) = (false, false, false);
        let mut read = 0;
        for at in memchr::memchr_iter(b'<', text.as_bytes()) {
            let Some(tag) = Tag::parse(&text[at..]) else { continue };
            if in_text && !in_heading && matches!(document, Some((_, true))) {
                out.at = read;
                let content = unescape(&text[read..at]);
                if in_paragraph {
                    out.text(&content)?;
                } else {
                    Plain::Text(Paragraphs::BlankLine).split(
                        &content,
                        None,
                        &mut State::default(),
                        out,
                    )?;
                }
            }
            read = at + tag.source.len();
            if tag.is("P") {
                in_paragraph = !tag.closes;
                out.end_paragraph()?;
            } else if tag.is("TEXT") {
                (in_text, in_heading, in_paragraph) = (!tag.closes, false, false);
                out.end_paragraph()?;
            } else if tag.is("HEADLINE") || tag.is("DATELINE") {
                in_heading = !tag.closes;
            } else if tag.is("DOC") && tag.closes {
                (document, in_text) = (None, false);
                out.end_document()?;
            } else if tag.is("DOC") {
                if document.is_some() {
                    break;
                }
                let kind = tag.attribute("type").unwrap_or("story");
                if !self.wants(kind) {
                    *out.report.other_documents.entry(kind.to_lowercase()).or_default() += 1;
                }
                document = Some((at, self.wants(kind)));
            }
        }
        document.map_or(Ok(()), |(start, _)| {
            out.at = start;
            Err(cut_off("this <DOC>"))
        })
    }
}
