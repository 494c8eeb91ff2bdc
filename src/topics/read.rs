//! Files of topics, as topic models' programs write them.

use lexassoc_files::table::{Column, TableFormat, Wanted};
use lexassoc_files::{Loaded, TextFile};

use super::entries::Topic;
use super::literal::Literal;
use super::{lines, tables};
use crate::Result;

/// The topics of a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TopicFile {
    /// At least one.
    pub topics: Vec<Topic>,
    /// The names of the cells of each topic's row, if it has one.
    pub header: Vec<String>,
}

impl TopicFile {
    /// Each topic's entries, as the scorers take them.
    pub fn words(&self) -> Vec<Vec<String>> {
        self.topics.iter().map(|topic| topic.words.clone()).collect()
    }
}

/// Reads topics in any of the layouts that `docs/tables.md` lists, and refuses others. `column`
/// names the column with the words, in a table that calls it something unusual.
pub fn read_topics(file: &TextFile, column: Option<&str>) -> Result<TopicFile> {
    let loaded = file.load()?;
    let text = loaded.text()?;
    let whole = text.as_deref().filter(|_| column.is_none()).and_then(Literal::parse);
    let mut found = match whole.as_ref().and_then(of_literal) {
        Some(topics) => TopicFile { topics, header: Vec::new() },
        None => of_rows(&loaded, text, column)?,
    };
    if let Some(outliers) = found.topics.iter().position(|topic| topic.id.as_deref() == Some("-1"))
    {
        found.topics.remove(outliers);
        file.note(
            "topic -1 is BERTopic's outliers and no topic, so it is left out, of the mean too",
        );
    }
    if found.topics.is_empty() {
        return Err(file
            .error(None, "it has no topics. Each line should hold the words of one")
            .into());
    }
    Ok(found)
}

/// A file that is one value: the topics, or a model that has them.
fn of_literal(value: &Literal) -> Option<Vec<Topic>> {
    match value {
        Literal::Map(fields) => {
            // BERTopic's `topics.json`, and OCTIS's output.
            let inner = ["topic_representations", "topics"]
                .iter()
                .find_map(|name| fields.iter().find(|(key, _)| key == name));
            if let Some((_, topics)) = inner {
                return of_literal(topics);
            }
            let is_id = |key: &str| key.parse::<i64>().is_ok() || lines::label(key).is_some();
            let are_topics =
                fields.iter().all(|(key, topic)| is_id(key) || matches!(topic, Literal::List(_)));
            fields
                .iter()
                .map(|(id, topic)| Topic::of_literal(Some(id), topic).filter(|_| are_topics))
                .collect()
        }
        Literal::List(items) => {
            let is_nested = |item: &Literal| matches!(item, Literal::List(_) | Literal::Map(_));
            let several = items.iter().map(|item| {
                Topic::of_literal(None, item).filter(|t| is_nested(item) && t.words.len() > 1)
            });
            let several: Option<_> = several.collect();
            let mixed = || {
                items
                    .iter()
                    .map(|item| Topic::of_literal(None, item).filter(|_| is_nested(item)))
                    .collect()
            };
            several.or_else(|| Topic::of_literal(None, value).map(|one| vec![one])).or_else(mixed)
        }
        _ => None,
    }
}

fn of_rows(loaded: &Loaded, text: Option<String>, column: Option<&str>) -> Result<TopicFile> {
    let mut wanted = match column {
        Some(name) => Wanted::header(move |row| Column::required(&[name]).find(row).is_some()),
        None => Wanted::optional_header(tables::is_header),
    };
    // R's `write.table` has spaces between quoted cells.
    wanted.spaces_separate = text.as_ref().is_some_and(|text| text.starts_with('"'));
    wanted.has_comments = true;
    // Python's printed lists start like JSON, and are read as lines.
    let is_printed = text.as_ref().is_some_and(|text| text.trim_start().starts_with("[('"));
    let mut table = (!is_printed).then(|| loaded.table(wanted)).transpose()?;
    if let Some(table) = table.as_mut().filter(|table| table.header().is_some() || column.is_some())
    {
        if let Some((topics, layout)) = tables::read(table, column)? {
            loaded.file().note(format_args!("topics are read as {layout}"));
            let has_rows = topics.iter().any(|topic| !topic.row.is_empty());
            let header = table.header().filter(|_| has_rows).unwrap_or_default().into();
            return Ok(TopicFile { topics, header });
        }
        if !matches!(table.format(), TableFormat::Delimited(_)) {
            let remedy = "Give the column that has them with `columns`";
            return Err(table.lacks("no column has topics' words", remedy).into());
        }
    }
    // A sheet without a header is read as its lines would be.
    let text = match (text, table) {
        (None, Some(mut table)) => table
            .all_rows()?
            .iter()
            .map(|row| Vec::from_iter(row.cells()).join("\t") + "\n")
            .collect(),
        (text, _) => text.unwrap_or_default(),
    };
    let is_data = |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("# ");
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| is_data(line)).collect();
    Ok(TopicFile { topics: lines::read(loaded.file(), &lines)?, header: Vec::new() })
}
