//! Story files: tables, rated stories, and a story a line.

use std::sync::Arc;

use anyhow::Result;
use lexassoc::cloze;
use lexassoc::files::{Column, Table, TextFile, number};

use super::{Place, Story, sentences, tidy, truth};

/// A novella. The limit keeps a wrong file from being tokenised for minutes.
const MAX_STORY_BYTES: usize = 256 << 10;
const MAX_SENTENCE_COLUMNS: usize = 20;

const TEXT: Column = Column::required(&["story", "text"]);
const ENDING: Column = Column::required(&["ending"]);
const FIRST_SENTENCE: Column = Column::required(&["sentence1", "InputSentence1"]);
const ABOUT: [Column; 5] = [
    Column::optional(&["id", "storyid", "InputStoryid"]),
    Column::optional(&["source_id"]),
    Column::optional(&["coherent", "label"]),
    Column::optional(&["kind"]),
    Column::optional(&["rating"]),
];

/// A line, its sentences, and its cells for [`ABOUT`].
type Row = (u64, Vec<String>, [String; 5]);

/// The stories of a file, of which there is at least one. A Story Cloze item gives two.
pub fn read(file: &TextFile, text_field: Option<&str>) -> Result<Vec<Story>> {
    let table = file.table()?;
    let first = table.text.trim_start().lines().next().unwrap_or("");
    let named = file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let rows = match text_field {
        Some(name) => texts(&table, Column::required(&[name]))?,
        None if first.matches("|||").count() == 2 => rated(&table)?,
        None if table.has(&cloze::FIRST_ENDING) => return Ok(cloze_items(&table)?.1),
        None if table.has(&FIRST_SENTENCE) => by_sentence(&table)?,
        None if table.has(&TEXT) => texts(&table, TEXT)?,
        None if table.has(&ENDING) => with_endings(&table)?,
        None if table.is_json()
            || named.split('.').skip(1).any(|extension| ["csv", "tsv"].contains(&extension))
            || first.contains([',', ';', '\t']) && !first.contains(' ') =>
        {
            let problem = "no column is named story, text, ending or sentence1. Name the stories' \
                           column with --text-field, or save a story a line as .txt";
            return Err(file.error(None, problem).into());
        }
        None => lines(&table).map(|(at, line)| (at, sentences(line), Default::default())).collect(),
    };
    stories(file, rows)
}

/// Story Cloze items, and the two stories of each.
pub fn read_cloze(file: &TextFile) -> Result<(Vec<cloze::Story>, Vec<Story>)> {
    cloze_items(&file.table()?)
}

fn cloze_items(table: &Table) -> Result<(Vec<cloze::Story>, Vec<Story>)> {
    let items = cloze::stories_in(table)?;
    let rows = items.iter().flat_map(|(line, item)| {
        [0, 1].map(|ending| {
            let all = item.context.iter().chain([&item.endings[ending]]).map(|text| tidy(text));
            let label = item.answer.map_or(String::new(), |right| (right == ending).to_string());
            let id = format!("{}:{}", item.id, ending + 1);
            (*line, all.collect(), [id, line.to_string(), label, String::new(), String::new()])
        })
    });
    let stories = stories(table.file, rows.collect())?;
    Ok((items.into_iter().map(|(_, item)| item).collect(), stories))
}

