//! Linear layers, where nearly all of the time goes.

use anyhow::Result;
use candle_core::Tensor;
use faer::{Accum, MatMut, MatRef, Par};

use super::kernel::{Kernel, Op, Rows};
use super::vector::{add_to, by_rows, sum_rows};
use super::{Fill, Weights};

/// `x · weightᵀ + bias`.
#[derive(Debug, Clone)]
pub struct Linear {
    pub weight: Tensor,
    pub bias: Tensor,
}

impl Linear {
    /// A layer that must be among the weights.
    pub fn stored(weights: &mut Weights, name: &str, from: usize, to: usize) -> Result<Self> {
        Ok(Self {
            weight: weights.get(&format!("{name}.weight"), &[to, from], Fill::Never)?,
            bias: weights.get(&format!("{name}.bias"), &[to], Fill::Never)?,
        })
    }

    /// A layer that training makes if it is not there yet.
    pub fn new(weights: &mut Weights, name: &str, from: usize, to: usize) -> Result<Self> {
        Ok(Self {
            weight: weights.get(&format!("{name}.weight"), &[to, from], Fill::Random)?,
            bias: weights.get(&format!("{name}.bias"), &[to], Fill::With(0.0))?,
        })
    }

    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        Ok(x.apply_op3(&self.weight, &self.bias, Op(Affine))?)
    }
}

struct Affine;

impl Kernel<3> for Affine {
    fn forward(&self, [x, weight, bias]: [Rows; 3]) -> Vec<f32> {
        let mut y = by_rows(x.count(), bias.width, |_, row| row.copy_from_slice(bias.values));
        let into = MatMut::from_row_major_slice_mut(&mut y, x.count(), bias.width);
        add_product(into, x.matrix(), weight.matrix().transpose(), 1.0, Par::rayon(0));
        y
    }

    fn backward(&self, [x, weight, bias]: [Rows; 3], dy: Rows) -> [Vec<f32>; 3] {
        [
            product(dy.matrix(), weight.matrix(), 1.0, Par::rayon(0)),
            product(dy.matrix().transpose(), x.matrix(), 1.0, Par::rayon(0)),
            sum_rows(dy.count(), bias.width, |row, total| add_to(total, dy.row(row))),
        ]
    }
}

/// faer picks its kernels at run time, and has them for AVX-512.
pub(super) fn add_product(into: MatMut<f32>, a: MatRef<f32>, b: MatRef<f32>, scale: f32, par: Par) {
    faer::linalg::matmul::matmul(into, Accum::Add, a, b, scale, par);
}

pub(super) fn product(a: MatRef<f32>, b: MatRef<f32>, scale: f32, par: Par) -> Vec<f32> {
    let mut values = vec![0.0; a.nrows() * b.ncols()];
    let into = MatMut::from_row_major_slice_mut(&mut values, a.nrows(), b.ncols());
    add_product(into, a, b, scale, par);
    values
}
