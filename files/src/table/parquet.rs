//! Parquet files.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use bytesize::ByteSize;
use integer_encoding::VarInt;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::{Type, TypePtr};

use super::header::Heading;
use super::rows::Rows;

/// An open file.
pub type ParquetFile = SerializedFileReader<Bounded>;

/// Opens a file, none of whose pages may be over `page_bytes` once unpacked.
pub fn open(file: File, page_bytes: u64) -> Result<ParquetFile, String> {
    guarded(|| SerializedFileReader::new(Bounded { file, page_bytes }))
}

/// Runs a call of the `parquet` crate, which panics on some damaged files.
pub fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, String> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(ParquetError::External(cause))) if cause.is::<LargePage>() => {
            return Err(cause.to_string());
        }
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "a page breaks the format".into(),
    };
    Err(format!("the Parquet file is cut off or corrupt ({cause}). Copy or download it again"))
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a Parquet page of {} is over the {} that this budget allows. Raise `memory` to {} times as \
     much, or write the file with a smaller row_group_size",
    ByteSize(*bytes), ByteSize(*limit), bytes.div_ceil(*limit)
)]
struct LargePage {
    bytes: u64,
    limit: u64,
}

/// A file that refuses a page before it is unpacked. The `parquet` crate has no such limit, and
/// shows no page's size, but it starts a stream at each page's header.
pub struct Bounded {
    file: File,
    page_bytes: u64,
}

impl Length for Bounded {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for Bounded {
    type T = BufReader<File>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        /// In Thrift's compact protocol: the next field is an i32. A page's header starts with two,
        /// its type and its unpacked size.
        const NEXT_I32: u8 = 0x15;
        /// The footer's length and the closing signature, which are read as a stream too.
        const TAIL_BYTES: usize = 8;
        let mut stream = self.file.get_read(start)?;
        if let header @ [NEXT_I32, _, NEXT_I32, size @ ..] = stream.fill_buf()?
            && header.len() > TAIL_BYTES
            && let Some((bytes, _)) = i32::decode_var(size)
            && let bytes = u64::from(bytes.unsigned_abs())
            && bytes > self.page_bytes
        {
            return Err(ParquetError::External(Box::new(LargePage {
                bytes,
                limit: self.page_bytes,
            })));
        }
        Ok(stream)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        self.file.get_bytes(start, length)
    }
}

/// The rows of a file, with all their columns.
pub(super) struct ParquetRows {
    /// `None` after an error, from which the crate's reader does not recover.
    records: Option<RowIter<'static>>,
    columns: Vec<TypePtr>,
    pub taken: u64,
}

impl ParquetRows {
    pub fn open(file: ParquetFile) -> (Self, Heading) {
        /// Few enough that rows of long texts take little memory.
        const BATCH_ROWS: usize = 64;
        let fields = file.metadata().file_metadata().schema().get_fields();
        let names = fields.iter().map(|field| field.name().to_owned()).collect();
        let columns = fields.to_vec();
        let records = RowIter::from_file_into(Box::new(file)).with_batch_size(BATCH_ROWS);
        (Self { records: Some(records), columns, taken: 0 }, Heading::of_names(names))
    }

    /// Appends rows until they take `bytes`.
    pub fn read(&mut self, rows: &mut Rows, bytes: usize) -> Result<(), String> {
        let Some(mut records) = self.records.take() else { return Ok(()) };
        while rows.bytes() < bytes
            && let Some(record) = guarded(|| records.next().transpose())?
        {
            self.taken += 1;
            for (column, (_, field)) in self.columns.iter().zip(record.get_column_iter()) {
                match field {
                    Field::Str(text) => rows.push_cell(text),
                    other => rows.push_cell(&cell_in(column, other)),
                }
            }
            rows.end_record(self.taken);
        }
        self.records = Some(records);
        Ok(())
    }
}

/// A value of this column as text. pandas writes times in nanoseconds, which the `parquet` crate gives
/// as bare numbers.
pub fn cell_in(column: &Type, field: &Field) -> String {
    match (column.get_basic_info().logical_type_ref(), field) {
        (Some(LogicalType::Timestamp(time)), &Field::Long(nanoseconds))
            if time.unit == TimeUnit::NANOS =>
        {
            cell(&Field::TimestampMicros(nanoseconds.div_euclid(1000)))
        }
        _ => cell(field),
    }
}

/// A list becomes JSON, as it is in a JSON table.
fn cell(field: &Field) -> String {
    match field {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into(),
        Field::ListInternal(list) => {
            serde_json::Value::from_iter(list.elements().iter().map(cell)).to_string()
        }
        other => other.to_string(),
    }
}
