//! The native half of the Python package. It converts values, releases the GIL, and does no more.

mod build;
mod cloze;
mod columns;
mod errors;
mod model;
mod pairs;
mod settings;
mod stories;
mod text;
mod threads;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `lexassoc` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| lexassoc::cli::run(arguments))
}

/// A message with its settings spelt as flags, for the `lexassoc-dask` command.
#[pyfunction]
fn as_flags(message: &str) -> String {
    lexassoc::cli::as_flags(message)
}

#[pymodule]
mod _lexassoc {
    #[pymodule_export]
    use super::{
        as_flags,
        build::{Cluster, add_vectors, build, merge, run_task, strip, topics_from_corpus},
        cloze::{choose_endings, train_cloze},
        model::Model,
        run_command,
        settings::Options,
        text::{collocates, compare, concordance, trend},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const STAGES: &[&str] = lexassoc::building::cluster::Stage::NAMES;
}
