//! Times the Rust API. Pairs of words and of texts are scored on one core.
//!
//!     cargo bench --bench lookup -- MODEL PAIRS.tsv TEXTS.tsv WORD
//!
//! The model has an index with the field `date`, and vectors.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use lexassoc::{Model, Resolver, TextScorer, WordId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Prints the best of three runs: the time for one item, or the rate for many.
fn time<T, E: Error + 'static>(
    name: &str,
    items: usize,
    mut work: impl FnMut() -> std::result::Result<T, E>,
) -> Result<()> {
    let mut best = f64::MAX;
    for _ in 0..3 {
        let start = Instant::now();
        black_box(work()?);
        best = best.min(start.elapsed().as_secs_f64());
    }
    match items {
        1 => println!("| `{name}` | {:.2} ms |", best * 1e3),
        _ => println!("| `{name}` | {:.0} a second |", items as f64 / best),
    }
    Ok(())
}

fn pairs(table: &str) -> Vec<[&str; 2]> {
    table.lines().filter_map(|line| line.split_once('\t')).map(Into::into).collect()
}

fn main() -> Result<()> {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [model, words, texts, word] = &arguments[..] else {
        return Err(
            "expected a model, a file of pairs of words, one of pairs of texts, and a word".into(),
        );
    };
    let model = Model::open(model)?;
    let (words, texts) = (std::fs::read_to_string(words)?, std::fs::read_to_string(texts)?);
    let (words, texts) = (pairs(&words), pairs(&texts));
    let terms = Resolver::new(&model).terms(words.as_flattened())?;
    let ids: Vec<_> = terms.iter().map(|term| term.known().unwrap_or(WordId::UNKNOWN)).collect();

    time("pnpmi_of_id_pairs", words.len(), || {
        let mut scores = Vec::new();
        model.pnpmi_of_id_pairs(ids.as_chunks().0, &mut scores).map(|()| scores)
    })?;
    time("Resolver::pnpmi_many", words.len(), || Resolver::new(&model).pnpmi_many(&words))?;
    time("TextScorer::cohesion", texts.len(), || {
        let mut scorer = TextScorer::new(&model);
        texts
            .iter()
            .try_for_each(|[a, b]| scorer.cohesion(a, b).map(|found| drop(black_box(found))))
    })?;
    let (text, vectors) = (model.whole(), model.vectors("the benchmark")?);
    time("neighbors", 1, || model.neighbors(word, 10))?;
    time("similar", 1, || vectors.similar(&[word], &[] as &[&str], 10))?;
    time("collocates", 1, || lexassoc::collocates(&text, word, &Default::default()))?;
    time("concordance", 1, || lexassoc::concordance(&text, word, &Default::default()))?;
    time("trend", 1, || lexassoc::trend(&text, &[word], "date", None))
}
