//! Whatever fails, the output is the old model whole or the new one whole.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use lexassoc::Model;

use crate::support::{ALL, Files, G, Run, Sandbox, random_paragraphs};

fn restore(sandbox: &Sandbox, old: Option<&Files>) {
    let _ = std::fs::remove_dir_all(sandbox.path("out/m"));
    old.into_iter()
        .flatten()
        .for_each(|(name, bytes)| sandbox.write(&format!("out/m/{name}"), bytes));
}

fn output(sandbox: &Sandbox) -> Option<Files> {
    sandbox.path("out/m").exists().then(|| sandbox.files("out/m"))
}

#[test]
fn each_write_sync_and_rename_fails_in_turn() {
    let sandbox = Sandbox::with_g();
    sandbox.write("new.txt", G.repeat(2));
    let (g, new) = (sandbox.files("g"), sandbox.built("new.txt"));
    let build = format!("build new.txt {ALL}");
    // The last command writes the very parts that are there already.
    let same = format!("build g.txt {ALL}");
    let with_index = format!("{build} --index");
    let indexed = sandbox.built("new.txt --index --threads 1");
    for (command, old, new) in [
        (&*with_index, Some(&g), &indexed),
        (&*build, None, &new),
        (&build, Some(&g), &new),
        ("merge g g", Some(&g), &new),
        (&same, Some(&g), &g),
    ] {
        for passing in 0.. {
            restore(&sandbox, old);
            let mut command = sandbox.command(&format!("{command} -o out/m --force --threads 1"));
            let run = Run::from(
                command
                    .env("FAILPOINTS", format!("disk={passing}*off->1*return"))
                    .output()
                    .unwrap(),
            );
            assert!(
                sandbox.names("out").iter().all(|name| name == "m"),
                "temporary files are left"
            );
            if run.code == Some(0) {
                assert!(passing > 30 && output(&sandbox).as_ref() == Some(new));
                break;
            }
            run.failed(&["cannot ", "/out"]);
            assert_eq!(output(&sandbox).as_ref(), old, "{}", run.err);
        }
    }
}

#[test]
fn a_failure_while_parts_come_or_go_leaves_the_model_as_it_was() {
    let sandbox = Sandbox::with_g();
    let old = sandbox.built("g.txt --index");
    for command in ["vectors out/m --dimensions 2 --threads 1", "strip out/m -o out/m --force"] {
        for passing in 0.. {
            restore(&sandbox, Some(&old));
            let failing = format!("disk={passing}*off->1*return");
            let run =
                Run::from(sandbox.command(command).env("FAILPOINTS", failing).output().unwrap());
            assert_eq!(sandbox.names("out"), ["m"], "{command}");
            if run.code == Some(0) {
                assert!(passing > 5 && sandbox.files("out/m") != old);
                sandbox.ok("verify out/m");
                break;
            }
            run.failed(&["cannot "]);
            assert!(sandbox.files("out/m") == old, "{command}: {}", run.err);
        }
    }
}

