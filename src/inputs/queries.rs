//! Tables with a question in each row: a word, a text, or a pair of either.

use lexassoc_files::table::{
    Column, OwnCells, Record, Rows, Table, TableFormat, Wanted, numbers, positions,
};
use lexassoc_files::{Error, Result, TextFile};

/// What each row asks about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueryKind {
    /// One word.
    Word,
    /// Two words.
    WordPair,
    /// One text.
    Text,
    /// Two texts.
    TextPair,
}

type Names = &'static [&'static [&'static str]];

const NUMBERED: Names = &[
    &["word1", "word2"],
    &["word_a", "word_b"],
    &["w1", "w2"],
    &["term1", "term2"],
    &["term_a", "term_b"],
    &["token1", "token2"],
    &["token_a", "token_b"],
    &["text1", "text2"],
    &["text_a", "text_b"],
    &["sentence1", "sentence2"],
    &["sentence_a", "sentence_b"],
    &["item1", "item2"],
    &["item_a", "item_b"],
];
const WORD_ROLES: Names = &[
    &["prime", "target"],
    &["cue", "target"],
    &["cue", "response"],
    &["stimulus", "response"],
    &["node", "collocate"],
];
const TEXT_ROLES: Names = &[&["premise", "hypothesis"], &["question", "answer"]];
/// These are a likely first pair too, so they name columns only beside a further name.
const PLAIN_WORDS: Names = &[&["a", "b"], &["first", "second"]];
const WORDS: Names = &[&["word"], &["words"], &["term"], &["token"], &["stimulus"]];
const TEXTS: Names = &[&["text"], &["excerpt"], &["passage"], &["essay"], &["story"], &["content"]];
const ID: Column = Column::optional(&["id", "text_id", "doc_id", "essay_id", "pair_id", "uid"]);

impl QueryKind {
    /// The columns that a query takes.
    fn width(self) -> usize {
        if matches!(self, Self::Word | Self::Text) { 1 } else { 2 }
    }

    fn usual_names(self) -> impl Iterator<Item = &'static [&'static str]> {
        let lists: &[Names] = match self {
            Self::Word => &[WORDS],
            Self::WordPair => &[NUMBERED, WORD_ROLES, PLAIN_WORDS],
            Self::Text => &[TEXTS],
            Self::TextPair => &[NUMBERED, TEXT_ROLES, PLAIN_WORDS],
        };
        lists.iter().flat_map(|list| list.iter().copied())
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::Word => {
                "Give the words' column with `columns`: its name or, without a header, its number"
            }
            Self::Text => "Give the texts' column, by name or number, with `text_field`",
            _ => {
                "Give the two columns with `columns`: their names or, without a header, numbers such as 2,3"
            }
        }
    }

    /// What to look for in a table, if the user has `given` these names or numbers, or none.
    pub fn wanted(self, given: &[String]) -> Wanted<'static> {
        let mut wanted = if given.is_empty() || positions(given).is_some() {
            Wanted::optional_header(move |row| {
                let is_name = |cell: &&&str| !cell.trim().is_empty() && !is_number(cell);
                let has_further_name = row.iter().filter(is_name).count() > self.width();
                self.usual_names().any(|names| {
                    find_all(names, row).is_some()
                        && (has_further_name || !PLAIN_WORDS.contains(&names))
                })
            })
        } else {
            let given = given.to_vec();
            Wanted::header(move |row| find_all(&given, row).is_some())
        };
        wanted.spaces_separate = self == Self::WordPair;
        wanted.has_comments = matches!(self, Self::Word | Self::WordPair);
        wanted
    }
}

fn find_all(names: &[impl AsRef<str>], header: &[impl AsRef<str>]) -> Option<Vec<usize>> {
    names.iter().map(|name| Column::required(&[name.as_ref()]).find(header)).collect()
}

