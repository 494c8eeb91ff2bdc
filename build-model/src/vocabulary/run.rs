//! Some of the vocabulary, on disk in byte order.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;
use std::path::PathBuf;

use lexassoc_model::format::words::{Usage, WordRow};
use serde::{Deserialize, Serialize};

use crate::Job;
use crate::scratch::{Records, put_record};
use lexassoc_files::Result;
use lexassoc_files::disk::Writer;

const WORDS_PER_MARK: usize = 4096;

/// Records whose key is a count, and whose bytes are a u32 local id, a u16 length, the word and
/// its encoded [`Usage`], which a model of format version 1 lacks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub file: PathBuf,
    bytes: Range<u64>,
    /// How many words it holds.
    pub words: u32,
    /// One more than the greatest local id.
    pub ids: u32,
    /// Every [`WORDS_PER_MARK`]th word and its position, to start reading in the middle.
    marks: Vec<Mark>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Mark {
    word: Vec<u8>,
    position: u64,
}

/// A record's bytes.
#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    local_id: u32,
    word: &'a [u8],
    usage: &'a [u8],
}

/// A word's first bytes and its length, which sort as the word does unless it is longer than they.
/// They decide most comparisons without following a pointer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Prefix(u128);

impl Prefix {
    const BYTES: usize = 11;

    /// Its low 32 bits are free, for an id.
    #[inline]
    fn of(word: &[u8]) -> Self {
        let (mut bytes, taken) = ([0; 16], word.len().min(Self::BYTES));
        bytes[..taken].copy_from_slice(&word[..taken]);
        Self(u128::from_be_bytes(bytes) | (word.len().min(Self::BYTES + 1) as u128) << 32)
    }

    #[inline]
    fn is_whole_word(self) -> bool {
        usize::from((self.0 >> 32) as u8) <= Self::BYTES
    }
}

impl Run {
    /// Appends the words with local ids under `ids` to `file`, but for those with a `count` of 0.
    /// `usage` replaces its buffer with a word's. No other thread may append meanwhile.
    pub fn write<'w>(
        file: &Writer,
        ids: u32,
        word: impl Fn(u32) -> &'w [u8],
        count: impl Fn(u32) -> u64,
        mut usage: impl FnMut(u32, &mut Vec<u8>),
    ) -> Result<Self> {
        let counted = (0..ids).filter(|&id| count(id) > 0);
        let mut order: Vec<_> = counted.map(|id| Prefix::of(word(id)).0 | u128::from(id)).collect();
        order.sort_unstable();
        for tied in order.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|tied| tied.len() > 1) {
            tied.sort_unstable_by_key(|&entry| word(entry as u32));
        }
        let start = file.appended();
        let (mut marks, mut buffer, mut record, mut used) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for group in order.chunks(WORDS_PER_MARK) {
            buffer.clear();
            // The words lie anywhere in memory. In a loop of their own, the look-ups overlap.
            let look_up = |id: u32| (id, word(id), count(id));
            let entries: Vec<_> = group.iter().map(|&entry| look_up(entry as u32)).collect();
            entries.iter().for_each(|&(_, word, _)| prefetch_index::prefetch_index(word, 0));
            for &(id, word, count) in &entries {
                usage(id, &mut used);
                record.clear();
                record.extend_from_slice(&id.to_le_bytes());
                record.extend_from_slice(&(word.len() as u16).to_le_bytes());
                record.extend_from_slice(word);
                record.extend_from_slice(&used);
                put_record(&mut buffer, count, &record);
            }
            let (_, first, _) = entries[0];
            marks.push(Mark { word: first.into(), position: file.append(&buffer)?.start });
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
            runs.iter().flat_map(|run| run.marks.iter().skip(1)).map(|mark| &mark.word).collect();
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
    prefix: Prefix,
    run: usize,
    records: Box<Records<'a>>,
}

