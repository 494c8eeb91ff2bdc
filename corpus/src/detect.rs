//! Tells a file's format from its first bytes, and only then from its name.

use std::path::Path;

use lexassoc_files::decode::extension;

use crate::formats::markup::{Tag, is_inline, is_stray};
use crate::formats::{columns, subtitles, tagged, wikitext};
use crate::options::Format;

/// How many lines that are not blank show a format.
const SAMPLE_LINES: usize = 200;

/// What a file is, when it is nothing that we read.
pub(super) type Foreign = &'static str;

pub(super) fn is_tar(head: &[u8]) -> bool {
    const MAGIC_AT: usize = 257;
    matches!(
        head.get(MAGIC_AT..),
        Some(
            [b'u', b's', b't', b'a', b'r', 0, ..]
                | [b'u', b's', b't', b'a', b'r', b' ', b' ', 0, ..]
        )
    )
}

/// Refuses what no `--format` could make text of.
pub(super) fn check_is_text(head: &[u8]) -> Result<(), Foreign> {
    const MAGIC: &[(&[u8], Foreign)] = &[
        (b"%PDF-", "a PDF"),
        (b"7z\xBC\xAF", "a 7z archive"),
        (b"Rar!\x1A", "a RAR archive"),
        (b"\xD0\xCF\x11\xE0", "an Office document"),
        (b"{\\rtf", "an RTF document"),
        (b"%!PS", "a PostScript document"),
    ];
    if let Some((_, what)) = MAGIC.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(what);
    }
    // Text may hold an odd control character. Other data is full of them.
    let head = &head[..head.len().min(8 << 10)];
    let is_control = |&byte: &u8| (byte < 32) & !(9..=13).contains(&byte) & (byte != 27);
    let controls = usize::from(head.iter().map(|byte| u16::from(is_control(byte))).sum::<u16>());
    let is_invalid = || str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
    if controls * 50 <= head.len() || !is_invalid() && (controls < 8 || controls * 4 <= head.len())
    {
        return Ok(());
    }
    let zeros = |parity| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0) * 4 > head.len(), zeros(1) * 4 > head.len()) {
        (false, true) => Err("binary data, or UTF-16 that needs `encoding=\"utf-16le\"`"),
        (true, false) => Err("binary data, or UTF-16 that needs `encoding=\"utf-16be\"`"),
        _ => Err("binary data"),
    }
}

pub(super) fn format(head: &str, path: &Path, text_field: Option<&str>) -> Result<Format, Foreign> {
    let start = head.trim_start();
    let lines: Vec<_> =
        start.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).collect();
    let extension = extension(path);
    if start.starts_with("WARC/") {
        let captures =
            head.contains("WARC-Type: response") && !head.contains("WARC-Type: conversion");
        return if captures {
            Err("a WARC of raw pages (its WET file has the text)")
        } else {
            Ok(Format::Wet)
        };
    }
    if columns::is_conllu(&lines) {
        return Ok(Format::Conllu);
    }
    if subtitles::are_subtitles(&lines) {
        return Ok(Format::Subtitles);
    }
    match (markup(start, &lines).or_else(|| json(start, &lines).map(Ok)), extension.as_str()) {
        // Markdown may open with a comment or a block of HTML.
        (None | Some(Ok(Format::Html) | Err(_)), "md" | "markdown") => Ok(Format::Markdown),
        (None | Some(Err(_)), "html" | "htm" | "xhtml") => Ok(Format::Html),
        (Some(found), _) => found,
        (None, "vrt" | "vert") => Ok(Format::Vertical),
        (None, "conllu") => Ok(Format::Conllu),
        (None, "jsonl" | "ndjson") => Ok(Format::Jsonl),
        (None, "csv" | "tsv" | "tab" | "tbl") => Ok(Format::Table),
        (None, "srt" | "vtt") => Ok(Format::Subtitles),
        (None, "rst" | "tex" | "xml" | "bib") => Err("marked-up text"),
        // Not "pl" or "sh": parallel corpora end their names in a language's code.
        (
            None,
            "py" | "js" | "css" | "cpp" | "java" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "lock",
        ) => Err(CODE),
        (None, "conll" | "conllup" | "iob" | "bio") => Err("a table of tagged tokens"),
        _ if start.starts_with("#!/") => Err(CODE),
        _ if start.starts_with("version https://git-lfs") => {
            Err("a Git LFS pointer, not the file itself")
        }
        _ if text_field.is_some_and(|name| has_header_with(name, &lines)) => Ok(Format::Table),
        _ if tagged::is_tagged(&lines) => Ok(Format::Tagged),
        // Perhaps under a title.
        _ if (0..=2).any(|title| lines.len() > 4 * title && is_table(&lines[title..])) => {
            Ok(Format::Table)
        }
        _ if head.contains('<') && has_elements(&lines) => Err(XML),
        _ if wikitext::is_wikitext(head) => Ok(Format::WikiText),
        _ => Ok(Format::Text),
    }
}

