//! Dropout. The mask is a hash of each value's place, so the backward pass needs no copy of it.

use anyhow::Result;
use candle_core::Tensor;
use fastrand::Rng;
use multiversion::multiversion;

use super::kernel::{Kernel, Op, Rows};
use super::vector::{add_to, by_rows};

/// One mask.
#[derive(Debug, Clone, Copy, Default)]
pub struct Dropout {
    rate: f32,
    seed: u32,
}

impl Dropout {
    /// A new mask in training, which is when there is `noise`. Otherwise nothing is dropped.
    pub fn new(rate: f32, noise: &mut Option<&mut Rng>) -> Self {
        noise.as_mut().map_or(Self::default(), |noise| Self { rate, seed: noise.u32(..) })
    }

    /// `residual` plus what is left of `x`.
    pub fn add(self, residual: &Tensor, x: &Tensor) -> Result<Tensor> {
        Ok(residual.apply_op2(x, Op(self))?)
    }

    pub fn apply(self, x: &Tensor) -> Result<Tensor> {
        if self.rate == 0.0 { Ok(x.clone()) } else { self.add(&x.zeros_like()?, x) }
    }

    /// Masks `values`, of which the first is at `place`.
    pub(super) fn mask(self, place: usize, values: &mut [f32]) {
        if self.rate > 0.0 {
            mask(self.rate, self.seed.wrapping_add(place as u32), values);
        }
    }

    fn masked(self, x: Rows, row: usize, into: &mut [f32]) {
        into.copy_from_slice(x.row(row));
        self.mask(row * x.width, into);
    }
}

#[multiversion(targets = "simd")]
fn mask(rate: f32, first: u32, values: &mut [f32]) {
    let (threshold, scale) = ((rate * u32::MAX as f32) as u32, (1.0 - rate).recip());
    for (i, value) in values.iter_mut().enumerate() {
        // The finaliser of MurmurHash3.
        let hash = first.wrapping_add(i as u32);
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
        let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
        *value = if hash < threshold { 0.0 } else { *value * scale };
    }
}

impl Kernel<2> for Dropout {
    fn forward(&self, [residual, x]: [Rows; 2]) -> Vec<f32> {
        by_rows(x.count(), x.width, |row, y| {
            self.masked(x, row, y);
            add_to(y, residual.row(row));
        })
    }

    fn backward(&self, _: [Rows; 2], dy: Rows) -> [Vec<f32>; 2] {
        [dy.values.to_vec(), by_rows(dy.count(), dy.width, |row, dx| self.masked(dy, row, dx))]
    }
}
