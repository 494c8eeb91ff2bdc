//! Files with two words, or two texts, on each line.

use std::borrow::Cow;

use super::{SEPARATORS, Separator, column_key, number};

type Field<'a> = Cow<'a, str>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PairKind {
    Words,
    Texts,
}

/// How such a file is laid out, as its first lines show.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PairLayout {
    kind: PairKind,
    separator: Separator,
    /// The columns of the two.
    columns: [usize; 2],
    /// Whether a header names them.
    has_header: bool,
    /// The columns before this one have no name, like the index that pandas writes.
    first_named: usize,
    /// How many columns a header has.
    width: usize,
    /// The last line of the title or header, or 0.
    preamble: u64,
}

/// Whether a line holds no data: blank, a comment, or a spreadsheet's empty row.
fn is_blank(kind: PairKind, line: &str) -> bool {
    (kind == PairKind::Words && line.starts_with("# "))
        || line.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b'"' | b'|'))
}

/// The columns that a header names like `word1` and `word2`.
fn named_columns(keys: &[String]) -> Option<[usize; 2]> {
    let stems = ["word", "term", "token", "text", "sentence", "item"].into_iter();
    stems.flat_map(|stem| [(stem, ["1", "2"]), (stem, ["a", "b"])]).find_map(|(stem, suffixes)| {
        let [first, second] = suffixes
            .map(|suffix| keys.iter().position(|key| key.strip_prefix(stem) == Some(suffix)));
        Some([first?, second?])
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
        let bare = |separator| Self {
            kind,
            separator,
            columns: [0, 1],
            has_header: false,
            first_named: 0,
            width: usize::MAX,
            preamble: 0,
        };
        let headed = lines.iter().take(6).find_map(|&(preamble, line)| {
            separators().find_map(|separator| {
                let keys: Vec<_> = separator.split(line).map(|name| column_key(&name)).collect();
                let first_named =
                    keys.iter().position(|key| !matches!(&**key, "" | "id" | "index"))?;
                Some(Self {
                    columns: named_columns(&keys)?,
                    has_header: true,
                    width: keys.len(),
                    first_named,
                    preamble,
                    ..bare(separator)
                })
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
            // Spaces would also fit lines with tabs, and a title of two words.
            let weight = if layout.separator == Separator::Spaces { 1 } else { 2 };
            weight * lines.iter().filter(|line| fits(line.1)).count()
        };
        // Among equals, the first.
        let layout = headed
            .or(separators().map(bare).rev().max_by_key(fitting))
            .filter(|_| !lines.is_empty())?;
        // Without a header, only a gap after it tells a title from a line that lacks its separator.
        let title = lines
            .iter()
            .take(3)
            .take_while(|line| !layout.has_header && layout.strict(line.1).is_none())
            .count();
        Some(match lines[title.saturating_sub(1)..] {
            [(last, _), (next, _), ..] if title > 0 && next > last + 1 => {
                Self { preamble: last, ..layout }
            }
            _ => layout,
        })
    }

    /// Whether a line holds data.
    pub fn is_data(&self, number: u64, line: &str) -> bool {
        number > self.preamble && !is_blank(self.kind, line)
    }

    /// Whether every line of data is known to be a row, and no title or header.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The two, and the line's other named fields.
    pub fn fields<'a>(&self, line: &'a str) -> Option<([Field<'a>; 2], Vec<Field<'a>>)> {
        let (mut pair, mut others) = ([None, None], Vec::new());
        for (column, field) in self.separator.split(line).enumerate().skip(self.first_named) {
            match self.columns.iter().position(|&wanted| wanted == column) {
                Some(index) => pair[index] = Some(field),
                // A separator within one of the two has pushed the rest along.
                None if column >= self.width && !field.is_empty() => return None,
                None => others.push(field),
            }
        }
        let [first, second] = pair;
        Some(([first?, second?], others))
    }

    /// Which of the other fields holds the ratings: the column of numbers that the header names so,
    /// or else the first after the two.
    pub fn rating_field(&self, text: &str) -> usize {
        const NAMES: [&str; 7] = ["rating", "score", "human", "gold", "mean", "sim", "related"];
        let others = |line| self.fields(line).map(|fields| fields.1);
        let mut lines = text.lines().skip((self.preamble as usize).saturating_sub(1));
        let header = self.has_header.then(|| lines.next().and_then(others)).flatten();
        let keys: Vec<_> = header.iter().flatten().map(|name| column_key(name)).collect();
        let rows: Vec<_> = lines.filter_map(others).take(100).collect();
        let has_numbers =
            |&at: &usize| rows.iter().any(|row| row.get(at).and_then(|f| number(f)).is_some());
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let before =
            self.columns[0].min(self.columns[1]).saturating_sub(self.first_named).min(width);
        let rank = |&at: &usize| {
            let key = keys.get(at).map_or("", String::as_str);
            let named = NAMES.iter().position(|name| key.contains(name)).unwrap_or(NAMES.len());
            (!NAMES.contains(&key), named)
        };
        (before..width).chain((0..before).rev()).filter(has_numbers).min_by_key(rank).unwrap_or(0)
    }

    /// Without a header to explain them, further fields may only be numbers.
    fn strict<'a>(&self, line: &'a str) -> Option<[Cow<'a, str>; 2]> {
        let (pair, others) = self.fields(line)?;
        (self.has_header || others.iter().all(|field| field.is_empty() || number(field).is_some()))
            .then_some(pair)
    }

    /// The two words or texts of a line that holds data.
    pub fn pair<'a>(&self, line: &'a str) -> Result<[Cow<'a, str>; 2], &'static str> {
        if self.kind == PairKind::Texts {
            let is_json = line.starts_with(['{', '['])
                && serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok();
            if is_json {
                return json_pair(line).ok_or("expected JSON with the texts a and b. Fix the line");
            }
            return self.strict(line).ok_or(match self.separator {
                Separator::Byte(b'\t') => {
                    "expected two texts with a tab between them. Fix the line"
                }
                _ => {
                    "expected two texts on one line. Put one that holds the separator in quotation \
                      marks, and take out its line ends"
                }
            });
        }
        // The usual line, two bare words, needs none of the care that follows.
        let separator = if let Separator::Byte(byte) = self.separator { byte } else { b' ' };
        let is_bare = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte > b'"' && byte != separator)
        };
        if let Some((a, b)) =
            line.bytes().position(|byte| byte == separator).map(|at| (&line[..at], &line[at + 1..]))
            && self.columns == [0, 1]
            && is_bare(a)
            && is_bare(b)
        {
            return Ok([a.into(), b.into()]);
        }
        let spaced = || Self { separator: Separator::Spaces, ..*self }.strict(line);
        self.strict(line)
            .or_else(spaced)
            .filter(|pair| pair.iter().all(|word| !word.is_empty()))
            .ok_or("expected two words, with a tab, comma or space between them. Fix the line")
    }
}

fn json_pair(line: &str) -> Option<[Cow<'static, str>; 2]> {
    #[derive(serde::Deserialize)]
    struct Pair {
        #[serde(alias = "A", alias = "text1", alias = "text_a", alias = "sentence1")]
        a: String,
        #[serde(alias = "B", alias = "text2", alias = "text_b", alias = "sentence2")]
        b: String,
    }
    serde_json::from_str(line).ok().map(|Pair { a, b }| [a.into(), b.into()])
}
