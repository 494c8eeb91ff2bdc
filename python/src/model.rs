//! Queries. The Python class of the same name adds defaults, docstrings and pickling.

use std::path::PathBuf;
use std::sync::Arc;

use lexassoc::building::windows::WindowOptions;
use lexassoc::columns::{PairColumn, Value};
use lexassoc::export::{Matrix, Values, temporary_name};
use lexassoc::{
    CohesionAnswer, Frequency, Measure, Monitor, NeighborQuery, PairAnswer, Resolver, StopList,
    TextScorer, TightnessAnswer, WordId,
};
use numpy::ndarray::ArrayView2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use pythonize::pythonize;
use rayon::prelude::*;

use crate::build::{TopicArguments, topic_options};
use crate::columns::{Columns, cell, check_lengths, owned_cells};
use crate::errors::{named, noting, raise};
use crate::pairs::answer_pairs;
use crate::text::{conditions, stop_choice};
use crate::threads::{abandonable, pool};

pub type Object<'py> = PyResult<Bound<'py, PyAny>>;
type Table<'py> = PyResult<Bound<'py, PyDict>>;
/// The measures' names, and PPMI's smoothing and shift.
type MeasureArguments = (Vec<String>, f64, f64);

/// The measure of a text scorer, and a stop list in place of the model's.
type ScorerArguments = (String, Option<Vec<String>>);
/// The measure of neighbours if it is not the usual, PPMI's smoothing and shift, the least count
/// of a pair, and whether to keep stop words.
type RankingArguments = (Option<String>, f64, f64, Option<u64>, Option<bool>);

/// So little text is scored in an instant, and is not worth another thread.
const SHORT_TEXT_BYTES: usize = 16 << 10;

#[pyclass(frozen)]
pub struct Model {
    pub model: Arc<lexassoc::Model>,
}

impl Model {
    fn measures(&self, (names, smoothing, shift): MeasureArguments) -> PyResult<Vec<Measure>> {
        let kinds: Vec<_> = names.iter().map(|name| named(name)).collect::<PyResult<_>>()?;
        lexassoc::measures(&self.model, &kinds, smoothing, shift).map_err(raise)
    }

    fn measure(&self, arguments: MeasureArguments) -> PyResult<Measure> {
        Ok(self.measures(arguments)?.pop().unwrap_or_default())
    }

    fn ranking(
        &self,
        (name, smoothing, shift, min_pair_count, keep): RankingArguments,
    ) -> PyResult<NeighborQuery> {
        let mut query = self.model.usual_neighbors();
        let name = name.unwrap_or(query.measure.kind().name().into());
        query.measure = self.measure((vec![name], smoothing, shift))?;
        query.min_pair_count = min_pair_count;
        query.stop_words = stop_choice(keep);
        Ok(query)
    }

