//! One open input, from which any number of threads take work.

use std::sync::{Mutex, MutexGuard};

use bytesize::ByteSize;

use super::chunks::{CHUNK_BYTES, Chunk, Chunker, Next};
use super::formats::documents::Documents;
use super::formats::{self, Reader, State, parquet};
use super::units::{Problem, Units};
use super::{Format, Input, Limits, ReadOptions, Text, Texts, detect};
use crate::{Error, Monitor, Result};
use lexassoc_files::decode::{Compression, Peeked};
use lexassoc_files::table::{Table, TableLimits, Wanted};
use lexassoc_files::{Place, TextFile};

/// What opening a file found.
pub(super) enum Opened<'a> {
    Feed(Feed<'a>),
    /// A file in a folder that is no corpus, and what it is.
    Skipped(String),
    Table(Box<Table<'static>>),
}

pub(super) struct Feed<'a> {
    name: String,
    pub description: String,
    source: Source<'a>,
}

enum Source<'a> {
    Bytes(Bytes<'a>),
    Texts(Records<'a>),
}

impl<'a> Feed<'a> {
    /// Opens a file. `reserve_window` is called before a decoder with a large window starts.
    pub fn open(
        input: &'a Input,
        options: &'a ReadOptions,
        limits: Limits,
        monitor: &'a Monitor,
        rows: Option<Wanted<'static>>,
        reserve_window: impl FnOnce(),
    ) -> Result<Opened<'a>> {
        let name = input.name();
        let refuse = |problem| Error::Input { file: input.name(), place: None, problem };
        let foreign = |what: &str, remedy: &str| match input.named {
            true => Err(refuse(format!("it is {what}. {remedy}"))),
            false => Ok(Opened::Skipped(what.into())),
        };

        let raw = Peeked::new(input.open(monitor)?).map_err(Error::io("read", &input.path))?;
        let mut file = TextFile::from(&input.path);
        (file.sheet, file.monitor) = (options.sheet.clone(), monitor.clone());
        if let Some(wanted) =
            rows.clone().filter(|_| raw.is_parquet() || raw.is_zip() && input.named)
        {
            return Ok(Opened::Table(
                Table::of_bytes(&file, raw, wanted, TableLimits::default())?.into(),
            ));
        }
        // Forms from one file and lemmas from another would make a model of neither.
        let check_column = |format| match (&options.column, format) {
            (None, _) | (_, Format::Conllu | Format::Vertical) => Ok(()),
            _ => Err(refuse(
                "`column` is for CoNLL-U and vertical files. Drop it, or this file".into(),
            )),
        };
        if options.format.map_or(raw.is_parquet(), |format| format == Format::Parquet) {
            check_column(Format::Parquet)?;
            let (texts, is_wikipedia) = parquet::open(input, options, monitor).map_err(refuse)?;
            let source = Source::Texts(Records::new(
                &name,
                Place::Row,
                texts,
                options,
                limits,
                is_wikipedia,
            )?);
            return Ok(Opened::Feed(Self { name, description: "Parquet".into(), source }));
        }
        let compression = raw.compression();
        if compression.is_some_and(Compression::has_large_window) {
            reserve_window();
        }
        let text =
            raw.decompress(input, limits.window_bytes)?.transcode(options.encoding.as_deref())?;
        let transcoded = !text.was_utf8;
        let chunker = Chunker::new(text.stream).map_err(Error::io("read", &input.path))?;

        let (head, whole) = chunker.head();
        if let Err(what) = detect::check_is_text(head) {
            let what = if transcoded { "binary data, or text in another encoding" } else { what };
            return foreign(what, "Save its text as UTF-8 first");
        }
        let head = encoding_rs::UTF_8.decode_without_bom_handling(head).0;
        let format = options.format.map_or_else(|| detect::format(&head, &input.path), Ok);
        let is_table = matches!(
            format,
            Ok(Format::Jsonl) | Err("a table" | "JSON that is not one object a line")
        );
        if let Some(wanted) = rows.filter(|_| is_table && (input.named || format.is_ok())) {
            return Ok(Opened::Table(
                Table::of_utf8(&file, chunker.into_stream(), wanted, TableLimits::default())?
                    .into(),
            ));
        }
        let format = match format {
            Ok(format) => format,
            Err(what) => {
                return foreign(what, "Extract its text first, or name its format with `format`");
            }
        };
        check_column(format)?;
        // A line that the head cuts short would mislead the readers' own guesses.
        let lines = head.rsplit_once('\n').filter(|_| !whole).map_or(&*head, |(lines, _)| lines);
        let reader = formats::reader(format, lines, options).map_err(refuse)?;
        let mut description = reader.describe();
        description.extend(compression.map(|c| format!(", {}", c.name())));
        let (chunker, replace_invalid) = (Mutex::new(chunker), options.replace_invalid);
        let bytes = Bytes { input, chunker, reader, transcoded, replace_invalid, limits };
        Ok(Opened::Feed(Self { name, description, source: Source::Bytes(bytes) }))
    }

    pub fn of_texts(texts: Texts<'a>, options: &ReadOptions, limits: Limits) -> Result<Self> {
        let name = "the texts given".to_owned();
        let source =
            Source::Texts(Records::new(&name, Place::Item, texts, options, limits, false)?);
        Ok(Self { name, description: "texts in memory".into(), source })
    }

    /// Takes work until none is left, or `check` or the consumer says to stop.
    pub fn drain(
        &self,
        out: &mut Units,
        chunk: &mut Chunk,
        check: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let stopped = match &self.source {
            Source::Bytes(bytes) => {
                bytes.drain(out, chunk, check).map_err(|p| (p, Place::Line(chunk.line_at(out.at))))
            }
            Source::Texts(records) => {
                records.drain(out, check).map_err(|p| (p, (records.noun)(out.at as u64)))
            }
        };
        stopped.or_else(|(problem, place)| locate(&self.name, problem, place))
    }
}

