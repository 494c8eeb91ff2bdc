//! Arithmetic on rows, written so that the compiler vectorises it.

use multiversion::multiversion;
use rayon::prelude::*;

const LANES: usize = 16;

/// The values that one task takes. It is fixed, so that sums do not depend on the number of cores.
pub(super) const TASK_VALUES: usize = 1 << 15;

/// e to the `x`, to within 3 parts in 10⁷. Unlike `f32::exp` it is no library call. `x` is kept
/// within ±60, since subnormal numbers slow some processors a hundredfold.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.clamp(-60.0, 60.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let twos = shifted - ROUND;
    // ln 2 in two parts, of which the first multiplies exactly.
    let rest = x - twos * (355.0 / 512.0) + twos * 2.121_944_4e-4;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    series.iter().fold(1.0 / 720.0, |sum, term| sum * rest + term) * power
}

/// Folds `term` of each pair in several lanes at once, which the compiler may not do unasked.
#[inline(always)]
fn reduce(
    [a, b]: [&[f32]; 2],
    start: f32,
    term: impl Fn(f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [start; LANES];
    for (a, b) in a.iter().zip(b) {
        for i in 0..LANES {
            lanes[i] = join(lanes[i], term(a[i], b[i]));
        }
    }
    let rest = a_rest.iter().zip(b_rest).fold(start, |all, (&a, &b)| join(all, term(a, b)));
    lanes.into_iter().fold(rest, join)
}

#[inline(always)]
pub(super) fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    reduce([values; 2], 0.0, |value, _| term(value), |a, b| a + b)
}

#[inline(always)]
fn largest(values: &[f32]) -> f32 {
    reduce([values; 2], f32::MIN, |value, _| value, |a, b| if b > a { b } else { a })
}

/// The dot product.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce([a, b], 0.0, |a, b| a * b, |a, b| a + b)
}

/// Turns scores into probabilities.
#[multiversion(targets = "simd")]
pub fn softmax(scores: &mut [f32]) {
    let largest = largest(scores);
    for score in scores.iter_mut() {
        *score = exp(*score - largest);
    }
    let scale = sum(scores, |value| value).recip();
    scores.iter_mut().for_each(|value| *value *= scale);
}

/// What must be taken from each score to make it a log probability.
#[multiversion(targets = "simd")]
pub fn log_sum_exp(scores: &[f32]) -> f32 {
    let largest = largest(scores);
    let mut total = 0.0;
    for chunk in scores.chunks(1024) {
        let mut terms = [0.0; 1024];
        for (term, score) in terms.iter_mut().zip(chunk) {
            *term = exp(score - largest);
        }
        total += sum(&terms[..chunk.len()], |term| term);
    }
    largest + total.ln()
}

/// The rows that one task takes.
pub(super) fn task_rows(width: usize) -> usize {
    (TASK_VALUES / width).max(1)
}

/// A matrix whose rows `fill` writes, given their index, on all cores.
pub(super) fn by_rows(
    rows: usize,
    width: usize,
    fill: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    let mut values = vec![0.0; rows * width];
    let each = values.par_chunks_mut(width).with_min_len(task_rows(width));
    each.enumerate().for_each(|(index, row)| fill(index, row));
    values
}

/// The sum of `rows` rows, each of which `add` adds to a total, on all cores.
pub(super) fn sum_rows(
    rows: usize,
    width: usize,
    add: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    const GROUP: usize = 128;
    let groups = by_rows(rows.div_ceil(GROUP), width, |group, total| {
        (group * GROUP..rows).take(GROUP).for_each(|row| add(row, total));
    });
    let mut total = vec![0.0; width];
    groups.chunks(width).for_each(|group| add_to(&mut total, group));
    total
}

#[inline(always)]
pub(super) fn add_to(total: &mut [f32], row: &[f32]) {
    total.iter_mut().zip(row).for_each(|(total, value)| *total += value);
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_standard_library() {
        for x in (-6000..6000).map(|x| x as f32 / 100.0) {
            assert!((f64::from(super::exp(x)) / f64::from(x).exp() - 1.0).abs() < 3e-7, "{x}");
        }
    }
}
