//! The calls that read a corpus or write a model. Their settings arrive as the command's flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Instant;

use clap::Parser;
use clap::error::ErrorKind;
use lexassoc::building::cluster::{self, Coordinator};
use lexassoc::building::corpus::Text;
use lexassoc::cli::{BuildFlags, MergeFlags, summary};
use lexassoc::topics::{self, TopicOptions};
use lexassoc::{Built, Corpus, Monitor, Options, TerminalProgress};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyList, PyString};

use crate::errors::{named, raise};
use crate::threads::interruptible;

fn parse<F: Parser>(flags: Vec<OsString>) -> PyResult<F> {
    F::try_parse_from([OsString::new()].into_iter().chain(flags)).map_err(|error| {
        let text = error.to_string();
        let message =
            text.split("\n\nUsage").next().unwrap_or("").split("\n\nFor more").next().unwrap_or("");
        let message = message.trim_start_matches("error: ").trim().to_owned();
        if error.kind() == ErrorKind::UnknownArgument {
            PyTypeError::new_err(message)
        } else {
            PyValueError::new_err(message)
        }
    })
}

fn options(flags: Vec<OsString>) -> PyResult<Options> {
    parse::<BuildFlags>(flags)?.options().map_err(raise)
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
                feed(&texts, &sender).inspect_err(|_| monitor.cancel_flag().store(true, Relaxed))
            };
            interruptible(py, monitor, || work(corpus), feed)
        }
    }
}

fn feed(texts: &Bound<'_, PyAny>, sender: &SyncSender<Vec<Text>>) -> PyResult<()> {
    const BATCH_BYTES: usize = 256 << 10;
    let py = texts.py();
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for (index, item) in texts.try_iter()?.enumerate() {
        let text = to_text(&item?, index)?;
        let (Text::Document(string) | Text::Paragraph(string)) = &text;
        bytes += string.len() + size_of::<Text>();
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
    // The three ways in which a column says that a text is missing.
    if item.is_none()
        || item.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
        || kind == "NAType"
    {
        return Ok(Text::Paragraph(String::new()));
    }
    let joined = join().ok().filter(|_| !item.is_instance_of::<PyDict>());
    joined.ok_or_else(|| {
        PyTypeError::new_err(format!(
            "item {index} is a {kind}, and not a string or a list of strings"
        ))
    })
}

/// Builds a model, and returns the summary.
#[pyfunction]
pub fn build(
    py: Python<'_>,
    source: Source<'_>,
    output: PathBuf,
    flags: Vec<OsString>,
    progress: bool,
) -> PyResult<String> {
    let (start, options, monitor) = (Instant::now(), options(flags)?, monitor(progress));
    let built = with_corpus(py, source, &monitor, |corpus| {
        Ok(lexassoc::build(corpus, &output, &options, &monitor)?)
    })?;
    Ok(summary(&built, &output, start.elapsed()))
}

/// Merges models, and returns the summary.
#[pyfunction]
pub fn merge(
    py: Python<'_>,
    models: Vec<PathBuf>,
    output: PathBuf,
    flags: Vec<OsString>,
    progress: bool,
) -> PyResult<String> {
    let (start, options, monitor) =
        (Instant::now(), parse::<MergeFlags>(flags)?.options(), monitor(progress));
    let manifest = interruptible(
        py,
        &monitor,
        || Ok(lexassoc::merge(&models, &output, &options, &monitor)?),
        || Ok(()),
    )?;
    Ok(summary(&Built { manifest, report: Default::default() }, &output, start.elapsed()))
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
    flags: Vec<OsString>,
) -> PyResult<Bound<'py, PyAny>> {
    let (reading, settings, monitor) =
        (options(flags)?, topic_options(arguments)?, Monitor::default());
    let (scores, _) = with_corpus(py, source, &monitor, |corpus| {
        topics::from_corpus(corpus, &reading, &topics, &settings, &monitor)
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
    flags: Vec<OsString>,
) -> PyResult<()> {
    let resources = options(flags)?.resources;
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
        flags: Vec<OsString>,
        workers: usize,
        progress: bool,
    ) -> PyResult<Self> {
        let (start, options) = (Instant::now(), options(flags)?);
        let coordinator =
            py.detach(|| Coordinator::start(&paths, &output, &options, workers)).map_err(raise)?;
        Ok(Self { coordinator: Some(coordinator), output, start, progress })
    }

    fn board(&self) -> PyResult<PathBuf> {
        Ok(self.coordinator.as_ref().ok_or_else(closed)?.board().into())
    }

    fn pending(&self, py: Python<'_>, stage: &str) -> PyResult<Vec<usize>> {
        let coordinator = self.coordinator.as_ref().ok_or_else(closed)?;
        py.detach(|| coordinator.pending(stage, &monitor(self.progress))).map_err(raise)
    }

    fn copy_ready(&mut self, py: Python<'_>) -> PyResult<()> {
        let (coordinator, monitor) =
            (self.coordinator.as_mut().ok_or_else(closed)?, monitor(false));
        interruptible(py, &monitor, || Ok(coordinator.copy_ready(&monitor)?), || Ok(()))
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<String> {
        let (coordinator, monitor) =
            (self.coordinator.take().ok_or_else(closed)?, monitor(self.progress));
        let built = interruptible(py, &monitor, || Ok(coordinator.finish(&monitor)?), || Ok(()))?;
        Ok(summary(&built, &self.output, self.start.elapsed()))
    }

    /// Releases the output, and keeps the finished tasks for another attempt.
    fn close(&mut self) {
        self.coordinator = None;
    }
}
