//! The GELU activation: `x` times the normal distribution function at `x`.

use anyhow::Result;
use candle_core::Tensor;
use multiversion::multiversion;

use super::kernel::{Kernel, Op, Rows};
use super::vector::{by_rows, exp};

/// The two forms in use.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
pub enum Gelu {
    /// BERT's.
    #[serde(rename = "gelu")]
    Exact,
    /// GPT-2's approximation.
    #[serde(rename = "gelu_new", alias = "gelu_pytorch_tanh")]
    Tanh,
}

impl Gelu {
    pub fn apply(self, x: &Tensor) -> Result<Tensor> {
        Ok(x.apply_op1(Op(self))?)
    }

    /// The distribution function, and its slope.
    #[inline(always)]
    fn distribution(self, x: f32) -> (f32, f32) {
        match self {
            // Abramowitz and Stegun, 26.2.17: the error is under 7.5e-8.
            Self::Exact => {
                let density = 0.398_942_3 * exp(-0.5 * x * x);
                let t = (1.0 + 0.231_641_9 * x.abs()).recip();
                let series = [1.330_274_5, -1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53];
                let tail = density * series.iter().fold(0.0, |sum, term| (sum + term) * t);
                (if x < 0.0 { tail } else { 1.0 - tail }, density)
            }
            Self::Tanh => {
                let (linear, cubic) = (1.595_769, 1.595_769 * 0.044_715);
                let share = (1.0 + exp(-x * (linear + cubic * x * x))).recip();
                (share, share * (1.0 - share) * (linear + 3.0 * cubic * x * x))
            }
        }
    }
}

impl Kernel<1> for Gelu {
    fn forward(&self, [x]: [Rows; 1]) -> Vec<f32> {
        by_rows(x.count(), x.width, |row, y| activate(*self, x.row(row), y))
    }

    fn backward(&self, [x]: [Rows; 1], dy: Rows) -> [Vec<f32>; 1] {
        [by_rows(x.count(), x.width, |row, dx| differentiate(*self, x.row(row), dy.row(row), dx))]
    }
}

#[multiversion(targets = "simd")]
fn activate(form: Gelu, x: &[f32], y: &mut [f32]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y = x * form.distribution(x).0;
    }
}

#[multiversion(targets = "simd")]
fn differentiate(form: Gelu, x: &[f32], dy: &[f32], dx: &mut [f32]) {
    for ((dx, &x), dy) in dx.iter_mut().zip(x).zip(dy) {
        let (share, slope) = form.distribution(x);
        *dx = dy * (share + x * slope);
    }
}
