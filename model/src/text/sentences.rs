//! A rule-based sentence splitter. Unicode's own rules break at every line end, which is wrong
//! for wrapped text, and after every "Mr.".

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
pub fn sentences(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (sentence, rest) = text.split_at(first_end(text));
        text = rest;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn first_end(text: &str) -> usize {
    let mut from = 0;
    while let Some(found) = text[from..].find(is_terminator) {
        let (before, mark) = text.split_at(from + found);
        let after = mark.trim_start_matches(|c| is_terminator(c) || "\"')]”’»」』）".contains(c));
        from = text.len() - after.len();
        if ends_sentence(before, mark, after) {
            return from;
        }
    }
    text.len()
}

fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '؟' | '۔' | '।' | '॥' | '։' | '።')
}

fn ends_sentence(before: &str, mark: &str, after: &str) -> bool {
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
    let initial = word.chars().count() == 1 && word.starts_with(char::is_alphabetic);
    let abbreviated = mark.starts_with('.') && (initial || ABBREVIATIONS.contains(&word));
    !abbreviated && !after.trim_start().starts_with(char::is_lowercase)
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
