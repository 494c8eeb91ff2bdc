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

/// Whether a command has a use for labels and ratings. If not, they may be anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Labels {
    Read,
    Ignore,
}

/// The stories of a file, of which there is at least one. A Story Cloze item gives two.
pub fn read(file: &TextFile, text_field: Option<&str>, labels: Labels) -> Result<Vec<Story>> {
    let table = file.table()?;
    let mut rows = match text_field {
        Some(name) => texts(&table, Column::required(&[name]))?,
        None if lines(&table).take(5).any(|(_, line)| is_rated(line)) => rated(&table)?,
        None if table.has(&cloze::FIRST_ENDING) => return Ok(cloze_items(&table)?.1),
        None if table.has(&FIRST_SENTENCE) => by_sentence(&table)?,
        None if table.has(&TEXT) => texts(&table, TEXT)?,
        None if table.has(&ENDING) => with_endings(&table)?,
        None if table.text.trim().is_empty() => Vec::new(),
        None if is_other_table(&table) => {
            if table.is_json() {
                // Broken JSON hides its names, and is the cause to report.
                table.rows(&[])?;
            }
            let problem = "no column is named story, text, ending or sentence1. Name the stories' \
                           column with --text-field, or save a story a line as .txt";
            return Err(file.error(None, problem).into());
        }
        None => {
            let row = |(at, line)| Ok((at, told(file, at, line)?, Default::default()));
            lines(&table).map(row).collect::<Result<_>>()?
        }
    };
    for (_, _, [_, _, label, _, rating]) in rows.iter_mut().filter(|_| labels == Labels::Ignore) {
        (*label, *rating) = Default::default();
    }
    stories(file, rows)
}

/// Whether it would be wrong to take each line for a story.
fn is_other_table(table: &Table) -> bool {
    let first = lines(table).next().map_or("", |(_, line)| line.trim());
    let name = table.file.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    table.is_json()
        || name.split('.').skip(1).any(|extension| ["csv", "tsv", "json"].contains(&extension))
        || first == "["
        || first.contains([',', ';']) && !first.contains(' ')
        || lines(table).take(5).all(|(_, line)| line.trim().contains('\t'))
}

/// The sentences of a line or cell, which is a text or a JSON list of sentences.
fn told(file: &TextFile, line: u64, text: &str) -> Result<Vec<String>> {
    let text = text.trim();
    let is_list =
        ["['", "[\"", "[["].iter().any(|start| text.starts_with(start)) && text.ends_with(']');
    match serde_json::from_str::<Vec<String>>(text) {
        Ok(listed) => Ok(filled(&listed)),
        Err(_) if is_list => {
            let problem =
                "this is a list, but not a JSON list of sentences. Join them into one text";
            Err(file.error(Some(line), problem).into())
        }
        Err(_) => Ok(sentences(text)),
    }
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

/// The rows of a table, whose `N` cells in `columns` hold a story. `ALL` is `N` + 6.
fn rows<const N: usize, const ALL: usize>(
    table: &Table,
    columns: [Column; N],
    story: impl Fn(u64, &[String]) -> Result<Vec<String>>,
) -> Result<Vec<Row>> {
    let all = [&columns[..], &[Column { required: table.has(&ENDING), ..ENDING }], &ABOUT].concat();
    let row = |(line, mut cells): (u64, [String; ALL])| {
        // The apostrophe that keeps a spreadsheet from seeing a formula, as `augment` writes it.
        let is_guarded =
            |cell: &&mut String| ["'=", "'+", "'-", "'@"].iter().any(|s| cell.starts_with(s));
        cells.iter_mut().filter(is_guarded).for_each(|cell| _ = cell.remove(0));
        let (mut sentences, ending) = (story(line, &cells[..N])?, tidy(&cells[N]));
        // Some tables have the whole story, and its ending once more.
        let is_whole = !columns[0].names.contains(&"context") && sentences.last() == Some(&ending);
        sentences.extend((!ending.is_empty() && !is_whole).then_some(ending));
        Ok((line, sentences, std::array::from_fn(|i| cells[N + 1 + i].clone())))
    };
    table.rows::<ALL>(&std::array::from_fn(|i| all[i]))?.into_iter().map(row).collect()
}

fn texts(table: &Table, column: Column) -> Result<Vec<Row>> {
    rows::<1, 7>(table, [column], |line, cells| told(table.file, line, &cells[0]))
}

/// The column of contexts must be there, but a story of one sentence leaves it empty.
fn with_endings(table: &Table) -> Result<Vec<Row>> {
    let context = Column::required(&["context"]);
    texts(table, Column { required: !table.has(&context), ..context })
}

fn by_sentence(table: &Table) -> Result<Vec<Row>> {
    // Some count from 0.
    const N: usize = MAX_SENTENCE_COLUMNS + 1;
    let names: [_; N + 1] =
        std::array::from_fn(|i| ["sentence", "InputSentence"].map(|stem| format!("{stem}{i}")));
    let names = names.each_ref().map(|names| names.each_ref().map(String::as_str));
    if table.has(&Column::optional(&names[N])) {
        let problem =
            format!("it has a column sentence{N}. Join the sentences into one named story");
        return Err(table.file.error(None, problem).into());
    }
    let columns = std::array::from_fn(|i| Column::optional(&names[i]));
    rows::<N, { N + 6 }>(table, columns, |_, cells| Ok(filled(cells)))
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
    lines(table).skip_while(|(_, title)| !title.contains("|||")).map(numbered).collect()
}

fn is_rated(line: &str) -> bool {
    line.matches("|||").count() == 2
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
        let source = match (source.is_empty(), sentences.len()) {
            (false, _) => source,
            (true, 1) => format!("story {}", stories.len()),
            (true, length) => sentences[..length - 1].join(" "),
        };
        let kind = Some(kind).filter(|kind| !kind.is_empty());
        stories.push(Story { id, sentences, source, coherent, kind, rating, place });
    }
    Ok(stories)
}