fn is_number(cell: &str) -> bool {
    numbers([cell.trim(), "0.5"], false).or_else(|_| numbers([cell.trim(), "0,5"], false)).is_ok()
}

/// An open table, and the columns of its queries.
pub struct QueryTable {
    table: Table<'static>,
    kind: QueryKind,
    columns: Vec<usize>,
    /// Whether nothing says which columns are meant, so that further ones may only be numbers.
    is_bare: bool,
    rows_before: u64,
    has_begun: bool,
    failure: Option<Error>,
}

/// Some rows of a [`QueryTable`].
#[derive(Debug, Clone)]
pub struct Queries {
    rows: Rows,
    /// The rows that are good. A bad one follows them.
    length: usize,
    rows_before: u64,
    columns: Vec<usize>,
    id: Option<usize>,
    header: Vec<String>,
}

impl QueryTable {
    /// Opens a table. `given` has the names of the columns, or their numbers from 1. Without any,
    /// they are found by their usual names or, in a table without a header, are the first.
    pub fn open(file: &TextFile, kind: QueryKind, given: &[String]) -> Result<Self> {
        Self::new(Table::open(file, kind.wanted(given))?, kind, given)
    }

    /// The same for a table that was opened with [`QueryKind::wanted`].
    pub fn new(table: Table<'static>, kind: QueryKind, given: &[String]) -> Result<Self> {
        if !given.is_empty() && given.len() != kind.width() {
            let wanted = if kind.width() == 1 { "one column" } else { "two columns" };
            return Err(Error::Settings(format!("`columns` must give {wanted}")));
        }
        let usual = |header| {
            let mut found = kind.usual_names().filter_map(|names| find_all(names, header));
            found.next().ok_or_else(|| {
                let names = kind.usual_names().next().unwrap_or_default().join(" or ");
                table.lacks(&format!("no column is named {names}"), kind.remedy())
            })
        };
        let named = |name: &String| table.require(&Column::required(&[name]), "Check the name");
        let columns = match (given, positions(given), table.header()) {
            ([], _, Some(header)) => usual(header)?,
            ([], _, None) => (0..kind.width()).collect(),
            (_, Some(columns), Some(header)) if columns.iter().any(|&at| at >= header.len()) => {
                return Err(table.lacks("it has too few columns", kind.remedy()));
            }
            (_, Some(columns), _) => columns,
            (_, None, _) => given.iter().map(named).collect::<Result<_>>()?,
        };
        let names = table.header().unwrap_or_default();
        if let Some(name) = columns.iter().filter_map(|&at| names.get(at)).find(|&name| {
            positions(given).is_none_or(|numbers| numbers.is_empty())
                && names.iter().filter(|other| other.trim() == name.trim()).count() > 1
        }) {
            return Err(table.lacks(&format!("two columns are named {name}"), kind.remedy()));
        }
        if !given.is_empty() && table.header().is_none() {
            table.file().note(
                "its first row is taken for data. If that is a header, give the columns by name",
            );
        }
        let is_bare = given.is_empty() && table.header().is_none();
        Ok(Self { table, kind, columns, is_bare, rows_before: 0, has_begun: false, failure: None })
    }

