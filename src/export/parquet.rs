//! A Parquet table of pairs. Threads encode row groups in memory, and one thread appends them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use lexassoc_model::WordId;
use parquet::basic::Compression;
use parquet::column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, FloatType, Int64Type};
use parquet::errors::Result as ParquetResult;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use super::{Matrix, MatrixKind};
use crate::files::Saved;
use crate::ordered::in_order;
use crate::{Error, Result};

const GROUP_CELLS: u64 = 1 << 20;

pub(super) fn write(matrix: &Matrix, file: &mut Saved, path: &Path) -> Result<()> {
    let failed = |cause| Error::io("write", path)(std::io::Error::other(cause));
    let value = if matrix.kind == MatrixKind::Pnpmi { "FLOAT pnpmi" } else { "INT64 count" };
    let message = format!(
        "message pairs {{ REQUIRED BINARY a (STRING); REQUIRED BINARY b (STRING); REQUIRED {value}; }}"
    );
    let schema = Arc::new(parquet::schema::parser::parse_message_type(&message).map_err(failed)?);
    let columns = SchemaDescriptor::new(schema.clone());
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_page_size_limit(64 << 20)
        .set_column_dictionary_enabled("pnpmi".into(), false);
    let properties = Arc::new(properties.build());

    let word = |id| Ok(matrix.model.word(id)?.as_bytes());
    let words: Vec<&[u8]> = (0..matrix.words).map(word).collect::<Result<_>>()?;

    let encode = |rows: &Range<WordId>| {
        let mut cells = Vec::new();
        matrix.for_each(rows.clone(), 0..matrix.words, |row, column, stored| {
            cells.push((row, column, stored))
        })?;
        let mut made = vec![None; rows.end as usize];
        let mut word = |id: WordId| {
            made[id as usize].get_or_insert_with(|| ByteArray::from(words[id as usize])).clone()
        };
        let stored = cells.iter().map(|cell| cell.2);
        let chunks = [
            chunk::<ByteArrayType>(
                columns.column(0),
                &properties,
                cells.iter().map(|cell| word(cell.0)),
            ),
            chunk::<ByteArrayType>(
                columns.column(1),
                &properties,
                cells.iter().map(|cell| word(cell.1)),
            ),
            match matrix.kind {
                MatrixKind::Pnpmi => chunk::<FloatType>(
                    columns.column(2),
                    &properties,
                    stored.map(|v| matrix.value(v) as f32),
                ),
                MatrixKind::Counts => {
                    chunk::<Int64Type>(columns.column(2), &properties, stored.map(|v| v as i64))
                }
            },
        ];
        chunks
            .into_iter()
            .filter(|_| !cells.is_empty())
            .collect::<ParquetResult<Vec<_>>>()
            .map_err(failed)
    };
    let mut writer =
        SerializedFileWriter::new(&mut file.file, schema, properties.clone()).map_err(failed)?;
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

fn chunk<T: DataType>(
    column: ColumnDescPtr,
    properties: &Arc<WriterProperties>,
    mut values: impl ExactSizeIterator<Item = T::T>,
) -> ParquetResult<(Bytes, ColumnCloseResult)> {
    let mut bytes = TrackedWrite::new(Vec::new());
    let pages = Box::new(SerializedPageWriter::new(&mut bytes));
    let mut writer =
        get_typed_column_writer::<T>(get_column_writer(column, properties.clone(), pages));
    while values.len() > 0 {
        writer.write_batch(&values.by_ref().take(1024).collect::<Vec<_>>(), None, None)?;
    }
    let closed = writer.close()?;
    Ok((bytes.into_inner()?.into(), closed))
}
