//! What the tokeniser needs to know of each character, cached in a table.

use std::sync::OnceLock;

use caseless::Caseless;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfkc_quick};
use unicode_properties::{
    GeneralCategory, GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory,
};
use unicode_script::{Script, UnicodeScript};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// A letter or a digit.
    Word,
    Mark,
    Apostrophe,
    Han,
    /// Punctuation and symbols.
    Other,
    /// White space and control characters.
    Space,
    /// Invisible characters that neither split a word nor belong to it.
    Ignored,
}

/// What sets a character apart from the rest of its class, from the second rules on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trait {
    None,
    /// Of a script that has no spaces between its words.
    Unspaced,
    /// A vowel mark of Arabic or Hebrew, or the stroke that stretches a word.
    Optional,
    Emoji,
    /// It parts words whatever it is normalised to, as the punctuation of Chinese does.
    Parting,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Character {
    pub class: Class,
    /// Folding does nothing but map it to `lower`, as long as marks are in canonical order.
    pub stable: bool,
    pub combining_class: u8,
    pub lower: char,
    pub special: Trait,
    /// Whether case folding makes something else of its small form.
    pub folds: bool,
}

const PAGE: usize = 256;
const PAGES: usize = char::MAX as usize / PAGE + 1;

/// Pages are filled on first use, so a query pays only for the scripts that it holds.
#[inline]
pub(super) fn describe(c: char) -> Character {
    static TABLE: [OnceLock<Box<[Character; PAGE]>>; PAGES] = [const { OnceLock::new() }; PAGES];
    let (page, index) = (c as usize / PAGE, c as usize % PAGE);
    TABLE[page].get_or_init(|| {
        Box::new(std::array::from_fn(|i| {
            look_up(char::from_u32((page * PAGE + i) as u32).unwrap_or(' '))
        }))
    })[index]
}

/// By code point, the small form of each stable letter for which both forms take two bytes of
/// UTF-8. Other characters have zeros.
#[inline]
pub(super) fn two_byte_letters() -> &'static [[u8; 2]; 0x800] {
    static TABLE: OnceLock<[[u8; 2]; 0x800]> = OnceLock::new();
    TABLE.get_or_init(|| {
        std::array::from_fn(|code| {
            let (about, mut bytes) = (look_up(char::from_u32(code as u32).unwrap_or(' ')), [0; 2]);
            // The stretching stroke is a letter, but not in every model.
            if about.class == Class::Word
                && about.special == Trait::None
                && about.stable
                && about.lower.len_utf8() == 2
            {
                about.lower.encode_utf8(&mut bytes);
            }
            bytes
        })
    })
}

fn look_up(c: char) -> Character {
    let class = classify(c);
    let lower = c.to_lowercase().next().unwrap_or(c);
    let normalised = is_nfkc_quick([c, lower].into_iter()) == IsNormalized::Yes;
    // A capital sigma's small form depends on its place in the word.
    let one_to_one = c.to_lowercase().len() == 1 && c != 'Σ';
    Character {
        class,
        stable: normalised && one_to_one && class != Class::Ignored,
        combining_class: canonical_combining_class(c),
        lower,
        special: special(c, class),
        folds: !c.is_ascii() && !std::iter::once(lower).default_case_fold().eq([lower]),
    }
}

fn special(c: char, class: Class) -> Trait {
    use Script::{Han, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai};
    match (c, class) {
        // Not hamza or madda, which make another letter.
        ('\u{640}' | '\u{64B}'..='\u{652}' | '\u{656}'..='\u{65F}' | '\u{670}', _) => {
            Trait::Optional
        }
        ('\u{591}'..='\u{5C7}' | '\u{610}'..='\u{61A}' | '\u{6D6}'..='\u{6ED}', Class::Mark) => {
            Trait::Optional
        }
        ('，' | '！' | '？' | '：' | '；' | '（' | '）' | '…' | '\u{3000}', _) => {
            Trait::Parting
        }
        // Normalised, 5½ would have the number 51.
        ('¼'..='¾' | '⅐'..='⅞', _) => Trait::Parting,
        ('ー' | '〆', _) => Trait::Unspaced,
        (_, Class::Word | Class::Han | Class::Mark)
            if matches!(c.script(), Han | Hiragana | Katakana | Thai | Lao | Khmer | Myanmar)
                && c.general_category() != GeneralCategory::DecimalNumber =>
        {
            Trait::Unspaced
        }
        // Not the skin tones, nor signs such as © and ™.
        ('\u{1F3FB}'..='\u{1F3FF}', _) => Trait::None,
        ('\u{2300}'.., Class::Other) if c.is_emoji_char() => Trait::Emoji,
        _ => Trait::None,
    }
}

fn classify(c: char) -> Class {
    use GeneralCategory::{DecimalNumber, Format, LetterNumber};
    let category = c.general_category();
    let group = c.general_category_group();
    match c {
        '\'' | '‘' | '’' | 'ʼ' => Class::Apostrophe,
        '\u{200B}' => Class::Space,
        _ if c.is_whitespace() || c.is_control() => Class::Space,
        // The grapheme joiner and the variation selectors are marks that change no letter.
        '\u{34F}' | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' => Class::Ignored,
        _ if category == Format => Class::Ignored,
        _ if group == GeneralCategoryGroup::Mark => Class::Mark,
        _ if group == GeneralCategoryGroup::Letter || category == LetterNumber => {
            if c.script() == Script::Han { Class::Han } else { Class::Word }
        }
        _ if category == DecimalNumber => Class::Word,
        _ => Class::Other,
    }
}
