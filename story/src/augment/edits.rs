//! The faults that story generators make, put into a story by editing it.

use fastrand::Rng;
use lexassoc::model::text::{Split, StopWords};
use moult::PartOfSpeech::{self, Adjective, Noun, Verb};

use super::Fault;
use crate::stories::Story;

const AUXILIARIES: [&str; 8] = ["was", "were", "is", "are", "could", "would", "should", "did"];

/// A word's likeliest part of speech, and whether it is inflected.
type Class = (PartOfSpeech, bool);

pub(super) struct Editor<'a> {
    stories: &'a [Story],
    pub stop_words: StopWords,
}

impl<'a> Editor<'a> {
    pub fn new(stories: &'a [Story]) -> Self {
        Self { stories, stop_words: StopWords::english(Split::Words) }
    }

    /// The story has at least two sentences. It comes back unchanged if the fault does not take.
    pub fn spoil(&self, story: &Story, fault: Fault, random: &mut Rng) -> Vec<String> {
        let mut sentences = story.sentences.clone();
        // Generators are usually given the first sentence, so it stays.
        let mut places: Vec<_> = (1..sentences.len()).collect();
        random.shuffle(&mut places);
        let at = places[0];
        match fault {
            Fault::Repeated if random.bool() => {
                sentences[at] = sentences[random.usize(..at)].clone()
            }
            Fault::Repeated => sentences[at] = repeat_phrase(&sentences[at], random),
            Fault::Reordered => random.shuffle(&mut sentences[usize::from(places.len() > 2)..]),
            Fault::Negated => {
                let negated = places.iter().find_map(|&at| Some((at, negate(&sentences[at])?)));
                negated.into_iter().for_each(|(at, sentence)| sentences[at] = sentence);
            }
            Fault::Substituted if random.bool() => {
                sentences[at] = self.any_sentence(at, random).into()
            }
            Fault::Substituted => {
                for &at in places.iter().take(2) {
                    let donor = |random: &mut Rng| self.any_sentence(random.usize(..5), random);
                    sentences[at] = self.replace_word(&sentences[at], random, donor);
                }
            }
            Fault::Swapped | Fault::Hard | Fault::Generated => {}
        }
        sentences
    }

    /// The sentence at about this place in a random story.
    fn any_sentence(&self, at: usize, random: &mut Rng) -> &'a str {
        let sentences = &self.stories[random.usize(..self.stories.len())].sentences;
        &sentences[at.min(sentences.len() - 1)]
    }

    /// The content words of a sentence that have a class, each with its offset.
    fn content<'s>(&self, sentence: &'s str) -> Vec<(usize, &'s str, Class)> {
        let mut offset = 0;
        let classified = sentence.split(' ').filter_map(|spaced| {
            let (start, word) =
                (offset, spaced.trim_end_matches(|c: char| c.is_ascii_punctuation()));
            offset += spaced.len() + 1;
            let is_content =
                word.chars().all(char::is_lowercase) && !self.stop_words.contains(word);
            let is_past = word.ends_with("ed") || moult::lemmas_for(word, Noun).is_empty();
            let order = if is_past { [Adjective, Verb, Noun] } else { [Noun, Adjective, Verb] };
            let lemma = order.into_iter().find_map(|pos| moult::lemmas_for(word, pos).first())?;
            is_content.then_some((start, word, (lemma.pos, lemma.text != word)))
        });
        classified.collect()
    }

    /// Puts a word of the same class, from a sentence that `donor` gives, in the place of one.
    pub fn replace_word<'d>(
        &self,
        sentence: &str,
        random: &mut Rng,
        donor: impl Fn(&mut Rng) -> &'d str,
    ) -> String {
        let replaced = random.choice(self.content(sentence)).and_then(|(start, word, class)| {
            let (_, other, _) = (0..50).find_map(|_| {
                let found = self.content(donor(random));
                random.choice(found).filter(|other| other.2 == class)
            })?;
            Some([&sentence[..start], other, &sentence[start + word.len()..]].concat())
        });
        replaced.unwrap_or(sentence.into())
    }
}

/// Says the last one to four words again, after "and".
fn repeat_phrase(sentence: &str, random: &mut Rng) -> String {
    let body = sentence.trim_end_matches(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = body.split(' ').collect();
    let phrase = words[words.len().saturating_sub(random.usize(1..=4)).max(1)..].join(" ");
    if phrase.is_empty() {
        sentence.into()
    } else {
        format!("{body} and {phrase}{}", &sentence[body.len()..])
    }
}

/// Takes the negation out of a sentence, or else puts one on its first verb in the past.
fn negate(sentence: &str) -> Option<String> {
    for (negative, positive) in
        [(" not ", " "), (" never ", " "), ("can't", "can"), ("won't", "will"), ("n't ", " ")]
    {
        if let Some((before, after)) = sentence.split_once(negative) {
            // "did like" would give the edit away.
            if !before.ends_with(" did") && !before.ends_with(" do") {
                return Some([before, positive, after].concat());
            }
            return None;
        }
    }
    let mut words: Vec<_> = sentence.split(' ').map(String::from).collect();
    let verb = words.iter_mut().skip(1).find(|word| {
        let is_inflected = moult::lemmatize(word, Verb) != **word && !word.ends_with("ing");
        AUXILIARIES.contains(&&***word)
            || is_inflected && !word.ends_with('s') && word.chars().all(char::is_lowercase)
    })?;
    *verb = match AUXILIARIES.contains(&&**verb) {
        true => format!("{verb} not"),
        false => format!("didn't {}", moult::lemmatize(verb, Verb)),
    };
    Some(words.join(" "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn negates_both_ways() {
        for (sentence, expected) in [
            ("Ann bought a kite.", Some("Ann didn't buy a kite.")),
            ("The dogs were glad.", Some("The dogs were not glad.")),
            ("She wasn't sure.", Some("She was sure.")),
            ("He could not swim.", Some("He could swim.")),
            ("He didn't swim.", None),
            ("What a day!", None),
        ] {
            assert_eq!(super::negate(sentence).as_deref(), expected);
        }
    }
}
