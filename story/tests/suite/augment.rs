//! Bad stories.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::*;

fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    sandbox.ok(&format!("augment {arguments} -o out.jsonl"));
    sandbox.read("out.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_kind_is_seeded_and_differs_from_its_original() {
    let sandbox = Sandbox::tiny();
    sandbox.associate("model", &["found glad", "lost sad"]);
    let kinds = ["swapped", "hard", "generated", "repeated", "reordered", "negated", "substituted"];
    let flags = kinds.map(|kind| format!("--{kind} 15")).join(" ");
    let arguments = format!("good.txt --model model --generator gpt2 {flags}");
    let all = rows(&sandbox, &arguments);
    assert_eq!(all, rows(&sandbox, &arguments));
    assert_ne!(all, rows(&sandbox, &format!("{arguments} --seed 1")));
    let good = sandbox.read("good.txt");
    for row in &all {
        let original = good.lines().nth(row["source_id"].as_u64().unwrap() as usize - 1).unwrap();
        let [context, ending] = ["context", "ending"].map(|name| row[name].as_str().unwrap());
        assert_eq!(format!("{context} {ending}") == original, row["coherent"] == 1, "{row}");
        assert!(
            original.starts_with(context) || !kinds[..3].contains(&row["kind"].as_str().unwrap())
        );
    }
    kinds
        .iter()
        .for_each(|kind| assert_eq!(all.iter().filter(|row| row["kind"] == *kind).count(), 15));

    sandbox.ok(&format!("augment {arguments} -o out.csv"));
    let report = sandbox.json("train out.csv -o scorer --encoder bert --epochs 1 --held-out 0.5");
    assert_eq!(report["held_out"]["kinds"].as_object().unwrap().len(), 7);
}

#[test]
fn a_hard_swap_is_cohesive_and_no_ending_is_taken_twice() {
    let sandbox = Sandbox::new();
    sandbox.associate("model", &["rain wet", "cake sweet"]);
    let story = |i: usize| match i % 2 {
        0 => format!("It was rain {i}. It was wet {i}.\n"),
        _ => format!("It was cake {i}. It was sweet {i}.\n"),
    };
    sandbox.write("good.txt", (0..60).map(story).collect::<String>());
    let fitting = |flags: &str| {
        let mut bad = rows(&sandbox, &format!("good.txt --model model {flags}"));
        bad.retain(|row| row["coherent"] == 0);
        assert_eq!(HashSet::<_>::from_iter(bad.iter().map(|row| &row["ending"])).len(), 20);
        let has = |row: &Value, name: &str, word| row[name].as_str().unwrap().contains(word);
        bad.iter().filter(|row| has(row, "context", "rain") == has(row, "ending", "wet")).count()
    };
    assert_eq!(fitting("--hard 20"), 20);
    assert!(fitting("--swapped 20") < 17);
    sandbox.fails("augment good.txt -o out.csv --swapped 61", &["only 60", "Ask for fewer"]);
}

#[test]
fn the_versions_of_a_story_keep_their_source_and_their_endings() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "good.csv",
        "source_id,story\nA,Ann ran. She fell.\nA,Bo ran. He fell.\nB,It rained. We hid.\n",
    );
    let mut bad = rows(&sandbox, "good.csv");
    bad.retain(|row| row["coherent"] == 0);
    assert_eq!(Vec::from_iter(bad.iter().map(|row| &row["source_id"])), [1, 1, 3]);
    assert_eq!([&bad[0]["ending"], &bad[1]["ending"]], ["We hid."; 2]);
}
