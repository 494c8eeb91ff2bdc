//! How much more often than chance one term is followed by another. Unlike a model's PNPMI it has
//! a direction, and it is negative for terms that avoid each other.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

/// Added to the count and to its expectation, which draws rare pairs towards 0.
const SMOOTHING: f64 = 3.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Association {
    observations: u32,
    /// By term, how often it comes first, and how often second.
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    /// By first term: the terms that follow it, in order, and how often each does.
    followers: Vec<(Vec<u32>, Vec<u32>)>,
}

impl Association {
    /// Counts observations of some distinct terms followed by others.
    pub fn count<'a>(
        observations: impl Iterator<Item = (&'a [u32], &'a [u32])>,
        terms: usize,
    ) -> Self {
        let mut table = Self {
            observations: 0,
            firsts: vec![0; terms],
            seconds: vec![0; terms],
            followers: Vec::new(),
        };
        let mut rows = vec![HashMap::<u32, u32>::new(); terms];
        for (firsts, seconds) in observations {
            table.observations += 1;
            seconds.iter().for_each(|&second| table.seconds[second as usize] += 1);
            for &first in firsts {
                table.firsts[first as usize] += 1;
                seconds
                    .iter()
                    .for_each(|&second| *rows[first as usize].entry(second).or_default() += 1);
            }
        }
        let in_order = |row: HashMap<u32, u32>| {
            let mut cells: Vec<_> = row.into_iter().collect();
            cells.sort_unstable();
            cells.into_iter().unzip()
        };
        Self { followers: rows.into_iter().map(in_order).collect(), ..table }
    }

    pub fn has_terms(&self, terms: usize) -> bool {
        [self.firsts.len(), self.seconds.len(), self.followers.len()] == [terms; 3]
            && self.followers.iter().all(|(seconds, counts)| seconds.len() == counts.len())
    }

    fn strength(&self, first: u32, second: u32) -> f64 {
        let (seconds, counts) = &self.followers[first as usize];
        let count = seconds.binary_search(&second).map_or(0, |at| counts[at]);
        let expected = f64::from(self.firsts[first as usize])
            * f64::from(self.seconds[second as usize])
            / f64::from(self.observations);
        ((f64::from(count) + SMOOTHING) / (expected + SMOOTHING)).ln()
    }

    /// Over all pairs: the sum, the mean, the mean of each second term's best, the best, the worst.
    pub fn describe(&self, firsts: &[u32], seconds: &[u32]) -> [f64; 5] {
        if firsts.is_empty() || seconds.is_empty() {
            return [0.0; 5];
        }
        let (mut sum, mut bests, mut worst) = (0.0, vec![f64::MIN; seconds.len()], f64::MAX);
        for &first in firsts {
            for (best, &second) in bests.iter_mut().zip(seconds) {
                let strength = self.strength(first, second);
                (sum, *best, worst) = (sum + strength, best.max(strength), worst.min(strength));
            }
        }
        let best = bests.iter().copied().fold(f64::MIN, f64::max);
        [
            sum,
            sum / (firsts.len() * seconds.len()) as f64,
            bests.iter().sum::<f64>() / seconds.len() as f64,
            best,
            worst,
        ]
    }
}
