//! The one process that owns a build across machines.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use lexassoc_corpus::{CorpusFile, Findings, discover};
use lexassoc_files::{Error, Monitor, disk};
use lexassoc_model::PartKind;
use lexassoc_model::format::manifest::FORMAT_VERSION;

use super::board::{BRIEF, Board, Brief, Joined, Stage, task_name};
use crate::matrix::Assembly;
use crate::options::check_options;
use crate::output::Output;
use crate::row_file::RowFile;
use crate::vocabulary::Tokenised;
use crate::{Built, Job, Options, Resources, Result, estimate, finish, index};

/// A worker needs about a second for this much of a corpus, and less is not worth a task. The width
/// follows the work and not the workers, since on a batch system those come later.
const BYTES_PER_WORKER: u64 = 64 << 20;
/// At the top, each sum opens a spill of each worker, and each rank an index of each sum.
const WIDTHS: std::ops::RangeInclusive<u64> = 4..=256;
/// Files differ in how fast they are read, and two shares a worker even that out.
const SHARES_PER_WORKER: usize = 2;

/// Lists a build's tasks, and makes a model of their results. Dropped unfinished, it keeps the
/// committed tasks for the next attempt.
#[derive(Debug)]
pub struct Coordinator {
    output: Output,
    brief: Brief,
    /// What listing the files found.
    findings: Findings,
    copied: Option<Copied>,
}

/// The model's matrices so far.
#[derive(Debug)]
struct Copied {
    assembly: Assembly,
    sums: usize,
}

impl Coordinator {
    /// Starts a build, or resumes one with the same files and settings.
    pub fn start(paths: &[PathBuf], output: &Path, options: &Options) -> Result<Self> {
        check_options(options)?;
        let (mut inputs, findings) = discover(paths, &options.read)?;
        let mut stamps = Vec::new();
        for CorpusFile { input, .. } in &mut inputs {
            if input.bytes.is_none() {
                return Err(input
                    .error(None, "workers cannot read it. Save it to a file first")
                    .into());
            }
            input.path =
                std::path::absolute(&input.path).map_err(Error::io("read", &input.path))?;
            let modified = input.path.metadata().and_then(|metadata| metadata.modified());
            stamps.push(modified.map_err(Error::io("read", &input.path))?);
        }
        if inputs.is_empty() {
            return Err(crate::Error::no_words(&findings));
        }
        let settings = Options { resources: Resources::default(), force: false, ..options.clone() };
        let identity = (env!("CARGO_PKG_VERSION"), FORMAT_VERSION, &settings, &inputs, stamps);
        let key = foldhash::quality::FixedState::default().hash_one(format!("{identity:?}"));
        let output = Output::acquire(output, options, Some(&format!("{key:016x}")))?;

        let bytes: u64 = inputs.iter().filter_map(|file| file.input.bytes).sum();
        let width = (bytes / BYTES_PER_WORKER).clamp(*WIDTHS.start(), *WIDTHS.end()) as usize;
        let board = Board(output.scratch.folder());
        board.commit(BRIEF, |_| {
            let lemmas = options
                .tokeniser
                .lemmas
                .as_ref()
                .map(|lemmas| lemmas.table().into())
                .unwrap_or_default();
            Ok(Brief {
                lemmas,
                options: settings,
                shares: deal(inputs, SHARES_PER_WORKER * width),
                width,
            })
        })?;
        let mut brief: Brief = board.read(BRIEF)?;
        brief.options.resources = options.resources.clone();
        Ok(Self { output, brief, findings, copied: None })
    }

    /// The folder that names this build to [`run`](super::run).
    pub fn board(&self) -> &Path {
        self.output.scratch.folder()
    }

