//! Sparse linear models with an L2 penalty, fitted by coordinate ascent in the dual.

/// Features and their values.
pub(super) type Example = Vec<(u32, f64)>;

pub(super) fn predict(weights: &[f64], example: &[(u32, f64)]) -> f64 {
    example.iter().map(|&(feature, value)| weights[feature as usize] * value).sum()
}

/// Logistic regression on examples that are all positive. A higher `cost` fits them more closely.
pub(super) fn logistic(examples: &[Example], features: usize, cost: f64) -> Vec<f64> {
    ascend(examples, features, |_, dual, margin, norm| {
        // The best dual value d has ln(d / (cost − d)) = −(margin + norm × (d − dual)).
        let (mut low, mut high) = (0.0, cost);
        for _ in 0..16 {
            let middle = (low + high) / 2.0;
            let too_high = middle * (1.0 + (margin + norm * (middle - dual)).exp()) > cost;
            if too_high { high = middle } else { low = middle }
        }
        (low + high) / 2.0
    })
}

/// Ridge regression without an intercept.
pub(super) fn ridge(
    examples: &[Example],
    targets: &[f64],
    features: usize,
    penalty: f64,
) -> Vec<f64> {
    ascend(examples, features, |index, dual, predicted, norm| {
        dual + (targets[index] - predicted - penalty * dual) / (norm + penalty)
    })
}

/// The weights are the sum of the examples times their dual values. `best` gives an example's
/// best dual value from its index, its current one, its prediction and its squared length.
fn ascend(
    examples: &[Example],
    features: usize,
    best: impl Fn(usize, f64, f64, f64) -> f64,
) -> Vec<f64> {
    const MAX_PASSES: usize = 40;
    const TOLERANCE: f64 = 0.01;
    let norms: Vec<f64> = examples
        .iter()
        .map(|example| example.iter().map(|&(_, value)| value * value).sum())
        .collect();
    let (mut weights, mut duals) = (vec![0.0; features], vec![0.0; examples.len()]);
    let (mut order, mut random): (Vec<_>, _) =
        ((0..examples.len()).collect(), fastrand::Rng::with_seed(1));
    for _ in 0..MAX_PASSES {
        random.shuffle(&mut order);
        let mut moved = 0.0;
        for &index in &order {
            let step = best(index, duals[index], predict(&weights, &examples[index]), norms[index])
                - duals[index];
            duals[index] += step;
            moved += step.abs();
            examples[index]
                .iter()
                .for_each(|&(feature, value)| weights[feature as usize] += step * value);
        }
        if moved <= TOLERANCE * duals.iter().map(|dual| dual.abs()).sum::<f64>() {
            break;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fits_reach_their_optimum() {
        // One feature: ridge gives Σxy / (Σx² + penalty).
        let examples = [vec![(0, 1.0)], vec![(0, 2.0)], vec![(0, -1.0)]];
        assert!((ridge(&examples, &[1.0, 3.0, 0.0], 1, 4.0)[0] - 0.7).abs() < 0.01);
        // Logistic regression has w = cost × Σ x / (1 + exp(wx)).
        let weight = logistic(&examples, 1, 2.0)[0];
        let pull: f64 =
            [1.0, 2.0, -1.0].iter().map(|x: &f64| 2.0 * x / (1.0 + (weight * x).exp())).sum();
        assert!(weight > 0.4 && (weight - pull).abs() < 0.03, "{weight} {pull}");
    }
}
