//! One bzip2 file, decoded on several threads.
//!
//! Its blocks are independent, but nothing says where they lie, and they start at any bit. So they are
//! found by the 48 bits that each starts with, and each is handed to a library on its own.
//! Those bits may also occur by chance inside a block: a piece that fails is joined to the next.

use std::collections::VecDeque;
use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::{Arc, Mutex};

use bzip2::bufread::BzDecoder;

use super::bzip2_quick::QuickDecoder;
use super::helpers::{Helper, Helpers, hold};
use crate::input::Stream;

const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: usize = 48;
/// Either mark is followed by a checksum: a block's own, or one made from those of all the blocks.
const CHECKSUM_BITS: usize = 32;
/// That of a stream with blocks of the largest size, and so good for any.
const HEADER: &[u8; 4] = b"BZh9";
/// No block is so long, even of random bytes.
const MAX_BLOCK_BITS: usize = 8 * (3 << 20);
/// A block of text comes to 900 kB. One of long runs may be fifty times that, and is not held whole.
const HELD_BYTES: u64 = 1 << 20;
/// About what a block takes while it is decoded: the library's tables, and its bytes in and out.
const LOAN_BYTES: u64 = 12 << 20;
/// The ends of streams take no loan, and a file may be nothing else.
const MAX_AHEAD: usize = 256;

/// The decoders that no thread is using.
type Spare = Arc<Mutex<Vec<QuickDecoder>>>;

/// The bits from one mark to the next.
#[derive(Clone)]
struct Piece {
    bytes: Vec<u8>,
    /// Of the first byte, the bits that belong to the piece before.
    skipped: usize,
    bits: usize,
    /// Whether the file ends with it.
    is_last: bool,
}

impl Piece {
    /// Up to 56 bits from this one on, with zeros past the end of the bytes.
    fn number(&self, start: usize, bits: usize) -> u64 {
        let start = self.skipped + start;
        let window = std::array::from_fn(|at| self.bytes.get(start / 8 + at).copied().unwrap_or(0));
        u64::from_be_bytes(window) << (start % 8) >> (64 - bits)
    }

    fn is_block(&self) -> bool {
        self.number(0, MARK_BITS) == BLOCK_MARK
    }

    fn checksum(&self) -> u32 {
        self.number(MARK_BITS, CHECKSUM_BITS) as u32
    }

    fn append(&mut self, next: &Self) {
        self.bytes.truncate((self.skipped + self.bits) / 8);
        self.bytes.extend_from_slice(&next.bytes);
        (self.bits, self.is_last) = (self.bits + next.bits, next.is_last);
    }

    /// The text of a block.
    fn decode(&self, spare: &Spare) -> io::Result<Stream> {
        let mut quick = spare.lock().ok().and_then(|mut all| all.pop()).unwrap_or_default();
        let text = quick.decode(&self.bytes, self.skipped..self.skipped + self.bits);
        if let Ok(mut all) = spare.lock() {
            all.push(quick);
        }
        match text {
            Some(text) => Ok(Box::new(Cursor::new(text))),
            None => hold(BzDecoder::new(Cursor::new(self.as_stream())), HELD_BYTES),
        }
    }

    /// A file with this block alone.
    fn as_stream(&self) -> Vec<u8> {
        let shifted =
            |pair: &[u8]| (u16::from_be_bytes([pair[0], pair[1]]) << self.skipped >> 8) as u8;
        let (whole, spare) = (self.bits / 8, self.bits % 8);
        let mut stream = HEADER.to_vec();
        stream.extend(self.bytes.windows(2).map(shifted).take(whole.saturating_sub(1)));
        // The last whole byte and the spare bits, and then the end of a stream with this one block.
        let rest = u128::from(self.number(8 * whole.saturating_sub(1), 8 + spare));
        let end = (rest << MARK_BITS | u128::from(END_MARK)) << CHECKSUM_BITS
            | u128::from(self.checksum());
        let length = 8 + spare + MARK_BITS + CHECKSUM_BITS;
        stream.extend(&(end << (128 - length)).to_be_bytes()[..length.div_ceil(8)]);

        stream
    }
}

/// Cuts a file at its marks.
struct Cutter {
    stored: Stream,
    /// From the byte in which the next piece starts.
    bytes: Vec<u8>,
    skipped: usize,
    is_done: bool,
    /// By the value of a byte: whether a mark can have it as its second, at any of the eight shifts.
    may_be_second: [bool; 256],
}

impl Cutter {
    fn new(stored: Stream) -> Self {
        let mut may_be_second = [false; 256];
        for (mark, shift) in [BLOCK_MARK, END_MARK]
            .into_iter()
            .flat_map(|mark| (0..8).map(move |shift| (mark, shift)))
        {
            may_be_second[usize::from((mark << 16 >> shift).to_be_bytes()[1])] = true;
        }
        Self { stored, bytes: Vec::new(), skipped: 0, is_done: false, may_be_second }
    }

