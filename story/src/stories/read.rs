//! Story files: tables, rated stories, and a story a line.

use std::sync::Arc;

use anyhow::Result;
use lexassoc::cloze;
use lexassoc::files::table::{Column, OwnCells, Record, Table, TableFormat, Wanted};
use lexassoc::files::{Loaded, TextFile};

use super::{Origin, Story, number, sentences, tidy, truth};

/// A novella. The limit keeps a wrong file from being tokenised for minutes.
const MAX_STORY_BYTES: usize = 256 << 10;
const MAX_SENTENCE_COLUMNS: usize = 20;

const TEXT: Column = Column::required(&["story", "text"]);
const ENDING: Column = Column::required(&["ending"]);
const FIRST_SENTENCE: Column = Column::required(&["sentence1", "InputSentence1"]);
const CONTEXT: Column = Column::required(&["context"]);
const ID: Column = Column::optional(&["id", "storyid", "InputStoryid"]);
const SOURCE: Column = Column::optional(&["source_id"]);
const LABEL: Column = Column::optional(&["coherent", "label"]);
const KIND: Column = Column::optional(&["kind"]);
const RATING: Column = Column::optional(&["rating"]);

/// A story as its file has it, before it is checked.
#[derive(Debug, Default)]
struct Told {
    line: u64,
    sentences: Vec<String>,
    id: String,
    source: String,
    label: String,
    kind: String,
    rating: Option<f64>,
    own_cells: OwnCells,
}

/// Whether a command has a use for labels and ratings. If not, they may be anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Labels {
    Read,
    Ignore,
}

/// The stories of a file, of which there is at least one. A Story Cloze item gives two.
pub fn read(file: &TextFile, text_field: Option<&str>, labels: Labels) -> Result<Vec<Story>> {
    let loaded = file.load()?;
    let text = loaded.text()?.unwrap_or_default();
    if text_field.is_none() && lines(&text).take(5).any(|(_, line)| is_rated(line)) {
        return stories(file, rated(file, &text)?);
    }
    let given = text_field.map(|name| [name]);
    let given = given.as_ref().map(|names| Column::required(names));
    let usual = [cloze::FIRST_ENDING, FIRST_SENTENCE, TEXT, ENDING];
    let mut wanted = Wanted::optional_header(move |row| match given {
        Some(column) => column.find(row).is_some(),
        None => !is_prose(row) && usual.iter().any(|column| column.find(row).is_some()),
    });
    wanted.lines_are_cells = true;
    let mut table = loaded.table(wanted)?;
    let is_plain = table.format() == TableFormat::Delimited(None) && table.header().is_none();
    if is_plain && given.is_none() && !starts_with_names(&text) {
        let told =
            |(line, text)| Ok(Told { line, sentences: told(file, line, text)?, ..Told::default() });
        return stories(file, lines(&text).map(told).collect::<Result<_>>()?);
    }
    if given.is_none() && table.find(&cloze::FIRST_ENDING).is_some() {
        return Ok(cloze_items(&loaded)?.1);
    }
    let layout = StoryColumns::of(&table, given)?;
    stories(file, of_rows(&mut table, &layout, labels)?)
}

/// Whether a row is a sentence that was split at its commas, and so no header.
fn is_prose(row: &[&str]) -> bool {
    let is_spaced = row.len() == 1 || row.iter().any(|cell| cell.starts_with(' '));
    is_spaced
        && row
            .last()
            .is_some_and(|last| last.trim_end_matches(['"', '”', ' ']).ends_with(['.', '!', '?']))
}

/// Whether the first line is some table's header, so that lines are no stories.
fn starts_with_names(text: &str) -> bool {
    lines(text)
        .next()
        .is_some_and(|(_, line)| line.contains([',', ';']) && !line.trim().contains(' '))
}

/// Where a table has its stories. Any of them may have a column of endings beside.
enum StoryColumns {
    Whole(usize),
    /// All but the ending. A story of one sentence leaves it empty.
    Context(usize),
    Sentences(Vec<usize>),
}

impl StoryColumns {
    fn of(table: &Table, given: Option<Column>) -> Result<Self> {
        let remedy = "Name the stories' column with `text_field`, or save a story a line as .txt";
        if let Some(column) = given {
            return Ok(Self::Whole(table.require(&column, "Check the name")?));
        }
        let sentence = |number| {
            let names = ["sentence", "InputSentence"].map(|stem| format!("{stem}{number}"));
            table.find(&Column::optional(&[&names[0], &names[1]]))
        };
        Ok(if table.find(&FIRST_SENTENCE).is_some() {
            // Some count from 0.
            let width = table.header().map_or(0, <[_]>::len);
            Self::Sentences((0..=width.max(MAX_SENTENCE_COLUMNS)).filter_map(sentence).collect())
        } else if let Some(column) = table.find(&TEXT) {
            Self::Whole(column)
        } else if table.find(&ENDING).is_some() {
            Self::Context(table.require(&CONTEXT, remedy)?)
        } else {
            return Err(table
                .lacks("no column is named story, text, ending or sentence1", remedy)
                .into());
        })
    }
}

