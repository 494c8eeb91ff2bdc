//! Python's columns on their way in, and ours on their way out.

use std::borrow::Cow;

use lexassoc::columns::Value;
use numpy::IntoPyArray;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString};

/// Whether an item is one of the ways in which a column says that a value is missing.
pub fn is_missing(item: &Bound<'_, PyAny>) -> PyResult<bool> {
    let is_nan = item.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan());
    Ok(item.is_none()
        || is_nan
        || matches!(&*item.get_type().name()?.to_string_lossy(), "NAType" | "NaTType"))
}

/// A word or a text. A missing one is empty, and what a reader took for a number or a truth value is spelt out.
#[inline]
pub fn cell<'a>(item: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    match item.cast::<PyString>() {
        Ok(text) => Ok(text.to_string_lossy()),
        Err(_) if item.is_instance_of::<PyInt>() => Ok(item.to_string().into()),
        Err(_) if is_missing(item)? => Ok("".into()),
        Err(_) if item.is_instance_of::<PyFloat>() => Ok(item.extract::<f64>()?.to_string().into()),
        Err(_) => Err(PyTypeError::new_err(format!(
            "expected a string or a missing value, and got {item:?}"
        ))),
    }
}

/// Copies of a column's cells.
pub fn owned_cells(column: &Bound<'_, PyList>) -> PyResult<Vec<String>> {
    column
        .iter()
        .map(|item| column.py().check_signals().and_then(|()| Ok(cell(&item)?.into())))
        .collect()
}

pub fn check_lengths(a: &Bound<'_, PyList>, b: &Bound<'_, PyList>) -> PyResult<()> {
    let problem = || {
        format!("the two lists have {} and {} items, and must be of one length", a.len(), b.len())
    };
    (a.len() == b.len()).then_some(()).ok_or_else(|| PyValueError::new_err(problem()))
}

/// A table that grows by rows, and becomes a dict of columns.
pub struct Columns<'py> {
    py: Python<'py>,
    columns: Vec<Column<'py>>,
}

struct Column<'py> {
    name: &'static str,
    texts: Bound<'py, PyList>,
    numbers: Vec<f64>,
    /// Whether every number is a count. A missing one makes the column floats, as in pandas.
    is_whole: bool,
    /// The strings made for the few statuses, which the rows share.
    shared: Vec<(&'static str, Bound<'py, PyString>)>,
}

impl<'py> Columns<'py> {
    pub fn new(py: Python<'py>, names: impl IntoIterator<Item = &'static str>) -> Self {
        let column = |name| Column {
            name,
            texts: PyList::empty(py),
            numbers: vec![],
            is_whole: true,
            shared: vec![],
        };
        Self { py, columns: names.into_iter().map(column).collect() }
    }

    /// Appends whole rows, a value after another.
    pub fn extend(&mut self, values: impl IntoIterator<Item = Value>) -> PyResult<()> {
        for (value, index) in values.into_iter().zip((0..self.columns.len()).cycle()) {
            if index == 0 {
                self.py.check_signals()?;
            }
            self.columns[index].push(value)?;
        }
        Ok(())
    }

    pub fn into_dict(self) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(self.py);
        for Column { name, texts, numbers, is_whole, .. } in self.columns {
            if numbers.is_empty() {
                dict.set_item(name, texts)?;
            } else if is_whole {
                let counts: Vec<_> = numbers.into_iter().map(|count| count as i64).collect();
                dict.set_item(name, counts.into_pyarray(self.py))?;
            } else {
                dict.set_item(name, numbers.into_pyarray(self.py))?;
            }
        }
        Ok(dict)
    }
}

impl Column<'_> {
    fn push(&mut self, value: Value) -> PyResult<()> {
        self.is_whole &= matches!(value, Value::Count(Some(_)));
        match value {
            Value::Text(Cow::Owned(text)) => self.texts.append(text)?,
            Value::Text(Cow::Borrowed(name)) => {
                let place = self.shared.iter().position(|(other, _)| *other == name);
                let place = place.unwrap_or_else(|| {
                    self.shared.push((name, PyString::new(self.texts.py(), name)));
                    self.shared.len() - 1
                });
                self.texts.append(&self.shared[place].1)?;
            }
            Value::Count(count) => self.numbers.push(count.map_or(f64::NAN, |count| count as f64)),
            Value::Score(number) | Value::Chance(number) => {
                self.numbers.push(number.unwrap_or(f64::NAN))
            }
        }
        Ok(())
    }
}
