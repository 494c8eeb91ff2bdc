//! A stream that a thread of its own reads, so that a silent writer holds nobody up.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use crate::Monitor;

/// What the kernel keeps in a pipe.
const PIECE_BYTES: usize = 64 << 10;
const PIECES_AHEAD: usize = 16;
/// How soon a cancellation is noticed.
const CHECK_EVERY: Duration = Duration::from_millis(50);

type Piece = io::Result<Vec<u8>>;

pub(crate) struct Pipe {
    pieces: Receiver<Piece>,
    /// A piece that [`Self::is_ready_within`] took.
    waiting: Option<Piece>,
    current: Cursor<Vec<u8>>,
    monitor: Monitor,
}

impl Pipe {
    /// `open` runs on the thread too, since opening a named pipe waits for its writer.
    pub fn new<R: Read>(
        open: impl FnOnce() -> io::Result<R> + Send + 'static,
        monitor: &Monitor,
    ) -> Self {
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        std::thread::spawn(move || {
            if let Err(cause) = open().and_then(|source| pump(source, &sender)) {
                // Nobody is left to tell if this fails too.
                let _ = sender.send(Err(cause));
            }
        });
        Self { pieces, waiting: None, current: Cursor::default(), monitor: monitor.clone() }
    }

    fn has_bytes(&self) -> bool {
        self.current.position() < self.current.get_ref().len() as u64
    }

    /// Waits until a read would return at once, but no longer than `patience`.
    pub fn is_ready_within(&mut self, patience: Duration) -> bool {
        if self.has_bytes() || self.waiting.is_some() {
            return true;
        }
        let received = self.pieces.recv_timeout(patience);
        let timed_out = matches!(received, Err(RecvTimeoutError::Timeout));
        self.waiting = received.ok();
        !timed_out
    }
}

fn pump(mut source: impl Read, sender: &SyncSender<Piece>) -> io::Result<()> {
    let mut buffer = vec![0; PIECE_BYTES];
    loop {
        match source.read(&mut buffer) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
            Ok(0) => return Ok(()),
            Ok(length) if sender.send(Ok(buffer[..length].to_vec())).is_err() => return Ok(()),
            Ok(_) => {}
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.is_ready_within(CHECK_EVERY) {
            self.monitor.check().map_err(io::Error::other)?;
        }
        if let Some(piece) = self.waiting.take() {
            self.current = Cursor::new(piece?);
        }
        self.current.read(buffer)
    }
}
