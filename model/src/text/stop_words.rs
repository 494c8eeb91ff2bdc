use std::sync::Arc;

use hashbrown::HashSet;

use super::{Split, TokeniserSettings, Tokens, general};

/// Words that carry no content. They match in any letter case. A clone shares the list.
#[derive(Debug, Clone, Default)]
pub struct StopWords(Arc<HashSet<Box<str>>>);

impl StopWords {
    /// A list of one's own, normalised as text split by `split` is.
    ///
    /// An entry that is several tokens, like `e-mail`, can match no token and is left out.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>, split: Split) -> Self {
        let settings = TokeniserSettings { split, ..TokeniserSettings::default() };
        let normalise = |word: &str| {
            let mut tokens = Tokens::default();
            general::tokenise(&settings, word, &mut tokens);
            tokens.iter().next().filter(|_| tokens.len() == 1).map(Box::from)
        };
        Self(Arc::new(words.into_iter().filter_map(|word| normalise(word.as_ref())).collect()))
    }

    /// NLTK's English list.
    pub fn english(split: Split) -> Self {
        Self::new(stop_words::get("en"), split)
    }

    /// Whether `token` is on the list.
    #[inline]
    pub fn contains(&self, token: &str) -> bool {
        self.0.contains(token)
            || token.contains(char::is_uppercase) && self.0.contains(token.to_lowercase().as_str())
    }

    /// Whether the list is empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The words in byte order.
    pub fn to_sorted_vec(&self) -> Vec<String> {
        let mut words: Vec<_> = self.0.iter().map(|word| word.to_string()).collect();
        words.sort_unstable();
        words
    }
}