fn locate(file: &str, problem: Problem, place: Place) -> Result<()> {
    match problem {
        Problem::Enough => Ok(()),
        Problem::Other(error) => Err(error),
        Problem::Input(problem) => {
            Err(Error::Input { file: file.into(), place: Some(place), problem })
        }
    }
}

fn too_large(limits: &Limits) -> Problem {
    let remedy =
        if limits.record_bytes < Limits::MAX_RECORD_BYTES { "Raise `memory`" } else { "Split it" };
    Problem::Input(format!(
        "a record, or a stretch of text without white space, is over the limit of {}. {remedy}, \
         or check that the format is right with `lexassoc preview`",
        ByteSize(limits.record_bytes as u64)
    ))
}

/// A poisoned lock means that another thread has panicked, and this one only has to stop.
fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    mutex.lock().map_err(|_| Error::Cancelled)
}

struct Bytes<'a> {
    input: &'a Input,
    chunker: Mutex<Chunker>,
    reader: Box<dyn Reader + 'a>,
    transcoded: bool,
    replace_invalid: bool,
    limits: Limits,
}

impl Bytes<'_> {
    fn drain(
        &self,
        out: &mut Units,
        chunk: &mut Chunk,
        check: &dyn Fn() -> Result<()>,
    ) -> Result<(), Problem> {
        let mut state = State::default();
        // The lock stays with this thread for as long as it is inside one unit.
        let mut held = None;
        loop {
            check()?;
            let mut chunker = held.take().map_or_else(|| lock(&self.chunker), Ok)?;
            let next = chunker.next(
                &*self.reader,
                out.counts_documents(),
                self.limits.record_bytes,
                chunk,
            );
            out.at = 0;
            match next.map_err(Error::io("read", &self.input.path))? {
                Next::Chunk => held = chunk.unfinished.then_some(chunker),
                Next::End => return out.end_document(),
                Next::TooLarge => return Err(too_large(&self.limits)),
            }
            let unfinished = chunk.unfinished;
            self.reader.parse(self.validate(chunk, out)?, &mut state, out)?;
            if chunk.is_last
                && !chunk.bytes.trim_ascii_end().ends_with(self.reader.closing().as_bytes())
            {
                out.at = chunk.bytes.trim_ascii_end().len();
                return Err(formats::cut_off("its outermost element"));
            }
            if !unfinished {
                out.end_document()?;
                state = State::default();
            }
        }
    }

    fn validate<'c>(&self, chunk: &'c mut Chunk, out: &mut Units) -> Result<&'c str, Problem> {
        if self.replace_invalid {
            let mut from = 0;
            while let Err(error) = simdutf8::compat::from_utf8(&chunk.bytes[from..]) {
                let start = from + error.valid_up_to();
                from = error.error_len().map_or(chunk.bytes.len(), |length| start + length);
                // As many spaces as bytes, because WET records state their length.
                chunk.bytes[start..from].fill(b' ');
                out.report.replaced_sequences += 1;
            }
        }
        let checked =
            simdutf8::compat::from_utf8(&chunk.bytes).map_err(|error| error.valid_up_to());
        // Transcoding marks invalid bytes with U+FFFD.
        let strict = self.transcoded && !self.replace_invalid;
        let checked = checked
            .and_then(|text| strict.then(|| text.find('\u{FFFD}')).flatten().map_or(Ok(text), Err));
        checked.map_err(|at| {
            out.at = at;
            Problem::Input(format!(
                "byte {} is not valid {}. Name the file's encoding with `encoding`, or pass \
                 `replace_invalid` to read such bytes as spaces",
                chunk.bytes_before + at as u64 + 1,
                if self.transcoded { "in the file's encoding" } else { "UTF-8" },
            ))
        })
    }
}