impl Cursor<'_> {
    #[inline]
    fn entry(&self) -> Entry<'_> {
        let parse = || {
            let (id, rest) = self.records.bytes().split_first_chunk()?;
            let (length, rest) = rest.split_first_chunk()?;
            let (word, usage) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
            Some(Entry { local_id: u32::from_le_bytes(*id), word, usage })
        };
        parse().unwrap_or_default()
    }
}

impl Ord for Cursor<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.prefix == other.prefix && !self.prefix.is_whole_word() {
            return other.entry().word.cmp(self.entry().word);
        }
        other.prefix.cmp(&self.prefix)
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
    /// The current word, and what the runs say of it.
    word: Vec<u8>,
    count: u64,
    usage: Vec<u8>,
    pub sources: Vec<Source>,
    /// `None` if usage is left out.
    sum: Option<Usage>,
}

/// A run that has a word.
#[derive(Debug, Clone, Copy)]
pub(super) struct Source {
    pub run: usize,
    pub local_id: u32,
}

impl<'a> Merged<'a> {
    pub fn open(
        job: &Job,
        runs: &[&'a Run],
        from: &[u8],
        until: Option<&'a [u8]>,
        has_usage: bool,
    ) -> Result<Self> {
        let (mut heap, mut skipped) = (BinaryHeap::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let mark = run.marks.partition_point(|mark| &*mark.word <= from).saturating_sub(1);
            let start = run.marks.get(mark).map_or(run.bytes.end, |mark| mark.position);
            let records = Records::open(
                &run.file,
                start..run.bytes.end,
                job.budget.stream_bytes(runs.len()),
            )?;
            let mut cursor =
                Cursor { prefix: Prefix::default(), run: index, records: Box::new(records) };
            skipped.push((mark * WORDS_PER_MARK) as u64);
            while cursor.records.key().is_some() && cursor.entry().word < from {
                cursor.records.advance()?;
                skipped[index] += 1;
            }
            if cursor.records.key().is_some() {
                cursor.prefix = Prefix::of(cursor.entry().word);
                heap.push(cursor);
            }
        }
        let (word, usage, sources) = Default::default();
        Ok(Self {
            heap,
            until,
            skipped,
            word,
            count: 0,
            usage,
            sources,
            sum: has_usage.then(Usage::default),
        })
    }

    /// The current word's row in the word table.
    pub fn row(&self) -> WordRow<'_> {
        WordRow { count: self.count, word: &self.word, usage: &self.usage }
    }

    /// Moves to the next word, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let first = self
            .heap
            .peek()
            .filter(|first| self.until.is_none_or(|until| first.entry().word < until));
        let Some(first) = first else { return Ok(false) };
        first.entry().word.clone_into(&mut self.word);
        self.sources.clear();
        let wanted = first.prefix;
        self.count = 0;
        while let Some(mut cursor) = self.heap.peek_mut()
            && cursor.prefix == wanted
            && (wanted.is_whole_word() || cursor.entry().word == self.word)
        {
            self.count += cursor.records.key().unwrap_or(0);
            let Entry { local_id, usage, .. } = cursor.entry();
            self.sources.push(Source { run: cursor.run, local_id });
            if let Some(sum) = &mut self.sum {
                // Most words are in one run, whose usage then needs no decoding.
                let added = match self.sources.len() {
                    1 => {
                        usage.clone_into(&mut self.usage);
                        Ok(())
                    }
                    2 => sum.add_encoded(&self.usage).and_then(|()| sum.add_encoded(usage)),
                    _ => sum.add_encoded(usage),
                };
                added.map_err(|_| cursor.records.garbled())?;
            }
            cursor.records.advance()?;
            if cursor.records.key().is_some() {
                cursor.prefix = Prefix::of(cursor.entry().word);
            } else {
                PeekMut::pop(cursor);
            }
        }
        if let Some(sum) = &mut self.sum
            && self.sources.len() > 1
        {
            sum.drain_into(&mut self.usage);
        }
        Ok(true)
    }
}
