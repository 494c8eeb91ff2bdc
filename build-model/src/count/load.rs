//! The third stage: fills memory with paragraphs, and spills their counts until the rest fit.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::slice::{Filling, Slice};
use super::{Block, Shards, Sources};
use crate::job::{Queue, lock};
use crate::scratch::Scratch;
use crate::vocabulary::{Segment, Vocabulary};
use crate::{Error, Job, MAX_PARAGRAPH_WORDS, Result, Unit, disk};

/// Counts `segments`, the first of which was the `first_run`th to be joined.
pub(crate) fn load(
    job: &Job,
    (segments, first_run): (&[Segment], usize),
    (vocabulary, shards): (&Vocabulary, &Shards),
    scratch: &Scratch,
) -> Result<Sources> {
    let numbered = segments.iter().enumerate();
    let blocks: Vec<_> = numbered
        .flat_map(|(i, segment)| segment.blocks.iter().map(move |block| (i, block)))
        .collect();
    let loader = Loader {
        job,
        segments,
        first_run,
        vocabulary,
        queue: Queue::new(&blocks),
        latest: Mutex::new(None),
    };
    let mut sources = Sources::default();
    for round in 1.. {
        let unread = loader.queue.rest().iter().map(|(_, block)| block.end - block.start).sum();
        job.monitor.stage("indexing paragraphs", Some(unread), Unit::Bytes);
        sources.slices = job.workers(|| loader.fill())?;
        if loader.queue.rest().is_empty() {
            break;
        }
        let rounds = (round * blocks.len()).div_ceil(blocks.len() - loader.queue.rest().len());
        let name = format!("counting part {round} of about {rounds}");
        job.monitor.stage(&name, Some(shards.pairs.iter().sum()), Unit::Pairs);
        sources.spill(job, (&vocabulary.classes, shards), scratch)?;
    }
    Ok(sources)
}

struct Loader<'a> {
    job: &'a Job<'a>,
    segments: &'a [Segment],
    first_run: usize,
    vocabulary: &'a Vocabulary,
    queue: Queue<'a, (usize, &'a Range<u64>)>,
    /// The renumbering of the segment that the threads have reached, which they share.
    latest: Mutex<Option<(usize, Arc<Vec<u32>>)>>,
}

impl Loader<'_> {
    fn fill(&self) -> Result<Slice> {
        let budget = &self.job.budget;
        let largest = budget.block_ids() + MAX_PARAGRAPH_WORDS;
        let block_cells = Filling::most_cells(largest, budget.block_ids());
        let all = self
            .segments
            .iter()
            .map(|s| Filling::most_cells(s.ids as usize, s.paragraphs as usize));
        let mut slice =
            Filling::new(all.sum::<usize>().min(budget.slice_bytes() / 2) + block_cells);
        let (mut block, mut bytes) = (Block::default(), Vec::new());
        while slice.bytes() <= budget.slice_bytes()
            && slice.has_room(block_cells)
            && let Some((index, range, renumbering)) = self.take()?
        {
            self.job.check()?;
            let file = &self.segments[index].run.file;
            disk::read_range(file, range, &mut bytes)?;
            block.decode(&bytes).map_err(|_| Error::garbled(file))?;
            slice.add(&mut block, &renumbering);
            self.job.monitor.advance(bytes.len() as u64);
        }
        Ok(slice.index())
    }

    fn take(&self) -> Result<Option<Taken<'_>>> {
        let mut latest = lock(&self.latest);
        let Some((_, &(index, range))) = self.queue.take() else { return Ok(None) };
        let renumbering = match latest.take() {
            Some((segment, renumbering)) if segment == index => renumbering,
            _ => Arc::new(
                self.vocabulary.renumbering(self.first_run + index, &self.segments[index].run)?,
            ),
        };
        *latest = Some((index, renumbering.clone()));
        Ok(Some((index, range, renumbering)))
    }
}

/// A block's segment, its bytes, and its words' ids.
type Taken<'a> = (usize, &'a Range<u64>, Arc<Vec<u32>>);
