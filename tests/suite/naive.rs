//! The definitions, written as plainly as can be.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lexassoc::model::Thresholds;
use lexassoc::model::format::pnpmi::dequantise;
use lexassoc::{MeasureKind, Model, Term, WordId};

pub struct Naive<'a> {
    pub paragraphs: u64,
    pub words: BTreeMap<&'a str, u64>,
    pub tokens: HashMap<&'a str, u64>,
    pub pairs: HashMap<[&'a str; 2], u64>,
    pub thresholds: Thresholds,
}

impl<'a> Naive<'a> {
    pub fn count(paragraphs: &'a [String], thresholds: Thresholds) -> Self {
        let mut naive = Self {
            paragraphs: paragraphs.len() as u64,
            words: BTreeMap::new(),
            tokens: HashMap::new(),
            pairs: HashMap::new(),
            thresholds,
        };
        for paragraph in paragraphs {
            let words: BTreeSet<_> = paragraph.split(' ').collect();
            paragraph.split(' ').for_each(|word| *naive.tokens.entry(word).or_default() += 1);
            for &a in &words {
                *naive.words.entry(a).or_default() += 1;
                words.range(..a).for_each(|&b| *naive.pairs.entry([a, b]).or_default() += 1);
            }
        }
        if let Some(most) = thresholds.max_words {
            naive.words = naive.ranked().into_iter().take(most as usize).collect();
            naive.pairs.retain(|pair, _| pair.iter().all(|word| naive.words.contains_key(word)));
        }
        naive
    }

    fn ranked(&self) -> Vec<(&'a str, u64)> {
        let mut ranked: Vec<_> = self.words.iter().map(|(&word, &count)| (word, count)).collect();
        ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        ranked
    }

    /// A measure of two known words that meet, from its textbook formula.
    pub fn score(&self, measure: MeasureKind, a: &str, b: &str) -> f64 {
        let [both, a_all, b_all, n] =
            [self.both(a, b), self.words[a], self.words[b], self.paragraphs]
                .map(|count| count as f64);
        let expected = a_all * b_all / n;
        let pmi = (both / expected).ln();
        let cell = |seen: f64, row: f64, column: f64| {
            if seen == 0.0 { 0.0 } else { seen * (seen * n / row / column).ln() }
        };
        match measure.name() {
            "pnpmi" => self.pnpmi(a, b),
            "npmi" if both == n => 1.0,
            "npmi" => pmi / -(both / n).ln(),
            "pmi" => pmi,
            "ppmi" => pmi.max(0.0),
            "t-score" => (both - expected) / both.sqrt(),
            "logdice" => 14.0 + (2.0 * both / (a_all + b_all)).log2(),
            "conditional" => both / a_all,
            "g2" => {
                let sum = cell(both, a_all, b_all)
                    + cell(a_all - both, a_all, n - b_all)
                    + cell(b_all - both, n - a_all, b_all)
                    + cell(n - a_all - b_all + both, n - a_all, n - b_all);
                2.0 * sum * pmi.signum()
            }
            "salience" if self.pnpmi(a, b) == 0.0 => 0.0,
            "salience" => self.score(MeasureKind::G2, a, b).ln_1p() + 0.1 * b_all.ln(),
            other => panic!("{other} has no definition here"),
        }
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
        let mut expected = self.ranked();
        expected.retain(|(word, _)| model.has_counts() || self.is_known(word));
        let found: Vec<_> = model
            .ids()
            .map(|id| (model.word(id).unwrap(), model.word_count(id).unwrap()))
            .collect();
        assert!(found == expected, "the vocabularies differ");
        assert_eq!(totals.paragraphs, self.paragraphs);

        let (mut counted, mut positive, mut block) = (0, 0, Default::default());
        for (row, &(a, _)) in (0..).zip(&found) {
            let id = WordId::new(row);
            let term = if self.is_known(a) { Term::Known(id) } else { Term::Rare(id) };
            assert_eq!(model.token_count(id).unwrap(), Some(self.tokens[a]));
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