    /// The first mark that starts in or after this byte, and after the next piece does.
    fn find_mark(&self, from: usize) -> Option<usize> {
        let windows = (from..).zip(self.bytes[from..].windows(8));
        windows.filter(|(_, window)| self.may_be_second[usize::from(window[1])]).find_map(
            |(at, window)| {
                let bits = u64::from_be_bytes(window.try_into().ok()?);
                let is_mark = |&shift: &usize| matches!(bits << shift >> 16, BLOCK_MARK | END_MARK);
                (0..8).filter(is_mark).map(|shift| 8 * at + shift).find(|&bit| bit > self.skipped)
            },
        )
    }

    fn next(&mut self) -> io::Result<Option<Piece>> {
        const READ_BYTES: u64 = 64 << 10;
        let mut searched = 0;
        while !self.is_done {
            let mark = self.find_mark(searched);
            searched = self.bytes.len().saturating_sub(7);
            if mark.is_none() && 8 * self.bytes.len() > MAX_BLOCK_BITS {
                return Err(corrupt("a block has no end"));
            }
            self.is_done = mark.is_none()
                && self.stored.by_ref().take(READ_BYTES).read_to_end(&mut self.bytes)? == 0;
            if let Some(end) = mark.or(self.is_done.then_some(8 * self.bytes.len())) {
                let skipped = std::mem::replace(&mut self.skipped, end % 8);
                let bytes = self.bytes[..end.div_ceil(8)].to_vec();
                self.bytes.drain(..end / 8);
                return Ok(Some(Piece {
                    bytes,
                    skipped,
                    bits: end - skipped,
                    is_last: self.is_done,
                }));
            }
        }
        Ok(None)
    }
}

fn corrupt(problem: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem)
}

/// A piece that is yet to be read, and the thread that is decoding it, if any is.
struct Waiting {
    piece: Piece,
    helper: Option<Helper>,
}

/// The text of a bzip2 file of one stream or several.
pub(crate) struct Bzip2Blocks {
    cutter: Cutter,
    ahead: VecDeque<Waiting>,
    helpers: Helpers,
    spare: Spare,
    current: Stream,
    /// What the checksum at the end of the stream must be, by its blocks so far.
    checksum: u32,
    has_begun: bool,
}

impl Bzip2Blocks {
    pub fn new(stored: Stream, helpers: Helpers) -> Self {
        Self {
            cutter: Cutter::new(stored),
            ahead: VecDeque::new(),
            helpers,
            spare: Spare::default(),
            current: Box::new(io::empty()),
            checksum: 0,
            has_begun: false,
        }
    }

    fn take(&mut self) -> io::Result<Option<Waiting>> {
        if self.ahead.is_empty() {
            self.ahead.extend(self.cutter.next()?.map(|piece| Waiting { piece, helper: None }));
        }
        while let Some(loan) = self.helpers.borrow(LOAN_BYTES)
            && self.ahead.len() < MAX_AHEAD
            && let Some(piece) = self.cutter.next()?
        {
            let (copy, spare) = (piece.clone(), self.spare.clone());
            let helper = piece.is_block().then(|| loan.start(move || copy.decode(&spare)));
            self.ahead.push_back(Waiting { piece, helper: helper.transpose()? });
        }
        Ok(self.ahead.pop_front())
    }

    fn decode(&mut self, Waiting { mut piece, helper }: Waiting) -> io::Result<Stream> {
        let mut text = helper.map_or_else(|| piece.decode(&self.spare), Helper::text);
        let is_cut_off = piece.is_last;
        if text.is_err()
            && let Some(next) = self.take()?
        {
            piece.append(&next.piece);
            text = piece.decode(&self.spare);
        }
        self.checksum = self.checksum.rotate_left(1) ^ piece.checksum();
        match text {
            _ if is_cut_off => Err(ErrorKind::UnexpectedEof.into()),
            text => text.map_err(|_| corrupt("a block does not match its checksum")),
        }
    }

    /// After the end of a stream come its checksum and the rest of that byte, and then the header of
    /// another stream or nothing.
    fn check_end(&mut self, piece: &Piece) -> io::Result<()> {
        let own_bits =
            (piece.skipped + MARK_BITS + CHECKSUM_BITS).next_multiple_of(8) - piece.skipped;
        let has_header = piece.number(own_bits, 24).to_be_bytes()[5..] == HEADER[..3];
        if piece.bits < own_bits || piece.is_last && has_header {
            Err(ErrorKind::UnexpectedEof.into())
        } else if piece.checksum() != std::mem::take(&mut self.checksum) {
            Err(corrupt("its blocks do not match their checksum"))
        } else if piece.bits != own_bits + if piece.is_last { 0 } else { 8 * HEADER.len() } {
            Err(corrupt("other bytes follow its end"))
        } else {
            Ok(())
        }
    }
}

