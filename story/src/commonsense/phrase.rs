//! From a sentence to a phrase like ConceptNet's heads: a bare verb and its object, as in "eat
//! breakfast". Those have no subject, so the sentence's is dropped.

use lexassoc::model::text::{Split, StopWords};
use moult::PartOfSpeech::{Noun, Verb};

const MAX_WORDS: usize = 4;
/// Longer ones are no English, and could fill the model's window.
const MAX_WORD_BYTES: usize = 24;
/// What only leads up to the verb that matters, in "decided to buy".
const LEADING: [&str; 8] = ["decide", "want", "try", "begin", "start", "need", "able", "plan"];

#[derive(Debug)]
pub struct Phrases(StopWords);

impl Default for Phrases {
    fn default() -> Self {
        Self(StopWords::english(Split::Words))
    }
}

impl Phrases {
    /// Empty if the sentence has no content words.
    pub fn of(&self, sentence: &str) -> String {
        let sentence = sentence.replace('’', "'");
        let words: Vec<_> = sentence
            .split(|c: char| !c.is_alphanumeric() && c != '\'')
            .map(|word| word.trim_matches('\''))
            .filter(|word| !word.is_empty() && word.len() <= MAX_WORD_BYTES)
            .collect();
        // Stories are told in the past, so the first inflected verb ends the subject.
        let is_verb = |word: &&str| {
            let inflected = moult::lemmatize(word, Verb) != *word && !word.ends_with("ing");
            let could_be_plural = word.ends_with('s') && !self.0.contains(word);
            word.starts_with(char::is_lowercase)
                && (inflected && !could_be_plural || is_negator(word))
        };
        // After an article it is an adjective, as in "the tired doctors".
        let follows_article = |at: usize| {
            at > 0 && ["a", "an", "the"].iter().any(|word| word.eq_ignore_ascii_case(words[at - 1]))
        };
        let verb = (0..words.len()).find(|&at| is_verb(&words[at]) && !follows_article(at));
        let mut phrase = Vec::new();
        for (at, &word) in words.iter().enumerate().skip(verb.unwrap_or(0)) {
            let is_name = word.starts_with(char::is_uppercase) && (at > 0 || words.len() > 1);
            let lower = word.to_lowercase();
            let bare = lower.trim_end_matches("'s");
            let first = phrase.iter().all(|word| word == "not");
            let lemma = moult::lemmatize(bare, if first { Verb } else { Noun }).into_owned();
            if is_negator(word) {
                phrase.push("not".into());
            } else if ["but", "because", "when", "so", "and"].contains(&word) && phrase.len() > 1 {
                break;
            } else if LEADING.contains(&&*lemma) && words.get(at + 1) == Some(&"to") {
                continue;
            } else if !is_name && !self.0.contains(bare) {
                phrase.push(lemma);
            }
        }
        phrase.truncate(MAX_WORDS);
        phrase.join(" ")
    }
}

fn is_negator(word: &str) -> bool {
    ["not", "never", "cannot"].contains(&word) || word.ends_with("n't")
}

#[cfg(test)]
mod tests {
    #[test]
    fn cuts_the_verb_and_its_object() {
        for (sentence, phrase) in [
            ("The tired doctors ate their breakfast.", "eat breakfast"),
            ("One day, Ann decided to buy two kites.", "buy two kite"),
            ("Bo didn’t like the soup, but he was polite.", "not like soup"),
            ("She was hungry.", "hungry"),
            ("go swimming", "go swimming"),
            ("It was.", ""),
        ] {
            assert_eq!(super::Phrases::default().of(sentence), phrase);
        }
    }
}
