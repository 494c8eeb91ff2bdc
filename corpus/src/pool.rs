//! Shares a corpus among threads. Each opens files of its own while any are left, then helps with
//! the others', so that many small files and one huge one both keep all cores busy.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use lexassoc_files::{Result, Unit};

use crate::archive::{Listed, Member};
use crate::chunks::Chunk;
use crate::crew::{Crew, lock};
use crate::feed::Feed;
use crate::find::{self, Found};
use crate::findings::{Findings, Skipped};
use crate::limits::{DecoderRoom, Limits, Reservation};
use crate::open::{Members, Opened, Opener, on_disk};
use crate::options::Reading;
use crate::records::Records;
use crate::source::Corpus;
use crate::units::{Consumer, Units};

/// So many files are listed ahead, to start with the largest and to show how much is left.
const LISTED_AHEAD: usize = 20_000;

/// Reads `corpus` on all the crew's threads, each with a consumer from `start`. As a thread runs
/// out of work, it hands its consumer to `finish`.
pub fn read<C: Consumer, T: Send>(
    crew: &Crew,
    limits: Limits,
    corpus: Corpus,
    reading: Reading,
    start: impl Fn() -> Result<C> + Sync,
    finish: impl Fn(C) -> Result<T> + Sync,
) -> Result<(Vec<T>, Findings)> {
    let (options, room) = (reading.options, DecoderRoom::new(&limits, crew));
    let opener = Opener { options, limits, monitor: crew.monitor(), rows: None };
    let pool = Pool {
        crew,
        opener,
        room: &room,
        listings: Mutex::default(),
        feeds: Mutex::default(),
        busy: 0.into(),
    };
    match corpus {
        Corpus::Paths(paths) => pool.add_files(find::files(&paths, options, limits, false)?)?,
        Corpus::Files(files) => {
            pool.add_files(files.into_iter().map(|file| Ok(Found::File(file))))?
        }
        Corpus::Texts(texts) => {
            crew.monitor().stage("reading", None, Unit::Bytes);
            let feed = Box::new(Records::of_texts(texts, options.paragraphs, limits));
            lock(&pool.feeds).push(Arc::new(OpenFeed { feed, _memory: None }));
        }
    }
    let results = crew.workers(|| {
        let mut consumer = start()?;
        let mut worker = Worker {
            pool: &pool,
            units: Units::new(reading, &mut consumer),
            chunk: Chunk::default(),
            archives: Vec::new(),
        };
        worker.work()?;
        let findings = worker.units.report;
        Ok((finish(consumer)?, findings))
    })?;
    let (results, each): (_, Vec<_>) = results.into_iter().unzip();
    let mut findings = Findings::default();
    each.into_iter().for_each(|other| findings.absorb(other));
    Ok((results, findings))
}

/// Files that are still to be opened: the corpus's own, or an archive's.
struct Listing<'a> {
    members: Mutex<std::iter::Fuse<Members<'a>>>,
    /// Whether its next file must wait until someone has read the last.
    is_blocked: AtomicBool,
    _memory: Option<Reservation<'a>>,
}

struct OpenFeed<'a> {
    feed: Box<dyn Feed + 'a>,
    _memory: Option<Reservation<'a>>,
}

enum Task<'a> {
    Take(Arc<Listing<'a>>),
    Help(Arc<OpenFeed<'a>>),
    Stop,
}

struct Pool<'a> {
    crew: &'a Crew,
    opener: Opener<'a>,
    room: &'a DecoderRoom<'a>,
    listings: Mutex<Vec<Arc<Listing<'a>>>>,
    feeds: Mutex<Vec<Arc<OpenFeed<'a>>>>,
    /// The threads that are opening a file, and so may yet add work.
    busy: AtomicUsize,
}

impl<'a> Pool<'a> {
    fn add_files(&self, mut found: impl Iterator<Item = Result<Found>> + Send + 'a) -> Result<()> {
        let mut first: Vec<_> = found.by_ref().take(LISTED_AHEAD).collect::<Result<_>>()?;
        let bytes =
            |found: &Found| if let Found::File(file) = found { file.input.bytes } else { Some(0) };
        // The largest first, so that the last file open is a small one.
        first.sort_by_key(|found| Reverse(bytes(found).unwrap_or(u64::MAX)));
        let total =
            first.iter().map(bytes).sum::<Option<u64>>().filter(|_| first.len() < LISTED_AHEAD);
        self.crew.monitor().stage("reading", total, Unit::Bytes);
        let listed = first.into_iter().map(Ok).chain(found).map(|found| {
            Ok(match found? {
                Found::File(file) => Listed::Member(on_disk(file)),
                Found::Skipped(skipped) => Listed::Skipped(skipped),
            })
        });
        self.add_listing(Box::new(listed), None);
        Ok(())
    }

