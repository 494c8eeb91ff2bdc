//! Parquet: one document a row. Only the text column and the wanted fields are read.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::{Arc, Mutex};

use lexassoc_files::table::parquet::{ParquetFile, cell_in, guarded, open};
use lexassoc_files::table::{Column, positions};
use lexassoc_files::{Input, Monitor, Place};
use parquet::basic::Type;
use parquet::column::reader::{ColumnReaderImpl, get_typed_column_reader};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::reader::FileReader;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type as Schema;

use super::feed::{Entry, Records};
use crate::formats::document::Document;
use crate::formats::wikiextractor;
use crate::limits::Limits;
use crate::options::ReadOptions;
use crate::origin::Fields;

/// An open file, and its column of texts.
pub(crate) struct TextColumn {
    file: Arc<ParquetFile>,
    names: Vec<String>,
    texts: Strings,
    fields: Option<FieldRows>,
}

/// The wanted fields of each row, which may be of any type.
struct FieldRows {
    columns: Vec<parquet::schema::types::TypePtr>,
    names: Vec<String>,
    rows: RowIter<'static>,
}

impl FieldRows {
    fn open(file: ParquetFile, options: &ReadOptions) -> Result<Self, String> {
        let schema = file.metadata().file_metadata().schema();
        let all: Vec<_> = schema.get_fields().iter().map(|field| field.name()).collect();
        let found = options.find_fields(&all);
        if let Some(name) =
            options.fields.iter().find(|&name| found.iter().all(|field| field.0 != name))
        {
            return Err(format!(
                "there is no column {name:?}, only: {}. Check the names in `fields`",
                all.join(", ")
            ));
        }
        let columns: Vec<_> =
            found.iter().map(|&(_, at)| schema.get_fields()[at].clone()).collect();
        let wanted = guarded(|| {
            Schema::group_type_builder(schema.name()).with_fields(columns.clone()).build()
        })?;
        let rows = guarded(|| RowIter::from_file_into(Box::new(file)).project(Some(wanted)))?;
        Ok(Self { columns, names: options.fields.clone(), rows })
    }

    fn next(&mut self) -> Result<Fields, String> {
        let row = guarded(|| self.rows.next().transpose())?;
        let values = row
            .iter()
            .flat_map(|row| row.get_column_iter())
            .zip(&self.columns)
            .map(|((_, value), column)| cell_in(column, value).trim().into());
        Ok(self.names.iter().cloned().zip(values).collect())
    }
}

impl TextColumn {
    pub fn open(file: File, options: &ReadOptions, limits: &Limits) -> Result<Self, String> {
        let open_fields = || {
            let file = file.try_clone().map_err(|cause| cause.to_string())?;
            FieldRows::open(open(file, limits.page_bytes)?, options)
        };
        let fields = (!options.fields.is_empty()).then(open_fields).transpose()?;
        let file = Arc::new(open(file, limits.page_bytes)?);
        let columns = file.metadata().file_metadata().schema_descr().columns().iter();
        // A list goes by its own name, not that of its elements.
        let name = |column: &parquet::schema::types::ColumnDescPtr| match column.max_rep_level() {
            0 => column.path().string(),
            _ => column.path().parts()[0].clone(),
        };
        let names: Vec<_> = columns.map(name).collect();
        let texts = Strings::new(&file, &names, options.text_field())?;
        Ok(Self { file, names, texts, fields })
    }

    /// No page of the column is larger than this.
    pub fn largest_chunk(&self) -> u64 {
        let groups = self.file.metadata().row_groups().iter();
        let chunks = groups.filter_map(|group| group.columns().get(self.texts.index));
        chunks.map(|chunk| chunk.uncompressed_size().unsigned_abs()).max().unwrap_or(0)
    }

