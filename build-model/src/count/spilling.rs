//! Moves what has been counted from memory to disk.

use lexassoc_files::disk::{self, Writer};
use lexassoc_files::{Error, Result};
use lexassoc_model::format::counts;

use super::accumulator::Cells;
use super::rows::{RowSink, Sources};
use super::sequencer::Extent;
use super::spill::{Spill, table_bytes};
use crate::Job;
use crate::plan::Plan;
use crate::scratch::{Scratch, put_record};
use crate::shards::Shards;

/// Each spill that a row is read from costs a buffer, so more than this are merged first.
pub(crate) const MAX_SPILLS: usize = 32;

impl Sources {
    /// Moves the slices to disk. Once there are too many spills, the smaller ones go in with them.
    pub fn spill(&mut self, job: &Job, plan: &Plan, scratch: &Scratch) -> Result<()> {
        fail::fail_point!("spill", |_| Err(lexassoc_files::Error::Cancelled));
        while !self.slices.is_empty() || self.spills.len() >= MAX_SPILLS {
            self.spills.sort_by_key(|spill| std::cmp::Reverse(spill.bytes));
            let absorbed = if self.spills.len() >= MAX_SPILLS { MAX_SPILLS / 2 } else { 0 };
            let spills = self.spills.split_off(self.spills.len() - absorbed);
            let taken = Self { slices: std::mem::take(&mut self.slices), spills };

            let sink = Spilling { file: scratch.file("counts")?, shards: &plan.shards };
            sink.file.write_at(0, &table_bytes(&plan.shards).to_le_bytes())?;
            taken.sum_into(job, plan, plan.shards.all(), &sink)?;
            let file = sink.file.path().to_owned();
            let bytes = file.metadata().map_err(Error::io("read", &file))?.len();
            self.spills.push(Spill { file, bytes });
            taken.discard();
        }
        Ok(())
    }

    /// Frees the memory and the disk space.
    pub fn discard(self) {
        self.spills.iter().for_each(|spill| disk::discard(&spill.file));
    }
}

struct Spilling<'a> {
    file: Writer,
    shards: &'a Shards,
}

struct SpillPiece {
    shard: usize,
    records: Vec<u8>,
    row: Vec<u8>,
}

impl RowSink for Spilling<'_> {
    type Piece = SpillPiece;

    fn floor(&self) -> u64 {
        1
    }

    fn piece(&self, shard: usize, _: u32) -> SpillPiece {
        SpillPiece { shard, records: Vec::new(), row: Vec::new() }
    }

    fn push(&self, piece: &mut SpillPiece, row: u32, cells: Cells) {
        if !cells.columns.is_empty() {
            piece.row.clear();
            counts::encode(cells.columns, cells.counts, &mut piece.row);
            put_record(&mut piece.records, row.into(), &piece.row);
        }
    }

    fn extent(&self, piece: &SpillPiece) -> Extent {
        Extent { pnpmi: 0, counts: piece.records.len() as u64 }
    }

    fn write(&self, piece: SpillPiece, end: u32, position: Extent) -> Result<()> {
        let start = table_bytes(self.shards) + position.counts;
        if end == self.shards.rows[piece.shard].end {
            self.file.write_at(
                8 * (piece.shard as u64 + 1),
                &(start + piece.records.len() as u64).to_le_bytes(),
            )?;
        }
        self.file.write_at(start, &piece.records)
    }
}
