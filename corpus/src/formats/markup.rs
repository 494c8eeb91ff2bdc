//! Tags and entities in SGML and HTML that is too loose for an XML parser.

use std::borrow::Cow;

/// A start or end tag.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tag<'a> {
    pub name: &'a str,
    pub closes: bool,
    /// From `<` to `>`.
    pub source: &'a str,
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with. A `<` that starts none is text.
    pub fn parse(text: &'a str) -> Option<Self> {
        let inner = text.strip_prefix('<')?;
        let end = memchr::memchr2(b'<', b'>', inner.as_bytes())
            .filter(|&at| inner.as_bytes()[at] == b'>')?;
        let closes = inner.starts_with('/');
        let named = &inner[usize::from(closes)..end];
        let name = named.split(|c: char| c.is_whitespace() || c == '/').next()?;
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-:.".contains(&byte));
        is_name.then_some(Self { name, closes, source: &text[..end + 2] })
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn is_empty_element(&self) -> bool {
        self.source.ends_with("/>")
    }

    /// The value of an attribute, quoted or not.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut rest = self.source;
        while let Some((before, after)) = rest.split_once('=') {
            let after = after.trim_start();
            let value;
            (value, rest) = match after.chars().next()? {
                quote @ ('"' | '\'') => after[1..].split_once(quote)?,
                _ => after.split_once(|c: char| c.is_whitespace() || c == '>')?,
            };
            if before
                .split_whitespace()
                .next_back()
                .is_some_and(|key| key.eq_ignore_ascii_case(name))
            {
                return Some(value);
            }
        }
        None
    }
}

/// Whether an HTML element stands inside a paragraph.
pub(crate) fn is_inline(name: &str) -> bool {
    const INLINE: &[&str] = &[
        "a", "span", "b", "i", "u", "em", "strong", "br", "img", "font", "sup", "sub", "small",
        "big", "code", "tt", "abbr", "cite", "q", "mark", "time", "label", "dfn", "kbd", "var",
        "samp", "ins", "del", "s", "wbr", "nobr", "ruby", "bdi",
    ];
    INLINE.iter().any(|inline| name.eq_ignore_ascii_case(inline))
}

/// Whether it is one of the few HTML tags that scraped posts and reviews keep in their plain text.
pub(crate) fn is_stray(tag: &Tag) -> bool {
    ["a", "span", "b", "i", "u", "em", "strong", "font", "br", "p"].iter().any(|name| tag.is(name))
        && (tag.source.contains('=') || tag.source.trim_matches(['<', '>', '/', ' ']) == tag.name)
}

/// Plain text without those tags. `<br>` and `<p>` become line ends.
pub(super) fn without_inline_tags(text: &str) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        if let Some(tag) = Tag::parse(&text[at..]).filter(is_stray) {
            out.extend([&text[copied..at], if tag.is("br") || tag.is("p") { "\n" } else { "" }]);
            copied = at + tag.source.len();
        }
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

/// Replaces entities. One that HTML lacks, like the typesetting codes of newswire, becomes a space.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    lexassoc_model::text::decode_entities(text, Some(" "))
}
