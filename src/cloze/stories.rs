//! Story files.

use crate::Result;
use crate::files::{Column, TextFile, number};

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

const fn required(names: &'static [&'static str]) -> Column {
    Column { names, required: true }
}

const CONTEXT: [Column; 4] = [
    required(&["InputSentence1", "sentence1"]),
    required(&["InputSentence2", "sentence2"]),
    required(&["InputSentence3", "sentence3"]),
    required(&["InputSentence4", "sentence4"]),
];

/// Reads CSV, TSV or JSON Lines with the official or the Hugging Face column names.
pub fn read_stories(file: &TextFile) -> Result<Vec<Story>> {
    let [first, second, third, fourth] = CONTEXT;
    let rows = file.table(&[
        first,
        second,
        third,
        fourth,
        required(&["RandomFifthSentenceQuiz1", "sentence_quiz1", "ending1"]),
        required(&["RandomFifthSentenceQuiz2", "sentence_quiz2", "ending2"]),
        Column { names: &["InputStoryid", "story_id", "id"], required: false },
        Column { names: &["AnswerRightEnding", "answer"], required: false },
    ])?;
    let labelled = rows.iter().any(|(_, [.., answer])| !answer.is_empty());
    let story =
        |(index, (line, [a, b, c, d, first, second, id, answer])): (usize, (u64, [String; 8]))| {
            let answer = match number(&answer) {
            _ if !labelled => None,
            Some(1.0) => Some(0),
            Some(2.0) => Some(1),
            _ => return Err(file.error(
                Some(line),
                format!(
                    "AnswerRightEnding is {answer:?}. It must be 1 or 2 in every row, or in none"
                ),
            )),
        };
            let id = if id.is_empty() { (index + 1).to_string() } else { id };
            Ok(Story { id, context: [a, b, c, d], endings: [first, second], answer })
        };
    rows.into_iter().enumerate().map(story).collect()
}

/// Reads a table with the columns `sentence1` to `sentence5`.
pub fn read_whole_stories(file: &TextFile) -> Result<Vec<WholeStory>> {
    let [first, second, third, fourth] = CONTEXT;
    let rows =
        file.table(&[first, second, third, fourth, required(&["sentence5", "InputSentence5"])])?;
    Ok(rows.into_iter().map(|(_, sentences)| sentences).collect())
}

/// The index of the story with this id or, failing that, this number from 1.
pub fn find_story(stories: &[Story], name: &str) -> Option<usize> {
    let numbered = name.parse().ok().filter(|number| (1..=stories.len()).contains(number));
    stories.iter().position(|story| story.id == name).or(numbered.map(|number: usize| number - 1))
}