fn lines<'a>(table: &'a Table) -> impl Iterator<Item = (u64, &'a str)> {
    (1..).zip(table.text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

/// The rows of a table, whose `N` cells in `columns` hold a story. `ALL` is `N` + 5.
fn rows<const N: usize, const ALL: usize>(
    table: &Table,
    columns: [Column; N],
    story: impl Fn(&[String]) -> Vec<String>,
) -> Result<Vec<Row>> {
    let all: [_; ALL] = std::array::from_fn(|i| if i < N { columns[i] } else { ABOUT[i - N] });
    let row = |(line, cells): (u64, [String; ALL])| {
        (line, story(&cells[..N]), std::array::from_fn(|i| cells[N + i].clone()))
    };
    Ok(table.rows(&all)?.into_iter().map(row).collect())
}

fn texts(table: &Table, column: Column) -> Result<Vec<Row>> {
    rows::<1, 6>(table, [column], |cells| match serde_json::from_str::<Vec<String>>(&cells[0]) {
        Ok(listed) => filled(&listed),
        Err(_) => sentences(&cells[0]),
    })
}

fn with_endings(table: &Table) -> Result<Vec<Row>> {
    let context = Column::required(&["context"]);
    let columns = [Column { required: !table.has(&context), ..context }, ENDING];
    rows::<2, 7>(table, columns, |cells| [sentences(&cells[0]), vec![tidy(&cells[1])]].concat())
}

fn by_sentence(table: &Table) -> Result<Vec<Row>> {
    const N: usize = MAX_SENTENCE_COLUMNS;
    let names: [_; N + 1] = std::array::from_fn(|i| {
        ["sentence", "InputSentence"].map(|stem| format!("{stem}{}", i + 1))
    });
    let names = names.each_ref().map(|names| names.each_ref().map(String::as_str));
    if table.has(&Column::optional(&names[N])) {
        let problem = format!("it has over {N} sentence columns. Join them into one named story");
        return Err(table.file.error(None, problem).into());
    }
    let columns = std::array::from_fn(|i| Column { names: &names[i], required: i == 0 });
    rows::<N, { N + 5 }>(table, columns, filled)
}

fn filled(cells: &[String]) -> Vec<String> {
    cells.iter().map(|cell| tidy(cell)).filter(|sentence| !sentence.is_empty()).collect()
}

/// UNION's `id ||| story ||| votes`. The rating is the share of votes that are 0, for no fault.
fn rated(table: &Table) -> Result<Vec<Row>> {
    let row = |line: &str| {
        let [id, text, votes] = line.split("|||").map(str::trim).collect::<Vec<_>>()[..] else {
            return None;
        };
        let votes = votes.split_whitespace().map(|vote| Some(f64::from(number(vote)? == 0.0)));
        let rating = lexassoc::stats::mean(votes.collect::<Option<Vec<_>>>()?)?;
        Some((sentences(text), [id, "", "", "", &rating.to_string()].map(String::from)))
    };
    let problem = "this line is not of the form id ||| story ||| votes. Fix or remove it";
    let numbered = |(at, line)| match row(line) {
        Some((story, about)) => Ok((at, story, about)),
        None => Err(table.file.error(Some(at), problem).into()),
    };
    lines(table).map(numbered).collect()
}

fn stories(file: &TextFile, rows: Vec<Row>) -> Result<Vec<Story>> {
    if rows.is_empty() {
        return Err(file.error(None, "it is empty. Is it the right file?").into());
    }
    let [labelled, rated] = [2, 4].map(|column| rows.iter().any(|row| !row.2[column].is_empty()));
    let (file, mut stories) = (Arc::new(file.clone()), Vec::new());
    for (line, sentences, [id, source, label, kind, score]) in rows {
        let place = Place(file.clone(), line);
        let (coherent, rating) = (truth(&label), number(&score));
        let problem = match sentences.iter().map(String::len).sum() {
            0 => "this story is empty. Fill it in, or remove it".into(),
            bytes if bytes > MAX_STORY_BYTES => {
                "this story is over the limit of 256 KiB. Split it".into()
            }
            _ if labelled && coherent.is_none() => {
                format!(
                    "the label is {label:?}. It must be 1 (coherent) or 0 in every row, or in none"
                )
            }
            _ if rated && rating.is_none() => {
                format!("the rating is {score:?}. It must be a number in every row, or in none")
            }
            _ => String::new(),
        };
        if !problem.is_empty() {
            return Err(place.error(problem));
        }
        let id = if id.is_empty() { (stories.len() + 1).to_string() } else { id };
        let source = if source.is_empty() { id.clone() } else { source };
        let kind = Some(kind).filter(|kind| !kind.is_empty());
        stories.push(Story { id, sentences, source, coherent, kind, rating, place });
    }
    Ok(stories)
}
