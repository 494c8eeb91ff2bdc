//! Whole rows from a stored triangle, a window of rows at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::matrix::cut;
use crate::Result;
use crate::export::matrix::{Matrix, MatrixKind};
use crate::ordered::in_order;

/// A few tens of megabytes for each thread.
const WINDOW_CELLS: u64 = 3 << 20;
/// The same where the rows are stored whole, and so nothing is gained by more.
const WHOLE_ROW_CELLS: u64 = 1 << 18;

/// The cells of a matrix, in the type that NumPy should have them in.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// PNPMI.
    Float(Vec<f32>),
    /// Counts.
    Integer(Vec<i64>),
    /// Weighted counts.
    Double(Vec<f64>),
}

impl Values {
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Float(values) => bytemuck::cast_slice(values),
            Self::Integer(values) => bytemuck::cast_slice(values),
            Self::Double(values) => bytemuck::cast_slice(values),
        }
    }
}

/// A matrix in compressed sparse rows, with both triangles. Only windows have a diagonal.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Csr {
    /// Where each row starts, and the end.
    pub starts: Vec<i64>,
    /// The column of each cell.
    pub columns: Vec<i32>,
    /// The value of each cell.
    pub values: Values,
}

impl Matrix<'_> {
    /// The whole matrix in memory.
    pub fn to_csr(&self) -> Result<Csr> {
        let starts = self.row_starts()?;
        let cells = starts[starts.len() - 1] as usize;
        let mut columns = Vec::with_capacity(cells);
        let mut values = match self.kind {
            MatrixKind::Pnpmi => Values::Float(Vec::with_capacity(cells)),
            MatrixKind::Counts if self.is_whole() => Values::Integer(Vec::with_capacity(cells)),
            MatrixKind::Counts => Values::Double(Vec::with_capacity(cells)),
        };
        self.for_each_window(&starts, |more_columns, more_values| {
            columns.extend(more_columns);
            match (&mut values, more_values) {
                (Values::Float(all), Values::Float(more)) => all.extend(more),
                (Values::Integer(all), Values::Integer(more)) => all.extend(more),
                (Values::Double(all), Values::Double(more)) => all.extend(more),
                _ => unreachable!("a matrix has one kind of value"),
            }
            Ok(())
        })?;
        Ok(Csr { starts, columns, values })
    }

    pub(super) fn row_starts(&self) -> Result<Vec<i64>> {
        if self.is_directed {
            let ends = self.lengths.iter().scan(0, |end, &length| {
                *end += i64::from(length);
                Some(*end)
            });
            return Ok([0].into_iter().chain(ends).collect());
        }
        let blocks = self.blocks(self.pairs / rayon::current_num_threads() as u64 + 1);
        let count = |rows: Range<u32>| {
            let mut lengths = vec![0u32; rows.end as usize];
            self.for_each(rows, 0..self.words, |row, column, _| {
                lengths[row as usize] += 1;
                lengths[column as usize] += u32::from(row != column);
            })?;
            Ok(lengths)
        };
        let mut starts = vec![0; self.words as usize + 1];
        for lengths in blocks.into_par_iter().map(count).collect::<Result<Vec<_>>>()? {
            starts[1..].iter_mut().zip(lengths).for_each(|(sum, length)| *sum += i64::from(length));
        }
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        Ok(starts)
    }

    /// Calls `visit` with the columns and values of each window of rows, in order.
    pub(super) fn for_each_window(
        &self,
        starts: &[i64],
        mut visit: impl FnMut(Vec<i32>, Values) -> Result<()> + Send,
    ) -> Result<()> {
        // Each window looks into every later row, so more words call for larger windows.
        let of_triangle = (16 * u64::from(self.words)).max(WINDOW_CELLS);
        let cells = if self.windows.is_some() { WHOLE_ROW_CELLS } else { of_triangle };
        let windows = cut(starts.windows(2).map(|row| (row[1] - row[0]) as u64), cells);
        let fill = |rows: &Range<u32>| match self.kind {
            MatrixKind::Pnpmi => self
                .window(starts, rows, |v| self.value(v) as f32)
                .map(|(c, v)| (c, Values::Float(v))),
            MatrixKind::Counts if self.is_whole() => {
                self.window(starts, rows, |v| v as i64).map(|(c, v)| (c, Values::Integer(v)))
            }
            MatrixKind::Counts => {
                self.window(starts, rows, |v| self.value(v)).map(|(c, v)| (c, Values::Double(v)))
            }
        };
        in_order(&windows, fill, |(columns, values)| visit(columns, values))
    }

    fn window<T: Copy + Default>(
        &self,
        starts: &[i64],
        rows: &Range<u32>,
        convert: impl Fn(u64) -> T,
    ) -> Result<(Vec<i32>, Vec<T>)> {
        let starts = &starts[rows.start as usize..=rows.end as usize];
        let mut next: Vec<_> = starts.iter().map(|start| (start - starts[0]) as usize).collect();
        let (mut columns, mut values) =
            (vec![0; next[rows.len()]], vec![T::default(); next[rows.len()]]);
        let mut put = |row: u32, column: u32, stored| {
            let cell = &mut next[(row - rows.start) as usize];
            // Only a damaged row gives other cells than it gave when they were counted.
            if let (Some(place), Some(value)) = (columns.get_mut(*cell), values.get_mut(*cell)) {
                (*place, *value) = (column as i32, convert(stored));
            }
            *cell += 1;
        };
        if let Some(windows) = &self.windows {
            windows.for_each(rows.clone(), put)?;
            return Ok((columns, values));
        }
        self.for_each(rows.clone(), 0..self.words, &mut put)?;
        self.for_each(rows.start..self.words, rows.clone(), |row, column, stored| {
            put(column, row, stored)
        })?;
        Ok((columns, values))
    }
}
