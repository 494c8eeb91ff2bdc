//! Kills, damage and failed downloads.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::*;

const TRAIN: &str = "train cloze.csv --encoder bert --sentiment --epochs 6 --checkpoint-every 0";

#[test]
fn a_killed_training_resumes_to_the_same_bytes() {
    let sandbox = Sandbox::tiny();
    sandbox.ok(&format!("{TRAIN} -o whole"));
    let mut child = sandbox.command(&format!("{TRAIN} -o killed")).spawn().unwrap();
    while !sandbox.path("killed.partial/the scorer so far.safetensors").exists() {
        assert!(child.try_wait().unwrap().is_none());
    }
    sandbox.shell(&format!("kill -STOP {}", child.id())).succeeded();
    sandbox.fails(&format!("{TRAIN} -o killed"), &["another command"]);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!sandbox.path("killed").exists());

    sandbox.fails(&format!("{TRAIN} -o killed --seed 1"), &["unfinished training", "--force"]);
    assert_mentions(&sandbox.ok(&format!("{TRAIN} -o killed")).err, &["Resuming the"]);
    assert!(sandbox.files("killed") == sandbox.files("whole"));
    assert!(!sandbox.path("killed.partial").exists());
}

#[test]
fn only_our_own_folder_is_replaced_and_only_when_asked() {
    let sandbox = Sandbox::with_scorer();
    let (train, before) =
        ("train cloze.csv --encoder none --sentiment -o", sandbox.files("scorer"));
    sandbox.fails(&format!("{train} scorer"), &["--force"]);
    sandbox.fails(&format!("{train} bert --force"), &["files of yours"]);
    sandbox.fails(&format!("{train} good.txt --force"), &["files of yours"]);
    sandbox.write("new.partial/notes.txt", "mine");
    sandbox.ok(&format!("{train} new --force"));
    assert_eq!(sandbox.names("new.partial"), ["notes.txt"]);
    assert_eq!(sandbox.read("new.partial/notes.txt"), "mine");

    sandbox
        .shell(&format!("ulimit -f 20; $0 {train} scorer --force"))
        .failed(&["cannot write", "resumes"]);
    assert!(sandbox.files("scorer") == before);
    sandbox.ok(&format!("{train} scorer/ --force"));
    assert!(sandbox.files("scorer") != before);
    sandbox.write("scorer/notes.txt", "mine");
    sandbox.fails(&format!("{train} scorer --force"), &["files of yours"]);
}

#[test]
fn each_write_fails_in_turn_and_leaves_the_old_output() {
    let sandbox = Sandbox::with_scorer();
    sandbox.write("out/x.csv", "old");
    for (command, folder) in [
        ("augment good.txt -o out/x.csv", "out"),
        ("cloze scorer cloze.csv --predictions out/x.csv", "out"),
        (
            "train cloze.csv --encoder none --sentiment --no-control --epochs 1 -o scorer --force",
            "scorer",
        ),
    ] {
        let old = sandbox.files(folder);
        for passing in 0.. {
            let _ = std::fs::remove_dir_all(sandbox.path("scorer.partial"));
            let run = sandbox
                .command(command)
                .env("FAILPOINTS", format!("disk={passing}*off->1*return"))
                .output();
            let run = Run::from(run.unwrap());
            if run.code == Some(0) {
                assert!(passing > 3 && sandbox.files(folder) != old);
                break;
            }
            run.failed(&["cannot "]);
            assert!(sandbox.files(folder) == old, "{command}: {}", run.err);
        }
    }
}

#[test]
fn any_damaged_file_is_refused() {
    let sandbox = Sandbox::with_scorer();
    for (name, bytes) in sandbox.files("scorer") {
        let path = format!("scorer/{name}");
        sandbox.write(&path, &bytes[..bytes.len() - 1]);
        sandbox.fails("cloze scorer cloze.csv", &[&name, "damaged"]);
        sandbox.write(&path, bytes);
    }
    let newer =
        sandbox.read("scorer/story.json").replace("\"format_version\": 2", "\"format_version\": 9");
    sandbox.write("scorer/story.json", newer);
    sandbox.fails("score scorer good.txt", &["version 9", "Upgrade"]);
    sandbox.fails("score bert good.txt", &["no story.json"]);
}

/// A Hub with the tiny BERT as `me/whole`, and as `me/broken` with its weights cut short.
fn serve(files: Files) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap();
            let name = path.rsplit('/').next().unwrap();
            let (status, mut body) = match path.starts_with("/me/") {
                true => ("200 OK", &files[name][..]),
                false => ("404 Not Found", &[][..]),
            };
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nETag: \"{name}\"\r\n\
                 X-Repo-Commit: {:040}\r\nConnection: close\r\n\r\n",
                body.len(),
                1
            );
            if request[0].starts_with("HEAD") {
                body = &[];
            } else if path.contains("broken") && name == "model.safetensors" {
                body = &body[..1000];
            }
            let _ = stream.write_all(&[head.as_bytes(), body].concat());
        }
    });
    address
}

#[test]
fn a_failed_download_is_an_error_and_leaves_no_half_file() {
    let sandbox = Sandbox::tiny();
    let endpoint = serve(sandbox.files("bert"));
    let train = |name: &str, offline: &str| {
        let mut command =
            sandbox.command(&format!("train cloze.csv -o out --force --epochs 1 --encoder {name}"));
        command.env_clear().env("HF_HOME", sandbox.path("hub")).env("HF_ENDPOINT", &endpoint);
        Run::from(command.env("HF_HUB_OFFLINE", offline).output().unwrap())
    };
    train("nobody/nothing", "0").failed(&["nobody/nothing", "config.json", "Check the name"]);
    train("me/broken", "0").failed(&["me/broken", "model.safetensors", "Check the connection"]);
    assert_eq!(
        sandbox.names("hub/hub/models--me--broken/blobs"),
        ["config.json", "tokenizer.json"]
    );
    train("me/whole", "1").failed(&["HF_HUB_OFFLINE"]);
    train("me/whole", "0").succeeded();
    train("me/whole", "1").succeeded();
}
