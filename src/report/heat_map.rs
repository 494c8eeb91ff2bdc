//! The pairs of words behind a cohesion score.

use maud::{Markup, html};

use crate::{Result, TextScorer};

/// A longer text shows the words that contribute most.
const MAX_WORDS: usize = 30;
const MAX_QUOTED: usize = 600;

pub(crate) fn heat_map(scorer: &mut TextScorer, [a, b]: [&str; 2]) -> Result<Markup> {
    let (cohesion, strongest) = (scorer.cohesion(a, b)?, scorer.explain(a, b, MAX_WORDS)?);
    let across = shown_words(scorer, a, strongest.iter().map(|pair| &pair.a))?;
    let down = shown_words(scorer, b, strongest.iter().map(|pair| &pair.b))?;
    let heading = |word: &String| {
        let is_unknown = cohesion.unknown.contains(word);
        html! { th.unknown[is_unknown] title=[is_unknown.then_some("not in the model")] { bdi { (word) } } }
    };
    Ok(html! {
        @for text in [a, b] {
            @let end = text.floor_char_boundary(MAX_QUOTED);
            blockquote dir="auto" { (&text[..end]) @if end < text.len() { "…" } }
        }
        p {
            "Sum " b { (format!("{:.4}", cohesion.sum)) } " over " (cohesion.pairs) " pairs"
            @if let Some(mean) = cohesion.mean { (format!(", mean {mean:.4}")) } "."
        }
        table.heat {
            thead { tr { td {} @for word in &across { (heading(word)) } } }
            @for row in &down {
                tr {
                    (heading(row))
                    @for column in &across {
                        @let score = scorer.cohesion(row, column)?.sum;
                        @let shade = 0.04 + (1.6 * score).clamp(0.0, 0.96);
                        td.strong[shade > 0.7] style=(format!("background:rgb(33 102 172/{shade:.2})")) {
                            @if score != 0.0 { (format!("{score:.2}")) }
                        }
                    }
                }
            }
        }
    })
}

/// A text's distinct content words in order: the `favoured` ones, and others while there is room.
fn shown_words<'a>(
    scorer: &mut TextScorer,
    text: &str,
    favoured: impl Iterator<Item = &'a String>,
) -> Result<Vec<String>> {
    let favoured: hashbrown::HashSet<_> = favoured.collect();
    let (mut shown, mut room) = (Vec::new(), MAX_WORDS - favoured.len());
    let model = scorer.model();
    for token in model.tokeniser().words(text) {
        let is_content = scorer.bag(&token)?.tokens > 0;
        let word =
            model.term(&token)?.known().map_or(Ok(token), |id| model.word(id).map(String::from))?;
        let is_favoured = favoured.contains(&word);
        if (is_favoured || room > 0) && !shown.contains(&word) && is_content {
            room -= usize::from(!is_favoured);
            shown.push(word);
        }
    }
    Ok(shown)
}
