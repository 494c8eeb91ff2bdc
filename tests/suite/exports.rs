//! Exports of more cells than one window, block or row group holds.

use std::collections::HashMap;
use std::io::Read;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;

use crate::support::{ALL, Sandbox};

/// Two paragraphs, of the words 0..1900 and 1000..2400.
const RANGES: [std::ops::Range<usize>; 2] = [0..1900, 1000..2400];
const PAIRS: usize = 1900 * 1899 / 2 + 1400 * 1399 / 2 - 900 * 899 / 2;

/// Checks that `cells` are right, and are each pair `times` times.
fn check(cells: impl Iterator<Item = (usize, usize, u64)>, times: usize) {
    let mut seen = vec![false; 2400 * 2400];
    for (a, b, count) in cells {
        let both = RANGES.iter().filter(|range| range.contains(&a) && range.contains(&b)).count();
        let place = if times == 1 { a.max(b) * 2400 + a.min(b) } else { a * 2400 + b };
        assert!(
            a != b
                && count > 0
                && count == both as u64
                && !std::mem::replace(&mut seen[place], true)
        );
    }
    assert_eq!(seen.iter().filter(|&&seen| seen).count(), times * PAIRS);
}

#[test]
fn every_format_has_every_cell() {
    let sandbox = Sandbox::new();
    let line = |range: std::ops::Range<usize>| range.map(|n| format!("w{n} ")).collect::<String>();
    sandbox.write("c.txt", RANGES.map(line).join("\n"));
    sandbox.ok(&format!("build c.txt -o m {ALL}"));
    for format in ["tsv", "mtx", "npz", "parquet", "glove"] {
        sandbox.ok(&format!("export m --matrix counts --format {format} -o x.{format}"));
    }
    let number = |word: &str| word[1..].parse::<usize>().unwrap();
    let words: Vec<_> = sandbox.read("x.vocab.txt").lines().map(number).collect();

    let tsv = sandbox.read("x.tsv");
    let rows = tsv.lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
    check(rows.map(|row| (number(row[0]), number(row[1]), row[2].parse().unwrap())), 1);

    let mtx = sandbox.read("x.mtx");
    let rows = mtx.lines().filter(|line| !line.starts_with('%')).skip(1);
    let rows =
        rows.map(|line| Vec::from_iter(line.split(' ').map(|n| n.parse::<usize>().unwrap())));
    check(rows.map(|row| (words[row[0] - 1], words[row[1] - 1], row[2] as u64)), 1);

    let parquet = SerializedFileReader::try_from(&*sandbox.path("x.parquet")).unwrap();
    assert!(parquet.num_row_groups() > 1);
    let word = |row: &parquet::record::Row, column| number(row.get_string(column).unwrap());
    let rows = parquet.into_iter().map(Result::unwrap);
    check(rows.map(|row| (word(&row, 0), word(&row, 1), row.get_long(2).unwrap() as u64)), 1);

    let glove = std::fs::read(sandbox.path("x.glove/cooccurrence.bin")).unwrap();
    let word = |bytes: &[u8]| words[bytemuck::pod_read_unaligned::<u32>(bytes) as usize - 1];
    let count = |bytes: &[u8]| bytemuck::pod_read_unaligned::<f64>(bytes) as u64;
    check(glove.chunks(16).map(|cell| (word(&cell[..4]), word(&cell[4..8]), count(&cell[8..]))), 2);

    let mut npz =
        zip::ZipArchive::new(std::fs::File::open(sandbox.path("x.npz")).unwrap()).unwrap();
    let arrays = HashMap::from(["indptr", "indices", "data"].map(|name| {
        let mut bytes = Vec::new();
        npz.by_name(&format!("{name}.npy")).unwrap().read_to_end(&mut bytes).unwrap();
        let (header, values) =
            bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
        let width = if String::from_utf8_lossy(header).contains("8'") { 8 } else { 4 };
        (
            name,
            Vec::from_iter(
                values
                    .chunks(width)
                    .map(|value| bytemuck::pod_read_unaligned::<u32>(&value[..4]) as usize),
            ),
        )
    }));
    let rows = arrays["indptr"].windows(2).enumerate();
    let cells = rows.flat_map(|(row, ends)| (ends[0]..ends[1]).map(move |at| (row, at)));
    check(
        cells
            .map(|(row, at)| (words[row], words[arrays["indices"][at]], arrays["data"][at] as u64)),
        2,
    );
}
