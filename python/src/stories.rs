//! Story Cloze stories from Python.

use std::path::PathBuf;

use lexassoc::cloze::{Stories, Story};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A story's context, endings and answer from 1.
type GivenStory = ([String; 4], [String; 2], Option<usize>);

#[derive(FromPyObject)]
pub enum StorySource {
    File(PathBuf),
    Given(Vec<GivenStory>),
}

impl StorySource {
    pub fn into_stories(self) -> PyResult<Stories> {
        let story = |(number, (context, endings, answer)): (usize, GivenStory)| match answer {
            None | Some(1 | 2) => Ok(Story {
                id: number.to_string(),
                context,
                endings,
                answer: answer.map(|answer| answer - 1),
            }),
            Some(_) => {
                Err(PyValueError::new_err(format!("the answer of story {number} must be 1 or 2")))
            }
        };
        match self {
            Self::File(path) => Ok(Stories::File(path.into())),
            Self::Given(given) => {
                (1..).zip(given).map(story).collect::<PyResult<_>>().map(Stories::Given)
            }
        }
    }
}
