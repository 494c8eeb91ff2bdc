//! The calls that read a corpus or write a model.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Instant;

use lexassoc::building::cluster::{self, Coordinator};
use lexassoc::corpus::{ReadOptions, Text};
use lexassoc::files::printable;
use lexassoc::topics::{self, TopicOptions};
use lexassoc::{BuildInfo, Built, Corpus, Monitor, Resources, TerminalProgress, summary};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::columns::{cell, is_missing};
use crate::errors::{named, raise};
use crate::settings::{Options, merge_options, resources};
use crate::threads::interruptible;

/// A build's summary for people, and the fields of `lexassoc build --json`.
type Outcome<'py> = PyResult<(String, Bound<'py, PyAny>)>;

fn outcome<'py>(
    py: Python<'py>,
    built: &Built,
    output: &std::path::Path,
    start: Instant,
) -> Outcome<'py> {
    let summary = printable(&summary(built, output, start.elapsed())).into_owned();
    Ok((summary, pythonize::pythonize(py, &BuildInfo::of(built))?))
}

fn monitor(progress: bool) -> Monitor {
    if progress { Monitor::new(TerminalProgress::default()) } else { Monitor::default() }
}

/// A list of paths, or an iterator of texts.
#[derive(FromPyObject)]
pub enum Source<'py> {
    Paths(Vec<PathBuf>),
    Texts(Bound<'py, PyAny>),
}

/// Runs `work` on a corpus. An iterator is advanced by the calling thread, to which it may be
/// tied, as a database cursor is.
fn with_corpus<T: Send>(
    py: Python<'_>,
    source: Source<'_>,
    read: &ReadOptions,
    monitor: &Monitor,
    work: impl FnOnce(Corpus) -> lexassoc::Result<T> + Send,
) -> PyResult<T> {
    match source {
        Source::Paths(paths) => {
            interruptible(py, monitor, || work(Corpus::Paths(paths)), || Ok(()))
        }
        Source::Texts(texts) => {
            let (sender, batches) = sync_channel::<Vec<Text>>(4);
            let corpus = Corpus::Texts(Box::new(batches.into_iter().flatten().map(Ok)));
            // The build must know of a failure before it sees the end of its texts.
            let feed = move || {
                feed(&texts, read, &sender)
                    .inspect_err(|_| monitor.cancel_flag().store(true, Relaxed))
            };
            interruptible(py, monitor, || work(corpus), feed)
        }
    }
}

fn feed(
    texts: &Bound<'_, PyAny>,
    read: &ReadOptions,
    sender: &SyncSender<Vec<Text>>,
) -> PyResult<()> {
    const BATCH_BYTES: usize = 256 << 10;
    let py = texts.py();
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for (index, item) in texts.try_iter()?.enumerate() {
        let text = to_record(&item?, index, read)?;
        bytes += text.as_str().len() + size_of::<Text>();
        batch.push(text);
        if bytes >= BATCH_BYTES {
            py.check_signals()?;
            let full = std::mem::take(&mut batch);
            bytes = 0;
            // A build that has stopped listening has an error of its own to raise.
            if py.detach(|| sender.send(full)).is_err() {
                return Ok(());
            }
        }
    }
    let _ = py.detach(|| sender.send(batch));
    Ok(())
}

/// A text, or a dict with a text and the fields that `read` asks for. Its others are not kept.
fn to_record(item: &Bound<'_, PyAny>, index: usize, read: &ReadOptions) -> PyResult<Text> {
    let Ok(record) = item.cast::<PyDict>() else { return to_text(item, index) };
    let get = |name: &str| {
        let remedy = "Give every dict the same keys, with None for a missing value";
        record.get_item(name)?.ok_or_else(|| {
            PyTypeError::new_err(format!("item {index} is a dict without {name:?}. {remedy}"))
        })
    };
    let field = |name: &String| {
        let value = get(name)?;
        // A column of whole numbers with a gap is one of floats, which `cell` spells as they were.
        Ok((name.clone(), cell(&value).map_or_else(|_| value.to_string(), Into::into)))
    };
    let text = to_text(&get(read.text_field.as_deref().unwrap_or("text"))?, index)?;
    Ok(Text::WithFields(text.into(), read.fields.iter().map(field).collect::<PyResult<_>>()?))
}

fn to_text(item: &Bound<'_, PyAny>, index: usize) -> PyResult<Text> {
    if let Ok(text) = item.cast::<PyString>() {
        return Ok(Text::Document(text.to_string_lossy().into()));
    }
    // Python joins a list several times faster than its items can be fetched one by one.
    let join = || {
        let joined = pyo3::intern!(item.py(), " ")
            .call_method1(pyo3::intern!(item.py(), "join"), (item,))?;
        PyResult::Ok(Text::Paragraph(joined.cast::<PyString>()?.to_string_lossy().into()))
    };
    if item.is_instance_of::<PyList>()
        && let Ok(paragraph) = join()
    {
        return Ok(paragraph);
    }
    // An Arrow column yields scalars.
    if let Some(as_py) = item.getattr_opt("as_py")? {
        return to_text(&as_py.call0()?, index);
    }
    let kind = item.get_type().name()?;
    if is_missing(item)? {
        return Ok(Text::Paragraph(String::new()));
    }
    let joined = join().ok().filter(|_| !item.is_instance_of::<PyDict>());
    joined.ok_or_else(|| {
        PyTypeError::new_err(format!(
            "item {index} is a {kind}, and not a string or a list of strings"
        ))
    })
}

