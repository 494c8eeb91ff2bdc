//! gzip and xz, whose files may be several streams in a row.
//!
//! Zeros may follow a stream, as tape and some servers pad them. The programs allow that. flate2's
//! reader of several members does not, and liblzma's reader on several threads stops after one.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;
use liblzma::bufread::XzDecoder;
use liblzma::stream::MtStreamBuilder;

use super::Helpers;
use crate::input::Stream;

type Stored = BufReader<Stream>;

pub(crate) fn gzip(stored: Stored) -> io::Result<Stream> {
    Members::open(stored, |stored| Ok(GzDecoder::new(stored)), GzDecoder::into_inner)
}

/// The blocks that `xz -T` writes are decompressed side by side, by one file at a time.
pub(crate) fn xz(stored: Stored, window_bytes: u64, helpers: Helpers) -> io::Result<Stream> {
    /// A decoder's own state counts against its limit.
    const STATE_BYTES: u64 = 2 << 20;
    let (loan, alone) = (helpers.borrow(helpers.bytes), window_bytes + STATE_BYTES);
    let start = move |stored| {
        // Under too small a limit for threads, the library works on the caller's.
        let shared = loan.as_ref().map_or(0, |_| alone + helpers.bytes);
        let mut builder = MtStreamBuilder::new();
        builder.threads(helpers.threads.max(1) as u32).memlimit_threading(shared);
        // It lowers the limit for threads to the one for a window, which is therefore set later.
        let mut state = builder.memlimit_stop(u64::MAX).decoder()?;
        state.set_memlimit(alone)?;
        Ok(XzDecoder::new_stream(stored, state))
    };
    Members::open(stored, start, XzDecoder::into_inner)
}

struct Members<D, S> {
    current: Option<D>,
    start: S,
    finish: fn(D) -> Stored,
}

impl<D: Read + Send + 'static, S: Fn(Stored) -> io::Result<D> + Send + 'static> Members<D, S> {
    fn open(stored: Stored, start: S, finish: fn(D) -> Stored) -> io::Result<Stream> {
        Ok(Box::new(Self { current: Some(start(stored)?), start, finish }))
    }
}

impl<D: Read, S: Fn(Stored) -> io::Result<D>> Read for Members<D, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.current {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let Some(mut rest) = self.current.take().map(self.finish) else { break };
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            if !rest.fill_buf()?.is_empty() {
                self.current = Some((self.start)(rest)?);
            }
        }
        Ok(0)
    }
}
