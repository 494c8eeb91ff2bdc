//! A folder to run the real binary in. The tests of `story/` use it too.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::support::BINARY;

pub type Files = BTreeMap<String, Vec<u8>>;

/// Splits at spaces, except between single quotes.
fn arguments(line: &str) -> Vec<&str> {
    let parts = line.split('\'').enumerate();
    parts
        .flat_map(
            |(i, part)| if i % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
        )
        .collect()
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn files(&self, folder: &str) -> Files {
        self.names(folder)
            .into_iter()
            .map(|name| (name.clone(), fs::read(self.path(folder).join(name)).unwrap()))
            .collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(arguments(line))
            .current_dir(&self.0)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs a shell script, in which `$0` is the binary.
    pub fn shell(&self, script: &str) -> Run {
        Command::new("sh")
            .args(["-c", script, BINARY])
            .current_dir(&self.0)
            .output()
            .unwrap()
            .into()
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.run(line).succeeded()
    }

    #[track_caller]
    pub fn fails(&self, line: &str, mentions: &[&str]) {
        self.run(line).failed(mentions);
    }

    #[track_caller]
    pub fn json_lines(&self, line: &str) -> Vec<Value> {
        self.ok(&format!("{line} --json"))
            .out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        <[Value; 1]>::try_from(self.json_lines(line)).unwrap()[0].take()
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), out, err }
    }
}

impl Run {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn failed(&self, mentions: &[&str]) {
        assert_eq!(self.code, Some(1), "{}", self.err);
        assert!(!self.err.contains("panicked"), "{}", self.err);
        assert_mentions(&self.err, mentions);
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, mentions: &[&str]) {
    mentions
        .iter()
        .for_each(|mention| assert!(text.contains(mention), "no {mention:?} in:\n{text}"));
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!(
        value.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance),
        "{value} is not {expected}"
    );
}
