//! The last stages: from summed rows to the model's matrices.

mod assembly;
mod row_file;
mod scorer;
pub(crate) mod strongest;
mod write;

pub(crate) use assembly::Assembly;
pub(crate) use row_file::RowFile;
pub(crate) use write::{Matrices, write};
