//! The formats with one token a line: CoNLL-U and vertical text.

use super::markup::{Tag, unescape};
use super::reader::{Reader, State};
use super::sentence::Sentence;
use crate::lines::{after_last_line, before_last_line, lines};
use crate::options::ReadOptions;
use crate::units::{Problem, Units};

const CONLLU_COLUMNS: usize = 10;

/// What a line ends, from the smallest to the largest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Sentence,
    Paragraph,
    Document,
}

pub(super) struct Columns {
    conllu: bool,
    /// The column to read, from 0.
    column: usize,
    /// That of the word, which stands in where the other is unknown.
    word_column: usize,
    /// Whether each value ends in its part of speech, as Sketch Engine's `cat-n` does.
    has_suffixes: bool,
    /// What ends a paragraph: a sentence, in a file that marks no paragraphs.
    paragraph_end: Mark,
    /// Whether only punctuation shows where sentences end, as in TreeTagger's output.
    unmarked: bool,
}

impl Columns {
    pub fn conllu(head: &str, options: &ReadOptions) -> Result<Self, String> {
        Ok(Self::new(true, column(options, 1, 2)?, 1, head))
    }

    pub fn vertical(head: &str, options: &ReadOptions) -> Result<Self, String> {
        let word = named_column(head, "word").unwrap_or(0);
        let column = column(options, word, lemma_column(head, word))?;
        let values: Vec<_> =
            token_lines(head).filter_map(|line| line.trim_end().split('\t').nth(column)).collect();
        let with_suffix = values.iter().filter(|value| without_suffix(value).is_some()).count();
        let has_suffixes = column != word && 10 * with_suffix > 9 * values.len();
        Ok(Self { has_suffixes, ..Self::new(false, column, word, head) })
    }

    fn new(conllu: bool, column: usize, word_column: usize, head: &str) -> Self {
        let reader = Self {
            conllu,
            column,
            word_column,
            has_suffixes: false,
            paragraph_end: Mark::Paragraph,
            unmarked: false,
        };
        let has = |mark| head.trim().lines().any(|line| reader.mark(line) == Some(mark));
        let paragraph_end = if has(Mark::Paragraph) { Mark::Paragraph } else { Mark::Sentence };
        Self { paragraph_end, unmarked: !conllu && !has(Mark::Sentence), ..reader }
    }

    fn mark(&self, line: &str) -> Option<Mark> {
        let line = line.trim();
        if line.is_empty() {
            return Some(Mark::Sentence);
        }
        if self.conllu {
            return match line.strip_prefix('#')?.split_whitespace().next()? {
                "newdoc" => Some(Mark::Document),
                "newpar" => Some(Mark::Paragraph),
                _ => None,
            };
        }
        match Tag::parse(line)?.name.to_lowercase().as_str() {
            "s" | "sentence" => Some(Mark::Sentence),
            "p" | "paragraph" | "head" | "caption" | "item" => Some(Mark::Paragraph),
            "doc" | "text" | "document" | "article" => Some(Mark::Document),
            _ => None,
        }
    }

    /// The token of a line that is no mark, and whether a paragraph starts at it.
    fn token<'a>(&self, line: &'a str) -> Result<Option<(&'a str, bool)>, String> {
        let line = line.trim_end_matches('\r');
        let is_structure = match self.conllu {
            true => line.starts_with('#'),
            false => is_tag_line(line),
        };
        if is_structure {
            return Ok(None);
        }
        let (mut fields, mut count, mut chosen) = ([""; CONLLU_COLUMNS], 0, None);
        for field in line.split('\t') {
            fields[count.min(CONLLU_COLUMNS - 1)] = field;
            chosen = chosen.or((count == self.column).then_some(field));
            count += 1;
        }
        if self.conllu && count != CONLLU_COLUMNS {
            return Err(format!(
                "a CoNLL-U line has 10 columns with tabs between them, and this has {count}. Fix the line"
            ));
        }
        let chosen = chosen.ok_or_else(|| {
            let wanted = self.column + 1;
            format!("there is no column {wanted}, only {count}. Choose one with `column`")
        })?;
        let starts_paragraph = self.conllu && fields[CONLLU_COLUMNS - 1].contains("NewPar=Yes");
        // A range like 3-4 repeats the words that follow it, and 8.1 is an empty node.
        let chosen = without_suffix(chosen).filter(|_| self.has_suffixes).unwrap_or(chosen);
        let token = match chosen {
            _ if self.conllu && fields[0].contains(['-', '.']) => "",
            "_" | "<unknown>" | "@card@" | "@ord@" | "|" => {
                fields[self.word_column.min(CONLLU_COLUMNS - 1)]
            }
            // A tagger that is unsure gives several lemmas.
            _ if self.column != self.word_column => {
                chosen.split('|').find(|lemma| !lemma.is_empty()).unwrap_or("")
            }
            _ => chosen,
        };
        Ok(Some((token, starts_paragraph)))
    }
}

