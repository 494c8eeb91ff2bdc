//! Counts on disk: records whose key is a row, and whose bytes are a row of the counts matrix.
//!
//! Keys never fall, but may repeat. The records follow a table of where each shard's start.

use std::path::PathBuf;

use lexassoc_model::format::counts;
use serde::{Deserialize, Serialize};

use super::sequencer::Extent;
use super::{Cells, RowSink, Shards, Sources};
use crate::disk::{self, Writer};
use crate::scratch::{self, Records, Scratch, put_record};
use crate::vocabulary::Classes;
use crate::{Job, Result};

/// Each spill that a row is read from costs a buffer, so more than this are merged first.
const MAX_SPILLS: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spill {
    file: PathBuf,
    bytes: u64,
}

fn table_bytes(shards: &Shards) -> u64 {
    8 * (shards.rows.len() as u64 + 1)
}

impl Spill {
    pub(super) fn open(&self, shard: usize, buffer_bytes: usize) -> Result<Records<'_>> {
        let mut range = [[0; 8]; 2];
        disk::read_at(&self.file, 8 * shard as u64, range.as_flattened_mut())?;
        let [start, end] = range.map(u64::from_le_bytes);
        Records::open(&self.file, start..end, buffer_bytes)
    }

    /// Writes records that one thread has in row order. `encode` appends one's bytes.
    pub fn write<T>(
        job: &Job,
        shards: &Shards,
        scratch: &Scratch,
        records: impl Iterator<Item = (u32, T)>,
        mut encode: impl FnMut(T, &mut Vec<u8>),
    ) -> Result<Self> {
        let file = scratch.file("counts")?;
        let (mut records, mut written) = (records.peekable(), table_bytes(shards));
        let (mut table, mut buffer, mut bytes) =
            (vec![written.to_le_bytes()], Vec::new(), Vec::new());
        for rows in &shards.rows {
            job.check()?;
            while let Some((row, record)) = records.next_if(|(row, _)| *row < rows.end) {
                bytes.clear();
                encode(record, &mut bytes);
                put_record(&mut buffer, row.into(), &bytes);
                if buffer.len() > job.budget.buffer_bytes() || records.peek().is_none() {
                    file.write_at(written, &buffer)?;
                    written += buffer.len() as u64;
                    buffer.clear();
                }
            }
            table.push((written + buffer.len() as u64).to_le_bytes());
        }
        file.write_at(0, table.as_flattened())?;
        Ok(Self { file: file.path().into(), bytes: written })
    }
}

impl Sources {
    /// Moves the slices to disk. Once there are too many spills, the smaller ones go in with them.
    pub fn spill(&mut self, job: &Job, plan: (&Classes, &Shards), scratch: &Scratch) -> Result<()> {
        while !self.slices.is_empty() || self.spills.len() >= MAX_SPILLS {
            self.spills.sort_by_key(|spill| std::cmp::Reverse(spill.bytes));
            let absorbed = if self.spills.len() >= MAX_SPILLS { MAX_SPILLS / 2 } else { 0 };
            let spills = self.spills.split_off(self.spills.len() - absorbed);
            let taken = Self { slices: std::mem::take(&mut self.slices), spills };

            let sink = Spilling { file: scratch.file("counts")?, shards: plan.1 };
            sink.file.write_at(0, &table_bytes(plan.1).to_le_bytes())?;
            taken.sum_into(job, plan, plan.1.all(), &sink)?;
            let file = sink.file.path().to_owned();
            let bytes = file.metadata().map_err(crate::Error::io("read", &file))?.len();
            self.spills.push(Spill { file, bytes });
            taken.discard();
        }
        Ok(())
    }

    /// Frees the memory and the disk space.
    pub fn discard(self) {
        self.spills.iter().for_each(|spill| scratch::discard(&spill.file));
    }
}

struct Spilling<'a> {
    file: Writer,
    shards: &'a Shards,
}

struct Piece {
    shard: usize,
    records: Vec<u8>,
    row: Vec<u8>,
}

impl RowSink for Spilling<'_> {
    type Piece = Piece;

    fn floor(&self) -> u64 {
        1
    }

    fn piece(&self, shard: usize, _: u32) -> Piece {
        Piece { shard, records: Vec::new(), row: Vec::new() }
    }

    fn push(&self, piece: &mut Piece, row: u32, cells: Cells) {
        if !cells.columns.is_empty() {
            piece.row.clear();
            counts::encode(cells.columns, cells.counts, &mut piece.row);
            put_record(&mut piece.records, row.into(), &piece.row);
        }
    }

    fn extent(&self, piece: &Piece) -> Extent {
        [piece.records.len() as u64, 0]
    }

    fn write(&self, piece: Piece, end: u32, position: Extent) -> Result<()> {
        let start = table_bytes(self.shards) + position[0];
        if end == self.shards.rows[piece.shard].end {
            self.file.write_at(
                8 * (piece.shard as u64 + 1),
                &(start + piece.records.len() as u64).to_le_bytes(),
            )?;
        }
        self.file.write_at(start, &piece.records)
    }
}
