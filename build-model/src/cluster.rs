//! A build as tasks for a scheduler, on machines that share a file system.
//!
//! The [`Coordinator`] holds the output's lock and lists the tasks of each stage. A worker runs
//! one with [`run`]. A task writes into a folder of its own, then commits by giving a small
//! description of its files a fixed name. The first commit wins and later ones are dropped, so a
//! task can run twice, even at once, and a build that is started again skips what is committed.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};

use lexassoc_model::format::manifest::FORMAT_VERSION;
use lexassoc_model::format::part::PartKind;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::build::Plan;
use crate::corpus::{Input, Report, Skipped, discover};
use crate::count::{self, Sources, Spill};
use crate::matrix::{self, Assembly, Matrices, RowFile, strongest};
use crate::output::Output;
use crate::scratch::Scratch;
use crate::vocabulary::{self, Tokenised};
use crate::{Built, Corpus, Error, Job, Monitor, Options, Resources, Result, disk, estimate};

/// The stages in order. A stage's tasks can run at once, after all those of the stage before.
pub const STAGES: [&str; 5] = ["tokenise", "join", "count", "sum", "rank"];

/// What every task needs to know.
#[derive(Debug, Serialize, Deserialize)]
struct Brief {
    options: Options,
    /// The files of each tokenising task.
    shares: Vec<Vec<Input>>,
    /// How many tasks can run at once.
    width: usize,
}

#[derive(Debug, Serialize, Deserialize)]
struct Joined {
    plan: Plan,
    report: Report,
    table: PathBuf,
    /// For each tokenising task, the index of its first run.
    first_runs: Vec<usize>,
}

/// The scratch folder of a build, as all machines see it.
struct Board<'a>(&'a Path);

impl Board<'_> {
    fn path(&self, stage: &str, task: usize) -> PathBuf {
        self.0.join(format!("{stage}-{task}.json"))
    }

    fn read<T: DeserializeOwned>(&self, stage: &str, task: usize) -> Result<T> {
        let path = self.path(stage, task);
        let bytes = std::fs::read(&path).map_err(Error::io("read", &path))?;
        serde_json::from_slice(&bytes).map_err(|_| Error::garbled(&path))
    }

    fn read_all<T: DeserializeOwned>(&self, stage: &str, tasks: Range<usize>) -> Result<Vec<T>> {
        tasks.map(|task| self.read(stage, task)).collect()
    }

    /// Runs `work` in a fresh folder and commits its result, unless that is done already.
    fn commit<T: Serialize>(
        &self,
        stage: &str,
        task: usize,
        work: impl FnOnce(&Scratch) -> Result<T>,
    ) -> Result<()> {
        let target = self.path(stage, task);
        if target.exists() {
            return Ok(());
        }
        // The board must be there already: a straggler may not recreate a finished build's.
        let folder =
            tempfile::Builder::new().prefix(&format!("{stage}-{task}-")).tempdir_in(self.0);
        let folder = folder.map_err(Error::io("write to", self.0))?;
        let scratch = Scratch::create(folder.path().into())?;
        let result = disk::flushing(folder.path(), || work(&scratch))?;
        disk::sync_files(folder.path())?;
        let description = folder.path().join("result.json");
        let json = serde_json::to_vec(&result)
            .map_err(|cause| Error::io("write", &description)(cause.into()))?;
        disk::write(&description, &json)?;
        disk::sync(folder.path())?;
        // A link, since a rename would replace a result that later tasks have already read.
        disk::link_if_absent(&description, &target)?;
        drop(folder.keep());
        Ok(())
    }
}

/// The `part`th of `parts` equal shares of `0..total`.
fn share(total: usize, part: usize, parts: usize) -> Range<usize> {
    total * part / parts..total * (part + 1) / parts
}

