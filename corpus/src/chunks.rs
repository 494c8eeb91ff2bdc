//! Cuts a stream where its format allows, so that threads can parse the pieces apart.

use std::io::{self, Read};

use super::formats::Reader;
use lexassoc_files::decode::Stream;

/// Small enough to stay in a core's cache between reading and tokenising. It is also how much of
/// a file decides its format.
pub(super) const CHUNK_BYTES: usize = 256 << 10;

/// A piece of a file.
#[derive(Debug, Default)]
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    /// How many lines and bytes came before it.
    pub lines_before: u64,
    pub bytes_before: u64,
    /// Whether it stops inside a unit, so that the same parser must take the next chunk.
    pub unfinished: bool,
    /// Whether it ends the file.
    pub is_last: bool,
}

impl Chunk {
    pub fn line_at(&self, offset: usize) -> u64 {
        self.lines_before + count_lines(&self.bytes[..offset.min(self.bytes.len())]) + 1
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

pub(super) enum Next {
    Chunk,
    End,
    /// The chunk holds the start of a record that is over the limit.
    TooLarge,
}

pub(super) struct Chunker {
    stream: Stream,
    /// Read, but not yet handed out.
    carried: Vec<u8>,
    ended: bool,
    /// Whether a lone carriage return ends a line, as in files from classic Mac OS.
    mac_line_ends: bool,
    lines: u64,
    bytes: u64,
}

impl Chunker {
    pub fn new(stream: Stream) -> io::Result<Self> {
        let mut chunker = Self {
            stream,
            carried: Vec::new(),
            ended: false,
            mac_line_ends: false,
            lines: 0,
            bytes: 0,
        };
        // With room from the start, a small file takes one read.
        let mut head = Vec::with_capacity(32 << 10);
        chunker.fill(&mut head, CHUNK_BYTES)?;
        chunker.mac_line_ends = !head.contains(&b'\n') && head.contains(&b'\r');
        chunker.translate(&mut head);
        chunker.carried = head;
        Ok(chunker)
    }

    /// The start of the file, and whether that is all of it.
    pub fn head(&self) -> (&[u8], bool) {
        (&self.carried, self.ended)
    }

    pub fn into_stream(self) -> Stream {
        Box::new(io::Cursor::new(self.carried).chain(self.stream))
    }

    fn fill(&mut self, buffer: &mut Vec<u8>, more: usize) -> io::Result<()> {
        if !self.ended {
            let start = buffer.len();
            self.ended = self.stream.by_ref().take(more as u64).read_to_end(buffer)? < more;
            self.translate(&mut buffer[start..]);
        }
        Ok(())
    }

    fn translate(&self, bytes: &mut [u8]) {
        if self.mac_line_ends {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }

    /// Replaces `chunk` with the next one.
    pub fn next(
        &mut self,
        reader: &dyn Reader,
        whole_documents: bool,
        record_bytes: usize,
        chunk: &mut Chunk,
    ) -> io::Result<Next> {
        (chunk.lines_before, chunk.bytes_before) = (self.lines, self.bytes);
        let bytes = &mut chunk.bytes;
        bytes.clear();
        bytes.shrink_to(4 * CHUNK_BYTES);
        bytes.append(&mut self.carried);
        let mut more = CHUNK_BYTES.saturating_sub(bytes.len()).max(CHUNK_BYTES / 4);
        let cut = loop {
            self.fill(bytes, more)?;
            (chunk.unfinished, chunk.is_last) = (false, self.ended);
            if self.ended {
                break bytes.len();
            }
            if let Some(cut) = reader.boundary(bytes, whole_documents).filter(|&cut| cut > 0) {
                break cut;
            }
            chunk.unfinished = true;
            if let Some(cut) = reader.pause(bytes).filter(|&cut| cut > 0) {
                break cut;
            }
            if bytes.len() > record_bytes {
                return Ok(Next::TooLarge);
            }
            // Growing by half keeps the repeated searches linear.
            more = (bytes.len() / 2).min(record_bytes + 1 - bytes.len());
        };
        self.carried = bytes.split_off(cut);
        self.lines += count_lines(bytes);
        self.bytes += cut as u64;
        Ok(if cut == 0 { Next::End } else { Next::Chunk })
    }
}
