use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args, value_parser};
use lexassoc_build::{Corpus, Monitor, Options, Resources};
use lexassoc_model::Model;

use super::build::findings;
use super::flags::{ReadFlags, TokenFlags, choice};
use super::print;
use crate::TerminalProgress;
use crate::files::TextFile;
use crate::progress::tell;
use crate::topics::{self, Preset, TopicMeasure, TopicOptions, TopicScore};

/// Score the coherence of topics, from a model or from a corpus
#[derive(Debug, Args)]
#[command(group = ArgGroup::new("source").required(true).args(["model", "corpus"]))]
#[command(after_help = "Examples:
  lexassoc topics topics.txt --model model
  lexassoc topics topics.txt --corpus corpus/ --measure c_v --preset gensim")]
pub(super) struct Topics {
    /// A file with one topic a line, its words in order of rank; - is standard input
    topics: PathBuf,
    /// Answer at once from this model's counts of paragraphs
    #[arg(long, conflicts_with_all = ["window", "context", "keep_case", "split_whitespace", "drop_stopwords", "stopwords"])]
    model: Option<PathBuf>,
    /// Count sliding windows in these files and folders
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// The measure
    #[arg(long, default_value_t, value_parser = choice::<TopicMeasure>(TopicMeasure::NAMES))]
    measure: TopicMeasure,
    /// How many words of each topic count
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(2..=topics::MAX_TOP as i64))]
    top: u16,
    /// Whose numbers to give
    #[arg(long, default_value_t, value_parser = choice::<Preset>(Preset::NAMES))]
    preset: Preset,
    /// Tokens in a window [default: 10, or 110 for c_v; u_mass has none]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    window: Option<u32>,
    /// Threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print JSON, a topic a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tokens: TokenFlags,
    #[command(flatten)]
    read: ReadFlags,
}

impl Topics {
    pub fn run(self) -> Result<()> {
        let topics = topics::read_topics(&TextFile {
            path: self.topics,
            encoding: self.read.encoding.clone(),
        })?;
        let Self { measure, preset, .. } = self;
        let options = TopicOptions {
            measure,
            preset,
            top: self.top.into(),
            window: self.window.map(|n| n as usize),
        };
        let scores = match self.model {
            Some(model) => topics::from_model(&Model::open(model)?, &topics, &options)?,
            None => {
                let reading = Options {
                    tokeniser: self.tokens.settings()?,
                    context: self.tokens.context,
                    read: self.read.options(),
                    resources: Resources {
                        threads: self.threads.map(usize::from),
                        ..Resources::default()
                    },
                    ..Options::default()
                };
                let monitor = Monitor::new(TerminalProgress::default());
                let (scores, report) = topics::from_corpus(
                    Corpus::Paths(self.corpus),
                    &reading,
                    &topics,
                    &options,
                    &monitor,
                )?;
                drop(monitor);
                findings(&report).iter().for_each(tell);
                scores
            }
        };
        if self.json {
            return print::json(scores);
        }
        let row = |scored: &TopicScore| {
            [
                print::score(scored.score),
                scored.topic.join(" "),
                [&scored.unknown[..], &scored.repeated].concat().join(", "),
            ]
        };
        print::table(&[measure.name(), "topic", "left out"], scores.iter().map(row))?;
        let mean =
            print::score(crate::stats::mean(scores.iter().filter_map(|scored| scored.score)));
        print::line(format_args!(
            "\nMean {measure} {mean}, counted by {} ({preset})",
            scores[0].unit
        ))
    }
}
