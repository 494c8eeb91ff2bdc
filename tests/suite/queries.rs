//! The query commands, on a corpus small enough to work out by hand.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{ALL, G, Sandbox, assert_mentions, assert_near};

#[test]
fn pairs_have_their_values() {
    let sandbox = Sandbox::with_g();
    let values = [
        ("cat dog", 0.4150375),
        ("Cat DOG", 0.4150375),
        ("cat pet", 0.1383458),
        ("cat milk", 0.4716792),
        ("car road", 1.0),
        ("car fuel", 0.3333333),
        ("cat cat", 1.0),
    ];
    for (words, npmi) in values {
        let pair = sandbox.json(&format!("pair g {words}"));
        assert_near(&pair["pnpmi"], npmi, 2e-5);
        assert_near(&pair["npmi"], npmi, 1e-7);
    }
    assert_eq!(
        sandbox.json("pair g cat car"),
        json!({"a": "cat", "b": "car", "pnpmi": 0.0, "status": "unseen", "count": 0, "npmi": -1.0, "count_a": 3, "count_b": 2, "scores": {"pnpmi": 0.0}})
    );
}

#[test]
fn a_status_says_why_a_score_is_zero() {
    let sandbox = Sandbox::new();
    sandbox.write("g.txt", G);
    sandbox.ok("build g.txt -o counts --min-count 2");
    sandbox.ok("build g.txt -o none --min-count 2 --no-counts");
    for (words, with_counts, without) in [
        ("e-mail zebra", "not_a_word", "not_a_word"),
        ("cat zebra", "unknown_word", "unknown_word"),
        ("cat shop", "unseen", "unknown_word"),
        ("cat milk", "too_rare", "unknown_word"),
        ("cat pet", "too_rare", "not_stored"),
        ("cat dog", "associated", "associated"),
    ] {
        let [counts, none] =
            ["counts", "none"].map(|model| sandbox.json(&format!("pair {model} {words}")));
        assert_eq!(
            [&counts["status"], &none["status"], &counts["pnpmi"]],
            [&json!(with_counts), &json!(without), &none["pnpmi"]]
        );
    }
    assert_eq!(sandbox.json("pair counts cat milk")["count"], 1);
    assert_eq!(
        sandbox.json("pair none e-mail doog")["unknown"],
        json!([{"word": "e-mail", "tokens": ["e", "mail"]}, {"word": "doog", "suggestions": ["dog"]}])
    );
    sandbox.fails("neighbors none raod", &["raod", "road"]);
    sandbox.write("c.txt", "привет\nhospital\n");
    sandbox.ok("build c.txt -o two --min-count 1");
    sandbox.fails("neighbors two пирвед", &["Close spellings: привет"]);
    sandbox.fails("neighbors counts milk", &["milk", "--min-count"]);
    sandbox.fails("pair none cat dog --measure g2", &["g2", "--no-counts"]);
}

#[test]
fn repeats_count_once_and_every_measure_is_finite() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "a-b\na b\na a a a\nc d\n");
    sandbox.write("pairs.txt", "a b\na c\nc d\na a\n");
    sandbox.ok(&format!("build c.txt -o m {ALL}"));
    let pairs = sandbox.json_lines("pair m --input pairs.txt --measure g2");
    assert_eq!(
        pairs.iter().map(|pair| pair["count"].as_u64().unwrap()).collect::<Vec<_>>(),
        [2, 0, 1, 3]
    );
    assert!(
        pairs
            .iter()
            .all(|pair| pair["score"].is_f64() && pair["npmi"].as_f64().unwrap().abs() <= 1.0)
    );
}

