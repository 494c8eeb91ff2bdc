//! Layer normalisation.

use anyhow::Result;
use candle_core::Tensor;

use super::kernel::{Kernel, Op, Rows};
use super::vector::{add_to, by_rows, dot, sum, sum_rows};
use super::{Fill, Weights};

/// Gives each row a mean of 0 and a variance of 1, then a learned scale and shift.
#[derive(Debug, Clone)]
pub struct LayerNorm {
    pub weight: Tensor,
    pub bias: Tensor,
    pub epsilon: f32,
}

impl LayerNorm {
    pub fn stored(weights: &mut Weights, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let mut get = |part| weights.get(&format!("{name}.{part}"), &[width], Fill::Never);
        Ok(Self { weight: get("weight")?, bias: get("bias")?, epsilon })
    }

    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        Ok(x.apply_op3(&self.weight, &self.bias, Op(Normalise(self.epsilon)))?)
    }
}

struct Normalise(f32);

impl Normalise {
    /// A row's mean, and one over its standard deviation.
    fn moments(&self, x: &[f32]) -> (f32, f32) {
        let mean = sum(x, |x| x) / x.len() as f32;
        let variance = sum(x, |x| (x - mean) * (x - mean)) / x.len() as f32;
        (mean, (variance + self.0).sqrt().recip())
    }
}

impl Kernel<3> for Normalise {
    fn forward(&self, [x, weight, bias]: [Rows; 3]) -> Vec<f32> {
        by_rows(x.count(), x.width, |row, y| {
            let (mean, scale) = self.moments(x.row(row));
            let terms = x.row(row).iter().zip(weight.values).zip(bias.values);
            for (y, ((x, weight), bias)) in y.iter_mut().zip(terms) {
                *y = (x - mean) * scale * weight + bias;
            }
        })
    }

    fn backward(&self, [x, weight, _]: [Rows; 3], dy: Rows) -> [Vec<f32>; 3] {
        let dx = by_rows(x.count(), x.width, |row, dx| {
            let ((mean, scale), count) = (self.moments(x.row(row)), x.width as f32);
            for (dx, (dy, weight)) in dx.iter_mut().zip(dy.row(row).iter().zip(weight.values)) {
                *dx = dy * weight;
            }
            let through_mean = sum(dx, |dx| dx) / count;
            let through_scale = (dot(dx, x.row(row)) / count - through_mean * mean) * scale * scale;
            for (dx, x) in dx.iter_mut().zip(x.row(row)) {
                *dx = (*dx - through_mean - (x - mean) * through_scale) * scale;
            }
        });
        let dweight = sum_rows(x.count(), x.width, |row, total| {
            let (mean, scale) = self.moments(x.row(row));
            for (total, (x, dy)) in total.iter_mut().zip(x.row(row).iter().zip(dy.row(row))) {
                *total += (x - mean) * scale * dy;
            }
        });
        [dx, dweight, sum_rows(x.count(), x.width, |row, total| add_to(total, dy.row(row)))]
    }
}
