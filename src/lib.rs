//! Word association from large corpora.
//!
//! A model records which words share a paragraph. Build one from any [`Corpus`]:
//!
//! ```
//! use lexassoc::{Corpus, Model, Monitor, Options, Status, TextScorer};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("model");
//! let corpus = Corpus::paragraphs([
//!     "cat dog pet", "cat dog", "cat milk", "dog bone", "car road", "car road fuel", "fuel price",
//!     "pet shop",
//! ]);
//! let mut options = Options::default();
//! options.thresholds.min_count = 1;
//! options.thresholds.min_pair_count = 1;
//! lexassoc::build(corpus, &path, &options, &Monitor::default())?;
//!
//! // Opening maps the files, and is instant at any size. Queries go through the model's tokeniser.
//! let model = Model::open(&path)?;
//! assert!((model.pnpmi("Cat", "DOG")? - 0.4150).abs() < 1e-4);
//!
//! // A score of 0 always comes with its reason.
//! assert_eq!(model.pair("cat", "car")?.status, Status::Unseen);
//! assert_eq!(model.pair("cat", "zebra")?.status, Status::UnknownWord);
//!
//! assert_eq!(model.neighbors("car", 1)?[0].word, "road");
//!
//! // Cohesion sums the PNPMI between the content words of two texts.
//! let cohesion = TextScorer::new(&model).cohesion("The cat and the dog", "a pet with a bone")?;
//! assert!((cohesion.sum - 0.7484).abs() < 1e-4);
//!
//! // For many pairs, a resolver remembers words and overlaps the look-ups.
//! let scores = lexassoc::Resolver::new(&model).pnpmi_many(&[["car", "road"], ["cat", "car"]])?;
//! assert_eq!(scores, [1.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Corpus::paths`] reads files and folders in any supported format, and [`merge`] joins models.
//! The command line is the default feature `cli`; without it, this crate compiles no `clap`.

mod bag;
#[cfg(feature = "cli")]
pub mod cli;
pub mod cloze;
mod cohesion;
pub mod columns;
mod error;
mod evaluate;
pub mod export;
mod frequency;
mod info;
pub mod inputs;
mod ordered;
mod pair;
mod progress;
pub mod report;
pub mod stats;
mod summary;
mod text_answer;
mod tightness;
pub mod topics;
mod word_choices;

pub use bag::Bag;
pub use cohesion::{Cohesion, Contribution, TextScorer};
pub use error::{Error, Result};
pub use evaluate::{Evaluation, RatedPair, evaluate, read_rated_pairs};
pub use frequency::{Frequency, WordStatus};
pub use info::{BuildInfo, Info};
pub use lexassoc_build::{
    self as building, Built, Corpus, MergeOptions, Monitor, Options, Resources, build, merge,
};
pub use lexassoc_model::{
    self as model, Measure, MeasureKind, Model, Neighbor, NeighborQuery, Pair, Resolver, Status,
    Term, WordId,
};
pub use pair::{Counted, Measured, PairAnswer, Scores, Unknown, measures};
pub use progress::TerminalProgress;
pub use summary::summary;
pub use text_answer::{CohesionAnswer, TextStatus, TightnessAnswer};
pub use tightness::Tightness;
pub use word_choices::{StopList, WordChoices};
pub use {lexassoc_corpus as corpus, lexassoc_files as files};
