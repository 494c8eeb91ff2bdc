//! The fields of one line of a table.

use std::borrow::Cow;

/// What stands between fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Byte(u8),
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
            let end = quoted
                .map(|end| end + 1)
                .or_else(|| text.bytes().position(is_separator))
                .unwrap_or(text.len());
            rest = text.get(end + 1..);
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

/// A finite number, with a decimal point or a decimal comma.
pub(crate) fn number(field: &str) -> Option<f64> {
    field.replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}
