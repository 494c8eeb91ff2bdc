//! Refuses an archive that unpacks without end, or nests too deep.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lexassoc_files::decode::Stream;
use lexassoc_files::{Error, Result};

/// Text packs to about a fifth, and tagged text to a thirtieth.
const MAX_RATIO: u64 = 200;
/// Below this, any ratio is harmless.
const ALLOWANCE_BYTES: u64 = 256 << 20;
/// A download may be a tar of zips of books that are zips themselves.
const MAX_DEPTH: usize = 3;

/// What one file on disk has unpacked to, at all its levels together.
#[derive(Debug, Clone)]
pub(crate) struct Growth {
    totals: Arc<Totals>,
    /// How many archives are around the file at hand.
    pub depth: usize,
}

#[derive(Debug)]
struct Totals {
    name: String,
    stored: AtomicU64,
    unpacked: AtomicU64,
}

impl Growth {
    pub fn new(name: String) -> Self {
        Self { totals: Totals { name, stored: 0.into(), unpacked: 0.into() }.into(), depth: 0 }
    }

    /// For a look ahead, whose bytes will be unpacked again.
    pub fn afresh(&self) -> Self {
        let fresh = Self::new(self.totals.name.clone());
        fresh.add_stored(self.totals.stored.load(Relaxed));
        fresh
    }

    /// For the files of an archive.
    pub fn inside(&self) -> Result<Self> {
        if self.depth == MAX_DEPTH {
            return Err(self
                .totals
                .refusal(format!("it has archives over {MAX_DEPTH} deep in each other")));
        }
        Ok(Self { depth: self.depth + 1, ..self.clone() })
    }

    pub fn add_stored(&self, bytes: u64) {
        self.totals.stored.fetch_add(bytes, Relaxed);
    }

    pub fn add_unpacked(&self, bytes: u64) -> Result<()> {
        let totals = &self.totals;
        let unpacked = totals.unpacked.fetch_add(bytes, Relaxed).saturating_add(bytes);
        let is_likely =
            unpacked.saturating_sub(ALLOWANCE_BYTES) / MAX_RATIO <= totals.stored.load(Relaxed);
        is_likely.then_some(()).ok_or_else(|| {
            totals
                .refusal(format!("it unpacks to over {MAX_RATIO} times its size, as no text does"))
        })
    }

    /// A stream of stored bytes, which are counted as they pass.
    pub fn stored(&self, stream: Stream) -> Stream {
        Box::new(Counted { stream, growth: self.clone(), is_stored: true })
    }

    /// A stream of unpacked bytes, which fails once there are too many.
    pub fn unpacked(&self, stream: Stream) -> Stream {
        Box::new(Counted { stream, growth: self.clone(), is_stored: false })
    }
}

impl Totals {
    fn refusal(&self, problem: String) -> Error {
        let problem = format!("{problem}. If you trust it, unpack it and name the folder");
        Error::Input { file: self.name.clone(), place: None, problem }
    }
}

struct Counted {
    stream: Stream,
    growth: Growth,
    is_stored: bool,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        match self.is_stored {
            true => self.growth.add_stored(length as u64),
            false => self.growth.add_unpacked(length as u64).map_err(io::Error::other)?,
        }
        Ok(length)
    }
}
