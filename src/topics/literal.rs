//! Values as Python prints them, and as JSON and R's `c(...)` have them.

/// Deeper than any topic model nests its output.
const MAX_DEPTH: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Literal {
    Text(String),
    /// As it was written, and its value.
    Number(String, f64),
    /// A list, a tuple or an array.
    List(Vec<Literal>),
    Map(Vec<(String, Literal)>),
    /// `None`, `null`, `nan`, a truth value, or a named argument.
    Other,
}

impl Literal {
    /// The value, if `text` is a list, a tuple or a map, and nothing more.
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text.trim();
        let value =
            take(&mut rest, 0).filter(|value| matches!(value, Self::List(_) | Self::Map(_)));
        value.filter(|_| matches!(rest.trim(), "" | ","))
    }

    /// A text, or a number as it was written.
    pub fn label(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text, _) => Some(text),
            _ => None,
        }
    }
}

fn take(rest: &mut &str, depth: usize) -> Option<Literal> {
    *rest = rest.trim_start();
    let first = rest.chars().next().filter(|_| depth < MAX_DEPTH)?;
    match first {
        '[' => take_items(rest, ']', |rest| take(rest, depth + 1)).map(Literal::List),
        '(' => take_items(rest, ')', |rest| take(rest, depth + 1)).map(Literal::List),
        '{' => {
            let entry = |rest: &mut &str| {
                let key = take(rest, depth + 1)?.label()?.to_owned();
                *rest = rest.trim_start().strip_prefix(':')?;
                Some((key, take(rest, depth + 1)?))
            };
            take_items(rest, '}', entry).map(Literal::Map)
        }
        '"' | '\'' => {
            let mut text = take_text(rest, first)?;
            // `pprint` breaks a long string after a space, into parts with no comma between them.
            while text.ends_with(' ') && rest.trim_start().starts_with(first) {
                *rest = rest.trim_start();
                text += &take_text(rest, first)?;
            }
            Some(Literal::Text(text))
        }
        _ => take_bare(rest, depth),
    }
}

/// NumPy prints no commas between items, so they are optional.
fn take_items<T>(
    rest: &mut &str,
    closing: char,
    item: impl Fn(&mut &str) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::new();
    *rest = &rest[1..];
    loop {
        *rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        if let Some(after) = rest.strip_prefix(closing) {
            *rest = after;
            return Some(items);
        }
        items.push(item(rest)?);
    }
}

fn take_text(rest: &mut &str, quote: char) -> Option<String> {
    let mut is_escaped = false;
    let end = 1 + rest[1..].find(|c| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })?;
    let (quoted, inside) = (&rest[..=end], &rest[1..end]);
    *rest = &rest[end + 1..];
    Some(
        serde_json::from_str(quoted)
            .unwrap_or_else(|_| inside.replace("\\'", "'").replace("\\\\", "\\")),
    )
}

/// A number, a constant, or a call like `np.float32(0.3)`, which stands for its arguments.
fn take_bare(rest: &mut &str, depth: usize) -> Option<Literal> {
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"._+-".contains(c));
    let name;
    (name, *rest) = rest.split_at(end.unwrap_or(rest.len()));
    if !name.is_empty() && rest.starts_with('(') {
        let mut arguments = take_items(rest, ')', |rest| take(rest, depth + 1))?;
        arguments.retain(|argument| *argument != Literal::Other);
        return if arguments.len() == 1 { arguments.pop() } else { Some(Literal::List(arguments)) };
    }
    if name == "dtype" {
        *rest = &rest[rest.find(')')?..];
    }
    match name.parse() {
        _ if matches!(name, "None" | "null" | "nan" | "NaN" | "true" | "false" | "dtype") => {
            Some(Literal::Other)
        }
        Ok(value) => Some(Literal::Number(name.into(), value)),
        Err(_) => None,
    }
}
