//! What is known of each language.

use std::fmt;
use std::str::FromStr;

use rust_stemmers::Algorithm;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A language, by its two-letter code in ISO 639-1.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Language([u8; 2]);

const STEMMERS: [(&str, Algorithm); 18] = [
    ("ar", Algorithm::Arabic),
    ("da", Algorithm::Danish),
    ("de", Algorithm::German),
    ("el", Algorithm::Greek),
    ("en", Algorithm::English),
    ("es", Algorithm::Spanish),
    ("fi", Algorithm::Finnish),
    ("fr", Algorithm::French),
    ("hu", Algorithm::Hungarian),
    ("it", Algorithm::Italian),
    ("nl", Algorithm::Dutch),
    ("no", Algorithm::Norwegian),
    ("pt", Algorithm::Portuguese),
    ("ro", Algorithm::Romanian),
    ("ru", Algorithm::Russian),
    ("sv", Algorithm::Swedish),
    ("ta", Algorithm::Tamil),
    ("tr", Algorithm::Turkish),
];

impl Language {
    /// The default.
    pub const ENGLISH: Self = Self(*b"en");

    /// Its code.
    pub fn code(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }

    /// Those that have a built-in stop list.
    pub fn with_stop_lists() -> impl Iterator<Item = Self> {
        stop_words::available_languages().iter().filter_map(|code| code.parse().ok())
    }

    /// NLTK's stop list for it, which may be empty.
    pub fn stop_list(self) -> &'static [&'static str] {
        stop_words::lookup(self.code()).unwrap_or_default()
    }

    /// Those that have a stemmer.
    pub fn with_stemmers() -> impl Iterator<Item = Self> {
        STEMMERS.iter().filter_map(|(code, _)| code.parse().ok())
    }

    pub(super) fn stemmer(self) -> Option<Algorithm> {
        STEMMERS.iter().find(|(code, _)| *code == self.code()).map(|&(_, algorithm)| algorithm)
    }

    /// Whether the small form of `I` is `ı`, and an apostrophe parts a name from its endings.
    pub(super) fn is_turkic(self) -> bool {
        matches!(&self.0, b"tr" | b"az")
    }

    /// Whether it writes "3rd" as "3.".
    pub(super) fn has_dotted_ordinals(self) -> bool {
        ["de", "da", "no", "fi", "et", "lv", "is", "cs", "sk", "sl", "hr", "sr", "pl", "hu", "tr"]
            .contains(&self.code())
    }

    /// Its abbreviations that often stand before a capital or a number, with spaces between.
    pub(super) fn abbreviations(self) -> &'static str {
        match self.code() {
            "de" => {
                "Hr Fr Dr Prof St Nr Abs Abb Art Bd Kap Mio Mrd Tsd Str Jh ca bzw vgl evtl ggf inkl sog geb gest Jan Febr Aug Sept Okt Nov Dez"
            }
            "fr" => {
                "MM Mme Mmes Mlle Mgr Dr Pr St Ste av bd env cf vol chap fig pp janv févr oct nov déc"
            }
            "es" => "Sr Sra Srta Sres Dr Dra Dña Ud Uds Prof Lic Av Avda núm pág art aprox EE UU",
            "it" => "Sig Sigg Dott Prof Avv Ing On Mons art pag cap vol cfr ca",
            "pt" => "Sr Sra Srs Dr Dra Prof Av Exmo Exma pág art cap aprox",
            "ca" => "Sr Sra Dr Dra Prof Av núm pàg art aprox",
            "nl" => "dhr mevr mw dr mr ir prof drs St nr blz ca bijv mln mld",
            "sv" | "da" | "no" => "dr prof hr nr kl ca jf St mio",
            "pl" => "dr prof mgr inż ul św nr ok np tzw im tys godz",
            "ru" => "гг ул им проф акад тыс млн млрд руб стр рис см св",
            "tr" => "Dr Prof Doç Av Sn No Cad Sok Mah Org Alb bkz",
            _ => "",
        }
    }
}

impl FromStr for Language {
    type Err = String;

    /// A region, as in `pt-BR`, makes no difference here.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(['-', '_']).next().unwrap_or("").to_ascii_lowercase().as_bytes() {
            b"nb" | b"nn" => Ok(Self(*b"no")),
            &[first @ b'a'..=b'z', second @ b'a'..=b'z'] => Ok(Self([first, second])),
            _ => Err("expected a language's two-letter code, such as en, de or zh".into()),
        }
    }
}

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        code.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().into()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}
