//! Markdown: its paragraphs, headings, list items and cells, without code or front matter.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::html;
use super::reader::{Reader, State};
use crate::units::{Problem, Units};

pub(super) struct Markdown;

impl Reader for Markdown {
    fn describe(&self) -> String {
        "Markdown".into()
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let extensions = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
            | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
        let (mut block, mut hidden) = (String::new(), 0);
        for event in Parser::new_ext(text, extensions) {
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_) | Tag::Image { .. }) => {
                    hidden += 1
                }
                Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_) | TagEnd::Image) => {
                    hidden -= 1
                }
                Event::Text(text) | Event::Html(text) if hidden == 0 => block += &text,
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::End(TagEnd::HtmlBlock) => {
                    let text = html::paragraphs(&std::mem::take(&mut block));
                    text.split(html::PARAGRAPH_END)
                        .try_for_each(|paragraph| out.paragraph(paragraph))?;
                }
                Event::Start(_) | Event::End(_) => {
                    out.paragraph(&block)?;
                    block.clear();
                }
                _ => block.push(' '),
            }
        }
        Ok(())
    }
}
