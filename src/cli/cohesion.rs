use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_files::table::RowWriter;
use lexassoc_model::Model;
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{ColumnsFlag, FileFlags, ScorerFlags};
use super::print::{self, OutputFlags};
use super::rows::{Layout, answer_rows};
use crate::inputs::{QueryKind, QueryTable};
use crate::{CohesionAnswer, Contribution, TextScorer};

/// Score how strongly the words of two texts go together
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc cohesion model \"The nurse called a doctor.\" \"He came to the hospital.\" --explain
  lexassoc cohesion model --input items.xlsx --columns context,ending --csv")]
pub(super) struct CohesionCommand {
    /// The model's folder
    model: PathBuf,
    /// The first text
    #[arg(required_unless_present = "input", requires = "b", value_name = "TEXT")]
    a: Option<String>,
    /// The second text
    #[arg(value_name = "TEXT")]
    b: Option<String>,
    /// A table with two texts in each row; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with = "a")]
    input: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnsFlag,
    /// List the pairs of words that contribute most
    #[arg(long)]
    explain: bool,
    /// How many pairs --explain lists
    #[arg(short, default_value_t = 10)]
    k: usize,
    #[command(flatten)]
    scorer: ScorerFlags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// The cohesion of two texts.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct ScoredTexts {
    #[serde(flatten)]
    cohesion: CohesionAnswer,
    /// With --explain, the pairs that contribute most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contributions: Option<Vec<Contribution>>,
}

impl CohesionCommand {
    /// The answer for one pair of texts.
    pub fn answer(&self, model: &Model) -> Result<ScoredTexts> {
        let texts = [&self.a, &self.b].map(|text| text.as_deref().unwrap_or_default());
        self.score(&mut self.scorer.scorers(model, &self.files)?(), texts)
    }

    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let Some(input) = &self.input else {
            let scored = self.answer(&model)?;
            return self.output.print(&[&scored], || show(&scored));
        };
        let scorers = self.scorer.scorers(&model, &self.files)?;
        let table =
            QueryTable::open(&self.files.file(input), QueryKind::TextPair, &self.columns.columns)?;
        let mut names = Vec::from(&CohesionAnswer::COLUMNS[..self.shown_columns()]);
        names.extend(self.explain.then_some("contributions"));
        let layout = Layout { output: self.output, names: &names, query_names: &[] };
        answer_rows(table, &layout, scorers, |scorer, rows, answers| {
            for index in rows {
                let scored = self.score(scorer, answers.queries.get(index))?;
                answers.push(index, &scored, |scored, row| self.write_cells(scored, row));
            }
            Ok(())
        })
    }

    fn score(&self, scorer: &mut TextScorer, [a, b]: [&str; 2]) -> Result<ScoredTexts> {
        let contributions = self.explain.then(|| scorer.explain(a, b, self.k)).transpose()?;
        Ok(ScoredTexts { cohesion: CohesionAnswer::new(scorer, [a, b])?, contributions })
    }

    /// The plain output leaves out the last, which is the status.
    fn shown_columns(&self) -> usize {
        CohesionAnswer::COLUMNS.len() - usize::from(!self.output.csv)
    }

    fn write_cells(
        &self,
        ScoredTexts { cohesion, contributions }: &ScoredTexts,
        row: &mut RowWriter,
    ) {
        cohesion.values()[..self.shown_columns()].iter().for_each(|value| value.write(row));
        if let Some(pairs) = contributions {
            let pairs: Vec<_> = pairs.iter().map(|pair| format!("{}–{}", pair.a, pair.b)).collect();
            row.text(&pairs.join(" "));
        }
    }
}

fn show(ScoredTexts { cohesion, contributions }: &ScoredTexts) -> Result<()> {
    let facts = [
        ("sum", print::score(cohesion.sum)),
        ("mean", print::score(cohesion.mean)),
        ("pairs", print::count(cohesion.pairs)),
    ];
    let unknown = (!cohesion.unknown.is_empty()).then(|| ("unknown", cohesion.unknown.join(", ")));
    print::facts(facts.into_iter().chain(unknown))?;
    let Some(contributions) = contributions.clone().filter(|pairs| !pairs.is_empty()) else {
        return Ok(());
    };
    print::line("")?;
    let name = if contributions[0].score.is_some() { "score" } else { "pnpmi" };
    let row = |pair: Contribution| {
        [pair.a, pair.b, print::score(pair.score.unwrap_or(pair.pnpmi)), print::count(pair.times)]
    };
    print::table(&["a", "b", name, "times"], contributions.into_iter().map(row))
}