    /// Runs a query that may take long.
    pub fn query<T: Send + 'static>(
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
        (measure, stop_words): ScorerArguments,
        score: impl Fn(&mut TextScorer, [&str; N]) -> lexassoc::Result<T> + Send + Sync + 'static,
    ) -> PyResult<Vec<T>> {
        let stop_words = match stop_words {
            Some(words) => {
                noting(py, |monitor| StopList::Given(words).words(self.model.tokeniser(), monitor))?
            }
            None => self.model.stop_words().clone(),
        };
        let measure = named(&measure)?;
        let first = TextScorer::with_stop_words(&self.model, stop_words.clone());
        let mut scorer = first.with_measure(measure).map_err(raise)?;
        let of_row = move |scorer: &mut TextScorer, row: &[String; N]| {
            score(scorer, row.each_ref().map(String::as_str))
        };
        if rows.iter().flatten().map(|text| text.len() + 1).sum::<usize>() < SHORT_TEXT_BYTES {
            let scores = py.detach(|| {
                rows.iter().map(|row| of_row(&mut scorer, row)).collect::<Result<_, _>>()
            });
            return scores.map_err(raise);
        }
        self.query(py, move |model, monitor| {
            let first = TextScorer::with_stop_words(model, stop_words).with_measure(measure)?;
            let scorer = || first.fresh();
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
        part: Vec<String>,
    ) -> Object<'py> {
        let (queries, measures) = ([cell(a)?, cell(b)?], self.measures(measures)?);
        let text = self.model.subcorpus(&conditions(&part)?).map_err(raise)?;
        let look_up = || PairAnswer::within(&text, [&queries[0], &queries[1]], &measures);
        let answer = if part.is_empty() { look_up() } else { pool(a.py())?.install(look_up) };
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
        part: Vec<String>,
    ) -> Table<'py> {
        let (model, measures) = (&*self.model, self.measures(measures)?);
        let text = model.subcorpus(&conditions(&part)?).map_err(raise)?;
        let columns = PairColumn::all(model, &measures);
        let mut table = Columns::new(a.py(), columns.iter().map(|column| column.name()));
        let answer = |resolver: &mut Resolver, pairs: &[[&str; 2]]| {
            let mut values = Vec::with_capacity(pairs.len() * columns.len());
            for (&words, pair) in pairs.iter().zip(text.pairs(resolver, pairs, &measures)?) {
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
    fn frequency<'py>(
        &self,
        py: Python<'py>,
        words: Option<&Bound<'py, PyList>>,
        part: Vec<String>,
    ) -> Table<'py> {
        let (words, part) = (words.map(owned_cells).transpose()?, conditions(&part)?);
        let values = self.query(py, move |model, _| {
            let (text, mut values) = (model.subcorpus(&part)?, Vec::new());
            let mut push = |found: lexassoc::Result<Frequency>| {
                found.map(|found| {
                    values.extend(
                        [Value::Text(found.item.to_owned().into())]
                            .into_iter()
                            .chain(found.values()),
                    )
                })
            };
            match words {
                Some(words) => words
                    .iter()
                    .map(|word| word.trim())
                    .try_for_each(|word| push(Frequency::within(&text, word, model.term(word)?)))?,
                None => Frequency::all_within(text)?.try_for_each(push)?,
            }
            Ok(values)
        })?;
        let mut table = Columns::new(py, ["item"].into_iter().chain(Frequency::COLUMNS));
        table.extend(values)?;
        table.into_dict()
    }

    fn neighbors<'py>(
        &self,
        py: Python<'py>,
        cues: Vec<String>,
        k: usize,
        ranking: RankingArguments,
        part: Vec<String>,
    ) -> Object<'py> {
        let (mut query, part) = (self.ranking(ranking)?, conditions(&part)?);
        query.k = k;
        let found = self.query(py, move |model, _| {
            Ok(model.subcorpus(&part)?.neighbors_of(&cues, &query)?)
        })?;
        Ok(pythonize(py, &found)?)
    }

    fn similar<'py>(
        &self,
        py: Python<'py>,
        words: Vec<String>,
        minus: Vec<String>,
        k: usize,
    ) -> Object<'py> {
        let found = self.query(py, move |model, _| {
            Ok(model.vectors("a list of similar words")?.similar(&words, &minus, k)?)
        })?;
        Ok(pythonize(py, &found)?)
    }

    /// A view of the mapped file, which keeps the model open.
    #[allow(unsafe_code)]
    fn vectors<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let vectors = this.get().model.vectors("an array of vectors").map_err(raise)?;
        let shape = (vectors.values().len() / vectors.dimensions(), vectors.dimensions());
        let view = ArrayView2::from_shape(shape, vectors.values()).expect("the rows are whole");
        // SAFETY: the array holds the model, which is frozen, and so its map stays where it is.
        let array = unsafe { PyArray2::borrow_from_array(&view, this.clone().into_any()) };
        array.readwrite().make_nonwriteable();
        Ok(array)
    }

    fn evaluate_norms<'py>(
        &self,
        py: Python<'py>,
        norms: PathBuf,
        columns: Vec<String>,
        ranking: RankingArguments,
    ) -> Object<'py> {
        let query = self.ranking(ranking)?;
        let result = self.query(py, move |model, _| {
            lexassoc::evaluate_norms(
                model,
                &lexassoc::read_rated_pairs(&norms.into(), &columns)?,
                &query,
            )
        })?;
        Ok(pythonize(py, &result)?)
    }

    fn cohesion(
        &self,
        a: &Bound<'_, PyAny>,
        b: &Bound<'_, PyAny>,
        scorer: ScorerArguments,
    ) -> PyResult<f64> {
        let row = [cell(a)?.into(), cell(b)?.into()];
        let answers = self.score_texts(a.py(), vec![row], scorer, CohesionAnswer::new)?;
        Ok(answers[0].sum.unwrap_or(f64::NAN))
    }

    fn cohesion_many<'py>(
        &self,
        a: &Bound<'py, PyList>,
        b: &Bound<'py, PyList>,
        scorer: ScorerArguments,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let sums = self.score_texts(a.py(), text_pairs(a, b)?, scorer, |scorer, texts| {
            Ok(CohesionAnswer::new(scorer, texts)?.sum.unwrap_or(f64::NAN))
        })?;
        Ok(sums.into_pyarray(a.py()))
    }

    fn cohesion_table<'py>(
        &self,
        a: &Bound<'py, PyList>,
        b: &Bound<'py, PyList>,
        scorer: ScorerArguments,
    ) -> Table<'py> {
        let answers = self.score_texts(a.py(), text_pairs(a, b)?, scorer, CohesionAnswer::new)?;
        let mut table = Columns::new(a.py(), CohesionAnswer::COLUMNS);
        table.extend(answers.iter().flat_map(CohesionAnswer::values))?;
        table.into_dict()
    }

    fn explain_cohesion<'py>(
        &self,
        py: Python<'py>,
        texts: [String; 2],
        k: usize,
        scorer: ScorerArguments,
    ) -> Object<'py> {
        let explained = self.score_texts(py, vec![texts], scorer, move |scorer, [a, b]| {
            Ok((CohesionAnswer::new(scorer, [a, b])?, scorer.explain(a, b, k)?))
        })?;
        Ok(pythonize(py, &explained[0])?)
    }

    fn tightness<'py>(&self, text: &Bound<'py, PyAny>, scorer: ScorerArguments) -> Object<'py> {
        let rows = vec![[cell(text)?.into()]];
        let answers = self.score_texts(text.py(), rows, scorer, |scorer, [text]| {
            TightnessAnswer::new(scorer, text)
        })?;
        Ok(pythonize(text.py(), &answers[0])?)
    }

    fn tightness_table<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        scorer: ScorerArguments,
    ) -> Table<'py> {
        let rows = owned_cells(texts)?.into_iter().map(|text| [text]).collect();
        let answers = self.score_texts(texts.py(), rows, scorer, |scorer, [text]| {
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

    /// The values, columns and row starts of a CSR matrix.
    fn csr<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        window: Option<(u32, String, bool)>,
    ) -> PyResult<[Bound<'py, PyAny>; 3]> {
        let kind = named(kind)?;
        let options = |(window, weight, directed): (u32, String, bool)| {
            let mut options = WindowOptions::new(window);
            (options.weight, options.directed) = (named(&weight)?, directed);
            PyResult::Ok(options)
        };
        let options = window.map(options).transpose()?;
        let csr = self.query(py, move |model, monitor| match options {
            Some(options) => {
                Matrix::of_windows(model, false, &options, &temporary_name("-".as_ref()), monitor)?
                    .to_csr()
            }
            None => Matrix::new(model, kind, false)?.to_csr(),
        })?;
        let values = match csr.values {
            Values::Float(values) => values.into_pyarray(py).into_any(),
            Values::Integer(values) => values.into_pyarray(py).into_any(),
            Values::Double(values) => values.into_pyarray(py).into_any(),
        };
        Ok([
            values,
            csr.columns.into_pyarray(py).into_any(),
            csr.starts.into_pyarray(py).into_any(),
        ])
    }
}
