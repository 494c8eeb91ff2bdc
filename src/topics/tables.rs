//! Topics in a table with a header: a topic a row, a topic a column, or a word a row.

use hashbrown::HashMap;
use lexassoc_files::Result;
use lexassoc_files::table::{Column, Record, Rows, Table, column_key};

use super::entries::{Topic, heaviest_first, word, words};

const TOPIC: Column =
    Column::optional(&["topic", "topic_id", "topic_number", "topic_no", "topic_num"]);
const WORD: Column = Column::optional(&["term", "word", "token", "feature"]);
const WEIGHT: Column = Column::optional(&[
    "beta",
    "weight",
    "probability",
    "prob",
    "score",
    "phi",
    "value",
    "c_tf_idf",
    "count",
    "freq",
    "n",
]);
const RANK: Column = Column::optional(&["rank"]);
/// The columns that may hold all of a topic's words, the likeliest first.
const LISTS: [&str; 12] = [
    "representation",
    "top_words",
    "top_terms",
    "topic_words",
    "topic_keywords",
    "keywords",
    "words",
    "terms",
    "word",
    "term",
    "topic",
    "topics",
];

/// The columns whose names are one of `stems`, a number, and one of `endings`.
fn numbered(header: &[impl AsRef<str>], stems: &[&str], endings: &[&str]) -> Vec<usize> {
    let is_numbered = |name: &str| {
        let key = column_key(name);
        let number = |rest: &str| {
            endings
                .iter()
                .any(|end| rest.strip_suffix(end).is_some_and(|n| n.parse::<u32>().is_ok()))
        };
        !name.trim_start().starts_with(char::is_numeric)
            && !name.contains(':')
            && stems.iter().any(|stem| key.strip_prefix(stem).is_some_and(number))
    };
    (0..header.len()).filter(|&at| is_numbered(header[at].as_ref())).collect()
}

/// As R's topicmodels writes `terms()`. pandas keeps BERTopic's numbers, which start at −1.
fn topic_columns(header: &[impl AsRef<str>]) -> Vec<usize> {
    let counted = counted_columns(header, -1);
    if counted.len() > 1 {
        counted
    } else {
        numbered(header, &["topic"], &["", "words", "word", "terms"])
    }
}

/// A column for each rank: named so by hand, by R for a matrix, or by pandas for a list of lists.
fn rank_columns(header: &[impl AsRef<str>]) -> Vec<usize> {
    let named = [&["word", "term", "topword", "keyword"][..], &["v", "x"]]
        .map(|stems| numbered(header, stems, &[""]));
    // A topic may have words like "v8", but not from the first number on.
    let starts_early = |columns: &Vec<usize>| {
        let number = |&at: &usize| {
            column_key(header[at].as_ref()).trim_start_matches(char::is_alphabetic).parse::<u32>()
        };
        columns.len() > 1
            && matches!((number(&columns[0]), number(&columns[1])), (Ok(0), Ok(1)) | (Ok(1), Ok(2)))
    };
    let counted = [0, 1].map(|first| counted_columns(header, first));
    named.into_iter().chain(counted).find(starts_early).unwrap_or_default()
}

/// The last columns, if their names count up from `first`, and at most one stands before them.
fn counted_columns(header: &[impl AsRef<str>], first: i64) -> Vec<usize> {
    let end =
        header.iter().rposition(|name| !name.as_ref().trim().is_empty()).map_or(0, |last| last + 1);
    let counts_up = |&start: &usize| {
        (start..end).zip(first..).all(|(at, n)| header[at].as_ref().trim().parse() == Ok(n))
    };
    (0..2).find(counts_up).map_or(Vec::new(), |start| (start..end).collect())
}

pub(super) fn is_header(row: &[&str]) -> bool {
    let filled = row.iter().filter(|cell| !cell.trim().is_empty()).count();
    topic_columns(row).len() > usize::from(filled == 1)
        || !rank_columns(row).is_empty()
        || Column::optional(&LISTS).find(row).is_some()
}

/// The topics, and how they were laid out; `None` if the rows do not bear the header out. `given`
/// names the column that has each topic's words.
pub(super) fn read(
    table: &mut Table,
    given: Option<&str>,
) -> Result<Option<(Vec<Topic>, &'static str)>> {
    let given = given
        .map(|name| table.require(&Column::required(&[name]), "Check the name"))
        .transpose()?;
    let rows = table.all_rows()?;
    let header = table.header().unwrap_or_default();
    let index = header.first().filter(|name| name.trim().is_empty()).map(|_| 0);
    let topic = table.find(&TOPIC);
    let by_row = |list: Option<usize>, entries: &dyn Fn(Record) -> Vec<String>| {
        let id =
            topic.filter(|_| topic != list).or(table.find(&Column::optional(&["id"]))).or(index);
        let topics = rows.iter().map(|row| Topic {
            row: row.cells().map(String::from).collect(),
            ..Topic::new(id.map(|id| row.value(id)), entries(row))
        });
        Some((topics.collect(), "one a row"))
    };

    if let (Some(topic), Some(term)) = (topic, given.or(table.find(&WORD)))
        && topic != term
        && let topics = by_word(table, &rows, topic, term)?
        && topics.len() < rows.len()
    {
        return Ok(Some((topics, "a word a row")));
    }
    let has_lists = |&column: &usize| {
        rows.iter().any(|row| {
            words(row.value(column)).len() > 1 && super::lines::label(row.value(column)).is_none()
        })
    };
    let mut lists = LISTS.iter().filter_map(|name| table.find(&Column::optional(&[name])));
    let (ranks, columns) = (rank_columns(header), topic_columns(header));
    // pandas numbers its columns even where one of them has all the words.
    let all_words =
        ranks.iter().copied().find(|&at| rows.iter().all(|row| row.value(at).contains("*\"")));
    Ok(if given.is_none() && all_words.is_some() {
        by_row(None, &|row| all_words.into_iter().flat_map(|at| words(row.value(at))).collect())
    } else if given.is_none() && !ranks.is_empty() {
        by_row(None, &|row| ranks.iter().map(|&at| word(row.value(at))).collect())
    } else if given.is_none() && !columns.is_empty() {
        let of_column = |&at: &usize| {
            Topic::new(Some(&header[at]), rows.iter().map(|row| word(row.value(at))).collect())
        };
        Some((columns.iter().map(of_column).collect(), "one a column"))
    } else {
        given
            .or(lists.find(has_lists))
            .and_then(|list| by_row(Some(list), &|row| words(row.value(list))))
    })
}

/// The rows of a topic may lie anywhere, and in any order if they have a weight or a rank.
fn by_word(table: &Table, rows: &Rows, topic: usize, term: usize) -> Result<Vec<Topic>> {
    let weights = match (table.find(&RANK), table.find(&WEIGHT)) {
        (Some(rank), _) => table.numbers(rows, rank)?.into_iter().map(|rank| -rank).collect(),
        (None, Some(weight)) => table.numbers(rows, weight)?,
        (None, None) => vec![0.0; rows.len()],
    };
    let (mut places, mut topics) = (HashMap::new(), Vec::new());
    for (row, weight) in rows.iter().zip(weights) {
        let place = *places.entry(row.value(topic)).or_insert_with(|| {
            topics.push((row.value(topic), Vec::new()));
            topics.len() - 1
        });
        let (_, weighted) = &mut topics[place];
        weighted.push((row.value(term).to_owned(), weight));
    }
    Ok(topics
        .into_iter()
        .map(|(id, weighted)| Topic::new(Some(id), heaviest_first(weighted)))
        .collect())
}
