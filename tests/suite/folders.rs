//! Which files of a folder are read.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::samples::zip;
use crate::support::{ALL, G, Sandbox};

fn paragraphs(sandbox: &Sandbox, arguments: &str) -> serde_json::Value {
    sandbox.json(&format!("build {arguments} -o m --force {ALL}"))["paragraphs"].take()
}

#[test]
fn side_files_are_read_only_where_there_are_no_texts_or_when_picked() {
    let sandbox = Sandbox::new();
    sandbox.write("c/metadata.csv", "id,title\n1,A\n");
    sandbox.write("c/reviews.csv", "id,text\n1,a b\n2,c d\n");
    sandbox.write("c/page.html", "<p>e f</p>");
    sandbox.write("c/copy.zip", zip(&[("g.txt", G.into())]));
    sandbox.write("c/empty.txt", "");
    sandbox.write("c/page_files/app.js.download", "function a");
    assert_eq!(paragraphs(&sandbox, "c"), 11);
    sandbox.write("c/deep/g.txt", G);
    let built = sandbox.json(&format!("build c -o m --force {ALL}"));
    assert_eq!(
        (&built["paragraphs"], &built["skipped"][2]["path"], &built["skipped"][2]["bytes"]),
        (&json!(8), &json!("c/page.html"), &json!(10))
    );
    assert_eq!(paragraphs(&sandbox, "c --include *.csv"), 2);
    sandbox.fails("build c --include meta* -o none", &["no words"]);
}

#[test]
fn each_file_is_read_once() {
    let sandbox = Sandbox::new();
    sandbox.write("cache/blobs/0a1b", G);
    sandbox.write("cache/blobs/2c3d", "About this data set");
    sandbox.write("cache/refs/main", "4e5f");
    sandbox.write("cache/snapshots/4e5f/.keep", "");
    sandbox.write("c/sub/g.txt", G);
    for (target, link) in [
        ("../../blobs/0a1b", "cache/snapshots/4e5f/train.txt"),
        ("../../blobs/2c3d", "cache/snapshots/4e5f/README.md"),
        ("sub/g.txt", "c/latest.txt"),
        ("sub", "c/again"),
        ("..", "c/sub/loop"),
        ("someone@host.1", "c/.#a.txt"),
    ] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    assert_eq!(
        ["cache", "c", "c c/sub/g.txt", "c/sub/g.txt c/again"]
            .map(|paths| paragraphs(&sandbox, paths)),
        [8; 4]
    );
    assert_eq!(paragraphs(&sandbox, "c/latest.txt c/latest.txt"), 16);
}