const CODE: Foreign = "source code or configuration";
const XML: Foreign = "XML of a kind that is not known";

fn markup(start: &str, lines: &[&str]) -> Option<Result<Format, Foreign>> {
    let mut root = start;
    // Declarations and comments come before the first element.
    while root.starts_with("<?") || root.starts_with("<!") {
        let end = if root.starts_with("<!--") { "-->" } else { ">" };
        root = root.split_once(end).map_or("", |(_, rest)| rest.trim_start());
    }
    let is_declared = root.len() < start.len();
    let declares_html = start[..start.len() - root.len()].to_lowercase().contains("<!doctype html");
    let Some(tag) = Tag::parse(root) else {
        return is_declared.then_some(if columns::is_vertical(lines) {
            Ok(Format::Vertical)
        } else {
            Err(XML)
        });
    };
    let has_line = |test: fn(&str) -> bool| lines.iter().any(|line| test(line.trim()));
    let has_token_lines = has_line(|line| line.contains('\t') || line == "<s>" || line == "<p>");
    let is_mostly_tags =
        2 * lines.iter().filter(|line| line.trim_start().starts_with('<')).count() > lines.len();
    let is_vertical = columns::is_vertical(lines);
    Some(match &*tag.name.to_lowercase() {
        "mediawiki" => Ok(Format::MediaWiki),
        "tei" | "tei.2" | "teicorpus" | "tei:tei" => Ok(Format::Tei),
        "doc"
            if tag.source.contains(" url=")
                && tag.source.contains(" title=")
                && !(is_vertical && has_token_lines) =>
        {
            Ok(Format::WikiExtractor)
        }
        "doc" | "gwfile" | "gweng" if tag.name.starts_with(char::is_uppercase) => {
            Ok(Format::Gigaword)
        }
        "file" if has_line(|line| line.starts_with("<DOC ")) => Ok(Format::Gigaword),
        "unk" if !is_declared => return None,
        _ if declares_html || tag.is("html") => Ok(Format::Html),
        _ if is_vertical => Ok(Format::Vertical),
        "doc" if has_line(|line| line.to_uppercase().contains("<TEXT>")) => Ok(Format::Gigaword),
        "doc" if tag.source.contains(" title=") => Ok(Format::WikiExtractor),
        "head" | "body" | "div" | "p" | "h1" | "h2" | "article" | "section" | "main" | "ul"
        | "table" => Ok(Format::Html),
        // Prose may open with a word in bold.
        name if !is_declared && is_inline(name) => return None,
        _ if is_declared || is_mostly_tags && root.contains(&format!("</{}>", tag.name)) => {
            Err(XML)
        }
        _ => return None,
    })
}

