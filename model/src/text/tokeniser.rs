//! The tokeniser: its steps, in order.

use std::borrow::Cow;

use super::addresses::without_addresses;
use super::characters::{Class, describe};
use super::entities::decode_entities;
use super::sentences::{self, Style};
use super::settings::{Split, TokeniserSettings};
use super::stop_words::StopWords;
use super::tokens::Tokens;
use super::{ascii, general, keys};

/// Longer tokens are dropped and counted. They are encoded data, not words.
pub const MAX_TOKEN_BYTES: usize = 1024;

/// Tokens cost several times the memory of their text, so long texts are tokenised in pieces.
const PIECE_BYTES: usize = 32 << 10;

/// Splits text into normalised words.
///
/// ```
/// use lexassoc_model::text::Tokeniser;
///
/// let words = Tokeniser::default().words("The Doctor’s café doesn't e-mail 北京.");
/// assert_eq!(words, ["the", "doctor", "café", "doesn't", "e", "mail", "北京"]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Tokeniser {
    settings: TokeniserSettings,
    dropped: StopWords,
}

impl Tokeniser {
    /// A tokeniser with the given settings.
    pub fn new(mut settings: TokeniserSettings) -> Self {
        let dropped = StopWords::with_settings(&settings.stop_words, &settings);
        settings.stop_words = dropped.to_sorted_vec();
        Self { settings, dropped }
    }

    /// The default tokeniser of the first release. Stored scorers were trained on its tokens, so it
    /// never changes.
    pub fn of_first_rules() -> Self {
        Self::new(TokeniserSettings::of_first_rules(Split::Words))
    }

    /// The same tokeniser, but that it drops no word.
    pub(crate) fn keeping_stop_words(&self) -> Self {
        Self::new(TokeniserSettings { stop_words: Vec::new(), ..self.settings.clone() })
    }

    /// Its settings, with the stop words normalised.
    pub fn settings(&self) -> &TokeniserSettings {
        &self.settings
    }

    /// A stop list for its tokens.
    pub fn stop_words(&self, entries: impl IntoIterator<Item = impl AsRef<str>>) -> StopWords {
        StopWords::with_settings(entries, &self.settings)
    }

