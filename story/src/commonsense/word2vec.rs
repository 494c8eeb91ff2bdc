//! Word vectors in word2vec's text and binary formats, and GloVe's, which lacks the header.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lexassoc::files::TextFile;

const MAX_WIDTH: usize = 1 << 16;
const MAX_LINE_BYTES: u64 = 32 * MAX_WIDTH as u64;

/// The words in lower-case letters, and their vectors end to end. Tails have no other words, and
/// those are a twentieth of the Google News file.
pub(super) fn read(path: &Path) -> Result<(Vec<String>, Vec<f32>)> {
    let reader = BufReader::new(TextFile::from(path).bytes()?);
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_binary = name.split('.').skip(1).any(|extension| extension == "bin");
    parse(reader, is_binary).with_context(|| path.display().to_string())
}

fn parse(mut reader: impl BufRead, is_binary: bool) -> Result<(Vec<String>, Vec<f32>)> {
    const REMEDY: &str = "Is the file whole? The name of a binary one must end in .bin";
    let (mut words, mut values, mut header, mut found) = (Vec::new(), Vec::new(), None, 0);
    let (mut width, mut bytes) = (None, Vec::new());
    for line in 1.. {
        let binary_width = width.filter(|_| is_binary);
        bytes.clear();
        let end = if binary_width.is_some() { b' ' } else { b'\n' };
        reader.by_ref().take(MAX_LINE_BYTES).read_until(end, &mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let mut fields = text.trim_start_matches('\u{feff}').split_ascii_whitespace();
        let Some(word) = fields.next() else { if bytes.is_empty() { break } else { continue } };
        let vector: Vec<f32> = match binary_width {
            Some(width) => {
                let mut raw = vec![0; 4 * width];
                reader.read_exact(&mut raw).with_context(|| format!("it is cut off. {REMEDY}"))?;
                raw.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
            }
            // A few of GloVe's words have spaces in them.
            None => fields
                .rev()
                .map_while(|field| field.parse().ok())
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect(),
        };
        if let (None, Ok(count), &[columns]) = (width, word.parse::<usize>(), &vector[..]) {
            (header, width) = (Some(count), Some((columns as usize).min(MAX_WIDTH)));
            continue;
        }
        let width = *width.get_or_insert(vector.len());
        if width == 0 || vector.len() != width || !vector.iter().all(|value| value.is_finite()) {
            bail!("line {line} is not a word and {width} numbers. {REMEDY}");
        }
        found += 1;
        if word.chars().all(char::is_lowercase) {
            words.push(word.into());
            values.extend(vector);
        }
    }
    let promised = header.unwrap_or(found);
    ensure!(
        found == promised,
        "its header promises {promised} words, and it has {found}. {REMEDY}"
    );
    ensure!(!words.is_empty(), "it has no word in lower-case letters. Is it the right file?");
    Ok((words, values))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn reads_each_format_and_refuses_a_cut_one() {
        let number = |value: f32| value.to_le_bytes();
        let binary = |end: &[u8]| {
            let rows = [(&b"cat "[..], 1.0), (b"New_York ", 3.0), (b"dog ", 5.0)]
                .map(|(word, x)| [word, &number(x), &number(x + 1.0), end].concat());
            [&b"3 2\n"[..], &rows.concat()].concat()
        };
        for (bytes, is_binary) in [
            (b"3 2\r\ncat 1 2 \r\nNew_York 3 4\r\n\r\ndog 5 6.0\r\n".to_vec(), false),
            (b"cat 1 2\n. . . 3 4\ndog 5 6".to_vec(), false),
            (binary(b"\n"), true),
            (binary(b""), true),
        ] {
            let expected = (vec!["cat".into(), "dog".into()], vec![1.0, 2.0, 5.0, 6.0]);
            assert_eq!(parse(&bytes[..], is_binary).unwrap(), expected);
            assert!(parse(&bytes[..bytes.len() - 5], is_binary).is_err());
        }
    }
}
