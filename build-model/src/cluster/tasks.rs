//! What a worker does in each stage.

use std::ops::Range;
use std::path::Path;

use lexassoc_corpus::Corpus;
use lexassoc_files::{Error, Monitor};

use super::board::{BRIEF, Board, Brief, Joined, Stage, Summed, task_name};
use crate::count::{self, Sources, Spill};
use crate::matrix::{self, MatrixPaths, strongest};
use crate::plan::Draft;
use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::vocabulary::{self, Tokenised};
use crate::{Job, Resources, Result};

/// Runs one task of the build whose [`board`](super::Coordinator::board) is `board`.
pub fn run(
    board: &Path,
    stage: Stage,
    task: usize,
    resources: &Resources,
    monitor: &Monitor,
) -> Result<()> {
    let (board, name) = (Board(board), &task_name(stage, task));
    let brief: &Brief = &board.read(BRIEF)?;
    if task >= brief.tasks(stage) {
        return Err(Error::Settings(format!("this build has no task {name}")).into());
    }
    Job::run(resources, monitor, |job| {
        let task = Task { job, board, brief, number: task, of: brief.tasks(stage) };
        match stage {
            Stage::Tokenise => board.commit(name, |scratch| task.tokenise(scratch)),
            Stage::Join => board.commit(name, |scratch| task.join(scratch)),
            Stage::Count => board.commit(name, |scratch| task.count(scratch)),
            Stage::Sum => board.commit(name, |scratch| task.sum(scratch)),
            Stage::Rank => board.commit(name, |scratch| task.rank(scratch)),
        }
    })
}

struct Task<'a> {
    job: &'a Job<'a>,
    board: Board<'a>,
    brief: &'a Brief,
    number: usize,
    /// The tasks of its stage.
    of: usize,
}

impl Task<'_> {
    /// Its share of `0..total`.
    fn share(&self, total: usize) -> Range<usize> {
        total * self.number / self.of..total * (self.number + 1) / self.of
    }

    fn tokenise(&self, scratch: &Scratch) -> Result<Tokenised> {
        let mut options = self.brief.options.clone();
        if let Some(lemmas) = &mut options.tokeniser.lemmas {
            *lemmas = lemmas
                .with_table(self.brief.lemmas.clone())
                .ok_or_else(|| Error::garbled(self.board.0))?;
        }
        let files = Corpus::Files(self.brief.shares[self.number].clone());
        Ok(vocabulary::tokenise(self.job, files, &options, scratch)?)
    }

    fn join(&self, scratch: &Scratch) -> Result<Joined> {
        let (mut all, mut first_runs) = (Tokenised::default(), Vec::new());
        for share in 0..self.brief.shares.len() {
            first_runs.push(all.segments.len());
            all.absorb(self.board.read(&task_name(Stage::Tokenise, share))?);
        }
        all.check(&self.brief.options)?;
        let table = scratch.folder().join("words");
        let draft = Draft::new(all.runs(), all.totals, &self.brief.options, self.brief.width);
        let plan = draft.plan(self.job, scratch, &table)?;
        Ok(Joined { plan, findings: all.findings, table, first_runs })
    }

    fn count(&self, scratch: &Scratch) -> Result<Vec<Spill>> {
        let Joined { plan, first_runs, .. } = self.board.joined()?;
        let shares = self.share(self.brief.shares.len());
        let first_run = first_runs[shares.start];
        let tokenised = self.board.results::<Tokenised>(Stage::Tokenise, shares)?;
        let segments: Vec<_> = tokenised.into_iter().flat_map(|share| share.segments).collect();
        let mut sources = count::load(self.job, &plan, &segments, first_run, scratch)?;
        sources.spill(self.job, &plan, scratch)?;
        Ok(sources.spills)
    }

    fn sum(&self, scratch: &Scratch) -> Result<Option<Summed>> {
        let plan = self.board.joined()?.plan;
        let shards = plan.shards.share(self.number, self.of);
        if shards.is_empty() {
            return Ok(None);
        }
        let spills =
            self.board.results::<Vec<Spill>>(Stage::Count, 0..self.brief.tasks(Stage::Count))?;
        let path = |name| scratch.folder().join(name);
        let paths = MatrixPaths { pnpmi: path("pnpmi"), counts: path("counts") };
        let matrices =
            matrix::write(self.job, &plan, &Sources::of_spills(spills.concat()), shards, paths)?;
        let columns =
            if matrices.pnpmi.rows.is_empty() { 0..0 } else { 0..matrices.pnpmi.rows.end };
        let index = RowFile { path: path("strongest"), rows: columns };
        Ok(Some(Summed {
            strongest: strongest::index(self.job, &matrices.pnpmi, index)?,
            matrices,
        }))
    }

    fn rank(&self, scratch: &Scratch) -> Result<RowFile> {
        let columns = self.share(self.board.joined()?.plan.vocabulary.known as usize);
        let (path, rows) =
            (scratch.folder().join("strongest"), columns.start as u32..columns.end as u32);
        let sums = self.board.sums(0..self.brief.tasks(Stage::Sum))?;
        let partial: Vec<_> = sums.iter().map(|sum| &sum.strongest).collect();
        Ok(strongest::merge(self.job, &partial, RowFile { path, rows })?)
    }
}
