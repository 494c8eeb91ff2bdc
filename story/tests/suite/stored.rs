//! A scorer of each format version opens, and gives the scores that it gave. The folder is written
//! here, with weights from a formula. Never change one: add a test for a new version.

use serde_json::json;

use crate::support::*;
use crate::tiny::{Shapes, write_part};

fn linear(name: &str, from: usize, to: usize) -> Shapes {
    vec![(format!("{name}.weight"), vec![to, from]), (format!("{name}.bias"), vec![to])]
}

#[test]
fn version_1() {
    let sandbox = Sandbox::new();
    let mut heads = [linear("head.encoder", 48, 64), linear("head.joined", 5 * 64, 1)].concat();
    for (part, width) in [("emotions", 32), ("commonsense", 100), ("cohesion", 6), ("sentiment", 7)]
    {
        heads.extend(linear(&format!("head.{part}"), width, 64));
        heads.extend(["mean", "spread"].map(|name| (format!("{part}.{name}"), vec![width])));
    }
    let folder = sandbox.path("v1");
    write_part("roberta", &folder, "", heads);
    write_part("bert", &folder, "emotions.", linear("emotions", 48, 8));
    write_part("gpt2", &folder, "commonsense.", vec![]);
    write_part("bert", &folder, "embedder.", vec![]);
    let settings = json!({
        "parts": ["encoder", "emotions", "commonsense", "cohesion", "sentiment"],
        "model": [concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored/v1/model"), "a0393485"],
        "lexicon": {"glad": 0.5, "lost": -0.3, "sad": -0.5},
    });
    sandbox.write("v1/scorer.json", settings.to_string());
    let checksum = |(name, bytes): (String, Vec<u8>)| (name, crc32fast::hash(&bytes).into());
    let files: serde_json::Map<_, _> = sandbox.files("v1").into_iter().map(checksum).collect();
    let manifest = json!({"format": "lexassoc-story", "format_version": 1, "written_by": "train", "files": files});
    sandbox.write("v1/story.json", manifest.to_string());

    sandbox.write(
        "stories.txt",
        "Ann lost the kite. It fell. She was not glad.\n\
         The nurse called a doctor. Bo ate cake at the hospital. The patient was sad.\n",
    );
    let scores = sandbox.checked("score v1 stories.txt");
    let found = [0, 1].map(|story| scores[story]["probability"].as_f64().unwrap());
    let log_odds = found.map(|p| (p / (1.0 - p)).ln());
    let is_near = |story: usize, expected: f64| (log_odds[story] - expected).abs() < 1e-3;
    assert!(is_near(0, 1.41163) && is_near(1, 1.51115), "{log_odds:?}");
}

/// What is new in it is that a scorer remembers its training stories.
#[test]
fn version_2() {
    let sandbox = Sandbox::new();
    let heads = [linear("head.encoder", 48, 64), linear("head.joined", 64, 1)].concat();
    write_part("roberta", &sandbox.path("v2"), "", heads);
    sandbox.write("v2/scorer.json", r#"{"parts": ["encoder"], "model": null, "lexicon": null}"#);
    sandbox.write("v2/seen.json", "[11472715560021798842]");
    let checksum = |(name, bytes): (String, Vec<u8>)| (name, crc32fast::hash(&bytes).into());
    let files: serde_json::Map<_, _> = sandbox.files("v2").into_iter().map(checksum).collect();
    let manifest = json!({"format": "lexassoc-story", "format_version": 2, "written_by": "train", "files": files});
    sandbox.write("v2/story.json", manifest.to_string());

    sandbox.write(
        "stories.csv",
        "story,coherent\nAnn lost the kite. It fell. She was sad.,1\nBo ate cake. She was glad.,0\n",
    );
    let evaluation = &sandbox.checked("evaluate v2 stories.csv")[0];
    assert_eq!([&evaluation["stories"], &evaluation["trained_on"]], [1, 1]);
    assert_near(&sandbox.checked("score v2 stories.csv")[0]["log_odds"], -1.05482, 1e-3);
}
