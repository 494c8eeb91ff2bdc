//! From text to words and sentences.

mod ascii;
mod characters;
mod general;
mod sentences;
mod stop_words;
mod tokeniser;
mod tokens;

pub use sentences::sentences;
pub use stop_words::StopWords;
pub use tokeniser::{MAX_TOKEN_BYTES, Split, Tokeniser, TokeniserSettings};
pub use tokens::Tokens;
