//! A token by the rules of the first release. Models and scorers that were made by them keep them,
//! so this file never changes.

use unicode_normalization::UnicodeNormalization;

use super::characters::{Class, describe};
use super::settings::{Split, TokeniserSettings};
use super::tokens::Tokens;

/// Appends the tokens of `text`.
pub(super) fn tokenise(settings: &TokeniserSettings, text: &str, out: &mut Tokens) {
    let before = (out.text.len(), out.spans.len());
    if !split::<false>(settings, text, out) {
        out.text.truncate(before.0);
        out.spans.truncate(before.1);
        tokenise_unstable(settings, text, out);
    }
}

/// Appends the tokens of `text` after full normalisation, which most text does not need.
pub(super) fn tokenise_unstable(settings: &TokeniserSettings, text: &str, out: &mut Tokens) {
    let visible = text.chars().filter(|&c| describe(c).class != Class::Ignored);
    // NFKC would glue the letters of a trademark sign to the name before it.
    let normalised: String =
        visible.map(|c| if matches!(c, '™' | '℠') { ' ' } else { c }).nfkc().collect();
    let first = out.spans.len();
    split::<true>(settings, &normalised, out);
    if settings.keep_case {
        return;
    }
    // Each token is lower-cased alone, so that a final sigma does not depend on what follows.
    for index in first..out.spans.len() {
        let lower = String::from_utf8_lossy(out.bytes(index)).to_lowercase();
        let start = out.text.len() as u32;
        out.text.extend_from_slice(lower.nfc().collect::<String>().as_bytes());
        out.spans[index] = [start, out.text.len() as u32];
    }
}

/// Splits text that is `NORMALISED`, leaving its case. Other text is lower-cased on the way, and
/// the result is false if it turns out to need more than that.
fn split<const NORMALISED: bool>(
    settings: &TokeniserSettings,
    text: &str,
    out: &mut Tokens,
) -> bool {
    let words = settings.split == Split::Words;
    let lower = !NORMALISED && !settings.keep_case;
    let mut token = Open { start: out.text.len(), words };
    let mut previous_combining_class = 0;
    for c in text.chars() {
        let about = describe(c);
        if !NORMALISED {
            if !about.stable || (1..previous_combining_class).contains(&about.combining_class) {
                return false;
            }
            previous_combining_class = about.combining_class;
        }
        let c = if lower { about.lower } else { c };
        match about.class {
            Class::Word => push(&mut out.text, c),
            Class::Space => token.close(out),
            Class::Ignored => {}
            Class::Apostrophe if !words || token.ends_in_letter(out) => out.text.push(b'\''),
            _ if !words => push(&mut out.text, c),
            Class::Mark if token.ends_in_letter(out) => push(&mut out.text, c),
            Class::Han => {
                token.close(out);
                push(&mut out.text, c);
                token.close(out);
            }
            Class::Mark | Class::Apostrophe | Class::Other => token.close(out),
        }
    }
    token.close(out);
    true
}

#[inline(always)]
fn push(text: &mut Vec<u8>, c: char) {
    // A copy of fixed length is a single store; one of the character's length is a call.
    let mut bytes = [0; 4];
    let end = text.len() + c.encode_utf8(&mut bytes).len();
    text.extend_from_slice(&bytes);
    text.truncate(end);
}

/// The token being written at the end of the text.
struct Open {
    start: usize,
    words: bool,
}

impl Open {
    fn ends_in_letter(&self, out: &Tokens) -> bool {
        out.text[self.start..].last().is_some_and(|&byte| byte != b'\'')
    }

    #[inline]
    fn close(&mut self, out: &mut Tokens) {
        let mut token = &out.text[self.start..];
        // Repeating the step makes every word of a vocabulary read as itself in a query.
        while let (true, [rest @ .., b'\''] | [rest @ .., b'\'', b's' | b'S']) = (self.words, token)
        {
            token = rest;
        }
        if !token.is_empty() {
            out.spans.push([self.start as u32, (self.start + token.len()) as u32]);
        }
        self.start = out.text.len();
    }
}
