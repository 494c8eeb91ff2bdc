//! One reader for each format.

pub(super) mod columns;
pub(super) mod documents;
mod gigaword;
mod jsonl;
mod markup;
mod mediawiki;
pub(super) mod parquet;
pub(super) mod plain;
mod wet;
mod wikiextractor;
mod wikimarkup;

use super::lines::lines;
use super::units::{Problem, Units};
use super::{Format, ReadOptions};

/// What a reader remembers when a chunk stops inside a unit.
#[derive(Debug, Default)]
pub(super) struct State {
    /// The chunk starts in the middle of a line.
    mid_line: bool,
    /// It starts between Project Gutenberg's markers.
    in_book: bool,
    /// Outside them, the bytes since Project Gutenberg was last mentioned.
    unexplained: usize,
    /// The token before it ends a sentence.
    after_stop: bool,
}

/// A format, set up for one file.
pub(super) trait Reader: Send + Sync {
    /// Its name for users.
    fn describe(&self) -> String;

    /// The last place in `bytes` after which a fresh parser can start: between paragraphs or, if
    /// `whole_documents`, between documents.
    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize>;

    /// Failing that, the last place where the same parser can stop and go on. Formats without one
    /// hold a whole record in memory.
    fn pause(&self, _bytes: &[u8]) -> Option<usize> {
        None
    }

    /// What a whole file must end with, so that one cut between two records is noticed.
    fn closing(&self) -> &'static str {
        ""
    }

    /// Writes the paragraphs of a chunk to `out`, keeping `out.at` on the place being read.
    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem>;
}

/// The reader for a file that starts with `head`.
pub(super) fn reader<'a>(
    format: Format,
    head: &str,
    options: &'a ReadOptions,
) -> Result<Box<dyn Reader + 'a>, String> {
    let is_json = head.trim_start().starts_with('{');
    Ok(match format {
        Format::Text => Box::new(plain::Plain::new(head, options)?),
        Format::WikiText => Box::new(plain::Plain::WikiText),
        Format::Gigaword => Box::new(gigaword::Gigaword { types: &options.doc_types }),
        Format::Jsonl => Box::new(jsonl::JsonLines::new(head, options, false)?),
        Format::WikiExtractor if is_json => Box::new(jsonl::JsonLines::new(head, options, true)?),
        Format::WikiExtractor => Box::new(wikiextractor::Tagged),
        Format::MediaWiki => Box::new(mediawiki::Dump::new(head)),
        Format::Wet => Box::new(wet::Wet),
        Format::Conllu => Box::new(columns::Columns::conllu(head, options)?),
        Format::Vertical => Box::new(columns::Columns::vertical(head, options)?),
        Format::Parquet => return Err("Parquet is read from a file of its own".into()),
    })
}

/// The end of the last whole line.
fn after_last_line(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', bytes).map(|at| at + 1)
}

/// The start of the last whole line, other than the first, that passes `test`.
fn before_last_line(bytes: &[u8], test: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let mut ends = memchr::memrchr_iter(b'\n', bytes);
    let mut end = ends.next()?;
    ends.map(|before| before + 1..std::mem::replace(&mut end, before))
        .find(|line| test(bytes[line.clone()].trim_ascii()))
        .map(|line| line.start)
}

/// The end of the last `marker`.
fn after_last(bytes: &[u8], marker: &str) -> Option<usize> {
    memchr::memmem::rfind(bytes, marker.as_bytes()).map(|at| at + marker.len())
}

pub(super) fn cut_off(inside: &str) -> Problem {
    Problem::Input(format!(
        "the file is cut off or garbled inside {inside}. Copy or download it again"
    ))
}
