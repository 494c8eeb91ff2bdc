//! HTML's entities.

use std::borrow::Cow;

/// Replaces entities, also doubly escaped ones. A bare `&` stays, as in `AT&T`. So does an entity
/// that HTML lacks, unless it is to become `unknown`.
pub fn decode_entities<'a>(text: &'a str, unknown: Option<&str>) -> Cow<'a, str> {
    if memchr::memchr(b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let mut pieces = text.split('&');
    let mut out = String::from(pieces.next().unwrap_or(""));
    for mut piece in pieces {
        while let Some(rest) = piece.strip_prefix("amp;").or(piece.strip_prefix("AMP;"))
            && entity_name(rest).and_then(decode).is_some()
        {
            piece = rest;
        }
        let decoded = entity_name(piece)
            .and_then(|name| Some((decode(name).or(unknown.map(String::from))?, name.len())));
        match decoded {
            Some((character, length)) => out.extend([&character, &piece[length + 1..]]),
            None => out.extend(["&", piece]),
        }
    }
    out.into()
}

fn decode(name: &str) -> Option<String> {
    // Read as in an attribute, where no prefix of a name passes for an entity.
    let decoded = htmlize::unescape_attribute(format!("&{name};"));
    (!decoded.ends_with(';')).then(|| decoded.into())
}

fn entity_name(text: &str) -> Option<&str> {
    let length =
        text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#').count();
    ((2..=32).contains(&length) && text[length..].starts_with(';')).then(|| &text[..length])
}
