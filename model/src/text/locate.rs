//! Where each token stands in the text as it was written.
//!
//! The tokeniser keeps no such places: it rewrites its text, and a build has no use for them. So they
//! are found again here, for the few lines that someone reads.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

use super::characters::{Class, Trait, describe};
use super::tokeniser::Tokeniser;
use super::tokens::Tokens;

impl Tokeniser {
    /// The bytes of `text` that each of its tokens was made from.
    ///
    /// ```
    /// let text = "“L’Été”, said İpek’s ﬁrst e-mail.";
    /// let places = lexassoc_model::text::Tokeniser::default().locate(text);
    /// let written: Vec<_> = places.into_iter().map(|place| &text[place]).collect();
    /// assert_eq!(written, ["L", "Été", "said", "İpek", "ﬁrst", "e", "mail"]);
    /// ```
    pub fn locate(&self, text: &str) -> Vec<Range<usize>> {
        let (mut places, mut tokens, mut start) = (Vec::new(), Tokens::default(), 0);
        // No token has white space in it, so each stretch without any is searched alone.
        for spaced in text.split_inclusive(char::is_whitespace) {
            let run = spaced.trim_end();
            let mut search = Search { run, letters: Vec::new(), next: 0 };
            self.for_each(run, &mut tokens, |token| {
                let place = search.find(token);
                places.push(start + place.start..start + place.end);
            });
            start += spaced.len();
        }
        places
    }
}

/// Calls `visit` with what is left of a character under any of the tokeniser's rules.
fn plain_letters(written: char, mut visit: impl FnMut(char)) {
    let about = describe(written);
    if about.class == Class::Apostrophe || matches!(written, '׳' | '´') {
        return visit('\'');
    }
    if about.class == Class::Ignored || about.special == Trait::Optional {
        return;
    }
    decompose_compatible(written, |part| {
        let kept = part.to_lowercase().filter(|&c| describe(c).class != Class::Mark);
        kept.for_each(|c| {
            visit(match c {
                'ı' => 'i',
                'ς' => 'σ',
                '״' => '"',
                other => other,
            })
        });
    });
}

struct Search<'a> {
    run: &'a str,
    /// The run's plain letters, each with the place of its character.
    letters: Vec<(char, usize)>,
    /// The first of them that no token has taken.
    next: usize,
}

impl Search<'_> {
    /// A token that cannot be found, such as one with an entity in it, gets the rest of the run.
    fn find(&mut self, token: &str) -> Range<usize> {
        if self.run.eq_ignore_ascii_case(token) {
            return 0..self.run.len();
        }
        if self.letters.is_empty() {
            for (at, written) in self.run.char_indices() {
                plain_letters(written, |letter| self.letters.push((letter, at)));
            }
        }
        let mut wanted = Vec::new();
        token.chars().for_each(|c| plain_letters(c, |letter| wanted.push(letter)));
        let place = |letter: usize| self.letters.get(letter).map_or(self.run.len(), |&(_, at)| at);
        let is_here =
            |window: &[(char, usize)]| window.iter().map(|(letter, _)| letter).eq(&wanted);
        let Some(skipped) =
            self.letters[self.next..].windows(wanted.len().max(1)).position(is_here)
        else {
            return place(self.next)..self.run.len();
        };
        let first = self.next + skipped;
        self.next = first + wanted.len();
        place(first)..place(self.next)
    }
}
