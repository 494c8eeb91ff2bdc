//! The little statistics that evaluations need.

/// Pearson's correlation; `None` if either list has no spread.
pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let centred = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let (x, y) = (centred(x), centred(y));
    Some(dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()).filter(|r| r.is_finite())
}

/// Spearman's correlation, with tied values sharing their mean rank.
///
/// ```
/// let rho = lexassoc::stats::spearman(&[1.0, 2.0, 2.0, 9.0], &[1.0, 2.0, 3.0, 4.0]).unwrap();
/// assert!((rho - 0.9486833).abs() < 1e-6);
/// ```
pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&ranks(x), &ranks(y))
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = before as f64 + tied.len() as f64 / 2.0);
        before += tied.len();
    }
    ranks
}

/// Wilson's 95% interval for a proportion; `None` without trials.
///
/// ```
/// let [low, high] = lexassoc::stats::interval_95(8, 10).unwrap();
/// assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);
/// ```
pub fn interval_95(successes: usize, trials: usize) -> Option<[f64; 2]> {
    wilson(successes as f64, trials as f64)
}

/// The same for `k` of `n`, which need not be whole.
pub(crate) fn wilson(k: f64, n: f64) -> Option<[f64; 2]> {
    const Z: f64 = 1.959_963_984_540_054;
    let reach = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
    (n > 0.0).then(|| {
        [-reach, reach].map(|side| ((k + Z * Z / 2.0 + side) / (n + Z * Z)).clamp(0.0, 1.0))
    })
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The mean; `None` of nothing.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
