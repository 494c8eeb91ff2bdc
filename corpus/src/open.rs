//! Makes of a file the thing that reads it.

use std::io::{self, Seek};
use std::sync::Mutex;

use lexassoc_files::decode::{Compression, Peeked, Stream};
use lexassoc_files::table::{Table, TableLimits, Wanted, seekable};
use lexassoc_files::{Error, Input, Monitor, Result, TextFile, disk};

use crate::archive::{self, Growth, Listed, Member, Packed, Reopen};
use crate::chunks::Chunker;
use crate::feed::{Chunks, Feed};
use crate::findings::BESIDE_TEXTS;
use crate::formats;
use crate::head::{Head, Kind};
use crate::limits::Limits;
use crate::options::{Format, ReadOptions};
use crate::records::{self, Records, TextColumn};
use crate::source::CorpusFile;

pub(crate) type Members<'a> = Box<dyn Iterator<Item = Result<Listed>> + Send + 'a>;

/// What opening a file found.
pub(crate) enum Opened<'a> {
    Feed(Box<dyn Feed + 'a>),
    Archive(Members<'a>),
    /// Only if [`Opener::rows`] asks for it.
    Table(Box<Table<'static>>),
    /// A file in a folder that is no corpus, and what it is.
    Skipped(String),
}

/// Waits until a decoder may hold this many bytes.
pub(crate) type Reserve<'a> = &'a mut dyn FnMut(u64) -> Result<()>;

pub(crate) struct Opener<'a> {
    pub options: &'a ReadOptions,
    pub limits: Limits,
    pub monitor: &'a Monitor,
    /// For a caller that reads a table's rows itself: what it looks for.
    pub rows: Option<Wanted<'static>>,
}

/// A file on disk, as a member of no archive. It is opened when it is first read, so that threads
/// do not wait for each other's.
pub(crate) fn on_disk(file: CorpusFile) -> Member {
    Member {
        growth: Growth::new(file.input.name()),
        file,
        stream: Box::new(io::empty()),
        is_streamed: false,
    }
}

impl<'a> Opener<'a> {
    pub fn open(&self, member: Member, reserve: Reserve) -> Result<Opened<'a>> {
        let Member { file: CorpusFile { input, beside_texts }, stream, growth, .. } = member;
        let stored = match (growth.depth, input.bytes) {
            (0, None) => growth.stored(input.open(self.monitor)?),
            (0, Some(bytes)) => input.open(self.monitor).inspect(|_| growth.add_stored(bytes))?,
            _ => stream,
        };
        let stored = Peeked::new(stored).map_err(Error::io("read", &input.path))?;
        let compression = stored.compression();
        let window_bytes =
            stored.declared_window().clamp(self.limits.window_bytes, self.limits.decoder_bytes);
        if compression.is_some_and(Compression::has_large_window) {
            reserve(window_bytes)?;
        }
        let mut bytes = stored.decompress_with(self.limits.helpers, &input, window_bytes)?;
        if growth.depth > 0 && compression.is_some() {
            bytes.stream = growth.unpacked(bytes.stream);
        }
        let kind = Kind::of(bytes, &input, self.options)?;
        if let Some(what) = kind.as_side_file().filter(|_| beside_texts) {
            return Ok(Opened::Skipped(format!("{what} {BESIDE_TEXTS}")));
        }
        if let (Kind::Foreign(what), None) = (&kind, compression)
            && what.starts_with("binary data")
            && let Some(promised) = Compression::of_name(&input.path)
        {
            let name = promised.name();
            let problem = format!(
                "its start is not that of a {name} stream. Copy or download the file again"
            );
            return Err(input.error(None, problem));
        }
        let (file, limits) = (self.text_file(&input), self.table_limits());
        match kind {
            Kind::Foreign(what) if input.named => {
                Err(input.error(None, format!("it is {what}. Extract its text first, as UTF-8")))
            }
            Kind::Foreign(what) => Ok(Opened::Skipped(what.into())),
            Kind::Zip(bytes) => {
                let zip = seekable(&file, bytes)?;
                let path = input.path.clone();
                self.archive(
                    input,
                    growth,
                    Box::new(move |_| {
                        Ok(Packed::Zip(zip.try_clone().map_err(Error::io("read", &path))?))
                    }),
                )
            }
            Kind::Tar(stream) => {
                let reopen = reopen_tar(&input, stream, &growth, window_bytes)?;
                self.archive(input, growth, reopen)
            }
            Kind::Parquet(bytes) if self.rows.is_none() => self.parquet(&input, bytes, reserve),
            Kind::Parquet(bytes) | Kind::Workbook(bytes) => {
                reserve(self.limits.decoder_bytes)?;
                self.table(&input, Table::of_bytes(&file, bytes, self.wanted(), limits)?)
            }
            Kind::Text(format, head) => self.text(input, format, head, compression),
        }
    }

    fn text_file(&self, input: &Input) -> TextFile {
        let mut file = TextFile::from(&input.path);
        file.sheet.clone_from(&self.options.sheet);
        file.monitor = self.monitor.clone();
        file
    }

    fn table_limits(&self) -> TableLimits {
        TableLimits { row_bytes: self.limits.record_bytes, unpacked_bytes: self.limits.page_bytes }
    }

    fn wanted(&self) -> Wanted<'static> {
        self.rows.clone().unwrap_or_else(|| records::wanted(self.options))
    }

    /// Forms from one file and lemmas from another would make a model of neither.
    fn check_column(&self, input: &Input, format: Format) -> Result<()> {
        match (&self.options.column, format) {
            (None, _) | (_, Format::Conllu | Format::Vertical) => Ok(()),
            (_, Format::Table | Format::Parquet | Format::Jsonl) => Err(input.error(
                None,
                "`column` is for CoNLL-U and vertical files. For a table, use `text_field`",
            )),
            _ => Err(input
                .error(None, "`column` is for CoNLL-U and vertical files. Drop it, or this file")),
        }
    }

    fn archive(&self, input: Input, growth: Growth, reopen: Reopen) -> Result<Opened<'a>> {
        let members = archive::list(
            input,
            reopen,
            growth.inside()?,
            self.options,
            self.limits.window_bytes,
            self.monitor,
        )?;
        Ok(Opened::Archive(Box::new(members)))
    }

    fn parquet(&self, input: &Input, bytes: Peeked, reserve: Reserve) -> Result<Opened<'a>> {
        self.check_column(input, Format::Parquet)?;
        let column =
            TextColumn::open(seekable(&self.text_file(input), bytes)?, self.options, &self.limits);
        let column = column.map_err(|problem| input.error(None, problem))?;
        let pages = self.limits.decoder_bytes / self.limits.page_bytes;
        reserve(pages * column.largest_chunk().min(self.limits.page_bytes))?;
        Ok(Opened::Feed(Box::new(column.into_records(
            input,
            self.options,
            self.limits,
            self.monitor,
        ))))
    }

    fn table(&self, input: &Input, table: Table<'static>) -> Result<Opened<'a>> {
        if self.rows.is_some() {
            return Ok(Opened::Table(table.into()));
        }
        let column = match records::text_column(&table, self.options) {
            // A folder of pages or books often has a table of their metadata.
            Err(Error::Input { problem, .. }) if !input.named => {
                return Ok(Opened::Skipped(format!("a table, but {problem}")));
            }
            column => column?,
        };
        self.check_column(input, Format::Table)?;
        Ok(Opened::Feed(Box::new(Records::of_table(table, column, self.options, self.limits))))
    }

    fn text(
        &self,
        input: Input,
        format: Format,
        head: Head,
        compression: Option<Compression>,
    ) -> Result<Opened<'a>> {
        let has_rows = self.rows.is_some() && format == Format::Jsonl;
        let reader = formats::reader(format, &head.lines(), self.options)
            .map_err(|problem| input.error(None, problem))?;
        let Some(reader) = reader.filter(|_| !has_rows) else {
            let mut text = head.into_stream();
            if self.options.replace_invalid {
                text = Box::new(
                    encoding_rs_io::DecodeReaderBytesBuilder::new()
                        .encoding(Some(encoding_rs::UTF_8))
                        .build(text),
                );
            }
            return self.table(
                &input,
                Table::of_utf8(&self.text_file(&input), text, self.wanted(), self.table_limits())?,
            );
        };
        self.check_column(&input, format)?;
        let mut description = reader.describe();
        description.extend(compression.map(|compression| format!(", {}", compression.name())));
        let (is_whole, Head { bytes, rest, was_utf8 }) = (head.is_whole(), head);
        let chunker = Mutex::new(Chunker::new(bytes, rest, is_whole));
        let (replace_invalid, limits) = (self.options.replace_invalid, self.limits);
        Ok(Opened::Feed(Box::new(Chunks {
            input,
            description,
            chunker,
            reader,
            was_utf8,
            replace_invalid,
            limits,
        })))
    }
}

/// A tar on disk is opened again. One from a pipe or from another archive is first saved to a file
/// that has no name.
fn reopen_tar(input: &Input, stream: Stream, growth: &Growth, window_bytes: u64) -> Result<Reopen> {
    let input = input.clone();
    if growth.depth == 0 && input.bytes.is_some() {
        return Ok(Box::new(move |monitor| {
            let stored =
                Peeked::new(input.open(monitor)?).map_err(Error::io("read", &input.path))?;
            Ok(Packed::Tar(stored.decompress(&input, window_bytes)?.stream))
        }));
    }
    let copy = disk::copy_to_unnamed(growth.unpacked(stream), &input.path)?;
    Ok(Box::new(move |_| {
        let copy = (&copy).rewind().and_then(|()| copy.try_clone());
        Ok(Packed::Tar(Box::new(copy.map_err(Error::io("read", &input.path))?)))
    }))
}
