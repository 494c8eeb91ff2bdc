//! Queries. The Python class of the same name adds defaults, docstrings and pickling.

use std::path::PathBuf;
use std::sync::OnceLock;

use lexassoc::cloze::{self, Lexicon, Method, Scorer, Solver, Story};
use lexassoc::export::{Matrix, Values};
use lexassoc::files::TextFile;
use lexassoc::model::text::StopWords;
use lexassoc::{Measure, MeasureKind, NeighborQuery, PairReport, Resolver, TextScorer};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pythonize::pythonize;
use rayon::prelude::*;

use crate::build::{TopicArguments, topic_options};
use crate::errors::{named, raise};
use crate::threads::parallel;

type Object<'py> = PyResult<Bound<'py, PyAny>>;
/// A measure's name, smoothing and shift.
type MeasureArguments = (String, f64, f64);

/// A story's context, endings and answer.
type GivenStory = ([String; 4], [String; 2], Option<usize>);

#[derive(FromPyObject)]
pub enum Stories {
    File(PathBuf),
    Given(Vec<GivenStory>),
}

impl Stories {
    fn read(self) -> lexassoc::Result<Vec<Story>> {
        let given = match self {
            Self::File(path) => return cloze::read_stories(&path.into()),
            Self::Given(given) => given,
        };
        let story = |(number, (context, endings, answer)): (usize, GivenStory)| match answer {
            None | Some(1 | 2) => Ok(Story {
                id: number.to_string(),
                context,
                endings,
                answer: answer.map(|answer| answer - 1),
            }),
            Some(_) => Err(lexassoc::Error::Invalid(format!(
                "the answer of story {number} must be 1 or 2"
            ))),
        };
        (1..).zip(given).map(story).collect()
    }
}

fn lexicon(path: Option<PathBuf>) -> lexassoc::Result<Lexicon> {
    static VADER: OnceLock<Lexicon> = OnceLock::new();
    path.map_or_else(
        || Ok(VADER.get_or_init(Lexicon::vader).clone()),
        |path| Lexicon::read(&path.into()),
    )
}

#[pyclass(frozen)]
pub struct Model {
    model: lexassoc::Model,
    english: StopWords,
}

impl Model {
    fn measure(&self, (name, smoothing, shift): MeasureArguments) -> PyResult<Measure> {
        self.model.measure(named(&name)?, smoothing, shift).map_err(raise)
    }

    fn scorer(&self, stop_words: Option<&[String]>) -> TextScorer<'_> {
        let split = self.model.tokeniser().settings().split;
        TextScorer::with_stop_words(
            &self.model,
            stop_words.map_or(self.english.clone(), |words| StopWords::new(words, split)),
        )
    }
}

fn check_lengths(a: usize, b: usize) -> PyResult<()> {
    (a == b).then_some(()).ok_or_else(|| {
        PyValueError::new_err(format!(
            "the two lists have {a} and {b} items, and must be of one length"
        ))
    })
}

