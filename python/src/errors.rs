//! From Rust errors to the package's exceptions.

use lexassoc::Monitor;
use lexassoc::building::Error as BuildError;
use lexassoc::files::{Error as FileError, printable};
use lexassoc::model::Error as ModelError;
use pyo3::exceptions::{PyFileExistsError, PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;

mod python {
    pyo3::import_exception!(lexassoc.errors, InputError);
    pyo3::import_exception!(lexassoc.errors, MergeError);
    pyo3::import_exception!(lexassoc.errors, ModelError);
    pyo3::import_exception!(lexassoc.errors, ModelNotFoundError);
    pyo3::import_exception!(lexassoc.errors, NoCountsError);
    pyo3::import_exception!(lexassoc.errors, NoIndexError);
    pyo3::import_exception!(lexassoc.errors, NoVectorsError);
    pyo3::import_exception!(lexassoc.errors, OutputBusyError);
    pyo3::import_exception!(lexassoc.errors, UnknownWordError);
}

pub fn raise<E: Into<lexassoc::Error>>(error: E) -> PyErr {
    let error = error.into();
    let message = printable(&error.to_string()).into_owned();
    // Given a number, OSError picks its own subclass, such as FileNotFoundError.
    let os_error = |cause: &std::io::Error| match cause.raw_os_error() {
        Some(number) => PyOSError::new_err((number, message.clone())),
        None => PyOSError::new_err(message.clone()),
    };
    match &error {
        lexassoc::Error::Model(error) => match error {
            ModelError::Io { cause, .. } => os_error(cause),
            ModelError::NotAModel { path, .. } if !path.exists() => {
                python::ModelNotFoundError::new_err(message)
            }
            ModelError::NoCounts { .. } => python::NoCountsError::new_err(message),
            ModelError::NoIndex { .. } => python::NoIndexError::new_err(message),
            ModelError::NoVectors { needed_for, .. } => python::NoVectorsError::new_err(format!(
                "{needed_for} needs word vectors, and this model has none. Add them: lexassoc.add_vectors(model)"
            )),
            ModelError::UnknownWord { .. }
            | ModelError::Absent { .. }
            | ModelError::RareWord { .. }
            | ModelError::NotAWord { .. } => python::UnknownWordError::new_err(message),
            ModelError::InvalidQuery(_) => PyValueError::new_err(message),
            _ => python::ModelError::new_err(message),
        },
        lexassoc::Error::Files(error) => match error {
            FileError::Io { cause, .. } => os_error(cause),
            FileError::Input { .. } => python::InputError::new_err(message),
            FileError::Settings(_) => PyValueError::new_err(message),
            FileError::Occupied { .. } => PyFileExistsError::new_err(message),
            FileError::Busy(_) => python::OutputBusyError::new_err(message),
            FileError::Cancelled => PyKeyboardInterrupt::new_err(message),
            _ => PyOSError::new_err(message),
        },
        lexassoc::Error::Build(BuildError::NoRoom { .. }) => PyOSError::new_err(message),
        lexassoc::Error::Build(BuildError::Corpus(_)) => python::InputError::new_err(message),
        lexassoc::Error::Build(BuildError::CannotMerge { .. }) => {
            python::MergeError::new_err(message)
        }
        _ => PyValueError::new_err(message),
    }
}

/// Parses the name of a measure, a system or the like.
pub fn named<T: std::str::FromStr<Err = String>>(name: &str) -> PyResult<T> {
    name.parse().map_err(PyValueError::new_err)
}

/// Runs `work`, and gives what it tells its monitor as warnings.
pub fn noting<T>(
    py: Python<'_>,
    work: impl FnOnce(&Monitor) -> lexassoc::Result<T>,
) -> PyResult<T> {
    let (sender, notes) = std::sync::mpsc::channel();
    let result =
        work(&Monitor::of_notes(move |note| _ = sender.send(printable(note).into_owned())));
    notes
        .try_iter()
        .try_for_each(|note| py.import("warnings")?.call_method1("warn", (note,)).map(drop))?;
    result.map_err(raise)
}
