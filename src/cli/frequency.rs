use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_files::table::{Dialect, RowWriter};
use lexassoc_model::{Model, Resolver, Term};

use super::flags::{ColumnsFlag, FileFlags, WhereFlag};
use super::messages::tell;
use super::print::{self, OutputFlags};
use super::rows::{Layout, answer_rows};
use crate::Frequency;
use crate::inputs::{QueryKind, QueryTable};

/// A longer list is not aligned, since that would hold all of it in memory.
const MAX_ALIGNED_ROWS: usize = 1000;

/// Count given words, a table's column of them, or the whole vocabulary
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc frequency model coffee tea
  lexassoc frequency model --input stimuli.xlsx --columns target --csv
  lexassoc frequency model --csv > wordlist.csv")]
pub(super) struct FrequencyCommand {
    /// The model's folder
    model: PathBuf,
    /// The words or, with an index, items such as "ice cream" [default: all words, the most frequent first]
    #[arg(value_name = "ITEM")]
    words: Vec<String>,
    /// A table with a word in each row; - is standard input. The answers are tab-separated
    #[arg(short, long, value_name = "FILE", conflicts_with = "words")]
    input: Option<PathBuf>,
    /// How many words of the vocabulary to list [default: all]
    #[arg(short, conflicts_with_all = ["words", "input"])]
    k: Option<usize>,
    #[command(flatten)]
    part: WhereFlag,
    #[command(flatten)]
    columns: ColumnsFlag,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl FrequencyCommand {
    /// The answers, unless they are for a table.
    pub fn answer<'a>(
        &'a self,
        model: &'a Model,
    ) -> Result<Box<dyn ExactSizeIterator<Item = crate::Result<Frequency<'a>>> + 'a>> {
        let text = self.part.of(model)?;
        Ok(match &self.words[..] {
            [] => Box::new(Frequency::all_within(text)?.take(self.k.unwrap_or(usize::MAX))),
            words => Box::new(
                words.iter().map(move |word| Frequency::within(&text, word, model.term(word)?)),
            ),
        })
    }
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        if !model.manifest().has_token_counts() {
            tell(
                "A model of format version 1 has counts of paragraphs only. For tokens, build it again",
            );
        }
        if let Some(input) = &self.input {
            let text = self.part.of(&model)?;
            let table =
                QueryTable::open(&self.files.file(input), QueryKind::Word, &self.columns.columns)?;
            let layout =
                Layout { output: self.output, names: &Frequency::COLUMNS, query_names: &["item"] };
            return answer_rows(
                table,
                &layout,
                || Resolver::new(&model),
                |resolver, rows, answers| {
                    let words: Vec<_> =
                        rows.clone().map(|index| answers.queries.get::<1>(index)[0]).collect();
                    for ((index, word), term) in rows.zip(&words).zip(resolver.terms(&words)?) {
                        answers.push(index, &Frequency::within(&text, word, term)?, write_cells);
                    }
                    Ok(())
                },
            );
        }
        for word in self
            .words
            .iter()
            .filter(|word| model.term(word).is_ok_and(|term| term == Term::NotAWord))
        {
            let reason = if model.has_index() {
                model.whole().item(word).err()
            } else {
                model.require_known(word).err()
            };
            reason.iter().for_each(tell);
        }
        self.list(self.answer(&model)?)
    }

    fn list<'a>(
        &self,
        found: impl ExactSizeIterator<Item = crate::Result<Frequency<'a>>>,
    ) -> Result<()> {
        const PRINTED_BYTES: usize = 64 << 10;
        let OutputFlags { json, csv } = self.output;
        let header = [&["item"], &Frequency::COLUMNS[..]].concat();
        if !json && !csv && found.len() <= MAX_ALIGNED_ROWS {
            let row = |found: Frequency| {
                [&[found.item.into()], &found.values().map(print::value)[..]].concat()
            };
            return print::table(
                &header,
                found.collect::<crate::Result<Vec<_>>>()?.into_iter().map(row),
            );
        }
        let (dialect, mut out) = (if csv { Dialect::Csv } else { Dialect::Tsv }, Vec::new());
        if !json {
            RowWriter::new(dialect, &mut out).row(header);
        }
        for found in found {
            let found = found?;
            if json {
                print::push_json(&found, &mut out);
            } else {
                let mut row = RowWriter::new(dialect, &mut out);
                row.text(found.item);
                write_cells(&found, &mut row);
                row.end();
            }
            if out.len() > PRINTED_BYTES {
                print::bytes(&out)?;
                out.clear();
            }
        }
        print::bytes(&out)
    }
}

fn write_cells(found: &Frequency, row: &mut RowWriter) {
    found.values().iter().for_each(|value| value.write(row));
}