#[test]
fn neighbors_take_measures_floors_and_several_cues() {
    let sandbox = Sandbox::with_g();
    let words = |line: &str| {
        sandbox
            .json_lines(line)
            .iter()
            .map(|n| n["word"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(words("neighbors g cat"), ["milk", "dog", "pet"]);
    assert_eq!(words("neighbors g cat --measure conditional -k 1"), ["dog"]);
    assert_eq!(words("neighbors g cat --min-pair-count 2"), ["dog"]);
    assert_eq!(words("neighbors g cat dog shop"), ["pet"]);
    assert_near(&sandbox.json("neighbors g cat shop")["pnpmi"], 0.1383458, 2e-5);
}

#[test]
fn cohesion_and_tightness() {
    let sandbox = Sandbox::with_g();
    let cohesion = sandbox.json("cohesion g 'the cat and dog' 'pet bone' --explain -k 1");
    assert_near(&cohesion["sum"], 0.7483708, 5e-5);
    assert_near(&cohesion["mean"], 0.7483708 / 4.0, 2e-5);
    assert_eq!(
        [&cohesion["contributions"][0]["a"], &cohesion["contributions"][0]["b"]],
        ["dog", "bone"]
    );
    let unknown = sandbox.json("cohesion g 'cat dog' 'cat zebra'");
    assert_near(&unknown["sum"], 1.4150375, 2e-5);
    assert_eq!(unknown["unknown"], json!(["zebra"]));
    assert_eq!(
        sandbox.json("cohesion g the cat"),
        json!({"sum": 0.0, "mean": null, "pairs": 0, "unknown": [], "status": "too_short"})
    );
    sandbox.write("stop.txt", "\u{FEFF}# mine\r\nCAT\r\n");
    assert_eq!(
        sandbox.json("cohesion g 'the cat' dog --stopwords stop.txt")["unknown"],
        json!(["the"])
    );

    for (list, pairs) in
        [("cat\npet\nword\n", 1), ("# My stop words\ncat\n", 3), ("Mine\n\nWord\ncat\n", 3)]
    {
        sandbox.write("stop.txt", list);
        let words = sandbox.json("cohesion g 'cat pet word stop' stop --stopwords stop.txt");
        assert_eq!(words["pairs"], pairs, "{list}");
    }
    sandbox.fails("report g -o stop.txt --stopwords stop.txt", &["would be lost"]);

    sandbox.write("texts/a.txt", "The cat, the dog. A pet! A car, a cat.");
    sandbox.write("texts/README", "not a text");
    let text = sandbox.json("tightness g texts");
    assert_near(&text["tightness"], 0.1152882, 2e-5);
    assert_near(&text["sentence_cohesion"][0], 0.1383458, 2e-5);
    assert_near(&text["sentence_cohesion"][1], 0.1383458 / 2.0, 2e-5);
}

#[test]
fn pair_files_as_people_save_them() {
    let sandbox = Sandbox::with_g();
    let utf16: Vec<u8> =
        "\u{FEFF}cat\tdog\r\ncar\troad\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        &b"cat dog\ncar  road"[..],
        b"\xEF\xBB\xBFcat,dog\r\n\r\n,\r\ncar,road\r\n",
        b"cat;dog;7,5\rcar;road;8\r",
        b"My pairs\n\n,Word 1,Word 2,note\n0,\"cat\",\"dog\",a pet\n1,car,road,\n",
        &utf16,
        b"word2,n,word1\ndog,1,cat\nroad,2,car\n",
        b"My pairs\n\ncat\tdog\ncar\troad\n",
        "cat\u{A0}dog\ncar road\n".as_bytes(),
    ];
    for bytes in variants {
        sandbox.write("pairs", bytes);
        let expected = "a\tb\tpnpmi\tstatus\tcount\tnpmi\ncat\tdog\t0.415030\tassociated\t2\t0.415037\ncar\troad\t1.000000\tassociated\t2\t1.000000\n";
        assert_eq!(sandbox.ok("pair g --input pairs").out, expected);
    }
    sandbox.write("pairs", "cat\tdog\n=cmd\tdog\ncat\n");
    let run = sandbox.run("pair g --input pairs");
    run.failed(&["pairs, line 3", "two words"]);
    assert_mentions(&run.out, &["cat\tdog", "\n'=cmd\t"]);

    for texts in [
        "\"Cat,\" dog\tpet, bone\n",
        "text1;text2\n\"cat; dog\";pet bone\n",
        "{\"a\": \"cat dog\", \"b\": \"pet bone\"}\n",
    ] {
        sandbox.write("texts", texts);
        assert_near(&sandbox.json("cohesion g --input texts")["sum"], 0.7483708, 5e-5);
    }
    for (texts, mentions) in [
        (&b"{\"x\": \"cat\", \"y\": \"dog\"}\n"[..], ["x, y", "--columns"]),
        (b"text1,text2\ncat, then dog,pet\n", ["line 2", "quotation marks"]),
        (b"c\0a\0t\0\t\0d\0o\0g\0\n\0", ["texts", "utf-16le"]),
    ] {
        sandbox.write("texts", texts);
        sandbox.fails("cohesion g --input texts", &mentions);
    }
}

#[test]
fn a_long_stream_keeps_its_order_and_a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with_g();
    sandbox.write("pairs", (0..200_000).map(|n| format!("cat x{n}\n")).collect::<String>());
    let out = sandbox.ok("pair g --input pairs").out;
    assert!(
        out.lines()
            .skip(1)
            .map(|line| line.split('\t').nth(1).unwrap())
            .eq((0..200_000).map(|n| format!("x{n}")))
    );
    let run = sandbox.shell("{ \"$0\" pair g --input pairs; echo status $? >&2; } | head -1");
    assert_eq!(run.err, "status 0\n");
}

#[test]
fn a_stream_is_answered_line_by_line() {
    let sandbox = Sandbox::with_g();
    let mut child =
        sandbox.command("pair g --input - --json").stdin(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (query, status) in [("a b", "unknown_word"), ("cat dog", "associated")] {
        writeln!(child.stdin.as_ref().unwrap(), "{query}").unwrap();
        assert_mentions(&answers.next().unwrap().unwrap(), &[status]);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn evaluate_scores_unknown_pairs_as_zero() {
    let sandbox = Sandbox::with_g();
    for text in [
        "car road 9\ncat dog 7.5\ncat pet 8\ncat zebra 1\n",
        "Ratings\nfirst;second;mean\ncar;road;9\nCat;Dog;7,5\ncat;pet;8\ncat;zebra;1\n",
        "No,word1,word2,x\n1,car,road,9\n2,cat,dog,7.5\n3,cat,pet,8\n4,cat,zebra,1\n",
        "word1,word2,n,score\ncar,road,1,9\ncat,dog,2,7.5\ncat,pet,3,8\ncat,zebra,4,1\n",
    ] {
        sandbox.write("rated", text);
        let result = sandbox.json("evaluate g rated");
        assert_near(&result["spearman"], 0.8, 1e-12);
        assert_eq!([&result["pairs"], &result["known"]], [4, 3]);
    }
    for (text, line) in [
        ("car road 9\ncat dog high\n", "line 2"),
        ("word1,word2,score,sd\ncar,road,9,1\ncat,dog,NA,2\n", "line 3"),
        ("cat,dog,n/a\ncar,road,9\n", "line 1"),
        ("car,road,9\nTotal,,9\n", "line 2"),
    ] {
        sandbox.write("rated", text);
        sandbox.fails("evaluate g rated", &[line, "number"]);
    }
}

#[test]
fn users_words_stay_text_in_reports_and_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "<script>x =cmd\n<script>x =cmd\nother words\n");
    sandbox.ok(&format!("build c.txt -o <b> --split-whitespace --format text {ALL}"));
    sandbox.ok("report <b> -o page.html --words <script>x --texts '<img src=x>' =cmd");
    let page = sandbox.read("page.html");
    assert!(
        !page.contains("<script")
            && !page.contains("<img")
            && page.contains("&lt;script&gt;x")
            && page.contains("<title>&lt;b&gt;")
    );
    sandbox.ok("export <b> --format tsv -o pairs.tsv");
    assert_mentions(&sandbox.read("pairs.tsv"), &["\n'=cmd\t<script>x\t1.000000\n"]);
    sandbox.fails("export <b> --format tsv -o <b>/manifest.json", &["would be lost"]);
}

#[test]
fn every_command_has_an_example_and_is_in_the_manual() {
    let sandbox = Sandbox::new();
    let (help, completions, page) =
        (sandbox.ok("--help").out, sandbox.ok("completions bash").out, sandbox.ok("man").out);
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let commands: Vec<_> = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|c| !["", "help"].contains(c))
        .collect();
    assert!(commands.len() > 15);
    let docs = std::fs::read_to_string(crate::support::repository("docs/commands.md")).unwrap();
    for command in commands {
        assert_mentions(
            &sandbox.ok(&format!("{command} --help")).out,
            &["Example", &format!("lexassoc {command} ")],
        );
        assert_mentions(&completions, &[command]);
        assert_mentions(&page, &[&command.replace('-', "\\-")]);
        assert_mentions(&docs, &[&format!("lexassoc {command} ")]);
    }
    assert_eq!(sandbox.run("pair").code, Some(2));
}
