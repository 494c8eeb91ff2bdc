//! One open text, from which any number of threads take work.

use std::ops::Range;
use std::sync::Mutex;

use bytesize::ByteSize;
use lexassoc_files::{Error, Input, Place, Result};

use crate::chunks::{Chunk, Chunker, Next};
use crate::findings::BadRecord;
use crate::formats::reader::{Reader, State, cut_off, record_start};
use crate::limits::Limits;
use crate::units::{Problem, Units};

/// Fails if the work should stop.
pub(crate) type Check<'a> = &'a dyn Fn() -> Result<()>;

pub(crate) trait Feed: Send + Sync {
    /// Its format's name for users.
    fn describe(&self) -> String;

    /// Whether it is too short to share.
    fn is_short(&self) -> bool {
        false
    }

    /// Takes work until none is left, or `check` or the consumer says to stop.
    fn drain(&self, out: &mut Units, chunk: &mut Chunk, check: Check) -> Result<()>;
}

/// Gives a problem its place in `file`.
pub(crate) fn locate(file: String, problem: Problem, place: Place) -> Result<()> {
    match problem {
        Problem::Enough => Ok(()),
        Problem::Other(error) => Err(error),
        Problem::Input(problem) => Err(Error::Input { file, place: Some(place), problem }),
    }
}

/// Lists the broken records that `out` has noted, each at the `line` of its place.
pub(crate) fn list_bad_records(
    file: impl Fn() -> String,
    line: impl Fn(usize) -> u64,
    out: &mut Units,
) {
    for (at, problem) in out.bad_records.drain(..) {
        out.report.list_bad_record(BadRecord { file: file(), line: line(at), problem });
    }
}

pub(crate) fn too_large(limits: &Limits) -> Problem {
    let remedy =
        if limits.record_bytes < Limits::MAX_RECORD_BYTES { "Raise `memory`" } else { "Split it" };
    Problem::Input(format!(
        "a record, or a stretch of text without white space, is over the limit of {}. {remedy}, \
         or check that the format is right with `lexassoc preview`",
        ByteSize(limits.record_bytes as u64)
    ))
}

/// A file that is cut into chunks for its format's reader.
pub(crate) struct Chunks<'a> {
    pub input: Input,
    pub description: String,
    pub chunker: Mutex<Chunker>,
    pub reader: Box<dyn Reader + 'a>,
    /// Whether the bytes are as they were stored. Otherwise invalid ones have become U+FFFD.
    pub was_utf8: bool,
    pub replace_invalid: bool,
    pub limits: Limits,
}

impl Feed for Chunks<'_> {
    fn describe(&self) -> String {
        self.description.clone()
    }

    fn is_short(&self) -> bool {
        self.chunker.lock().is_ok_and(|chunker| chunker.has_ended())
    }

    fn drain(&self, out: &mut Units, chunk: &mut Chunk, check: Check) -> Result<()> {
        self.read_chunks(out, chunk, check).or_else(|problem| {
            locate(self.input.name(), problem, Place::Line(chunk.line_at(out.at)))
        })
    }
}

impl Chunks<'_> {
    fn read_chunks(&self, out: &mut Units, chunk: &mut Chunk, check: Check) -> Result<(), Problem> {
        let mut state = State::default();
        // The lock stays with this thread for as long as it is inside one unit.
        let mut held = None;
        loop {
            check()?;
            // A poisoned lock means that another thread has panicked, and this one only has to stop.
            let mut chunker = held
                .take()
                .map_or_else(|| self.chunker.lock().map_err(|_| Error::Cancelled), Ok)?;
            out.at = 0;
            let next = chunker.next(
                &*self.reader,
                out.counts_documents(),
                self.limits.record_bytes,
                chunk,
            );
            if !matches!(next, Ok(Next::Chunk)) {
                chunker.abandon();
            }
            match next.map_err(Error::io("read", &self.input.path))? {
                Next::Chunk => held = chunk.unfinished.then_some(chunker),
                Next::End => return out.end_document(),
                Next::TooLarge => return Err(too_large(&self.limits)),
            }
            if let Some(tracker) = &mut out.tracker {
                tracker.start_piece(self.input.name(), chunk.bytes_before, Some(chunk));
            }
            let read = self.read_chunk(chunk, &mut state, out);
            list_bad_records(|| self.input.name(), |at| chunk.line_at(at), out);
            read.inspect_err(|_| held.iter_mut().for_each(|chunker| chunker.abandon()))?;
            if !chunk.unfinished {
                out.end_document()?;
                state = State::default();
            }
        }
    }

    fn read_chunk(
        &self,
        chunk: &mut Chunk,
        state: &mut State,
        out: &mut Units,
    ) -> Result<(), Problem> {
        if self.replace_invalid {
            out.report.replaced_sequences += blank_invalid(&mut chunk.bytes);
        }
        let (mark, bad_before) = (self.reader.record_mark(), out.report.bad_records);
        for record in records(&chunk.bytes, mark) {
            out.at = record.start;
            match self.validate(&chunk.bytes[record.clone()]) {
                Ok(text) => self.reader.parse(text, state, out)?,
                Err(offset) => {
                    out.at += offset;
                    let problem = format!(
                        "byte {} is not valid {}. Name the file's encoding with `encoding`, or pass \
                         `replace_invalid` to read such bytes as spaces",
                        chunk.bytes_before + out.at as u64 + 1,
                        if self.was_utf8 { "UTF-8" } else { "in the file's encoding" },
                    );
                    if mark.is_some() {
                        out.bad_record(problem)?
                    } else {
                        Err(Problem::Input(problem))?
                    }
                }
            }
        }
        if chunk.is_last
            && out.report.bad_records == bad_before
            && self.reader.is_cut_off(&chunk.bytes, state)
        {
            out.at = chunk.bytes.trim_ascii_end().len();
            out.bad_record(cut_off("its outermost element"))?;
        }
        Ok(())
    }

    /// The text, or the place of its first invalid byte.
    fn validate<'c>(&self, bytes: &'c [u8]) -> Result<&'c str, usize> {
        let text = simdutf8::compat::from_utf8(bytes).map_err(|error| error.valid_up_to())?;
        let is_strict = !self.was_utf8 && !self.replace_invalid;
        is_strict.then(|| text.find('\u{FFFD}')).flatten().map_or(Ok(text), Err)
    }
}

/// The records of a chunk, each of which starts at a `mark`. Without one, the chunk is a record.
fn records<'a>(
    bytes: &'a [u8],
    mark: Option<&'static str>,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let starts = mark.into_iter().flat_map(move |mark| {
        memchr::memmem::find_iter(bytes, mark.as_bytes()).map(move |at| record_start(mark, at))
    });
    let mut start = 0;
    starts.chain([bytes.len()]).map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Turns invalid sequences into as many spaces, since WET records state their length, and counts them.
fn blank_invalid(bytes: &mut [u8]) -> u64 {
    let (mut from, mut sequences) = (0, 0);
    while let Err(error) = simdutf8::compat::from_utf8(&bytes[from..]) {
        let start = from + error.valid_up_to();
        from = error.error_len().map_or(bytes.len(), |length| start + length);
        bytes[start..from].fill(b' ');
        sequences += 1;
    }
    sequences
}