#[test]
fn a_file_size_limit_is_an_error_with_the_path() {
    let sandbox = Sandbox::with_g();
    let old = sandbox.files("g");
    sandbox.write("c.txt", random_paragraphs(1, 5000, 3000, 30).join("\n"));
    sandbox.shell("ulimit -f 16; \"$0\" build c.txt -o g --force").failed(&[
        "cannot write",
        ".g.lexassoc-work",
        "too large",
    ]);
    assert_eq!(sandbox.files("g"), old);
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_model_and_the_next_build_cleans_up() {
    let sandbox = Sandbox::with_g();
    sandbox.write("c.txt", random_paragraphs(1, 2000, 3000, 30).join("\n"));
    let (old, new) = (sandbox.files("g"), sandbox.built("c.txt"));
    let command = |tmp: usize| {
        let mut command =
            sandbox.command(&format!("build c.txt -o out/m --force --tmp out/tmp{tmp} {ALL}"));
        // Slow writes give the last renames a share of the moments.
        command.env("FAILPOINTS", "disk=sleep(1)");
        command
    };
    let start = Instant::now();
    Run::from(command(0).output().unwrap()).succeeded();
    let (whole, mut random) = (start.elapsed(), fastrand::Rng::with_seed(1));
    for round in 0..24 {
        restore(&sandbox, (round % 3 > 0).then_some(&old));
        let mut child = command(round % 2).spawn().unwrap();
        std::thread::sleep(whole.mul_f64(1.1 * random.f64().powf(0.3)));
        child.kill().unwrap();
        child.wait().unwrap();
        match output(&sandbox) {
            None => assert_eq!(round % 3, 0),
            Some(found) => assert!(
                [&old, &new]
                    .iter()
                    .any(|model| model.iter().all(|(name, bytes)| found.get(name) == Some(bytes)))
            ),
        }
    }
    Run::from(command(0).output().unwrap()).succeeded();
    assert!(output(&sandbox) == Some(new));
    assert_eq!(sandbox.names("out"), ["m", "tmp0", "tmp1"]);
    assert!(sandbox.names("out/tmp0").is_empty() && sandbox.names("out/tmp1").is_empty());
}

#[test]
fn each_write_of_every_other_output_fails_in_turn() {
    let sandbox = crate::cloze::demo();
    sandbox.write("pets.csv", crate::cloze::pet_stories(false));
    sandbox.ok("build corpus.txt -o full --index");
    sandbox.ok("vectors full --dimensions 4");
    for (command, names) in [
        ("export full --format npy -o out/x.npy --force", &["x.npy", "x.vocab.txt"][..]),
        ("export full --format tsv --window 2 -o out/x.tsv", &["x.tsv"]),
        ("trend full tea --by file -o out/x.svg", &["x.svg"]),
        ("export m --format tsv -o out/x.tsv.gz", &["x.tsv.gz"][..]),
        ("export m --format parquet -o out/x.parquet", &["x.parquet"]),
        ("export m --format npz -o out/x.npz --force", &["x.npz", "x.vocab.txt"]),
        ("export m --format mtx -o out/x.mtx --force", &["x.mtx", "x.vocab.txt"]),
        ("export m --format glove -o out --force", &["cooccurrence.bin", "vocab.txt"]),
        ("report m -o out/x.html", &["x.html"]),
        ("cloze m stories.csv --predictions out/x.csv", &["x.csv"]),
        ("cloze-train m pets.csv --folds 2 -o out/x.json", &["x.json"]),
    ] {
        let _ = std::fs::remove_dir_all(sandbox.path("out"));
        names.iter().for_each(|name| sandbox.write(&format!("out/{name}"), "old"));
        let old = sandbox.files("out");
        for passing in 0.. {
            let run = sandbox
                .command(command)
                .env("FAILPOINTS", format!("disk={passing}*off->1*return"))
                .output();
            let run = Run::from(run.unwrap());
            assert_eq!(sandbox.names("out"), names, "{command}");
            if run.code == Some(0) {
                assert!(passing > 3 && sandbox.files("out").values().all(|bytes| bytes != b"old"));
                break;
            }
            run.failed(&["cannot ", "out"]);
            assert_eq!(sandbox.files("out"), old, "{command}: {}", run.err);
        }
    }
}

/// A build that has its output locked, and waits for more input.
fn waiting_build(sandbox: &Sandbox) -> Child {
    let child = sandbox
        .command(&format!("build - -o g --force {ALL}"))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_ref().unwrap().write_all(b"new words\n").unwrap();
    while !sandbox.path(".g.lexassoc-work/new").exists() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

#[test]
fn a_signal_leaves_nothing_even_while_waiting() {
    let sandbox = Sandbox::with_g();
    let old = sandbox.files("g");
    for signal in ["INT", "TERM", "HUP"] {
        let mut export = sandbox.command("export g --format npz -o x.npz");
        let export = export.env("FAILPOINTS", "disk=sleep(300)").spawn().unwrap();
        let mut build = waiting_build(&sandbox);
        let _still_open = build.stdin.take();
        while !sandbox.path(".x.npz.lexassoc-work").exists() {}
        for child in [export, build] {
            sandbox.shell(&format!("kill -{signal} {}", child.id())).succeeded();
            Run::from(child.wait_with_output().unwrap()).failed(&["interrupted"]);
        }
        assert_eq!((&sandbox.files("g"), sandbox.names("").len()), (&old, 2));
    }
}

#[test]
fn two_builds_cannot_mix_and_an_open_model_outlives_its_replacement() {
    let sandbox = Sandbox::with_g();
    let (model, child) = (Model::open(sandbox.path("g")).unwrap(), waiting_build(&sandbox));
    sandbox.fails(&format!("build g.txt -o ./g/ --force {ALL}"), &["another command"]);
    Run::from(child.wait_with_output().unwrap()).succeeded();
    assert_eq!(sandbox.json("verify g")["words"], 2);
    assert_eq!(model.neighbors("car", 1).unwrap()[0].word, "road");
}