    /// The table.
    pub fn table(&self) -> &Table<'static> {
        &self.table
    }

    /// The table, for a caller that reads its rows itself.
    pub fn into_table(self) -> Table<'static> {
        self.table
    }

    /// The places of the columns that hold the queries.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The next rows, as they arrive. Those before a bad one come first, and then its error. A table
    /// that is only a header gives no rows, once.
    pub fn next_rows(&mut self) -> Result<Option<Queries>> {
        self.failure.take().map_or(Ok(()), Err)?;
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let no_rows = (is_first && self.table.header().is_some()).then(Rows::default);
        let Some(rows) = self.table.next_rows()?.or(no_rows) else { return Ok(None) };
        let bad =
            rows.iter().enumerate().find_map(|(index, row)| Some((index, self.check(row).err()?)));
        let length = bad.as_ref().map_or(rows.len(), |(index, _)| *index);
        self.failure = bad.map(|(_, error)| error);
        if length == 0 && self.failure.is_some() {
            return self.next_rows();
        }
        self.rows_before += length as u64;
        Ok(Some(Queries {
            rows,
            length,
            rows_before: self.rows_before - length as u64,
            columns: self.columns.clone(),
            id: self.table.find(&ID),
            header: self.table.header().unwrap_or_default().into(),
        }))
    }

    #[inline]
    fn check(&self, row: Record) -> Result<()> {
        let cells = row.cells().len();
        if self.table.header().is_some() || self.is_bare && cells == self.columns.len() {
            return Ok(());
        }
        let is_extra = |column| !row.value(column).is_empty() && !is_number(row.cell(column));
        if self.is_bare && (self.columns.len()..cells).any(is_extra) {
            let problem = format!(
                "this row has {cells} fields, and no header with the usual names says which are meant"
            );
            let quoting = "If one holds the separator, put it in quotation marks";
            return Err(self.table.misplaced_header().unwrap_or_else(|| {
                self.table.error(row.line, format!("{problem}. {}. {quoting}", self.kind.remedy()))
            }));
        }
        // A sheet or a JSON list may end a row early. In text, a separator is missing.
        let is_text = matches!(self.table.format(), TableFormat::Delimited(_));
        if is_text && self.columns.iter().any(|&column| column >= cells) {
            let expected = match (self.is_bare, self.kind) {
                (true, QueryKind::TextPair) => "two texts with a tab between them".into(),
                (true, _) => "two words, with the same separator in every line".into(),
                _ => format!("{} fields", self.columns.iter().max().map_or(0, |last| last + 1)),
            };
            return Err(self.table.error(row.line, format!("expected {expected}. Fix the line")));
        }
        Ok(())
    }
}

impl Queries {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The names of the table's columns so far; none without a header.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// A whole row.
    #[inline]
    pub fn row(&self, index: usize) -> Record<'_> {
        self.rows.get(index)
    }

    /// The word or text of a row, or the two. An empty one is missing.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [&str; N] {
        let row = self.rows.get(index);
        std::array::from_fn(|at| row.value(self.columns[at]))
    }

    /// Whether the table has a column of ids.
    pub fn has_ids(&self) -> bool {
        self.id.is_some()
    }

    /// A row's cell in the column of ids or, without one, its number from 1.
    pub fn id(&self, index: usize) -> String {
        let number = || (self.rows_before + index as u64 + 1).to_string();
        self.id.map_or_else(number, |column| self.rows.get(index).value(column).into())
    }

    /// The name of a column. Without a header, it is its number.
    pub fn name(&self, column: usize) -> String {
        self.header.get(column).cloned().unwrap_or_else(|| format!("column{}", column + 1))
    }

    /// The number of columns that any of these rows fills, or that the header names.
    pub fn width(&self) -> usize {
        let widest = (0..self.length).map(|index| self.rows.get(index).width()).max();
        let needed = self.columns.iter().map(|column| column + 1);
        needed.chain(widest).fold(self.header.len(), usize::max)
    }

    /// All the cells of a row, as they were typed.
    pub fn own_cells(&self, index: usize) -> OwnCells {
        let row = self.rows.get(index);
        let columns = 0..row.width().max(self.header.len());
        columns.map(|column| (self.name(column), row.cell(column).into())).collect()
    }

    /// The same without those of its query.
    pub fn other_cells(&self, index: usize) -> OwnCells {
        if self.header.len().max(self.rows.get(index).cells().len()) <= self.columns.len() {
            return Vec::new();
        }
        let cells = self.own_cells(index).into_iter().enumerate();
        cells.filter(|(at, _)| !self.columns.contains(at)).map(|(_, cell)| cell).collect()
    }
}
