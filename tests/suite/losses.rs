//! No command costs a user a file, or publishes a wrong one.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use lexassoc::Model;
use lexassoc::files::TextFile;

use crate::support::{ALL, G, Run, Sandbox, assert_mentions};

#[test]
fn a_file_that_only_looks_like_ours_stays() {
    let sandbox = Sandbox::with_g();
    sandbox.write("g/words-20240101.bin", "mine");
    sandbox.fails("build missing.txt -o g --force", &["missing.txt"]);
    sandbox.ok("build g.txt -o g --force --min-count 2");
    assert_eq!(sandbox.read("g/words-20240101.bin"), "mine");
}

#[test]
fn a_file_that_was_not_named_is_replaced_only_by_force() {
    let sandbox = Sandbox::with_g();
    for (export, list) in [("glove -o .", "vocab.txt"), ("npz -o data.npz", "data.vocab.txt")] {
        sandbox.write(list, "mine");
        sandbox.fails(&format!("export g --format {export}"), &[list, "--force"]);
        assert_eq!(sandbox.read(list), "mine");
        sandbox.ok(&format!("export g --format {export} --force"));
        assert!(sandbox.read(list).starts_with("cat"));
    }
}

#[test]
fn no_matrix_stands_beside_a_wrong_list() {
    let sandbox = Sandbox::with_g();
    sandbox.ok("build g.txt -o few --min-count 2");
    sandbox.ok("export g --format npz -o x.2020");
    sandbox.ok("export few --format npz -o x.2021");
    let words = |name| sandbox.read(name).lines().count();
    assert_eq!(["x.2020.vocab.txt", "x.2021.vocab.txt"].map(words), [10, 6]);
    sandbox.ok("export few --format npz -o y.npz");
    sandbox
        .fails("export few --format mtx --matrix counts --rare-words -o y.mtx --force", &["y.npz"]);
    sandbox.ok("export few --format mtx -o y.mtx");
    assert_eq!(words("y.vocab.txt"), 6);
}

#[test]
fn standard_output_compression_and_permissions() {
    let sandbox = Sandbox::with_g();
    let table = sandbox.ok("export g --format tsv -o -").out;
    assert_mentions(&table, &["\t1.000000\n"]);
    sandbox.write("log", "before\n");
    sandbox.shell("\"$0\" export g --format tsv -o /dev/stdout >> log").succeeded();
    assert_eq!(
        (sandbox.read("log"), sandbox.path("-").exists()),
        (format!("before\n{table}"), false)
    );
    for name in ["x.tsv.gz", "x.tsv.bz2", "x.tsv.xz", "x.tsv.zst"] {
        sandbox.write(name, "old");
        std::fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o600)).unwrap();
        sandbox.ok(&format!("export g --format tsv -o {name}"));
        assert_ne!(std::fs::read(sandbox.path(name)).unwrap(), table.as_bytes());
        assert_eq!(TextFile::from(sandbox.path(name)).read().unwrap(), table);
        assert_eq!(sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn an_input_that_changes_meanwhile_is_an_error() {
    let sandbox = Sandbox::with_g();
    let old = sandbox.files("g");
    sandbox.write("c.txt", G.repeat(20_000));
    let mut build =
        sandbox.command(&format!("build c.txt -o g --force --memory 2K --threads 1 {ALL}"));
    let child =
        build.env("FAILPOINTS", "no-memory-floor=return;spill=1*sleep(1500)").spawn().unwrap();
    let has_it_open = || {
        let mut open = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
        open.any(|file| file.path().read_link().is_ok_and(|path| path.ends_with("c.txt")))
    };
    while !has_it_open() {}
    sandbox.write("c.txt", "");
    Run::from(child.wait_with_output().unwrap()).failed(&["c.txt", "changed while"]);
    assert_eq!(sandbox.files("g"), old);
}

#[test]
fn verify_sees_the_old_model_or_the_new() {
    let sandbox = Sandbox::with_g();
    std::thread::scope(|scope| {
        let builds = scope.spawn(|| {
            (0..40).for_each(|n| {
                drop(sandbox.ok(&format!("build g.txt -o g --force --min-count {}", 1 + n % 2)))
            });
        });
        while !builds.is_finished() {
            assert_eq!(Model::verify(sandbox.path("g")).unwrap().totals.paragraphs, 8);
        }
    });
}

#[test]
fn odd_names_are_shown_as_text() {
    let sandbox = Sandbox::with_g();
    let run = sandbox.shell("\"$0\" export g --format tsv --json -o \"$(printf 'e\\351.tsv')\"");
    assert_mentions(&run.succeeded().out, &["e\u{FFFD}.tsv"]);
    sandbox.write("a\x1b[2J.jsonl", "{\"\\u001b[31m\": 1}\n");
    let run = sandbox.run("build a\x1b[2J.jsonl -o m");
    run.failed(&["a\\u{1b}[2J", "[31m"]);
    assert!(!run.err.contains('\x1b'));
}

#[test]
fn models_of_different_columns_do_not_merge() {
    let sandbox = Sandbox::new();
    sandbox.write("c.vrt", "<s>\nMice\tNNS\tmouse\nran\tVBD\trun\n</s>\n");
    sandbox.ok(&format!("build c.vrt -o forms {ALL}"));
    sandbox.ok(&format!("build c.vrt -o lemmas --column lemma {ALL}"));
    sandbox.fails("merge forms lemmas -o both", &["cannot merge lemmas", "column"]);
}

/// Changes a manifest as a later release would, with a checksum that fits.
fn edit_manifest(sandbox: &Sandbox, from: &str, to: &str) {
    let text = sandbox.read("g/manifest.json");
    assert!(text.contains(from));
    let edited = text.replace(from, to);
    let covered = &edited[..edited.len() - "01234567\"\n}\n".len()];
    sandbox.write(
        "g/manifest.json",
        format!("{covered}{:08x}\"\n}}\n", crc32fast::hash(covered.as_bytes())),
    );
}

#[test]
fn an_unknown_part_is_passed_over_and_an_unknown_setting_refused() {
    let sandbox = Sandbox::with_g();
    let identity = sandbox.json("info g")["checksum"].take();
    edit_manifest(
        &sandbox,
        "\"parts\": {",
        "\"parts\": {\"later\": {\"file\": \"later-1.bin\", \"bytes\": 1, \"crc32\": 1},",
    );
    assert_eq!(sandbox.json("verify g")["checksum"], identity);
    edit_manifest(&sandbox, "\"keep_case\"", "\"later\": true, \"keep_case\"");
    sandbox.fails("pair g cat dog", &["later", "newer", "Upgrade"]);
}
