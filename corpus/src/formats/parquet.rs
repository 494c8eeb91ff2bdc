//! Parquet: one document a row. Only the text column is read.

use std::collections::VecDeque;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::Type;
use parquet::column::reader::{ColumnReaderImpl, get_typed_column_reader};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::{jsonl, wikiextractor};
use crate::Monitor;
use crate::{Input, ReadOptions, Text, Texts};

/// The texts, and whether they are WikiExtractor's.
pub(crate) fn open<'a>(
    input: &Input,
    options: &ReadOptions,
    monitor: &'a Monitor,
) -> Result<(Texts<'a>, bool), String> {
    if input.bytes.is_none() {
        return Err("Parquet cannot be read from a pipe. Name the file itself".into());
    }
    let file = Arc::new(guarded(|| SerializedFileReader::new(File::open(&input.path)?))?);
    let columns = file.metadata().file_metadata().schema_descr().columns();
    let names: Vec<_> = columns
        .iter()
        .map(|column| match column.max_rep_level() {
            0 => column.path().string(),
            // A list goes by its own name, not that of its elements.
            _ => column.path().parts()[0].clone(),
        })
        .collect();
    let column = |name: &str| {
        let index = names.iter().position(|other| other == name);
        let index =
            index.ok_or_else(|| jsonl::missing_field(name, names.iter().map(String::as_str)))?;
        if columns[index].physical_type() != Type::BYTE_ARRAY || columns[index].max_rep_level() > 0
        {
            return Err(format!(
                "the column {name:?} is not one string a row. Choose another with `text_field`"
            ));
        }
        let present = columns[index].max_def_level();
        Ok(Column {
            file: file.clone(),
            index,
            present,
            group: 0,
            reader: None,
            ready: VecDeque::new(),
        })
    };

    let texts = column(options.text_field())?;
    let first_url = column("url").ok().and_then(|mut urls| urls.next()?.ok());
    let is_wikipedia =
        first_url.is_some_and(|url| url.as_utf8().is_ok_and(wikiextractor::is_its_url));
    let mut titles = column("title").ok().filter(|_| is_wikipedia);
    let rows = file.metadata().file_metadata().num_rows().max(1).unsigned_abs();
    let (row_bytes, replace_invalid) = (input.bytes.unwrap_or(0) / rows, options.replace_invalid);
    let texts = texts.map(move |value| {
        monitor.advance(row_bytes);
        let value = value?;
        let text = match simdutf8::basic::from_utf8(value.data()) {
            Ok(text) => text.into(),
            Err(_) if replace_invalid => String::from_utf8_lossy(value.data()),
            Err(_) => Err(
                "the text is not valid UTF-8. Pass `replace_invalid` to read such bytes as spaces",
            )?,
        };
        let title = titles.as_mut().and_then(Iterator::next).transpose()?;
        let title = title.as_ref().and_then(|title| title.as_utf8().ok());
        Ok(Text::Document(
            title.map_or(&*text, |title| wikiextractor::without_title(&text, title)).into(),
        ))
    });
    Ok((Box::new(texts), is_wikipedia))
}

/// The `parquet` crate panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, String> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "a page breaks the format".into(),
    };
    Err(format!("the Parquet file is cut off or corrupt ({cause}). Copy or download it again"))
}

/// The values of a string column. A null is an empty string.
struct Column {
    file: Arc<SerializedFileReader<File>>,
    index: usize,
    /// The definition level of a value that is not null.
    present: i16,
    group: usize,
    reader: Option<ColumnReaderImpl<ByteArrayType>>,
    ready: VecDeque<ByteArray>,
}

impl Column {
    fn refill(&mut self) -> parquet::errors::Result<()> {
        const ROWS: usize = 64;
        while self.ready.is_empty() {
            let Some(reader) = &mut self.reader else {
                if self.group == self.file.num_row_groups() {
                    break;
                }
                let reader = self.file.get_row_group(self.group)?.get_column_reader(self.index)?;
                (self.reader, self.group) = (Some(get_typed_column_reader(reader)), self.group + 1);
                continue;
            };
            let (mut levels, mut values) = (Vec::new(), Vec::new());
            let (rows, ..) = reader.read_records(ROWS, Some(&mut levels), None, &mut values)?;
            let mut values = values.into_iter();
            self.ready.extend((0..rows).map(|row| {
                let is_null = levels.get(row).is_some_and(|&level| level < self.present);
                (!is_null).then(|| values.next()).flatten().unwrap_or_else(|| Vec::new().into())
            }));
            if rows == 0 {
                self.reader = None;
            }
        }
        Ok(())
    }
}

impl Iterator for Column {
    type Item = Result<ByteArray, String>;

    fn next(&mut self) -> Option<Self::Item> {
        guarded(|| self.refill()).map(|()| self.ready.pop_front()).transpose()
    }
}
