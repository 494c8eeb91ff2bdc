//! Shares a corpus among threads. Each opens files of its own while any are left, then helps with
//! the others', so that many small files and one huge one both keep all cores busy.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use lexassoc_files::Unit;

use super::chunks::Chunk;
use super::feed::{Feed, Opened};
use super::units::Units;
use super::{Consumer, Corpus, Findings, Input, ReadOptions, Skipped, discover};
use crate::crew::{Crew, lock};
use crate::{Limits, Reading, Result};

/// Reads `corpus` on all the job's threads, each with a consumer from `start`. As a thread runs
/// out of work, it hands its consumer to `finish`.
pub fn read<C: Consumer, T: Send>(
    job: &Crew,
    limits: Limits,
    corpus: Corpus,
    Reading { options, tokeniser, context }: Reading,
    start: impl Fn() -> Result<C> + Sync,
    finish: impl Fn(C) -> Result<T> + Sync,
) -> Result<(Vec<T>, Findings)> {
    let mut report = Findings::default();
    let (mut inputs, mut texts) = (Vec::new(), None);
    match corpus {
        Corpus::Paths(paths) => (inputs, report.skipped) = discover(&paths, &options.include)?,
        Corpus::Files(files) => inputs = files,
        Corpus::Texts(given) => texts = Some(given),
    }
    // The largest first, so that the last file open is a small one.
    inputs.sort_by_key(|input| Reverse(input.bytes.unwrap_or(u64::MAX)));
    let total: Option<u64> = inputs.iter().map(|input| input.bytes).sum();
    job.monitor().stage("reading", total.filter(|_| texts.is_none()), Unit::Bytes);

    let shared = texts.map(|texts| Feed::of_texts(texts, options, limits)).transpose()?;
    let pool = Pool {
        job,
        limits,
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
    job: &'a Crew,
    limits: Limits,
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
            self.job.wake();
        }
        while self.finished.load(SeqCst) < self.inputs.len() {
            self.help(units, chunk, || self.finished.load(SeqCst) == self.inputs.len())?;
        }
        Ok(())
    }

    fn read_own(&self, input: &'a Input, units: &mut Units, chunk: &mut Chunk) -> Result<()> {
        let limits = self.limits;
        let (mut has_window, mut waited) = (false, Ok(()));
        let opened = Feed::open(input, self.options, limits, self.job.monitor(), None, || {
            let take = |used| (used < limits.windows).then_some(used + 1);
            while waited.is_ok() && self.windows.fetch_update(SeqCst, SeqCst, take).is_err() {
                waited = self.help(units, chunk, || self.windows.load(SeqCst) < limits.windows);
            }
            has_window = waited.is_ok();
        });
        waited?;
        match opened? {
            Opened::Skipped(reason) => {
                units.report.skipped.push(Skipped { path: input.path.clone(), reason })
            }
            Opened::Table(_) => {}
            Opened::Feed(feed) => {
                *units.report.formats.entry(feed.description.clone()).or_default() += 1;
                let feed = Arc::new(feed);
                self.feeds().push(feed.clone());
                self.job.wake();
                self.drain(&feed, units, chunk)?;
            }
        }
        self.windows.fetch_sub(has_window.into(), SeqCst);
        Ok(())
    }

    /// Works on the open file with the fewest helpers, or sleeps until there is one or `is_done`.
    fn help(&self, units: &mut Units, chunk: &mut Chunk, is_done: impl Fn() -> bool) -> Result<()> {
        let feed = self.job.wait_for(|| {
            let feed = self.feeds().iter().min_by_key(|feed| Arc::strong_count(feed)).cloned();
            (feed.is_some() || is_done()).then_some(feed)
        })?;
        feed.map_or(Ok(()), |feed| self.drain(&feed, units, chunk))
    }

    fn drain(&self, feed: &Arc<Feed<'a>>, units: &mut Units, chunk: &mut Chunk) -> Result<()> {
        feed.drain(units, chunk, &|| self.job.check())?;
        self.feeds().retain(|other| !Arc::ptr_eq(other, feed));
        Ok(())
    }

    fn feeds(&self) -> std::sync::MutexGuard<'_, Vec<Arc<Feed<'a>>>> {
        lock(&self.open)
    }
}