/// Builds a model.
#[pyfunction]
pub fn build<'py>(
    py: Python<'py>,
    source: Source<'_>,
    output: PathBuf,
    options: &Options,
    progress: bool,
) -> Outcome<'py> {
    let (start, monitor) = (Instant::now(), monitor(progress));
    let built = with_corpus(py, source, &options.0.read, &monitor, |corpus| {
        Ok(lexassoc::build(corpus, &output, &options.0, &monitor)?)
    })?;
    outcome(py, &built, &output, start)
}

/// Merges models.
#[pyfunction]
pub fn merge<'py>(
    models: Vec<PathBuf>,
    output: PathBuf,
    settings: &Bound<'py, PyDict>,
    progress: bool,
) -> Outcome<'py> {
    let (py, start, options, monitor) =
        (settings.py(), Instant::now(), merge_options(settings)?, monitor(progress));
    let manifest = interruptible(
        py,
        &monitor,
        || Ok(lexassoc::merge(&models, &output, &options, &monitor)?),
        || Ok(()),
    )?;
    outcome(py, &manifest.into(), &output, start)
}

/// Adds vectors to a model.
#[pyfunction]
pub fn add_vectors(
    model: PathBuf,
    dimensions: u32,
    seed: u32,
    settings: &Bound<'_, PyDict>,
    progress: bool,
) -> PyResult<()> {
    let (mut options, monitor) = (lexassoc::VectorOptions::default(), monitor(progress));
    (options.dimensions, options.seed, options.resources) =
        (dimensions, seed, resources(settings)?);
    let work = || Ok(lexassoc::add_vectors(&model, &options, &monitor).map(drop)?);
    interruptible(settings.py(), &monitor, work, || Ok(()))
}

/// Copies a model without its index.
#[pyfunction]
pub fn strip(py: Python<'_>, model: PathBuf, output: PathBuf, force: bool) -> PyResult<()> {
    py.detach(|| lexassoc::strip(&model, &output, force)).map(drop).map_err(raise)
}

/// The measure, top, preset and window of topic coherence.
pub type TopicArguments = (String, usize, String, Option<usize>);

pub fn topic_options((measure, top, preset, window): TopicArguments) -> PyResult<TopicOptions> {
    Ok(TopicOptions { measure: named(&measure)?, top, preset: named(&preset)?, window })
}

/// Scores topics in one pass over a corpus.
#[pyfunction]
pub fn topics_from_corpus<'py>(
    py: Python<'py>,
    source: Source<'py>,
    topics: Vec<Vec<String>>,
    arguments: TopicArguments,
    reading: &Options,
) -> PyResult<Bound<'py, PyAny>> {
    let (settings, monitor) = (topic_options(arguments)?, Monitor::default());
    let (scores, _) = with_corpus(py, source, &reading.0.read, &monitor, |corpus| {
        topics::from_corpus(corpus, &reading.0, &topics, &settings, &monitor)
    })?;
    Ok(pythonize::pythonize(py, &scores)?)
}

/// Runs one task of a build across machines.
#[pyfunction]
pub fn run_task(
    py: Python<'_>,
    board: PathBuf,
    stage: &str,
    task: usize,
    memory: Option<u64>,
    threads: usize,
) -> PyResult<()> {
    let (stage, mut resources) = (named(stage)?, Resources::default());
    resources.memory = memory;
    resources.threads = Some(threads);
    py.detach(|| cluster::run(&board, stage, task, &resources, &Monitor::default())).map_err(raise)
}

/// The coordinator of a build across machines.
#[pyclass]
pub struct Cluster {
    coordinator: Option<Coordinator>,
    output: PathBuf,
    start: Instant,
    progress: bool,
}

fn closed() -> PyErr {
    PyValueError::new_err("this build has ended")
}

#[pymethods]
impl Cluster {
    #[new]
    fn new(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        output: PathBuf,
        options: &Options,
        progress: bool,
    ) -> PyResult<Self> {
        let start = Instant::now();
        let coordinator =
            py.detach(|| Coordinator::start(&paths, &output, &options.0)).map_err(raise)?;
        Ok(Self { coordinator: Some(coordinator), output, start, progress })
    }

    fn board(&self) -> PyResult<PathBuf> {
        Ok(self.coordinator.as_ref().ok_or_else(closed)?.board().into())
    }

    fn pending(&self, py: Python<'_>, stage: &str) -> PyResult<Vec<usize>> {
        let coordinator = self.coordinator.as_ref().ok_or_else(closed)?;
        let stage = named(stage)?;
        py.detach(|| coordinator.pending(stage, &monitor(self.progress))).map_err(raise)
    }

    fn copy_ready(&mut self, py: Python<'_>) -> PyResult<()> {
        let (coordinator, monitor) =
            (self.coordinator.as_mut().ok_or_else(closed)?, monitor(false));
        interruptible(py, &monitor, || Ok(coordinator.copy_ready(&monitor)?), || Ok(()))
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> Outcome<'py> {
        let (coordinator, monitor) =
            (self.coordinator.take().ok_or_else(closed)?, monitor(self.progress));
        let built = interruptible(py, &monitor, || Ok(coordinator.finish(&monitor)?), || Ok(()))?;
        outcome(py, &built, &self.output, self.start)
    }

    /// Releases the output, and keeps the finished tasks for another attempt.
    fn close(&mut self) {
        self.coordinator = None;
    }
}
