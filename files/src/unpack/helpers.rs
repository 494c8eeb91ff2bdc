//! Threads that decompress parts of a file ahead of its reader.

use std::io::{self, Cursor, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use crate::input::Stream;

/// So many pieces are lent out for each thread, so that none waits while the reader is busy.
const PIECES_PER_THREAD: usize = 2;

/// What all the files of a process may use, together, to decompress ahead.
#[derive(Debug, Clone, Copy, Default)]
pub struct Helpers {
    /// With fewer than two, nothing is decompressed ahead.
    pub threads: usize,
    /// Memory, beside each file's own window.
    pub bytes: u64,
}

/// Pieces of files, and the memory for them.
#[derive(Debug)]
struct Share {
    pieces: usize,
    bytes: u64,
}

/// What is out on loan. If there are many files, their readers keep the cores busy as it is.
fn lent() -> MutexGuard<'static, Share> {
    static LENT: Mutex<Share> = Mutex::new(Share { pieces: 0, bytes: 0 });
    LENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The right to decompress one piece ahead.
#[derive(Debug)]
pub(super) struct Loan {
    bytes: u64,
}

impl Helpers {
    /// A loan for a piece that takes this much memory, if there is room.
    pub(super) fn borrow(&self, bytes: u64) -> Option<Loan> {
        let mut lent = lent();
        let has_thread = self.threads > 1 && lent.pieces < PIECES_PER_THREAD * self.threads;
        (has_thread && lent.bytes + bytes <= self.bytes).then(|| {
            *lent = Share { pieces: lent.pieces + 1, bytes: lent.bytes + bytes };
            Loan { bytes }
        })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut lent = lent();
        *lent = Share { pieces: lent.pieces - 1, bytes: lent.bytes - self.bytes };
    }
}

impl Loan {
    /// Starts `work` on a thread of its own.
    pub fn start(
        self,
        work: impl FnOnce() -> io::Result<Stream> + Send + 'static,
    ) -> io::Result<Helper> {
        Ok(Helper { thread: std::thread::Builder::new().spawn(work)?, _loan: self })
    }
}

/// A thread that is decompressing a piece.
pub(super) struct Helper {
    thread: JoinHandle<io::Result<Stream>>,
    _loan: Loan,
}

impl Helper {
    /// Waits for the piece's text.
    pub fn text(self) -> io::Result<Stream> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Decompresses up to `bytes` now. Any more, and any error in them, come when they are read.
pub(super) fn hold(mut decoder: impl Read + Send + 'static, bytes: u64) -> io::Result<Stream> {
    let mut text = Vec::new();
    let is_whole = (decoder.by_ref().take(bytes).read_to_end(&mut text)? as u64) < bytes;
    let text = Cursor::new(text);
    Ok(if is_whole { Box::new(text) } else { Box::new(text.chain(decoder)) })
}
