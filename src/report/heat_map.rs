//! The pairs of words behind a cohesion score.

use htmlize::escape_text as escape;

use crate::{Result, TextScorer};

/// A longer text shows the words that contribute most.
const MAX_WORDS: usize = 30;
const MAX_QUOTED: usize = 600;

pub(super) fn draw(scorer: &mut TextScorer, [a, b]: &[String; 2]) -> Result<String> {
    let model = scorer.model();
    let (cohesion, strongest) = (scorer.cohesion(a, b)?, scorer.explain(a, b, MAX_WORDS)?);
    let across = shown_words(scorer, a, strongest.iter().map(|pair| &pair.a))?;
    let down = shown_words(scorer, b, strongest.iter().map(|pair| &pair.b))?;

    let mut html = String::new();
    for text in [a, b] {
        let end = text.floor_char_boundary(MAX_QUOTED);
        html += &format!(
            "<blockquote>{}{}</blockquote>",
            escape(&text[..end]),
            if end < text.len() { "…" } else { "" }
        );
    }
    let mean = cohesion.mean.map(|mean| format!(", mean {mean:.4}")).unwrap_or_default();
    html += &format!(
        "<p>Sum <b>{:.4}</b> over {} pairs{mean}.</p><table><thead><tr><td></td>",
        cohesion.sum, cohesion.pairs
    );
    let heading = |word: &String| {
        let marks = if cohesion.unknown.contains(word) {
            r#" class="unknown" title="not in the model""#
        } else {
            ""
        };
        format!("<th{marks}>{}</th>", escape(word))
    };
    html.extend(across.iter().map(heading));
    html += "</tr></thead>";
    for row in &down {
        html += &format!("<tr>{}", heading(row));
        for column in &across {
            let pnpmi = model.pnpmi(row, column)?;
            let label = if pnpmi > 0.0 { format!("{pnpmi:.2}") } else { String::new() };
            let shade = 0.04 + (1.6 * pnpmi).min(0.96);
            let class = if shade > 0.7 { r#" class="strong""# } else { "" };
            html += &format!(
                r#"<td{class} style="background:rgb(33 102 172/{shade:.2})">{label}</td>"#
            );
        }
        html += "</tr>";
    }
    Ok(html + "</table>")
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