    fn add_listing(
        &self,
        members: Members<'a>,
        _memory: Option<Reservation<'a>>,
    ) -> Arc<Listing<'a>> {
        let listing =
            Arc::new(Listing { members: members.fuse().into(), is_blocked: false.into(), _memory });
        lock(&self.listings).push(listing.clone());
        listing
    }

    /// The open file with the fewest helpers.
    fn feed_to_help(&self) -> Option<Arc<OpenFeed<'a>>> {
        lock(&self.feeds).iter().min_by_key(|feed| Arc::strong_count(feed)).cloned()
    }

    /// A thread that has opened an archive keeps to it, so that few are open at once.
    fn next_task(&self, own: Option<&Arc<Listing<'a>>>) -> Option<Task<'a>> {
        let listings = lock(&self.listings);
        let is_ready = |listing: &&Arc<Listing>| !listing.is_blocked.load(SeqCst);
        let ready =
            if own.is_some() { own.filter(is_ready) } else { listings.iter().find(is_ready) };
        // A thread adds its work before it stops being busy, so this is looked at first.
        let is_over = own.is_none() && listings.is_empty() && self.busy.load(SeqCst) == 0;
        let help = || self.feed_to_help().map(Task::Help);
        ready.cloned().map(Task::Take).or_else(help).or(is_over.then_some(Task::Stop))
    }
}

struct Worker<'p, 'a, 'u> {
    pool: &'p Pool<'a>,
    units: Units<'u>,
    chunk: Chunk,
    /// The archives that this thread has opened and not finished, the innermost last.
    archives: Vec<Arc<Listing<'a>>>,
}

impl<'a> Worker<'_, 'a, '_> {
    fn work(&mut self) -> Result<()> {
        let pool = self.pool;
        loop {
            match pool.crew.wait_for(|| pool.next_task(self.archives.last()))? {
                Task::Take(listing) => {
                    pool.busy.fetch_add(1, SeqCst);
                    self.take(&listing)?;
                    pool.busy.fetch_sub(1, SeqCst);
                    pool.crew.wake();
                }
                Task::Help(feed) => self.drain(&feed)?,
                Task::Stop => return Ok(()),
            }
        }
    }

    /// Reads the next file of a listing.
    fn take(&mut self, listing: &Arc<Listing<'a>>) -> Result<()> {
        self.pool.crew.check()?;
        let mut members = lock(&listing.members);
        if listing.is_blocked.load(SeqCst) {
            return Ok(());
        }
        match members.next().transpose()? {
            Some(Listed::Member(member)) => {
                let is_streamed = member.is_streamed;
                listing.is_blocked.store(is_streamed, SeqCst);
                drop(members);
                self.read(member)?;
                listing.is_blocked.fetch_and(!is_streamed, SeqCst);
            }
            Some(Listed::Skipped(skipped)) => self.units.report.skip(skipped),
            None => {
                lock(&self.pool.listings).retain(|other| !Arc::ptr_eq(other, listing));
                self.archives.retain(|other| !Arc::ptr_eq(other, listing));
            }
        }
        Ok(())
    }

    fn read(&mut self, member: Member) -> Result<()> {
        let (pool, input, is_in_archive) =
            (self.pool, member.file.input.clone(), member.growth.depth > 0);
        let mut memory = None;
        let opened = pool.opener.open(member, &mut |bytes| {
            // Waiting while it holds memory, or inside an archive that does, it might wait for ever.
            memory = None;
            while !is_in_archive && memory.is_none() {
                memory = pool.room.take(bytes);
                let has_turn = || memory.is_some() || pool.room.has(bytes);
                let feed = pool.crew.wait_for(|| {
                    if has_turn() { Some(None) } else { pool.feed_to_help().map(Some) }
                })?;
                feed.map_or(Ok(()), |feed| self.drain(&feed))?;
            }
            Ok(())
        })?;
        match opened {
            Opened::Skipped(reason) => self.units.report.skip(Skipped::new(&input, reason)),
            Opened::Archive(members) => self.archives.push(pool.add_listing(members, memory)),
            Opened::Table(_) => unreachable!("no rows were asked for"),
            Opened::Feed(feed) => {
                *self.units.report.formats.entry(feed.describe()).or_default() += 1;
                let feed = Arc::new(OpenFeed { feed, _memory: memory });
                if !feed.feed.is_short() {
                    lock(&pool.feeds).push(feed.clone());
                    pool.crew.wake();
                }
                self.drain(&feed)?;
            }
        }
        Ok(())
    }

    fn drain(&mut self, open: &Arc<OpenFeed<'a>>) -> Result<()> {
        open.feed.drain(&mut self.units, &mut self.chunk, &|| self.pool.crew.check())?;
        lock(&self.pool.feeds).retain(|other| !Arc::ptr_eq(other, open));
        Ok(())
    }
}
