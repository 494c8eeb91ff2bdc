//! The definitions, written as plainly as can be.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lexassoc::Model;
use lexassoc::model::format::manifest::Thresholds;
use lexassoc::model::format::pnpmi::dequantise;

pub struct Naive<'a> {
    pub paragraphs: u64,
    pub words: BTreeMap<&'a str, u64>,
    pub pairs: HashMap<[&'a str; 2], u64>,
    pub thresholds: Thresholds,
}

impl<'a> Naive<'a> {
    pub fn count(paragraphs: &'a [String], thresholds: Thresholds) -> Self {
        let mut naive = Self {
            paragraphs: paragraphs.len() as u64,
            words: BTreeMap::new(),
            pairs: HashMap::new(),
            thresholds,
        };
        for paragraph in paragraphs {
            let words: BTreeSet<_> = paragraph.split(' ').collect();
            for &a in &words {
                *naive.words.entry(a).or_default() += 1;
                words.range(..a).for_each(|&b| *naive.pairs.entry([a, b]).or_default() += 1);
            }
        }
        naive
    }

    pub fn both(&self, a: &str, b: &str) -> u64 {
        self.pairs.get(&[a.max(b), a.min(b)]).copied().unwrap_or(0)
    }

    pub fn is_known(&self, word: &str) -> bool {
        self.words.get(word).is_some_and(|&count| count >= self.thresholds.min_count)
    }

    pub fn pnpmi(&self, a: &str, b: &str) -> f64 {
        if !self.is_known(a) || !self.is_known(b) {
            return 0.0;
        }
        let (both, n, chance) = (self.both(a, b), self.paragraphs, self.words[a] * self.words[b]);
        if both < self.thresholds.min_pair_count || both * n <= chance {
            return f64::from(a == b);
        }
        ((both * n) as f64 / chance as f64).ln() / -(both as f64 / n as f64).ln()
    }

    /// Compares every word, count and value.
    pub fn check(&self, model: &Model) {
        let totals = model.totals();
        let mut expected: Vec<_> = self.words.iter().map(|(&word, &count)| (word, count)).collect();
        expected.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        expected.retain(|(word, _)| model.has_counts() || self.is_known(word));
        let found: Vec<_> = (0..totals.vocabulary)
            .map(|id| (model.word(id).unwrap(), model.word_count(id).unwrap()))
            .collect();
        assert!(found == expected, "the vocabularies differ");
        assert_eq!(totals.paragraphs, self.paragraphs);

        let (mut counted, mut positive, mut block) = (0, 0, Default::default());
        for (row, &(a, _)) in (0..).zip(&found) {
            let term = if self.is_known(a) {
                lexassoc::Term::Known(row)
            } else {
                lexassoc::Term::Rare(row)
            };
            assert_eq!(model.term(a).unwrap(), term);
            if self.is_known(a) {
                model.pnpmi_row(row).unwrap().for_each(0..u32::MAX, |column, value| {
                    let exact = self.pnpmi(a, found[column as usize].0);
                    assert!(
                        column < row && exact > 0.0 && (dequantise(value) - exact).abs() < 2e-5
                    );
                    positive += 1;
                });
            }
            if model.has_counts() {
                let check = |column, count| {
                    assert_eq!(count, self.both(a, found[column as usize].0));
                    counted += 1;
                };
                model.for_each_count(row, 0..row, &mut block, check).unwrap();
            }
        }
        let expected = self.pairs.keys().filter(|[a, b]| self.pnpmi(a, b) > 0.0).count() as u64;
        assert_eq!((positive, totals.positive_pairs), (expected, expected));
        assert_eq!(totals.counted_pairs, model.has_counts().then_some(self.pairs.len() as u64));
        assert_eq!(totals.counted_pairs.unwrap_or(0), counted);
    }
}
