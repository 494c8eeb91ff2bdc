//! AdamW with gradient clipping, in one pass over each parameter.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp2, Layout};
use multiversion::multiversion;
use rayon::prelude::*;

use super::kernel::{Rows, read};
use super::vector::{TASK_VALUES, dot};
use super::{Tensors, Weights, matrix};

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
const WEIGHT_DECAY: f32 = 0.01;
const MAX_GRADIENT_NORM: f32 = 1.0;

/// The optimiser of some weights.
#[derive(Debug)]
pub struct Adam {
    pub weights: Weights,
    /// For each parameter, the running means of its gradient and then of the square.
    moments: Vec<Vec<f32>>,
}

impl Adam {
    pub fn new(weights: Weights) -> Self {
        let moments = weights.parameters.iter().map(|p| vec![0.0; 2 * p.value.elem_count()]);
        Self { moments: moments.collect(), weights }
    }

    /// Takes step number `step`, from 0. `rates` are those of pretrained and of fresh parameters.
    pub fn step(&mut self, step: usize, gradients: &GradStore, rates: [f32; 2]) -> Result<()> {
        let gradients = self.weights.gradients(gradients)?;
        let mut squares = 0.0;
        for (_, gradient) in &gradients {
            let sums: Vec<_> = read([gradient], |[all]| {
                all.values.par_chunks(TASK_VALUES).map(|part| dot(part, part)).collect()
            })?;
            squares += sums.iter().sum::<f32>();
        }
        ensure!(squares.is_finite(), "the training has diverged. Lower --learning-rate");

        let [first, second] = BETAS.map(|beta| (1.0 - beta.powi(step as i32 + 1)).recip());
        let parameters = self.weights.parameters.iter().zip(&mut self.moments);
        for ((parameter, moments), (_, gradient)) in parameters.zip(&gradients) {
            let rate = rates[usize::from(parameter.fresh)];
            let factors = Factors {
                clip: (MAX_GRADIENT_NORM / squares.sqrt()).min(1.0),
                keep: if parameter.value.rank() > 1 { 1.0 - rate * WEIGHT_DECAY } else { 1.0 },
                first: rate * first,
                second,
            };
            parameter.value.inplace_op2(gradient, &Update(factors, RefCell::new(moments)))?;
        }
        Ok(())
    }

    /// All that a checkpoint needs.
    pub fn state(&self) -> Result<Tensors> {
        let mut state = self.weights.tensors();
        for (parameter, moments) in self.weights.parameters.iter().zip(&self.moments) {
            state.insert(format!("moments.{}", parameter.name), matrix(moments.clone(), 2)?);
        }
        Ok(state)
    }

    pub fn restore(&mut self, state: &Tensors) -> Result<()> {
        let stored = Weights::frozen(state);
        for (parameter, moments) in self.weights.parameters.iter().zip(&mut self.moments) {
            let name = format!("moments.{}", parameter.name);
            *moments = stored.constant(&name, &[2, moments.len() / 2])?.flatten_all()?.to_vec1()?;
        }
        self.weights.restore(state)
    }
}

#[derive(Clone, Copy)]
struct Factors {
    clip: f32,
    keep: f32,
    first: f32,
    second: f32,
}

struct Update<'a>(Factors, RefCell<&'a mut [f32]>);

impl InplaceOp2 for Update<'_> {
    fn name(&self) -> &'static str {
        "adam"
    }

    fn cpu_fwd(
        &self,
        values: &mut CpuStorage,
        _: &Layout,
        gradient: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<()> {
        let CpuStorage::F32(values) = values else { candle_core::bail!("weights must be f32") };
        let (factors, mut moments) = (self.0, self.1.borrow_mut());
        let (means, squares) = moments.split_at_mut(values.len());
        let gradient = Rows::new(gradient, layout)?.values.par_chunks(TASK_VALUES);
        let [values, means, squares] =
            [values, means, squares].map(|all: &mut [f32]| all.par_chunks_mut(TASK_VALUES));
        (values, means, squares, gradient).into_par_iter().for_each(
            |(values, means, squares, gradient)| update(factors, values, means, squares, gradient),
        );
        Ok(())
    }
}

#[multiversion(targets = "simd")]
fn update(by: Factors, values: &mut [f32], means: &mut [f32], squares: &mut [f32], slopes: &[f32]) {
    // The moments of a rare word's embedding would decay into slow subnormal numbers.
    let flush = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };
    for (((value, mean), square), slope) in values.iter_mut().zip(means).zip(squares).zip(slopes) {
        let slope = slope * by.clip;
        *mean = flush(BETAS[0] * *mean + (1.0 - BETAS[0]) * slope);
        *square = flush(BETAS[1] * *square + (1.0 - BETAS[1]) * slope * slope);
        *value = *value * by.keep - by.first * *mean / ((by.second * *square).sqrt() + EPSILON);
    }
}
