//! English stems, by Snowball, for a trained scorer's terms.

use hashbrown::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::sentiment::Word;

/// Numbers the stems of tokens, and remembers them, since stemming is slow.
#[derive(Debug, Default)]
pub(super) struct Stems {
    by_token: HashMap<String, u32>,
    by_stem: HashMap<String, u32>,
    /// By number: the stem, and the stem marked as negated.
    terms: Vec<[String; 2]>,
}

impl Stems {
    pub fn of(&mut self, words: &[Word]) -> Vec<u32> {
        let number = |word: &Word| {
            *self.by_token.entry_ref(&word.token).or_insert_with(|| {
                let stem = Stemmer::create(Algorithm::English).stem(&word.token);
                *self.by_stem.entry_ref(&*stem).or_insert_with(|| {
                    self.terms.push([stem.to_string(), format!("not {stem}")]);
                    self.terms.len() as u32 - 1
                })
            })
        };
        words.iter().map(number).collect()
    }

    /// A sentence's terms, and whether each is a content word. "Not like" is no form of "like".
    pub fn terms<'a>(
        &'a self,
        words: &'a [Word],
        stems: &'a [u32],
    ) -> impl Iterator<Item = (&'a str, bool)> {
        words.iter().zip(stems).map(|(word, &stem)| {
            (&*self.terms[stem as usize][usize::from(word.negated)], word.is_content)
        })
    }
}
