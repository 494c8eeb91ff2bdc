//! What decides a model's words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::languages::Language;
use super::lemmas::Lemmas;

/// Where text is split into tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Split {
    /// A token is a run of letters, marks and digits, with apostrophes allowed inside.
    #[default]
    Words,
    /// A token is whatever stands between white space.
    Whitespace,
}

/// The settings that a model stores, so that queries are read as its corpus was.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TokeniserSettings {
    /// The version of the rules that say what a token is. It is 1 where it is not given.
    #[serde(default = "first_rules", skip_serializing_if = "is_first_rules")]
    pub rules: u32,
    /// Where text is split.
    pub split: Split,
    /// Whether capitals are kept.
    pub keep_case: bool,
    /// Words dropped from every text, in lower case and in byte order.
    pub stop_words: Vec<String>,
    /// The language, which sets the stop list, the abbreviations, the stemmer and local rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    /// Whether words are pooled by their Snowball stems.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stem: bool,
    /// The table by which forms are pooled under their lemmas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lemmas: Option<Lemmas>,
    /// Whether hashtags, mentions and emoji are tokens.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub social: bool,
}

/// The rules of new models.
const LATEST_RULES: u32 = 2;

fn first_rules() -> u32 {
    1
}

fn is_first_rules(rules: &u32) -> bool {
    *rules == first_rules()
}

impl Default for TokeniserSettings {
    fn default() -> Self {
        Self {
            rules: LATEST_RULES,
            split: Split::default(),
            keep_case: false,
            stop_words: Vec::new(),
            language: None,
            stem: false,
            lemmas: None,
            social: false,
        }
    }
}

impl TokeniserSettings {
    /// The settings of the first release. Stored scorers were trained on their tokens.
    pub(super) fn of_first_rules(split: Split) -> Self {
        Self { rules: first_rules(), split, ..Self::default() }
    }

    /// Whether they are by the rules of the first release.
    #[inline]
    pub fn has_first_rules(&self) -> bool {
        is_first_rules(&self.rules)
    }

    pub(super) fn is_turkic(&self) -> bool {
        self.language.is_some_and(Language::is_turkic)
    }

    /// A setting whose value only a later release can have written.
    pub(crate) fn unknown_value(&self) -> Option<String> {
        (self.rules > LATEST_RULES).then(|| format!("rules: {}", self.rules))
    }
}
