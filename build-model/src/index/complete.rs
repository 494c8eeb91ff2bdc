//! Gives segments their final ids and their postings, and makes an index of them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use bytemuck::cast_slice;
use lexassoc_corpus::crew::lock;
use lexassoc_files::disk::{self, Writer};
use lexassoc_files::{Error, Result, Unit};
use lexassoc_model::format::index::{Section, Segment, TOKEN_PADDING, directory, put_tokens};
use lexassoc_model::format::rows::container;
use lexassoc_model::format::{Malformed, put_varint};
use lexassoc_model::{PartKind, Thresholds};
use serde::{Deserialize, Serialize};

use crate::Job;
use crate::job::Queue;
use crate::output::Output;
use crate::plan::Plan;
use crate::vocabulary::{self, Kept, Run};

/// Some segments, or drafts of them, in one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SegmentFile {
    pub path: PathBuf,
    pub places: Vec<Range<u64>>,
}

/// Segments that share one numbering: that of these consecutive runs, end to end.
pub(crate) struct Batch<'a> {
    pub segments: &'a SegmentFile,
    pub runs: Range<usize>,
}

/// Writes the index of a model whose vocabulary was joined from `runs`.
pub(crate) fn write(
    job: &Job,
    plan: &Plan,
    runs: &[&Run],
    batches: &[Batch],
    output: &Output,
) -> crate::Result<()> {
    // An index has every token. Ids go by count, so those that the model has are the same here.
    let join_all = || {
        let mut thresholds: Thresholds = *plan.thresholds();
        thresholds.max_words = None;
        let kept = Kept { thresholds, rare_words: true, usage: true };
        vocabulary::join(job, runs, kept, &output.scratch, &output.staged(PartKind::IndexWords))
    };
    let all_words = (!plan.vocabulary.complete).then(join_all).transpose()?;
    let vocabulary = all_words.as_ref().unwrap_or(&plan.vocabulary);
    // The threads work through a batch together, so they share its new ids while any needs them.
    let shared: Vec<Mutex<Weak<Vec<u32>>>> = batches.iter().map(|_| Mutex::default()).collect();
    let new_ids = |batch: usize| {
        let mut shared = lock(&shared[batch]);
        if let Some(ids) = shared.upgrade() {
            return Ok(ids);
        }
        let each = batches[batch].runs.clone().map(|run| vocabulary.renumbering(run, runs[run]));
        let ids = Arc::new(each.collect::<Result<Vec<_>>>()?.concat());
        *shared = Arc::downgrade(&ids);
        Result::<_>::Ok(ids)
    };
    let tasks = batches
        .iter()
        .enumerate()
        .flat_map(|(number, batch)| batch.segments.places.iter().map(move |place| (number, place)));
    let tasks: Vec<_> = tasks.collect();
    job.monitor().stage(
        "indexing the text",
        Some(tasks.iter().map(|(_, place)| place.end - place.start).sum()),
        Unit::Bytes,
    );
    let (queue, file) = (Queue::new(&tasks), Writer::create(output.staged(PartKind::Index))?);
    let work = || {
        let (mut inverter, mut bytes, mut written) = (Inverter::default(), Vec::new(), Vec::new());
        let mut _held = None;
        while let Some((number, &(batch, place))) = queue.take() {
            job.check()?;
            let (ids, path) = (new_ids(batch)?, &batches[batch].segments.path);
            disk::read_range(path, place, &mut bytes)?;
            let segment = inverter.complete(&bytes, &ids).map_err(|_| Error::garbled(path))?;
            written.push((number, file.append(&segment)?));
            job.monitor().advance(bytes.len() as u64);
            _held = Some(ids);
        }
        Ok(written)
    };
    let mut written = disk::flushing(&output.staging(), || job.workers(work))?.concat();
    written.sort_unstable_by_key(|&(number, _)| number);
    let places: Vec<_> = written.into_iter().map(|(_, place)| place).collect();
    file.append(&directory(&places, vocabulary.classes.words()))?;
    Ok(())
}

