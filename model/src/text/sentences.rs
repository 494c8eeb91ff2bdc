//! A rule-based sentence splitter. Unicode's own rules break at every line end, which is wrong
//! for wrapped text, and after every "Mr.".

use super::languages::Language;
use super::settings::TokeniserSettings;

/// English abbreviations that usually stand before a capital or a number.
const ABBREVIATIONS: &[&str] = &[
    "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Ft", "Gen", "Gov", "Sen", "Rep", "Rev", "Lt",
    "Col", "Capt", "Sgt", "Maj", "Hon", "No", "Fig", "Vol", "vs", "cf", "pp", "Jan", "Feb", "Aug",
    "Sept", "Oct", "Nov", "Dec",
];

/// The sentences of a paragraph. Together they are the whole of it, white space included.
///
/// ```
/// let found: Vec<_> = lexassoc_model::text::sentences("Dr. J. Lee left. \"Why?\" he asked.")
///     .map(str::trim)
///     .collect();
/// assert_eq!(found, ["Dr. J. Lee left.", "\"Why?\" he asked."]);
/// ```
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    split(text, Style::default())
}

/// What is known of a text beside its marks. The default is what the first rules knew: nothing.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Style {
    language: Option<Language>,
    /// Whether it has no capitals, so that a small letter can start a sentence.
    is_lower_case: bool,
}

impl Style {
    pub fn of(text: &str, settings: &TokeniserSettings) -> Self {
        Self {
            language: settings.language,
            is_lower_case: !settings.has_first_rules() && !text.contains(char::is_uppercase),
        }
    }

    /// Whether a full stop after `word` is part of it.
    fn is_abbreviation(self, word: &str) -> bool {
        const MAX_ORDINAL_DIGITS: usize = 2;
        let is_initial = word.chars().count() == 1 && word.starts_with(char::is_alphabetic);
        let is_ordinal = (1..=MAX_ORDINAL_DIGITS).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_digit());
        let local = self
            .language
            .into_iter()
            .flat_map(|language| language.abbreviations().split_whitespace());
        // In lower case "no" is a word, and no capital shows that a sentence goes on after "etc".
        let is_word = |known: &str| {
            known == word || self.is_lower_case && word != "no" && known.eq_ignore_ascii_case(word)
        };
        is_initial
            || is_ordinal && self.language.is_some_and(Language::has_dotted_ordinals)
            || self.is_lower_case && word == "etc"
            || ABBREVIATIONS.iter().copied().chain(local).any(is_word)
    }
}

pub(super) fn split(mut text: &str, style: Style) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (sentence, rest) = text.split_at(first_end(text, style));
        text = rest;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn first_end(text: &str, style: Style) -> usize {
    let mut from = 0;
    while let Some(found) = text[from..].find(is_terminator) {
        let (before, mark) = text.split_at(from + found);
        let after = mark.trim_start_matches(|c| is_terminator(c) || "\"')]”’»」』）".contains(c));
        from = text.len() - after.len();
        if ends_sentence(before, mark, after, style) {
            return from;
        }
    }
    text.len()
}

fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '؟' | '۔' | '।' | '॥' | '։' | '።')
}

fn ends_sentence(before: &str, mark: &str, after: &str, style: Style) -> bool {
    if !mark.starts_with(['.', '!', '?', '…']) {
        return true;
    }
    if !after.starts_with(char::is_whitespace) {
        return false;
    }
    // Tokenised text sets the mark apart, and may have no capitals.
    if before.ends_with(char::is_whitespace) {
        return true;
    }
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    let is_abbreviated = mark.starts_with('.') && style.is_abbreviation(word);
    !is_abbreviated && (style.is_lower_case || !after.trim_start().starts_with(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits_where_a_reader_would() {
        for expected in [
            "It cost 3.5 dollars in the U.S. Army.| Really?!| Yes.",
            "he left .| she stayed .",
            "A wrapped\nsentence (ends here.)|\nAnother, etc. and so on",
            "你好。|再见！",
            "यह वाक्य है।| दूसरा",
        ] {
            let text = expected.replace('|', "");
            assert_eq!(super::sentences(&text).collect::<Vec<_>>().join("|"), expected);
        }
    }
}
