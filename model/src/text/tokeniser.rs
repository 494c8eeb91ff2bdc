use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::characters::{Class, describe};
use super::{StopWords, Tokens, ascii};

/// Longer tokens are dropped and counted. They are encoded data, not words.
pub const MAX_TOKEN_BYTES: usize = 1024;

/// Tokens cost several times the memory of their text, so long texts are tokenised in pieces.
const PIECE_BYTES: usize = 32 << 10;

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
}

/// The rules of new models.
const LATEST_RULES: u32 = 1;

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
        }
    }
}

impl TokeniserSettings {
    /// A setting whose value only a later release can have written.
    pub(crate) fn unknown_value(&self) -> Option<String> {
        (self.rules > LATEST_RULES).then(|| format!("rules: {}", self.rules))
    }
}

/// Splits text into normalised words.
///
/// ```
/// use lexassoc_model::text::Tokeniser;
///
/// let words = Tokeniser::default().words("The Doctor’s café doesn't e-mail 北京.");
/// assert_eq!(words, ["the", "doctor", "café", "doesn't", "e", "mail", "北", "京"]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Tokeniser {
    settings: TokeniserSettings,
    dropped: StopWords,
}

impl Tokeniser {
    /// A tokeniser with the given settings.
    pub fn new(mut settings: TokeniserSettings) -> Self {
        let dropped = StopWords::new(&settings.stop_words, settings.split);
        settings.stop_words = dropped.to_sorted_vec();
        Self { settings, dropped }
    }

    /// The default tokeniser of the first release. Stored scorers were trained on its tokens, so it
    /// never changes.
    pub fn of_first_rules() -> Self {
        Self::new(TokeniserSettings { rules: first_rules(), ..TokeniserSettings::default() })
    }

    /// Its settings, with the stop words normalised.
    pub fn settings(&self) -> &TokeniserSettings {
        &self.settings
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
        let is_boundary = move |c| match describe(c) {
            about if about.class == Class::Space => about.stable,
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
        out.text.clear();
        out.spans.clear();
        out.overlong = 0;
        // Offsets are 32-bit, and normalisation can lengthen text elevenfold. A piece is this long
        // only if it ends in one monstrous token.
        let piece = &piece[..piece.floor_char_boundary(128 << 20)];
        ascii::tokenise(&self.settings, piece, out);
        out.text.extend_from_slice(&[0; Tokens::PADDING]);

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
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::general;
    use super::*;

    #[test]
    fn scripts_and_oddities() {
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
            assert_eq!(Tokeniser::default().words(text).join(" "), expected);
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
            cases: 3000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn fast_paths_match_full_normalisation(
            text in "([a-zA-Z0-9 ]{0,9}|[\\x00-\\x7f]|['’sS]|[À-ʼ]|[\u{300}-\u{36f}]|[Α-я]|[ؐ-ٟ]|[ऀ-ॿ]|\
                     [\u{2000}-\u{206f}]|[一-丈]|\\PC){0,60}",
            keep_case: bool,
            words: bool,
        ) {
            let split = if words { Split::Words } else { Split::Whitespace };
            let settings = TokeniserSettings { split, keep_case, ..Default::default() };
            let mut slow = Tokens::default();
            general::tokenise_unstable(&settings, &text, &mut slow);
            let tokeniser = Tokeniser::new(settings);
            let fast = tokeniser.words(&text);
            prop_assert_eq!(&fast, &slow.iter().collect::<Vec<_>>());
            for word in fast {
                prop_assert_eq!(tokeniser.words(&word), [word]);
            }
        }
    }
}
