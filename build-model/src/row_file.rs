//! A row container in a file. It is read and not mapped, because mapped pages would count against
//! the budget.

use std::ops::Range;
use std::path::PathBuf;

use lexassoc_model::format::rows::{RowBuffer, index_bytes};
use serde::{Deserialize, Serialize};

use crate::Job;
use lexassoc_files::disk::{self, Writer};
use lexassoc_files::{Error, Result};

/// A part of a model, or a range of its rows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RowFile {
    pub path: PathBuf,
    pub rows: Range<u32>,
}

impl RowFile {
    fn offset_position(&self, row: u32) -> u64 {
        8 * u64::from(row - self.rows.start)
    }

    fn data_position(&self) -> u64 {
        index_bytes(self.rows.len() as u32)
    }

    fn offsets(&self, rows: Range<u32>) -> Result<Vec<[u8; 8]>> {
        let mut offsets = vec![[0; 8]; rows.len() + 1];
        disk::read_at(&self.path, self.offset_position(rows.start), offsets.as_flattened_mut())?;
        let in_order = offsets.is_sorted_by_key(|&offset| u64::from_le_bytes(offset));
        in_order.then_some(offsets).ok_or_else(|| Error::garbled(&self.path))
    }

    /// The size of some rows' data.
    pub fn bytes(&self, rows: Range<u32>) -> Result<u64> {
        let offsets = self.offsets(rows.clone())?;
        Ok(u64::from_le_bytes(offsets[rows.len()]) - u64::from_le_bytes(offsets[0]))
    }

    /// Cuts `rows` into ranges of about `bytes` each.
    pub fn blocks(&self, rows: Range<u32>, bytes: usize) -> Result<Vec<Range<u32>>> {
        const ROWS_PER_READ: u32 = 16 << 10;
        let mut blocks = Vec::new();
        for first in rows.clone().step_by(ROWS_PER_READ as usize) {
            let end = rows.end.min(first + ROWS_PER_READ);
            let offsets = self.offsets(first..end)?;
            let offset = |row: u32| u64::from_le_bytes(offsets[(row - first) as usize]);
            let mut start = first;
            for row in first + 1..=end {
                if row == end || offset(row) - offset(start) >= bytes as u64 {
                    blocks.push(std::mem::replace(&mut start, row)..row);
                }
            }
        }
        Ok(blocks)
    }

    /// Replaces `buffer` with some rows.
    pub fn read(&self, rows: Range<u32>, buffer: &mut RowBuffer) -> Result<()> {
        (buffer.first, buffer.offsets) = (rows.start, self.offsets(rows.clone())?);
        let position =
            |index: usize| self.data_position() + u64::from_le_bytes(buffer.offsets[index]);
        disk::read_range(&self.path, &(position(0)..position(rows.len())), &mut buffer.data)
    }

    /// Writes the file from `blocks` of all its rows, which `make` fills on all threads.
    pub fn fill(
        self,
        job: &Job,
        blocks: &[Range<u32>],
        make: impl Fn(Range<u32>, &mut RowBuffer) -> Result<()> + Sync,
    ) -> Result<Self> {
        /// Blocks differ in their work, and several a thread even that out.
        const BLOCKS_PER_THREAD: usize = 8;
        let mut writer = self.create()?;
        for blocks in blocks.chunks(BLOCKS_PER_THREAD * job.budget.threads()) {
            let made = job.map(blocks, |rows| {
                let mut buffer = RowBuffer::new(rows.start);
                make(rows.clone(), &mut buffer)?;
                job.monitor().advance(rows.len() as u64);
                Ok(buffer)
            })?;
            made.into_iter().try_for_each(|mut rows| writer.push(&mut rows))?;
        }
        Ok(writer.file)
    }

    pub fn create(self) -> Result<RowWriter> {
        let writer = Writer::create(self.path.clone())?;
        writer.write_at(0, &[0; 8])?;
        Ok(RowWriter { file: self, writer, appended: 0 })
    }
}

#[derive(Debug)]
pub(crate) struct RowWriter {
    pub file: RowFile,
    writer: Writer,
    appended: u64,
}

impl RowWriter {
    /// Copies in `piece`, whose rows follow those of the piece before.
    pub fn append(&mut self, job: &Job, piece: &RowFile) -> Result<()> {
        let mut buffer = RowBuffer::new(0);
        for block in piece.blocks(piece.rows.clone(), job.budget.buffer_bytes())? {
            job.check()?;
            piece.read(block, &mut buffer)?;
            self.push(&mut buffer)?;
        }
        Ok(())
    }

    /// Writes rows that follow those pushed before.
    pub fn push(&mut self, rows: &mut RowBuffer) -> Result<()> {
        self.appended += self.write(rows, self.appended)?;
        Ok(())
    }

    /// Writes rows whose data starts at `position` in the file's, and returns that data's size.
    pub fn write(&self, rows: &mut RowBuffer, position: u64) -> Result<u64> {
        let base = u64::from_le_bytes(rows.offsets[0]);
        for offset in &mut rows.offsets {
            *offset = (u64::from_le_bytes(*offset) - base + position).to_le_bytes();
        }
        if rows.offsets.len() > 1 {
            self.writer.write_at(
                self.file.offset_position(rows.first + 1),
                rows.offsets[1..].as_flattened(),
            )?;
            self.writer.write_at(self.file.data_position() + position, &rows.data)?;
        }
        Ok(rows.data.len() as u64)
    }
}
