//! From labelled endings to weights. Everything that is learnt, down to which n-grams exist and how
//! features are scaled, comes from the stories given, so a held-out story can leak into nothing.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::features::{Ending, key};
use super::kinds::{Kind, Name};
use super::linear::{self, Example};
use super::stored::rounded;

/// The endings that must have a word n-gram, and a character n-gram, for it to count.
const MIN_ENDINGS: [u32; 2] = [2, 3];
/// The spread of each named feature. Each list of n-grams has a length of 1.
const SPREAD: f64 = 0.3;

/// A linear score of an ending.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Weights {
    pub features: Vec<(String, f64)>,
    /// For each n-gram: its weight, and its inverse document frequency.
    word_ngrams: BTreeMap<String, [f64; 2]>,
    character_ngrams: BTreeMap<String, [f64; 2]>,
    #[serde(skip)]
    by_key: OnceLock<[HashMap<u64, [f64; 2]>; 2]>,
}

impl Weights {
    /// What each feature, and each kind of n-gram, adds to an ending's score.
    pub fn terms<'a>(&'a self, ending: &'a Ending) -> impl Iterator<Item = (&'a str, f64)> {
        let by_key = self.by_key.get_or_init(|| {
            [&self.word_ngrams, &self.character_ngrams]
                .map(|table| table.iter().map(|(gram, &entry)| (key(gram), entry)).collect())
        });
        let named = self
            .features
            .iter()
            .zip(&ending.values)
            .map(|((name, weight), value)| (&**name, weight * value));
        named.chain(["word n-grams", "character n-grams"].into_iter().enumerate().map(
            |(list, name)| {
                let found = ending.ngrams(list).filter_map(|(key, _)| by_key[list].get(&key));
                let (sum, squares) = found.fold((0.0, 0.0), |(sum, squares), [weight, idf]| {
                    (sum + weight * idf, squares + idf * idf)
                });
                (name, if squares > 0.0 { sum / f64::sqrt(squares) } else { 0.0 })
            },
        ))
    }

    pub fn score(&self, ending: &Ending) -> f64 {
        self.terms(ending).map(|term| term.1).sum()
    }
}

/// Labelled stories with their n-grams numbered.
pub(super) struct Dataset<'a> {
    names: Vec<Name>,
    /// Each story's right ending, then its wrong one.
    endings: &'a [[Ending; 2]],
    ngram_ids: Vec<[[Vec<u32>; 2]; 2]>,
    /// By number: which list it is of, and its text.
    ngrams: Vec<(usize, &'a str)>,
}

/// Which features a fit may use.
pub(super) type Allowed = fn(Kind) -> bool;

/// How features become an [`Example`], as learnt from some stories. A factor of 0 leaves one out.
pub(super) struct Encoding {
    scales: Vec<f64>,
    idfs: Vec<f64>,
}

impl<'a> Dataset<'a> {
    pub fn new(names: Vec<Name>, endings: &'a [[Ending; 2]]) -> Self {
        let (mut numbers, mut ngrams) = (HashMap::new(), Vec::new());
        let mut number = |gram| {
            *numbers.entry(gram).or_insert_with(|| {
                ngrams.push(gram);
                ngrams.len() as u32 - 1
            })
        };
        let mut ids = |ending: &'a Ending| {
            [0, 1].map(|list| ending.ngrams(list).map(|(_, gram)| number((list, gram))).collect())
        };
        let ngram_ids = endings.iter().map(|pair| pair.each_ref().map(&mut ids)).collect();
        Self { names, endings, ngram_ids, ngrams }
    }

    fn features(&self) -> usize {
        self.names.len() + self.ngrams.len()
    }

    pub fn encoding(&self, stories: &[usize], allowed: Allowed) -> Encoding {
        let scale = |(feature, &(_, kind)): (usize, &Name)| {
            let gaps = stories
                .iter()
                .map(|&story| self.endings[story].each_ref().map(|ending| ending.values[feature]));
            let spread = crate::stats::mean(gaps.map(|[right, wrong]| (right - wrong).powi(2)))
                .unwrap_or(0.0)
                .sqrt();
            if allowed(kind) && spread > 1e-12 { SPREAD / spread } else { 0.0 }
        };
        let mut counts = vec![0; self.ngrams.len()];
        stories
            .iter()
            .flat_map(|&story| self.ngram_ids[story].as_flattened())
            .flatten()
            .for_each(|&id| counts[id as usize] += 1);
        let idf = |(count, &(list, _)): (u32, &(usize, &str))| match allowed(Kind::Style)
            && count >= MIN_ENDINGS[list]
        {
            true => ((1 + 2 * stories.len()) as f64 / f64::from(1 + count)).ln() + 1.0,
            false => 0.0,
        };
        Encoding {
            scales: self.names.iter().enumerate().map(scale).collect(),
            idfs: counts.into_iter().zip(&self.ngrams).map(idf).collect(),
        }
    }

    /// For each story, the right ending's features less the wrong one's.
    pub fn examples(&self, stories: &[usize], encoding: &Encoding) -> Vec<Example> {
        let example = |&story: &usize| {
            let [right, wrong] = &self.endings[story];
            let gaps = right
                .values
                .iter()
                .zip(&wrong.values)
                .zip(&encoding.scales)
                .map(|((a, b), scale)| (a - b) * scale);
            let mut cells: Example = (0..).zip(gaps).collect();
            for (lists, sign) in self.ngram_ids[story].iter().zip([1.0, -1.0]) {
                for ids in lists {
                    let idfs = || {
                        ids.iter()
                            .map(|&id| (id, encoding.idfs[id as usize]))
                            .filter(|cell| cell.1 > 0.0)
                    };
                    let length = idfs().map(|(_, idf)| idf * idf).sum::<f64>().sqrt();
                    cells.extend(
                        idfs().map(|(id, idf)| (self.names.len() as u32 + id, sign * idf / length)),
                    );
                }
            }
            cells.sort_unstable_by_key(|cell| cell.0);
            cells
                .chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0, same.iter().map(|cell| cell.1).sum()))
                .collect()
        };
        stories.iter().map(example).collect()
    }

    pub fn fit(&self, examples: &[Example], cost: f64) -> Vec<f64> {
        linear::logistic(examples, self.features(), cost)
    }

    /// Fitted weights, by name and in the features' own units.
    pub fn named(&self, fitted: &[f64], encoding: &Encoding) -> Weights {
        let (named, of_ngrams) = fitted.split_at(self.names.len());
        let features = self
            .names
            .iter()
            .zip(named)
            .zip(&encoding.scales)
            .map(|((name, w), scale)| (name.0.into(), rounded(w * scale)));
        let [word_ngrams, character_ngrams] = [0, 1].map(|wanted| {
            let all = self.ngrams.iter().zip(of_ngrams).zip(&encoding.idfs);
            let kept = all.filter(|&((&(list, _), _), &idf)| list == wanted && idf > 0.0);
            kept.map(|((&(_, gram), &weight), &idf)| (gram.into(), [weight, idf].map(rounded)))
                .collect()
        });
        Weights {
            features: features.collect(),
            word_ngrams,
            character_ngrams,
            by_key: OnceLock::new(),
        }
    }
}
