//! The `merge` command. Its exactness at large is in `exactness`.

use crate::support::{ALL, Sandbox, random_paragraphs};

#[test]
fn counts_pass_32_bits() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "a b\nc\n");
    sandbox.ok(&format!("build c.txt -o m {ALL}"));
    (0..33).for_each(|_| drop(sandbox.ok("merge m m -o m --force")));
    let pair = sandbox.json("pair m a b");
    assert_eq!(
        (pair["count"].as_u64(), pair["npmi"].as_f64(), pair["pnpmi"].as_f64()),
        (Some(8_589_934_592), Some(1.0), Some(1.0))
    );
    (33..62).for_each(|_| drop(sandbox.ok("merge m m -o m --force")));
    sandbox.fails("merge m m -o m --force", &["64 bits"]);
}

#[test]
fn many_small_models_under_any_budget() {
    let sandbox = Sandbox::new();
    let paragraphs = random_paragraphs(8, 4_000, 5_000, 60);
    for (index, part) in paragraphs.chunks(100).enumerate() {
        sandbox.write(&format!("texts/{index}.txt"), part.join("\n"));
        sandbox.ok(&format!("build texts/{index}.txt -o parts/{index} --paragraphs line {ALL}"));
    }
    let expected = sandbox.built("texts --paragraphs line");
    for flags in ["", "--memory 32M", "--threads 5"] {
        sandbox.shell(&format!("$0 merge parts/* -o merged --force {flags}")).succeeded();
        assert!(sandbox.files("merged") == expected, "{flags}");
    }
}

#[test]
fn new_thresholds_need_no_corpus() {
    let sandbox = Sandbox::with_g();
    for flags in [
        "--min-count 2 --min-pair-count 2",
        "--min-count 1 --min-pair-count 1 --max-words 5 --no-counts",
    ] {
        sandbox.ok(&format!("build g.txt -o built --force {flags}"));
        sandbox.ok(&format!("merge g -o merged --force {flags}"));
        assert_eq!(sandbox.files("merged"), sandbox.files("built"));
    }
}

#[test]
fn models_that_do_not_match_are_refused() {
    let sandbox = Sandbox::with_g();
    for (flags, reason) in [
        ("--keep-case", "tokeniser"),
        ("--stem", "--like"),
        ("--context sentence", "context unit"),
        ("--no-counts", "no counts"),
        ("--max-words 3", "not complete"),
    ] {
        sandbox.built(&format!("g.txt {flags}"));
        sandbox.fails("merge g built -o merged", &["cannot merge built", reason]);
    }
    sandbox.ok("build g.txt -o built --force --min-count 2 --min-pair-count 1");
    sandbox.fails("merge g built -o merged", &["thresholds differ", "--min-count"]);
    assert_eq!(sandbox.json("merge g built -o merged --min-count 3")["words"], 6);
}
