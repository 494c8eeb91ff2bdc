//! A model and a scorer of each format version open, whole, and give the answers they gave.
//! Never regenerate the files in `tests/stored`: add a folder for a new version.

use crate::support::{Sandbox, repository};

#[test]
fn version_1() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repository("tests/stored/v1"), sandbox.path("v1")).unwrap();
    let expected = sandbox.read("v1/answers.txt");
    let transcripts: Vec<_> = expected
        .split("$ ")
        .skip(1)
        .map(|transcript| transcript.split_once('\n').unwrap())
        .collect();
    assert!(transcripts.len() > 5);
    for (command, answer) in transcripts {
        assert_eq!(sandbox.ok(command).out, answer, "{command}");
    }
    // A merge reads every word and count, and derives every value again.
    sandbox.ok("merge v1/model -o again");
    assert_eq!(sandbox.json("info again --top 999"), sandbox.json("info v1/model --top 999"));
}

/// Its model has every kind of part, and its scorer has learnt from stories and from vectors.
#[test]
fn version_2() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repository("tests/stored/v2"), sandbox.path("v2")).unwrap();
    let expected = format!("\n{}", sandbox.read("v2/answers.txt"));
    let transcripts: Vec<_> = expected.split("\n$ ").skip(1).collect();
    assert_eq!(transcripts.len(), 10);
    for (command, answer) in transcripts.iter().filter_map(|each| each.split_once('\n')) {
        assert_eq!(sandbox.ok(command).out.trim_end(), answer.trim_end(), "{command}");
    }
}
