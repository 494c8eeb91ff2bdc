use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use lexassoc_model::Model;

use super::cloze::MethodFlags;
use super::flags::{FileFlags, ScorerFlags};
use super::messages::tell;
use crate::cloze::{Solver, read_stories};
use crate::report::{self, ReportOptions};

/// Write one self-contained HTML page about a model
#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("of_story").args(["system", "scorer", "lexicon"]).multiple(true).requires("stories"))]
#[command(after_help = "Examples:
  lexassoc report model -o report.html --words coffee,tea,river
  lexassoc report model -o story.html --stories cloze.csv --story 3")]
pub(super) struct ReportCommand {
    /// The model's folder
    model: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "PAGE.html")]
    output: PathBuf,
    /// Draw the neighbours of these words
    #[arg(long, value_name = "WORD", num_args = 1.., value_delimiter = ',')]
    words: Vec<String>,
    /// Show the pairs of words behind the cohesion of two texts
    #[arg(long, value_name = "TEXT", num_args = 2)]
    texts: Vec<String>,
    /// Show how a story of this Story Cloze file is decided
    #[arg(long, value_name = "FILE")]
    stories: Option<PathBuf>,
    /// That story's id, or its number from 1
    #[arg(long, value_name = "ID", default_value = "1", requires = "stories")]
    story: String,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    scorer: ScorerFlags,
    #[command(flatten)]
    files: FileFlags,
}

impl ReportCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let compare = |texts: &[String; 2]| ("Cohesion".to_owned(), texts.clone());
        let comparisons = self.texts.as_chunks().0.iter().map(compare).collect();
        let mut decided = None;
        if let Some(path) = &self.stories {
            let stories = read_stories(&self.files.file(path))?;
            let index = crate::cloze::find_story(&stories, &self.story);
            let story = &stories[index
                .ok_or_else(|| anyhow!("{} has no story {:?}", path.display(), self.story))?];
            let loaded = self.method.load(&self.files)?;
            let [method] = self.method.methods(&loaded)[..] else {
                anyhow::bail!("a report shows one system, not all. Name it with --system");
            };
            decided = Some((story.clone(), Solver::new(&model, method)?.explain(story)?));
        }
        let mut scorer = self.scorer.scorers(&model, &self.files)?();
        report::write(
            &mut scorer,
            &ReportOptions {
                words: self.words,
                comparisons,
                story: decided,
                inputs: self
                    .method
                    .files()
                    .chain(self.stories)
                    .chain(self.scorer.stopwords)
                    .collect(),
            },
            &self.output,
        )?;
        tell(format_args!("Wrote {}", self.output.display()));
        Ok(())
    }
}
