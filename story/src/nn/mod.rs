//! The layers of a transformer as candle operations, and their optimiser.
//!
//! candle's own fused layers have no backward pass, and its plain ones make many passes over memory
//! on one core. Each layer here is one operation with a backward pass, on all cores.
//!
//! A batch is one matrix with a row for each token. Its texts lie end to end, so nothing is padded.

mod adam;
mod attention;
mod dropout;
mod gelu;
mod kernel;
mod linear;
mod loss;
mod norm;
mod vector;
mod weights;

pub use adam::Adam;
pub use attention::Attention;
pub use dropout::Dropout;
pub use gelu::Gelu;
pub use kernel::read;
pub use linear::Linear;
pub use loss::{binary_cross_entropy, cross_entropy, graded_cross_entropy, sigmoid};
pub use norm::LayerNorm;
pub use vector::{dot, log_sum_exp, softmax};
pub use weights::{Fill, Tensors, Weights, decode, encode, matrix, select};

/// About the most tokens that go through a network at once. It bounds the activations in memory,
/// which for a base-sized encoder in training are then 2 GB.
pub const PASS_TOKENS: usize = 2560;

/// Cuts `items` into passes of up to [`PASS_TOKENS`], given the tokens of each.
pub fn passes<T>(mut items: &[T], tokens: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fitting = items.iter().take_while(|item| {
            total += tokens(item).max(1);
            total <= PASS_TOKENS
        });
        let count = fitting.count().max(1);
        items.split_off(..count)
    })
}
