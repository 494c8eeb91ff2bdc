//! What a user chooses about words, as the command line and Python name it.

use lexassoc_files::TextFile;
use lexassoc_model::text::{Split, StopWords, Tokeniser, TokeniserSettings};

use crate::Result;
use crate::inputs::read_stop_list;

/// A stop list, wherever it is.
#[derive(Debug, Clone)]
pub enum StopList {
    /// A file that [`read_stop_list`] reads.
    File(TextFile),
    /// Its entries.
    Given(Vec<String>),
}

impl StopList {
    /// Its entries, as they were typed.
    pub fn entries(&self) -> Result<Vec<String>> {
        match self {
            Self::File(file) => Ok(read_stop_list(file)?),
            Self::Given(entries) => Ok(entries.clone()),
        }
    }
}

/// The choices that make a tokeniser's settings.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct WordChoices {
    /// Keep capitals.
    pub keep_case: bool,
    /// Split on white space only.
    pub split_whitespace: bool,
    /// Drop the built-in stop words.
    pub drop_stopwords: bool,
    /// Drop these words too.
    pub stopwords: Option<StopList>,
}

impl WordChoices {
    /// Reads the files that were named.
    pub fn settings(&self) -> Result<TokeniserSettings> {
        let mut settings = TokeniserSettings::default();
        settings.split = if self.split_whitespace { Split::Whitespace } else { Split::Words };
        settings.keep_case = self.keep_case;
        if self.drop_stopwords {
            settings.stop_words = StopWords::english(settings.split).to_sorted_vec();
        }
        if let Some(list) = &self.stopwords {
            settings.stop_words.extend(list.entries()?);
        }
        Ok(Tokeniser::new(settings).settings().clone())
    }
}
