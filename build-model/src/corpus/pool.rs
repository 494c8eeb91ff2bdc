//! Shares a corpus among threads. Each opens files of its own while any are left, then helps with
//! the others', so that many small files and one huge one both keep all cores busy.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use lexassoc_model::format::manifest::Context;
use lexassoc_model::text::Tokeniser;

use super::chunks::Chunk;
use super::feed::{Feed, Opened};
use super::units::Units;
use super::{Consumer, Corpus, Input, ReadOptions, Report, Skipped, discover};
use crate::{Job, Result, Unit};

/// Reads `corpus` on all the job's threads, each with a consumer from `start`. As a thread runs
/// out of work, it hands its consumer to `finish`.
pub fn read<C: Consumer, T: Send>(
    job: &Job,
    corpus: Corpus,
    options: &ReadOptions,
    (tokeniser, context): (&Tokeniser, Context),
    start: impl Fn() -> Result<C> + Sync,
    finish: impl Fn(C) -> Result<T> + Sync,
) -> Result<(Vec<T>, Report)> {
    let mut report = Report::default();
    let (mut inputs, mut texts) = (Vec::new(), None);
    match corpus {
        Corpus::Paths(paths) => (inputs, report.skipped) = discover(&paths, &options.include)?,
        Corpus::Files(files) => inputs = files,
        Corpus::Texts(given) => texts = Some(given),
    }
    // The largest first, so that the last file open is a small one.
    inputs.sort_by_key(|input| Reverse(input.bytes.unwrap_or(u64::MAX)));
    let total: Option<u64> = inputs.iter().map(|input| input.bytes).sum();
    job.monitor.stage("reading", total.filter(|_| texts.is_none()), Unit::Bytes);

    let shared =
        texts.map(|texts| Feed::of_texts(texts, options, job.budget.limits())).transpose()?;
    let pool = Pool {
        job,
        options,
        inputs: &inputs,
        taken: AtomicUsize::new(0),
        finished: AtomicUsize::new(0),
        windows: AtomicUsize::new(0),
        open: Mutex::default(),
    };
    let results = job.workers(|| {
        let mut consumer = start()?;
        let mut units = Units::new(tokeniser, context, &mut consumer);
        let mut chunk = Chunk::default();
        if let Some(feed) = &shared {
            feed.drain(&mut units, &mut chunk, &|| job.check())?;
        }
        pool.work(&mut units, &mut chunk)?;
        let report = units.report;
        Ok((finish(consumer)?, report))
    })?;
    let (results, reports): (_, Vec<_>) = results.into_iter().unzip();
    reports.into_iter().for_each(|other| report.absorb(other));
    Ok((results, report))
}

struct Pool<'a> {
    job: &'a Job<'a>,
    options: &'a ReadOptions,
    inputs: &'a [Input],
    taken: AtomicUsize,
    finished: AtomicUsize,
    /// Decoders with a large window that are in use.
    windows: AtomicUsize,
    open: Mutex<Vec<Arc<Feed<'a>>>>,
}

impl<'a> Pool<'a> {
    fn work(&self, units: &mut Units, chunk: &mut Chunk) -> Result<()> {
        while let Some(input) = self.inputs.get(self.taken.fetch_add(1, SeqCst)) {
            self.read_own(input, units, chunk)?;
            self.finished.fetch_add(1, SeqCst);
        }
        while self.finished.load(SeqCst) < self.inputs.len() {
            self.help(units, chunk)?;
        }
        Ok(())
    }

    fn read_own(&self, input: &'a Input, units: &mut Units, chunk: &mut Chunk) -> Result<()> {
        let limits = self.job.budget.limits();
        let (mut has_window, mut waited) = (false, Ok(()));
        let opened = Feed::open(input, self.options, limits, self.job.monitor, || {
            let take = |used| (used < limits.windows).then_some(used + 1);
            while waited.is_ok() && self.windows.fetch_update(SeqCst, SeqCst, take).is_err() {
                waited = self.help(units, chunk);
            }
            has_window = waited.is_ok();
        });
        waited?;
        match opened? {
            Opened::Skipped(reason) => {
                units.report.skipped.push(Skipped { path: input.path.clone(), reason })
            }
            Opened::Feed(feed) => {
                *units.report.formats.entry(feed.description.clone()).or_default() += 1;
                let feed = Arc::new(feed);
                self.feeds().push(feed.clone());
                self.drain(&feed, units, chunk)?;
            }
        }
        self.windows.fetch_sub(has_window.into(), SeqCst);
        Ok(())
    }

    /// Works on the open file with the fewest helpers, or waits a moment for one.
    fn help(&self, units: &mut Units, chunk: &mut Chunk) -> Result<()> {
        let feed = self.feeds().iter().min_by_key(|feed| Arc::strong_count(feed)).cloned();
        feed.map_or_else(|| self.job.pause(), |feed| self.drain(&feed, units, chunk))
    }

    fn drain(&self, feed: &Arc<Feed<'a>>, units: &mut Units, chunk: &mut Chunk) -> Result<()> {
        feed.drain(units, chunk, &|| self.job.check())?;
        self.feeds().retain(|other| !Arc::ptr_eq(other, feed));
        Ok(())
    }

    fn feeds(&self) -> std::sync::MutexGuard<'_, Vec<Arc<Feed<'a>>>> {
        crate::job::lock(&self.open)
    }
}
