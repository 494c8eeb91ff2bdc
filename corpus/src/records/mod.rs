//! Documents that come one at a time: from a table, from Parquet, or from the caller.

mod feed;
mod parquet;
mod table;

pub(crate) use self::feed::Records;
pub(crate) use self::parquet::TextColumn;
pub(crate) use self::table::{text_column, wanted};
