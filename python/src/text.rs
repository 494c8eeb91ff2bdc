//! The questions that read a corpus's text, or compare its parts.

use lexassoc::{
    CollocateQuery, CompareQuery, ConcordanceQuery, Condition, Convention, SpanMeasure, StopChoice,
    figures,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::errors::named;
use crate::model::{Model, Object};

/// Reads each `FIELD=VALUE`.
pub fn conditions(texts: &[String]) -> PyResult<Vec<Condition>> {
    texts.iter().map(|text| named(text)).collect()
}

/// From Python's `keep_stopwords`, which may be `None`.
pub fn stop_choice(keep: Option<bool>) -> StopChoice {
    keep.map_or(StopChoice::Usual, |keep| if keep { StopChoice::Keep } else { StopChoice::Drop })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CollocateArguments {
    k: usize,
    left: u32,
    right: u32,
    overlaps: bool,
    measure: String,
    min_pair_count: Option<u64>,
    keep_stopwords: Option<bool>,
}

#[pyfunction]
pub fn collocates<'py>(
    py: Python<'py>,
    model: &Model,
    item: String,
    given: CollocateArguments,
    part: Vec<String>,
) -> Object<'py> {
    let (mut query, part) = (CollocateQuery::default(), conditions(&part)?);
    (query.k, query.left, query.right) = (given.k, given.left, given.right);
    query.convention = if given.overlaps { Convention::Overlaps } else { Convention::Surface };
    query.measure = SpanMeasure::parse(&given.measure).map_err(PyValueError::new_err)?;
    query.min_pair_count = given.min_pair_count;
    query.stop_words = stop_choice(given.keep_stopwords);
    let found = model
        .query(py, move |model, _| lexassoc::collocates(&model.subcorpus(&part)?, &item, &query))?;
    Ok(pythonize(py, &found)?)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ConcordanceArguments {
    n: Option<usize>,
    skip: usize,
    other: Option<String>,
    window: Option<u32>,
    sort: String,
    seed: Option<u64>,
}

#[pyfunction]
pub fn concordance<'py>(
    py: Python<'py>,
    model: &Model,
    item: String,
    given: ConcordanceArguments,
    part: Vec<String>,
) -> Object<'py> {
    let (mut query, part) = (ConcordanceQuery::default(), conditions(&part)?);
    (query.count, query.skip) = (given.n.unwrap_or(usize::MAX), given.skip);
    (query.with, query.window) = (given.other, given.window);
    (query.order, query.sample) = (named(&given.sort)?, given.seed);
    let found = model.query(py, move |model, _| {
        lexassoc::concordance(&model.subcorpus(&part)?, &item, &query)
    })?;
    Ok(pythonize(py, &found.lines)?)
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    models: [PyRef<'py, Model>; 2],
    parts: [Vec<String>; 2],
    word: Option<String>,
    k: Option<usize>,
    keep_stopwords: Option<bool>,
) -> Object<'py> {
    let mut query = CompareQuery::default();
    (query.word, query.k, query.stop_words) = (word, k, stop_choice(keep_stopwords));
    let (second, [of_a, of_b]) =
        (models[1].model.clone(), [conditions(&parts[0])?, conditions(&parts[1])?]);
    let found = models[0].query(py, move |first, _| {
        lexassoc::compare(&first.subcorpus(&of_a)?, &second.subcorpus(&of_b)?, &query)
    })?;
    Ok(pythonize(py, &found)?)
}

/// The points. They are also drawn in `figure`, as SVG.
#[pyfunction]
pub fn trend<'py>(
    py: Python<'py>,
    model: &Model,
    items: Vec<String>,
    by: String,
    per: Option<&str>,
    part: Vec<String>,
    figure: Option<std::path::PathBuf>,
) -> Object<'py> {
    let (per, part) = (per.map(named).transpose()?, conditions(&part)?);
    let found = model.query(py, move |model, _| {
        let points = lexassoc::trend(&model.subcorpus(&part)?, &items, &by, per)?;
        if let Some(path) = figure {
            let drawn =
                figures::trend(&items.join(" and "), per.map_or(&by, |per| per.name()), &points);
            lexassoc::files::Saved::whole(&path, &model.files(), drawn.file().as_bytes())?;
        }
        Ok(points)
    })?;
    Ok(pythonize(py, &found)?)
}
