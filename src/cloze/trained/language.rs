//! A trigram model of real endings, with absolute discounting.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::cloze::sentiment::Word;

const DISCOUNT: f64 = 0.8;
/// The probability of a word that no ending has.
const UNSEEN: f64 = 1.0 / 30_000.0;
/// The ids of the edge of a sentence, of a word that no ending has, and of no word at all.
const EDGE: u32 = 0;
const UNKNOWN: u32 = u32::MAX - 1;
const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(super) struct Language {
    words: HashMap<String, u32>,
    /// N-grams of one to three words, with [`NONE`] in front of the shorter ones.
    counts: HashMap<[u32; 3], u32>,
    /// By all but an n-gram's last word: how often a word follows, and how many different ones do.
    histories: HashMap<[u32; 2], [u32; 2]>,
}

/// The trigrams, from which the rest follows.
#[derive(Serialize, Deserialize)]
struct Stored {
    words: BTreeMap<String, u32>,
    trigrams: Vec<([u32; 3], u32)>,
}

fn shortened([a, b, c]: [u32; 3]) -> [[u32; 3]; 3] {
    [[NONE, NONE, c], [NONE, b, c], [a, b, c]]
}

fn trigrams(ids: impl Iterator<Item = u32>) -> impl Iterator<Item = [u32; 3]> {
    ids.chain([EDGE]).scan([EDGE; 3], |gram, id| {
        *gram = [gram[1], gram[2], id];
        Some(*gram)
    })
}

impl Language {
    pub fn count<'a>(sentences: impl Iterator<Item = &'a [Word]>) -> Self {
        let mut stored = Stored { words: BTreeMap::new(), trigrams: Vec::new() };
        for sentence in sentences {
            let ids = sentence.iter().map(|word| {
                let next = stored.words.len() as u32 + 1;
                *stored.words.entry(word.token.clone()).or_insert(next)
            });
            stored.trigrams.extend(trigrams(ids).map(|gram| (gram, 1)));
        }
        stored.into()
    }

    /// The log probability of a sentence under the models of one, two and three words.
    pub fn log_probabilities(&self, sentence: &[Word]) -> [f64; 3] {
        let mut sums = [0.0; 3];
        for trigram in trigrams(
            sentence.iter().map(|word| self.words.get(&word.token).copied().unwrap_or(UNKNOWN)),
        ) {
            let mut probability = UNSEEN;
            for (sum, gram) in sums.iter_mut().zip(shortened(trigram)) {
                if let Some([total, kinds]) =
                    self.histories.get(&[gram[0], gram[1]]).map(|history| history.map(f64::from))
                {
                    let count =
                        self.counts.get(&gram).map_or(0.0, |&count| f64::from(count) - DISCOUNT);
                    probability = (count + DISCOUNT * kinds * probability) / total;
                }
                *sum += probability.ln();
            }
        }
        sums
    }
}

impl From<Stored> for Language {
    fn from(stored: Stored) -> Self {
        let (mut counts, mut histories) = (
            HashMap::<_, u32>::with_capacity(2 * stored.trigrams.len()),
            HashMap::<_, [u32; 2]>::new(),
        );
        for (trigram, times) in stored.trigrams {
            for gram in shortened(trigram) {
                let (count, [total, kinds]) = (
                    counts.entry(gram).or_default(),
                    histories.entry([gram[0], gram[1]]).or_default(),
                );
                *kinds += u32::from(*count == 0);
                (*count, *total) = (count.saturating_add(times), total.saturating_add(times));
            }
        }
        Self { words: stored.words.into_iter().collect(), counts, histories }
    }
}

impl From<Language> for Stored {
    fn from(language: Language) -> Self {
        let mut trigrams: Vec<_> =
            language.counts.into_iter().filter(|(gram, _)| gram[0] != NONE).collect();
        trigrams.sort_unstable();
        Self { words: language.words.into_iter().collect(), trigrams }
    }
}
