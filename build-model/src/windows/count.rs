//! Counts which words stand within reach of which, from an index.
//!
//! As with paragraphs, each thread holds a stretch of text with the places of each word, and a row
//! is one walk of its word's places. Text that does not fit goes in further rounds, each of which
//! adds to the rows of the last.

use std::ops::Range;

use lexassoc_files::{Error, Result, Unit, disk};
use lexassoc_model::format::Malformed;
use lexassoc_model::format::counts::{self, CountBlock, CountRow};
use lexassoc_model::format::index::Segment;
use lexassoc_model::format::rows::RowBuffer;
use lexassoc_model::{Model, PartKind};
use prefetch_index::prefetch_index;

use crate::Job;
use crate::count::{Accumulator, Counter, Fill, RowShape, RowSums};
use crate::job::Queue;
use crate::pages::Pages;
use crate::row_file::RowFile;
use crate::scratch::Scratch;

/// Stands between two units.
const BREAK: u32 = u32::MAX;

/// The words on one side of a token.
#[derive(Debug, Clone, Default)]
pub(crate) struct Side {
    /// What a word adds, by its distance less one.
    pub weights: Vec<u64>,
    /// The column of the word with id 0.
    pub first_column: u32,
}

/// What to count.
pub(crate) struct Windows<'a> {
    /// The words with ids under this have rows.
    pub rows: u32,
    /// Those under this have columns. The others only take up room.
    pub columns: u32,
    pub left: Side,
    pub right: Side,
    /// May take tokens out of a unit before it is counted.
    pub thin: &'a (dyn Fn(&mut Vec<u32>) + Sync),
}

/// Some of the text, and where each word with a row stands in it.
struct Stretch {
    tokens: Pages<u32>,
    places: Pages<u32>,
    /// By word, the end of its places.
    ends: Vec<u32>,
}

impl Stretch {
    fn places(&self, word: u32) -> &[u32] {
        let start = word.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.places[start as usize..self.ends[word as usize] as usize]
    }
}

