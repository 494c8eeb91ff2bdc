//! Users' files other than corpora: word lists, pairs, stories, lexicons, and what commands write.

mod fields;
mod pairs;
mod saved;
mod text;

pub(crate) use fields::{SEPARATORS, Separator, column_key, number};
pub(crate) use pairs::{PairKind, PairLayout};
pub(crate) use saved::Saved;
pub use saved::spreadsheet_cell;
pub use text::TextFile;
