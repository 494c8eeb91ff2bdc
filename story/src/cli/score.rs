//! The commands that use a trained scorer.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use lexassoc::cli::{FileFlags, OutputFlags, print};
use lexassoc::cloze::{self, Rule, Summary};
use lexassoc::files::{Saved, spreadsheet_cell};
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{LongFlag, Reading};
use crate::nn::sigmoid;
use crate::progress::Progress;
use crate::scorer::{self, Evaluation, StoryScorer};
use crate::stories::{Labels, Story, groups, read_cloze};

#[derive(Debug, Args)]
struct Scoring {
    /// A folder from `train`
    #[arg(value_name = "DIR")]
    scorer: PathBuf,
    /// The stories; - is standard input
    stories: PathBuf,
    /// Where the scorer's association model is, if it has moved
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    #[command(flatten)]
    long: LongFlag,
    #[command(flatten)]
    printed: OutputFlags,
}

impl Scoring {
    fn open(&self, progress: Progress) -> Result<StoryScorer> {
        StoryScorer::open(&self.scorer, self.model.as_deref(), self.long.long_stories, progress)
    }
}

/// Give each story its probability of being coherent
#[derive(Debug, Args)]
#[command(after_help = "Stories come as a table, or one a line.")]
pub struct Score {
    #[command(flatten)]
    scoring: Scoring,
    /// Also give the sentence that most harms each story: it scores best without that one
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    reading: Reading,
}

/// One story's score.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Scored<'a> {
    /// Its id, or its number from 1 in a file without ids.
    id: &'a str,
    /// That it is coherent.
    probability: f64,
    /// The same as log odds, which tell apart the stories whose probabilities are near 0 or 1.
    log_odds: f32,
    /// Whether only its end was read.
    cut: bool,
    /// With --explain, unless the story scores no better without any one sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<WorstSentence<'a>>,
}

/// The sentence that most harms a story.
#[derive(Debug, Serialize, JsonSchema)]
struct WorstSentence<'a> {
    /// Its number, from 1.
    sentence: usize,
    text: &'a str,
    /// The story's probability without it and any later copies of it.
    probability_without: f64,
}

impl Score {
    pub fn run(self, progress: Progress) -> Result<()> {
        let stories = self.reading.one(&self.scoring.stories, Labels::Ignore)?;
        let (scorer, mut scored) = (self.scoring.open(progress)?, Vec::new());
        for (story, score) in stories.iter().zip(scorer.score(&stories)?) {
            let worst =
                self.explain.then(|| scorer.worst_sentence(story, score)).transpose()?.flatten();
            let worst = worst.map(|(index, without)| WorstSentence {
                sentence: index + 1,
                text: &story.sentences[index],
                probability_without: sigmoid(without.logit),
            });
            scored.push(Scored {
                id: &story.id,
                probability: sigmoid(score.logit),
                log_odds: score.logit,
                cut: score.cut,
                worst,
            });
        }
        if self.scoring.printed.csv {
            return print::csv(stories.iter().map(|story| story.own_cells.clone()).zip(scored));
        }
        if self.scoring.printed.json {
            return print::json(scored);
        }
        let row = |Scored { id, probability, worst, .. }: &Scored| {
            let worst = worst.as_ref().map_or("\t".into(), |worst| {
                format!("{}\t{}", worst.sentence, spreadsheet_cell(worst.text))
            });
            let explained = if self.explain { format!("\t{worst}") } else { String::new() };
            format!("\n{}\t{probability:.6}{explained}", spreadsheet_cell(id))
        };
        let explained = if self.explain { "\tworst_sentence\tworst_text" } else { "" };
        print::line(format_args!(
            "id\tprobability{explained}{}",
            scored.iter().map(row).collect::<String>()
        ))
    }
}

/// Choose the right ending of Story Cloze stories
#[derive(Debug, Args)]
pub struct Cloze {
    #[command(flatten)]
    scoring: Scoring,
    /// Write each story's answer to this .csv, .tsv or .jsonl file
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    files: FileFlags,
}

impl Cloze {
    pub fn run(self, progress: Progress) -> Result<()> {
        let (items, stories) = read_cloze(&self.files.file(&self.scoring.stories))?;
        let scorer = self.scoring.open(progress)?;
        let decide = |scores: Vec<scorer::Score>| {
            let pairs =
                scores.as_chunks().0.iter().map(|pair| pair.map(|score| score.logit.into()));
            Vec::from_iter(
                items
                    .iter()
                    .zip(pairs)
                    .map(|(item, pair)| cloze::by_score(item, pair, Rule::Scorer)),
            )
        };
        let inputs: Vec<_> = scorer.files().chain([self.scoring.stories.clone()]).collect();
        let predictions = self.predictions.as_ref().map(|path| Saved::create_table(path, &inputs));
        let predictions = predictions.transpose()?;
        let decisions = decide(scorer.score(&stories)?);
        if let Some(file) = predictions {
            let is_printed = Saved::is_standard_output(file.path());
            cloze::write_predictions(&items, &decisions, file)?;
            if is_printed {
                return Ok(());
            }
        }
        let has_answers = items.iter().all(|item| item.answer.is_some());
        let control =
            has_answers.then(|| scorer.score_endings(&stories)).transpose()?.flatten().map(decide);
        let summaries =
            [Summary::of_unseen(&scorer.seen()?, &items, &decisions, control.as_deref())];
        self.scoring.printed.print(&summaries, || print::summaries(&summaries))
    }
}

/// Compare a scorer with labelled stories, or with people's ratings
#[derive(Debug, Args)]
pub struct Evaluate {
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    reading: Reading,
}

impl Evaluate {
    pub fn run(self, progress: Progress) -> Result<()> {
        let stories = self.reading.one(&self.scoring.stories, Labels::Read)?;
        ensure!(
            stories[0].coherent.is_some() || stories[0].rating.is_some(),
            "{} has no answers, and no column named coherent or rating. Add one, or use `score`",
            self.scoring.stories.display()
        );
        let scorer = self.scoring.open(progress)?;
        let (given, are_new) =
            (stories.len(), scorer.seen()?.are_new(stories.iter().map(Story::opening)));
        // A spoilt version has another context, but is no more a test than its original.
        let mut groups = groups(&stories);
        groups.retain(|versions| versions.iter().all(|&index| are_new[index]));
        let mut kept = groups.concat();
        kept.sort_unstable();
        let stories = Vec::from_iter(kept.into_iter().map(|index| stories[index].clone()));
        ensure!(
            !stories.is_empty(),
            "the scorer was trained on all these stories, so they cannot test it. Give it others"
        );
        let logits =
            |scores: Vec<scorer::Score>| Vec::from_iter(scores.iter().map(|score| score.logit));
        let scores = logits(scorer.score(&stories)?);
        let control = scorer.score_endings(&stories)?.map(logits);
        let trained_on = Some(given - stories.len()).filter(|&count| count > 0);
        let evaluation =
            Evaluation { trained_on, ..Evaluation::new(&stories, &scores, control.as_deref()) };
        if self.scoring.printed.is_for_programs() {
            return self.scoring.printed.records([evaluation]);
        }
        if stories[0].rating.is_some() && evaluation.figures.pearson.is_none() {
            progress.note("There is no correlation, since the ratings or the scores are all equal");
        }
        print::line(format_args!("{} stories.", print::count(stories.len() as u64)))?;
        super::show::evaluations(&[("scorer".into(), &evaluation)])?;
        print::left_out(trained_on)
    }
}
