//! The fields of one line of a table.

use std::borrow::Cow;

/// What stands between fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// This ASCII character.
    Byte(u8),
    /// Any white space.
    Spaces,
}

/// In the order to try them: the earlier ones are less likely to be part of a field.
pub(crate) const SEPARATORS: [Separator; 5] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Spaces,
];

impl Separator {
    /// The fields, trimmed. Quotation marks are CSV's only where they enclose a whole field, so
    /// unquoted files that hold literal ones read rightly too, which a CSV parser does not allow.
    pub fn split(self, line: &str) -> impl Iterator<Item = Cow<'_, str>> {
        let is_separator = move |byte: u8| match self {
            Self::Byte(separator) => byte == separator,
            Self::Spaces => byte.is_ascii_whitespace(),
        };
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let text = match self {
                Self::Spaces => Some(rest?.trim_start()).filter(|text| !text.is_empty())?,
                Self::Byte(_) => rest?.trim_start_matches(' '),
            };
            let quoted = closing_quote(text)
                .filter(|&end| text.as_bytes().get(end + 1).is_none_or(|&b| is_separator(b)));
            let unquoted_end = || match self {
                Self::Byte(_) => text.bytes().position(is_separator),
                Self::Spaces => text.find(char::is_whitespace),
            };
            let end = quoted.map(|end| end + 1).or_else(unquoted_end).unwrap_or(text.len());
            rest = text[end..].chars().next().map(|separator| &text[end + separator.len_utf8()..]);
            Some(match quoted {
                Some(end) => text[1..end].trim().replace("\"\"", "\"").into(),
                None => text[..end].trim().into(),
            })
        })
    }
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut at = 1 + text.strip_prefix('"')?.find('"')?;
    while text[at + 1..].starts_with('"') {
        at += 2 + text[at + 2..].find('"')?;
    }
    Some(at)
}

/// A column's name without case, spaces or punctuation.
pub(crate) fn column_key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Reads lines with `parse`, passing over titles and a header before the first that it accepts. The
/// error is the number of a line that is neither.
pub(crate) fn parse_lines<'a, T>(
    lines: impl Iterator<Item = (u64, &'a str)>,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>, u64> {
    const MAX_PREAMBLE: usize = 5;
    let (mut values, mut preamble) = (Vec::new(), Vec::new());
    for (number, line) in lines {
        match parse(line) {
            Some(value) => {
                if let Some((broken, _)) =
                    preamble.drain(..).find(|&(_, earlier)| is_broken_row(earlier, line))
                {
                    return Err(broken);
                }
                values.push(value);
            }
            None if values.is_empty() && preamble.len() < MAX_PREAMBLE => {
                preamble.push((number, line))
            }
            None => return Err(preamble.first().map_or(number, |first| first.0)),
        }
    }
    preamble.first().map_or(Ok(values), |first| Err(first.0))
}

/// Whether `line` has the shape of `row`, and nothing to show that it is a header.
fn is_broken_row(line: &str, row: &str) -> bool {
    const NAMES: &[&str] = &[
        "word",
        "term",
        "token",
        "first",
        "score",
        "value",
        "rating",
        "mean",
        "sim",
        "related",
        "human",
        "sentiment",
        "polarity",
        "valence",
        "weight",
    ];
    let separator =
        SEPARATORS.into_iter().find(|s| s.split(row).count() > 1).unwrap_or(Separator::Spaces);
    let keys: Vec<_> = separator.split(line).map(|field| column_key(&field)).collect();
    keys.len() == separator.split(row).count()
        && keys.iter().filter(|key| !key.is_empty()).count() > 1
        && !keys
            .iter()
            .any(|key| NAMES.iter().any(|name| key.starts_with(name) || key.ends_with(name)))
}

/// A finite number, with a decimal point or a decimal comma.
pub fn number(field: &str) -> Option<f64> {
    field.replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}
