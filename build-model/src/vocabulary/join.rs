//! The second stage: merges the runs, assigns the ids, and writes the word table and the FST.
//!
//! Ids go by falling count, ties by bytes. The merge meets words in byte order, so once a first
//! pass has found how many words have each count, a second knows each word's id as it meets it.
//! Nothing is sorted, and no table of all words is ever in memory. Threads take ranges of words.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use lexassoc_model::format::manifest::Thresholds;
use lexassoc_model::format::rows::index_bytes;
use serde::{Deserialize, Serialize};

use super::classes::{Class, Classes};
use super::run::{Merged, Run, Source};
use crate::Job;
use crate::scratch::{Records, Scatter, Scratch, put_record};
use lexassoc_files::disk::{self, Writer};
use lexassoc_files::{Error, Result, Unit};

/// In place of the id of a word that the model leaves out.
pub(crate) const DROPPED: u32 = u32::MAX;
const MAX_WORDS: u64 = 1 << 31;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    pub classes: Classes,
    /// The words at or above the minimum count.
    pub known: u32,
    /// Whether no word was left out.
    pub complete: bool,
    /// For each run, a range of this file with a (local id, id) pair for each of its words.
    renumbering: PathBuf,
    run_starts: Vec<u64>,
    /// The known words in byte order, as records keyed by id.
    listing: PathBuf,
    listing_ranges: Vec<Range<u64>>,
}

/// Words of one count, and the bytes of their rows in the word table.
#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    words: u64,
    bytes: u64,
}

/// What a model keeps of its words.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kept {
    pub thresholds: Thresholds,
    /// Whether it has the words under the minimum count.
    pub rare_words: bool,
    /// Whether it has each word's tokens and spellings.
    pub usage: bool,
}