impl Reader for Columns {
    fn describe(&self) -> String {
        let name = if self.conllu { "CoNLL-U" } else { "vertical text" };
        match self.paragraph_end {
            Mark::Sentence => format!("{name} without paragraph marks, a paragraph a sentence"),
            _ => name.into(),
        }
    }

    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize> {
        let least = if whole_documents { Mark::Document } else { self.paragraph_end };
        before_last_line(bytes, |line| {
            str::from_utf8(line).is_ok_and(|line| self.mark(line) >= Some(least))
        })
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        after_last_line(bytes)
    }

    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem> {
        let mut sentence = Sentence::default();
        for (at, line) in lines(text) {
            out.at = at;
            let (mut mark, mut token) = (self.mark(line), "");
            // Lemmas are not the letters that stood side by side.
            if line.trim_end() == "<g/>" && self.column == self.word_column {
                sentence.glue();
            }
            if mark.is_none()
                && let Some(found) =
                    self.token(line).or_else(|problem| out.bad_record(problem).map(|()| None))?
            {
                (token, mark) = (found.0, found.1.then_some(Mark::Paragraph));
                if std::mem::replace(
                    &mut state.after_stop,
                    self.unmarked && matches!(token, "." | "!" | "?"),
                ) {
                    mark = Some(Mark::Sentence);
                }
            }
            if let Some(mark) = mark {
                sentence.flush(out)?;
                match mark {
                    Mark::Document => out.end_document()?,
                    _ if mark >= self.paragraph_end => out.end_paragraph()?,
                    _ => out.end_sentence()?,
                }
            }
            if !token.is_empty() {
                sentence.push(&if self.conllu { token.into() } else { unescape(token) }, out);
            }
        }
        sentence.flush(out)
    }
}

fn without_suffix(value: &str) -> Option<&str> {
    value.strip_suffix(|c: char| c.is_ascii_lowercase())?.strip_suffix('-')
}

/// The first of the lines that hold a token.
fn token_lines(head: &str) -> impl Iterator<Item = &str> {
    const SAMPLE_LINES: usize = 2000;
    head.lines().filter(|line| !is_tag_line(line)).take(SAMPLE_LINES)
}

/// The place of a column that the file's header names.
fn named_column(head: &str, name: &str) -> Option<usize> {
    let (_, names) = head.split_once("positional-attributes:")?;
    names.lines().next()?.split_whitespace().position(|other| other.trim_end_matches('/') == name)
}

fn column(options: &ReadOptions, form: usize, lemma: usize) -> Result<usize, String> {
    match options.column.as_deref().map(str::to_lowercase).as_deref() {
        None | Some("form" | "word") => Ok(form),
        Some("lemma") => Ok(lemma),
        Some(other) => other.parse().ok().and_then(|n: usize| n.checked_sub(1)).ok_or_else(|| {
            format!("`column={other:?}` is not form, lemma or a column's number, counted from 1")
        }),
    }
}

/// Vertical files agree on no order of columns. A header may name them; otherwise the lemma's is
/// the first after the word's that starts like it about as often as any does.
fn lemma_column(head: &str, word_column: usize) -> usize {
    named_column(head, "lemma").unwrap_or_else(|| {
        let mut alike = [0; 16];
        for line in token_lines(head) {
            let start = |field: &str| {
                field.chars().take(2).flat_map(char::to_lowercase).collect::<String>()
            };
            let word = start(line.split('\t').nth(word_column).unwrap_or(""));
            for (column, field) in
                line.split('\t').enumerate().take(alike.len()).skip(word_column + 1)
            {
                alike[column] += usize::from(start(field) == word);
            }
        }
        let most = alike.into_iter().max().unwrap_or(0);
        alike.iter().position(|&count| count * 3 > most * 2).unwrap_or(2)
    })
}

fn is_tag_line(line: &str) -> bool {
    line.starts_with('<') && line.trim_end().ends_with('>') && !line.contains('\t')
}

/// Whether these first lines, none blank, are CoNLL-U.
pub(crate) fn is_conllu(lines: &[&str]) -> bool {
    lines.iter().find(|line| !line.starts_with('#')).is_some_and(|line| {
        (line.starts_with("1\t") || line.starts_with("1-"))
            && line.split('\t').count() == CONLLU_COLUMNS
    })
}

/// Whether these first lines, none blank, are tags and single tokens.
pub(crate) fn is_vertical(lines: &[&str]) -> bool {
    let tokens: Vec<_> =
        lines.iter().filter(|line| !is_tag_line(line) || line.matches('<').count() > 1).collect();
    let is_token = |line: &str| {
        let word = line.trim().split('\t').next().unwrap_or("");
        word.len() < 60 && !word.contains(' ') && Tag::parse(word).is_none()
    };
    tokens.len() >= 2
        && tokens.iter().filter(|line| is_token(line)).count() * 10 >= tokens.len() * 9
}
