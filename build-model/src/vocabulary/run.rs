//! Some of the vocabulary, on disk in byte order.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::disk::Writer;
use crate::scratch::{Records, put_record};
use crate::{Job, Result};

const WORDS_PER_MARK: usize = 4096;

/// Records whose key is a count, and whose bytes are a u32 local id and the word.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub file: PathBuf,
    bytes: Range<u64>,
    /// How many words it holds.
    pub words: u32,
    /// One more than the greatest local id.
    pub ids: u32,
    /// Every [`WORDS_PER_MARK`]th word and its position, to start reading in the middle.
    marks: Vec<(Vec<u8>, u64)>,
}

/// The first eight bytes, which decide most comparisons without following a pointer.
#[inline]
fn prefix(word: &[u8]) -> u64 {
    word.iter()
        .take(8)
        .enumerate()
        .fold(0, |prefix, (i, &byte)| prefix | u64::from(byte) << (56 - 8 * i))
}

impl Run {
    /// Appends the words with local ids under `ids` to `file`, but for those with a count of 0.
    /// No other thread may append meanwhile.
    pub fn write<'w>(
        file: &Writer,
        ids: u32,
        entry: impl Fn(u32) -> (&'w [u8], u64),
    ) -> Result<Self> {
        let counted = (0..ids).filter(|&id| entry(id).1 > 0);
        let mut order: Vec<_> = counted.map(|id| (prefix(entry(id).0), id)).collect();
        order.sort_unstable_by_key(|&(prefix, _)| prefix);
        for tied in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
            tied.sort_unstable_by_key(|&(_, id)| entry(id).0);
        }
        let start = file.appended();
        let (mut marks, mut buffer, mut record) = (Vec::new(), Vec::new(), Vec::new());
        for group in order.chunks(WORDS_PER_MARK) {
            buffer.clear();
            for &(_, id) in group {
                let (word, count) = entry(id);
                record.clear();
                record.extend_from_slice(&id.to_le_bytes());
                record.extend_from_slice(word);
                put_record(&mut buffer, count, &record);
            }
            marks.push((entry(group[0].1).0.to_vec(), file.append(&buffer)?.start));
        }
        Ok(Self {
            file: file.path().into(),
            bytes: start..file.appended(),
            words: order.len() as u32,
            ids,
            marks,
        })
    }

    /// Words that cut the runs into at most `parts` ranges of about equal size. The first is empty.
    pub fn splitters(runs: &[&Self], parts: usize) -> Vec<Vec<u8>> {
        let mut marks: Vec<_> =
            runs.iter().flat_map(|run| run.marks.iter().skip(1)).map(|mark| &mark.0).collect();
        marks.sort_unstable();
        let chosen = (1..parts).filter_map(|part| marks.get(marks.len() * part / parts));
        let mut splitters: Vec<_> =
            [Vec::new()].into_iter().chain(chosen.map(|word| word.to_vec())).collect();
        splitters.dedup();
        splitters
    }
}

/// A position in one run. The one with the first word is the greatest, as a heap needs.
struct Cursor<'a> {
    prefix: u64,
    run: usize,
    records: Box<Records<'a>>,
}

impl Cursor<'_> {
    #[inline]
    fn entry(&self) -> (u32, &[u8]) {
        let split = self.records.bytes().split_first_chunk();
        split.map_or((0, &[]), |(id, word)| (u32::from_le_bytes(*id), word))
    }
}

impl Ord for Cursor<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.prefix.cmp(&self.prefix).then_with(|| other.entry().1.cmp(self.entry().1))
    }
}

impl PartialOrd for Cursor<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cursor<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cursor<'_> {}

/// The words of several runs, in byte order, from one splitter to the next.
pub(super) struct Merged<'a> {
    heap: BinaryHeap<Cursor<'a>>,
    until: Option<&'a [u8]>,
    /// For each run, how many of its words come before the range.
    pub skipped: Vec<u64>,
    /// The current word.
    pub word: Vec<u8>,
    /// The runs that have it, and its local id in each.
    pub sources: Vec<(usize, u32)>,
}

impl<'a> Merged<'a> {
    pub fn open(job: &Job, runs: &[&'a Run], from: &[u8], until: Option<&'a [u8]>) -> Result<Self> {
        let (mut heap, mut skipped) = (BinaryHeap::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let mark = run.marks.partition_point(|mark| &*mark.0 <= from).saturating_sub(1);
            let start = run.marks.get(mark).map_or(run.bytes.end, |mark| mark.1);
            let records = Records::open(
                &run.file,
                start..run.bytes.end,
                job.budget.stream_bytes(runs.len()),
            )?;
            let mut cursor = Cursor { prefix: 0, run: index, records: Box::new(records) };
            skipped.push((mark * WORDS_PER_MARK) as u64);
            while cursor.records.key().is_some() && cursor.entry().1 < from {
                cursor.records.advance()?;
                skipped[index] += 1;
            }
            if cursor.records.key().is_some() {
                cursor.prefix = prefix(cursor.entry().1);
                heap.push(cursor);
            }
        }
        Ok(Self { heap, until, skipped, word: Vec::new(), sources: Vec::new() })
    }

    /// Moves to the next word, and returns its total count.
    pub fn next(&mut self) -> Result<Option<u64>> {
        let first =
            self.heap.peek().filter(|first| self.until.is_none_or(|until| first.entry().1 < until));
        let Some(first) = first else { return Ok(None) };
        first.entry().1.clone_into(&mut self.word);
        self.sources.clear();
        let (wanted, mut count) = (first.prefix, 0);
        while let Some(mut cursor) = self.heap.peek_mut()
            && cursor.prefix == wanted
            && cursor.entry().1 == self.word
        {
            count += cursor.records.key().unwrap_or(0);
            self.sources.push((cursor.run, cursor.entry().0));
            cursor.records.advance()?;
            if cursor.records.key().is_some() {
                cursor.prefix = prefix(cursor.entry().1);
            } else {
                PeekMut::pop(cursor);
            }
        }
        Ok(Some(count))
    }
}
