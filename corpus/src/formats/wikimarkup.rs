//! Removes wiki markup in one pass, in time that is linear even where brackets do not match.
//!
//! Templates are dropped, not expanded, so the few that produce prose leave gaps.

use super::markup::Tag;
use super::wikilinks::{shown_of_link, shown_of_variants};
use super::wikiquotes::without_emphasis;
use crate::lines::lines;

/// Elements whose content is not the article's prose.
const DROPPED_ELEMENTS: &[&str] = &[
    "ref",
    "references",
    "math",
    "chem",
    "ce",
    "gallery",
    "imagemap",
    "timeline",
    "score",
    "hiero",
    "graph",
    "mapframe",
    "maplink",
    "syntaxhighlight",
    "source",
    "pre",
    "code",
    "table",
    "templatedata",
    "includeonly",
    "inputbox",
    "categorytree",
    "dynamicpagelist",
    "style",
    "script",
];
/// Elements that can stand inside a word.
const INLINE_ELEMENTS: &[&str] =
    &["a", "b", "i", "u", "em", "strong", "span", "small", "big", "nowiki"];
/// MediaWiki's own limit on nested expansion is 100.
const MAX_DEPTH: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Construct {
    Template,
    Table,
    Link,
    ExternalLink,
    /// `-{…}-`, which gives a text for each variant of a language.
    Variants,
}

struct Stripper<'a> {
    out: String,
    /// What is open, and where its content starts in `out`.
    open: Vec<(Construct, usize)>,
    /// End tags that the rest of the text lacks, and that are not searched for again.
    unclosed: Vec<&'static str>,
    hidden_namespaces: &'a [String],
}

/// The text without templates, tables, references, tags, link syntax and emphasis. Entities stay.
pub(super) fn strip(source: &str, hidden_namespaces: &[String]) -> String {
    let out = String::with_capacity(source.len());
    let mut stripper = Stripper { out, open: Vec::new(), unclosed: Vec::new(), hidden_namespaces };
    let mut rest = source;
    while let Some(at) = rest
        .bytes()
        .position(|byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b'<' | b'|' | b'_' | b':'))
    {
        stripper.out.push_str(&rest[..at]);
        rest = &rest[at..];
        let used = stripper.markup(rest).unwrap_or_else(|| {
            stripper.out.push_str(&rest[..1]);
            1
        });
        rest = &rest[used..];
    }
    without_emphasis(stripper.out + rest)
}

