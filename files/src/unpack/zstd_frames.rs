//! One zstd file of many frames, as `pzstd` or `cat` makes, decoded on several threads.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use zstd::zstd_safe::find_frame_compressed_size;

use super::helpers::{Helper, Helpers, hold};
use crate::input::Stream;

/// A piece is the whole frames among at least so many bytes.
const MIN_PIECE_BYTES: usize = 1 << 20;
/// From a frame longer than this, the reader decodes the rest of the file itself.
const MAX_PIECE_BYTES: usize = 12 << 20;
/// The text of a frame of `pzstd -19`. A helper leaves any more to the reader.
const HELD_BYTES: u64 = 32 << 20;
/// A piece, its text, and the part of the window that the text has touched.
const LOAN_BYTES: u64 = MAX_PIECE_BYTES as u64 + 2 * HELD_BYTES;

/// The text of a zstd file.
pub(crate) struct ZstdFrames {
    /// `None` once all of it has been handed to decoders.
    stored: Option<BufReader<Stream>>,
    /// Read from the file, and in no piece yet.
    unused: Vec<u8>,
    window_bytes: u64,
    helpers: Helpers,
    ahead: VecDeque<Helper>,
    current: Stream,
}

fn decoder(stored: impl BufRead + Send + 'static, window_bytes: u64) -> io::Result<Stream> {
    let mut decoder = zstd::Decoder::with_buffer(stored)?;
    decoder.window_log_max(window_bytes.ilog2().clamp(10, 31))?;
    Ok(Box::new(decoder))
}

impl ZstdFrames {
    pub fn open(
        stored: BufReader<Stream>,
        window_bytes: u64,
        helpers: Helpers,
    ) -> io::Result<Stream> {
        if helpers.threads < 2 || helpers.bytes < LOAN_BYTES {
            return decoder(stored, window_bytes);
        }
        let (unused, ahead, current) = (Vec::new(), VecDeque::new(), Box::new(io::empty()));
        Ok(Box::new(Self { stored: Some(stored), unused, window_bytes, helpers, ahead, current }))
    }

    /// The next whole frames. There are none if the next is too long, broken or missing.
    fn next_piece(&mut self) -> io::Result<Option<Vec<u8>>> {
        let (Some(stored), unused) = (&mut self.stored, &mut self.unused) else { return Ok(None) };
        let mut wanted = MIN_PIECE_BYTES;
        loop {
            stored.take(wanted.saturating_sub(unused.len()) as u64).read_to_end(unused)?;
            let mut end = 0;
            while let Ok(length @ 1..) = find_frame_compressed_size(&unused[end..]) {
                end += length;
            }
            if end > 0 {
                let rest = unused.split_off(end);
                return Ok(Some(std::mem::replace(unused, rest)));
            }
            if unused.len() < wanted || wanted >= MAX_PIECE_BYTES {
                return Ok(None);
            }
            wanted += MIN_PIECE_BYTES;
        }
    }

    fn next_text(&mut self) -> io::Result<Option<Stream>> {
        let window_bytes = self.window_bytes;
        let own = if self.ahead.is_empty() { self.next_piece()? } else { None };
        while let Some(loan) = self.helpers.borrow(LOAN_BYTES)
            && let Some(piece) = self.next_piece()?
        {
            let work = move || hold(decoder(Cursor::new(piece), window_bytes)?, HELD_BYTES);
            self.ahead.push_back(loan.start(work)?);
        }
        if let Some(piece) = own {
            return decoder(Cursor::new(piece), window_bytes).map(Some);
        }
        if let Some(helper) = self.ahead.pop_front() {
            return helper.text().map(Some);
        }
        let unused = Cursor::new(std::mem::take(&mut self.unused));
        let rest = self.stored.take().filter(|_| !unused.get_ref().is_empty());
        rest.map(|rest| decoder(unused.chain(rest), window_bytes)).transpose()
    }
}

impl Read for ZstdFrames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            self.current = Box::new(io::empty());
            let Some(text) = self.next_text()? else { return Ok(0) };
            self.current = text;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpacked(bytes: &[u8]) -> io::Result<Vec<u8>> {
        let stored = BufReader::new(Box::new(Cursor::new(bytes.to_vec())) as Stream);
        let (helpers, mut text) = (Helpers { threads: 64, bytes: 1 << 40 }, Vec::new());
        ZstdFrames::open(stored, 1 << 27, helpers)?.read_to_end(&mut text).map(|_| text)
    }

    #[test]
    fn reads_frames_of_every_size_and_notices_a_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut noise = |length| Vec::from_iter((0..length).map(|_| random.u8(..)));
        let mut texts = Vec::from([900_000, 0, 5, 2_500_000, 700_000].map(&mut noise));
        texts.extend([vec![b'a'; 40 << 20], noise(1_100_000), noise(13 << 20), noise(9)]);
        let frames =
            Vec::from_iter(texts.iter().map(|text| zstd::encode_all(&text[..], 1).unwrap()));
        let skippable = b"\x50\x2A\x4D\x18\x02\0\0\0ab";
        let bytes = frames.join(&skippable[..]);
        assert!(unpacked(&bytes).unwrap() == texts.concat());
        for cut in [10, 1_000_000, 3_500_000, bytes.len() - 1] {
            assert!(unpacked(&bytes[..cut]).is_err(), "{cut}");
        }
    }
}
