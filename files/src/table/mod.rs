//! The one reader of tables, and the one writer.
//!
//! It reads CSV and its kin, JSON Lines, a JSON list, Parquet and `.xlsx`, from a file or a pipe.
//! Its rules are few:
//!
//! - The header is the first row that has the [`Wanted`] names. Only narrower rows above it are a
//!   title, and the reader says that it passed over them.
//! - Every other row that is not empty is data, and comes out in order, or is an error.
//! - A column has one way of writing [`numbers`].

mod columns;
mod delimited;
mod fields;
mod header;
#[doc(hidden)]
pub mod json;
mod loaded;
mod numbers;
#[doc(hidden)]
pub mod parquet;
mod reader;
mod rows;
mod workbook;
mod write;

pub use columns::{Column, column_key, positions};
pub use header::Wanted;
pub use loaded::{Loaded, Row};
pub use numbers::{NumberError, numbers};
pub use reader::{Table, TableFormat, TableLimits, seekable};
pub use rows::{Record, Rows};
pub use write::{
    Dialect, OwnCells, RowWriter, name_beside, spreadsheet_cell, write_records,
    write_records_beside,
};
