//! Stop lists.

use lexassoc_files::table::{Column, Wanted};
use lexassoc_files::{Result, TextFile};

const WORDS: Column = Column::required(&["word", "words", "stopword", "stopwords", "stoplist"]);
/// Stop phrases are shorter than this on average, so longer lines are words between spaces.
const PHRASE_WORDS: usize = 3;

/// Reads the entries of a stop list: a table's column `word`, or text with an entry between line
/// ends, commas, semicolons or tabs. Spaces separate them too in a list that is one line, or has long
/// ones. `#` starts a comment, as does `|` in Snowball's lists.
pub fn read_stop_list(file: &TextFile) -> Result<Vec<String>> {
    let loaded = file.load()?;
    let mut wanted = Wanted::optional_header(|row| {
        // A list on one line may have "word" among its words.
        WORDS.find(row).is_some() && row.iter().filter(|cell| !cell.trim().is_empty()).count() <= 3
    });
    wanted.has_comments = true;
    let mut table = loaded.table(wanted)?;
    let is_json = table.format() == lexassoc_files::table::TableFormat::Json;
    let (None, false, Some(text)) = (table.header(), is_json, loaded.text()?) else {
        let column = table.header().map(|_| table.require(&WORDS, "Name the column of words so"));
        let (column, rows) = (column.transpose()?, table.all_rows()?);
        let cells = rows.iter().flat_map(|row| row.cells().enumerate());
        let cells = cells.filter(|&(at, _)| column.is_none_or(|column| column == at));
        return Ok(entries(cells.map(|(_, cell)| cell)));
    };
    let lines = text.lines().map(|line| line.split(['#', '|']).next().unwrap_or(""));
    let parts = entries(lines.flat_map(|line| line.split([',', ';', '\t'])));
    let words = |part: &String| part.split_whitespace().count();
    let has_spaces =
        parts.len() == 1 || parts.iter().map(words).sum::<usize>() > PHRASE_WORDS * parts.len();
    Ok(if has_spaces {
        entries(parts.iter().flat_map(|part| part.split_whitespace()))
    } else {
        parts
    })
}

fn entries<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let parts = parts.map(|part| part.trim().trim_matches('"'));
    parts.filter(|part| !part.is_empty()).map(String::from).collect()
}
