//! The index through the real binary: what it keeps, and that it is the same however it was made.

use serde_json::{Value, json};

use crate::support::{ALL, Sandbox, assert_mentions, csv_rows, random_paragraphs};

const NEWS: &str = r#"{"text": "“Ice cream,” said Zoë, “is NOT a T-shirt.”", "desk": "food", "mail": "private"}
{"text": "Refugees ate ice cream.\nA refugee saw mice; the mouse ate cream.", "desk": "world"}
{"text": "=SUM(ice) cream"}
"#;

fn news() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("news.jsonl", NEWS);
    sandbox.ok(&format!("build news.jsonl -o m --index --fields desk {ALL}"));
    sandbox
}

#[test]
fn lines_have_their_spelling_source_and_fields() {
    let sandbox = news();
    assert_eq!(
        sandbox.json("concordance m t-shirt --window 2"),
        json!({"left": "NOT a ", "match": "T-shirt", "right": ".”", "source": "news.jsonl", "line": 1, "fields": {"desk": "food"}})
    );
    let behind = sandbox.json("concordance m mouse|mice --with refugee*");
    assert_eq!(behind["marked"], "A ⟦refugee⟧ saw ⟦mice⟧; the ⟦mouse⟧ ate cream.");
    assert_eq!(csv_rows(&sandbox.ok("concordance m ice --csv").out)[3][0], "'=SUM(");
    assert_mentions(
        &sandbox.ok("concordance m 'ice cream'").out,
        &["“  Ice cream  ,” said Zoë", "news.jsonl:2"],
    );
    let sample = |seed| sandbox.json_lines(&format!("concordance m cream -n 2 --seed {seed}"));
    assert!(
        sample(1) == sample(1)
            && sample(1).len() == 2
            && (2..9).any(|seed| sample(seed) != sample(1))
    );
}

#[test]
fn each_kind_of_document_brings_its_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("news.sgml", "<DOC id=\"AFP_ENG_19940512.0003\" type=\"story\" >\n<TEXT>\n<P>\nThe Tea\ncame.\n</P>\n</TEXT>\n</DOC>\n");
    sandbox.write("dump.xml", "<mediawiki>\n<page><title>Pot &amp; cup</title><ns>0</ns><revision><text>A [[leaf|Tea]] pot.</text></revision></page>\n</mediawiki>\n");
    sandbox.write("sheet.csv", "Genre,text\nverse,Tea for two\n");
    for (input, right, fields) in [
        ("news.sgml", " came.", json!({"agency": "AFP", "date": "1994-05-12"})),
        ("dump.xml", " pot.", json!({"title": "Pot & cup"})),
        ("sheet.csv --fields genre", " for two", json!({"genre": "verse"})),
    ] {
        sandbox.built(&format!("{input} --index"));
        let line = sandbox.json("concordance built tea");
        assert_eq!(
            [&line["match"], &line["right"], &line["fields"]],
            [&json!("Tea"), &json!(right), &fields]
        );
    }
}

#[test]
fn items_go_wherever_words_do() {
    let sandbox = news();
    let tokens = sandbox.json_lines("frequency m 'ice cream' refugee* mouse|mice 'cream ice'");
    assert_eq!(Vec::from_iter(tokens.iter().map(|found| &found["tokens"])), [3, 2, 2, 0]);
    assert_eq!(sandbox.json("pair m 'ice cream' cream")["count"], 0);
    assert_eq!(sandbox.json("pair m refugee* ate")["count"], 2);
    assert_eq!(sandbox.json("neighbors m refugee* -k 1")["word"], "ate");
    let best = sandbox.json("collocates m 'ice cream' --left 1 --right 0 --measure t -k 1");
    assert_eq!((&best["convention"], &best["positions"]), (&json!("surface"), &json!({"-1": 1})));
    sandbox.write("topics", "ice cream,ate\n");
    assert_eq!(
        sandbox.json("topics topics --model m"),
        json!({"topic": ["ice cream", "ate"], "score": sandbox.json("pair m 'ice cream' ate")["npmi"], "unknown": [], "repeated": [], "measure": "c_npmi", "unit": "paragraph"})
    );
    sandbox.fails("collocates m creem", &["Close spellings: cream"]);
    sandbox.fails("concordance m *cream", &["is no item"]);
    sandbox.fails("collocates m ice --left 0 --right 0", &["--left"]);
}

