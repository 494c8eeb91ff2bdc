//! Tables in and tables out. No row is lost, and the user's own columns stay as typed.

use proptest::prelude::*;
use serde_json::json;

use crate::samples::{parquet_table, zip};
use crate::support::{Sandbox, assert_mentions, assert_near, csv_rows, seeded};

const STIMULI: [[&str; 4]; 5] = [
    ["item", "prime", "target", "rt"],
    ["1", "cat", "dog", "512"],
    ["2", "cat", "car", "1,204"],
    ["3", "", "dog", "{\"a\": 1}"],
    ["4", "Car", "road", "slow,\nthen \"fast\""],
];

fn delimited<R: AsRef<[C]>, C: AsRef<[u8]>>(rows: &[R], separator: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row.as_ref()).unwrap());
    writer.into_inner().unwrap()
}

/// A workbook with a sheet of notes before the data, which is under a title.
pub fn workbook<const N: usize>(rows: &[[&str; N]]) -> Vec<u8> {
    let sheet = |rows: &[&[&str]]| {
        let cell = |text: &&str| match text.parse::<u32>() {
            Ok(number) => format!("<c><v>{number}</v></c>"),
            Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
        };
        let row =
            |cells: &&[&str]| format!("<row>{}</row>", cells.iter().map(cell).collect::<String>());
        format!(
            "<worksheet><sheetData>{}</sheetData></worksheet>",
            rows.iter().map(row).collect::<String>()
        )
    };
    let titled: Vec<&[&str]> =
        [&["My table"][..], &[]].into_iter().chain(rows.iter().map(|row| &row[..])).collect();
    let link = |id, kind, target| {
        format!(
            "<Relationship Id=\"{id}\" Type=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}\" Target=\"{target}\"/>"
        )
    };
    let parts = [
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", link("a", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", "<workbook xmlns:r=\"r\"><sheets><sheet name=\"Notes\" r:id=\"a\"/><sheet name=\"Data\" r:id=\"b\"/></sheets></workbook>".into()),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{}{}</Relationships>", link("a", "worksheet", "worksheets/a.xml"), link("b", "worksheet", "worksheets/b.xml"))),
        ("xl/worksheets/a.xml", sheet(&[&["Collected in spring"]])),
        ("xl/worksheets/b.xml", sheet(&titled)),
    ];
    zip(&parts.map(|(name, text)| (name, text.into_bytes())))
}

/// One table, in each way that people save it.
pub fn every_form<const N: usize>(rows: &[[&str; N]]) -> Vec<(&'static str, Vec<u8>)> {
    let object = |row: &[&str; N]| {
        let fields =
            rows[0].iter().zip(row).map(|(name, cell)| format!("{}: {}", json!(name), json!(cell)));
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    };
    let objects: Vec<_> = rows[1..].iter().map(object).collect();
    vec![
        ("t.csv", delimited(rows, b',')),
        ("t.tsv", delimited(rows, b'\t')),
        (
            "titled.csv",
            [&b"\xEF\xBB\xBFMy table;;\r\n;;\r\n"[..], &delimited(rows, b';'), b";;\n"].concat(),
        ),
        ("t.jsonl", objects.join("\n").into()),
        ("t.json", format!("[\n{}\n]", objects.join(",\n")).into()),
        ("t.parquet", parquet_table(rows)),
        ("t.xlsx", workbook(rows)),
    ]
}

#[test]
fn stimuli_in_every_form_from_files_and_pipes() {
    let sandbox = Sandbox::with_g();
    for (name, bytes) in every_form(&STIMULI) {
        sandbox.write(name, bytes);
        let out =
            sandbox.ok(&format!("pair g --input {name} --measure pnpmi,g2,logdice --csv")).out;
        let rows = csv_rows(&out);
        assert!(rows.iter().map(|row| &row[..4]).eq(STIMULI), "{name}: {out}");
        assert_eq!(
            rows[0][4..],
            ["pnpmi", "status", "count", "count_a", "count_b", "npmi", "g2", "logdice", "p_value"]
        );
        assert_eq!(
            rows[1][4..],
            [
                "0.415030",
                "associated",
                "2",
                "3",
                "3",
                "0.415037",
                "1.761903",
                "13.415037",
                "1.84387e-1"
            ]
        );
        assert_eq!(
            [&rows[2][4], &rows[3][4], &rows[3][5], &rows[4][4]],
            ["0.000000", "", "missing", "1.000000"]
        );
        let piped = format!(
            "cat {name} | \"$0\" pair g --input - --columns prime,target --measure pnpmi,g2,logdice --csv"
        );
        assert_eq!(sandbox.shell(&piped).succeeded().out, out, "{name}");
    }
    let first = &sandbox.json_lines("pair g --input t.xlsx --measure g2,logdice")[0];
    assert_eq!(
        (&first["columns"], &first["count_b"]),
        (&json!({"item": "1", "rt": "512"}), &json!(3))
    );
    assert_near(&first["scores"]["logdice"], 13.415037, 1e-6);
    sandbox.fails("pair g --input t.csv --columns cue,target", &["cue", "item, prime, target, rt"]);
}

#[test]
fn rows_above_a_row_that_looks_like_a_header_are_data() {
    let sandbox = Sandbox::with_g();
    sandbox.write("pairs", "cat\tdog\ncar\troad\nterm1\tterm2\ncat\tpet\n");
    assert_eq!(
        ["pair", "cohesion"].map(|job| sandbox.json_lines(&format!("{job} g --input pairs")).len()),
        [4, 4]
    );
}