impl Stripper<'_> {
    /// Handles the markup that `text` starts with, if any, and returns its length.
    fn markup(&mut self, text: &str) -> Option<usize> {
        let innermost = self.open.last().map(|open| open.0);
        match text.as_bytes() {
            [b'}', b'-', ..] if innermost == Some(Construct::Variants) => self.variants(),
            [b'{', b'{', ..] => self.begin(Construct::Template, 2),
            [b'}', b'}', ..] => self.discard(Construct::Template),
            [b'{', b'|', ..] => self.begin(Construct::Table, 2),
            [b'{', ..]
                if self.out.ends_with('-')
                    && self.open.last().is_none_or(|open| open.1 < self.out.len()) =>
            {
                self.out.pop();
                self.begin(Construct::Variants, 1)
            }
            [b'|', b'}', b'}', ..] if innermost != Some(Construct::Table) => None,
            [b'|', b'}', ..] => self.discard(Construct::Table),
            [b'[', b'[', ..] => self.begin(Construct::Link, 2),
            [b']', ..] if innermost == Some(Construct::ExternalLink) => self.open.pop().map(|_| 1),
            [b']', b']', ..] => self.link(),
            [b'[', ..]
                if ["[http://", "[https://", "[ftp://", "[//"]
                    .iter()
                    .any(|s| text.starts_with(s)) =>
            {
                self.begin(Construct::ExternalLink, 1 + url_length(&text[1..]))
            }
            [b':', b'/', b'/', ..] => {
                let scheme =
                    ["https", "http", "ftp"].into_iter().find(|s| self.out.ends_with(s))?;
                let floor = self.open.last().map_or(0, |open| open.1);
                self.out.truncate((self.out.len() - scheme.len()).max(floor));
                Some(url_length(text))
            }
            [b'_', b'_', ..] => {
                let word = text
                    .bytes()
                    .take(40)
                    .take_while(|b| b.is_ascii_uppercase() || *b == b'_')
                    .count();
                (word > 4 && text[..word].ends_with("__")).then_some(word)
            }
            [b'<', b'!', b'-', b'-', ..] => Some(text.find("-->").map_or(text.len(), |at| at + 3)),
            [b'<', ..] => self.tag(text),
            _ => None,
        }
    }

    fn begin(&mut self, construct: Construct, length: usize) -> Option<usize> {
        if self.open.len() == MAX_DEPTH {
            self.open.remove(0);
        }
        self.open.push((construct, self.out.len()));
        Some(length)
    }

    /// Closes the innermost such construct, and returns where its content starts.
    fn end(&mut self, construct: Construct) -> Option<usize> {
        let depth = self.open.iter().rposition(|open| open.0 == construct)?;
        self.open.drain(depth..).next().map(|open| open.1)
    }

    fn discard(&mut self, construct: Construct) -> Option<usize> {
        let start = self.end(construct)?;
        // What is dropped still parts the words around it.
        self.out.replace_range(start.., " ");
        Some(2)
    }

    fn link(&mut self) -> Option<usize> {
        let start = self.end(Construct::Link)?;
        let shown = shown_of_link(&self.out[start..], self.hidden_namespaces).len();
        self.out.replace_range(start..self.out.len() - shown, "");
        Some(2)
    }

    fn variants(&mut self) -> Option<usize> {
        let start = self.end(Construct::Variants)?;
        let shown = shown_of_variants(&self.out[start..]).to_owned();
        self.out.replace_range(start.., &shown);
        Some(2)
    }

    fn tag(&mut self, text: &str) -> Option<usize> {
        let tag = Tag::parse(text)?;
        if !INLINE_ELEMENTS.iter().any(|name| tag.is(name)) {
            self.out.push(' ');
        }
        let dropped =
            DROPPED_ELEMENTS.iter().find(|name| tag.is(name) && !self.unclosed.contains(name));
        if let Some(&name) = dropped.filter(|_| !tag.closes && !tag.is_empty_element()) {
            let mut ends = memchr::memmem::find_iter(text.as_bytes(), b"</");
            let end = ends.find_map(|at| {
                Tag::parse(&text[at..]).filter(|end| end.is(name)).map(|end| at + end.source.len())
            });
            if end.is_some() {
                return end;
            }
            self.unclosed.push(name);
        }
        Some(tag.source.len())
    }
}

fn url_length(text: &str) -> usize {
    text.find(|c: char| c.is_whitespace() || "[]<>|{}\"".contains(c)).unwrap_or(text.len())
}

/// The paragraphs of stripped text. Consecutive lines are one paragraph, and a list item is one.
/// Headings, rules and the rows of tables that templates open or close are none.
pub(super) fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let is_prose = |line: &str| {
        !line.trim().is_empty() && !line.trim_start().starts_with(|c| "=*#:;|!".contains(c))
    };
    let mut lines = lines(text).peekable();
    std::iter::from_fn(move || {
        loop {
            let (start, line) = lines.next()?;
            if line.starts_with(['*', '#', ':', ';']) {
                return Some(line.trim_start_matches(['*', '#', ':', ';']));
            }
            // What is left of the first line of a table that is never closed.
            let is_attributes =
                line.trim_start().starts_with("class=") || line.trim_start().starts_with("style=");
            if is_prose(line) && !is_attributes {
                let mut end = start + line.len();
                while let Some((start, line)) = lines.next_if(|(_, line)| is_prose(line)) {
                    end = start + line.len();
                }
                return Some(&text[start..end]);
            }
        }
    })
}
