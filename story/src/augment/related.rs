//! Sentences from other stories on the same topic, told of the same person. A story generator keeps
//! to its topic and its cast, so a sentence that changed either would be too easy to find.

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};
use lexassoc::model::text::StopWords;

use crate::stories::Story;

/// The sentences among which the closest is chosen.
const CANDIDATES: usize = 40;
/// The pronouns of each kind of main character.
const PERSONS: [&[&str]; 4] =
    [&["i", "my", "me", "we", "our"], &["he", "his", "him"], &["she", "her"], &["they", "their"]];

/// Whom a story is about.
#[derive(Debug, Clone, Copy)]
struct Cast<'a> {
    /// Its first name.
    name: Option<&'a str>,
    /// The index in [`PERSONS`] of its first pronoun.
    person: Option<usize>,
}

/// A sentence, as the index of its story and its index there.
type Place = (usize, usize);

pub(super) struct RelatedSentences<'a> {
    stories: &'a [Story],
    stop_words: &'a StopWords,
    casts: Vec<Cast<'a>>,
    /// The sentences that have a content word, in stories of one person. Openings are left out.
    places: HashMap<(&'a str, Option<usize>), Vec<Place>>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn all_words(story: &Story) -> impl Iterator<Item = &str> {
    story.sentences.iter().flat_map(|sentence| words(sentence))
}

impl<'a> RelatedSentences<'a> {
    pub fn new(stories: &'a [Story], stop_words: &'a StopWords) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        stories.iter().flat_map(all_words).for_each(|word| *counts.entry(word).or_default() += 1);
        // A name is a word that these stories write with a capital more often than without.
        let is_name = |word: &&str| {
            let lower = word.to_lowercase();
            !stop_words.contains(&lower) && counts.get(*word) > counts.get(&*lower)
        };
        let person = |word: &str| {
            PERSONS
                .iter()
                .position(|forms| forms.iter().any(|form| form.eq_ignore_ascii_case(word)))
        };
        let cast = |story| Cast {
            name: all_words(story).find(is_name),
            person: all_words(story).find_map(person),
        };
        let casts = stories.iter().map(cast).collect();
        let mut related = Self { stories, stop_words, casts, places: HashMap::new() };
        for (index, story) in stories.iter().enumerate() {
            for (at, sentence) in story.sentences.iter().enumerate().skip(1) {
                for word in related.content(sentence) {
                    let key = (word, related.casts[index].person);
                    related.places.entry(key).or_default().push((index, at));
                }
            }
        }
        related
    }

    fn content<'s>(&self, sentence: &'s str) -> impl Iterator<Item = &'s str> + use<'a, 's> {
        let stop_words = self.stop_words;
        words(sentence)
            .filter(move |word| word.starts_with(char::is_lowercase) && !stop_words.contains(word))
    }

    /// A sentence that shares a word with `cue`, and as much as can be found with the whole of
    /// story number `index`.
    pub fn near(&self, index: usize, cue: &str, random: &mut Rng) -> Option<String> {
        let (story, cast) = (&self.stories[index], self.casts[index]);
        let topic: HashSet<_> = story.sentences.iter().flat_map(|s| self.content(s)).collect();
        let places = |word| self.places.get(&(word, cast.person));
        let lists: Vec<_> = self.content(cue).filter_map(places).collect();
        let sentence = |(other, at): Place| &self.stories[other].sentences[at];
        // Rare words say most of a topic.
        let closeness = |place: Place| -> f64 {
            let shared = self.content(sentence(place)).filter(|word| topic.contains(word));
            let rarity =
                |list: &Vec<Place>| (self.stories.len() as f64 / list.len() as f64).ln_1p();
            shared.filter_map(places).map(rarity).sum()
        };
        let drawn = (0..CANDIDATES).filter_map(|_| {
            let list = *random.choice(&lists)?;
            random.choice(list).copied()
        });
        let closest = drawn
            .filter(|&(other, _)| other != index)
            .max_by(|&a, &b| closeness(a).total_cmp(&closeness(b)))?;
        Some(match (self.casts[closest.0].name, cast.name) {
            (Some(theirs), Some(ours)) => renamed(sentence(closest), theirs, ours),
            _ => sentence(closest).clone(),
        })
    }
}

fn renamed(sentence: &str, from: &str, to: &str) -> String {
    let is_between = |c: char| !c.is_alphabetic();
    let rename = |piece: &str| match piece.trim_end_matches(is_between) == from {
        true => piece.replacen(from, to, 1),
        false => piece.into(),
    };
    sentence.split_inclusive(is_between).map(rename).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn renames_whole_words() {
        assert_eq!(super::renamed("Al's pal Alan saw Al.", "Al", "Bo"), "Bo's pal Alan saw Bo.");
    }
}
