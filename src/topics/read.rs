//! Files with one topic a line.

use crate::Result;
use crate::files::{SEPARATORS, Separator, TextFile, column_key, number};

/// Reads topics: a line's entries stand between tabs, commas or semicolons, or else spaces.
///
/// It also reads JSON lists, MALLET's topic keys, a label like `Topic 3:` before the words, and
/// a table whose header names the column with the words, or the columns `word1`, `word2`, ….
pub fn read_topics(file: &TextFile) -> Result<Vec<Vec<String>>> {
    let text = file.read()?;
    let lines: Vec<_> = text
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("# "))
        .collect();
    let header = (0..lines.len().min(6))
        .find_map(|at| Some((at, Header::parse(lines[at], lines.get(at + 1)?)?)));
    let topics: Vec<_> = match header {
        _ if text.trim_start().starts_with('{') || is_nested(&text) => serde_json::from_str(&text)
            .map_err(|cause| {
                let problem =
                    "this is not a JSON list of lists of words. Save it so, or a topic a line";
                file.error(Some(cause.line() as u64), problem)
            })?,
        Some((at, header)) => lines[at + 1..].iter().map(|line| header.entries(line)).collect(),
        None => lines.into_iter().map(entries).collect(),
    };
    if topics.is_empty() {
        return Err(file.error(None, "it has no topics. Each line should hold the words of one"));
    }
    Ok(topics)
}

fn is_nested(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('[');
    inside.is_some_and(|inside| {
        inside.starts_with('\n') || inside.trim_start().starts_with(['[', '{', '('])
    })
}

fn fields(separator: Separator, line: &str) -> Vec<String> {
    separator.split(line).filter(|field| !field.is_empty()).map(String::from).collect()
}

fn entries(line: &str) -> Vec<String> {
    if let Ok(list) = serde_json::from_str(line) {
        return list;
    }
    let is_label =
        |label: &str| column_key(label).trim_start_matches("topic").parse::<u64>().is_ok();
    let labelled = line
        .split_once(':')
        .filter(|(label, rest)| is_label(label) && rest.starts_with([' ', '\t']));
    let line = labelled.map_or(line, |(_, words)| words);
    for separator in SEPARATORS {
        match &fields(separator, line)[..] {
            // One field of words, perhaps after the topic's number and weight.
            [numbers @ .., words]
                if words.contains(' ')
                    && words.len() < line.trim().len()
                    && numbers.iter().all(|n| number(n).is_some()) =>
            {
                return entries(words);
            }
            all @ [_, _, ..] => return all.to_vec(),
            _ => {}
        }
    }
    fields(Separator::Spaces, line)
}

struct Header {
    separator: Separator,
    columns: Vec<usize>,
}

impl Header {
    fn parse(line: &str, next: &str) -> Option<Self> {
        const NAMES: &[&str] = &[
            "topic",
            "topics",
            "words",
            "topicwords",
            "topwords",
            "terms",
            "keywords",
            "representation",
        ];
        SEPARATORS.into_iter().filter(|&separator| separator != Separator::Spaces).find_map(
            |separator| {
                let keys: Vec<_> = separator.split(line).map(|name| column_key(&name)).collect();
                let cells: Vec<_> = separator.split(next).collect();
                let has_words = |at: &usize| {
                    NAMES.contains(&&*keys[*at])
                        && cells.get(*at).is_some_and(|cell| entries(cell).len() > 1)
                };
                let is_numbered = |at: &usize| {
                    keys[*at].strip_prefix("word").is_some_and(|n| n.parse::<u32>().is_ok())
                };
                let numbered: Vec<_> = (0..keys.len()).filter(is_numbered).collect();
                let is_wide = numbered.len() > 1
                    && matches!(&*keys[numbered[0]], "word0" | "word1")
                    && !cells.iter().any(|cell| cell.starts_with("word"));
                let columns =
                    if is_wide { numbered } else { vec![(0..keys.len()).rfind(has_words)?] };
                Some(Self { separator, columns })
            },
        )
    }

    fn entries(&self, line: &str) -> Vec<String> {
        let cells: Vec<_> = self.separator.split(line).collect();
        let mut cells = self
            .columns
            .iter()
            .filter_map(|&column| cells.get(column))
            .filter(|cell| !cell.is_empty());
        match self.columns[..] {
            [_] => cells.next().map(|cell| entries(cell)).unwrap_or_default(),
            _ => cells.map(|cell| cell.to_string()).collect(),
        }
    }
}
