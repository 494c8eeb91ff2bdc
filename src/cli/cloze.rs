use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use lexassoc_files::Saved;
use lexassoc_model::Model;

use super::flags::{FileFlags, LexiconFlag};
use super::print::{self, OutputFlags};
use crate::cloze::{self, Explanation, Lexicon, Method, Scorer, Solver, Story, System};

/// Choose the right ending of Story Cloze stories
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc cloze model stories.csv --system all
  lexassoc cloze model stories.csv --scorer scorer.json --predictions answers.csv
  lexassoc cloze model stories.csv --explain 3")]
pub(super) struct ClozeCommand {
    /// The model's folder
    model: PathBuf,
    /// A table of stories, with or without answers; - is standard input
    stories: PathBuf,
    #[command(flatten)]
    method: MethodFlags,
    /// Write each story's answer to this .csv, .tsv or .jsonl file; - is standard output
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Show the evidence on the story with this id or number; alone, on every story
    #[arg(long, value_name = "STORY", conflicts_with_all = ["predictions", "csv"])]
    explain: Option<Option<String>>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: OutputFlags,
}

// The report shows a story's decision, and so has the same flags.
#[derive(Debug, Args)]
pub(super) struct MethodFlags {
    /// One of Flor and Somasundaran's systems, or all of them [default: combined-last]
    #[arg(long, value_name = "NAME", value_parser = [System::NAMES, &["all"]].concat())]
    system: Option<String>,
    /// A scorer from `lexassoc cloze-train`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["system", "lexicon"])]
    scorer: Option<PathBuf>,
    #[command(flatten)]
    lexicon: LexiconFlag,
}

/// What the methods of [`MethodFlags`] need from files.
pub(super) enum Loaded {
    Scorer(Box<Scorer>),
    Lexicon(Lexicon),
}

impl MethodFlags {
    pub fn load(&self, files: &FileFlags) -> crate::Result<Loaded> {
        Ok(match &self.scorer {
            Some(path) => Loaded::Scorer(Scorer::open(path)?.into()),
            None => Loaded::Lexicon(Lexicon::read_or_vader(self.lexicon.file(files).as_ref())?),
        })
    }

    pub fn methods<'a>(&self, loaded: &'a Loaded) -> Vec<Method<'a>> {
        let name = self.system.as_deref().unwrap_or(System::default().name());
        let systems = System::ALL.iter().filter(|system| name == "all" || name == system.name());
        match loaded {
            Loaded::Scorer(scorer) => vec![Method::Trained(scorer)],
            Loaded::Lexicon(lexicon) => {
                systems.map(|&system| Method::Rules(system, lexicon)).collect()
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.scorer.iter().chain(&self.lexicon.lexicon).cloned()
    }
}

impl ClozeCommand {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let file = self.files.file(&self.stories);
        let (stories, loaded) =
            rayon::join(|| cloze::read_stories(&file), || self.method.load(&self.files));
        let (stories, loaded) = (stories?, loaded?);
        let methods = self.method.methods(&loaded);
        if methods.len() > 1 && (self.predictions.is_some() || self.explain.is_some()) {
            bail!("--predictions and --explain need one system, not all. Name it with --system");
        }
        let mut summaries = Vec::new();
        for method in methods {
            let solver = Solver::new(&model, method)?;
            if let Some(name) = &self.explain {
                return self.explain(&solver, &stories, name.as_deref());
            }
            let (decisions, summary) = solver.run(&stories)?;
            if let Some(path) = &self.predictions {
                let given = self.method.files().chain([self.stories.clone()]);
                let inputs: Vec<_> = given.chain(model.files()).collect();
                cloze::write_predictions(
                    &stories,
                    &decisions,
                    Saved::create_table(path, &inputs)?,
                )?;
                if Saved::is_standard_output(path) {
                    return Ok(());
                }
            }
            summaries.push(summary);
        }
        self.output.print(&summaries, || print::summaries(&summaries))
    }

    fn explain(&self, solver: &Solver, mut stories: &[Story], name: Option<&str>) -> Result<()> {
        if let Some(name) = name {
            let missing = || {
                anyhow!(
                    "no story has the id or number {name:?}. Numbers go from 1 to {}",
                    stories.len()
                )
            };
            let index = cloze::find_story(stories, name).ok_or_else(missing)?;
            stories = &stories[index..=index];
        }
        stories.iter().try_for_each(|story| match solver.explain(story)? {
            explanation if self.output.json => print::json([explanation]),
            explanation => show_explanation(story, &explanation),
        })
    }
}

fn show_explanation(story: &Story, explanation: &Explanation) -> Result<()> {
    let rows = explanation.rows(story).map(|(label, text, sentence)| {
        [label.into(), text.into(), format!("{:+.2}", sentence.value), sentence.sources()]
    });
    print::table(
        &["", &format!("story {}", explanation.id.escape_debug()), "sentiment", "from"],
        rows,
    )?;

    let mut facts = vec![("context sentiment", format!("{:+.2}", explanation.context_sentiment))];
    for (name, link) in
        ["cohesion of ending 1", "cohesion of ending 2"].into_iter().zip(&explanation.endings)
    {
        let pairs: String = link
            .pairs
            .iter()
            .map(|pair| format!("  {}–{} {:.2}", pair.a, pair.b, pair.pnpmi))
            .collect();
        facts.push((name, format!("{:.2}{pairs}", link.cohesion)));
    }
    facts.extend(explanation.features.iter().map(|(name, weight)| {
        (&**name, format!("{:.2} for ending {}", weight.abs(), if *weight > 0.0 { 1 } else { 2 }))
    }));
    facts.push(("choice", explanation.verdict()));
    print::facts(facts).and_then(|()| print::line(""))
}
