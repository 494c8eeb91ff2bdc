//! Which language's stop words the scorers leave out.

use hashbrown::HashSet;

use crate::Model;
use crate::text::{Language, StopWords};

/// So many of the commonest words show a language. About half of them are stop words.
const COMMONEST: usize = 100;
/// Any list has a few of another language's words by chance.
const LEAST_PERCENT: usize = 10;
const LEAST_WORDS: usize = 3;

impl Model {
    /// The language that it was built with or, without one, that whose stop list has most of its
    /// commonest words. It is English where no list stands out, and by the first rules.
    pub fn language(&self) -> Language {
        let settings = self.tokeniser().settings();
        if settings.has_first_rules() || settings.language.is_some() {
            return settings.language.unwrap_or(Language::ENGLISH);
        }
        let words = self.ids().take(COMMONEST).filter_map(|id| self.word(id).ok());
        // Some lists have the whole alphabet.
        let words: HashSet<_> =
            words.filter(|word| word.len() > 1).map(str::to_lowercase).collect();
        let covered = |language: Language| {
            language
                .stop_list()
                .iter()
                .filter(|&&word| words.contains(word))
                .collect::<HashSet<_>>()
                .len()
        };
        let least = (words.len() * LEAST_PERCENT / 100)
            .max(LEAST_WORDS)
            .max(covered(Language::ENGLISH) + 1);
        let ranked = Language::with_stop_lists().map(|language| (covered(language), language));
        let best =
            ranked.filter(|&(covered, _)| covered >= least).max_by_key(|&(covered, _)| covered);
        best.map_or(Language::ENGLISH, |(_, language)| language)
    }

    /// The stop list of its [`language`](Self::language).
    pub fn stop_words(&self) -> &StopWords {
        self.stop_words.get_or_init(|| self.tokeniser().stop_words(self.language().stop_list()))
    }
}
