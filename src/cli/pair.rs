use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_files::table::{Dialect, RowWriter};
use lexassoc_model::{Model, Resolver, Status};

use super::flags::{ColumnsFlag, FileFlags, MeasureFlags, WhereFlag};
use super::messages::as_flags;
use super::print::{self, OutputFlags};
use super::rows::{Layout, answer_rows};
use crate::PairAnswer;
use crate::columns::PairColumn;
use crate::inputs::{QueryKind, QueryTable};

/// Score the association of two words, or of each pair in a table
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc pair model doctor hospital
  lexassoc pair model --input stimuli.xlsx --columns prime,target --measure pnpmi,g2,logdice --csv")]
pub(super) struct PairCommand {
    /// The model's folder
    model: PathBuf,
    /// The first word or, with an index, item: "ice cream", "mouse|mice", "refugee*"
    #[arg(required_unless_present = "input", requires = "b")]
    a: Option<String>,
    /// The second word
    b: Option<String>,
    /// A table with two words in each row; - is standard input. The answers are tab-separated
    #[arg(short, long, value_name = "FILE", conflicts_with = "a")]
    input: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnsFlag,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    part: WhereFlag,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// With one measure, the plain output leaves these out.
const DETAILS: [PairColumn; 3] = [PairColumn::CountA, PairColumn::CountB, PairColumn::PValue];

impl PairCommand {
    /// The answer for one pair.
    pub fn answer(&self, model: &Model) -> Result<PairAnswer<'_>> {
        let queries = [&self.a, &self.b].map(|query| query.as_deref().unwrap_or_default());
        Ok(PairAnswer::within(&self.part.of(model)?, queries, &self.measure.all(model)?)?)
    }
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let measures = self.measure.all(&model)?;
        let mut fields = PairColumn::all(&model, &measures);
        if !self.output.csv && measures.len() == 1 {
            fields.retain(|field| !DETAILS.contains(field));
        }
        let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
        let Some(input) = &self.input else {
            return self.show(
                &model,
                &[&["a", "b"], &names[..]].concat(),
                &fields,
                &self.answer(&model)?,
            );
        };
        let text = self.part.of(&model)?;
        let table =
            QueryTable::open(&self.files.file(input), QueryKind::WordPair, &self.columns.columns)?;
        let layout = Layout { output: self.output, names: &names, query_names: &["a", "b"] };
        answer_rows(
            table,
            &layout,
            || Resolver::new(&model),
            |resolver, rows, answers| {
                let queries: Vec<_> =
                    rows.clone().map(|index| answers.queries.get(index)).collect();
                for ((index, &words), pair) in
                    rows.zip(&queries).zip(text.pairs(resolver, &queries, &measures)?)
                {
                    let answer = PairAnswer::of(&model, words, &pair, &measures)?;
                    answers.push(index, &answer, |answer, row| write_cells(&fields, answer, row));
                }
                Ok(())
            },
        )
    }

    fn show(
        &self,
        model: &Model,
        header: &[&str],
        fields: &[PairColumn],
        answer: &PairAnswer,
    ) -> Result<()> {
        if self.output.json {
            return print::json([answer]);
        }
        if self.output.csv {
            let mut out = Vec::new();
            let mut writer = RowWriter::new(Dialect::Csv, &mut out);
            writer.row(header);
            writer.text(answer.a);
            writer.text(answer.b);
            write_cells(fields, answer, &mut writer);
            writer.end();
            return print::bytes(&out);
        }
        let cells = fields.iter().map(|field| print::value(field.value(answer)));
        print::table(
            header,
            [Vec::from_iter([answer.a.into(), answer.b.into()].into_iter().chain(cells))],
        )?;
        if answer.status == Status::Associated {
            return Ok(());
        }
        let text = self.part.of(model)?;
        let reasons = [answer.a, answer.b].into_iter().filter_map(|query| text.why_unknown(query));
        reasons.map(|reason| as_flags(&reason.to_string())).try_for_each(print::line)
    }
}

#[inline]
fn write_cells(fields: &[PairColumn], answer: &PairAnswer, row: &mut RowWriter) {
    fields.iter().for_each(|field| field.value(answer).write(row));
}
