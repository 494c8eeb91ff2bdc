//! Web and e-mail addresses, which are no words.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Without a scheme or `www.`, only these before a `/` make an address: `t.co/x`, but not `Node.js/C`.
const DOMAINS: &[&str] = &[
    "com", "org", "net", "edu", "gov", "info", "io", "co", "ly", "gl", "be", "me", "tv", "uk",
    "de", "fr", "ru", "cn", "jp", "eu",
];
/// No scheme, host or mailbox is longer, and this keeps the search linear.
const MAX_NAME_BYTES: usize = 255;

/// `text` with a space for each address.
pub(super) fn without_addresses(text: &str) -> Cow<'_, str> {
    static WWW: LazyLock<Finder> = LazyLock::new(|| Finder::new("www."));
    let bytes = text.as_bytes();
    let marked = memchr::memchr2_iter(b'/', b'@', bytes)
        .map(|at| (at, if bytes[at] == b'/' { web as Find } else { mail }));
    let mut signs: Vec<_> =
        marked.chain(WWW.find_iter(bytes).map(|at| (at, www as Find))).collect();
    signs.sort_unstable_by_key(|&(at, _)| at);
    let (mut out, mut copied) = (String::new(), 0);
    for (at, find) in signs {
        if let Some(address) = (at >= copied).then(|| find(text, at)).flatten() {
            out.extend([&text[copied..address.start.max(copied)], " "]);
            copied = address.end;
        }
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

/// The address, if any, that has a sign at this place.
type Find = fn(&str, usize) -> Option<Range<usize>>;

/// Where the ASCII letters, digits and `others` before `end` start.
fn name_start(text: &str, end: usize, others: &[u8]) -> usize {
    let before = text.as_bytes()[..end].iter().rev().take(MAX_NAME_BYTES);
    end - before.take_while(|byte| byte.is_ascii_alphanumeric() || others.contains(byte)).count()
}

/// A path runs to white space, or to a script that has none.
fn path_end(text: &str, from: usize) -> usize {
    const FIRST_UNSPACED: char = '\u{E00}';
    let length =
        text[from..].find(|c: char| c.is_whitespace() || "<>\"".contains(c) || c >= FIRST_UNSPACED);
    length.map_or(text.len(), |length| from + length)
}

fn web(text: &str, slash: usize) -> Option<Range<usize>> {
    if text[..slash].ends_with(':') && text[slash..].starts_with("//") {
        let scheme = name_start(text, slash - 1, b"");
        // A word may run into it, as in "seehttp://".
        let http = text[scheme..slash].to_ascii_lowercase().rfind("http").unwrap_or(0);
        return Some(scheme + http..path_end(text, slash));
    }
    let host = name_start(text, slash, b".-");
    let (name, domain) = text[host..slash].rsplit_once('.')?;
    (!name.is_empty() && DOMAINS.contains(&domain)).then(|| host..path_end(text, slash))
}

fn www(text: &str, start: usize) -> Option<Range<usize>> {
    let has_host = text[start + "www.".len()..].starts_with(char::is_alphanumeric);
    (has_host && name_start(text, start, b"") == start).then(|| start..path_end(text, start))
}

fn mail(text: &str, at: usize) -> Option<Range<usize>> {
    let start = name_start(text, at, b"._+-");
    let length = text.as_bytes()[at + 1..]
        .iter()
        .take(MAX_NAME_BYTES)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b".-".contains(byte))
        .count();
    let host = text[at + 1..][..length].trim_end_matches(['.', '-']);
    let (_, domain) = host.rsplit_once('.')?;
    let is_address = text[start..at].ends_with(char::is_alphanumeric)
        && domain.len() > 1
        && domain.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_address.then(|| start..at + 1 + host.len())
}