/// Runs `work` on a share of `items` for each thread. A few are not worth waking the threads for.
fn in_shares<I: Sync>(
    py: Python<'_>,
    items: &[I],
    few: usize,
    work: impl Fn(&[I]) -> lexassoc::Result<Vec<f64>> + Sync,
) -> PyResult<Vec<f64>> {
    if items.len() <= few {
        return py.detach(|| work(items)).map_err(raise);
    }
    parallel(py, || {
        let shares = items.par_chunks(items.len().div_ceil(rayon::current_num_threads()));
        Ok(shares.map(&work).collect::<lexassoc::Result<Vec<_>>>()?.concat())
    })
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let model = py.detach(|| lexassoc::Model::open(path)).map_err(raise)?;
        Ok(Self { english: StopWords::english(model.tokeniser().settings().split), model })
    }

    fn info<'py>(&self, py: Python<'py>) -> Object<'py> {
        Ok(pythonize(py, &lexassoc::cli::Info::of(self.model.manifest()))?)
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        parallel(py, || Ok(lexassoc::Model::verify(self.model.path()).map(drop)?))
    }

    fn words(&self) -> PyResult<Vec<&str>> {
        (0..self.model.totals().words).map(|id| self.model.word(id).map_err(raise)).collect()
    }

    fn tokenise(&self, text: &str) -> Vec<String> {
        self.model.tokeniser().words(text)
    }

    fn index(&self, word: &str) -> PyResult<Option<u32>> {
        Ok(self.model.term(word).map_err(raise)?.known())
    }

    fn pnpmi(&self, a: &str, b: &str) -> PyResult<f64> {
        self.model.pnpmi(a, b).map_err(raise)
    }

    fn pair<'py>(
        &self,
        py: Python<'py>,
        a: &str,
        b: &str,
        measure: MeasureArguments,
    ) -> Object<'py> {
        Ok(pythonize(
            py,
            &PairReport::new(&self.model, [a, b], &self.measure(measure)?).map_err(raise)?,
        )?)
    }

    fn score_many<'py>(
        &self,
        py: Python<'py>,
        a: Vec<Bound<'py, PyString>>,
        b: Vec<Bound<'py, PyString>>,
        measure: MeasureArguments,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        check_lengths(a.len(), b.len())?;
        let measure = self.measure(measure)?;
        let pairs: Vec<_> = a
            .iter()
            .zip(&b)
            .map(|(a, b)| Ok([a.to_str()?, b.to_str()?]))
            .collect::<PyResult<_>>()?;
        let scores = in_shares(py, &pairs, 4096, |pairs| {
            let (mut resolver, mut scores) =
                (Resolver::new(&self.model), Vec::with_capacity(pairs.len()));
            for batch in pairs.chunks(4096) {
                if measure.kind() == MeasureKind::Pnpmi {
                    scores.extend(resolver.pnpmi_many(batch)?);
                } else {
                    scores.extend(
                        resolver
                            .pairs(batch)?
                            .iter()
                            .map(|pair| pair.score(&measure).unwrap_or(f64::NAN)),
                    );
                }
            }
            Ok(scores)
        })?;
        Ok(scores.into_pyarray(py))
    }

    fn neighbors(
        &self,
        py: Python<'_>,
        cues: Vec<String>,
        k: usize,
        measure: MeasureArguments,
        min_pair_count: Option<u64>,
    ) -> PyResult<Vec<(String, f64)>> {
        let query = NeighborQuery { k, measure: self.measure(measure)?, min_pair_count };
        let found = parallel(py, || Ok(self.model.neighbors_of(&cues, &query)?))?;
        Ok(found.into_iter().map(|neighbor| (neighbor.word, neighbor.score)).collect())
    }

    fn cohesion_many<'py>(
        &self,
        py: Python<'py>,
        a: Vec<String>,
        b: Vec<String>,
        stop_words: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        check_lengths(a.len(), b.len())?;
        let pairs: Vec<_> = a.iter().zip(&b).collect();
        let sums = in_shares(py, &pairs, 64, |pairs| {
            let mut scorer = self.scorer(stop_words.as_deref());
            pairs.iter().map(|(a, b)| Ok(scorer.cohesion(a, b)?.sum)).collect()
        })?;
        Ok(sums.into_pyarray(py))
    }

    fn cohesion(
        &self,
        py: Python<'_>,
        a: &str,
        b: &str,
        stop_words: Option<Vec<String>>,
    ) -> PyResult<f64> {
        Ok(py.detach(|| self.scorer(stop_words.as_deref()).cohesion(a, b)).map_err(raise)?.sum)
    }

    fn explain_cohesion<'py>(
        &self,
        py: Python<'py>,
        a: &str,
        b: &str,
        k: usize,
        stop_words: Option<Vec<String>>,
    ) -> Object<'py> {
        let mut scorer = self.scorer(stop_words.as_deref());
        Ok(pythonize(
            py,
            &py.detach(|| Ok((scorer.cohesion(a, b)?, scorer.explain(a, b, k)?)))
                .map_err(raise::<lexassoc::Error>)?,
        )?)
    }

    fn tightness<'py>(
        &self,
        py: Python<'py>,
        text: &str,
        stop_words: Option<Vec<String>>,
    ) -> Object<'py> {
        Ok(pythonize(
            py,
            &py.detach(|| self.scorer(stop_words.as_deref()).tightness(text)).map_err(raise)?,
        )?)
    }

    fn topics<'py>(
        &self,
        py: Python<'py>,
        topics: Vec<Vec<String>>,
        arguments: TopicArguments,
    ) -> Object<'py> {
        let options = topic_options(arguments)?;
        Ok(pythonize(
            py,
            &py.detach(|| lexassoc::topics::from_model(&self.model, &topics, &options))
                .map_err(raise)?,
        )?)
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        pairs: PathBuf,
        measure: MeasureArguments,
    ) -> Object<'py> {
        let measure = self.measure(measure)?;
        let result = py.detach(|| {
            lexassoc::evaluate(&self.model, &lexassoc::read_rated_pairs(&pairs.into())?, &measure)
        });
        Ok(pythonize(py, &result.map_err(raise)?)?)
    }

    /// The summary, and each story's ending from 1.
    fn cloze<'py>(
        &self,
        py: Python<'py>,
        stories: Stories,
        system: &str,
        scorer: Option<PathBuf>,
        lexicon_file: Option<PathBuf>,
    ) -> Object<'py> {
        let system = named(system)?;
        let (decisions, summary) = parallel(py, || {
            let run = |method| Solver::new(&self.model, method)?.run(&stories.read()?);
            let (trained, words);
            if let Some(path) = scorer {
                trained = Scorer::open(path)?;
                return run(Method::Trained(&trained));
            }
            words = lexicon(lexicon_file)?;
            run(Method::Rules(system, &words))
        })?;
        let endings: Vec<_> =
            decisions.iter().map(|decision| decision.ending.map(|index| index + 1)).collect();
        Ok(pythonize(py, &(summary, endings))?)
    }

    fn train_cloze<'py>(
        &self,
        py: Python<'py>,
        labelled: Stories,
        output: PathBuf,
        unlabelled: Option<PathBuf>,
        lexicon_file: Option<PathBuf>,
        options: (usize, u64),
    ) -> Object<'py> {
        let training = parallel(py, || {
            let unlabelled = unlabelled
                .map(|path| cloze::read_whole_stories(&TextFile::from(path)))
                .transpose()?;
            let options = cloze::TrainOptions { folds: options.0, seed: options.1 };
            let (scorer, training) = cloze::train(
                &self.model,
                &labelled.read()?,
                &unlabelled.unwrap_or_default(),
                lexicon(lexicon_file)?,
                &options,
            )?;
            scorer.save(output).map(|()| training)
        })?;
        Ok(pythonize(py, &training)?)
    }

    /// The values, columns and row starts of a CSR matrix.
    fn csr<'py>(&self, py: Python<'py>, kind: &str) -> PyResult<[Bound<'py, PyAny>; 3]> {
        let kind = named(kind)?;
        let csr = parallel(py, || Matrix::new(&self.model, kind, false)?.to_csr())?;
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
