//! The last stages: from summed rows to the model's matrices.

mod assembly;
mod positive;
pub(crate) mod strongest;
mod write;

pub(crate) use assembly::Assembly;
pub(crate) use write::{Matrices, MatrixPaths, write};
