//! Counts on disk: records whose key is a row, and whose bytes are a row of the counts matrix.
//!
//! Keys never fall, but may repeat. The records follow a table of where each shard's start.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Job;
use crate::scratch::{Records, Scratch, put_record};
use crate::shards::Shards;
use lexassoc_files::Result;
use lexassoc_files::disk::{self};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spill {
    pub(super) file: PathBuf,
    pub(super) bytes: u64,
}

pub(super) fn table_bytes(shards: &Shards) -> u64 {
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