    /// What a model counts a token as, and looks it up by.
    ///
    /// ```
    /// assert_eq!(lexassoc_model::text::Tokeniser::default().key("straße"), "strasse");
    /// ```
    #[inline]
    pub fn key<'a>(&self, token: &'a str) -> Cow<'a, str> {
        keys::key(&self.settings, token)
    }

    /// How a token is shown: as its lemma, if it has one.
    pub fn spelling<'a>(&self, token: &'a str) -> Cow<'a, str> {
        keys::lemma(&self.settings, token).map_or(token.into(), Cow::from)
    }

    /// The start of a word as keys have it. It is neither stemmed nor looked up among the lemmas.
    pub fn key_of_prefix<'a>(&self, token: &'a str) -> Cow<'a, str> {
        keys::folded(&self.settings, token)
    }

    /// Whether a query is several tokens as it is written, though all but one may be dropped stop words.
    pub(crate) fn is_several(&self, query: &str) -> bool {
        !self.settings.stop_words.is_empty()
            && !self.settings.has_first_rules()
            && query.trim().contains([' ', '|'])
            && self.keeping_stop_words().words(query).len() > 1
    }

    /// Whether a `*` after a query can only mean a prefix. Split on white space, it may be a letter.
    #[inline]
    pub(crate) fn reads_prefixes(&self) -> bool {
        self.settings.split == Split::Words && !self.settings.has_first_rules()
    }

    /// The key of a query that is one token.
    #[inline]
    pub fn key_of_query<'t>(&self, query: &str, tokens: &'t mut Tokens) -> Option<Cow<'t, str>> {
        self.tokenise(query, tokens);
        let is_one = tokens.len() == 1 && tokens.overlong() == 0;
        tokens.iter().next().filter(|_| is_one).map(|token| self.key(token))
    }

    /// The key of a query in a script without spaces, taken whole. How a word is segmented depends
    /// on its neighbours, so this may be a word of a model though it is several tokens alone.
    #[inline]
    pub fn key_of_unspaced(&self, query: &str) -> Option<String> {
        let is_unspaced = !self.settings.has_first_rules() && general::is_unspaced(query.trim());
        is_unspaced
            .then(|| self.key(&general::normalised(query.trim(), self.settings.split)).into())
    }

    /// The sentences of a paragraph, by its rules and its language.
    pub fn sentences<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        sentences::split(text, Style::of(text, &self.settings))
    }

    /// The tokens of `text`, for when speed does not matter.
    pub fn words(&self, text: &str) -> Vec<String> {
        let mut words = Vec::new();
        self.for_each(text, &mut Tokens::default(), |word| words.push(word.to_owned()));
        words
    }

    /// Calls `visit` with each token of a text of any length.
    pub fn for_each(&self, text: &str, scratch: &mut Tokens, mut visit: impl FnMut(&str)) {
        for piece in self.pieces(text) {
            self.tokenise(piece, scratch);
            scratch.iter().for_each(&mut visit);
        }
    }

    /// Cuts `text` between tokens, into pieces that [`Self::tokenise`] handles in little memory.
    pub fn pieces<'a>(&self, mut text: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let words = self.settings.split == Split::Words;
        let has_first_rules = self.settings.has_first_rules();
        let is_boundary = move |c| match describe(c) {
            about if about.class == Class::Space => about.stable,
            // Other punctuation may be inside a number or an address.
            _ if !has_first_rules => words && matches!(c, '。' | '、' | '，'),
            about => words && about.stable && matches!(about.class, Class::Other | Class::Han),
        };
        std::iter::from_fn(move || {
            let least = text.ceil_char_boundary(PIECE_BYTES);
            let end = text[least..].find(is_boundary).map_or(text.len(), |at| least + at);
            let (piece, rest) = text.split_at(end);
            text = rest;
            (!piece.is_empty()).then_some(piece)
        })
    }

    /// Replaces `out` with the tokens of one of the [`Self::pieces`] of a text.
    pub fn tokenise(&self, piece: &str, out: &mut Tokens) {
        out.clear();
        // Offsets are 32-bit, and normalisation can lengthen text elevenfold. A piece is this long
        // only if it ends in one monstrous token.
        let piece = &piece[..piece.floor_char_boundary(128 << 20)];
        ascii::tokenise(&self.settings, &self.prepared(piece), out);
        out.pad();

        let fits = |&[start, end]: &[u32; 2]| (end - start) as usize <= MAX_TOKEN_BYTES;
        if out.text.len() > MAX_TOKEN_BYTES && !out.spans.iter().all(fits) {
            let before = out.spans.len();
            out.spans.retain(fits);
            out.overlong = (before - out.spans.len()) as u64;
        }
        if !self.dropped.is_empty() {
            let Tokens { text, spans, .. } = out;
            spans.retain(|&[start, end]| {
                !self
                    .dropped
                    .contains(&String::from_utf8_lossy(&text[start as usize..end as usize]))
            });
        }
    }

    /// `text` after the rules that look beyond a run of letters.
    #[inline]
    fn prepared<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::from(text);
        let mut apply = |rule: fn(&str) -> Cow<str>| {
            if let Cow::Owned(changed) = rule(&text) {
                text = changed.into();
            }
        };
        if self.settings.split == Split::Words && !self.settings.has_first_rules() {
            apply(|text| decode_entities(text, None));
            apply(without_addresses);
        }
        if self.settings.is_turkic() && !self.settings.keep_case {
            apply(|text| text.replace("I\u{307}", "İ").replace('I', "ı").into());
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::first_rules;
    use super::*;

    #[test]
    fn the_first_rules_stay() {
        for (text, expected) in [
            ("Café CAFE\u{301} ﬁne Ｆｕｌｌ", "café café fine full"),
            ("John’s 'quoted' dogs' o'clock a''b IT'S", "john quoted dogs o'clock a b it"),
            ("co\u{AD}op\u{200D}erate a\u{200B}b a\0b a\rb a_b", "cooperate a b a b a b a b"),
            ("Привет, МИР! ΟΔΟΣ.ΟΔΟΣ οδος", "привет мир οδος οδος οδος"),
            ("مَرْحَبًا، بالعالم", "مَرْحَبًا بالعالم"),
            ("हिन्दी भाषा। नमस्ते", "हिन्दी भाषा नमस्ते"),
            ("我爱abc北京。한국어", "我 爱 abc 北 京 한국어"),
            ("Acme™ ❤\u{FE0F} \u{301}x 3.14 ٣", "acme x 3 14 ٣"),
        ] {
            assert_eq!(Tokeniser::of_first_rules().words(text).join(" "), expected);
        }
    }

    #[test]
    fn settings_apply() {
        let tokeniser = Tokeniser::new(TokeniserSettings {
            split: Split::Whitespace,
            keep_case: true,
            stop_words: vec!["THE".into()],
            ..Default::default()
        });
        assert_eq!(tokeniser.words("The U.S. e-mail’s\u{A0}北京"), ["U.S.", "e-mail's", "北京"]);
    }

    #[test]
    fn overlong_tokens_are_dropped_and_counted() {
        let mut tokens = Tokens::default();
        Tokeniser::default().tokenise(&format!("{0}a b {0}c", "x".repeat(1199)), &mut tokens);
        assert_eq!((tokens.iter().collect::<Vec<_>>(), tokens.overlong()), (vec!["b"], 2));
    }

    #[test]
    fn pieces_do_not_cut_tokens() {
        let words = Tokeniser::default().words(&"héllo,wörld's。".repeat(20_000));
        assert_eq!(words, ["héllo", "wörld"].repeat(20_000));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn fast_paths_match_full_normalisation(
            text in "([a-zA-Z0-9 ]{0,9}|[\\x00-\\x7f]|['’sSl_.,\"1·]|[ְ-״]|[À-ʼ]|[\u{300}-\u{36f}]|[Α-я]|[ؐ-ٟ]|[ऀ-ॿ]|\
                     [\u{2000}-\u{206f}]|[一-丈]|\\PC){0,60}",
            keep_case: bool,
            words: bool,
            rules in 1..=2u32,
            social: bool,
        ) {
            let split = if words { Split::Words } else { Split::Whitespace };
            let settings = TokeniserSettings { rules, split, keep_case, social, ..Default::default() };
            let mut slow = Tokens::default();
            let tokeniser = Tokeniser::new(settings.clone());
            match rules {
                1 => first_rules::tokenise_unstable(&settings, &text, &mut slow),
                _ => general::tokenise(&settings, &tokeniser.prepared(&text), &mut slow),
            }
            let fast = tokeniser.words(&text);
            prop_assert_eq!(&fast, &slow.iter().collect::<Vec<_>>());
            for word in fast.into_iter().filter(|word| tokeniser.key_of_unspaced(word).is_none()) {
                prop_assert_eq!(tokeniser.words(&word), [word]);
            }
        }
    }
}
