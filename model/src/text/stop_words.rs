//! Stop lists.

use std::sync::Arc;

use hashbrown::HashMap;

use super::keys::fold;
use super::languages::Language;
use super::settings::{Split, TokeniserSettings};
use super::tokens::Tokens;
use super::{first_rules, general};

/// Words that carry no content. They match in any letter case. A clone shares the list.
#[derive(Debug, Clone, Default)]
pub struct StopWords {
    /// From what a token is compared with to the word as it is spelt.
    words: Arc<HashMap<Box<str>, Box<str>>>,
    /// The entries that can match no token.
    unusable: Arc<[String]>,
    folds: bool,
    is_turkic: bool,
}

impl StopWords {
    /// A list of one's own, for tokens by the first rules. For a model's tokens, use
    /// [`Tokeniser::stop_words`](super::Tokeniser::stop_words).
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>, split: Split) -> Self {
        Self::with_settings(words, &TokeniserSettings::of_first_rules(split))
    }

    /// NLTK's English list, likewise.
    pub fn english(split: Split) -> Self {
        Self::new(Language::ENGLISH.stop_list(), split)
    }

    pub(super) fn with_settings(
        entries: impl IntoIterator<Item = impl AsRef<str>>,
        settings: &TokeniserSettings,
    ) -> Self {
        let settings =
            TokeniserSettings { keep_case: false, stop_words: Vec::new(), ..settings.clone() };
        let list = Self {
            folds: !settings.has_first_rules(),
            is_turkic: settings.is_turkic(),
            ..Self::default()
        };
        let (mut words, mut unusable, mut tokens) = (HashMap::new(), Vec::new(), Tokens::default());
        for entry in entries {
            let entry = entry.as_ref();
            tokens.clear();
            match settings.has_first_rules() {
                true => first_rules::tokenise(&settings, entry, &mut tokens),
                // Such a word may be a token in a text, however it is segmented alone.
                false if general::is_unspaced(entry) => {
                    tokens.push(&general::normalised(entry, settings.split))
                }
                false => general::tokenise(&settings, &list.with_dotless_i(entry), &mut tokens),
            }
            match (tokens.iter().next(), tokens.len()) {
                (Some(word), 1) => {
                    let spelling = words
                        .entry(list.key(word).into())
                        .or_insert_with(|| Box::<str>::from(word));
                    *spelling = word.min(spelling).into();
                }
                (_, 2..) => unusable.push(entry.to_owned()),
                _ => {}
            }
        }
        Self { words: words.into(), unusable: unusable.into(), ..list }
    }

    fn with_dotless_i(&self, word: &str) -> String {
        if self.is_turkic { word.replace('I', "ı") } else { word.into() }
    }

    #[inline]
    fn key<'a>(&self, lower: &'a str) -> std::borrow::Cow<'a, str> {
        if self.folds { fold(lower) } else { lower.into() }
    }

    /// Whether `token` is on the list.
    #[inline]
    pub fn contains(&self, token: &str) -> bool {
        if token.bytes().all(|byte| byte.is_ascii() & !byte.is_ascii_uppercase()) {
            return self.words.contains_key(token);
        }
        let lower = || {
            let lower = self.with_dotless_i(token).to_lowercase();
            if self.folds { lower.replace("i\u{307}", "i") } else { lower }
        };
        self.words.contains_key(&*self.key(token))
            || token.contains(char::is_uppercase) && self.words.contains_key(&*self.key(&lower()))
    }

    /// The entries that are several tokens, like `e-mail` or `new york`. They stop nothing.
    pub fn unusable(&self) -> &[String] {
        &self.unusable
    }

    /// How many words it has.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether the list is empty.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The words in byte order.
    pub fn to_sorted_vec(&self) -> Vec<String> {
        let mut words: Vec<_> = self.words.values().map(|word| word.to_string()).collect();
        words.sort_unstable();
        words
    }
}
