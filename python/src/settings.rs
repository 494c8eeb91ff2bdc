//! Keyword arguments as the library's options. They have the names of the command's flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use lexassoc::building::parse_size;
use lexassoc::cli::BuildFlags;
use lexassoc::files::TextFile;
use lexassoc::{MergeOptions, Resources, StopList, WordChoices};
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{noting, raise};

/// One keyword argument that is not `None`.
struct Setting<'py> {
    name: String,
    value: Bound<'py, PyAny>,
}

impl<'py> Setting<'py> {
    fn all(settings: &Bound<'py, PyDict>) -> impl Iterator<Item = Self> {
        let given = settings.iter().filter(|(_, value)| !value.is_none());
        given.map(|(name, value)| Self { name: name.to_string(), value })
    }

    fn get<T: FromPyObjectOwned<'py>>(&self, expected: &str) -> PyResult<T> {
        let wrong = |_| {
            PyTypeError::new_err(format!(
                "`{}` must be {expected}, and is {:?}",
                self.name, self.value
            ))
        };
        self.value.extract().map_err(wrong)
    }

    fn invalid(&self, problem: impl std::fmt::Display) -> PyErr {
        PyValueError::new_err(format!("`{}={:?}`: {problem}", self.name, self.value))
    }

    fn switch(&self) -> PyResult<bool> {
        self.get("True or False")
    }

    fn count<T: TryFrom<i128>>(&self) -> PyResult<T> {
        let number = Some(self.get::<i128>("a whole number")?).filter(|&number| number > 0);
        number
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| self.invalid("it must be at least 1, and not vast"))
    }

    /// A name, or a column's number.
    fn text(&self) -> PyResult<String> {
        self.value
            .extract::<u64>()
            .map(|number| number.to_string())
            .or_else(|_| self.get("a string"))
    }

    fn choice<T: FromStr<Err = String>>(&self) -> PyResult<T> {
        self.text()?.parse().map_err(|problem| self.invalid(problem))
    }

    fn texts(&self) -> PyResult<Vec<String>> {
        self.value
            .extract()
            .map(|one| vec![one])
            .or_else(|_| self.get("a string or a list of strings"))
    }

    /// A list, or one string with commas.
    fn names(&self) -> PyResult<Vec<String>> {
        let split = |one: String| one.split(',').map(Into::into).collect();
        self.value.extract().map(split).or_else(|_| self.texts())
    }

    fn path(&self) -> PyResult<PathBuf> {
        self.get("a path")
    }

    fn file(&self, encoding: Option<&str>) -> PyResult<TextFile> {
        let mut file = TextFile::from(self.path()?);
        file.encoding = encoding.map(Into::into);
        Ok(file)
    }

    fn stop_list(&self, encoding: Option<&str>) -> PyResult<StopList> {
        let words = || self.value.try_iter()?.map(|word| word?.extract()).collect::<PyResult<_>>();
        match words().ok().filter(|_| self.path().is_err()) {
            Some(words) => Ok(StopList::Given(words)),
            None => self
                .get::<PathBuf>("a path or a list of words")
                .and(self.file(encoding))
                .map(StopList::File),
        }
    }

    /// For the settings that builds and merges share.
    fn set_resource(&self, resources: &mut Resources) -> PyResult<()> {
        match &*self.name {
            "memory" => {
                resources.memory =
                    Some(parse_size(&self.text()?).map_err(|problem| self.invalid(problem))?)
            }
            "threads" => resources.threads = Some(self.count::<u16>()?.into()),
            "tmp" => resources.tmp = Some(self.path()?),
            "no_disk_check" => resources.no_disk_check = self.switch()?,
            name => {
                return Err(PyTypeError::new_err(format!("there is no setting named `{name}`")));
            }
        }
        Ok(())
    }
}

