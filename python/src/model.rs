//! Queries. The Python class of the same name adds defaults, docstrings and pickling.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use lexassoc::cloze::{Lexicon, Method, Scorer, Solver, TrainOptions, TrainingData};
use lexassoc::columns::{PairColumn, Value};
use lexassoc::export::{Matrix, Values};
use lexassoc::{
    CohesionAnswer, Frequency, Measure, Monitor, NeighborQuery, PairAnswer, Resolver, StopList,
    TextScorer, TightnessAnswer, WordId,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use pythonize::pythonize;
use rayon::prelude::*;

use crate::build::{TopicArguments, topic_options};
use crate::columns::{Columns, cell, check_lengths, owned_cells};
use crate::errors::{named, noting, raise};
use crate::pairs::answer_pairs;
use crate::stories::StorySource;
use crate::threads::abandonable;

type Object<'py> = PyResult<Bound<'py, PyAny>>;
type Table<'py> = PyResult<Bound<'py, PyDict>>;
/// The measures' names, and PPMI's smoothing and shift.
type MeasureArguments = (Vec<String>, f64, f64);

/// So little text is scored in an instant, and is not worth another thread.
const SHORT_TEXT_BYTES: usize = 16 << 10;

fn lexicon(path: Option<PathBuf>) -> lexassoc::Result<Lexicon> {
    static VADER: OnceLock<Lexicon> = OnceLock::new();
    path.map_or_else(
        || Ok(VADER.get_or_init(Lexicon::vader).clone()),
        |path| Lexicon::read(&path.into()),
    )
}

#[pyclass(frozen)]
pub struct Model {
    model: Arc<lexassoc::Model>,
}

impl Model {
    fn measures(&self, (names, smoothing, shift): MeasureArguments) -> PyResult<Vec<Measure>> {
        let kinds: Vec<_> = names.iter().map(|name| named(name)).collect::<PyResult<_>>()?;
        lexassoc::measures(&self.model, &kinds, smoothing, shift).map_err(raise)
    }

    fn measure(&self, arguments: MeasureArguments) -> PyResult<Measure> {
        Ok(self.measures(arguments)?.pop().unwrap_or_default())
    }

    /// Runs a query that may take long.
    fn query<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&lexassoc::Model, &Monitor) -> lexassoc::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let model = self.model.clone();
        abandonable(py, move |monitor| work(&model, monitor))
    }

    /// What `score` makes of each row, which has `N` texts.
    fn score_texts<const N: usize, T: Send + 'static>(
        &self,
        py: Python<'_>,
        rows: Vec<[String; N]>,
        stop_words: Option<Vec<String>>,
        score: impl Fn(&mut TextScorer, [&str; N]) -> lexassoc::Result<T> + Send + Sync + 'static,
    ) -> PyResult<Vec<T>> {
        let stop_words = match stop_words {
            Some(words) => {
                noting(py, |monitor| StopList::Given(words).words(self.model.tokeniser(), monitor))?
            }
            None => self.model.stop_words().clone(),
        };
        let of_row = move |scorer: &mut TextScorer, row: &[String; N]| {
            score(scorer, row.each_ref().map(String::as_str))
        };
        if rows.iter().flatten().map(|text| text.len() + 1).sum::<usize>() < SHORT_TEXT_BYTES {
            let mut scorer = TextScorer::with_stop_words(&self.model, stop_words);
            let scores = py.detach(|| {
                rows.iter().map(|row| of_row(&mut scorer, row)).collect::<Result<_, _>>()
            });
            return scores.map_err(raise);
        }
        self.query(py, move |model, monitor| {
            let scorer = || TextScorer::with_stop_words(model, stop_words.clone());
            let checked = |scorer: &mut _, row| {
                monitor.check().map_err(Into::into).and_then(|()| of_row(scorer, row))
            };
            rows.par_iter().map_init(scorer, checked).collect()
        })
    }
}

