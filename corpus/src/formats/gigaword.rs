//! Gigaword SGML: `<DOC>` elements, whose `<TEXT>` holds wrapped `<P>`s or bare text. In Annotated
//! Gigaword each sentence there is a parse tree.

use std::borrow::Cow;

use super::markup::{Tag, unescape};
use super::plain::read_wrapped;
use super::reader::{Reader, State, after_last, cut_off};
use super::sentence::Sentence;
use crate::layout::Marks;
use crate::origin::Fields;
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

    /// Some releases write their tags in lower case.
    fn boundary(&self, bytes: &[u8], _: bool) -> Option<usize> {
        after_last(bytes, "</DOC>").or_else(|| after_last(bytes, "</doc>"))
    }

    fn record_mark(&self) -> Option<&'static str> {
        Some("<DOC ")
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let mut tags = memchr::memchr_iter(b'<', text.as_bytes())
            .rev()
            .filter_map(|at| Tag::parse(&text[at..]));
        if tags.find(|tag| tag.is("DOC")).is_some_and(|last| !last.closes) {
            return out.bad_record(cut_off("this <DOC>"));
        }
        let (mut is_wanted, mut in_text, mut in_heading, mut in_paragraph) =
            (false, false, false, false);
        let mut read = 0;
        for at in memchr::memchr_iter(b'<', text.as_bytes()) {
            let Some(tag) = Tag::parse(&text[at..]) else { continue };
            if is_wanted && in_text && !in_heading {
                let content = unescape(&text[read..at]);
                match words_of_trees(&content, out) {
                    Cow::Borrowed(wrapped) if !in_paragraph => {
                        read_wrapped(wrapped, Marks::All, out)?
                    }
                    paragraph => out.text(&paragraph)?,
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
            } else if tag.is("DOC") {
                let kind = tag.attribute("type").unwrap_or("story");
                (is_wanted, in_text) = (!tag.closes && self.wants(kind), false);
                if !tag.closes && !is_wanted {
                    *out.report.other_documents.entry(kind.to_lowercase()).or_default() += 1;
                }
                out.end_document()?;
                out.start_record(|| fields(tag.attribute("id").unwrap_or("")));
            }
        }
        Ok(())
    }
}

/// The agency and the date in an id such as `AFP_ENG_19940512.0003` or `NYT19940701.0001`.
fn fields(id: &str) -> Fields {
    let agency = id.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or("");
    let digits =
        id.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == "YYYYMMDD".len());
    let date = digits.map(|digits| format!("{}-{}-{}", &digits[..4], &digits[4..6], &digits[6..]));
    vec![("agency".into(), agency.into()), ("date".into(), date.unwrap_or_default())]
}

/// The leaves of trees like `( (S (NN cat) (VBD slept)))`. Other text stays as it is.
fn words_of_trees<'a>(text: &'a str, out: &Units) -> Cow<'a, str> {
    if !["( (", "(ROOT ("].iter().any(|start| text.trim_start().starts_with(start)) {
        return text.into();
    }
    let mut words = Sentence::default();
    for leaf in text.split_ascii_whitespace().filter(|token| !token.starts_with('(')) {
        words.push_unglued(leaf.trim_end_matches(')'), out);
    }
    words.text().to_owned().into()
}
