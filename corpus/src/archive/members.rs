//! Hands out an archive's files. The libraries lend one file at a time, so a thread of its own reads
//! the archive, and passes the bytes on.

use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use lexassoc_files::decode::Stream;
use lexassoc_files::{Error, Input, Monitor, Result};

use super::entries::{Packed, broken};
use super::growth::Growth;
use crate::chunks::CHUNK_BYTES;
use crate::find::Filter;
use crate::findings::Skipped;
use crate::head;
use crate::options::ReadOptions;
use crate::source::CorpusFile;

/// A file in an archive.
pub(crate) struct Member {
    pub file: CorpusFile,
    pub stream: Stream,
    pub growth: Growth,
    /// Whether the archive can give no other file until this one has been read.
    pub is_streamed: bool,
}

pub(crate) enum Listed {
    Member(Member),
    Skipped(Skipped),
}

/// Opens an archive at its start, with the monitor that hears of its progress.
pub(crate) type Reopen = Box<dyn Fn(&Monitor) -> Result<Packed> + Send>;

/// The files of `archive`. It is opened again, by `reopen`, to see whether it has texts.
pub(crate) fn list(
    archive: Input,
    reopen: Reopen,
    growth: Growth,
    options: &ReadOptions,
    window_bytes: u64,
    monitor: &Monitor,
) -> Result<impl Iterator<Item = Result<Listed>> + Send + use<>> {
    let (filter, options, monitor) =
        (Filter::new(&options.include)?, options.clone(), monitor.clone());
    let (sender, batches) = sync_channel(2);
    let mut lister = Lister { archive, filter, growth, sender, batch: Vec::new(), batch_bytes: 0 };
    let run = move || {
        let is_chosen = lister.filter.picks() || options.format.is_some();
        let mut list = || {
            let has_texts = !is_chosen
                && lister.has_texts(
                    reopen(&monitor.silent())?,
                    &options,
                    window_bytes,
                    &monitor.silent(),
                )?;
            lister.list(reopen(&monitor)?, has_texts, &monitor)
        };
        let failure = list().err();
        lister.batch.extend(failure.map(Err));
        let _ = lister.flush();
    };
    std::thread::Builder::new()
        .spawn(run)
        .map_err(|cause| Error::Settings(format!("cannot start a thread: {cause}")))?;
    Ok(batches.into_iter().flatten())
}

struct Lister {
    archive: Input,
    filter: Filter,
    growth: Growth,
    sender: SyncSender<Vec<Result<Listed>>>,
    /// Small files go on together.
    batch: Vec<Result<Listed>>,
    batch_bytes: usize,
}

impl Lister {
    /// Up to a chunk of a file.
    fn block(&self, content: &mut dyn Read) -> Result<Vec<u8>> {
        let mut block = Vec::new();
        content
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut block)
            .map_err(|cause| broken(&self.archive, cause))?;
        Ok(block)
    }

    fn has_texts(
        &self,
        packed: Packed,
        options: &ReadOptions,
        window_bytes: u64,
        monitor: &Monitor,
    ) -> Result<bool> {
        let mut found = false;
        packed.for_each(
            &self.archive,
            &self.growth.afresh(),
            monitor,
            &mut |path, bytes, content| {
                if self.filter.member(&path).is_none() {
                    let start = Box::new(Cursor::new(self.block(content)?));
                    found =
                        head::is_text(Ok(start), &Input::found(path, bytes), options, window_bytes);
                }
                Ok(if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        )?;
        Ok(found)
    }

    fn list(&mut self, packed: Packed, beside_texts: bool, monitor: &Monitor) -> Result<()> {
        packed.for_each(
            &self.archive.clone(),
            &self.growth.clone(),
            monitor,
            &mut |path, bytes, content| {
                let input = Input::found(self.archive.path.join(&path), bytes);
                match self.filter.member(&path) {
                    Some(reason) => self.push(Listed::Skipped(Skipped::new(&input, reason)), 0)?,
                    None => self.pass_on(CorpusFile { input, beside_texts }, content)?,
                }
                Ok(ControlFlow::Continue(()))
            },
        )
    }

    fn pass_on(&mut self, file: CorpusFile, content: &mut dyn Read) -> Result<()> {
        let (mut left, growth) = (file.input.bytes.unwrap_or(0), self.growth.clone());
        let mut next_block = |lister: &Self| {
            let block = lister.block(content)?;
            let is_whole = block.len() as u64 == left.min(CHUNK_BYTES as u64);
            left = left.saturating_sub(block.len() as u64);
            if is_whole {
                Ok(block)
            } else {
                Err(broken(&lister.archive, io::Error::other("a file is not of its stated size")))
            }
        };
        let first = next_block(self)?;
        if first.len() < CHUNK_BYTES {
            let bytes = first.len();
            return self.push(
                Listed::Member(Member {
                    file,
                    stream: Box::new(Cursor::new(first)),
                    growth,
                    is_streamed: false,
                }),
                bytes,
            );
        }
        let (sender, blocks) = sync_channel(2);
        let stream = Box::new(Blocks { current: Cursor::new(first), blocks });
        self.push(Listed::Member(Member { file, stream, growth, is_streamed: true }), CHUNK_BYTES)?;
        loop {
            let block = next_block(self);
            let is_last = block.as_ref().map_or(true, Vec::is_empty);
            // A file that is skipped has no reader.
            if sender.send(block).is_err() || is_last {
                return Ok(());
            }
        }
    }

    fn push(&mut self, listed: Listed, bytes: usize) -> Result<()> {
        /// About what a file takes beside its content.
        const ENTRY_BYTES: usize = 1 << 10;
        self.batch.push(Ok(listed));
        self.batch_bytes += bytes + ENTRY_BYTES;
        if self.batch_bytes >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    /// Fails if no one wants the files any more.
    fn flush(&mut self) -> Result<()> {
        self.batch_bytes = 0;
        self.sender.send(std::mem::take(&mut self.batch)).map_err(|_| Error::Cancelled)
    }
}

/// A large file, as the archive's thread sends it.
struct Blocks {
    current: Cursor<Vec<u8>>,
    blocks: Receiver<Result<Vec<u8>>>,
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(
                self.blocks.recv().unwrap_or(Ok(Vec::new())).map_err(io::Error::other)?,
            );
        }
        self.current.read(buffer)
    }
}
