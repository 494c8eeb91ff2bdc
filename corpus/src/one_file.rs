//! One file at a time, in order, on the caller's thread.

use lexassoc_files::table::{Table, Wanted};
use lexassoc_files::{Error, Input, Monitor, Result};

use crate::archive::{Listed, Member};
use crate::chunks::Chunk;
use crate::feed::Feed;
use crate::findings::{Findings, Skipped};
use crate::limits::Limits;
use crate::open::{Opened, Opener, on_disk};
use crate::options::{ReadOptions, Reading};
use crate::source::CorpusFile;
use crate::units::{Consumer, Units};

/// What a file holds.
pub enum Content<'a> {
    /// Text.
    Text(OpenText<'a>),
    /// Rows, if they were asked for.
    Table(Box<Table<'static>>),
    /// Nothing to read.
    Skipped(Skipped),
    /// It cannot be opened.
    Unreadable(Error),
}

/// A file whose format is known, and whose text has not yet been read.
pub struct OpenText<'a>(Box<dyn Feed + 'a>);

impl OpenText<'_> {
    /// Its format's name for users.
    pub fn format(&self) -> String {
        self.0.describe()
    }

    /// Reads it until it ends, or the consumer has had enough.
    pub fn read(self, reading: Reading, consumer: &mut dyn Consumer) -> Result<Findings> {
        let mut units = Units::new(reading, consumer);
        self.0.drain(&mut units, &mut Chunk::default(), &|| Ok(()))?;
        Ok(units.report)
    }
}

/// Calls `visit` with the name and the content of a file or, if that is an archive, of each file in
/// it. With `rows`, a table comes as such, opened for those columns.
pub fn for_each_file<E>(
    file: CorpusFile,
    options: &ReadOptions,
    rows: Option<Wanted<'static>>,
    monitor: &Monitor,
    mut visit: impl FnMut(String, Content) -> Result<(), E>,
) -> Result<(), E> {
    visit_member(
        &Opener { options, limits: Limits::default(), monitor, rows },
        on_disk(file),
        &mut visit,
    )
}

fn visit_member<E>(
    opener: &Opener,
    member: Member,
    visit: &mut dyn FnMut(String, Content) -> Result<(), E>,
) -> Result<(), E> {
    let input: Input = member.file.input.clone();
    let content = match opener.open(member, &mut |_| Ok(())) {
        Ok(Opened::Feed(feed)) => Content::Text(OpenText(feed)),
        Ok(Opened::Table(table)) => Content::Table(table),
        Ok(Opened::Skipped(reason)) => Content::Skipped(Skipped::new(&input, reason)),
        Ok(Opened::Archive(mut members)) => {
            return members.try_for_each(|listed| match listed {
                Ok(Listed::Member(member)) => visit_member(opener, member, visit),
                Ok(Listed::Skipped(skipped)) => {
                    visit(skipped.path.display().to_string(), Content::Skipped(skipped))
                }
                Err(error) => visit(input.name(), Content::Unreadable(error)),
            });
        }
        Err(error) => Content::Unreadable(error),
    };
    visit(input.name(), content)
}