fn json(start: &str, lines: &[&str]) -> Option<Format> {
    let first = lines.first()?.trim();
    let opens_object =
        first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']));
    // The head may stop anywhere, so running out of text does not count against it.
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<serde::de::IgnoredAny>();
    let opens_list =
        start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '"', '[']));
    let is_json = (opens_list || start.starts_with('{'))
        && values.next().is_some_and(|value| value.err().is_none_or(|cause| cause.is_eof()));
    let spans_lines = is_json && lines.len() > 1 && first.ends_with([',', '{', '[']);
    match (opens_object && !spans_lines, is_json || first == "[") {
        (true, _) => Some(Format::Jsonl),
        (false, is_json) => is_json.then_some(Format::Table),
    }
}

/// Whether a line near the top has a cell of this name.
fn has_header_with(name: &str, lines: &[&str]) -> bool {
    const TITLE_LINES: usize = 2;
    let mut cells = lines.iter().take(TITLE_LINES + 1).flat_map(|line| line.split(SEPARATORS));
    cells.any(|cell| cell.trim_end().trim_matches('"').eq_ignore_ascii_case(name))
        && name.parse::<u32>().is_err()
}

const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];

/// Whether nearly every line has the same number of fields. Prose has commas too, so unless the
/// separator is a tab there must be a header of short names.
fn is_table(lines: &[&str]) -> bool {
    const MAX_NAME_WORDS: usize = 3;
    const MAX_NAME_BYTES: usize = 40;
    /// Fewer lines of words between tabs may be a small corpus.
    const MANY_ROWS: usize = 20;
    // The last line may be cut short.
    let rows = if lines.len() > 3 { &lines[..lines.len() - 1] } else { lines };
    let Some(header) = rows.first().filter(|_| rows.len() >= 2) else { return false };
    SEPARATORS.into_iter().any(|separator| {
        let fields = |line: &str| {
            let unquoted = line.trim().split('"').step_by(2);
            unquoted.map(|part| part.matches(separator).count()).sum::<usize>() + 1
        };
        let is_name = |name: &str| {
            name.len() <= MAX_NAME_BYTES
                && !name.starts_with(|c: char| c == ' ' || c.is_ascii_digit())
                && name.split(' ').count() <= MAX_NAME_WORDS
        };
        let has_names =
            !header.trim_end().ends_with(separator) && header.split(separator).all(is_name);
        let has_phrases =
            || rows.iter().any(|row| row.trim().contains(|c: char| c == ' ' || c.is_ascii_digit()));
        let columns = fields(header);
        // A transcript has a tab after each speaker's name.
        let is_dialogue = rows
            .iter()
            .all(|row| row.split(separator).next().is_some_and(|first| first.ends_with(':')));
        columns > 1
            && !is_dialogue
            && (separator == '\t' || has_names)
            && rows.iter().filter(|row| fields(row) == columns).count() * 10 >= rows.len() * 9
            && (has_phrases() || (separator == '\t' && rows.len() >= MANY_ROWS))
            || has_quoted_fields(rows, separator)
    })
}

/// Whether a quoted field follows bare ones, in every row or under a header. Such fields may span
/// lines, which defeats a count of separators.
fn has_quoted_fields(rows: &[&str], separator: char) -> bool {
    let is_row = |line: &&str| {
        line.split_once(&format!("{separator}\"")).is_some_and(|(before, _)| {
            !before.is_empty() && !before.contains([' ', ':']) && !before.starts_with('"')
        })
    };
    let is_header = rows[0].contains(separator)
        && !rows[0].trim().contains(' ')
        && !rows[0].trim_end().ends_with(separator);
    (is_header && is_row(&rows[1])) || rows.iter().all(is_row)
}

/// Whether end tags are all through the text, and not merely mentioned in it.
fn has_elements(lines: &[&str]) -> bool {
    let has_end_tag = |line: &&&str| {
        line.match_indices("</")
            .any(|(at, _)| Tag::parse(&line[at..]).is_some_and(|tag| !is_stray(&tag)))
    };
    lines.len() > 1 && 4 * lines.iter().filter(has_end_tag).count() > 3 * lines.len()
}
