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
//! A model that was built with an index has its text, and so phrases, [`collocates`], a
//! [`concordance`], a [`trend`], and parts to [`compare`]:
//!
//! ```
//! use lexassoc::{CollocateQuery, ConcordanceQuery, Corpus, Model, Monitor, Options};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("model");
//! let corpus = Corpus::paragraphs(["Strong tea, please.", "Very strong tea!", "A strong wind."]);
//! let mut options = Options::default();
//! options.thresholds.min_count = 1;
//! options.index = true;
//! lexassoc::build(corpus, &path, &options, &Monitor::default())?;
//!
//! let model = Model::open(&path)?;
//! let text = model.whole(); // or a part: model.subcorpus(&["year=1995..2005".parse()?])?
//! let best = &lexassoc::collocates(&text, "strong", &CollocateQuery::default())?[0];
//! assert_eq!((&*best.word, best.left, best.right), ("tea", 0, 2));
//!
//! let found = lexassoc::concordance(&text, "strong tea", &ConcordanceQuery::default())?;
//! assert_eq!((found.total, &*found.lines[0].matched), (2, "Strong tea"));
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
mod collocates;
pub mod columns;
mod compare;
mod concordance;
mod contrast;
mod error;
mod evaluate;
pub mod export;
pub mod figures;
mod frequency;
mod info;
pub mod inputs;
mod norms;
mod ordered;
mod pair;
mod progress;
pub mod report;
pub mod stats;
mod summary;
mod telling;
mod text_answer;
mod tightness;
pub mod topics;
mod trend;
mod word_choices;

pub use bag::Bag;
pub use cohesion::{Cohesion, Contribution, TextScorer};
pub use collocates::{Collocate, CollocateQuery, Convention, SpanMeasure, collocates};
pub use compare::{CompareQuery, Difference, Side, compare};
pub use concordance::{Concordance, ConcordanceQuery, Line, LineOrder, concordance};
pub use error::{Error, Result};
pub use evaluate::{Evaluation, RatedPair, evaluate, read_rated_pairs};
pub use frequency::{Frequency, WordStatus};
pub use info::{BuildInfo, Info};
pub use lexassoc_build::{
    self as building, Built, Corpus, MergeOptions, Monitor, Options, Resources, VectorOptions,
    add_vectors, build, merge, strip,
};
pub use lexassoc_model::{
    self as model, Condition, Measure, MeasureKind, Model, Neighbor, NeighborQuery, Pair, Resolver,
    Similar, Status, StopChoice, Subcorpus, Term, Vectors, WordId,
};
pub use norms::{NormsEvaluation, evaluate_norms};
pub use pair::{Counted, Measured, PairAnswer, Scores, Unknown, measures};
pub use progress::TerminalProgress;
pub use summary::summary;
pub use telling::telling_words;
pub use text_answer::{CohesionAnswer, TextStatus, TightnessAnswer};
pub use tightness::Tightness;
pub use trend::{Period, TrendFigure, TrendPoint, TrendStatus, trend};
pub use word_choices::{StopList, WordChoices};
pub use {lexassoc_corpus as corpus, lexassoc_files as files};
