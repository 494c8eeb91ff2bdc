//! Cross-entropy.

use anyhow::Result;
use candle_core::Tensor;
use rayon::prelude::*;

use super::kernel::{Kernel, Op, Rows};
use super::vector::{by_rows, log_sum_exp, softmax};

/// For each row of logits, minus the log probability of its target.
pub fn cross_entropy(logits: &Tensor, targets: Vec<u32>) -> Result<Tensor> {
    Ok(logits.apply_op1(Op(CrossEntropy(targets)))?)
}

/// The mean loss of logits that each answer yes or no.
pub fn binary_cross_entropy(
    logits: &Tensor,
    truths: impl IntoIterator<Item = bool>,
) -> Result<Tensor> {
    let yes = logits.reshape(((), 1))?;
    let both = Tensor::cat(&[&yes.zeros_like()?, &yes], 1)?.contiguous()?;
    Ok(cross_entropy(&both, truths.into_iter().map(u32::from).collect())?.mean_all()?)
}

/// The mean loss of logits that should each give a probability of yes.
pub fn graded_cross_entropy(logits: &Tensor, targets: Vec<f32>) -> Result<Tensor> {
    // The loss is linear in the target, and is less by the logit for a yes than for a no.
    let if_no = binary_cross_entropy(logits, vec![false; targets.len()])?;
    let targets = Tensor::from_vec(targets, logits.shape(), logits.device())?;
    Ok((if_no - (logits * targets)?.mean_all()?)?)
}

/// The probability of yes.
pub fn sigmoid(logit: f32) -> f64 {
    (1.0 + f64::from(-logit).exp()).recip()
}

struct CrossEntropy(Vec<u32>);

impl Kernel<1> for CrossEntropy {
    fn forward(&self, [logits]: [Rows; 1]) -> Vec<f32> {
        let loss = |(row, &target): (usize, &u32)| {
            log_sum_exp(logits.row(row)) - logits.row(row)[target as usize]
        };
        self.0.par_iter().enumerate().map(loss).collect()
    }

    fn backward(&self, [logits]: [Rows; 1], dy: Rows) -> [Vec<f32>; 1] {
        [by_rows(logits.count(), logits.width, |row, dx| {
            dx.copy_from_slice(logits.row(row));
            softmax(dx);
            dx[self.0[row] as usize] -= 1.0;
            let scale = dy.values[row];
            dx.iter_mut().for_each(|dx| *dx *= scale);
        })]
    }
}