    /// The tasks of a stage that are not yet committed. Before counting, it checks the disk.
    pub fn pending(&self, stage: Stage, monitor: &Monitor) -> Result<Vec<usize>> {
        let (board, resources) = (Board(self.board()), &self.brief.options.resources);
        let mut pending = Vec::from_iter(0..self.brief.tasks(stage));
        if stage == Stage::Sum {
            // The last rows are the slowest, so they start first. The rest end in copying order.
            pending.rotate_right(self.brief.width);
        }
        let committed = board.list()?;
        pending.retain(|&task| !committed.has(&task_name(stage, task)));
        if stage == Stage::Count && !pending.is_empty() {
            let plan = board.joined()?.plan;
            Job::run(resources, monitor, |job| {
                estimate::check_disk(job, &plan, &self.output, resources)
            })?;
        }
        Ok(pending)
    }

    /// Copies into the model the rows that are ready. Calling it while tasks run leaves less for
    /// [`Self::finish`].
    pub fn copy_ready(&mut self, monitor: &Monitor) -> Result<()> {
        let (board, output) = (Board(self.output.scratch.folder()), &self.output);
        let (first, committed) =
            (self.copied.as_ref().map_or(0, |copied| copied.sums), board.list()?);
        let is_ready = |&task: &usize| committed.has(&task_name(Stage::Sum, task));
        let end = first + (first..self.brief.tasks(Stage::Sum)).take_while(is_ready).count();
        if first == end {
            return Ok(());
        }
        // After a failure, the next call starts afresh.
        let mut assembly = match self.copied.take() {
            Some(copied) => copied.assembly,
            None => Assembly::new(&board.joined()?.plan, output)?,
        };
        let sums = board.sums(first..end)?;
        Job::run(&self.brief.options.resources, monitor, |job| {
            let copy = || sums.iter().try_for_each(|sum| assembly.append(job, &sum.matrices));
            Ok(disk::flushing(&output.staging(), copy)?)
        })?;
        disk::sync_files(&output.staging())?;
        self.copied = Some(Copied { assembly, sums: end });
        Ok(())
    }

    /// Completes the model from the committed tasks, and publishes it.
    pub fn finish(mut self, monitor: &Monitor) -> Result<Built> {
        self.copy_ready(monitor)?;
        let Self { mut output, brief, findings: listed, copied } = self;
        let folder = output.scratch.folder().to_owned();
        let board = Board(&folder);
        let Joined { plan, mut findings, table, .. } = board.joined()?;
        let ranks = board.results::<RowFile>(Stage::Rank, 0..brief.tasks(Stage::Rank))?;
        let copied = copied.filter(|copied| copied.sums == brief.tasks(Stage::Sum));
        let matrices = copied.ok_or_else(|| Error::garbled(board.0))?.assembly.matrices();
        let manifest = Job::run(&brief.options.resources, monitor, |job| {
            if plan.has_index {
                let mut all = Tokenised::default();
                board
                    .results(Stage::Tokenise, 0..brief.shares.len())?
                    .into_iter()
                    .for_each(|share| all.absorb(share));
                index::write(job, &plan, &all.runs(), &all.drafts(), &output)?;
            }
            let fst = || plan.vocabulary.write_fst(job, &output.staged(PartKind::Vocabulary));
            disk::beside(fst, || disk::copy(&table, &output.staged(PartKind::Words)))?;
            finish::publish(job, &plan, &mut output, &matrices, |index| {
                let mut index = index.create()?;
                ranks.iter().try_for_each(|rank| index.append(job, rank))
            })
        })?;
        findings.absorb(listed);
        Ok(Built { manifest, report: findings })
    }
}

/// Deals files into at most `hands` shares of about equal size.
fn deal(mut inputs: Vec<CorpusFile>, hands: usize) -> Vec<Vec<CorpusFile>> {
    inputs.sort_by_key(|file| std::cmp::Reverse(file.input.bytes));
    let mut shares = vec![(0, Vec::new()); hands.min(inputs.len())];
    for file in inputs {
        if let Some((bytes, files)) = shares.iter_mut().min_by_key(|(bytes, _)| *bytes) {
            *bytes += file.input.bytes.unwrap_or(0) + 1;
            files.push(file);
        }
    }
    shares.into_iter().map(|(_, files)| files).collect()
}
