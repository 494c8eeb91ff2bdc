use std::io;
use std::path::PathBuf;

/// The result of opening or querying a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be opened or could not answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },

    #[error("{} is not a model: {reason}. A model is the folder that `lexassoc build` writes", path.display())]
    NotAModel { path: PathBuf, reason: &'static str },

    #[error(
        "{} has format version {found}, newer than the version {supported} that this lexassoc \
         reads. Upgrade lexassoc",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u64, supported: u32 },

    #[error(
        "{} has the setting {setting:?}, which is newer than this lexassoc. Upgrade lexassoc",
        path.display()
    )]
    NewerSetting { path: PathBuf, setting: String },

    #[error("{} is damaged: {reason}. Restore the model from a copy, or build it again", path.display())]
    Damaged { path: PathBuf, reason: String },

    #[error(
        "{needed_for} needs pair counts, and this model was built with `no_counts`. It has \
         pnpmi and salience; build it again without that for the rest"
    )]
    NoCounts { needed_for: String },

    #[error(
        "{needed_for} needs the corpus's text, and this model has no index. Build it again with `index`"
    )]
    NoIndex { needed_for: String },

    #[error("{needed_for} needs word vectors, and this model has none. Add them: lexassoc vectors {}", path.display())]
    NoVectors { needed_for: String, path: PathBuf },

    #[error("{item:?} does not occur in {}", if *is_part { "this part of the corpus" } else { "the corpus" })]
    Absent { item: String, is_part: bool },

    #[error("{word:?} is not in the vocabulary{}", did_you_mean(suggestions))]
    UnknownWord { word: String, suggestions: Vec<String> },

    #[error("{word:?} has a count of {count}, under the model's `min_count` of {min_count}")]
    RareWord { word: String, count: u64, min_count: u64 },

    #[error("{query:?} is not one word: {}", reading(tokens))]
    NotAWord { query: String, tokens: Vec<String> },

    #[error("{0}")]
    InvalidQuery(String),
}

fn did_you_mean(suggestions: &[String]) -> String {
    match suggestions {
        [] => String::new(),
        _ => format!(". Close spellings: {}", suggestions.join(", ")),
    }
}

fn reading(tokens: &[String]) -> String {
    match tokens {
        [] => "it is punctuation, an address, or a stop word that this model dropped".into(),
        _ => format!(
            "this model reads it as {tokens:?}. Phrases, a|b and prefix* are counted in a model that was built with `index`"
        ),
    }
}
