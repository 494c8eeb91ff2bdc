//! A Parquet table of pairs. Threads encode row groups in memory, and one thread appends them.

mod column;

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result as ParquetResult;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescriptor;

use self::column::Column;
use crate::export::matrix::{Matrix, MatrixKind};
use crate::ordered::in_order;
use crate::{Error, Result};
use lexassoc_files::Saved;
use parquet::errors::ParquetError;

const GROUP_CELLS: u64 = 1 << 20;

pub(super) fn write(matrix: &Matrix, file: &mut Saved) -> Result<()> {
    let path = file.path().to_owned();
    let failed = |cause| {
        let cause = match cause {
            ParquetError::External(cause) => {
                cause.downcast().map_or_else(std::io::Error::other, |io| *io)
            }
            other => std::io::Error::other(other),
        };
        Error::from(lexassoc_files::Error::io("write", &path)(cause))
    };
    let value = match matrix.kind {
        MatrixKind::Pnpmi => "FLOAT pnpmi",
        MatrixKind::Counts if matrix.is_whole() => "INT64 count",
        MatrixKind::Counts => "DOUBLE count",
    };
    let message = format!(
        "message pairs {{ REQUIRED BINARY a (STRING); REQUIRED BINARY b (STRING); REQUIRED {value}; }}"
    );
    let schema = Arc::new(parquet::schema::parser::parse_message_type(&message).map_err(failed)?);
    let columns = SchemaDescriptor::new(schema.clone());
    let word = |id| Ok(matrix.model.word(lexassoc_model::WordId::new(id))?.as_bytes());
    let words: Vec<&[u8]> = (0..matrix.words).map(word).collect::<Result<_>>()?;

    let word = |id: u64, out: &mut Vec<u8>| {
        out.extend((words[id as usize].len() as u32).to_le_bytes());
        out.extend(words[id as usize]);
    };
    let value = |stored: u64, out: &mut Vec<u8>| match matrix.kind {
        MatrixKind::Pnpmi => out.extend((matrix.value(stored) as f32).to_le_bytes()),
        MatrixKind::Counts if matrix.is_whole() => out.extend(stored.to_le_bytes()),
        MatrixKind::Counts => out.extend(matrix.value(stored).to_le_bytes()),
    };

    let encode = |rows: &Range<u32>| {
        let cells = matrix.lengths[rows.start as usize..rows.end as usize].iter().sum::<u32>();
        let [mut a, mut b, mut values] =
            [rows.len(), rows.end as usize, 1 << 16].map(|keys| Column::new(keys, cells as usize));
        matrix.for_each(rows.clone(), 0..matrix.words, |row, column, stored| {
            a.push((row - rows.start).into());
            b.push(column.into());
            values.push(stored);
        })?;
        let chunks = [
            a.finish(columns.column(0), |key, out| word(key + u64::from(rows.start), out)),
            b.finish(columns.column(1), word),
            values.finish(columns.column(2), value),
        ];
        chunks.into_iter().filter(|_| cells > 0).collect::<ParquetResult<Vec<_>>>().map_err(failed)
    };
    let mut writer = SerializedFileWriter::new(file, schema, Default::default()).map_err(failed)?;
    let mut append = |chunks: Vec<(Bytes, ColumnCloseResult)>| {
        let mut group = writer.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        group.close().map(drop)
    };
    in_order(&matrix.blocks(GROUP_CELLS), encode, |chunks| {
        if chunks.is_empty() { Ok(()) } else { append(chunks).map_err(failed) }
    })?;
    writer.close().map(drop).map_err(failed)
}
