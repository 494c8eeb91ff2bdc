//! `schemas/` is what the types generate, and real output fits it.

use serde_json::Value;

use crate::cloze::{demo, pet_stories};
use crate::support::repository;

#[test]
fn are_generated_from_the_types() {
    for (name, schema) in lexassoc::cli::schemas() {
        let (path, text) = (
            repository(&format!("schemas/{name}.schema.json")),
            serde_json::to_string_pretty(&schema).unwrap() + "\n",
        );
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).is_ok_and(|stored| stored == text),
            "{name} is out of date: run `make schemas`"
        );
    }
}

#[test]
fn fit_real_output() {
    let sandbox = demo();
    sandbox.write("pairs", "doctor hospital 9\ndoctor zebra 1\ne-mail tea 2\ndoctor pharmacy 5\n");
    sandbox.write("topics", "doctor hospital nurse\ntea zebra\n");
    sandbox.write("pets.csv", pet_stories(false));
    sandbox.write("texts/a.txt", "Tea. The. Coffee.");
    sandbox.write("texts/b.pdf", "%PDF-1");
    sandbox.ok("build corpus.txt texts -o full --index");
    sandbox.ok("vectors full --dimensions 8");
    let commands: [(&str, &[&str]); 20] = [
        ("similar", &["similar full tea"]),
        ("collocates", &["collocates full tea"]),
        ("concordance", &["concordance full tea", "concordance full tea --with coffee"]),
        ("compare", &["compare m full -k 2", "compare m full tea -k 2"]),
        ("trend", &["trend full tea --by file", "trend full tea coffee --by file"]),
        ("evaluate-norms", &["evaluate m pairs --norms"]),
        ("build", &["build corpus.txt texts -o bare --no-counts --context block:9"]),
        (
            "frequency",
            &[
                "frequency m tea zebra e-mail",
                "frequency m -k 2",
                "frequency m --input pairs --columns 1",
            ],
        ),
        (
            "info",
            &[
                "info m --top 2",
                "info full",
                "strip full -o stripped",
                "verify m",
                "merge m -o again",
            ],
        ),
        ("preview", &["preview texts"]),
        (
            "pair",
            &[
                "pair m --input pairs --measure pmi",
                "pair m doctr e-mail",
                "pair bare --input pairs",
            ],
        ),
        ("neighbors", &["neighbors m tea", "neighbors bare tea"]),
        ("cohesion", &["cohesion m 'tea zebra' coffee --explain", "cohesion m the tea"]),
        (
            "tightness",
            &["tightness m texts", "tightness m stories.csv --text-field InputSentence1"],
        ),
        ("topics", &["topics topics --model m", "topics topics --corpus corpus.txt"]),
        ("evaluate", &["evaluate m pairs"]),
        ("export", &["export m --format npz -o m.npz", "export m --format tsv -o m.tsv"]),
        ("cloze-train", &["cloze-train m pets.csv -o scorer"]),
        ("cloze", &["cloze m stories.csv --system all", "cloze m stories.csv --scorer scorer"]),
        (
            "cloze-explain",
            &["cloze m stories.csv --explain", "cloze m stories.csv --scorer scorer --explain 1"],
        ),
    ];
    let outputs = commands.map(|(name, lines)| {
        (name, lines.iter().flat_map(|line| sandbox.json_lines(line)).collect())
    });
    let manifests: Vec<Value> = ["m", "bare", "full"]
        .map(|model| {
            serde_json::from_str(&sandbox.read(&format!("{model}/manifest.json"))).unwrap()
        })
        .into();
    let outputs: std::collections::HashMap<_, _> =
        outputs.into_iter().chain([("manifest", manifests)]).collect();
    for (name, schema) in lexassoc::cli::schemas() {
        let validator = jsonschema::validator_for(schema.as_value()).unwrap();
        assert!(!outputs[name].is_empty() && !validator.is_valid(&serde_json::json!({})));
        outputs[name].iter().for_each(|output| {
            validator.validate(output).unwrap_or_else(|error| panic!("{name}: {error} in {output}"))
        });
    }
}