/// Texts that come one at a time, from Parquet or from the caller.
struct Records<'a> {
    noun: fn(u64) -> Place,
    documents: Documents,
    queue: Mutex<Queue<'a>>,
}

struct Queue<'a> {
    texts: std::iter::Fuse<Texts<'a>>,
    /// The batch that was read to judge the layout.
    first: Option<Vec<Text>>,
    taken: usize,
    limits: Limits,
}

impl Queue<'_> {
    fn batch(&mut self) -> Result<Vec<Text>, Problem> {
        if let Some(batch) = self.first.take() {
            return Ok(batch);
        }
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES
            && let Some(text) = self.texts.next()
        {
            self.taken += 1;
            let text = text.map_err(|cause| Problem::Input(cause.to_string()))?;
            let (Text::Document(string) | Text::Paragraph(string)) = &text;
            if string.len() > self.limits.record_bytes {
                return Err(too_large(&self.limits));
            }
            bytes += string.len() + size_of::<Text>();
            batch.push(text);
        }
        Ok(batch)
    }
}

impl<'a> Records<'a> {
    fn new(
        name: &str,
        noun: fn(u64) -> Place,
        texts: Texts<'a>,
        options: &ReadOptions,
        limits: Limits,
        is_wikipedia: bool,
    ) -> Result<Self> {
        let mut queue = Queue { texts: texts.fuse(), first: None, taken: 0, limits };
        let first = queue
            .batch()
            .or_else(|p| locate(name, p, noun(queue.taken as u64)).map(|()| Vec::new()))?;
        let sample = first.iter().filter_map(|text| match text {
            Text::Document(text) => Some(text.as_str()),
            Text::Paragraph(_) => None,
        });
        let documents = Documents::new(sample, options, is_wikipedia)
            .map_err(|problem| Error::Input { file: name.into(), place: None, problem })?;
        queue.first = Some(first);
        Ok(Self { noun, documents, queue: Mutex::new(queue) })
    }

    /// Here `out.at` is the number of the text.
    fn drain(&self, out: &mut Units, check: &dyn Fn() -> Result<()>) -> Result<(), Problem> {
        loop {
            check()?;
            let mut queue = lock(&self.queue)?;
            let batch = queue.batch();
            out.at = queue.taken;
            drop(queue);
            let batch = batch?;
            if batch.is_empty() {
                return Ok(());
            }
            out.at -= batch.len();
            for text in &batch {
                out.at += 1;
                match text {
                    Text::Document(text) => self.documents.parse(text, out)?,
                    Text::Paragraph(text) => out.paragraph(text)?,
                }
                out.end_document()?;
            }
        }
    }
}
