//! The text behind a model: [`Item`]s of any shape, counted in the whole corpus or a [`Subcorpus`].
//!
//! `reader` opens the segments, `search` finds an item's units in them, and `fields` and `condition`
//! choose among the texts. `association` gives items the scores that words have.

mod association;
mod condition;
mod fields;
mod item;
mod reader;
mod search;
mod subcorpus;
mod tally;

pub use association::meet;
pub use condition::{Condition, Date};
pub use fields::{Group, Grouping};
pub use item::Item;
pub use reader::{Index, Source, TextReader, UnitId};
pub use search::Hit;
pub use subcorpus::{Occurrences, Subcorpus};
pub use tally::Tally;