/// Runs one task of the build whose [`Coordinator::board`] is `board`.
pub fn run(
    board: &Path,
    stage: &str,
    task: usize,
    resources: &Resources,
    monitor: &Monitor,
) -> Result<()> {
    let board = Board(board);
    let brief: Brief = board.read("brief", 0)?;
    let joined = || board.read::<Joined>("join", 0);
    Job::run(resources, monitor, |job| match stage {
        "tokenise" => board.commit(stage, task, |scratch| {
            vocabulary::tokenise(
                job,
                Corpus::Files(brief.shares[task].clone()),
                &brief.options,
                scratch,
            )
        }),
        "join" => board.commit(stage, task, |scratch| {
            let (mut all, mut first_runs) = (Tokenised::default(), Vec::new());
            for share in 0..brief.shares.len() {
                first_runs.push(all.segments.len());
                all.absorb(board.read("tokenise", share)?);
            }
            all.check()?;
            let table = scratch.folder().join("words");
            let plan = Plan::new(
                job,
                &all.runs(),
                all.totals,
                &brief.options,
                (scratch, &table),
                brief.width,
            )?;
            Ok(Joined { plan, report: all.report, table, first_runs })
        }),
        "count" => board.commit(stage, task, |scratch| {
            let Joined { plan, first_runs, .. } = joined()?;
            let shares = share(brief.shares.len(), task, brief.tasks(stage));
            let first_run = first_runs[shares.start];
            let segments: Vec<_> = board
                .read_all::<Tokenised>("tokenise", shares)?
                .into_iter()
                .flat_map(|t| t.segments)
                .collect();
            let mut sources = count::load(
                job,
                (&segments, first_run),
                (&plan.vocabulary, &plan.shards),
                scratch,
            )?;
            sources.spill(job, (&plan.vocabulary.classes, &plan.shards), scratch)?;
            Ok(sources.spills)
        }),
        "sum" => board.commit(stage, task, |scratch| {
            let plan = joined()?.plan;
            let shards = plan.shards.share(task, brief.tasks(stage));
            if shards.is_empty() {
                return Ok(None);
            }
            let sources = Sources::of_spills(
                board.read_all::<Vec<Spill>>("count", 0..brief.tasks("count"))?.concat(),
            );
            let [pnpmi, counts, index] =
                ["pnpmi", "counts", "strongest"].map(|name| scratch.folder().join(name));
            let matrices = matrix::write(job, &plan, &sources, shards, [pnpmi, counts])?;
            let columns =
                if matrices.pnpmi.rows.is_empty() { 0..0 } else { 0..matrices.pnpmi.rows.end };
            let index =
                strongest::index(job, &matrices.pnpmi, RowFile { path: index, rows: columns })?;
            Ok(Some((matrices, index)))
        }),
        "rank" => board.commit(stage, task, |scratch| {
            let columns = share(joined()?.plan.vocabulary.known as usize, task, brief.width);
            let index = RowFile {
                path: scratch.folder().join("strongest"),
                rows: columns.start as u32..columns.end as u32,
            };
            let sums = sums(&board, 0..brief.tasks("sum"))?;
            strongest::merge(job, &sums.iter().map(|sum| &sum.1).collect::<Vec<_>>(), index)
        }),
        _ => Err(Error::Settings(format!("{stage:?} is not one of {}", STAGES.join(", ")))),
    })
}

impl Brief {
    fn tasks(&self, stage: &str) -> usize {
        match stage {
            "tokenise" => self.shares.len(),
            "join" => 1,
            "count" => self.width.min(self.shares.len()),
            // The work in a range of rows is only estimated, and several a worker even it out.
            "sum" => 4 * self.width,
            _ => self.width,
        }
    }
}

/// Each range of rows, with the index of its strongest cells.
fn sums(board: &Board, tasks: Range<usize>) -> Result<Vec<(Matrices, RowFile)>> {
    Ok(board.read_all::<Option<_>>("sum", tasks)?.into_iter().flatten().collect())
}

/// The one process that owns a build across machines. Dropped unfinished, it keeps the committed
/// tasks for the next attempt.
#[derive(Debug)]
pub struct Coordinator {
    output: Output,
    brief: Brief,
    skipped: Vec<Skipped>,
    /// The model's matrices so far, and how many of the sums they hold.
    copied: Option<(Assembly, usize)>,
}