/// The settings that are about words, and the others.
fn word_choices<'py>(settings: &Bound<'py, PyDict>) -> PyResult<(WordChoices, Vec<Setting<'py>>)> {
    let encoding = Setting::all(settings).find(|setting| setting.name == "encoding");
    let encoding = encoding.map(|setting| setting.text()).transpose()?;
    let (mut words, mut others) = (WordChoices::default(), Vec::new());
    for setting in Setting::all(settings) {
        match &*setting.name {
            "like" => words.like = Some(setting.path()?),
            "context" => words.context = Some(setting.choice()?),
            "keep_case" => words.keep_case = setting.switch()?,
            "split_whitespace" | "whitespace" => words.split_whitespace = setting.switch()?,
            "drop_stopwords" => words.drop_stopwords = setting.switch()?,
            "stopwords" => words.stopwords = Some(setting.stop_list(encoding.as_deref())?),
            "language" => words.language = Some(setting.choice()?),
            "stem" => words.stem = setting.switch()?,
            "lemmas" => words.lemmas = Some(setting.file(encoding.as_deref())?),
            "social" => words.social = setting.switch()?,
            _ => others.push(setting),
        }
    }
    Ok((words, others))
}

/// The settings of a build.
#[pyclass(frozen)]
pub struct Options(pub lexassoc::Options);

#[pymethods]
impl Options {
    #[new]
    fn new(settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (words, others) = word_choices(settings)?;
        let mut options = noting(settings.py(), |monitor| words.options(monitor))?;
        for setting in others {
            match &*setting.name {
                "min_count" => options.thresholds.min_count = setting.count()?,
                "min_pair_count" => options.thresholds.min_pair_count = setting.count()?,
                "max_words" => options.thresholds.max_words = Some(setting.count()?),
                "no_counts" => options.no_counts = setting.switch()?,
                "index" => options.index = setting.switch()?,
                "fields" => options.read.fields = setting.names()?,
                "long_paragraphs" => options.long_paragraphs = setting.choice()?,
                "force" => options.force = setting.switch()?,
                "format" => options.read.format = Some(setting.choice()?),
                "paragraphs" => options.read.paragraphs = Some(setting.choice()?),
                "doc_types" => options.read.doc_types = setting.names()?,
                "text_field" => options.read.text_field = Some(setting.text()?),
                "column" => options.read.column = Some(setting.text()?),
                "include" => options.read.include = setting.texts()?,
                "encoding" => options.read.encoding = Some(setting.text()?),
                "sheet" => options.read.sheet = Some(setting.text()?),
                "replace_invalid" => options.read.replace_invalid = setting.switch()?,
                "skip_bad_records" => options.read.skip_bad_records = setting.switch()?,
                _ => setting.set_resource(&mut options.resources)?,
            }
        }
        Ok(Self(options))
    }

    /// For the `lexassoc-dask` command, whose user types the flags of `lexassoc build`.
    #[staticmethod]
    fn from_flags(flags: Vec<OsString>) -> PyResult<Self> {
        Ok(Self(
            BuildFlags::parse_alone(flags)
                .map_err(PyValueError::new_err)?
                .options()
                .map_err(raise)?,
        ))
    }

    #[getter]
    fn memory(&self) -> Option<u64> {
        self.0.resources.memory
    }

    #[getter]
    fn threads(&self) -> Option<usize> {
        self.0.resources.threads
    }
}

pub fn merge_options(settings: &Bound<'_, PyDict>) -> PyResult<MergeOptions> {
    let mut options = MergeOptions::default();
    for setting in Setting::all(settings) {
        match &*setting.name {
            "min_count" => options.min_count = Some(setting.count()?),
            "min_pair_count" => options.min_pair_count = Some(setting.count()?),
            "max_words" => options.max_words = Some(setting.count()?),
            "no_index" => options.no_index = setting.switch()?,
            "no_counts" => options.no_counts = setting.switch()?,
            "force" => options.force = setting.switch()?,
            _ => setting.set_resource(&mut options.resources)?,
        }
    }
    Ok(options)
}

/// Settings that only say what a job may use.
pub fn resources(settings: &Bound<'_, PyDict>) -> PyResult<Resources> {
    let mut resources = Resources::default();
    Setting::all(settings).try_for_each(|setting| setting.set_resource(&mut resources))?;
    Ok(resources)
}
