//! What reading may hold in memory.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use lexassoc_files::decode::{Helpers, MAX_WINDOW_BYTES};

use crate::crew::Crew;

/// What reading may hold in memory.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The size of one record: a JSON line, a page, a document, a stretch without white space.
    pub record_bytes: usize,
    /// What all open files may hold together: zstd and xz windows, Parquet pages and workbooks.
    pub decoder_bytes: u64,
    /// The share of that which a compressed file gets, unless it says that it needs more.
    pub window_bytes: u64,
    /// The largest Parquet page or workbook: at most a third of that, since a page is held packed and
    /// unpacked, beside a dictionary.
    pub page_bytes: u64,
    /// What may decompress parts of files ahead of their readers.
    pub helpers: Helpers,
}

impl Limits {
    /// The largest record that any budget allows.
    pub const MAX_RECORD_BYTES: usize = 128 << 20;
}

impl Default for Limits {
    fn default() -> Self {
        let window_bytes = MAX_WINDOW_BYTES;
        Self {
            record_bytes: Self::MAX_RECORD_BYTES,
            decoder_bytes: 2 * window_bytes,
            window_bytes,
            page_bytes: window_bytes / 2,
            helpers: Helpers::default(),
        }
    }
}

/// The part of [`Limits::decoder_bytes`] that no open file holds.
pub(crate) struct DecoderRoom<'a> {
    free: AtomicU64,
    crew: &'a Crew,
}

impl<'a> DecoderRoom<'a> {
    pub fn new(limits: &Limits, crew: &'a Crew) -> Self {
        Self { free: limits.decoder_bytes.into(), crew }
    }

    pub fn has(&self, bytes: u64) -> bool {
        self.free.load(SeqCst) >= bytes
    }

    pub fn take(&'a self, bytes: u64) -> Option<Reservation<'a>> {
        let taken = self.free.fetch_update(SeqCst, SeqCst, |free| free.checked_sub(bytes));
        taken.ok().map(|_| Reservation { room: self, bytes })
    }
}

/// Memory that one open file holds.
pub(crate) struct Reservation<'a> {
    room: &'a DecoderRoom<'a>,
    bytes: u64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.room.free.fetch_add(self.bytes, SeqCst);
        self.room.crew.wake();
    }
}
