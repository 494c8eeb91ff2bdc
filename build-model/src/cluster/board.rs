//! The scratch folder of a build, as all machines see it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lexassoc_corpus::{CorpusFile, Findings};
use lexassoc_files::{Error, Result, disk, named_enum};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::matrix::Matrices;
use crate::plan::Plan;
use crate::row_file::RowFile;
use crate::scratch::Scratch;

named_enum! {
    /// The stages in order. A stage's tasks can run at once, after all those of the stage before.
    #[non_exhaustive]
    pub enum Stage {
        /// Reads a share of the files.
        Tokenise = "tokenise",
        /// Joins their vocabularies.
        Join = "join",
        /// Counts the pairs of some shares.
        Count = "count",
        /// Adds up a range of rows.
        Sum = "sum",
        /// Finds the strongest cells of a range of columns.
        Rank = "rank",
    }
}

/// What every task needs to know.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Brief {
    pub options: Options,
    /// The files of each tokenising task.
    pub shares: Vec<Vec<CorpusFile>>,
    /// How many workers the build can keep busy.
    pub width: usize,
    /// The table of lemmas, which the options leave out when they are stored.
    pub lemmas: Vec<u8>,
}

impl Brief {
    pub fn tasks(&self, stage: Stage) -> usize {
        /// The work in a range of rows is only estimated, and several a worker even it out.
        const SUMS_PER_WORKER: usize = 4;
        match stage {
            Stage::Tokenise => self.shares.len(),
            Stage::Join => 1,
            Stage::Count => self.width.min(self.shares.len()),
            Stage::Sum => SUMS_PER_WORKER * self.width,
            Stage::Rank => self.width,
        }
    }
}

/// The result of [`Stage::Join`].
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Joined {
    pub plan: Plan,
    pub findings: Findings,
    pub table: PathBuf,
    /// For each tokenising task, the index of its first run.
    pub first_runs: Vec<usize>,
}

/// The result of a task of [`Stage::Sum`] that had rows.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Summed {
    pub matrices: Matrices,
    pub strongest: RowFile,
}

/// The name under which the [`Brief`] is committed.
pub(super) const BRIEF: &str = "brief";

/// The name under which a task's result is committed.
pub(super) fn task_name(stage: Stage, task: usize) -> String {
    format!("{stage}-{task}")
}

/// The names on a board at one moment.
pub(super) struct Listing(HashSet<OsString>);

impl Listing {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&OsString::from(format!("{name}.json")))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Board<'a>(pub &'a Path);

impl Board<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.json"))
    }

    /// What has been committed. NFS remembers for a while that a name was absent, so nobody asks for
    /// one that may not be there yet. Opening the folder makes it look again.
    pub fn list(&self) -> Result<Listing> {
        let names =
            self.0.read_dir().and_then(|entries| entries.map(|e| Ok(e?.file_name())).collect());
        names.map(Listing).map_err(Error::io("read", self.0))
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        /// By default, NFS trusts what it knows of a folder for at most this long.
        const STALE_FOR: Duration = Duration::from_secs(60);
        const RETRY_EVERY: Duration = Duration::from_millis(100);
        let (path, start) = (self.path(name), Instant::now());
        let read = || {
            fail::fail_point!("stale-look-up", |_| Err(ErrorKind::NotFound.into()));
            std::fs::read(&path)
        };
        loop {
            match read() {
                Err(cause)
                    if cause.kind() == ErrorKind::NotFound
                        && start.elapsed() < STALE_FOR
                        && self.list()?.has(name) =>
                {
                    std::thread::sleep(RETRY_EVERY)
                }
                bytes => {
                    let bytes = bytes.map_err(Error::io("read", &path))?;
                    return serde_json::from_slice(&bytes).map_err(|_| Error::garbled(&path));
                }
            }
        }
    }

    pub fn results<T: DeserializeOwned>(
        &self,
        stage: Stage,
        tasks: Range<usize>,
    ) -> Result<Vec<T>> {
        tasks.map(|task| self.read(&task_name(stage, task))).collect()
    }

    pub fn joined(&self) -> Result<Joined> {
        self.read(&task_name(Stage::Join, 0))
    }

    pub fn sums(&self, tasks: Range<usize>) -> Result<Vec<Summed>> {
        Ok(self.results::<Option<_>>(Stage::Sum, tasks)?.into_iter().flatten().collect())
    }

    /// Runs `work` in a fresh folder and commits its result, unless that is done already.
    pub fn commit<T: Serialize>(
        &self,
        name: &str,
        work: impl FnOnce(&Scratch) -> crate::Result<T>,
    ) -> crate::Result<()> {
        if self.list()?.has(name) {
            return Ok(());
        }
        // The board must be there already: a straggler may not recreate a finished build's.
        let folder = tempfile::Builder::new().prefix(&format!("{name}-")).tempdir_in(self.0);
        let folder = folder.map_err(Error::io("write to", self.0))?;
        let result = disk::flushing(folder.path(), || work(&Scratch::new(folder.path().into())))?;
        disk::sync_files(folder.path())?;
        let description = folder.path().join("result.json");
        let json = serde_json::to_vec(&result)
            .map_err(|cause| Error::io("write", &description)(cause.into()))?;
        disk::write(&description, &json)?;
        disk::sync(folder.path())?;
        // A link, since a rename would replace a result that later tasks have already read.
        disk::link_if_absent(&description, &self.path(name))?;
        drop(folder.keep());
        Ok(())
    }
}
