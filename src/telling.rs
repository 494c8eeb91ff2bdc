//! Words to start from, for someone who does not know a corpus.

use lexassoc_model::{Model, WordId};

use crate::Result;

/// Up to five common content words that show what a corpus is about, none a neighbour of another.
/// A word that names a subject is repeated within its paragraph, and so those that are go first.
pub fn telling_words(model: &Model) -> Result<Vec<String>> {
    const CANDIDATES: usize = 600;
    const WANTED: usize = 5;
    const CLOSE: f64 = 0.15;
    let mut ranked = Vec::new();
    for id in model.known_ids().take(CANDIDATES) {
        let (word, paragraphs) = (model.word(id)?, model.word_count(id)? as f64);
        let is_short = word.is_ascii() && word.len() < 3;
        if word.chars().all(char::is_alphabetic) && !is_short && !model.stop_words().contains(word)
        {
            let (tokens, all) =
                (model.token_count(id)?.unwrap_or(0) as f64, model.totals().paragraphs as f64);
            // Scattered at random, its tokens would reach so many paragraphs. The five added to its own
            // keep a word with one burst from the top.
            let scattered = -all * (-tokens / all).exp_m1();
            ranked.push((scattered / (paragraphs + 5.0), id));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut chosen: Vec<WordId> = Vec::new();
    for (_, id) in ranked {
        let links: Vec<_> =
            chosen.iter().map(|&other| model.pnpmi_of_ids(id, other)).collect::<Result<_, _>>()?;
        if chosen.len() < WANTED && links.iter().all(|&pnpmi| pnpmi < CLOSE) {
            chosen.push(id);
        }
    }
    chosen.into_iter().map(|id| Ok(model.word(id)?.into())).collect()
}