/// Words under this are sorted by counting. The others are few, and are sorted as a list.
const NEAR: usize = 1 << 16;

/// A thread's memory for segments.
#[derive(Default)]
struct Inverter {
    /// Each unit's distinct near words, and where each unit's end.
    near: Vec<u16>,
    near_ends: Vec<usize>,
    /// The far words, each above its unit.
    far: Vec<u64>,
    /// The units of each near word, a word after another.
    units: Vec<u32>,
}

impl Inverter {
    /// A finished segment, from one whose ids are places in `new_ids`.
    fn complete(&mut self, bytes: &[u8], new_ids: &[u32]) -> Result<Vec<u8>, Malformed> {
        let segment = Segment::new(bytes, new_ids.len() as u32)?;
        let (mut tokens, mut token_ends, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        let mut last_units = vec![u32::MAX; NEAR];
        self.near.clear();
        self.near_ends.clear();
        self.far.clear();
        for unit in 0..segment.units() {
            segment.tokens(unit, &mut ids)?;
            ids.iter_mut().for_each(|id| *id = new_ids[*id as usize]);
            put_tokens(&ids, &mut tokens);
            token_ends.push(tokens.len() as u32);
            let mut end = self.near.len();
            self.near.resize(end + ids.len(), 0);
            for &id in &ids {
                match last_units.get_mut(id as usize) {
                    // Whether a word is a repeat cannot be predicted, so there is no branch on it.
                    Some(last) => {
                        self.near[end] = id as u16;
                        end += usize::from(std::mem::replace(last, unit) != unit);
                    }
                    None => self.far.push(u64::from(id) << u32::BITS | u64::from(unit)),
                }
            }
            self.near.truncate(end);
            self.near_ends.push(end);
        }
        tokens.extend(TOKEN_PADDING);
        let Postings { words, gaps } = self.postings();
        let mut sections = segment.sections();
        sections[Section::Tokens as usize] = &tokens;
        sections[Section::TokenEnds as usize] = cast_slice(&token_ends);
        sections[Section::Words as usize] = cast_slice(&words);
        sections[Section::Postings as usize] = &gaps;
        Ok(container(&sections))
    }

    fn postings(&mut self) -> Postings {
        let mut ends = vec![0u32; NEAR + 1];
        self.near.iter().for_each(|&word| ends[usize::from(word) + 1] += 1);
        (1..=NEAR).for_each(|word| ends[word] += ends[word - 1]);
        self.units.resize(self.near.len(), 0);
        let mut start = 0;
        for (unit, &end) in (0..).zip(&self.near_ends) {
            for &word in &self.near[std::mem::replace(&mut start, end)..end] {
                self.units[ends[usize::from(word)] as usize] = unit;
                ends[usize::from(word)] += 1;
            }
        }
        let (mut postings, mut start) = (Postings::default(), 0);
        for (word, &end) in (0..).zip(&ends[..NEAR]) {
            let units = &self.units[std::mem::replace(&mut start, end as usize)..end as usize];
            postings.add(word, units.iter().copied());
        }
        self.far.sort_unstable();
        self.far.dedup();
        for of_word in self.far.chunk_by(|a, b| a >> u32::BITS == b >> u32::BITS) {
            postings
                .add((of_word[0] >> u32::BITS) as u32, of_word.iter().map(|&entry| entry as u32));
        }
        postings
    }
}

#[derive(Default)]
struct Postings {
    words: Vec<[u32; 2]>,
    gaps: Vec<u8>,
}

impl Postings {
    #[inline]
    fn add(&mut self, word: u32, units: impl Iterator<Item = u32>) {
        let mut next = 0;
        for unit in units {
            put_varint(&mut self.gaps, (unit - next).into());
            next = unit + 1;
        }
        self.words.extend((next > 0).then_some([word, self.gaps.len() as u32]));
    }
}
