//! `/api/COMMAND`: what a command prints with `--json`, or with `--csv`.

use anyhow::{Result, bail};
use clap::Args;
use lexassoc_files::table::{Dialect, write_records};
use lexassoc_model::{MeasureKind, Model};
use serde::Serialize;

use super::question::Parameters;
use super::site::{Reply, Site};
use crate::cli::cohesion::CohesionCommand;
use crate::cli::collocates::CollocatesCommand;
use crate::cli::compare::CompareCommand;
use crate::cli::concordance::ConcordanceCommand;
use crate::cli::frequency::FrequencyCommand;
use crate::cli::info::InfoCommand;
use crate::cli::neighbors::NeighborsCommand;
use crate::cli::pair::PairCommand;
use crate::cli::print::push_json;
use crate::cli::similar::SimilarCommand;
use crate::cli::trend::TrendCommand;
use crate::{TextScorer, TightnessAnswer};

pub(super) const COMMANDS: &str = "info, pair, neighbors, similar, frequency, collocates, concordance, compare, trend, cohesion, tightness and complete";

/// The command line's `tightness` reads files, and so cannot be asked as it is.
#[derive(Debug, Args)]
pub(super) struct TightnessQuestion {
    #[arg(value_name = "TEXT")]
    text: String,
    #[arg(long, default_value_t)]
    measure: MeasureKind,
    #[arg(long)]
    explain: bool,
    #[arg(short, default_value_t = 10)]
    k: usize,
}

impl TightnessQuestion {
    fn scorer<'a>(&self, model: &'a Model) -> crate::Result<TextScorer<'a>> {
        TextScorer::new(model).with_measure(self.measure)
    }
    pub fn answer(&self, model: &Model) -> Result<TightnessAnswer> {
        Ok(TightnessAnswer::new(&mut self.scorer(model)?, &self.text)?)
    }
}

/// The commonest words that start so.
#[derive(Debug, Args)]
struct CompleteQuestion {
    word: String,
    #[arg(short, default_value_t = 10)]
    k: usize,
}

pub(super) fn reply(site: &Site, command: &str, parameters: &Parameters) -> Result<Option<Reply>> {
    let model = &site.find(parameters.get("model"))?.model;
    let (form, asked) =
        (Form { command, is_csv: parameters.is_on("csv") }, parameters.without(&["csv", "json"]));
    Ok(Some(match command {
        "info" => form.one(asked.command::<InfoCommand>()?.answer(model)?),
        "pair" => form.one(asked.command::<PairCommand>()?.answer(model)?),
        "neighbors" => form.rows(asked.command::<NeighborsCommand>()?.answer(model)?.0),
        "similar" => form.rows(asked.command::<SimilarCommand>()?.answer(model)?),
        "collocates" => form.rows(asked.command::<CollocatesCommand>()?.answer(model)?),
        "concordance" => form.rows(asked.command::<ConcordanceCommand>()?.answer(model)?.lines),
        "trend" => form.rows(asked.command::<TrendCommand>()?.answer(model)?),
        "cohesion" => {
            let found = asked.command::<CohesionCommand>()?.answer(model)?;
            match &found.contributions {
                Some(pairs) if form.is_csv => form.rows(pairs),
                _ => form.one(found),
            }
        }
        "tightness" => match asked.command::<TightnessQuestion>()? {
            question if question.explain => {
                form.rows(question.scorer(model)?.explain_tightness(&question.text, question.k)?)
            }
            question => form.one(question.answer(model)?),
        },
        "frequency" => {
            const MAX_ROWS: usize = 1000;
            let question = asked.command::<FrequencyCommand>()?;
            let rows = question.answer(model)?;
            if rows.len() > MAX_ROWS {
                bail!(
                    "give an item, or a k of at most {MAX_ROWS}. The command line lists every word"
                );
            }
            form.rows(rows.collect::<crate::Result<Vec<_>>>()?)
        }
        "compare" => {
            let [a, b] = site.sides(&asked)?;
            form.rows(
                asked
                    .without(&["a", "b"])
                    .command::<CompareCommand>()?
                    .answer(&a.model, &b.model)?,
            )
        }
        "complete" => {
            let CompleteQuestion { word, k } = asked.command()?;
            form.one(model.complete(&word, k)?)
        }
        _ => return Ok(None),
    }))
}

/// How an answer is to be written.
struct Form<'a> {
    command: &'a str,
    is_csv: bool,
}

impl Form<'_> {
    fn one(&self, answer: impl Serialize) -> Reply {
        let reply = self.rows([answer]);
        if self.is_csv { reply } else { Reply { kind: "application/json", ..reply } }
    }

    fn rows(&self, rows: impl IntoIterator<Item = impl Serialize>) -> Reply {
        let mut body = Vec::new();
        if self.is_csv {
            write_records(Dialect::Csv, rows, &mut body);
            return Reply {
                download: Some(format!("{}.csv", self.command)),
                ..Reply::new("text/csv; charset=utf-8", body)
            };
        }
        rows.into_iter().for_each(|row| push_json(&row, &mut body));
        Reply::new("application/x-ndjson", body)
    }
}
