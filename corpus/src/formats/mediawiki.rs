//! A MediaWiki XML dump: the latest text of each article.

use quick_xml::events::Event;

use super::markup::unescape;
use super::{Reader, State, cut_off, wikimarkup};
use crate::units::{Problem, Units};

pub(super) struct Dump {
    /// This wiki's own names for the file and category namespaces, in lower case.
    hidden_namespaces: Vec<String>,
}

impl Dump {
    pub fn new(head: &str) -> Self {
        let name = |key: &str| {
            let element = head.split_once(&format!("<namespace key=\"{key}\""))?.1;
            Some(element.split_once('>')?.1.split_once('<')?.0.to_lowercase())
        };
        Self { hidden_namespaces: ["-2", "6", "14"].into_iter().filter_map(name).collect() }
    }

    fn article(&self, source: &str, out: &mut Units) -> Result<(), Problem> {
        let text = wikimarkup::strip(source, &self.hidden_namespaces);
        wikimarkup::paragraphs(&text)
            .try_for_each(|paragraph| out.paragraph(&unescape(paragraph)))?;
        out.end_document()
    }
}

impl Reader for Dump {
    fn describe(&self) -> String {
        "MediaWiki XML dump".into()
    }

    fn boundary(&self, bytes: &[u8], _: bool) -> Option<usize> {
        memchr::memmem::rfind(bytes, b"<page>")
    }

    fn closing(&self) -> &'static str {
        "</mediawiki>"
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let mut reader = quick_xml::Reader::from_str(text);
        // A chunk is not a whole XML document.
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        let garbled = |_| cut_off("this <page>");
        let (mut in_page, mut is_article, mut source) = (false, true, None);
        loop {
            let at = reader.buffer_position() as usize;
            match reader.read_event().map_err(garbled)? {
                Event::Start(tag) if tag.name().0 == "page" && !in_page => {
                    (in_page, is_article, source, out.at) = (true, true, None, at);
                }
                Event::Start(tag) if tag.name().0 == "page" => return Err(cut_off("this <page>")),
                Event::Start(tag) if tag.name().0 == "ns" => {
                    is_article &= reader.read_text(tag.name()).map_err(garbled)?.trim() == "0";
                }
                Event::Start(tag) | Event::Empty(tag) if tag.name().0 == "redirect" => {
                    is_article = false
                }
                // Revisions go from oldest to newest.
                Event::Start(tag) if tag.name().0 == "text" => {
                    source = Some(reader.read_text(tag.name()).map_err(garbled)?)
                }
                Event::End(tag) if tag.name().0 == "page" => {
                    in_page = false;
                    if let Some(source) = source.take().filter(|_| is_article) {
                        let source = quick_xml::escape::unescape(&source)
                            .map_err(|cause| garbled(cause.into()))?;
                        if !source
                            .trim_start()
                            .get(..9)
                            .is_some_and(|s| s.eq_ignore_ascii_case("#redirect"))
                        {
                            self.article(&source, out)?;
                        }
                    }
                }
                Event::Eof if in_page => return Err(cut_off("this <page>")),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}
