//! Users' files other than corpora: word lists, pairs, stories, lexicons, and what commands write.

mod fields;
mod pairs;
mod saved;
mod table;
mod text;

pub(crate) use fields::{SEPARATORS, Separator, column_key, number, parse_lines};
pub(crate) use pairs::{PairKind, PairLayout};
pub use saved::spreadsheet_cell;
pub(crate) use saved::{Saved, as_text};
pub(crate) use table::Column;
pub use text::TextFile;
