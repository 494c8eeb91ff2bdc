//! The native half of the Python package. It converts values, releases the GIL, and does no more.

mod build;
mod errors;
mod model;
mod threads;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `lexassoc` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| lexassoc::cli::run(arguments))
}

#[pymodule]
mod _lexassoc {
    #[pymodule_export]
    use super::{
        build::{Cluster, build, merge, run_task, topics_from_corpus},
        model::Model,
        run_command,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const STAGES: [&str; 5] = lexassoc::building::cluster::STAGES;
}
