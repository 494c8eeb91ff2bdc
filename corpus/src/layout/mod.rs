//! Finds the paragraphs of text that does not mark them. `docs/corpora.md` states the rule.

mod judge;
mod wrapped;

pub(crate) use judge::{has_wrapped_sample, is_wrapped, wrapped_block};
pub(crate) use wrapped::{Marks, joined, last_break, paragraphs};
