//! Hands a stream of records to the threads in batches.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lexassoc_files::{Error, Place, Result};

use crate::chunks::{CHUNK_BYTES, Chunk};
use crate::feed::{Check, Feed, list_bad_records, locate, too_large};
use crate::formats::document::Document;
use crate::limits::Limits;
use crate::options::Paragraphs;
use crate::origin::Fields;
use crate::source::{Text, Texts};
use crate::units::{Problem, Units};

/// A document, or what is wrong with the record that should hold it.
pub(super) struct Entry {
    /// Its line, row or place in the stream, from 1.
    pub number: u64,
    pub document: Result<Document<String>, String>,
    pub fields: Fields,
}

/// An error here is one after which nothing more can be read.
pub(super) type Entries<'a> = Box<dyn Iterator<Item = Result<Entry>> + Send + 'a>;

pub(crate) struct Records<'a> {
    pub(super) name: String,
    pub(super) description: String,
    /// What an entry's number counts.
    pub(super) place: fn(u64) -> Place,
    pub(super) entries: Mutex<Entries<'a>>,
    /// How many batches have been taken.
    pub(super) batches: AtomicU64,
    pub(super) paragraphs: Option<Paragraphs>,
    pub(super) limits: Limits,
}

impl<'a> Records<'a> {
    pub fn of_texts(texts: Texts<'a>, paragraphs: Option<Paragraphs>, limits: Limits) -> Self {
        const NAME: &str = "the texts given";
        let entries = texts.fuse().zip(1..).map(|(text, number)| {
            let failed = |cause: Box<dyn std::error::Error + Send + Sync>| Error::Input {
                file: NAME.into(),
                place: Some(Place::Item(number)),
                problem: cause.to_string(),
            };
            let (mut text, mut fields) = (text.map_err(failed)?, Fields::new());
            let document = loop {
                match text {
                    Text::Document(text) => break Document::Text(text),
                    Text::Paragraph(text) => break Document::Paragraphs(vec![text]),
                    Text::WithFields(inner, more) => {
                        fields.extend(more);
                        text = *inner;
                    }
                }
            };
            Ok(Entry { number, document: Ok(document), fields })
        });
        let entries = Mutex::new(Box::new(entries) as Entries);
        Self {
            name: NAME.into(),
            description: "texts in memory".into(),
            place: Place::Item,
            batches: 0.into(),
            entries,
            paragraphs,
            limits,
        }
    }

    /// The next entries, and the number of their batch.
    fn batch(&self) -> Result<(Vec<Entry>, u64)> {
        let mut entries = self.entries.lock().map_err(|_| Error::Cancelled)?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES
            && let Some(entry) = entries.next()
        {
            let entry = entry.inspect_err(|_| *entries = Box::new(std::iter::empty()))?;
            bytes += entry.document.as_ref().map_or(0, Document::bytes) + size_of::<Entry>();
            batch.push(entry);
        }
        Ok((batch, self.batches.fetch_add(1, Relaxed)))
    }

    /// Here `out.at` is the entry's number.
    fn read_batches(&self, out: &mut Units, check: Check) -> Result<(), Problem> {
        while let (batch, position) = check().and_then(|()| self.batch())?
            && !batch.is_empty()
        {
            out.tracker
                .iter_mut()
                .for_each(|tracker| tracker.start_piece(self.name.clone(), position, None));
            for Entry { number, document, fields } in batch {
                out.at = number as usize;
                if let Some(tracker) = &mut out.tracker {
                    tracker.start_record(number, fields);
                }
                match document {
                    Ok(document) if document.bytes() > self.limits.record_bytes => {
                        return Err(too_large(&self.limits));
                    }
                    Ok(document) => document.read(self.paragraphs, out)?,
                    Err(problem) => out.bad_record(problem)?,
                }
                list_bad_records(|| self.name.clone(), |at| at as u64, out);
            }
        }
        Ok(())
    }
}

impl Feed for Records<'_> {
    fn describe(&self) -> String {
        self.description.clone()
    }

    fn drain(&self, out: &mut Units, _: &mut Chunk, check: Check) -> Result<()> {
        self.read_batches(out, check)
            .or_else(|problem| locate(self.name.clone(), problem, (self.place)(out.at as u64)))
    }
}