#[test]
fn an_item_is_never_read_as_another() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.txt",
        "The university is not guilty.\nAn election.\nElectricity in the Bank of England.\n",
    );
    let tokens = |item: &str| sandbox.json(&format!("frequency built '{item}'"))["tokens"].as_u64();
    sandbox.built("c.txt --index --stem");
    assert_eq!(
        ["universit*", "election*", "elec*", "(an|the) election"].map(tokens),
        [Some(1), Some(1), Some(2), None]
    );
    sandbox.built("c.txt --index --drop-stopwords");
    assert_eq!(["not guilty", "the|bank", "bank of england"].map(tokens), [None, None, Some(1)]);
    sandbox.fails("concordance built 'not guilty'", &["dropped its stop words"]);
}

#[test]
fn a_stripped_copy_has_no_text_and_says_how_to_get_it() {
    let sandbox = news();
    assert_mentions(&sandbox.ok("info m").out, &["holds the corpus's text", "desk, file"]);
    assert!(
        sandbox.files("m").values().all(|bytes| !bytes.windows(7).any(|text| text == b"private"))
    );
    sandbox.ok("strip m -o shared");
    assert_eq!(sandbox.files("shared"), sandbox.built("news.jsonl"));
    assert_eq!(sandbox.json("info shared")["checksum"], sandbox.json("info m")["checksum"]);
    sandbox.write("topics", "ice cream\n");
    for command in [
        "collocates shared ice",
        "concordance shared ice",
        "trend shared ice --by desk",
        "neighbors shared 'ice cream'",
        "pair shared ice cream --where desk=food",
        "topics topics --model shared --window 5",
        "export shared --format tsv --window 2 -o w.tsv",
    ] {
        sandbox.fails(command, &["--index"]);
    }
    sandbox.fails("strip m -o shared", &["--force"]);
    sandbox.fails("build news.jsonl -o other --fields desk", &["Add --index"]);
}

#[test]
fn answers_do_not_depend_on_threads_memory_or_merging() {
    let sandbox = Sandbox::new();
    for (seed, name) in [(1, "c/a.txt"), (2, "c/b.txt")] {
        sandbox.write(name, random_paragraphs(seed, 60_000, 30_000, 20).join("\n"));
        sandbox.ok(&format!("build {name} -o part{seed} --index --paragraphs line"));
    }
    sandbox.ok("build c -o wide --index --paragraphs line --threads 3");
    sandbox.ok("build c -o tight --index --paragraphs line --threads 1 --memory 32M");
    sandbox.ok("merge part2 part1 -o merged");
    let answers = |model: &str, flags: &str| -> Vec<Value> {
        sandbox.ok(&format!("verify {model}"));
        sandbox.ok(&format!("export {model} --format tsv --window 2 -o w.tsv {flags}"));
        let queries = [
            "collocates M 'w9 w1'",
            "concordance M w77* --seed 3",
            "concordance M w500 --skip 9",
            "trend M w2 w3 --by file",
        ];
        let answers =
            queries.into_iter().flat_map(|query| sandbox.json_lines(&query.replace('M', model)));
        answers.chain([sandbox.read("w.tsv").into()]).collect()
    };
    let expected = answers("wide", "");
    assert!(
        answers("tight", "--memory 32M") == expected
            && answers("merged", "--threads 1") == expected
    );
    sandbox.ok("merge part1 part2 -o bare --no-index");
    assert_eq!(sandbox.json("info bare").get("index"), None);
}

#[test]
fn windows_go_to_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "a b a\nb c\n");
    sandbox.ok(&format!("build c.txt -o m --index {ALL}"));
    let export = |flags: &str| sandbox.ok(&format!("export m --window 2 -o - {flags}")).out;
    assert_eq!(export("--format tsv"), "a\tb\tcount\na\tb\t2\na\ta\t2\nc\tb\t1\n");
    assert_eq!(
        export("--format mtx --directed --weight harmonic"),
        "%%MatrixMarket matrix coordinate real general\n3 3 4\n1 2 1.000000\n1 3 1.000000\n2 1 1.000000\n2 2 0.500000\n"
    );
    sandbox.ok("export m --window 2 --format glove -o glove/");
    assert_eq!(sandbox.read("glove/vocab.txt"), "b 2\na 2\nc 1\n");
    assert_eq!(sandbox.files("glove")["cooccurrence.bin"].len(), 5 * 16);
    assert_eq!(sandbox.names(""), ["c.txt", "glove", "m"]);
}
