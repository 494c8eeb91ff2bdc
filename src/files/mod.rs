//! Users' files other than corpora: word lists, pairs, stories, lexicons, and what commands write.

mod fields;
mod pairs;
mod saved;
mod table;
mod text;

pub(crate) use fields::{SEPARATORS, column_key, parse_lines};
pub use fields::{Separator, number};
pub(crate) use pairs::{PairKind, PairLayout};
pub use saved::{Saved, spreadsheet_cell};
pub use table::{Column, Row, Table};
pub use text::TextFile;
