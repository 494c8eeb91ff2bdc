//! Tells a wiki's emphasis from its apostrophes, by the rules of MediaWiki's parser.

use std::ops::Range;

const ITALIC: usize = 2;
const BOLD: usize = 3;
const BOTH: usize = ITALIC + BOLD;

/// `text` without the runs of `'` that mark italics and bold.
pub(super) fn without_emphasis(text: String) -> String {
    if !text.contains("''") {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut copied = 0;
        for mark in marks(line) {
            out += &line[copied..mark.start];
            copied = mark.end;
        }
        out += &line[copied..];
    }
    out
}

fn marks(line: &str) -> Vec<Range<usize>> {
    let (mut marks, mut from) = (Vec::new(), 0);
    while let Some(found) = line[from..].find("''") {
        let run = line[from + found..].bytes().take_while(|&byte| byte == b'\'').count();
        from += found + run;
        // The first of four is an apostrophe, as are all but the last five of more.
        marks.push(from - if run == BOLD + 1 { BOLD } else { run.min(BOTH) }..from);
    }
    let is_odd =
        |length| marks.iter().filter(|mark| [length, BOTH].contains(&mark.len())).count() % 2 == 1;
    if is_odd(ITALIC) && is_odd(BOLD) {
        // Then one bold mark is an apostrophe and italics: the first after a word of one letter,
        // or else after a longer word, or else after a space.
        let rank = |mark: &&mut Range<usize>| match line.as_bytes()[..mark.start] {
            [.., b' '] => 2,
            [.., b' ', _] => 0,
            _ => 1,
        };
        marks
            .iter_mut()
            .filter(|mark| mark.len() == BOLD)
            .min_by_key(rank)
            .into_iter()
            .for_each(|mark| mark.start += 1);
    }
    marks
}
