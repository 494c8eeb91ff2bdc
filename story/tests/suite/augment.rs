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

#[test]
fn one_training_learns_from_labels_and_from_spoilt_stories() {
    let sandbox = Sandbox::tiny();
    let good = |number: usize| {
        let [a, b, c] = [1, 4, 16].map(|step| ["cat", "dog", "kite", "cake"][number / step % 4]);
        format!("Bo lost a {a}. It was the {b}. Bo ran to the {c} {number}. Ann fell.\n")
    };
    sandbox.write("more.txt", (0..400).map(good).collect::<String>());
    let line = format!(
        "train cloze.csv --spoil more.txt --spoilt 300 --encoder bert --held-out 0.25 {LEARN}"
    );
    let report = &sandbox.checked(&format!("{line} -o metric"))[0];
    assert_eq!(
        report["stories"].as_u64().unwrap() + report["held_out"]["stories"].as_u64().unwrap(),
        2 * (128 + 300)
    );
    let kinds = report["held_out"]["kinds"].as_object().unwrap();
    assert_eq!(Vec::from_iter(kinds.keys()), ["1 fault", "2 faults", "3 faults", "4 faults"]);
    assert_above(&report["held_out"]["choice"]["accuracy"], 0.6);
    assert_above(&sandbox.json("cloze metric cloze.csv")["accuracy"], 0.9);

    // No version of a story that it was trained on can test it.
    sandbox.ok("augment more.txt -o more.jsonl --reordered 300");
    let again = sandbox.json("evaluate metric more.jsonl");
    assert_eq!(again["stories"].as_u64(), again["pairs"].as_u64().map(|pairs| 2 * pairs));
    assert!(again["trained_on"].as_u64() > Some(250));

    sandbox.write("short.txt", "Ann ran.\nBo fell.\n");
    sandbox.fails(
        "train --spoil short.txt -o other --encoder bert",
        &["left out: 2", "two sentences"],
    );
}

#[test]
fn frozen_layers_are_stored_as_they_were() {
    let sandbox = Sandbox::tiny();
    let line = "train cloze.csv --encoder bert --epochs 1 --frozen-layers";
    let tensors = |seed: u64| {
        sandbox.ok(&format!("{line} 1 --seed {seed} -o scorer --force"));
        candle_core::safetensors::load(
            sandbox.path("scorer/model.safetensors"),
            &candle_core::Device::Cpu,
        )
        .unwrap()
    };
    let [first, second] = [0, 1].map(tensors);
    for (name, tensor) in &first {
        let [a, b] =
            [tensor, &second[name]].map(|t| t.flatten_all().unwrap().to_vec1::<f32>().unwrap());
        let is_frozen = name.starts_with("embeddings.") || name.starts_with("encoder.layer.0.");
        // A bias of the keys moves all of a query's scores alike, and so has no gradient.
        assert!((a == b) == is_frozen || name.ends_with("key.bias"), "{name}");
    }
    assert_eq!(sandbox.probabilities("scorer good.txt").len(), 128);
    sandbox.fails(&format!("{line} 2 -o other"), &["has 2 layers", "--frozen-layers"]);
}
