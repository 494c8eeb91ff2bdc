//! The text of a JSON or Parquet record, split into paragraphs as plain text is.

use super::plain::{self, Plain};
use super::{State, wikiextractor};
use crate::units::{Problem, Units};
use crate::{Paragraphs, ReadOptions, layout};

/// How much of a record shows what it is.
const SAMPLE_BYTES: usize = 4 << 10;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Documents {
    /// The user has said how.
    Given(Paragraphs),
    /// A file can mix sources, as the Pile does, so a record that clearly shows its own layout
    /// keeps it. The rest get this one, which they show together.
    Judged(Paragraphs),
    WikiText,
    WikiExtractor,
}

impl Documents {
    pub fn new<'a>(
        sample: impl Iterator<Item = &'a str>,
        options: &ReadOptions,
        is_wikipedia: bool,
    ) -> Result<Self, String> {
        let sample: Vec<_> = sample.collect();
        if is_wikipedia {
            return Ok(Self::WikiExtractor);
        }
        if let Some(layout) = options.paragraphs {
            return Ok(Self::Given(layout));
        }
        // One record that mentions WikiText's markers does not make the file WikiText.
        if sample.iter().filter(|text| plain::is_wikitext(text)).count() * 10 > sample.len() {
            return Ok(Self::WikiText);
        }
        let unclear: Vec<_> =
            sample.into_iter().filter(|text| own_layout(text).is_none()).collect();
        Ok(Self::Judged(layout::judge(&unclear.join("\n\n")).layout.ok_or(layout::AMBIGUOUS)?))
    }

    pub fn parse(self, text: &str, out: &mut Units) -> Result<(), Problem> {
        // Scraped reviews and posts keep HTML's line breaks.
        let broken = (memchr::memmem::find(text.as_bytes(), b"<br").is_some()).then(|| {
            ["<br />", "<br/>", "<br>"]
                .into_iter()
                .fold(text.to_owned(), |text, tag| text.replace(tag, "\n"))
        });
        let text = broken.as_deref().unwrap_or(text);
        if matches!(self, Self::Judged(_))
            && text.len() > SAMPLE_BYTES
            && plain::is_book(&text[..text.floor_char_boundary(SAMPLE_BYTES)])
        {
            return Plain::Gutenberg(Paragraphs::BlankLine).split(
                text,
                None,
                &mut State::default(),
                out,
            );
        }
        let layout = match self {
            Self::Given(layout) => layout,
            Self::Judged(layout) => own_layout(text).unwrap_or(layout),
            Self::WikiText => return Plain::WikiText.split(text, None, &mut State::default(), out),
            Self::WikiExtractor => {
                return text.lines().try_for_each(|line| wikiextractor::line(line, out));
            }
        };
        match layout {
            // The record is the document, so a blank line does not end it.
            Paragraphs::Line => super::lines(text).try_for_each(|(_, line)| out.paragraph(line)),
            Paragraphs::BlankLine => {
                Plain::Text(layout).split(text, None, &mut State::default(), out)
            }
        }
    }
}

fn own_layout(text: &str) -> Option<Paragraphs> {
    const CLEAR_BREAKS: usize = 8;
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    if memchr::memchr_iter(b'\n', sample.as_bytes()).count() < CLEAR_BREAKS {
        return (text.len() > SAMPLE_BYTES).then_some(Paragraphs::Line);
    }
    let verdict = layout::judge(sample);
    verdict.layout.filter(|_| verdict.breaks >= CLEAR_BREAKS)
}