fn text_pairs(a: &Bound<'_, PyList>, b: &Bound<'_, PyList>) -> PyResult<Vec<[String; 2]>> {
    check_lengths(a, b)?;
    Ok(owned_cells(a)?.into_iter().zip(owned_cells(b)?).map(Into::into).collect())
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let model = py.detach(|| lexassoc::Model::open(path)).map_err(raise)?;
        Ok(Self { model: model.into() })
    }

    fn info<'py>(&self, py: Python<'py>) -> Object<'py> {
        Ok(pythonize(py, &lexassoc::Info::of_model(&self.model))?)
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.query(py, |model, _| Ok(lexassoc::Model::verify(model.path()).map(drop)?))
    }

    fn words(&self) -> PyResult<Vec<&str>> {
        self.model.known_ids().map(|id| self.model.word(id).map_err(raise)).collect()
    }

    fn tokenise(&self, text: &str) -> Vec<String> {
        self.model.tokeniser().words(text)
    }

    fn index(&self, word: &str) -> PyResult<Option<u32>> {
        Ok(self.model.term(word).map_err(raise)?.known().map(WordId::index))
    }

    fn pnpmi(&self, a: &Bound<'_, PyAny>, b: &Bound<'_, PyAny>) -> PyResult<f64> {
        let score = self.model.pnpmi_of_words(&cell(a)?, &cell(b)?);
        Ok(score.map_err(raise)?.unwrap_or(f64::NAN))
    }

    fn pair<'py>(
        &self,
        a: &Bound<'py, PyAny>,
        b: &Bound<'py, PyAny>,
        measures: MeasureArguments,
    ) -> Object<'py> {
        let (queries, measures) = ([cell(a)?, cell(b)?], self.measures(measures)?);
        let answer = PairAnswer::new(&self.model, [&queries[0], &queries[1]], &measures);
        Ok(pythonize(a.py(), &answer.map_err(raise)?)?)
    }

    fn score_many<'py>(
        &self,
        a: &Bound<'py, PyList>,
        b: &Bound<'py, PyList>,
        measure: MeasureArguments,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (measure, mut all) = (self.measure(measure)?, Vec::with_capacity(a.len()));
        let answer =
            |resolver: &mut Resolver, pairs: &[[&str; 2]]| Ok(resolver.scores(pairs, &measure)?);
        answer_pairs(&self.model, [a, b], answer, |scores| {
            all.extend(scores.into_iter().map(|score| score.unwrap_or(f64::NAN)));
            Ok(())
        })?;
        Ok(all.into_pyarray(a.py()))
    }

    fn pair_table<'py>(
        &self,
        a: &Bound<'py, PyList>,
        b: &Bound<'py, PyList>,
        measures: MeasureArguments,
    ) -> Table<'py> {
        let (model, measures) = (&*self.model, self.measures(measures)?);
        let columns = PairColumn::all(model, &measures);
        let mut table = Columns::new(a.py(), columns.iter().map(|column| column.name()));
        let answer = |resolver: &mut Resolver, pairs: &[[&str; 2]]| {
            let mut values = Vec::with_capacity(pairs.len() * columns.len());
            for (&words, pair) in pairs.iter().zip(resolver.pairs(pairs)?) {
                let mut answer = PairAnswer::of(model, words, &pair, &measures)?;
                answer.pnpmi = pair.score(&Measure::default());
                values.extend(columns.iter().map(|column| column.value(&answer)));
            }
            Ok(values)
        };
        answer_pairs(model, [a, b], answer, |values| table.extend(values))?;
        table.into_dict()
    }

    /// Of the given words, or of the whole vocabulary.
    fn frequency<'py>(&self, py: Python<'py>, words: Option<&Bound<'py, PyList>>) -> Table<'py> {
        let mut table = Columns::new(py, ["item"].into_iter().chain(Frequency::COLUMNS));
        let mut push = |found: lexassoc::Result<Frequency>| {
            let found = found.map_err(raise)?;
            table.extend(
                [Value::Text(found.item.to_owned().into())].into_iter().chain(found.values()),
            )
        };
        match words {
            Some(words) => words
                .iter()
                .try_for_each(|word| push(Frequency::new(&self.model, cell(&word)?.trim())))?,
            None => Frequency::all(&self.model).map_err(raise)?.try_for_each(push)?,
        }
        table.into_dict()
    }

    fn neighbors<'py>(
        &self,
        py: Python<'py>,
        cues: Vec<String>,
        k: usize,
        measure: MeasureArguments,
        min_pair_count: Option<u64>,
    ) -> Object<'py> {
        let mut query = NeighborQuery::default();
        query.k = k;
        query.measure = self.measure(measure)?;
        query.min_pair_count = min_pair_count;
        Ok(pythonize(py, &self.query(py, move |model, _| Ok(model.neighbors_of(&cues, &query)?))?)?)
    }

    fn cohesion(
        &self,
        a: &Bound<'_, PyAny>,
        b: &Bound<'_, PyAny>,
        stop_words: Option<Vec<String>>,
    ) -> PyResult<f64> {
        let row = [cell(a)?.into(), cell(b)?.into()];
        let answers = self.score_texts(a.py(), vec![row], stop_words, CohesionAnswer::new)?;
        Ok(answers[0].sum.unwrap_or(f64::NAN))
    }

    fn cohesion_many<'py>(
        &self,
        a: &Bound<'py, PyList>,
        b: &Bound<'py, PyList>,
        stop_words: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let sums = self.score_texts(a.py(), text_pairs(a, b)?, stop_words, |scorer, texts| {
            Ok(CohesionAnswer::new(scorer, texts)?.sum.unwrap_or(f64::NAN))
        })?;
        Ok(sums.into_pyarray(a.py()))
    }

    fn cohesion_table<'py>(
        &self,
        a: &Bound<'py, PyList>,
        b: &Bound<'py, PyList>,
        stop_words: Option<Vec<String>>,
    ) -> Table<'py> {
        let answers =
            self.score_texts(a.py(), text_pairs(a, b)?, stop_words, CohesionAnswer::new)?;
        let mut table = Columns::new(a.py(), CohesionAnswer::COLUMNS);
        table.extend(answers.iter().flat_map(CohesionAnswer::values))?;
        table.into_dict()
    }

    fn explain_cohesion<'py>(
        &self,
        py: Python<'py>,
        texts: [String; 2],
        k: usize,
        stop_words: Option<Vec<String>>,
    ) -> Object<'py> {
        let explained = self.score_texts(py, vec![texts], stop_words, move |scorer, [a, b]| {
            Ok((CohesionAnswer::new(scorer, [a, b])?, scorer.explain(a, b, k)?))
        })?;
        Ok(pythonize(py, &explained[0])?)
    }

    fn tightness<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        stop_words: Option<Vec<String>>,
    ) -> Object<'py> {
        let rows = vec![[cell(text)?.into()]];
        let answers = self.score_texts(text.py(), rows, stop_words, |scorer, [text]| {
            TightnessAnswer::new(scorer, text)
        })?;
        Ok(pythonize(text.py(), &answers[0])?)
    }

    fn tightness_table<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        stop_words: Option<Vec<String>>,
    ) -> Table<'py> {
        let rows = owned_cells(texts)?.into_iter().map(|text| [text]).collect();
        let answers = self.score_texts(texts.py(), rows, stop_words, |scorer, [text]| {
            Ok(TightnessAnswer::new(scorer, text)?.values())
        })?;
        let mut table = Columns::new(texts.py(), TightnessAnswer::COLUMNS);
        table.extend(answers.into_iter().flatten())?;
        table.into_dict()
    }

    fn topics<'py>(
        &self,
        py: Python<'py>,
        topics: Vec<Vec<String>>,
        arguments: TopicArguments,
    ) -> Object<'py> {
        let options = topic_options(arguments)?;
        let scores =
            self.query(py, move |model, _| lexassoc::topics::from_model(model, &topics, &options))?;
        Ok(pythonize(py, &scores)?)
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        pairs: PathBuf,
        columns: Vec<String>,
        measure: MeasureArguments,
    ) -> Object<'py> {
        let measure = self.measure(measure)?;
        let result = self.query(py, move |model, _| {
            lexassoc::evaluate(
                model,
                &lexassoc::read_rated_pairs(&pairs.into(), &columns)?,
                &measure,
            )
        })?;
        Ok(pythonize(py, &result)?)
    }

    /// The summary, and each story's ending from 1.
    fn cloze<'py>(
        &self,
        py: Python<'py>,
        stories: StorySource,
        system: &str,
        scorer: Option<PathBuf>,
        lexicon_file: Option<PathBuf>,
    ) -> Object<'py> {
        let (system, stories) = (named(system)?, stories.into_stories()?);
        let (decisions, summary) = self.query(py, move |model, _| {
            let stories = stories.read()?;
            match scorer {
                Some(path) => {
                    Solver::new(model, Method::Trained(&Scorer::open(path)?))?.run(&stories)
                }
                None => Solver::new(model, Method::Rules(system, &lexicon(lexicon_file)?))?
                    .run(&stories),
            }
        })?;
        let endings: Vec<_> =
            decisions.iter().map(|decision| decision.ending.map(|index| index + 1)).collect();
        Ok(pythonize(py, &(summary, endings))?)
    }

    fn train_cloze<'py>(
        &self,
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
        let training = self
            .query(py, move |model, monitor| data.train_into(model, &output, &options, monitor))?;
        Ok(pythonize(py, &training)?)
    }

    /// The values, columns and row starts of a CSR matrix.
    fn csr<'py>(&self, py: Python<'py>, kind: &str) -> PyResult<[Bound<'py, PyAny>; 3]> {
        let kind = named(kind)?;
        let csr = self.query(py, move |model, _| Matrix::new(model, kind, false)?.to_csr())?;
        let values = match csr.values {
            Values::Float(values) => values.into_pyarray(py).into_any(),
            Values::Integer(values) => values.into_pyarray(py).into_any(),
        };
        Ok([
            values,
            csr.columns.into_pyarray(py).into_any(),
            csr.starts.into_pyarray(py).into_any(),
        ])
    }
}
