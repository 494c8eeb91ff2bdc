//! The matrix of counts within a window, from a model's index.

mod count;

use std::ops::Range;
use std::path::Path;

pub(crate) use count::{Side, Windows};
use lexassoc_files::{Error, Monitor, Workspace, named_enum};
use lexassoc_model::Model;
use lexassoc_model::format::counts::{CountBlock, CountRow};
use lexassoc_model::format::rows::RowBuffer;

use crate::row_file::RowFile;
use crate::scratch::Scratch;
use crate::{Job, Resources, Result};

/// The widest window. A wider one is better served by a context of its own.
pub const MAX_WINDOW: u32 = 1000;

named_enum! {
    /// What a pair adds to its cell.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Weight {
        /// One.
        #[default]
        Plain = "plain",
        /// One over its distance, as in GloVe.
        Harmonic = "harmonic",
    }
}

/// Which pairs of tokens count. No window crosses the edge of a context unit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct WindowOptions {
    /// The furthest that two tokens may be apart.
    pub window: u32,
    /// What a pair adds.
    pub weight: Weight,
    /// Whether a row has only the words that follow its own, and not those on both sides.
    pub directed: bool,
    /// What counting may use.
    pub resources: Resources,
}

impl WindowOptions {
    /// Plain counts of the words up to `window` tokens away on either side.
    pub fn new(window: u32) -> Self {
        Self { window, weight: Weight::Plain, directed: false, resources: Resources::default() }
    }

    /// What stands for 1. Sums of whole numbers are the same in any order, so under 1/distance it is
    /// a multiple of every distance up to 22. Further ones are rounded, by less than a millionth.
    fn unit(&self) -> u64 {
        const MOST: u64 = 232_792_560;
        let divides = |multiple: &u64| {
            (1..=self.window.into()).all(|distance: u64| multiple.is_multiple_of(distance))
        };
        let least = || [1, 2, 6, 12, 60, 420, 840, 2520, 27720, 720_720].into_iter().find(divides);
        if self.weight == Weight::Plain { 1 } else { least().unwrap_or(16 * MOST) }
    }
}

/// Counted windows, in a temporary file that goes when this is dropped.
#[derive(Debug)]
pub struct WindowCounts {
    file: RowFile,
    unit: u64,
    _workspace: Workspace,
}

impl WindowCounts {
    /// Counts the first `words` of a model's vocabulary. The temporary files are named after `name`,
    /// so that what a killed process leaves is found again, and lie beside it by default.
    pub fn new(
        model: &Model,
        words: u32,
        options: &WindowOptions,
        name: &Path,
        monitor: &Monitor,
    ) -> Result<Self> {
        if !(1..=MAX_WINDOW).contains(&options.window) {
            return Err(Error::Settings(format!("`window` must be from 1 to {MAX_WINDOW}")).into());
        }
        model.index("`window`")?;
        let mut workspace = Workspace::acquire(&name.with_added_extension("windows"))?;
        let (scratch, unit) = (
            Scratch::new(workspace.scratch(options.resources.tmp.as_deref(), None)?),
            options.unit(),
        );
        let weight = |distance: u64| {
            if options.weight == Weight::Plain { 1 } else { (unit + distance / 2) / distance }
        };
        let right =
            Side { weights: (1..=options.window.into()).map(weight).collect(), first_column: 0 };
        let left = if options.directed { Side::default() } else { right.clone() };
        let windows = Windows { rows: words, columns: words, left, right, thin: &|_| {} };
        let file =
            Job::run(&options.resources, monitor, |job| windows.count(job, model, &scratch))?;
        Ok(Self { file, unit, _workspace: workspace })
    }

    /// The stored number that stands for 1.
    pub fn unit(&self) -> u64 {
        self.unit
    }

    /// Calls `visit` with the row, column and stored number of each cell in these rows, in order.
    #[inline]
    pub fn for_each(&self, rows: Range<u32>, visit: impl FnMut(u32, u32, u64)) -> Result<()> {
        Ok(for_each_cell(&self.file, rows, visit)?)
    }
}

/// The same for any file of such rows.
#[inline]
pub(crate) fn for_each_cell(
    file: &RowFile,
    rows: Range<u32>,
    mut visit: impl FnMut(u32, u32, u64),
) -> lexassoc_files::Result<()> {
    const READ_BYTES: usize = 256 << 10;
    let (mut buffer, mut block) = (RowBuffer::new(0), CountBlock::default());
    for rows in file.blocks(rows, READ_BYTES)? {
        file.read(rows.clone(), &mut buffer)?;
        for row in rows {
            let cells = buffer.get(row).and_then(CountRow::new);
            let visited = cells.and_then(|cells| {
                cells.for_each(0..u32::MAX, &mut block, |column, count| visit(row, column, count))
            });
            visited.map_err(|_| Error::garbled(&file.path))?;
        }
    }
    Ok(())
}
