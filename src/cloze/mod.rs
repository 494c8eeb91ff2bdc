//! The Story Cloze task: given four sentences, pick the right one of two endings.
//!
//! The [`System`]s are those of Flor and Somasundaran (2017), "Sentiment Analysis and Lexical
//! Cohesion for the Story Cloze Task". A [`Scorer`] is trained on labelled stories, and beats them.
//!
//! ```
//! use lexassoc::cloze::{Lexicon, Method, Solver, Story, System};
//! # use lexassoc::{Corpus, Model, Monitor, Options};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("model");
//! # lexassoc::build(Corpus::paragraphs(["a b"; 5]), &path, &Options::default(), &Monitor::default())?;
//! # let model = Model::open(&path)?;
//!
//! let story = Story {
//!     id: "picnic".into(),
//!     context: ["Ann planned a picnic.", "Her friends came.", "The day was lovely.", "They laughed."]
//!         .map(Into::into),
//!     endings: ["Ann did not enjoy it.".into(), "Ann was glad.".into()],
//!     answer: None,
//! };
//! let lexicon = Lexicon::vader();
//! let solver = Solver::new(&model, Method::Rules(System::CombinedLast, &lexicon))?;
//! assert_eq!(solver.solve(&[story])?[0].ending, Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decision;
mod explain;
mod inflections;
mod job;
mod lexicon;
mod results;
mod seen;
mod sentiment;
mod solver;
mod stems;
mod stories;
mod tools;
mod trained;

pub use decision::{Decision, Rule, by_score};
pub use explain::{Explanation, Link};
pub use job::{Stories, TrainingData};
pub use lexicon::Lexicon;
pub use results::{Accuracy, Summary, write_predictions};
pub use seen::SeenStories;
pub use sentiment::{
    Reader as SentimentReader, SentenceSentiment, SentimentWord, of_story as story_sentiment,
};
pub use solver::{Method, Solver, System};
pub use stories::{
    FIRST_ENDING, Story, WholeStory, find_story, read_stories, read_whole_stories, stories_in,
};
pub use trained::{Scorer, TrainOptions, Training, train};