impl Windows<'_> {
    /// Writes the rows, as the counts matrix has them, to a file in `scratch`.
    pub fn count(&self, job: &Job, model: &Model, scratch: &Scratch) -> crate::Result<RowFile> {
        let index = model.index("`window`")?;
        let path = model.path().join(&model.manifest().parts[&PartKind::Index].file);
        let (places, mut counted): (_, Option<RowFile>) = (index.places(), None);
        let (queue, words) = (Queue::new(&places), index.words());
        while counted.is_none() || !queue.rest().is_empty() {
            job.monitor().stage("reading the index", Some(0), Unit::Bytes);
            let stretches = job.workers(|| self.load(job, &path, &queue, words))?;
            let file = RowFile { path: scratch.file("windows")?.path().into(), rows: 0..self.rows };
            let sum = self.sum(job, &stretches, counted.as_ref(), file)?;
            counted.replace(sum).iter().for_each(|old| disk::discard(&old.path));
        }
        Ok(counted.expect("there was a round"))
    }

    /// Takes segments until the thread's memory is full.
    fn load(
        &self,
        job: &Job,
        path: &std::path::Path,
        queue: &Queue<Range<u64>>,
        words: u32,
    ) -> Result<Stretch> {
        /// A token takes its id and its place. The rest is for a segment too many, and for rows.
        const BYTES_PER_TOKEN: usize = 12;
        let wanted = (job.budget.slice_bytes() / BYTES_PER_TOKEN).clamp(2, 1 << 31);
        // A token or a unit takes at least a byte of its segment. Only the pages used are ever there.
        let largest = queue
            .all()
            .iter()
            .map(|place| place.end.saturating_sub(place.start))
            .max()
            .unwrap_or(0);
        let file_bytes = path.metadata().map_err(Error::io("read", path))?.len();
        if queue.all().iter().any(|place| place.start > place.end || place.end > file_bytes) {
            return Err(Error::garbled(path));
        }
        let mut tokens = Pages::zeroed(wanted.min(file_bytes as usize) + largest as usize + 1);
        let (mut bytes, mut unit, mut ends) =
            (Vec::new(), Vec::new(), vec![0u32; self.rows as usize + 1]);
        let mut length = 1;
        tokens[0] = BREAK;
        while length < wanted
            && let Some((_, place)) = queue.take()
        {
            job.check()?;
            disk::read_range(path, place, &mut bytes)?;
            let mut append = || {
                let segment = Segment::new(&bytes, words)?;
                for number in 0..segment.units() {
                    segment.tokens(number, &mut unit)?;
                    (self.thin)(&mut unit);
                    unit.push(BREAK);
                    tokens
                        .get_mut(length..length + unit.len())
                        .ok_or(Malformed)?
                        .copy_from_slice(&unit);
                    length += unit.len();
                    unit.iter().for_each(|&word| ends[word.min(self.rows) as usize] += 1);
                }
                Ok(())
            };
            append().map_err(|Malformed| Error::garbled(path))?;
        }
        let mut start = 0;
        ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        let mut places = Pages::zeroed(length);
        let (text, slots) = (&tokens[..length], &mut places[..]);
        for (place, &word) in (0..).zip(text).filter(|&(_, &word)| word < self.rows) {
            slots[ends[word as usize] as usize] = place;
            ends[word as usize] += 1;
        }
        Ok(Stretch { tokens, places, ends })
    }

    fn sum(
        &self,
        job: &Job,
        stretches: &[Stretch],
        earlier: Option<&RowFile>,
        file: RowFile,
    ) -> Result<RowFile> {
        /// A row costs about as much as so many of its tokens.
        const TOKENS_PER_ROW: usize = 8;
        let reach = (self.left.weights.len() + self.right.weights.len()).max(1);
        let (mut blocks, mut start, mut work) = (Vec::new(), 0, 0);
        for row in 0..self.rows {
            work += TOKENS_PER_ROW
                + stretches.iter().map(|stretch| stretch.places(row).len()).sum::<usize>();
            if work * reach >= job.budget.buffer_bytes() || row + 1 == self.rows {
                blocks.push(std::mem::replace(&mut start, row + 1)..row + 1);
                work = 0;
            }
        }
        job.monitor().stage("counting windows", Some(self.rows.into()), Unit::Words);
        file.fill(job, &blocks, |rows, out| {
            let (mut accumulator, mut before) = (Accumulator::new(), RowBuffer::new(0));
            earlier.iter().try_for_each(|file| file.read(rows.clone(), &mut before))?;
            for row in rows {
                let old = earlier
                    .map_or(Ok(CountRow::default()), |_| before.get(row).and_then(CountRow::new));
                let summed = old.and_then(|old| {
                    // In a window a pair may meet more often than its words occur, so no narrow counter is safe.
                    let shape = RowShape { columns: u32::MAX, most: u64::MAX, is_sparse: true };
                    let cells = accumulator.sum(
                        shape,
                        1,
                        &mut WindowRow { windows: self, stretches, row, old },
                    )?;
                    counts::encode(cells.columns, cells.counts, &mut out.data);
                    Ok(())
                });
                summed
                    .map_err(|_| Error::garbled(earlier.map_or("".as_ref(), |file| &file.path)))?;
                out.end_row();
            }
            Ok(())
        })
    }
}

/// The windows around one word, and its row from the text before.
struct WindowRow<'a> {
    windows: &'a Windows<'a>,
    stretches: &'a [Stretch],
    row: u32,
    old: CountRow<'a>,
}

impl Fill for WindowRow<'_> {
    type Error = Malformed;

    #[inline(always)]
    fn fill<C: Counter, const SPARSE: bool>(
        &mut self,
        sums: &mut RowSums<C, SPARSE>,
    ) -> Result<(), Malformed> {
        /// A word's places are far apart, so each is a miss of the cache unless it is asked for early.
        const LOOKAHEAD: usize = 16;
        let Self { windows: Windows { left, right, columns, .. }, stretches, row, old } = *self;
        for stretch in stretches {
            let (tokens, places) = (&stretch.tokens[..], stretch.places(row));
            for (at, &place) in places.iter().enumerate() {
                if let Some(&ahead) = places.get(at + LOOKAHEAD) {
                    prefetch_index(tokens, (ahead as usize).saturating_sub(left.weights.len()));
                    prefetch_index(tokens, ahead as usize + right.weights.len());
                }
                let mut add = |side: &Side, word: u32, weight: u64| {
                    if word < *columns {
                        sums.add(side.first_column + word, weight);
                    }
                    word != BREAK
                };
                let (before, after) = (&tokens[..place as usize], &tokens[place as usize + 1..]);
                before
                    .iter()
                    .rev()
                    .zip(&left.weights)
                    .all(|(&word, &weight)| add(left, word, weight));
                after.iter().zip(&right.weights).all(|(&word, &weight)| add(right, word, weight));
            }
        }
        if old.is_empty() {
            return Ok(());
        }
        old.for_each(0..u32::MAX, &mut CountBlock::default(), |column, count| {
            sums.add(column, count)
        })
    }
}
