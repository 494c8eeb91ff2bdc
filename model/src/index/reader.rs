//! An open index, and the text and source of its units.

use std::collections::{BTreeMap, BTreeSet};

use crate::format::Malformed;
use crate::format::index::{Directory, NO_VALUE, OpenFrame, Segment};
use crate::{Error, Model, PartKind, Result};

/// A model's index.
#[derive(Debug, Clone, Copy)]
pub struct Index<'a> {
    model: &'a Model,
    directory: Directory<'a>,
}

/// One context unit of an index. Their order is that on disk, which is not the corpus's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId {
    pub(super) segment: u32,
    pub(super) unit: u32,
}

/// Where a unit came from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source<'a> {
    /// Its file, as the build was given it.
    pub file: &'a str,
    /// The line or row on which it, or its record, starts.
    pub line: u64,
    /// Its document's other fields.
    pub fields: BTreeMap<&'a str, &'a str>,
}

impl Model {
    /// The index, or an error that names what it is `needed_for`.
    pub fn index(&self, needed_for: &str) -> Result<Index<'_>> {
        if !self.has_index() {
            return Err(Error::NoIndex { needed_for: needed_for.into() });
        }
        let (vocabulary, table) = (self.totals().vocabulary, self.bytes(PartKind::IndexWords));
        // Tables are made by the number of words, so damage must not inflate it.
        let words = vocabulary as usize..=(vocabulary as usize).max(table.len() / size_of::<u64>());
        let directory = Directory::new(self.bytes(PartKind::Index)).ok();
        let directory = directory.filter(|found| words.contains(&(found.words as usize)));
        Ok(Index {
            model: self,
            directory: self.check(PartKind::Index, directory.ok_or(Malformed))?,
        })
    }
}

impl<'a> Index<'a> {
    /// How many distinct words the corpus has. Every id is under that.
    pub fn words(&self) -> u32 {
        self.directory.words
    }

    /// The names of the fields that any text has.
    pub fn fields(&self) -> Result<Vec<&'a str>> {
        let mut names = BTreeSet::new();
        for number in 0..self.segments() {
            names
                .extend(self.check(self.segment(number)?.fields())?.iter().map(|field| field.name));
        }
        Ok(names.into_iter().collect())
    }

    /// Where a unit came from.
    pub fn source(&self, id: UnitId) -> Result<Source<'a>> {
        let segment = self.segment(id.segment as usize)?;
        let read = || {
            let ((number, origin), columns) = (segment.origin_of(id.unit)?, segment.fields()?);
            let given = columns[1..].iter().filter(|column| column.value(number) != NO_VALUE);
            let fields =
                given.map(|column| Ok((column.name, segment.string(column.value(number))?)));
            Ok(Source {
                file: segment.string(columns[0].value(number))?,
                line: segment.line(&origin, id.unit)?,
                fields: fields.collect::<Result<_, _>>()?,
            })
        };
        self.check(read())
    }

    /// Puts items, which are in the order of their units on disk, in the corpus's order: by the
    /// name of the file, and then as in the file.
    pub fn sort_as_corpus<T>(&self, items: &mut Vec<T>, unit: impl Fn(&T) -> UnitId) -> Result<()> {
        let (mut runs, mut start) = (Vec::new(), 0);
        for of_segment in items.chunk_by(|a, b| unit(a).segment == unit(b).segment) {
            let segment = self.segment(unit(&of_segment[0]).segment as usize)?;
            let (files, end) = (self.check(segment.fields())?[0], start + of_segment.len());
            while start < end {
                let (number, origin) = self.check(segment.origin_of(unit(&items[start]).unit))?;
                let length =
                    items[start..end].partition_point(|item| unit(item).unit < origin.end).max(1);
                let file = self.check(segment.string(files.value(number)))?;
                runs.push(((file, origin.position), start..start + length));
                start += length;
            }
        }
        runs.sort_by_key(|&(place, _)| place);
        let mut left: Vec<_> = items.drain(..).map(Some).collect();
        items.extend(runs.into_iter().flat_map(|(_, run)| run).filter_map(|at| left[at].take()));
        Ok(())
    }

    /// A reader of units' texts and tokens.
    pub fn reader(&self) -> TextReader<'a> {
        TextReader { index: *self, segment: 0, open: OpenFrame::default() }
    }

    #[doc(hidden)]
    pub fn segments(&self) -> usize {
        self.directory.segments()
    }

    #[doc(hidden)]
    pub fn segment(&self, number: usize) -> Result<Segment<'a>> {
        let place = self.directory.place(number);
        let bytes = self.model.bytes(PartKind::Index).get(place.start as usize..place.end as usize);
        self.check(bytes.ok_or(Malformed).and_then(|bytes| Segment::new(bytes, self.words())))
    }

    /// Where each segment lies in the file.
    #[doc(hidden)]
    pub fn places(&self) -> Vec<std::ops::Range<u64>> {
        (0..self.segments()).map(|number| self.directory.place(number)).collect()
    }

    #[inline]
    pub(super) fn check<T>(&self, result: Result<T, Malformed>) -> Result<T> {
        self.model.check(PartKind::Index, result)
    }
}

/// Reads units. It is quickest if they come in the order of their ids.
#[derive(Debug)]
pub struct TextReader<'a> {
    index: Index<'a>,
    segment: u32,
    open: OpenFrame,
}

impl TextReader<'_> {
    /// Replaces `out` with a unit's tokens.
    pub fn tokens(&self, id: UnitId, out: &mut Vec<u32>) -> Result<()> {
        self.index.check(self.index.segment(id.segment as usize)?.tokens(id.unit, out))
    }
    /// A unit as it was written, without its format's markup.
    pub fn text(&mut self, id: UnitId) -> Result<&str> {
        if std::mem::replace(&mut self.segment, id.segment) != id.segment {
            self.open = OpenFrame::default();
        }
        self.index.check(self.index.segment(id.segment as usize)?.text(id.unit, &mut self.open))
    }
}
