//! Tables of forms and their lemmas.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use lexassoc_files::table::{Column, Table, Wanted};
use lexassoc_files::{Result, TextFile};
use lexassoc_model::text::{Lemmas, Tokeniser};

const FORM: Column = Column::required(&["form", "word", "token", "wordform"]);
const LEMMA: Column = Column::required(&["lemma", "headword"]);

/// Reads a table with the columns `form` and `lemma`, or with those two and no header. Of several
/// lemmas for a form, the first counts. `tokeniser` has as yet no lemmas and no stems.
pub fn read_lemmas(file: &TextFile, tokeniser: &Tokeniser) -> Result<Lemmas> {
    let mut wanted =
        Wanted::optional_header(|row| FORM.find(row).is_some() && LEMMA.find(row).is_some());
    (wanted.spaces_separate, wanted.has_comments) = (true, true);
    let mut table = Table::open(file, wanted)?;
    let (columns, rows) = (table.find(&FORM).zip(table.find(&LEMMA)), table.all_rows()?);
    let (form_column, lemma_column) = columns.unwrap_or((0, 1));
    let token = |cell| <[String; 1]>::try_from(tokeniser.words(cell)).ok().map(|[token]| token);
    let (mut lemmas, mut all_lemmas) = (BTreeMap::new(), HashSet::new());
    let (mut no_words, mut later_lemmas) = (Vec::new(), Vec::new());
    for row in rows.iter() {
        if columns.is_none() && row.width() != 2 {
            return Err(table.error(row.line, "expected a form and its lemma. If there are more columns, name those two form and lemma in a header"));
        }
        let Some((form, lemma)) = token(row.value(form_column)).zip(token(row.value(lemma_column)))
        else {
            no_words.push(row.line);
            continue;
        };
        all_lemmas.insert(lemma.clone());
        match lemmas.entry(tokeniser.key(&form).into_owned()) {
            Entry::Vacant(entry) => _ = entry.insert(lemma),
            Entry::Occupied(entry) => {
                later_lemmas.extend((*entry.get() != lemma).then_some(row.line))
            }
        }
    }
    if lemmas.is_empty() {
        return Err(file.error(None, "it has no form with a lemma. Is it the right file?"));
    }
    if columns.is_none() && all_lemmas.len() > lemmas.len() + lemmas.len() / 4 {
        let problem = "its first column has fewer words than its second, and so may be the lemmas. Add a header that names the columns form and lemma";
        return Err(file.error(None, problem));
    }
    for (lines, what) in [
        (no_words, "that are not one word and one lemma"),
        (later_lemmas, "that give a form a second lemma"),
    ] {
        if let Some(&first) = lines.first() {
            file.note(format_args!(
                "rows left out {what}: {}, from {} on",
                lines.len(),
                table.place(first)
            ));
        }
    }
    Ok(Lemmas::new(&lemmas))
}
