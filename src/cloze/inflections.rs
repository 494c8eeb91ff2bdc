//! The other forms of an English word. Stems would be simpler, but they join "number" to "numb", and
//! cost the Story Cloze systems over half a point.

use english::{Degree, English, Form, Number, Person, Tense};

pub(super) fn inflections(word: &str, is_adjective: bool) -> impl Iterator<Item = String> {
    let verb = |tense, form| English::verb(word, &Person::Third, &Number::Singular, &tense, &form);
    let forms = [
        // This is a noun's plural too. The table of irregular nouns would slow every command's start.
        verb(Tense::Present, Form::Finite),
        verb(Tense::Past, Form::Finite),
        verb(Tense::Present, Form::Participle),
        verb(Tense::Past, Form::Participle),
    ];
    let degrees = is_adjective.then(|| {
        [Degree::Comparative, Degree::Superlative].map(|degree| English::adj(word, &degree))
    });
    forms.into_iter().chain(degrees.into_iter().flatten()).filter(|form| !form.contains(' '))
}

/// What `word` could be a regular inflection of. A guess that is no word matches no token.
pub(super) fn bases(word: &str) -> impl Iterator<Item = String> {
    const ENDINGS: [(&str, &str); 8] = [
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", ""),
        ("ed", "e"),
        ("ied", "y"),
        ("ing", ""),
        ("ing", "e"),
    ];
    let stems = ENDINGS
        .into_iter()
        .filter_map(|(ending, instead)| Some(format!("{}{instead}", word.strip_suffix(ending)?)));
    let undoubled = stems.flat_map(|stem| [stem[..stem.len().saturating_sub(1)].to_owned(), stem]);
    // Shorter stems are mostly accidents, like "new" for "news".
    undoubled
        .filter(move |base| base.len() > 3 && inflections(base, false).any(|form| form == word))
}