/// Joins `runs` and writes the word table to `table`.
pub(crate) fn join(
    job: &Job,
    runs: &[&Run],
    kept: Kept,
    scratch: &Scratch,
    table: &Path,
) -> crate::Result<Vocabulary> {
    let entries: u64 = runs.iter().map(|run| u64::from(run.words)).sum();
    job.monitor().stage("joining vocabularies", Some(2 * entries), Unit::Words);
    let splitters = Run::splitters(runs, job.budget.threads());
    let open = |range: usize| {
        Merged::open(
            job,
            runs,
            &splitters[range],
            splitters.get(range + 1).map(|s| &**s),
            kept.usage,
        )
    };

    let mut tallies = job.map(0..splitters.len(), |range| {
        let mut tallies: HashMap<u64, Tally> = HashMap::new();
        walk(job, &mut open(range)?, |merged| {
            let tally = tallies.entry(merged.row().count).or_default();
            tally.words += 1;
            tally.bytes += merged.row().encoded_bytes() as u64;
            Ok(())
        })?;
        Ok(tallies)
    })?;
    let (classes, complete) = assign(&mut tallies, kept)?;
    let (size, known) = (classes.words(), classes.words_with_at_least(kept.thresholds.min_count));

    let table = Writer::create(table.into())?;
    table.write_at(0, &0u64.to_le_bytes())?;
    let (renumbering, listing) = (scratch.file("renumbering")?, scratch.file("known-words")?);
    let run_starts: Vec<u64> = runs
        .iter()
        .scan(0, |at, run| Some(std::mem::replace(at, *at + 8 * u64::from(run.words))))
        .collect();
    let limit = job.budget.interner_bytes().min(64 << 20) / 8;

    let listed = job.map(0..splitters.len(), |range| {
        let mut merged = open(range)?;
        let starts = &tallies[range];
        // By count: a stream of each scatter, and the next id.
        let mut next: HashMap<_, _> =
            starts.iter().enumerate().map(|(i, (&count, at))| (count, (i, at.words))).collect();
        let mut ends = Scatter::new(&table, starts.values().map(|at| 8 * (at.words + 1)), limit);
        let mut rows =
            Scatter::new(&table, starts.values().map(|at| index_bytes(size) + at.bytes), limit);
        let places =
            run_starts.iter().zip(&merged.skipped).map(|(start, skipped)| start + 8 * skipped);
        let mut pairs = Scatter::new(&renumbering, places, limit);
        let (mut row, mut list, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        walk(job, &mut merged, |merged| {
            let (stream, next_id) = next
                .get_mut(&merged.row().count)
                .ok_or_else(|| Error::garbled(scratch.folder()))?;
            let id = if *next_id < size.into() { *next_id as u32 } else { DROPPED };
            *next_id += 1;
            for &Source { run, local_id } in &merged.sources {
                pairs.push(run, bytemuck::bytes_of(&[local_id, id].map(u32::to_le)))?;
            }
            if id < size {
                row.clear();
                merged.row().encode(&mut row);
                ends.push(*stream, &(rows.push(*stream, &row)? - index_bytes(size)).to_le_bytes())?;
            }
            if id < known {
                put_record(&mut list, id.into(), merged.row().word);
                if list.len() > limit {
                    listed.push(listing.append(&std::mem::take(&mut list))?);
                }
            }
            Ok(())
        })?;
        listed.push(listing.append(&list)?);
        [ends, rows, pairs].iter_mut().try_for_each(Scatter::flush).map(|()| listed)
    })?;
    let (renumbering, listing) = (renumbering.path().into(), listing.path().into());
    Ok(Vocabulary {
        classes,
        known,
        complete,
        renumbering,
        run_starts,
        listing,
        listing_ranges: listed.concat(),
    })
}

fn walk(
    job: &Job,
    merged: &mut Merged,
    mut visit: impl FnMut(&Merged) -> Result<()>,
) -> Result<()> {
    const REPORT_EVERY: u64 = 1 << 16;
    let mut unreported = 0;
    while merged.advance()? {
        visit(merged)?;
        unreported += merged.sources.len() as u64;
        if unreported > REPORT_EVERY {
            job.monitor().advance(std::mem::take(&mut unreported));
            job.check()?;
        }
    }
    Ok(())
}

/// Turns each range's tallies into the first id and row offset of its words of each count. Returns
/// the classes that are kept, and whether that is all of them.
fn assign(
    tallies: &mut [HashMap<u64, Tally>],
    Kept { thresholds, rare_words, .. }: Kept,
) -> crate::Result<(Classes, bool)> {
    let counts: BTreeSet<u64> =
        tallies.iter().flat_map(|tallies| tallies.keys().copied()).collect();
    let highest = counts.last().copied().unwrap_or(0);
    if highest < thresholds.min_count {
        return Err(crate::Error::Corpus(format!(
            "no word reaches `min_count={}`: the most frequent has a count of {highest}. Lower \
             `min_count`, or add text",
            thresholds.min_count
        )));
    }
    let cap = thresholds.max_words.map_or(u64::MAX, u64::from);
    let (mut classes, mut before) = (Classes::default(), Tally::default());
    for &count in counts.iter().rev() {
        let first = before.words;
        for tally in tallies.iter_mut().filter_map(|tallies| tallies.get_mut(&count)) {
            let after =
                Tally { words: before.words + tally.words, bytes: before.bytes + tally.bytes };
            *tally = std::mem::replace(&mut before, after);
        }
        let end = before.words.min(cap);
        if first < end && (rare_words || count >= thresholds.min_count) {
            if end > MAX_WORDS {
                return Err(crate::Error::Corpus(format!(
                    "the vocabulary is over {MAX_WORDS} words. Pass `max_words`"
                )));
            }
            classes.all.push(Class { count, ids: first as u32..end as u32 });
        }
    }
    let complete = u64::from(classes.words()) == before.words;
    Ok((classes, complete))
}

impl Vocabulary {
    /// By local id, the ids of the words of `run`, which was the `index`th to be joined.
    pub fn renumbering(&self, index: usize, run: &Run) -> Result<Vec<u32>> {
        const PAIRS_PER_READ: usize = 16 << 10;
        let mut ids = vec![DROPPED; run.ids as usize];
        let mut buffer = vec![[0u32; 2]; PAIRS_PER_READ.min(run.words as usize)];
        for first in (0..run.words as usize).step_by(PAIRS_PER_READ) {
            let pairs = &mut buffer[..PAIRS_PER_READ.min(run.words as usize - first)];
            let position = self.run_starts[index] + 8 * first as u64;
            disk::read_at(&self.renumbering, position, bytemuck::cast_slice_mut(pairs))?;
            for [local, id] in pairs.iter().map(|pair| pair.map(u32::from_le)) {
                *ids.get_mut(local as usize).ok_or_else(|| Error::garbled(&self.renumbering))? = id;
            }
        }
        Ok(ids)
    }

    /// Writes the FST. This cannot be shared among threads, so callers run it beside other work.
    pub fn write_fst(&self, job: &Job, path: &Path) -> Result<()> {
        let failed = |cause| match cause {
            fst::Error::Io(cause) => Error::io("write", path)(cause),
            fst::Error::Fst(_) => Error::garbled(&self.listing),
        };
        let file = std::io::BufWriter::with_capacity(256 << 10, Writer::create(path.into())?);
        let mut fst = fst::MapBuilder::new(file).map_err(failed)?;
        for range in &self.listing_ranges {
            job.check()?;
            let mut records =
                Records::open(&self.listing, range.clone(), job.budget.stream_bytes(1))?;
            while let Some(id) = records.key() {
                fst.insert(records.bytes(), id).map_err(failed)?;
                records.advance()?;
            }
        }
        fst.finish().map_err(failed)
    }
}
