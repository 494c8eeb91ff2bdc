//! From text to words and sentences.
//!
//! A *token* is a word as it is spelt, in lower case. Its *key* is what a model counts and looks up:
//! the token after case folding and, if asked for, as its lemma or stem.

mod addresses;
mod ascii;
mod characters;
mod elision;
mod entities;
mod first_rules;
mod general;
mod keys;
mod languages;
mod lemmas;
mod locate;
mod sentences;
mod settings;
mod stop_words;
mod tokeniser;
mod tokens;

#[doc(hidden)]
pub use entities::decode_entities;
pub use languages::Language;
pub use lemmas::Lemmas;
pub use sentences::sentences;
pub use settings::{Split, TokeniserSettings};
pub use stop_words::StopWords;
pub use tokeniser::{MAX_TOKEN_BYTES, Tokeniser};
pub use tokens::Tokens;
