//! The definition of a token, for any script. `docs/words.md` states it for users.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use unicode_normalization::UnicodeNormalization;

use super::characters::{Class, Trait, describe};
use super::elision;
use super::settings::{Split, TokeniserSettings};
use super::tokens::Tokens;

/// Appends the tokens of `text`.
pub(super) fn tokenise(settings: &TokeniserSettings, text: &str, out: &mut Tokens) {
    let text = normalised(text, settings.split);
    if settings.split == Split::Whitespace {
        return text
            .split(|c| describe(c).class == Class::Space)
            .for_each(|word| push_cased(settings, word, out));
    }
    let mut rest = &*text;
    while let Some(first) = rest.chars().next() {
        let about = describe(first);
        let is_tag = || {
            settings.social
                && matches!(first, '#' | '@')
                && rest[1..].starts_with(char::is_alphanumeric)
        };
        let length = match (about.special, about.class) {
            (Trait::Unspaced, _) => push_segmented(rest, out),
            (Trait::Emoji, _) if settings.social => push_emoji(rest, out),
            (Trait::None, Class::Word) => push_word(settings, rest, out),
            _ if is_tag() => {
                let length = rest[1..]
                    .find(|c| c != '_' && !is_letter(c))
                    .map_or(rest.len(), |length| 1 + length);
                push_cased(settings, &rest[..length], out);
                length
            }
            _ => first.len_utf8(),
        };
        rest = &rest[length..];
    }
}

/// Whether `text` is all of scripts without spaces.
pub(super) fn is_unspaced(text: &str) -> bool {
    !text.is_ascii() && text.chars().all(|c| describe(c).special == Trait::Unspaced)
}

/// In NFKC, with straight apostrophes, and without invisible or optional characters.
pub(super) fn normalised(text: &str, split: Split) -> Cow<'_, str> {
    let parts_words = |c| {
        split == Split::Words && (describe(c).special == Trait::Parting || matches!(c, '™' | '℠'))
    };
    let mut previous_combining_class = 0;
    let (mut is_normal, mut is_plain) = (true, true);
    for c in text.chars() {
        let about = describe(c);
        let is_in_order = !(1..previous_combining_class).contains(&about.combining_class);
        previous_combining_class = about.combining_class;
        is_normal &=
            about.stable && is_in_order || about.special == Trait::Parting && split == Split::Words;
        is_plain &=
            about.special != Trait::Optional && (about.class != Class::Apostrophe || c == '\'');
    }
    let plain = |c| match describe(c) {
        about if about.special == Trait::Optional => None,
        about => Some(if about.class == Class::Apostrophe { '\'' } else { c }),
    };
    match (is_normal, is_plain) {
        (true, true) => text.into(),
        (true, false) => text.chars().filter_map(plain).collect(),
        (false, _) => {
            // NFKC would glue the letters of a trademark sign to the name before it.
            let visible = text.chars().filter(|&c| describe(c).class != Class::Ignored).map(|c| {
                if parts_words(c) {
                    ' '
                } else if c == '´' {
                    '\''
                } else {
                    c
                }
            });
            // Thai's and Lao's AM would be split in two, and found in no dictionary.
            visible
                .nfkc()
                .filter_map(plain)
                .nfc()
                .collect::<String>()
                .replace("\u{E4D}\u{E32}", "\u{E33}")
                .replace("\u{ECD}\u{EB2}", "\u{EB3}")
                .into()
        }
    }
}

fn is_letter(c: char) -> bool {
    matches!(describe(c).class, Class::Word | Class::Han | Class::Mark)
}

fn is_hebrew(c: char) -> bool {
    matches!(c, 'א'..='ת')
}

/// Whether a `mark` between these two letters or digits is inside a word.
fn joins(before: char, mark: char, after: char) -> bool {
    match mark {
        '\'' | '_' => true,
        '.' | ',' | '٫' | '٬' => before.is_numeric() && after.is_numeric(),
        '·' => before.eq_ignore_ascii_case(&'l') && after.eq_ignore_ascii_case(&'l'),
        '"' | '״' => is_hebrew(before) && is_hebrew(after),
        _ => false,
    }
}

/// Appends the word that `text` starts with, and returns its length.
fn push_word(settings: &TokeniserSettings, text: &str, out: &mut Tokens) -> usize {
    let is_spaced = |c| describe(c).special != Trait::Unspaced;
    let (mut before, mut length) = (' ', 0);
    for c in text.chars() {
        let after = || {
            text[length + c.len_utf8()..]
                .chars()
                .next()
                .filter(|&next| describe(next).class == Class::Word && is_spaced(next))
        };
        let is_inside = is_letter(c) && is_spaced(c)
            || c == '׳' && is_hebrew(before)
            || after().is_some_and(|after| joins(before, c, after));
        if !is_inside {
            break;
        }
        (before, length) = (c, length + c.len_utf8());
    }
    let mut word = &text[..length];
    if word.chars().all(|c| is_hebrew(c) || "'\"׳״".contains(c)) {
        // Keyboards lack geresh and gershayim.
        push_cased(settings, &word.replace('\'', "׳").replace('"', "״"), out);
        return length;
    }
    if settings.is_turkic() {
        word = word.split('\'').next().unwrap_or(word);
    }
    // Repeating these steps makes every word of a vocabulary read as itself in a query.
    loop {
        while let Some(owner) = word.strip_suffix("'s").or(word.strip_suffix("'S")) {
            word = owner;
        }
        let Some((first, second)) = elision::split(word) else { break };
        push_cased(settings, first, out);
        word = second;
    }
    push_cased(settings, word, out);
    length
}

/// Appends the words of the unspaced text that `text` starts with, and returns its length.
fn push_segmented(text: &str, out: &mut Tokens) -> usize {
    static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    /// The segmenter's time grows with the square of a run, so one without any punctuation is cut.
    const MAX_RUN_BYTES: usize = 3 << 10;
    let text = &text[..text.floor_char_boundary(MAX_RUN_BYTES)];
    let run = &text[..text.find(|c| describe(c).special != Trait::Unspaced).unwrap_or(text.len())];
    let mut start = 0;
    for end in SEGMENTER.segment_str(run) {
        out.push(&run[std::mem::replace(&mut start, end)..end]);
    }
    run.len()
}

/// Appends the emoji that `text` starts with, and returns its length. A flag is two letters.
fn push_emoji(text: &str, out: &mut Tokens) -> usize {
    let is_flag_letter = |c: char| matches!(c, '🇦'..='🇿');
    let is_flag = text.chars().take(2).filter(|&c| is_flag_letter(c)).count() == 2;
    let length = text.chars().take(1 + usize::from(is_flag)).map(char::len_utf8).sum();
    out.push(&text[..length]);
    length
}

/// Appends one token, in lower case unless capitals are kept. Each is lower-cased alone, so that a
/// final sigma does not depend on what follows.
fn push_cased(settings: &TokeniserSettings, word: &str, out: &mut Tokens) {
    let is_lower = |c| describe(c).lower == c && c != '\u{307}';
    if settings.keep_case || word.chars().all(is_lower) {
        return out.push(word);
    }
    let lower = word.to_lowercase();
    // The small form of İ is an i with one dot too many.
    out.push(&if lower.is_ascii() {
        lower
    } else {
        lower.replace("i\u{307}", "i").nfc().collect()
    });
}