fn of_rows(table: &mut Table, layout: &StoryColumns, labels: Labels) -> Result<Vec<Told>> {
    let rows = table.required_rows()?;
    let [id, source, kind, ending] = [ID, SOURCE, KIND, ENDING].map(|column| table.find(&column));
    let [label, rating] =
        [LABEL, RATING].map(|column| table.find(&column).filter(|_| labels == Labels::Read));
    let rating = rating.filter(|&column| rows.iter().any(|row| !row.value(column).is_empty()));
    let ratings = rating.map(|column| table.numbers(&rows, column)).transpose()?;
    let names = table.header().unwrap_or_default();
    let of_row = |(index, row): (usize, Record)| {
        let cell = |column: Option<usize>| column.map_or("", |column| unguarded(row.value(column)));
        let mut sentences = match *layout {
            StoryColumns::Whole(at) | StoryColumns::Context(at) => {
                told(table.file(), row.line, cell(Some(at)))?
            }
            StoryColumns::Sentences(ref columns) => {
                filled(columns.iter().map(|&at| cell(Some(at))))
            }
        };
        let last = tidy(cell(ending));
        if ending.is_some() && last.is_empty() {
            return Err(table
                .error(row.line, "ending is empty. Fill it in, or remove the row")
                .into());
        }
        // Some tables have the whole story, and its ending once more.
        let is_whole =
            !matches!(layout, StoryColumns::Context(_)) && sentences.last() == Some(&last);
        sentences.extend((ending.is_some() && !is_whole).then_some(last));
        Ok(Told {
            line: row.line,
            sentences,
            id: cell(id).into(),
            source: cell(source).into(),
            label: cell(label).into(),
            kind: cell(kind).into(),
            rating: ratings.as_ref().map(|ratings| ratings[index]),
            own_cells: names
                .iter()
                .enumerate()
                .map(|(at, name)| (name.clone(), row.cell(at).into()))
                .collect(),
        })
    };
    rows.iter().enumerate().map(of_row).collect()
}

/// A cell without the apostrophe that keeps a spreadsheet from seeing a formula, as `augment`
/// writes it.
fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

/// The sentences of a line or cell, which is a text or a JSON list of sentences.
fn told(file: &TextFile, line: u64, text: &str) -> Result<Vec<String>> {
    let text = text.trim();
    let is_list =
        ["['", "[\"", "[["].iter().any(|start| text.starts_with(start)) && text.ends_with(']');
    match serde_json::from_str::<Vec<String>>(text) {
        Ok(listed) => Ok(filled(listed.iter().map(String::as_str))),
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
    cloze_items(&file.load()?)
}

fn cloze_items(table: &Loaded) -> Result<(Vec<cloze::Story>, Vec<Story>)> {
    let items = cloze::stories_in(table)?;
    let rows = items.iter().flat_map(|(line, item)| {
        [0, 1].map(|ending| {
            let all = item.context.iter().chain([&item.endings[ending]]).map(|text| tidy(text));
            let label = item.answer.map_or(String::new(), |right| (right == ending).to_string());
            let id = format!("{}:{}", item.id, ending + 1);
            Told {
                line: *line,
                sentences: all.collect(),
                id,
                source: line.to_string(),
                label,
                ..Told::default()
            }
        })
    });
    let stories = stories(table.file(), rows.collect())?;
    Ok((items.into_iter().map(|(_, item)| item).collect(), stories))
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

fn filled<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    cells.map(tidy).filter(|sentence| !sentence.is_empty()).collect()
}

/// UNION's `id ||| story ||| votes`. The rating is the share of votes that are 0, for no fault.
fn rated(file: &TextFile, text: &str) -> Result<Vec<Told>> {
    let parse = |line, text: &str| {
        let [id, text, votes] = text.split("|||").map(str::trim).collect::<Vec<_>>()[..] else {
            return None;
        };
        let votes = votes.split_whitespace().map(|vote| Some(f64::from(number(vote)? == 0.0)));
        let rating = Some(lexassoc::stats::mean(votes.collect::<Option<Vec<_>>>()?)?);
        Some(Told { line, sentences: sentences(text), id: id.into(), rating, ..Told::default() })
    };
    let problem = "this line is not of the form id ||| story ||| votes. Fix or remove it";
    let told = |(line, text)| Ok(parse(line, text).ok_or_else(|| file.error(Some(line), problem))?);
    lines(text).skip_while(|(_, title)| !title.contains("|||")).map(told).collect()
}

fn is_rated(line: &str) -> bool {
    line.matches("|||").count() == 2
}

fn stories(file: &TextFile, rows: Vec<Told>) -> Result<Vec<Story>> {
    if rows.is_empty() {
        return Err(file.error(None, "it is empty. Is it the right file?").into());
    }
    let labelled = rows.iter().any(|row| !row.label.is_empty());
    let (file, mut stories) = (Arc::new(file.clone()), Vec::new());
    for Told { line, sentences, id, source, label, kind, rating, own_cells } in rows {
        let place = Origin(file.clone(), line);
        let coherent = truth(&label);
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
        stories.push(Story {
            id,
            sentences,
            source,
            coherent,
            kind,
            faults: None,
            rating,
            place,
            own_cells,
        });
    }
    Ok(stories)
}
