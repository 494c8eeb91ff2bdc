use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args, value_parser};
use lexassoc_build::Corpus;
use lexassoc_model::Model;

use super::flags::{ReadFlags, TokenFlags, choice};
use super::messages::{progress_bar, tell};
use super::print::{self, OutputFlags};
use super::rows::InRow;
use crate::summary::findings;
use crate::topics::{self, Preset, Topic, TopicMeasure, TopicOptions, TopicScore};

/// Score the coherence of topics, from a model or from a corpus
#[derive(Debug, Args)]
#[command(group = ArgGroup::new("source").required(true).args(["model", "corpus"]))]
#[command(after_help = "Examples:
  lexassoc topics topics.txt --model model
  lexassoc topics topics.txt --corpus corpus/ --measure c_v --preset gensim")]
pub(super) struct TopicsCommand {
    /// A list or table of topics, each with its words in order of rank; - is standard input
    topics: PathBuf,
    /// Answer at once from this model's counts of paragraphs or, with --window, from its index
    #[arg(long, conflicts_with_all = [ "context", "keep_case", "split_whitespace", "drop_stopwords", "stopwords", "language", "stem", "lemmas", "social", "like"])]
    model: Option<PathBuf>,
    /// Count sliding windows in these files and folders
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// The name of the table's column that has the words [default: by its usual names]
    #[arg(long, value_name = "NAME")]
    columns: Option<String>,
    /// The measure
    #[arg(long, default_value_t, value_parser = choice::<TopicMeasure>(TopicMeasure::NAMES))]
    measure: TopicMeasure,
    /// How many words of each topic count
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(2..=topics::MAX_TOP as i64))]
    top: u16,
    /// Whose numbers to give
    #[arg(long, default_value_t, value_parser = choice::<Preset>(Preset::NAMES))]
    preset: Preset,
    /// Tokens in a window [default for --corpus: 10, or 110 for c_v; u_mass has none]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    window: Option<u32>,
    /// Threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    tokens: TokenFlags,
    #[command(flatten)]
    read: ReadFlags,
}

impl TopicsCommand {
    pub fn run(self) -> Result<()> {
        let file =
            topics::read_topics(&self.read.files.file(&self.topics), self.columns.as_deref())?;
        let topics = file.words();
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
                let mut reading = self.tokens.options(&self.read)?;
                reading.resources.threads = self.threads.map(usize::from);
                let monitor = progress_bar(false);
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
        topics::check_some_scored(&scores)?;
        let own_cells =
            |topic: &Topic| Vec::from_iter(file.header.iter().cloned().zip(topic.row.clone()));
        let rows = file.topics.iter().zip(&scores);
        if self.output.json {
            return print::json(rows.map(|(topic, answer)| InRow {
                id: topic.id.clone(),
                answer,
                columns: own_cells(topic),
            }));
        }
        if self.output.csv {
            return print::csv(rows.map(|(topic, answer)| {
                let id = topic.id.clone().filter(|_| topic.row.is_empty());
                (own_cells(topic), InRow { id, answer, columns: Vec::new() })
            }));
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
