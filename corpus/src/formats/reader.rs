//! What every format's reader does.

use crate::units::{Problem, Units};

/// What a reader remembers when a chunk stops inside a unit.
#[derive(Debug, Default)]
pub(crate) struct State {
    /// The chunk starts in the middle of a line.
    pub mid_line: bool,
    /// It starts between Project Gutenberg's markers.
    pub in_book: bool,
    /// Outside them, the bytes since Project Gutenberg was last mentioned.
    pub unexplained: usize,
    /// The token before it ends a sentence.
    pub after_stop: bool,
    /// It starts inside this many of TEI's `<body>`, and of the elements that are left out.
    pub bodies: usize,
    pub hidden: usize,
}

/// A format, set up for one file.
pub(crate) trait Reader: Send + Sync {
    /// Its name for users.
    fn describe(&self) -> String;

    /// Whether a chunk should be longer than `bytes` before it is cut.
    fn wants_more(&self, _bytes: &[u8]) -> bool {
        false
    }

    /// The last place in `bytes` after which a fresh parser can start: between paragraphs or, if
    /// `whole_documents`, between documents. By default, that is where a record starts.
    fn boundary(&self, bytes: &[u8], _whole_documents: bool) -> Option<usize> {
        let mark = self.record_mark()?;
        memchr::memmem::rfind(bytes, mark.as_bytes()).map(|at| record_start(mark, at))
    }

    /// Failing that, the last place where the same parser can stop and go on. Formats without one
    /// hold a whole record in memory.
    fn pause(&self, _bytes: &[u8]) -> Option<usize> {
        None
    }

    /// What starts a record, after a line end if it has one. Each record is then checked and parsed
    /// alone, so that a broken one spoils no other.
    fn record_mark(&self) -> Option<&'static str> {
        None
    }

    /// Whether a file whose last chunk is `end` stops short, though no record in it is broken.
    fn is_cut_off(&self, _end: &[u8], _state: &State) -> bool {
        false
    }

    /// Writes the paragraphs of a record, or of a chunk, to `out`. `out.at` is where that starts in
    /// its chunk, and the reader may move it on.
    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem>;
}

/// Where the record starts whose `mark` is `at` this place.
pub(crate) fn record_start(mark: &str, at: usize) -> usize {
    at + usize::from(mark.starts_with('\n'))
}

/// The end of the last `marker`.
pub(super) fn after_last(bytes: &[u8], marker: &str) -> Option<usize> {
    memchr::memmem::rfind(bytes, marker.as_bytes()).map(|at| at + marker.len())
}

pub(crate) fn cut_off(inside: &str) -> String {
    format!("the file is cut off or garbled inside {inside}. Copy or download it again")
}
