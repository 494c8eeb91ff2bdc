use std::convert::Infallible;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use lexassoc_corpus::{Content, Findings, ReadOptions, Skipped, discover, for_each_file};
use lexassoc_model::Model;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{ReadFlags, ScorerFlags};
use super::messages::{notes, tell};
use super::print::{self, OutputFlags, count, score};
use super::rows::InRow;
use crate::columns::Value;
use crate::inputs::{QueryKind, QueryTable};
use crate::summary::findings;
use crate::{TextScorer, TightnessAnswer};

/// Score how strongly the words of each text go together
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  lexassoc tightness model essays/\n  lexassoc tightness model essays.xlsx --text-field essay --csv\n  lexassoc tightness model novel.txt --sentences"
)]
pub(super) struct TightnessCommand {
    /// The model's folder
    model: PathBuf,
    /// Files and folders. A table has a text in each row, and any other file is one text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also list each sentence's cohesion with the one before, which JSON always has
    #[arg(long)]
    sentences: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    scorer: ScorerFlags,
    #[command(flatten)]
    read: ReadFlags,
}

/// The tightness of a file, or of a row in it.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct ScoredText {
    file: String,
    #[serde(flatten)]
    answer: TightnessAnswer,
}

/// What a file gave. The rows before a bad one keep their scores.
#[derive(Default)]
struct Outcome {
    scored: Vec<InRow<ScoredText>>,
    skipped: Vec<Skipped>,
    failures: Vec<crate::Error>,
}

/// The columns of `--csv`: the file, unless there is only one table, and the answer.
struct CsvRow<'a>(Option<&'a str>, &'a TightnessAnswer);

impl Serialize for CsvRow<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let file = self.0.map(|file| ("file", Value::Text(file.to_owned().into())));
        to.collect_map(
            file.into_iter().chain(TightnessAnswer::COLUMNS.into_iter().zip(self.1.values())),
        )
    }
}

/// The columns of `--csv --sentences`.
#[derive(Serialize)]
struct SentenceRow<'a> {
    file: &'a str,
    id: Option<&'a str>,
    sentence: u64,
    cohesion: Option<f64>,
}

impl TightnessCommand {
    pub fn run(self) -> Result<()> {
        let (model, options) = (Model::open(&self.model)?, self.read.options());
        let scorers = self.scorer.scorers(&model, &self.read.files)?;
        let (mut inputs, mut report, mut failures) = (Vec::new(), Findings::default(), Vec::new());
        for path in self.files.chunks(1) {
            match discover(path, &options) {
                Ok((found, listed)) => {
                    inputs.extend(found);
                    report.absorb(listed);
                }
                Err(error) => failures.push(error.into()),
            }
        }
        let outcome = |input| {
            let (mut outcome, rows) =
                (Outcome::default(), Some(QueryKind::Text.wanted(options.text_field.as_slice())));
            let Ok(()) =
                for_each_file::<Infallible>(input, &options, rows, &notes(), |file, content| {
                    let failure =
                        self.score_file(&file, content, &options, &scorers, &mut outcome).err();
                    outcome.failures.extend(failure);
                    Ok(())
                });
            outcome
        };
        let mut scored = Vec::new();
        for outcome in inputs.into_par_iter().map(outcome).collect::<Vec<_>>() {
            scored.extend(outcome.scored);
            report.skipped.extend(outcome.skipped);
            failures.extend(outcome.failures);
        }
        if scored.is_empty() && failures.is_empty() {
            bail!("there is no text to score: {}", report.why_empty());
        }
        findings(&report).iter().for_each(tell);
        if !scored.is_empty() {
            self.print(&scored)?;
        }
        let last = failures.pop();
        failures.iter().for_each(|failure| tell(format_args!("error: {failure}")));
        last.map_or(Ok(()), |failure| Err(failure.into()))
    }

    fn score_file<'m>(
        &self,
        file: &str,
        content: Content,
        options: &ReadOptions,
        scorers: &(impl Fn() -> TextScorer<'m> + Sync),
        outcome: &mut Outcome,
    ) -> crate::Result<()> {
        let of_file = |answer| ScoredText { file: file.into(), answer };
        match content {
            Content::Unreadable(error) => return Err(error.into()),
            Content::Skipped(skipped) => outcome.skipped.push(skipped),
            Content::Text(text) => {
                let answer = of_file(scorers().tightness_of_file(text, options)?.into());
                outcome.scored.push(InRow { id: None, answer, columns: Vec::new() });
            }
            Content::Table(table) => {
                let mut table =
                    QueryTable::new(*table, QueryKind::Text, options.text_field.as_slice())?;
                while let Some(rows) = table.next_rows()? {
                    let score = |scorer: &mut _, index| {
                        let answer =
                            of_file(TightnessAnswer::new(scorer, rows.get::<1>(index)[0])?);
                        let columns = if self.output.csv {
                            rows.own_cells(index)
                        } else {
                            rows.other_cells(index)
                        };
                        Ok(InRow { id: Some(rows.id(index)), answer, columns })
                    };
                    let scored = (0..rows.len()).into_par_iter().map_init(scorers, score);
                    outcome.scored.extend(scored.collect::<crate::Result<Vec<_>>>()?);
                }
            }
        }
        Ok(())
    }

    fn print(&self, scored: &[InRow<ScoredText>]) -> Result<()> {
        let sentences =
            scored.iter().flat_map(|InRow { id, answer: ScoredText { file, answer }, .. }| {
                let row = |(sentence, &cohesion)| SentenceRow {
                    file,
                    id: id.as_deref(),
                    sentence,
                    cohesion,
                };
                (2..).zip(&answer.text.sentence_cohesion).map(row)
            });
        let is_one_table =
            scored.iter().all(|row| row.id.is_some() && row.answer.file == scored[0].answer.file);
        match self.output {
            OutputFlags { json: true, .. } => return print::json(scored),
            OutputFlags { csv: true, .. } if self.sentences => {
                return print::csv(sentences.map(|row| (Vec::new(), row)));
            }
            OutputFlags { csv: true, .. } => {
                return print::csv(scored.iter().map(
                    |InRow { answer: ScoredText { file, answer }, columns, .. }| {
                        (columns.clone(), CsvRow((!is_one_table).then_some(file), answer))
                    },
                ));
            }
            _ => {}
        }
        let first = if is_one_table { "id" } else { "file" };
        let name = |file: &str, id: Option<&str>| match id {
            Some(id) if is_one_table => id.into(),
            Some(id) => format!("{file}: {id}"),
            None => file.to_owned(),
        };
        let rows =
            scored.iter().map(|InRow { id, answer: ScoredText { file, answer }, .. }| {
                let text = &answer.text;
                [
                    name(file, id.as_deref()),
                    score(text.tightness),
                    count(text.words as u64),
                    print::percent(text.coverage),
                    score(text.mean_sentence_cohesion),
                ]
            });
        print::table(&[first, "tightness", "words", "known", "sentence cohesion"], rows)?;
        if !self.sentences {
            return Ok(());
        }
        print::line("")?;
        let rows =
            sentences.map(|row| [name(row.file, row.id), count(row.sentence), score(row.cohesion)]);
        print::table(&[first, "sentence", "cohesion"], rows)
    }
}
