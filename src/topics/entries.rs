//! A topic's words, from one line or cell, with or without their weights.

use super::literal::Literal;

/// One topic of a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topic {
    /// Its number or name, if the file gives one.
    pub id: Option<String>,
    /// Its entries, in order of rank.
    pub words: Vec<String>,
    /// Its row as it was typed, if it is a row of a table with a header.
    pub row: Vec<String>,
}

impl Topic {
    pub(super) fn new(id: Option<&str>, mut words: Vec<String>) -> Self {
        // BERTopic fills a short topic up with empty words.
        words.retain(|word| !word.is_empty());
        Self { id: id.map(|id| id.trim().into()), words, row: Vec::new() }
    }

    /// A list of words or of weighted words, perhaps in a pair with its number or its score.
    pub(super) fn of_literal(id: Option<&str>, value: &Literal) -> Option<Self> {
        use Literal::{List, Number, Text};
        match value {
            List(pair) => match &pair[..] {
                // gensim's `show_topics`, and then its `top_topics`.
                [Number(id, _), words @ (List(_) | Text(_))] => Self::of_literal(Some(id), words),
                [words @ List(_), Number(..)] => Self::of_literal(id, words),
                _ => words_of_literal(value).map(|words| Self::new(id, words)),
            },
            _ => words_of_literal(value).map(|words| Self::new(id, words)),
        }
    }
}

fn words_of_literal(value: &Literal) -> Option<Vec<String>> {
    match value {
        Literal::Text(text) => Some(words(text)),
        Literal::List(items) => items.iter().map(word_of_literal).collect(),
        Literal::Map(weights) => {
            let weighted = weights.iter().map(|(word, weight)| match weight {
                Literal::Number(_, weight) => Some((word.clone(), *weight)),
                _ => None,
            });
            weighted.collect::<Option<_>>().map(heaviest_first)
        }
        _ => None,
    }
}

fn word_of_literal(item: &Literal) -> Option<String> {
    use Literal::{List, Number, Text};
    match item {
        Text(word) => Some(word.clone()),
        List(pair) => match &pair[..] {
            [Text(word), Number(..)] | [Number(..), Text(word)] => Some(word.clone()),
            // Weights are often saved as text, because NumPy's are no JSON.
            [Text(word), Text(weight)] if is_weight(weight) => Some(word.clone()),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn heaviest_first(mut weighted: Vec<(String, f64)>) -> Vec<String> {
    weighted.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    weighted.into_iter().map(|(word, _)| word).collect()
}

/// Whether this is a number with a fraction. A whole number may be a word.
pub(super) fn is_weight(text: &str) -> bool {
    text.contains(['.', 'e']) && text.trim().parse().is_ok_and(f64::is_finite)
}

/// One entry without its weight: `cat`, `('cat', 0.3)`, `0.3*"cat"`, `cat (0.3)` or `cat: 0.3`.
pub(super) fn word(entry: &str) -> String {
    let entry = entry.trim();
    if let Some(word) = Literal::parse(entry).as_ref().and_then(word_of_literal) {
        return word;
    }
    let after = entry.split_once('*').filter(|(weight, _)| is_weight(weight)).map(|(_, word)| word);
    let before = entry.trim_end_matches(')').rsplit_once(['(', ':', ' ', '\t']);
    let before = before.filter(|(_, weight)| is_weight(weight));
    let word = after.or(before.map(|(word, _)| word.trim_end_matches([':', ' ']))).unwrap_or(entry);
    word.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or(word).into()
}

/// The entries of a text: a list, gensim's sum of weighted words, or entries between the first of
/// tabs, semicolons, bars, commas and spaces that it has.
pub(super) fn words(text: &str) -> Vec<String> {
    if let Some(words) = Literal::parse(text).as_ref().and_then(words_of_literal) {
        return words;
    }
    let is_sum = text.split_once('*').is_some_and(|(weight, _)| is_weight(weight));
    let separators = [" + "].into_iter().filter(|_| is_sum).chain(["\t", ";", "|", ","]);
    let filled = |separator| text.split(separator).filter(|entry: &&str| !entry.trim().is_empty());
    match { separators }.find(|&separator| filled(separator).count() > 1) {
        Some(separator) => filled(separator).map(word).collect(),
        None => {
            text.trim_matches([',', ';', '"', '\t', ' ']).split_whitespace().map(word).collect()
        }
    }
}
