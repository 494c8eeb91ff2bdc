//! SRT and WebVTT. A cue is a paragraph.

use super::markup::unescape;
use super::reader::{Reader, State};
use crate::lines::{before_last_line, is_blank, lines};
use crate::units::{Problem, Units};

pub(super) struct Subtitles;

/// Whether a line gives a cue's times, as `00:01,000 --> 00:03,500`.
fn is_timing(line: &str) -> bool {
    let is_time = |time: &str| {
        time.contains(':') && time.trim().chars().all(|c| c.is_ascii_digit() || ":,.".contains(c))
    };
    line.starts_with(|c: char| c.is_ascii_digit())
        && line.split_once("-->").is_some_and(|(start, _)| is_time(start))
}

/// Whether these first lines, none blank, are subtitles.
pub(crate) fn are_subtitles(lines: &[&str]) -> bool {
    lines.first().is_some_and(|first| first.starts_with("WEBVTT"))
        || lines.iter().take(2).any(|line| is_timing(line))
}

/// A cue without its tags: `<i>`, `<v Speaker>`, `<00:01.000>` and `{\an8}`.
fn without_tags(mut line: &str, out: &mut String) {
    while let Some(at) = line.find(['<', '{']) {
        let (before, rest) = line.split_at(at);
        let is_tag = rest.starts_with("{\\") || rest.starts_with('<') && !rest.starts_with("< ");
        let end = rest[1..]
            .find(['<', '{', '>', '}'])
            .filter(|&end| is_tag && rest[1 + end..].starts_with(['>', '}']));
        out.extend([before, if end.is_some() { "" } else { " " }]);
        line = &rest[end.map_or(1, |end| end + 2)..];
    }
    out.extend([line, "\n"]);
}

impl Reader for Subtitles {
    fn describe(&self) -> String {
        "subtitles".into()
    }

    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize> {
        self.pause(bytes).filter(|_| !whole_documents)
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        before_last_line(bytes, is_blank)
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        // Headers, notes, styles and the cues' names stand where no timing has come before.
        let (mut cue, mut in_cue) = (String::new(), false);
        let mut rest = lines(text).map(|(_, line)| line.trim()).chain([""]).peekable();
        while let Some(line) = rest.next() {
            let is_number =
                line.parse::<u32>().is_ok() && rest.peek().is_some_and(|next| is_timing(next));
            if line.is_empty() || is_number || is_timing(line) {
                out.paragraph(&unescape(&cue))?;
                cue.clear();
                in_cue = is_timing(line);
            } else if in_cue {
                without_tags(line, &mut cue);
            }
        }
        Ok(())
    }
}