#[test]
fn a_column_has_one_way_of_writing_numbers() {
    let sandbox = Sandbox::with_g();
    sandbox.write(
        "rated",
        "word1\tword2\tscore\ncat\tdog\t1,200\ncat\tpet\t950\ncar\troad\t2,400.5\n",
    );
    assert_near(&sandbox.json("evaluate g rated")["spearman"], 1.0, 1e-12);
    sandbox.write("rated", "cat dog 7,5\ncat pet 1,25\ncar road 9\n");
    assert_near(&sandbox.json("evaluate g rated")["spearman"], 1.0, 1e-12);
    sandbox.write("rated", "word1\tword2\tscore\ncat\tdog\t1,200\ncat\tpet\t950\n");
    sandbox.fails("evaluate g rated", &["line 2", "\"score\"", "thousands"]);
}

#[test]
fn an_empty_cell_in_a_table_of_one_column_is_a_row() {
    let sandbox = Sandbox::with_g();
    sandbox.write("words", "word\ncat\n\"\"\n\ndog\n");
    let statuses: Vec<_> = sandbox
        .json_lines("frequency g --input words")
        .iter()
        .map(|row| row["status"].clone())
        .collect();
    assert_eq!(statuses, ["known", "missing", "known"]);
}

#[test]
fn a_last_column_without_a_name_is_kept() {
    let sandbox = Sandbox::with_g();
    sandbox.write("words.csv", "word,\ncat,pet\n");
    let rows = csv_rows(&sandbox.ok("frequency g --input words.csv --csv").out);
    assert_eq!(rows[1][..2], ["cat", "pet"]);
}

#[test]
fn frequencies() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "b b b b a\na c\na\n");
    sandbox.ok("build c.txt -o m --min-count 2");
    assert_eq!(
        sandbox.json("frequency m B"),
        json!({"item": "B", "tokens": 4, "paragraphs": 1, "per_million": 500000.0, "status": "too_rare"})
    );
    let all = csv_rows(&sandbox.ok("frequency m --csv").out);
    assert!(all.iter().map(|row| row[..2].join(" ")).eq(["item tokens", "b 4", "a 3", "c 1"]));
    sandbox.write("words.csv", "status,word\n=old,a\nnew,\nnew,zebra\n");
    assert_eq!(
        sandbox.ok("frequency m --input words.csv --csv").out,
        "status,word,tokens,paragraphs,per_million,lexassoc_status\r\n'=old,a,3,3,375000.000000,known\r\n\
         new,,,,,missing\r\nnew,zebra,0,0,0.000000,unknown_word\r\n"
    );
}

#[test]
fn each_text_has_its_own_result_and_its_id() {
    let sandbox = Sandbox::with_g();
    let essays = [
        ["id", "text", "next"],
        ["e7", "car road", "fuel"],
        ["e8", "", "cat"],
        ["e9", "The cat.", "A dog."],
    ];
    for (name, bytes) in every_form(&essays) {
        sandbox.write(name, bytes);
        let scored = sandbox.json_lines(&format!("tightness g {name}"));
        let found: Vec<_> =
            scored.iter().map(|row| json!([row["id"], row["tightness"], row["status"]])).collect();
        assert_eq!(
            json!(found),
            json!([["e7", 1.0, "scored"], ["e8", null, "missing"], ["e9", null, "too_short"]]),
            "{name}"
        );
        let scored = sandbox.json_lines(&format!("cohesion g --input {name} --columns text,next"));
        assert_eq!((&scored[1]["sum"], &scored[2]["id"]), (&json!(null), &json!("e9")));
    }
    assert!(
        csv_rows(&sandbox.ok("tightness g t.xlsx --csv").out)
            .iter()
            .map(|row| &row[..3])
            .eq(essays)
    );
    sandbox.write("bad.txt", b"caf\xE9");
    let run = sandbox.run("tightness g bad.txt missing.txt g.txt t.csv --json");
    run.failed(&["bad.txt", "missing.txt"]);
    assert_eq!(run.out.lines().count(), 4);
}

#[test]
fn every_command_with_rows_prints_csv() {
    let sandbox = crate::cloze::demo();
    sandbox.write("pairs", "tea coffee 9\ntea jury 1\n");
    sandbox.write("topics", "tea coffee milk\n");
    for (command, column) in [
        ("pair m tea coffee", "pnpmi"),
        ("neighbors m tea", "word"),
        ("cohesion m tea coffee", "sum"),
        ("tightness m corpus.txt --sentences", "cohesion"),
        ("topics topics --model m", "score"),
        ("evaluate m pairs", "spearman"),
        ("cloze m stories.csv --system all", "accuracy"),
        ("info m", "tokens"),
    ] {
        let rows = csv_rows(&sandbox.ok(&format!("{command} --csv")).out);
        assert_mentions(&rows[0].join(" "), &[column]);
        assert!(rows.len() > 1, "{command}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_cells_come_back_as_typed(
        cells in proptest::collection::vec(["[a-cé,;\"\n\t|{ ]{0,6}", "[a-cé,;\"\n\t|{ ]{0,6}"], 1..30),
        separator in proptest::sample::select(&b",;\t"[..]),
    ) {
        let (sandbox, header) = (Sandbox::with_g(), ["word1", "word2", "n"].map(String::from));
        // Between tabs, a quoted cell with both a tab and a line end is taken for two stray marks.
        let cell = |text: String| if separator == b'\t' && text.contains('\n') { text.replace('\t', " ") } else { text };
        let rows = cells.into_iter().enumerate().map(|(n, [a, b])| [cell(a), cell(b), n.to_string()]);
        let rows: Vec<_> = [header].into_iter().chain(rows).collect();
        sandbox.write("t", delimited(&rows, separator));
        let found = csv_rows(&sandbox.ok("pair g --input t --csv").out);
        prop_assert_eq!(Vec::from_iter(found.iter().map(|row| &row[..3])), Vec::from_iter(rows.iter().map(|row| &row[..])));
    }
}
