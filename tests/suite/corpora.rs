//! Odd but valid text, and the settings that a model stores.

use crate::support::{ALL, G, Sandbox, assert_mentions};

#[test]
fn empty_lines_files_and_order_change_nothing() {
    let sandbox = Sandbox::with_g();
    let lines: Vec<_> = G.lines().collect();
    sandbox.write("folder/b/z.txt", lines[..3].join("\n\n...\n\n"));
    sandbox.write("folder/a.txt", lines[3..].join("\n") + "\n\n\n");
    sandbox.write("folder/empty.txt", "");
    assert_eq!(sandbox.built("folder"), sandbox.files("g"));
    // A model inside its own corpus is not read as text by the next build.
    for _ in 0..2 {
        sandbox.ok(&format!("build folder -o folder/model --force {ALL}"));
        assert_eq!(sandbox.files("folder/model"), sandbox.files("g"));
    }
}

#[test]
fn stray_bytes_split_words_and_long_tokens_are_dropped() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", format!("a\0b c\rd\n{0}x {0}y e\n", "z".repeat(1199)));
    assert_eq!(sandbox.paragraphs("c.txt"), ["a b c d", "e"]);
    assert_mentions(
        &sandbox.ok(&format!("build c.txt -o m {ALL}")).err,
        &["1024 bytes dropped: 2"],
    );
    sandbox.write("c.txt", format!("{0}x {0}y\n{0}x\n", "z".repeat(500)));
    assert_eq!(sandbox.json("build c.txt -o long --min-count 2")["vocabulary"], 2);
}

#[test]
fn encodings() {
    let sandbox = Sandbox::new();
    sandbox.write("latin", b"caf\xE9 cr\xE8me\n");
    assert_eq!(sandbox.paragraphs("latin --encoding latin-1"), ["café crème"]);
    assert_eq!(sandbox.paragraphs("latin --replace-invalid"), ["caf cr me"]);
    sandbox.fails("preview latin --encoding shift_jis", &["line 1", "--replace-invalid"]);
    sandbox.write(
        "wide",
        "plain words in sixteen bits\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    sandbox.fails("preview wide", &["--encoding utf-16le"]);
    assert_eq!(sandbox.paragraphs("wide --encoding utf-16le"), ["plain words in sixteen bits"]);
    sandbox.write("surrogate", r#"{"text": "half \ud83d emoji", "title": null}"#);
    assert_eq!(sandbox.paragraphs("surrogate"), ["half emoji"]);
}

#[test]
fn queries_go_through_the_settings_of_the_build() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "The Apple e-mail\nthe apple pie\n");
    sandbox.ok(&format!("build c.txt -o m --keep-case --split-whitespace --drop-stopwords {ALL}"));
    let status = |words| sandbox.json(&format!("pair m {words}"))["status"].take();
    assert_eq!(
        ["Apple e-mail", "apple e-mail", "The pie"].map(status),
        ["associated", "unseen", "not_a_word"]
    );
}

#[test]
fn max_words_keeps_the_most_frequent() {
    let sandbox = Sandbox::with_g();
    let info = sandbox.json(&format!("build g.txt -o capped --max-words 3 {ALL}"));
    assert_eq!([&info["words"], &info["paragraphs"], &info["counted_pairs"]], [3, 8, 1]);
    assert_eq!(
        sandbox.json("info capped --top 9")["top"],
        serde_json::json!([["cat", 3], ["dog", 3], ["car", 2]])
    );
    assert_eq!(sandbox.json("pair capped cat dog"), sandbox.json("pair g cat dog"));
}
