//! Tells a file's format from its first bytes, and only then from its name.

use std::path::Path;

use super::Format;
use super::formats::{columns, plain};

/// What a file is, when it is nothing that we read.
pub(super) type Foreign = &'static str;

/// Refuses what no `--format` could make text of.
pub(super) fn check_is_text(head: &[u8]) -> Result<(), Foreign> {
    const MAGIC: &[(usize, &[u8], Foreign)] = &[
        (0, b"%PDF-", "a PDF"),
        (0, b"PK\x03\x04", "a zip archive or an Office document"),
        (257, b"ustar\0", "a tar archive"),
        (257, b"ustar  \0", "a tar archive"),
        (0, b"7z\xBC\xAF", "a 7z archive"),
        (0, b"Rar!\x1A", "a RAR archive"),
        (0, b"\xD0\xCF\x11\xE0", "an Office document"),
        (0, b"{\\rtf", "an RTF document"),
        (0, b"%!PS", "a PostScript document"),
        (0, b"PAR1\x15", "a compressed Parquet file"),
    ];
    if let Some(found) =
        MAGIC.iter().find(|(at, magic, _)| head.get(*at..at + magic.len()) == Some(magic))
    {
        return Err(found.2);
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

pub(super) fn format(head: &str, path: &Path) -> Result<Format, Foreign> {
    let start = head.trim_start();
    let lines: Vec<_> = start.lines().filter(|line| !line.trim().is_empty()).take(200).collect();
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
    if let Some(found) = markup(start, &lines).or_else(|| json(start, &lines)) {
        return found;
    }
    match extension.as_str() {
        "vrt" | "vert" => Ok(Format::Vertical),
        "conllu" => Ok(Format::Conllu),
        "jsonl" | "ndjson" => Ok(Format::Jsonl),
        "csv" | "tsv" | "tab" | "tbl" => Err("a table"),
        "html" | "htm" | "xhtml" => Err("HTML"),
        "md" | "rst" | "tex" | "xml" | "bib" | "srt" | "vtt" => Err("marked-up text"),
        // Not "pl" or "sh": parallel corpora end their names in a language's code.
        "py" | "js" | "css" | "cpp" | "java" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "lock" => {
            Err("source code or configuration")
        }
        "conll" | "conllup" | "iob" | "bio" => Err("a table of tagged tokens"),
        _ if start.starts_with("#!/") => Err("source code or configuration"),
        _ if start.starts_with("version https://git-lfs") => {
            Err("a Git LFS pointer, not the file itself")
        }
        _ if is_table(&lines) => Err("a table"),
        // Or one under a title.
        _ if (1..=2).any(|title| lines.len() > title + 3 && is_table(&lines[title..])) => {
            Err("a table")
        }
        _ if head.contains('<') && is_tagged(&lines) => Err("text with HTML or XML tags"),
        _ if plain::is_wikitext(head) => Ok(Format::WikiText),
        _ => Ok(Format::Text),
    }
}

/// The extension under any compression's.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut extensions = name.split('.').skip(1).collect::<Vec<_>>().into_iter().rev();
    extensions.find(|e| !matches!(*e, "gz" | "bz2" | "xz" | "zst" | "zstd")).unwrap_or("").into()
}

fn markup(start: &str, lines: &[&str]) -> Option<Result<Format, Foreign>> {
    let mut root = start;
    // Declarations and comments come before the first element.
    while root.starts_with("<?") || root.starts_with("<!") {
        let end = if root.starts_with("<!--") { "-->" } else { ">" };
        root = root.split_once(end).map_or("", |(_, rest)| rest.trim_start());
    }
    let tag = root.strip_prefix('<').and_then(|tag| tag.split('>').next()).unwrap_or("");
    let name = tag.split_whitespace().next().unwrap_or("").to_lowercase();
    let has_text_element = || lines.iter().any(|line| line.to_uppercase().contains("<TEXT>"));
    Some(match name.as_str() {
        "mediawiki" => Ok(Format::MediaWiki),
        "html" | "head" | "body" if !columns::is_vertical(lines) => Err("HTML"),
        "doc"
            if tag.contains(" url=") && tag.contains(" title=") && !columns::is_vertical(lines) =>
        {
            Ok(Format::WikiExtractor)
        }
        "doc" | "gwfile" | "gweng" if tag.starts_with(char::is_uppercase) => Ok(Format::Gigaword),
        "" | "unk" if root.len() == start.len() => return None,
        _ if columns::is_vertical(lines) => Ok(Format::Vertical),
        "doc" if has_text_element() => Ok(Format::Gigaword),
        "doc" if tag.contains(" title=") => Ok(Format::WikiExtractor),
        _ if root.len() < start.len() || root.contains(&format!("</{name}>")) => Err("HTML or XML"),
        _ => return None,
    })
}

fn json(start: &str, lines: &[&str]) -> Option<Result<Format, Foreign>> {
    let opens_object =
        |text: &str| text.strip_prefix('{').is_some_and(|t| t.trim_start().starts_with(['"', '}']));
    let first = lines.first()?.trim();
    if opens_object(first) {
        return Some(Ok(Format::Jsonl));
    }
    // The head may stop anywhere, so running out of text does not count against it.
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<serde::de::IgnoredAny>();
    let is_json =
        start.starts_with(['{', '[']) && values.all(|v| v.err().is_none_or(|e| e.is_eof()));
    is_json.then_some(Err("JSON that is not one object a line"))
}

/// Whether every line has the same number of fields. Prose has commas too, but with a space after
/// them, so those need a header of short names.
fn is_table(lines: &[&str]) -> bool {
    // The last line may be cut short.
    let rows = if lines.len() > 3 { &lines[..lines.len() - 1] } else { lines };
    let Some(header) = rows.first().filter(|_| rows.len() >= 2) else { return false };
    ['\t', ',', ';', '|'].into_iter().any(|separator| {
        let fields = |line: &str| {
            let unquoted = line.trim().split('"').step_by(2);
            unquoted.map(|part| part.matches(separator).count()).sum::<usize>() + 1
        };
        let is_name =
            |name: &str| name.len() <= 40 && !name.starts_with(' ') && name.split(' ').count() <= 3;
        let has_phrases = || {
            rows.iter()
                .any(|row| row.trim().contains(' ') || row.contains(|c: char| c.is_ascii_digit()))
        };
        let columns = fields(header);
        columns > 1
            && (separator == '\t' || header.split(separator).all(is_name))
            && rows.iter().filter(|row| fields(row) == columns).count() * 10 >= rows.len() * 9
            && (has_phrases() || (separator == '\t' && rows.len() >= 20))
    }) || has_quoted_fields(rows)
}

/// Whether a quoted field follows bare ones, in every row or under a header. Such fields may span
/// lines, which defeats a count of separators.
fn has_quoted_fields(rows: &[&str]) -> bool {
    let is_row =
        |line: &&str| line.split_once(",\"").is_some_and(|(before, _)| !before.contains(' '));
    let is_header = rows[0].contains(',') && !rows[0].trim().contains(' ');
    (is_header && is_row(&rows[1])) || rows.iter().all(is_row)
}

/// Whether closing tags are all through the text, and not merely mentioned in it.
fn is_tagged(lines: &[&str]) -> bool {
    let closes = |line: &str| {
        line.split("</").skip(1).any(|rest| {
            rest.split_once('>')
                .is_some_and(|(name, _)| name.bytes().all(|b| b.is_ascii_alphanumeric()))
        })
    };
    lines
        .iter()
        .filter(|line| {
            closes(line) || ["<br>", "<br />", "<br/>", "<p>"].iter().any(|tag| line.contains(tag))
        })
        .count()
        * 4
        > lines.len()
}
