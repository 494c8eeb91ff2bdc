//! How much more often than chance one term is followed by another. Unlike a model's PNPMI it has
//! a direction, and it is negative for terms that avoid each other.

use std::sync::OnceLock;

use hashbrown::HashMap;
use lexassoc_model::format::pnpmi;
use serde::{Deserialize, Serialize};

/// Added to the count and to its expectation, which draws rare pairs towards 0.
const SMOOTHING: f64 = 3.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Association {
    observations: u32,
    /// By term, how often it comes first, and how often second.
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    /// By first term: the terms that follow it, in order, and how often each does, up to 65,535.
    followers: Vec<(Vec<u32>, Vec<u16>)>,
    /// The same as rows of a PNPMI matrix, which are several times faster to search.
    #[serde(skip)]
    rows: OnceLock<Vec<Vec<u8>>>,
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
            rows: OnceLock::new(),
        };
        let mut rows = vec![HashMap::<u32, u16>::new(); terms];
        for (firsts, seconds) in observations {
            table.observations += 1;
            seconds.iter().for_each(|&second| table.seconds[second as usize] += 1);
            for &first in firsts {
                table.firsts[first as usize] += 1;
                for &second in seconds {
                    let count = rows[first as usize].entry(second).or_default();
                    *count = count.saturating_add(1);
                }
            }
        }
        let in_order = |row: HashMap<u32, u16>| {
            let mut cells: Vec<_> = row.into_iter().collect();
            cells.sort_unstable();
            cells.into_iter().unzip()
        };
        Self { followers: rows.into_iter().map(in_order).collect(), ..table }
    }

    pub fn has_terms(&self, terms: usize) -> bool {
        [self.firsts.len(), self.seconds.len(), self.followers.len()] == [terms; 3]
            && self.followers.iter().all(|(seconds, counts)| {
                seconds.len() == counts.len() && seconds.is_sorted_by(|a, b| a < b)
            })
    }

    /// Over all pairs: the sum, the mean, the mean of each second term's best, the best, the worst.
    pub fn describe(&self, firsts: &[u32], seconds: &[u32]) -> [f64; 5] {
        if firsts.is_empty() || seconds.is_empty() {
            return [0.0; 5];
        }
        let encode = |(seconds, counts): &(Vec<u32>, Vec<u16>)| {
            let mut row = Vec::new();
            pnpmi::encode(seconds, counts, &mut row);
            row
        };
        let rows = self.rows.get_or_init(|| self.followers.iter().map(encode).collect());
        // Ratios are multiplied and compared, and logarithms taken only of the results.
        let (mut sum, mut bests, mut worst) = (0.0, vec![0.0; seconds.len()], f64::MAX);
        let shares: Vec<_> = seconds
            .iter()
            .map(|&second| f64::from(self.seconds[second as usize]) / f64::from(self.observations))
            .collect();
        for &first in firsts {
            let followers = pnpmi::PnpmiRow::new(&rows[first as usize]).unwrap_or_default();
            let mut product = 1.0;
            for (index, ((best, &second), share)) in
                bests.iter_mut().zip(seconds).zip(&shares).enumerate()
            {
                let count = followers.get(second);
                let ratio = (f64::from(count) + SMOOTHING)
                    / (f64::from(self.firsts[first as usize]) * share + SMOOTHING);
                (product, *best, worst) = (product * ratio, ratio.max(*best), ratio.min(worst));
                if index % 16 == 15 || index + 1 == seconds.len() {
                    sum += std::mem::replace(&mut product, 1.0).ln();
                }
            }
        }
        bests.iter_mut().for_each(|best| *best = best.ln());
        let worst = worst.ln();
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
