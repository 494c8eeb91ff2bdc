//! Story Cloze: choosing endings, and training a scorer.

use std::path::PathBuf;
use std::sync::OnceLock;

use lexassoc::cloze::{Lexicon, Method, Scorer, Solver, TrainOptions, TrainingData};
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::errors::named;
use crate::model::{Model, Object};
use crate::stories::StorySource;

fn lexicon(path: Option<PathBuf>) -> lexassoc::Result<Lexicon> {
    static VADER: OnceLock<Lexicon> = OnceLock::new();
    path.map_or_else(
        || Ok(VADER.get_or_init(Lexicon::vader).clone()),
        |path| Lexicon::read(&path.into()),
    )
}

/// The summary, and each story's ending from 1.
#[pyfunction]
pub fn choose_endings<'py>(
    model: &Model,
    py: Python<'py>,
    stories: StorySource,
    system: &str,
    scorer: Option<PathBuf>,
    lexicon_file: Option<PathBuf>,
) -> Object<'py> {
    let (system, stories) = (named(system)?, stories.into_stories()?);
    let (decisions, summary) = model.query(py, move |model, _| {
        let stories = stories.read()?;
        match scorer {
            Some(path) => Solver::new(model, Method::Trained(&Scorer::open(path)?))?.run(&stories),
            None => {
                Solver::new(model, Method::Rules(system, &lexicon(lexicon_file)?))?.run(&stories)
            }
        }
    })?;
    let endings: Vec<_> =
        decisions.iter().map(|decision| decision.ending.map(|index| index + 1)).collect();
    Ok(pythonize(py, &(summary, endings))?)
}

#[pyfunction]
pub fn train_cloze<'py>(
    model: &Model,
    py: Python<'py>,
    labelled: StorySource,
    output: PathBuf,
    unlabelled: Option<PathBuf>,
    lexicon_file: Option<PathBuf>,
    folds_and_seed: (usize, u64),
) -> Object<'py> {
    let data = TrainingData {
        labelled: labelled.into_stories()?,
        unlabelled: unlabelled.into_iter().map(Into::into).collect(),
        lexicon: lexicon_file.map(Into::into),
    };
    let mut options = TrainOptions::default();
    (options.folds, options.seed) = folds_and_seed;
    let training = model
        .query(py, move |model, monitor| data.train_into(model, &output, &options, monitor))?;
    Ok(pythonize(py, &training)?)
}
