//! Training a scorer, and using it.

use crate::support::*;

#[test]
fn each_encoder_learns_what_the_ending_alone_cannot_tell() {
    let sandbox = Sandbox::tiny();
    sandbox.write("swapped.csv", cloze(true));
    for family in ["bert", "roberta"] {
        let line =
            format!("train cloze.csv -o scorer --force --encoder {family} --held-out 0.25 {LEARN}");
        let report = &sandbox.checked(&line)[0];
        let held = &report["held_out"];
        assert_eq!([&report["stories"], &held["stories"], &held["pairs"]], [192, 64, 32]);
        assert_above(&held["accuracy"], 0.9);
        assert_above(&held["choice"]["accuracy"], 0.95);
        assert_near(&held["ending_only"]["accuracy"], 0.5, 0.2);

        let summary = &sandbox.checked("cloze scorer cloze.csv --predictions first.jsonl")[0];
        assert_above(&summary["accuracy"], 0.95);
        assert_eq!([&summary["stories"], &summary["trained_on"]], [32, 96]);
        assert_eq!(summary["ending_only"]["accuracy"], held["ending_only"]["choice"]["accuracy"]);
        sandbox.ok("cloze scorer swapped.csv --predictions second.jsonl");
        let swapped = sandbox
            .read("first.jsonl")
            .replace(":1,", ":x,")
            .replace(":2,", ":1,")
            .replace(":x,", ":2,");
        assert_eq!(sandbox.read("second.jsonl"), swapped);
    }
}

#[test]
fn evaluate_agrees_with_the_scores() {
    let sandbox = Sandbox::with_scorer();
    let stories: Vec<_> =
        sandbox.read("good.txt").lines().map(|story| format!("Bo ran. {story}")).collect();
    sandbox.write("new.txt", stories.join("\n"));
    let scores = sandbox.probabilities("scorer new.txt");
    let rows = stories.iter().zip(&scores).enumerate();
    let rows = rows.map(|(i, (story, p))| format!("{story}\t{}\t{}\n", i % 3 == 0, 5.0 - 2.0 * p));
    sandbox.write("rated.tsv", format!("story\tcoherent\trating\n{}", rows.collect::<String>()));
    let found = &sandbox.checked("evaluate scorer rated.tsv")[0];

    let count = |said, truth| {
        scores.iter().enumerate().filter(|&(i, &p)| (p > 0.5, i % 3 == 0) == (said, truth)).count()
            as f64
    };
    let errors = count(true, false) + count(false, true);
    assert_near(&found["accuracy"], 1.0 - errors / 128.0, 1e-9);
    for (name, class) in [("f1_coherent", true), ("f1_incoherent", false)] {
        assert_near(&found[name], count(class, class) / (count(class, class) + errors / 2.0), 1e-9);
    }
    assert_near(&found["pearson"], -1.0, 1e-9);
    let log_odds = Vec::from_iter(scores.iter().map(|p| (p / (1.0 - p)).ln()));
    assert_near(
        &found["pearson_of_log_odds"],
        -lexassoc::stats::pearson(&log_odds, &scores).unwrap(),
        1e-6,
    );
    assert_near(&sandbox.checked("score scorer rated.tsv")[0]["log_odds"], log_odds[0], 1e-5);
    assert_mentions(
        &sandbox.ok("evaluate scorer rated.tsv").out,
        &["F1 coherent", "Pearson", "ending only"],
    );
    let mixed = &sandbox.checked("evaluate scorer cloze.csv")[0];
    assert_eq!([&mixed["stories"], &mixed["trained_on"]], [26, 230]);
    sandbox.fails("evaluate scorer good.txt", &["good.txt", "no column named coherent or rating"]);
}

#[test]
fn no_context_is_on_both_sides_even_across_files() {
    let sandbox = Sandbox::tiny();
    sandbox.write("again.csv", cloze(true).replace("Ann", "ANN").replace("\ns", "\nother"));
    for seed in 0..3 {
        // Four stories share each context, so a clean split is in fours.
        let line = format!(
            "train cloze.csv again.csv -o s{seed} --encoder none --sentiment --held-out 0.1 --seed {seed}"
        );
        assert_eq!(sandbox.json(&line)["held_out"]["stories"], 13 * 4);
    }
}

#[test]
fn a_long_story_is_never_cut_silently() {
    let sandbox = Sandbox::with_scorer();
    sandbox
        .write("long.txt", format!("Bo ran. He fell.\n\n{}It was wet.\n", "Ann ran. ".repeat(40)));
    sandbox.fails(
        "score scorer long.txt --long-stories refuse",
        &["long.txt, line 3", "127 tokens", "reads 64", "--long-stories cut"],
    );
    let cut = sandbox.checked("score scorer long.txt --long-stories cut");
    assert_eq!([&cut[0]["cut"], &cut[1]["cut"]], [false, true]);
    assert_mentions(
        &sandbox.ok("score scorer long.txt --long-stories cut -q").err,
        &["cut to fit the encoder's window: 1"],
    );
}

#[test]
fn a_long_story_is_scored_whole_and_its_worst_sentence_is_found() {
    let sandbox = Sandbox::with_scorer();
    let middle = "Ann ran. ".repeat(40);
    sandbox.write(
        "long.txt",
        ["Bo fell", "It was wet"].map(|first| format!("{first}. {middle}It was wet.\n")).concat(),
    );
    let whole = sandbox.probabilities("scorer long.txt");
    let ends = sandbox.probabilities("scorer long.txt --long-stories cut");
    assert!(whole[0] != whole[1] && (ends[0] - ends[1]).abs() < 1e-6);

    let sentences = ["Ann ran.", "Bo fell.", "It was wet.", "She was sad."];
    let without = |index| {
        sentences
            .iter()
            .enumerate()
            .filter(|&(at, _)| at != index)
            .map(|(_, text)| *text)
            .collect::<Vec<_>>()
            .join(" ")
    };
    sandbox.write("all.txt", [0, 1, 2, 3, 4].map(without).join("\n"));
    let scores = sandbox.probabilities("scorer all.txt");
    let best = (0..5).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap();
    let explained = &sandbox.checked("score scorer all.txt --explain")[4];
    assert_eq!(explained["worst"]["text"].as_str(), sentences.get(best).copied());
}

#[test]
fn training_says_what_it_lacks() {
    let sandbox = Sandbox::tiny();
    sandbox.fails(
        "train good.txt -o out --encoder bert",
        &["good.txt, line 1", "no label", "augment"],
    );
    sandbox.fails("train cloze.csv -o out --encoder gpt2", &["no encoder"]);
    sandbox.fails("augment good.txt -o out.csv --generated 1 --generator bert", &["cannot write"]);
    sandbox.fails("train cloze.csv -o out --encoder none", &["--sentiment"]);
    sandbox.fails("train cloze.csv -o out --encoder ./nowhere", &["./nowhere", "no such folder"]);
    sandbox
        .write("bert/config.json", sandbox.read("bert/config.json").replace("\"bert\"", "\"t5\""));
    sandbox.fails(
        "train cloze.csv -o out --encoder bert",
        &["config.json", "\"t5\"", "bert, roberta or gpt2"],
    );
    assert!(sandbox.names("").iter().all(|name| !name.starts_with("out")));
}
