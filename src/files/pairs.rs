//! Files with two words, or two texts, on each line.

use std::borrow::Cow;

use super::{SEPARATORS, Separator, column_key, number};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PairKind {
    Words,
    Texts,
}

/// How such a file is laid out, as its first lines show.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PairLayout {
    kind: PairKind,
    pub separator: Separator,
    /// The column of the first of the two. The second follows it.
    pub column: usize,
    /// The header's line, or 0. Nothing up to it is data.
    pub header_line: u64,
}

/// Whether a line holds no data: blank, a comment, or a spreadsheet's empty row.
fn is_blank(kind: PairKind, line: &str) -> bool {
    (kind == PairKind::Words && line.starts_with("# "))
        || line.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b'"' | b'|'))
}

fn is_header(first: &str, second: &str) -> bool {
    let (first, second) = (column_key(first), column_key(second));
    ["word", "term", "token", "text", "sentence", "item"].into_iter().any(|stem| {
        let suffixes = (first.strip_prefix(stem), second.strip_prefix(stem));
        matches!(suffixes, (Some("1"), Some("2")) | (Some("a"), Some("b")))
    })
}

impl PairLayout {
    /// `None` while `head`, which starts at line `first_line`, has only blank lines.
    pub fn detect(kind: PairKind, first_line: u64, head: &str) -> Option<Self> {
        let lines: Vec<_> = (first_line..)
            .zip(head.lines())
            .filter(|line| !is_blank(kind, line.1))
            .take(20)
            .collect();
        let separators = || {
            SEPARATORS.into_iter().filter(|&s| kind == PairKind::Words || s != Separator::Spaces)
        };
        let headed = lines.iter().take(6).find_map(|&(header_line, line)| {
            separators().find_map(|separator| {
                let fields: Vec<_> = separator.split(line).collect();
                let column = fields.windows(2).position(|pair| is_header(&pair[0], &pair[1]))?;
                Some(Self { kind, separator, column, header_line })
            })
        });
        let fitting = |layout: &Self| {
            let fits = |line: &str| match (kind, layout.separator) {
                (PairKind::Texts, Separator::Byte(b'\t')) => line.contains('\t'),
                (PairKind::Texts, _) => layout.strict(line).is_some(),
                (PairKind::Words, _) => {
                    layout.strict(line).is_some_and(|pair| !pair.iter().any(|w| w.contains(' ')))
                }
            };
            lines.iter().filter(|line| fits(line.1)).count()
        };
        let bare =
            separators().map(|separator| Self { kind, separator, column: 0, header_line: 0 });
        // Among equals, the first.
        headed.or(bare.rev().max_by_key(fitting)).filter(|_| !lines.is_empty())
    }

    /// Whether a line holds data.
    pub fn is_data(&self, number: u64, line: &str) -> bool {
        number > self.header_line && !is_blank(self.kind, line)
    }

    /// Without a header to explain them, further fields may only be numbers.
    fn strict<'a>(&self, line: &'a str) -> Option<[Cow<'a, str>; 2]> {
        let mut fields = self.separator.split(line).skip(self.column);
        let pair = [fields.next()?, fields.next()?];
        (self.header_line > 0 || fields.all(|field| field.is_empty() || number(&field).is_some()))
            .then_some(pair)
    }

    /// The two words or texts of a line that holds data.
    pub fn pair<'a>(&self, line: &'a str) -> Result<[Cow<'a, str>; 2], &'static str> {
        if self.kind == PairKind::Texts {
            let json = line.starts_with(['{', '[']).then(|| json_pair(line)).flatten();
            return json
                .or_else(|| self.strict(line))
                .ok_or("expected two texts with a tab between them. Fix the line");
        }
        // The usual line, two bare words, needs none of the care that follows.
        let separator = if let Separator::Byte(byte) = self.separator { byte } else { b' ' };
        let is_bare = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte > b'"' && byte != separator)
        };
        if let Some((a, b)) =
            line.bytes().position(|byte| byte == separator).map(|at| (&line[..at], &line[at + 1..]))
            && self.column == 0
            && is_bare(a)
            && is_bare(b)
        {
            return Ok([a.into(), b.into()]);
        }
        let spaced = || Self { separator: Separator::Spaces, ..*self }.strict(line);
        self.strict(line)
            .or_else(spaced)
            .ok_or("expected two words, with a tab, comma or space between them. Fix the line")
    }
}

fn json_pair(line: &str) -> Option<[Cow<'static, str>; 2]> {
    #[derive(serde::Deserialize)]
    struct Pair {
        #[serde(alias = "text1", alias = "text_a", alias = "sentence1")]
        a: String,
        #[serde(alias = "text2", alias = "text_b", alias = "sentence2")]
        b: String,
    }
    serde_json::from_str(line).ok().map(|Pair { a, b }| [a.into(), b.into()])
}
