//! Users' lists and tables: which columns a job wants, and what its cells must hold. The rules for
//! tables as such are those of [`files::table`](crate::files::table).

mod lemmas;
mod queries;
mod stop_list;

pub use lemmas::read_lemmas;
pub use queries::{Queries, QueryKind, QueryTable};
pub use stop_list::read_stop_list;