impl Read for Bzip2Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if !std::mem::replace(&mut self.has_begun, true) {
                match self.cutter.next()? {
                    Some(header) if header.bits == 8 * HEADER.len() && !header.is_last => {}
                    Some(header) if !header.is_last => {
                        return Err(corrupt("its first block is lost"));
                    }
                    _ => return Err(ErrorKind::UnexpectedEof.into()),
                }
            }
            match self.take()? {
                Some(waiting) if waiting.piece.is_block() => self.current = self.decode(waiting)?,
                Some(Waiting { piece, .. }) => self.check_end(&piece)?,
                None => return Ok(0),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(text: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        bzip2::read::BzEncoder::new(text, bzip2::Compression::fast())
            .read_to_end(&mut bytes)
            .unwrap();
        bytes
    }

    fn unpacked(bytes: &[u8], threads: usize) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        Bzip2Blocks::new(Box::new(Cursor::new(bytes.to_vec())), Helpers { threads, bytes: 1 << 40 })
            .read_to_end(&mut text)
            .map(|_| text)
    }

    fn letters(count: usize) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(1);
        (0..count).map(|_| random.lowercase() as u8).collect()
    }

    #[test]
    fn reads_many_blocks_and_streams_on_any_threads() {
        let texts = [letters(1_250_000), Vec::new(), vec![b'a'; 7_000_000], letters(9)];
        let bytes = texts.each_ref().map(|text| packed(text)).concat();
        for threads in [1, 2, 5] {
            assert!(unpacked(&bytes, threads).unwrap() == texts.concat());
        }
    }

    #[test]
    fn the_quick_decoder_takes_text_and_leaves_long_runs() {
        let quickly = |text: &[u8]| {
            let mut cutter = Cutter::new(Box::new(Cursor::new(packed(text))));
            let block = [(); 2].map(|()| cutter.next().unwrap().unwrap())[1].clone();
            QuickDecoder::default().decode(&block.bytes, block.skipped..block.skipped + block.bits)
        };
        let text = [letters(50_000), vec![b' '; 300], letters(7)].concat();
        assert!(quickly(&text) == Some(text));
        assert!(quickly(&vec![0; 4_000_000]).is_none());
    }

    #[test]
    fn a_damaged_block_gives_what_the_reference_decoder_gives() {
        let rounds = std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
        let seed = std::env::var("FUZZ_SEED").map_or(1, |seed| seed.parse().unwrap());
        let mut random = fastrand::Rng::with_seed(seed);
        let texts = [letters(70_000), b"abcabd   ".repeat(9_000), letters(300)];
        let files = texts.each_ref().map(|text| packed(text));
        for _ in 0..rounds {
            let mut bytes = files[random.usize(..files.len())].clone();
            // The tables, which every later step trusts, are at the start.
            let reach = if random.bool() { bytes.len().min(200) } else { bytes.len() };
            bytes[random.usize(HEADER.len()..reach)] ^= 1 << random.u8(..8);
            let mut reference = Vec::new();
            let is_valid = BzDecoder::new(&bytes[..]).read_to_end(&mut reference).is_ok();
            assert!(unpacked(&bytes, 1).ok() == is_valid.then_some(reference), "seed {seed}");
        }
    }

    #[test]
    fn a_mark_inside_a_block_is_passed_over() {
        // A block lists the bytes that it uses in bit maps of sixteen. These three spell a mark.
        let bits = (0..48).filter(|bit| BLOCK_MARK >> (47 - bit) & 1 == 1);
        let text = Vec::from_iter(bits.map(|bit| bit as u8 + 32)).repeat(3);
        let bytes = packed(&text);
        let mut cutter = Cutter::new(Box::new(Cursor::new(bytes.clone())));
        assert_eq!(std::iter::from_fn(|| cutter.next().unwrap()).count(), 4);
        assert_eq!(unpacked(&bytes, 2).unwrap(), text);
    }

    #[test]
    fn no_cut_and_no_changed_byte_gives_other_text() {
        let (first, text) = (packed(&letters(40)), letters(40).repeat(2));
        let bytes = first.repeat(2);
        for at in (0..bytes.len()).filter(|&at| at != first.len()) {
            assert!(unpacked(&bytes[..at], 2).is_err(), "{at}");
            let mut changed = bytes.clone();
            changed[at] ^= 0x10;
            assert!(unpacked(&changed, 2).ok().is_none_or(|found| found == text), "{at}");
        }
    }
}