    pub fn into_records<'a>(
        self,
        input: &Input,
        options: &ReadOptions,
        limits: Limits,
        monitor: &Monitor,
    ) -> Records<'a> {
        let Self { file, names, texts, mut fields } = self;
        let strings = |name| Strings::new(&file, &names, name).ok();
        let (mut urls, mut titles) = (strings("url"), strings("title"));
        let next = |column: &mut Option<Strings>| {
            let values = column.as_mut().and_then(Iterator::next).and_then(Result::ok);
            values
                .and_then(|values| Some(values.first()?.as_utf8().ok()?.to_owned()))
                .unwrap_or_default()
        };
        let rows = file.metadata().file_metadata().num_rows().max(1).unsigned_abs();
        let (row_bytes, replace_invalid, is_list) =
            (input.bytes.unwrap_or(0) / rows, options.replace_invalid, texts.is_list);
        let (name, input, monitor) = (input.name(), input.clone(), monitor.clone());
        let entries = texts.zip(1..).map(move |(values, number)| {
            monitor.advance(row_bytes);
            let failed = |problem| input.error(Some(Place::Row(number)), problem);
let values = values.map_err(failed)?;
let fields = fields.as_mut().map_or(Ok(Fields::new()), FieldRows::next).map_err(failed)?;
            let (url, title) = (next(&mut urls), next(&mut titles));
            let texts = values.iter().map(|value| match simdutf8::basic::from_utf8(value.data()) {
                Ok(text) => Ok(text.to_owned()),
                Err(_) if replace_invalid => Ok(String::from_utf8_lossy(value.data()).into()),
                Err(_) => Err("the text is not valid UTF-8. Pass `replace_invalid` to read such bytes as spaces".to_owned()),
            });
            let document = texts.collect::<Result<Vec<_>, _>>().map(|mut texts| match texts.pop_if(|_| !is_list) {
                Some(text) if wikiextractor::is_its_url(&url) => Document::Article { text, title },
                Some(text) => Document::Text(text),
                None => Document::Paragraphs(texts),
            });
            Ok(Entry { number, document, fields })
        });
        let entries = Mutex::new(Box::new(entries) as _);
        Records {
            name,
            description: "Parquet".into(),
            place: Place::Row,
            batches: 0.into(),
            entries,
            paragraphs: options.paragraphs,
            limits,
        }
    }
}

/// The strings in each row of a column: none for a null, and any number for a list.
struct Strings {
    file: Arc<ParquetFile>,
    index: usize,
    is_list: bool,
    /// The definition level of a value that is not null.
    present: i16,
    group: usize,
    reader: Option<ColumnReaderImpl<ByteArrayType>>,
    ready: VecDeque<Vec<ByteArray>>,
}

impl Strings {
    fn new(file: &Arc<ParquetFile>, names: &[String], name: &str) -> Result<Self, String> {
        let numbered = || Some(positions(&[name])?[0]).filter(|&index| index < names.len());
        let index = Column::required(&[name]).find(names).or_else(numbered).ok_or_else(|| {
            format!(
                "there is no column {name:?}, only: {}. Choose one with `text_field`",
                names.join(", ")
            )
        })?;
        let column = file.metadata().file_metadata().schema_descr().column(index);
        if column.physical_type() != Type::BYTE_ARRAY {
            return Err(format!(
                "the column {name:?} has no strings. Choose another with `text_field`"
            ));
        }
        let (is_list, present) = (column.max_rep_level() > 0, column.max_def_level());
        Ok(Self {
            file: file.clone(),
            index,
            is_list,
            present,
            group: 0,
            reader: None,
            ready: VecDeque::new(),
        })
    }

    fn refill(&mut self) -> parquet::errors::Result<()> {
        /// Each value keeps its page in memory, so few are read at once.
        const ROWS: usize = 8;
        while self.ready.is_empty() {
            let Some(reader) = &mut self.reader else {
                if self.group == self.file.num_row_groups() {
                    break;
                }
                let reader = self.file.get_row_group(self.group)?.get_column_reader(self.index)?;
                (self.reader, self.group) = (Some(get_typed_column_reader(reader)), self.group + 1);
                continue;
            };
            let (mut definitions, mut repetitions, mut values) =
                (Vec::new(), Vec::new(), Vec::new());
            let (rows, _, levels) = reader.read_records(
                ROWS,
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut values,
            )?;
            let mut values = values.into_iter();
            for level in 0..levels {
                if repetitions.get(level).is_none_or(|&repetition| repetition == 0) {
                    self.ready.push_back(Vec::new());
                }
                let is_present =
                    definitions.get(level).is_none_or(|&definition| definition == self.present);
                self.ready
                    .back_mut()
                    .into_iter()
                    .for_each(|row| row.extend(is_present.then(|| values.next()).flatten()));
            }
            if rows == 0 {
                self.reader = None;
            }
        }
        Ok(())
    }
}

impl Iterator for Strings {
    type Item = Result<Vec<ByteArray>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        guarded(|| self.refill()).map(|()| self.ready.pop_front()).transpose()
    }
}
