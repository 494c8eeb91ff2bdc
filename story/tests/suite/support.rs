//! A sandbox with tiny models, and stories that they can learn.

use serde_json::Value;

pub use crate::sandbox::*;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lexassoc-story");
/// Enough for a tiny model to learn.
pub const LEARN: &str = "--epochs 30 --learning-rate 0.003";

/// A context that ends well or badly, and the ending that fits it and the one that does not.
pub fn tale(number: usize) -> ([String; 4], [&'static str; 2]) {
    let things = ["cat", "dog", "kite", "cake"];
    let [a, b, c] = [1, 4, 16].map(|step| things[number / 2 / step % 4]);
    let (verb, endings) = match number % 2 {
        0 => ("found", ["She was glad.", "She was sad."]),
        _ => ("lost", ["She was sad.", "She was glad."]),
    };
    (
        [
            format!("Ann had a {a}."),
            format!("Bo had a {b}."),
            "It fell.".into(),
            format!("Ann {verb} the {c}."),
        ],
        endings,
    )
}

/// 128 Story Cloze items, in which an ending alone says nothing.
pub fn cloze(swapped: bool) -> String {
    let row = |number: usize| {
        let (context, mut endings) = tale(number);
        let answer = (number / 2 + usize::from(swapped)) % 2;
        endings.rotate_left(answer);
        format!("s{number},{},{},{}\n", context.join(","), endings.join(","), answer + 1)
    };
    "InputStoryid,InputSentence1,InputSentence2,InputSentence3,InputSentence4,\
     RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2,AnswerRightEnding\n"
        .to_owned()
        + &(0..128).map(row).collect::<String>()
}

impl Sandbox {
    /// With a folder for each family, `cloze.csv`, and the same stories whole in `good.txt`.
    pub fn tiny() -> Self {
        let sandbox = Self::new();
        for family in crate::tiny::FAMILIES {
            crate::tiny::write(family, &sandbox.path(family));
        }
        sandbox.write("cloze.csv", cloze(false));
        let line = |(context, [ending, _]): ([String; 4], [&str; 2])| {
            format!("{} {ending}\n", context.join(" "))
        };
        sandbox.write("good.txt", (0..128).map(tale).map(line).collect::<String>());
        sandbox
    }

    /// The same with a barely trained `scorer`.
    pub fn with_scorer() -> Self {
        let sandbox = Self::tiny();
        sandbox.ok("train cloze.csv -o scorer --encoder bert --epochs 1");
        sandbox
    }

    /// Builds an association model.
    pub fn associate(&self, name: &str, paragraphs: &[&'static str]) {
        let mut options = lexassoc::Options::default();
        (options.thresholds.min_count, options.thresholds.min_pair_count) = (1, 1);
        let corpus = lexassoc::Corpus::paragraphs(paragraphs.to_vec());
        lexassoc::build(corpus, &self.path(name), &options, &Default::default()).unwrap();
    }

    /// The `--json` output of a command, each line checked against the command's schema.
    #[track_caller]
    pub fn checked(&self, line: &str) -> Vec<Value> {
        let name = match line.split(' ').next().unwrap() {
            "cloze" => "cloze".into(),
            command => format!("story-{command}"),
        };
        let path = format!("{}/../schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        let schema = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let (validator, outputs) =
            (jsonschema::validator_for(&schema).unwrap(), self.json_lines(line));
        outputs.iter().for_each(|output| validator.validate(output).unwrap());
        outputs
    }

    pub fn probabilities(&self, arguments: &str) -> Vec<f64> {
        let scored = self.checked(&format!("score {arguments}"));
        scored.iter().map(|story| story["probability"].as_f64().unwrap()).collect()
    }
}

#[track_caller]
pub fn assert_above(value: &Value, floor: f64) {
    assert!(value.as_f64().is_some_and(|found| found > floor), "{value} is not above {floor}");
}
