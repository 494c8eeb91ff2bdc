//! What the tests of `lexassoc` share.

use std::fs;
use std::path::{Path, PathBuf};

pub use crate::sandbox::*;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lexassoc");
pub const G: &str =
    "cat dog pet\ncat dog\ncat milk\ndog bone\ncar road\ncar road fuel\nfuel price\npet shop\n";
/// The thresholds that keep everything.
pub const ALL: &str = "--min-count 1 --min-pair-count 1";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Sandbox {
    /// With the corpus G in `g.txt`, and its model in `g`.
    pub fn with_g() -> Self {
        let sandbox = Self::new();
        sandbox.write("g.txt", G);
        sandbox.ok(&format!("build g.txt -o g {ALL}"));
        sandbox
    }

    pub fn copy(&self, from: &str, name: &str) {
        self.write(name, fs::read(repository(from)).unwrap());
    }

    /// The files of the model that `build` makes from these arguments, keeping everything.
    #[track_caller]
    pub fn built(&self, arguments: &str) -> Files {
        self.ok(&format!("build {arguments} -o built --force {ALL}"));
        self.files("built")
    }

    /// What a build would count in a file.
    #[track_caller]
    pub fn paragraphs(&self, arguments: &str) -> Vec<String> {
        serde_json::from_value(
            self.json(&format!("preview -n 100000 {arguments}"))["paragraphs"].take(),
        )
        .unwrap()
    }
}

/// Paragraphs of words whose frequencies fall roughly as in real text.
pub fn random_paragraphs(seed: u64, paragraphs: usize, words: u32, longest: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let paragraph = |_| {
        let length = random.usize(1..=longest);
        (0..length)
            .map(|_| format!("w{}", f64::from(words).powf(random.f64()) as u32))
            .collect::<Vec<_>>()
            .join(" ")
    };
    (0..paragraphs).map(paragraph).collect()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// `value` after a change. The library's options can grow, so they have no literals.
pub fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

/// The rows of CSV as RFC 4180 has it, by a reader that is not ours.
pub fn csv_rows(text: &str) -> Vec<Vec<String>> {
    assert!(text.ends_with("\r\n"));
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}
