//! One reader for each format.

pub(crate) mod columns;
pub(crate) mod document;
mod gigaword;
mod gutenberg;
mod html;
mod jsonl;
mod markdown;
pub(crate) mod markup;
mod mediawiki;
mod plain;
pub(crate) mod reader;
mod sentence;
pub(crate) mod subtitles;
pub(crate) mod tagged;
mod tei;
mod wet;
pub(crate) mod wikiextractor;
mod wikilinks;
mod wikimarkup;
mod wikiquotes;
pub(crate) mod wikitext;

use self::reader::Reader;
use crate::options::{Format, ReadOptions};

/// The reader for a file that starts with `head`; none for a table, whose rows are read otherwise.
pub(crate) fn reader<'a>(
    format: Format,
    head: &str,
    options: &'a ReadOptions,
) -> Result<Option<Box<dyn Reader + 'a>>, String> {
    let is_json = head.trim_start().starts_with('{');
    Ok(Some(match format {
        Format::Text if gutenberg::is_book(head) => Box::new(gutenberg::Book(options.paragraphs)),
        Format::Text => Box::new(plain::Plain::new(options.paragraphs)),
        Format::WikiText => Box::new(wikitext::WikiText),
        Format::Gigaword => Box::new(gigaword::Gigaword { types: &options.doc_types }),
        Format::Jsonl => Box::new(jsonl::JsonLines { options, is_wikipedia: false }),
        Format::WikiExtractor if is_json => {
            Box::new(jsonl::JsonLines { options, is_wikipedia: true })
        }
        Format::WikiExtractor => Box::new(wikiextractor::Articles),
        Format::MediaWiki => Box::new(mediawiki::Dump::new(head)),
        Format::Wet => Box::new(wet::Wet),
        Format::Conllu => Box::new(columns::Columns::conllu(head, options)?),
        Format::Vertical => Box::new(columns::Columns::vertical(head, options)?),
        Format::Tagged => Box::new(tagged::Tagged::new(head)),
        Format::Html => Box::new(html::Html),
        Format::Tei => Box::new(tei::Tei),
        Format::Markdown => Box::new(markdown::Markdown),
        Format::Subtitles => Box::new(subtitles::Subtitles),
        Format::Parquet | Format::Table => return Ok(None),
    }))
}
