//! Story files.

use crate::Result;
use lexassoc_files::table::{Column, Row, numbers};
use lexassoc_files::{Loaded, TextFile};

/// A Story Cloze item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Story {
    /// Its id, or its number from 1 in a file without ids.
    pub id: String,
    /// The first four sentences.
    pub context: [String; 4],
    /// The endings to choose from.
    pub endings: [String; 2],
    /// The index of the right ending, if it is known.
    pub answer: Option<usize>,
}

/// Five sentences, as in the ROCStories.
pub type WholeStory = [String; 5];

const CONTEXT: [Column; 4] = [
    Column::required(&["InputSentence1", "sentence1"]),
    Column::required(&["InputSentence2", "sentence2"]),
    Column::required(&["InputSentence3", "sentence3"]),
    Column::required(&["InputSentence4", "sentence4"]),
];

/// The column that only a table of Story Cloze items has.
pub const FIRST_ENDING: Column =
    Column::required(&["RandomFifthSentenceQuiz1", "sentence_quiz1", "ending1"]);

/// Reads a table with the official or the Hugging Face column names.
pub fn read_stories(file: &TextFile) -> Result<Vec<Story>> {
    Ok(stories_in(&file.load()?)?.into_iter().map(|(_, story)| story).collect())
}

/// The same, each with its line.
pub fn stories_in(table: &Loaded) -> Result<Vec<(u64, Story)>> {
    let [first, second, third, fourth] = CONTEXT;
    let rows = table.rows(&[
        first,
        second,
        third,
        fourth,
        FIRST_ENDING,
        Column::required(&["RandomFifthSentenceQuiz2", "sentence_quiz2", "ending2"]),
        Column::optional(&["InputStoryid", "story_id", "id"]),
        Column::optional(&["AnswerRightEnding", "answer"]),
    ])?;
    let labelled = rows.iter().any(|Row { cells: [.., answer], .. }| !answer.is_empty());
    let mut stories = Vec::with_capacity(rows.len());
    for Row { line, cells: [a, b, c, d, first, second, id, answer] } in rows {
        let answer = match numbers([&*answer], false).as_deref() {
            _ if !labelled => None,
            Ok([1.0]) => Some(0),
            Ok([2.0]) => Some(1),
            _ => {
                let rule = "It must be 1 or 2 in every row, or in none";
                let problem = format!("AnswerRightEnding is {answer:?}. {rule}");
                return Err(table.file().error(Some(line), problem).into());
            }
        };
        let id = if id.is_empty() { (stories.len() + 1).to_string() } else { id };
        stories.push((line, Story { id, context: [a, b, c, d], endings: [first, second], answer }));
    }
    Ok(stories)
}

/// Reads a table with the columns `sentence1` to `sentence5`.
pub fn read_whole_stories(file: &TextFile) -> Result<Vec<WholeStory>> {
    let [first, second, third, fourth] = CONTEXT;
    let rows = file.load()?.rows(&[
        first,
        second,
        third,
        fourth,
        Column::required(&["sentence5", "InputSentence5"]),
    ])?;
    Ok(rows.into_iter().map(|row| row.cells).collect())
}

/// The index of the story with this id or, failing that, this number from 1.
pub fn find_story(stories: &[Story], name: &str) -> Option<usize> {
    let numbered = name.parse().ok().filter(|number| (1..=stories.len()).contains(number));
    stories.iter().position(|story| story.id == name).or(numbered.map(|number: usize| number - 1))
}
