//! From a token to its key.

use std::borrow::Cow;

use rust_stemmers::Stemmer;
use unicode_normalization::UnicodeNormalization;

use super::characters::describe;
use super::languages::Language;
use super::settings::TokeniserSettings;

/// Unicode's case folding, for a token in lower case. That leaves only a few letters, such as `ß`.
#[inline]
pub(super) fn fold(token: &str) -> Cow<'_, str> {
    if token.is_ascii() || !token.chars().any(|c| describe(c).folds) {
        return token.into();
    }
    caseless::default_case_fold_str(token).nfc().collect::<String>().into()
}

pub(super) fn folded<'a>(settings: &TokeniserSettings, token: &'a str) -> Cow<'a, str> {
    if settings.has_first_rules() || settings.keep_case { token.into() } else { fold(token) }
}

#[inline]
pub(super) fn lemma(settings: &TokeniserSettings, token: &str) -> Option<String> {
    settings.lemmas.as_ref()?.get(&folded(settings, token))
}

#[inline]
pub(super) fn key<'a>(settings: &TokeniserSettings, token: &'a str) -> Cow<'a, str> {
    let word = match lemma(settings, token) {
        Some(lemma) => folded(settings, &lemma).into_owned().into(),
        None => folded(settings, token),
    };
    let stemmer = settings.stem.then(|| settings.language.unwrap_or(Language::ENGLISH).stemmer());
    match stemmer.flatten().map(|algorithm| Stemmer::create(algorithm).stem(&word)) {
        Some(stem) if !stem.is_empty() && stem != word => stem.into_owned().into(),
        _ => word,
    }
}
