//! Emotions, commonsense, further pretraining, and the full model.

use crate::support::*;

/// Ann's joy and Bo's fear come in separate rows, as in Story Commonsense.
fn write_emotions(sandbox: &Sandbox) {
    for (name, numbers) in [("train", 0..96), ("test", 90..128)] {
        let rows = numbers.map(tale).map(|(context, [ending, _])| {
            let [glad, sad] = ["glad", "sad"].map(|word| u8::from(ending.contains(word)));
            let text = format!("{ending}//{}", context.join(" "));
            format!("x\tAnn#{text}\t{glad}\t0\t0\t0\t0\t0\t0\t0\nx\tBo#{text}\t0\t0\t{sad}\t0\t0\t0\t0\t0\n")
        });
        let header = "joy\ttrust\tfear\tsurprise\tsadness\tdisgust\tanger\tanticipation";
        sandbox.write(
            &format!("{name}.tsv"),
            format!("{name}_id\t{name}_text\t{header}\n{}", rows.collect::<String>()),
        );
    }
}

const TUPLES: &str = "Causes\train\twet cat\nIsA\tcat\tdog\nHasPrerequisite\train\thome\n\
                      Causes\tcake\thappy\nhasprerequisite\tcake\tthe kite\t2.5\nCauses\tcake\tsad\t0\n";

#[test]
fn emotions_are_joined_for_each_sentence_and_learnt() {
    let sandbox = Sandbox::tiny();
    write_emotions(&sandbox);
    let report = &sandbox
        .checked(&format!("emotions-train train.tsv --test test.tsv -o e --encoder bert {LEARN}"))
        [0];
    assert_eq!([&report["sentences"], &report["test_sentences"]], [96, 32]);
    ["micro_auc", "macro_auc"].iter().for_each(|name| assert_above(&report[name], 0.99));
    let felt = sandbox.checked("emotions e good.txt");
    assert_eq!((felt.len(), &felt[9]["sentence"]), (5 * 128, &"She was sad.".into()));
    assert_above(&felt[4]["emotions"]["joy"], felt[9]["emotions"]["joy"].as_f64().unwrap());
    assert_above(&felt[9]["emotions"]["fear"], felt[4]["emotions"]["fear"].as_f64().unwrap());

    sandbox.ok("train cloze.csv -o felt --encoder none --emotions e");
    sandbox.write("long.txt", format!("{}ran. Bo fell.", "Ann ".repeat(70)));
    assert_eq!(sandbox.json("score felt long.txt --long-stories cut")["cut"], true);

    sandbox.write("bad.tsv", sandbox.read("train.tsv").replacen("\t1\t", "\t7\t", 1));
    sandbox.fails(
        "emotions-train bad.tsv -o other --encoder bert",
        &["bad.tsv, line 2", "joy", "0 or 1"],
    );
    sandbox.fails("score e good.txt", &["`emotions-train`", "`train`"]);
}

#[test]
fn commonsense_learns_its_tuples() {
    let sandbox = Sandbox::tiny();
    sandbox.write("tuples.tsv", TUPLES);
    sandbox.write(
        "test.csv",
        "Causes,rain,wet cat,1\nCauses,the rain,wet cat,1\nCauses,the rain,kite dog,0\n",
    );
    let line = "infer-train tuples.tsv --test test.csv -o c --generator gpt2 --epochs 80 --learning-rate 0.01";
    let report = &sandbox.checked(line)[0];
    assert_eq!([&report["tuples"], &report["test_tuples"]], [4, 2]);
    assert_above(&report["before"]["perplexity"], report["after"]["perplexity"].as_f64().unwrap());
    let inferred = sandbox.checked("infer c 'It rained. Ann had the cake. It was.'");
    assert_eq!(
        [&inferred[0]["causes"][0], &inferred[0]["has_prerequisite"][0]],
        ["wet cat", "home"]
    );
    assert_eq!(
        [&inferred[1]["causes"][0], &inferred[1]["has_prerequisite"][0]],
        ["happy", "the kite"]
    );
    assert_eq!([1, 2].map(|i| inferred[i]["causes"].as_array().unwrap().len()), [3, 0]);

    sandbox.fails("infer c 'my stories.txt'", &["my stories.txt"]);
    sandbox.write("bad.tsv", "Causes\train\twet\nCauses\train\n");
    sandbox.fails("infer-train bad.tsv -o other --generator gpt2", &["bad.tsv, line 2"]);
}

#[test]
fn a_pretrained_encoder_has_learnt_and_can_be_trained() {
    let sandbox = Sandbox::tiny();
    let report =
        &sandbox.checked(&format!("pretrain good.txt -o further --encoder roberta {LEARN}"))[0];
    assert_above(&report["loss_before"], report["loss_after"].as_f64().unwrap() + 0.5);
    sandbox.ok("train cloze.csv -o scorer --encoder further --epochs 1");
}

#[test]
fn the_full_model_needs_only_its_folder_and_its_association_model() {
    let sandbox = Sandbox::tiny();
    write_emotions(&sandbox);
    sandbox.write("tuples.tsv", TUPLES);
    sandbox.write("vectors.txt", "3 2\nwet 1 0\nhappy 0 1\ncat 1 1\n");
    sandbox.associate("model", &["found glad", "lost sad"]);
    sandbox.associate("other", &["found sad", "lost glad"]);
    sandbox.ok("emotions-train train.tsv -o e --encoder bert --epochs 1");
    sandbox.ok("infer-train tuples.tsv -o c --generator gpt2 --epochs 1");
    let parts = "--encoder roberta --emotions e --commonsense c --model model --sentiment";
    sandbox.ok(&format!("train cloze.csv -o words {parts} --word-vectors vectors.txt --epochs 1"));
    sandbox.write("foreign.txt", "2 2\nnass 1 0\nfroh 0 1\n");
    sandbox.fails(
        &format!("train cloze.csv -o none {parts} --word-vectors foreign.txt"),
        &["no word of any inference"],
    );
    let report = &sandbox
        .checked(&format!("train cloze.csv -o full {parts} --embedder bert --ablation --epochs 4"))
        [0];
    let rows = report["ablation"].as_array().unwrap();
    assert_eq!(rows.len(), 10);
    // Only the association model knows which ending goes with which verb.
    let cohesion = rows.iter().find(|row| row["parts"] == serde_json::json!(["cohesion"])).unwrap();
    assert_near(&cohesion["held_out"]["choice"]["accuracy"], 1.0, 0.0);

    let before = ["full", "words"].map(|name| sandbox.probabilities(&format!("{name} good.txt")));
    sandbox.shell("rm -r e c bert roberta gpt2 vectors.txt && mv model moved").succeeded();
    sandbox.fails("score full good.txt", &["association model", "--model"]);
    sandbox.fails("score full good.txt --model other", &["another model"]);
    assert_eq!(
        ["full", "words"]
            .map(|name| sandbox.probabilities(&format!("{name} good.txt --model moved"))),
        before
    );
}
