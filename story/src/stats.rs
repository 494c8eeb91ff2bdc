//! The statistics that only these evaluations need.

/// The area under the ROC curve: the chance that a true case outscores a false one, a tie counting
/// half. `None` unless there are both.
pub fn auc(cases: impl IntoIterator<Item = (f64, bool)>) -> Option<f64> {
    let mut cases: Vec<_> = cases.into_iter().collect();
    cases.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut trues, mut falses) = (0.0, 0.0, 0.0);
    for tied in cases.chunk_by(|a, b| a.0 == b.0) {
        let true_here = tied.iter().filter(|case| case.1).count() as f64;
        let false_here = tied.len() as f64 - true_here;
        wins += true_here * (falses + false_here / 2.0);
        (trues, falses) = (trues + true_here, falses + false_here);
    }
    Some(wins / (trues * falses)).filter(|auc| auc.is_finite())
}

/// The 95% interval of Pearson's correlation over `count` pairs, by Fisher's transformation.
pub fn correlation_interval(r: f64, count: usize) -> Option<[f64; 2]> {
    let reach = 1.959_964 / (count as f64 - 3.0).sqrt();
    (count > 3).then(|| [-reach, reach].map(|side| (r.clamp(-1.0, 1.0).atanh() + side).tanh()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn auc_counts_the_pairs() {
        let mut random = fastrand::Rng::with_seed(1);
        let cases: Vec<_> = (0..60).map(|_| (f64::from(random.u8(..9)), random.bool())).collect();
        let (trues, falses): (Vec<_>, Vec<_>) = cases.iter().copied().partition(|case| case.1);
        let pairs = trues.iter().flat_map(|a| falses.iter().map(|b| a.0 - b.0));
        let naive = lexassoc::stats::mean(pairs.map(|lead| (lead + 0.5).clamp(0.0, 1.0)));
        assert!((super::auc(cases).unwrap() - naive.unwrap()).abs() < 1e-12);
        assert_eq!(super::auc(trues), None);
    }

    #[test]
    fn the_interval_of_a_correlation() {
        let [low, high] = super::correlation_interval(0.5, 103).unwrap();
        assert!((low - 0.3393).abs() < 1e-4 && (high - 0.6323).abs() < 1e-4);
    }
}
