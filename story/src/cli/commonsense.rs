use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use lexassoc::cli::{FileFlags, OutputFlags, print};
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::Reading;
use crate::commonsense::{self, Commonsense};
use crate::folder::{Folder, Kind};
use crate::pretrained::Pretrained;
use crate::progress::Progress;
use crate::run::{Output, Schedule};
use crate::stories::{Labels, sentences};

/// Say what each sentence causes, and what it requires
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc-story infer commonsense \"Ann baked a cake.\"
  lexassoc-story infer commonsense stories.csv --json")]
pub struct Infer {
    /// A folder from `infer-train`
    #[arg(value_name = "DIR")]
    model: PathBuf,
    /// A file of stories, or a text of two or more words; - is standard input
    #[arg(required = true)]
    stories: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    printed: OutputFlags,
}

/// The inferences from one sentence.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Inferred<'a> {
    /// Its text.
    sentence: &'a str,
    /// What the model was given. If that is empty, there are no inferences.
    phrase: String,
    /// The three likeliest effects.
    causes: Vec<String>,
    /// The three likeliest prerequisites.
    has_prerequisite: Vec<String>,
}

impl Infer {
    pub fn run(self, progress: Progress) -> Result<()> {
        let mut all = Vec::new();
        for given in &self.stories {
            let path = PathBuf::from(given);
            let is_extension = |end: &str| {
                end.len() <= 5
                    && end.starts_with(char::is_alphabetic)
                    && end.chars().all(char::is_alphanumeric)
            };
            let has_extension = given.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
            if given.contains(' ') && !has_extension && !path.exists() {
                all.extend(sentences(given));
            } else {
                all.extend(
                    self.reading
                        .one(&path, Labels::Ignore)?
                        .into_iter()
                        .flat_map(|story| story.sentences),
                );
            }
        }
        ensure!(!all.is_empty(), "there is no sentence. Give a text, or a file of stories");
        let model = Commonsense::open(&Folder::open(&self.model, Kind::Commonsense)?, "")?;
        let all: Vec<_> = all.iter().map(String::as_str).collect();
        let inferred = all.iter().zip(model.infer(&all, progress)?).map(
            |(sentence, (phrase, [causes, has_prerequisite]))| Inferred {
                sentence,
                phrase,
                causes,
                has_prerequisite,
            },
        );
        if self.printed.is_for_programs() {
            return self.printed.records(inferred);
        }
        let rows = inferred.map(|i| {
            [i.phrase, i.causes.join(", "), i.has_prerequisite.join(", "), i.sentence.into()]
        });
        print::table(&["phrase", "causes", "has prerequisite", "sentence"], rows)
    }
}

/// Train the commonsense model on ConceptNet's Causes and HasPrerequisite
#[derive(Debug, Args)]
pub struct Train {
    /// A relation, a head and a tail on each line, between tabs
    tuples: PathBuf,
    #[command(flatten)]
    output: Output,
    /// More tuples, to measure on; a fourth field of 0 marks a false one
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// A GPT-2 model on the Hugging Face Hub, or a folder with one
    #[arg(long, value_name = "NAME", default_value = "distilbert/distilgpt2")]
    generator: String,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    printed: OutputFlags,
}

impl Train {
    pub fn run(self, progress: Progress) -> Result<()> {
        self.output.check()?;
        let read = |path: &PathBuf| commonsense::read(&self.files.file(path));
        let data = [read(&self.tuples)?, self.test.as_ref().map_or(Ok(vec![]), read)?];
        let model = Pretrained::generator(&self.generator, progress)?;
        let report: commonsense::CommonsenseTraining =
            commonsense::train(&model, data, (&self.schedule, &self.output), progress)?;
        if self.printed.is_for_programs() {
            return self.printed.records([report]);
        }
        let [trained, tested] = [report.tuples, report.test_tuples].map(|n| print::count(n as u64));
        print::line(format_args!("Trained on {trained} tuples, and tested on {tested}."))?;
        let rows = [("before", report.before), ("after", report.after)].map(|(name, quality)| {
            let [share, interval] = print::accuracy(quality.top_three);
            [
                name.into(),
                print::score(quality.perplexity),
                print::score(quality.auc),
                share,
                interval,
            ]
        });
        match report.test_tuples {
            0 => Ok(()),
            _ => print::table(&["", "perplexity", "AUC", "in the top three", "95% interval"], rows),
        }
    }
}
