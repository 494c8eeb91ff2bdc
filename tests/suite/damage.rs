//! A damaged model is noticed, and never makes a query panic.

use std::path::Path;

use lexassoc::export::{Matrix, MatrixKind};
use lexassoc::{MeasureKind, Model, NeighborQuery, TextScorer};

use crate::support::{ALL, Sandbox, with};

/// Asks a model everything. Errors are fine; returns how many queries gave one.
pub fn ask_everything(path: &Path, words: &[&str]) -> usize {
    let Ok(model) = Model::open(path) else { return 1 };
    let mut results = Vec::new();
    for (a, b) in words.iter().zip(words.iter().rev()) {
        results.extend([
            model.pair(a, b).is_ok(),
            model.suggest(a).is_ok(),
            model.neighbors(a, 3).is_ok(),
            model.neighbors(a, 99).is_ok(),
        ]);
        for (kind, smoothing) in [(MeasureKind::G2, 1.0), (MeasureKind::Ppmi, 0.75)] {
            let query = model
                .measure(kind, smoothing, 1.0)
                .map(|measure| with(NeighborQuery::default(), |query| query.measure = measure));
            results.push(query.and_then(|query| model.neighbors_of(&[a, b], &query)).is_ok());
        }
    }
    let (mut scorer, text) = (TextScorer::new(&model), words.join(" "));
    results.extend([scorer.explain(&text, &text, 3).is_ok(), scorer.tightness(&text).is_ok()]);
    results.extend(
        MatrixKind::ALL.iter().map(|&kind| {
            Matrix::new(&model, kind, false).and_then(|matrix| matrix.to_csr()).is_ok()
        }),
    );
    if model.has_index() {
        results.extend(ask_the_text(&model, words));
    }
    results.into_iter().filter(|&ok| !ok).count()
}

fn ask_the_text(model: &Model, words: &[&str]) -> [bool; 8] {
    let (text, item) = (model.whole(), format!("{} {}|{}*", words[0], words[1], words[2]));
    let lines = with(lexassoc::ConcordanceQuery::default(), |query| {
        query.order = lexassoc::LineOrder::Left
    });
    let behind =
        with(lexassoc::ConcordanceQuery::default(), |query| query.with = Some(words[1].into()));
    let part = || model.subcorpus(&["file=g.txt".parse().unwrap()]);
    [
        lexassoc::collocates(&text, &item, &Default::default()).is_ok(),
        lexassoc::concordance(&text, &item, &lines).is_ok(),
        lexassoc::concordance(&text, words[0], &behind).is_ok(),
        lexassoc::trend(&text, &words[..2], "file", None).is_ok(),
        lexassoc::trend(&text, &words[..1], "file", None).is_ok(),
        part().is_ok_and(|part| lexassoc::compare(&part, &text, &Default::default()).is_ok()),
        part().is_ok_and(|part| part.neighbors_of(&[&item], &Default::default()).is_ok()),
        model.vectors("").and_then(|vectors| vectors.similar(&words[..1], &words[1..2], 3)).is_ok(),
    ]
}

/// The model of G in `g`, with every part.
fn with_every_part() -> Sandbox {
    let sandbox = Sandbox::with_g();
    sandbox.ok(&format!("build g.txt -o g --force --index {ALL}"));
    sandbox.ok("vectors g --dimensions 3");
    sandbox
}

#[test]
fn every_truncation_is_refused_on_opening() {
    let sandbox = with_every_part();
    for (name, bytes) in sandbox.files("g") {
        for length in 0..bytes.len() {
            sandbox.write(&format!("g/{name}"), &bytes[..length]);
            assert!(Model::open(sandbox.path("g")).is_err(), "{name} at {length}");
        }
        sandbox.fails("info g", &[&name, "damaged"]);
        sandbox.write(&format!("g/{name}"), bytes);
    }
}

#[test]
fn every_flipped_byte_is_caught_by_verify_and_survived_by_queries() {
    let (sandbox, words) = (with_every_part(), ["cat", "dog", "road", "pet"]);
    assert_eq!(ask_everything(&sandbox.path("g"), &words), 0);
    for (name, bytes) in sandbox.files("g") {
        for (at, bits) in (0..bytes.len()).flat_map(|at| [(at, 0x01), (at, 0xFF)]) {
            let mut flipped = bytes.clone();
            flipped[at] ^= bits;
            sandbox.write(&format!("g/{name}"), flipped);
            assert!(Model::verify(sandbox.path("g")).is_err(), "{name} at {at}");
            ask_everything(&sandbox.path("g"), &words);
        }
        sandbox.fails("verify g", &[&name, "damaged"]);
        if !name.starts_with("vectors") {
            sandbox.fails("merge g -o merged", &["damaged"]);
        }
        sandbox.write(&format!("g/{name}"), bytes);
    }
}
