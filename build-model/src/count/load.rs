//! The third stage: fills memory with paragraphs, and spills their counts until the rest fit.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::rows::Sources;
use super::slice::{Filling, Slice};
use crate::batch::Batch;
use crate::job::Queue;
use crate::plan::Plan;
use crate::scratch::Scratch;
use crate::vocabulary::{Segment, Vocabulary};
use crate::{Job, MAX_PARAGRAPH_WORDS};
use lexassoc_corpus::crew::lock;
use lexassoc_files::{Error, Result, Unit, disk};

/// Counts `segments`, the first of which was the `first_run`th to be joined.
pub(crate) fn load(
    job: &Job,
    plan: &Plan,
    segments: &[Segment],
    first_run: usize,
    scratch: &Scratch,
) -> Result<Sources> {
    let numbered = segments.iter().enumerate();
    let batches: Vec<_> = numbered
        .flat_map(|(segment, Segment { batches, .. })| {
            batches.iter().map(move |bytes| Stored { segment, bytes })
        })
        .collect();
    let loader = Loader {
        job,
        segments,
        first_run,
        vocabulary: &plan.vocabulary,
        queue: Queue::new(&batches),
        latest: Mutex::new(None),
    };
    let mut sources = Sources::default();
    for round in 1.. {
        let unread =
            loader.queue.rest().iter().map(|batch| batch.bytes.end - batch.bytes.start).sum();
        job.monitor().stage("indexing paragraphs", Some(unread), Unit::Bytes);
        sources.slices = job.workers(|| loader.fill())?;
        if loader.queue.rest().is_empty() {
            break;
        }
        let rounds = (round * batches.len()).div_ceil(batches.len() - loader.queue.rest().len());
        let name = format!("counting part {round} of about {rounds}");
        job.monitor().stage(&name, Some(plan.shards.pairs.iter().sum()), Unit::Pairs);
        sources.spill(job, plan, scratch)?;
    }
    Ok(sources)
}

struct Loader<'a> {
    job: &'a Job<'a>,
    segments: &'a [Segment],
    first_run: usize,
    vocabulary: &'a Vocabulary,
    queue: Queue<'a, Stored<'a>>,
    /// The renumbering of the segment that the threads have reached, which they share.
    latest: Mutex<Option<Renumbering>>,
}

impl Loader<'_> {
    fn fill(&self) -> Result<Slice> {
        let budget = &self.job.budget;
        let largest = budget.batch_ids() + MAX_PARAGRAPH_WORDS;
        let batch_cells = Filling::most_cells(largest, budget.batch_ids());
        let all = self
            .segments
            .iter()
            .map(|s| Filling::most_cells(s.ids as usize, s.paragraphs as usize));
        let mut slice =
            Filling::new(all.sum::<usize>().min(budget.slice_bytes() / 2) + batch_cells);
        let (mut batch, mut bytes) = (Batch::default(), Vec::new());
        while slice.bytes() <= budget.slice_bytes()
            && slice.has_room(batch_cells)
            && let Some((stored, renumbering)) = self.take()?
        {
            self.job.check()?;
            let file = &self.segments[stored.segment].run.file;
            disk::read_range(file, stored.bytes, &mut bytes)?;
            batch.decode(&bytes).map_err(|_| Error::garbled(file))?;
            slice.add(&mut batch, &renumbering.ids);
            self.job.monitor().advance(bytes.len() as u64);
        }
        Ok(slice.index())
    }

    fn take(&self) -> Result<Option<(Stored<'_>, Renumbering)>> {
        let mut latest = lock(&self.latest);
        let Some((_, &stored @ Stored { segment, .. })) = self.queue.take() else {
            return Ok(None);
        };
        let renumbering = match latest.take() {
            Some(same) if same.segment == segment => same,
            _ => {
                let ids = self
                    .vocabulary
                    .renumbering(self.first_run + segment, &self.segments[segment].run)?;
                Renumbering { segment, ids: ids.into() }
            }
        };
        *latest = Some(renumbering.clone());
        Ok(Some((stored, renumbering)))
    }
}

/// Where a batch is.
#[derive(Clone, Copy)]
struct Stored<'a> {
    segment: usize,
    bytes: &'a Range<u64>,
}

/// By local id, the ids of a segment's words.
#[derive(Clone)]
struct Renumbering {
    segment: usize,
    ids: Arc<Vec<u32>>,
}
