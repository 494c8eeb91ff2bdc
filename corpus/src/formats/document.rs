//! The text of one record or row, split into paragraphs as a file's would be.

use super::markup::unescape;
use super::reader::{Reader, State};
use super::{gutenberg, plain, wikiextractor, wikitext};
use crate::chunks::{CHUNK_BYTES, Cut, next_cut};
use crate::options::Paragraphs;
use crate::units::{Problem, Units};

/// What a record holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Document<T> {
    Text(T),
    /// Each is one paragraph, whatever line ends it holds.
    Paragraphs(Vec<T>),
    /// WikiExtractor's output, whose first line may repeat the title.
    Article {
        text: T,
        title: T,
    },
}

impl<T: AsRef<str>> Document<T> {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Article { text, .. } => text.as_ref().len(),
            Self::Paragraphs(texts) => texts.iter().map(|text| text.as_ref().len()).sum(),
        }
    }

    pub fn read(&self, given: Option<Paragraphs>, out: &mut Units) -> Result<(), Problem> {
        let at = out.at;
        let read = match self {
            Self::Text(text) => read_text(text.as_ref(), given, out),
            Self::Paragraphs(texts) => {
                texts.iter().try_for_each(|text| out.paragraph(text.as_ref()))
            }
            Self::Article { text, title } => {
                out.tracker.iter_mut().for_each(|tracker| {
                    tracker.add_field("title", &unescape(title.as_ref().trim()))
                });
                let mut lines = wikiextractor::without_title(text.as_ref(), title.as_ref()).lines();
                lines.try_for_each(|line| wikiextractor::line(line, out))
            }
        };
        // A place inside the text is no place in the file.
        out.at = at;
        read.and_then(|()| out.end_document())
    }
}

fn read_text(mut text: &str, given: Option<Paragraphs>, out: &mut Units) -> Result<(), Problem> {
    /// How much of a record shows its dialect. A Gutenberg header may be long.
    const HEAD_BYTES: usize = 16 << 10;
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let (book, plain) = (gutenberg::Book(given), plain::Plain::of_record(given));
    let reader: &dyn Reader = match given {
        None if wikitext::is_wikitext(head) => &wikitext::WikiText,
        _ if gutenberg::is_book(head) => &book,
        _ => &plain,
    };
    let (mut state, mut length) = (State::default(), CHUNK_BYTES);
    while length <= text.len() {
        let Some(Cut { at, is_inside_unit }) =
            next_cut(reader, &text.as_bytes()[..length], out.counts_documents())
        else {
            length += length / 2;
            continue;
        };
        reader.parse(&text[..at], &mut state, out)?;
        if !is_inside_unit {
            out.end_paragraph()?;
        }
        (text, length) = (&text[at..], CHUNK_BYTES);
    }
    reader.parse(text, &mut state, out)
}
