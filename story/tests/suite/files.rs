//! Story files as people save them.

use crate::support::*;

#[test]
fn every_layout_gives_the_same_scores() {
    let sandbox = Sandbox::with_scorer();
    let (a, b) = ("Ann had a cat, a dog. It ran. She was sad.", "Bo fell. He was wet!");
    sandbox.write("plain.txt", format!("{a}\n{b}\n"));
    let expected = sandbox.probabilities("scorer plain.txt");
    assert!(expected[0] != expected[1]);
    for (name, text, flags) in [
        ("windows.txt", format!("\u{feff}{a}\r\n\r\n  {b}  \r\n"), ""),
        ("tokens.txt", "ann had a cat , a dog . it ran . she was sad .\nbo fell . he was wet !".into(), ""),
        ("lower.txt", format!("{a}\n{b}\n").to_lowercase(), ""),
        ("list.json", format!("[\n {{\"story\": \"{a}\"}},\n {{\n  \"story\": \"{b}\"\n }}\n]"), ""),
        ("lists.txt", format!("{a}\n[\"Bo fell.\", \"He was wet!\"]\n"), ""),
        ("survey", format!("No.;story;label;How coherent is this story from 1 to 5?\n1;{a};gpt2;\n2;{b};human;\n"), ""),
        ("both.tsv", format!("story\tending\n{a}\tShe was sad.\nBo fell.\tHe was wet!"), ""),
        ("zero.tsv", "sentence0\tsentence1\tending\nAnn had a cat, a dog.\tIt ran.\tShe was sad.\nBo fell.\t\tHe was wet!".into(), ""),
        ("one.csv", format!("Story\n\"{a}\"\n{b}\n"), ""),
        ("excel.csv", format!("My stories\n\nID;Text\n1;{a}\n;\n2;{b}\n"), ""),
        ("wrapped.csv", format!("id,story\n1,\"{}\"\n2,{b}\n", a.replace("It ", "It\n")), ""),
        ("named.tsv", format!("prompt\toutput\nx\t{a}\ny\t{b}\n"), "--text-field output"),
        ("lines.jsonl", format!("{{\"text\": \"{a}\"}}\n{{\"text\": [\"Bo fell.\", \"He was wet!\"]}}\n"), ""),
        ("ends.tsv", "context\tending\nAnn had a cat, a dog. It ran.\tShe was sad.\nBo fell.\tHe was wet!".into(), ""),
        ("roc.tsv", "storyid\tsentence1\tsentence2\tsentence3\na\tAnn had a cat, a dog.\tIt ran.\tShe was sad.\nb\tBo fell.\tHe was wet!\t\n".into(), ""),
        ("union.txt", format!("Ratings\n7 ||| {a} ||| 0 1\n9 ||| {b} ||| 0 0\n"), ""),
    ] {
        sandbox.write(name, text);
        assert_eq!(sandbox.probabilities(&format!("scorer {name} {flags}")), expected, "{name}");
    }
    assert_eq!(
        sandbox.shell("cat excel.csv | $0 score scorer -").succeeded().out,
        sandbox.ok("score scorer plain.txt").out
    );
}

#[test]
fn prose_is_no_header_and_an_id_stays_text() {
    let sandbox = Sandbox::with_scorer();
    sandbox.write("prose.txt", "Ann sent a letter, text, and mail.\nBo ran.\n");
    assert_eq!(sandbox.probabilities("scorer prose.txt").len(), 2);
    sandbox.write("prose.txt", "Would she call, text, or write?\nBo ran.\nStory\nAnn ran.\n");
    assert_eq!(sandbox.probabilities("scorer prose.txt").len(), 4);
    sandbox.write("formula.csv", "id,story\n=cmd,Bo ran.\n");
    assert_mentions(&sandbox.ok("score scorer formula.csv").out, &["id\tprobability\n'=cmd\t0."]);
}

#[test]
fn a_bad_file_gets_its_line_and_a_remedy() {
    let sandbox = Sandbox::with_scorer();
    for (name, text, mentions) in [
        ("empty.txt", "\n \n".into(), &["empty.txt", "it is empty"][..]),
        ("empty.csv", String::new(), &["it is empty"]),
        ("noted.jsonl", "// Mine\n{\"story\": \"Bo ran.\"}\n".into(), &["line 1", "JSON"]),
        (
            "nan.jsonl",
            "{\"story\": \"Bo ran.\", \"rating\": NaN}\n{\"story\": \"Bo sat.\", \"rating\": 1}"
                .into(),
            &["line 1", "not a number"],
        ),
        ("other.csv", "prompt,output\nx,Bo ran.\n".into(), &["--text-field"]),
        ("other", "prompt,output\nx,Bo ran.\n".into(), &["--text-field"]),
        ("other.jsonl", "{\"output\": \"Bo ran.\"}\n".into(), &["--text-field"]),
        ("tabs", "Story ID\tStory text\n1\tBo ran.\n".into(), &["--text-field"]),
        ("open.csv", "id,story\n1,\"Bo ran.\n2,Ann ran.\n".into(), &["line 2", "not closed"]),
        ("python.csv", "story\n\"['Bo ran.', 'He fell.']\"\n".into(), &["line 2", "list"]),
        ("gap.csv", "id,story\n1,Bo ran.\n2,\n".into(), &["line 3", "empty"]),
        ("label.csv", "story,label\nBo ran.,1\nAnn ran.,maybe\n".into(), &["line 3", "maybe"]),
        ("rating.csv", "story,rating\nBo ran.,\nAnn ran.,2\n".into(), &["line 2", "number"]),
        ("votes.txt", "1 ||| Bo ran. ||| 0\n2 ||| Ann ran.\n".into(), &["line 2", "votes"]),
        ("huge.txt", "word ".repeat(60_000), &["line 1", "256 KiB"]),
    ] {
        sandbox.write(name, text);
        sandbox.fails(&format!("evaluate scorer {name}"), mentions);
    }
    sandbox.fails("cloze scorer cloze.csv --predictions cloze.csv", &["would be lost"]);
    sandbox
        .fails("cloze scorer cloze.csv --predictions scorer/model.safetensors", &["would be lost"]);
    sandbox.fails("augment good.txt -o good.txt", &["would be lost"]);
    sandbox.associate("model", &["found glad", "lost sad"]);
    sandbox.fails("augment good.txt --model model -o model/manifest.json", &["would be lost"]);
    sandbox.fails("augment good.txt -o out.xlsx", &[".jsonl"]);
}

#[test]
fn a_compressed_output_is_read_back() {
    let sandbox = Sandbox::with_scorer();
    sandbox.ok("augment good.txt -o out.csv");
    sandbox.ok("augment good.txt -o out.csv.gz");
    const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];
    assert!(std::fs::read(sandbox.path("out.csv.gz")).unwrap().starts_with(&GZIP_MAGIC));
    assert_eq!(sandbox.ok("score scorer out.csv.gz").out, sandbox.ok("score scorer out.csv").out);
}