impl Coordinator {
    /// Starts a build for about `workers` workers, or resumes one with the same files and settings.
    pub fn start(
        paths: &[PathBuf],
        output: &Path,
        options: &Options,
        workers: usize,
    ) -> Result<Self> {
        crate::options::check_thresholds(&options.thresholds)?;
        let (mut inputs, skipped) = discover(paths, &options.read.include)?;
        let mut stamps = Vec::new();
        for input in &mut inputs {
            if input.bytes.is_none() {
                return Err(Error::Settings(format!(
                    "workers cannot read {}. Save it to a file first",
                    input.name()
                )));
            }
            input.path =
                std::path::absolute(&input.path).map_err(Error::io("read", &input.path))?;
            let modified = input.path.metadata().and_then(|metadata| metadata.modified());
            stamps.push(modified.map_err(Error::io("read", &input.path))?);
        }
        if inputs.is_empty() {
            let report = Report { skipped, ..Report::default() };
            return Err(Error::Corpus(format!("the input has no words: {}", report.why_empty())));
        }
        let settings = Options { resources: Resources::default(), force: false, ..options.clone() };
        let identity = format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), FORMAT_VERSION, &settings, &inputs, stamps)
        );
        let key = format!("{:016x}", foldhash::quality::FixedState::default().hash_one(identity));
        let mut output =
            Output::acquire(output, options.force, options.resources.tmp.as_deref(), Some(&key))?;
        output.keep_scratch = true;

        disk::create_folder(output.scratch())?;
        let board = Board(output.scratch());
        let width = workers.max(1);
        board.commit("brief", 0, |_| {
            Ok(Brief { options: settings, shares: deal(inputs, 2 * width), width })
        })?;
        let mut brief: Brief = board.read("brief", 0)?;
        brief.options.resources = options.resources.clone();
        Ok(Self { output, brief, skipped, copied: None })
    }

    /// The folder that names this build to [`run`].
    pub fn board(&self) -> &Path {
        self.output.scratch()
    }

    /// The tasks of a stage that are not yet committed. Before counting, it checks the disk.
    pub fn pending(&self, stage: &str, monitor: &Monitor) -> Result<Vec<usize>> {
        let (board, resources) = (Board(self.board()), &self.brief.options.resources);
        let mut pending = Vec::from_iter(0..self.brief.tasks(stage));
        if stage == "sum" {
            // The last rows are the slowest, so they start first. The rest end in copying order.
            pending.rotate_right(self.brief.width);
        }
        pending.retain(|&task| !board.path(stage, task).exists());
        if stage == "count" && !pending.is_empty() {
            let plan = board.read::<Joined>("join", 0)?.plan;
            let folders = [&self.output.staging(), self.board()];
            Job::run(resources, monitor, |job| {
                estimate::check_disk(job, &plan, folders, !resources.no_disk_check)
            })?;
        }
        Ok(pending)
    }

    /// Copies into the model the rows that are ready. Calling it while tasks run leaves less for
    /// [`Self::finish`].
    pub fn copy_ready(&mut self, monitor: &Monitor) -> Result<()> {
        let (board, output) = (Board(self.output.scratch()), &self.output);
        let first = self.copied.as_ref().map_or(0, |copied| copied.1);
        let is_ready = |&task: &usize| board.path("sum", task).exists();
        let end = first + (first..self.brief.tasks("sum")).take_while(is_ready).count();
        if first == end {
            return Ok(());
        }
        // After a failure, the next call starts afresh.
        let mut assembly = match self.copied.take() {
            Some((assembly, _)) => assembly,
            None => Assembly::new(&board.read::<Joined>("join", 0)?.plan, output)?,
        };
        let sums = sums(&board, first..end)?;
        Job::run(&self.brief.options.resources, monitor, |job| {
            let copy = || sums.iter().try_for_each(|sum| assembly.append(job, &sum.0));
            disk::flushing(&output.staging(), copy)
        })?;
        disk::sync_files(&output.staging())?;
        self.copied = Some((assembly, end));
        Ok(())
    }

    /// Completes the model from the committed tasks, and publishes it.
    pub fn finish(mut self, monitor: &Monitor) -> Result<Built> {
        self.copy_ready(monitor)?;
        let (board, output) = (Board(self.output.scratch()), &self.output);
        let Joined { plan, mut report, table, .. } = board.read("join", 0)?;
        let ranks = board.read_all::<RowFile>("rank", 0..self.brief.width)?;
        let copied = self.copied.take().filter(|copied| copied.1 == self.brief.tasks("sum"));
        let matrices = copied.ok_or_else(|| Error::garbled(board.0))?.0.matrices();
        let manifest = Job::run(&self.brief.options.resources, monitor, |job| {
            let fst = || plan.vocabulary.write_fst(job, &output.staged(PartKind::Vocabulary));
            crate::job::beside(fst, || disk::copy(&table, &output.staged(PartKind::Words)))?;
            plan.publish(job, output, &matrices, || {
                let (path, rows) = (output.staged(PartKind::Strongest), 0..plan.vocabulary.known);
                let mut index = RowFile { path, rows }.create()?;
                ranks.iter().try_for_each(|rank| index.append(job, rank))
            })
        })?;
        self.output.keep_scratch = false;
        report.absorb(Report { skipped: std::mem::take(&mut self.skipped), ..Report::default() });
        Ok(Built { manifest, report })
    }
}

/// Deals files into at most `hands` shares of about equal size.
fn deal(mut inputs: Vec<Input>, hands: usize) -> Vec<Vec<Input>> {
    inputs.sort_by_key(|input| std::cmp::Reverse(input.bytes));
    let mut shares = vec![(0, Vec::new()); hands.min(inputs.len())];
    for input in inputs {
        if let Some((bytes, files)) = shares.iter_mut().min_by_key(|share| share.0) {
            *bytes += input.bytes.unwrap_or(0) + 1;
            files.push(input);
        }
    }
    shares.into_iter().map(|share| share.1).collect()
}
