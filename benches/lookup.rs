//! Times the Rust API on pairs of words drawn from running text, on one core.
//!
//!     cargo bench --bench lookup -- MODEL PAIRS.tsv

use std::hint::black_box;
use std::time::Instant;

use lexassoc::{Model, Resolver, WordId};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [model, pairs] = &arguments[..] else {
        return Err("expected a model and a file of pairs".into());
    };
    let (model, text) = (Model::open(model)?, std::fs::read_to_string(pairs)?);
    let words: Vec<[&str; 2]> =
        text.lines().filter_map(|line| line.split_once('\t')).map(Into::into).collect();
    let terms = Resolver::new(&model).terms(words.as_flattened())?;
    let ids: Vec<_> = terms.iter().map(|term| term.known().unwrap_or(WordId::UNKNOWN)).collect();

    let time = |name: &str, work: &mut dyn FnMut() -> lexassoc::model::Result<Vec<f64>>| {
        let mut best = f64::MAX;
        for _ in 0..3 {
            let start = Instant::now();
            black_box(work()?);
            best = best.min(start.elapsed().as_secs_f64());
        }
        println!("| Rust, {name} | {:.1}M pairs/s on one core |", words.len() as f64 / best / 1e6);
        Ok(())
    };
    time("`pnpmi_of_id_pairs`", &mut || {
        let mut scores = Vec::new();
        model.pnpmi_of_id_pairs(ids.as_chunks().0, &mut scores).map(|()| scores)
    })?;
    time("`Resolver::pnpmi_many`, from strings", &mut || Resolver::new(&model).pnpmi_many(&words))
}
