//! What cannot be built or opened is refused with its cause, and nothing is lost.

use crate::samples::COMPRESSORS;
use crate::support::{ALL, G, Sandbox, random_paragraphs};

#[test]
fn inputs_that_give_no_model() {
    let sandbox = Sandbox::new();
    let noise: Vec<_> = (0..4000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    const BOOK: &str = "*** START OF THE PROJECT GUTENBERG EBOOK B ***\nText.\n\
                        *** END OF THE PROJECT GUTENBERG EBOOK B ***\n";
    let thai = "ประเทศไทยมีประชากรมากกว่าหกสิบล้านคน ส่วนใหญ่อาศัยอยู่ในเขตชนบทของประเทศ\n".repeat(9);
    for (name, bytes, mentions) in [
        ("empty", &b""[..], &["no words", "empty"][..]),
        ("dots", b"... !!\n", &["no words"]),
        ("noise", &noise, &["noise", "binary"]),
        ("g", G.as_bytes(), &["--min-count"]),
        (
            "latin",
            b"fine\ncaf\xE9 au lait\n",
            &["latin, line 2", "byte 9", "--encoding", "--replace-invalid"],
        ),
        ("paper", b"%PDF-1.7 some words", &["paper", "PDF"]),
        (
            "nested",
            b"{\n \"text\": [{\"id\": 1, \"text\": \"words\"}]\n}",
            &["nested, line 1", "JSON objects"],
        ),
        ("feed", b"<?xml version=\"1.0\"?>\n<rss><zone>UTC</zone></rss>", &["feed", "XML"]),
        ("tei", b"<TEI><text><body><p>Some words</p>", &["tei, line 1", "cut off"]),
        (
            "table",
            b"id,body\n1,some words\n2,\"more, words\"\n3,yet more\n",
            &["id, body", "--text-field"],
        ),
        ("line", "a b ".repeat(9000).as_bytes(), &["--context block:100"]),
        (
            "utf32",
            b"\xFF\xFE\0\0a\0\0\0 \0\0\0b\0\0\0 \0\0\0c\0\0\0 \0\0\0d\0\0\0\n\0\0\0",
            &["another encoding", "UTF-8"],
        ),
        (
            "book",
            [BOOK, &"And a line of my own.\n".repeat(400)].concat().as_bytes(),
            &["book, line", "Gutenberg"],
        ),
        ("tagged", "The\tDT\tthe\n".repeat(30).as_bytes(), &["--text-field"]),
        (
            "json",
            b"{\"id\": 1, \"body\": \"words\"}\n",
            &["json, line 1", "id, body", "--text-field"],
        ),
        ("json", b"{\"text\": \"words\"}\n{\"text\": \"wor", &["json, line 2", "cut off"]),
        (
            "sgml",
            b"<DOC id=\"a\" type=\"advis\" >\n<TEXT>\nwords\n</TEXT>\n</DOC>\n",
            &["--doc-types advis"],
        ),
        ("sgml", b"<DOC id=\"a\" type=\"story\" >\n<TEXT>\n<P>\nwor", &["sgml, line 1", "cut off"]),
        (
            "wet",
            b"WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 99\r\n\r\nwor",
            &["wet, line 1", "cut off"],
        ),
        ("xml", b"<mediawiki>\n<page><ns>0</ns><text>wor", &["xml, line 2", "cut off"]),
        ("xml", b"<mediawiki>\n<page><ns>0</ns><text>words</text></page>\n", &["xml", "cut off"]),
        ("parquet", b"PAR1\x15 and no footer", &["parquet", "cut off"]),
    ] {
        sandbox.write(name, bytes);
        sandbox.fails(&format!("build {name} -o model"), mentions);
    }
    sandbox.write("thai", thai);
    sandbox.fails("build thai -o model --split-whitespace", &["Thai", "segment"]);
    sandbox.fails("build missing.txt -o model", &["missing.txt", "No such file"]);
    sandbox.fails("build g -o model --memory 1M", &["32M"]);
    sandbox.fails("build g -o model --memory 9999999T", &["--min-count"]);
    sandbox.fails("build g -o model --column lemma", &["g: ", "CoNLL-U"]);
    assert!(!sandbox.names("").iter().any(|name| name.contains("model")));
}

#[test]
fn a_cut_off_or_corrupt_stream_is_an_error() {
    let sandbox = Sandbox::new();
    let text = random_paragraphs(1, 3000, 500, 20).join("\n");
    for (name, compress) in COMPRESSORS {
        let mut bytes = compress(text.as_bytes());
        for length in [9, bytes.len() / 2, bytes.len() - 1] {
            sandbox.write("cut", &bytes[..length]);
            sandbox.fails("build cut -o model", &["cut: ", name]);
        }
        let middle = bytes.len() / 2;
        bytes[middle] ^= 0x10;
        sandbox.write("bad", bytes);
        sandbox.fails("build bad -o model", &["bad"]);
    }
}

#[test]
fn only_a_model_is_ever_replaced_and_only_by_force() {
    let sandbox = Sandbox::with_g();
    let before = sandbox.files("g");
    sandbox.fails("build g.txt -o g --min-count 2", &["--force"]);
    sandbox.fails("build g.txt -o g --force", &["--min-count"]);
    assert_eq!(sandbox.files("g"), before);

    sandbox.write("mine/manifest.json", "{\"name\": \"my app\"}");
    sandbox.write("notes/todo.txt", "keep");
    for output in ["mine", "notes", "g.txt", "."] {
        sandbox.fails(&format!("build g.txt -o {output} --force {ALL}"), &["not a model"]);
    }
    sandbox.fails(&format!("build g.txt -o g.txt/model {ALL}"), &["g.txt"]);
    assert_eq!((sandbox.read("notes/todo.txt"), sandbox.read("g.txt")), ("keep".into(), G.into()));

    sandbox.write("g/notes.txt", "keep");
    assert_eq!(sandbox.json("build g.txt -o g --force --min-count 2 --no-counts")["words"], 6);
    assert_eq!((sandbox.read("g/notes.txt").as_str(), sandbox.names("g").len()), ("keep", 6));
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.ok(&format!("build g.txt -o empty {ALL}"));
    assert_eq!(sandbox.files("empty"), before);
}

#[test]
fn paths_that_are_no_model() {
    let sandbox = Sandbox::with_g();
    for path in ["missing", "g.txt", "."] {
        sandbox.fails(&format!("info {path}"), &[path, "not a model"]);
    }
    sandbox.write(
        "g/manifest.json",
        sandbox.read("g/manifest.json").replace("\"format_version\": 2", "\"format_version\": 99"),
    );
    sandbox.fails("pair g cat dog", &["version 99", "Upgrade"]);
}

#[test]
fn a_bad_record_stops_a_build_unless_it_may_be_skipped() {
    let sandbox = Sandbox::new();
    let wet =
        |text: &str| format!("WARC/1.0\nWARC-Type: conversion\nContent-Length: 3\n\n{text}\n\n");
    let row = "1\ta\ta\t_\t_\t_\t_\t_\t_\t_\n\n";
    for (name, head, good, bad, tail) in [
        ("jsonl", "", "{\"text\": \"a b\"}\n", &b"{\"text\": \"x\n"[..], ""),
        ("bytes", "", "{\"text\": \"a b\"}\n", b"{\"text\": \"caf\xE9\"}\n", ""),
        ("field", "", "{\"text\": \"a b\"}\n", b"{\"text\": 7}\n", ""),
        ("t.csv", "id,text\n", "1,a b\n", b"2,x,y\n", ""),
        (
            "sgml",
            "",
            "<DOC id=\"a\">\n<TEXT>\na b\n</TEXT>\n</DOC>\n",
            b"<DOC id=\"b\">\n<TEXT>\n<P>x</P>\n",
            "",
        ),
        (
            "wiki",
            "<mediawiki>\n",
            "<page><text>a b</text></page>\n",
            b"<page><text>x\n",
            "</mediawiki>",
        ),
        (
            "docs",
            "",
            "<doc url=\"u\" title=\"T\">\na b\n</doc>\n",
            b"<doc url=\"u\" title=\"T\">\nx\n",
            "",
        ),
        ("wet", "", &wet("a b"), b"WARC/1.0\nno length\n\nx\n", ""),
        ("conllu", "", row, b"1\tx\n", ""),
    ] {
        sandbox.write(
            name,
            [head.as_bytes(), good.as_bytes(), bad, good.as_bytes(), tail.as_bytes()].concat(),
        );
        let line = 1 + head.lines().count() + good.lines().count();
        sandbox.fails(
            &format!("build {name} -o m"),
            &[&format!("{name}, line {line}"), "--skip-bad-records"],
        );
        let built = sandbox.json(&format!("build {name} -o m --force --skip-bad-records {ALL}"));
        assert_eq!(
            [&built["paragraphs"], &built["bad_records"], &built["first_bad_records"][0]["line"]],
            [2, 1, line],
            "{name}"
        );
        std::fs::remove_dir_all(sandbox.path("m")).unwrap();
    }
    let run = sandbox.run("preview . --json");
    run.failed(&["bytes, line 2", "wiki, line 3", "would stop a build: 8"]);
}
