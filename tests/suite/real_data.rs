//! Tests on `../shared/data`, which is not part of the project. `make test` runs them where it is there.

use std::io::{BufRead, BufReader, BufWriter, Write};

use crate::support::{Sandbox, assert_near, repository};

/// A sandbox in which `data` is the shared data.
fn with_data() -> Sandbox {
    let data = repository("../shared/data");
    assert!(data.is_dir(), "../shared/data is not here");
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(data, sandbox.path("data")).unwrap();
    sandbox
}

#[test]
#[ignore = "needs ../shared/data"]
fn wiki50_has_the_totals_of_its_peers_and_sensible_scores() {
    let sandbox = with_data();
    let mut corpus = BufWriter::new(std::fs::File::create(sandbox.path("wiki50.txt")).unwrap());
    for name in ["enwiki", "simplewiki", "wikinews"] {
        let file =
            std::fs::File::open(sandbox.path(&format!("data/corpus/{name}.txt.zst"))).unwrap();
        for line in BufReader::new(zstd::Decoder::new(file).unwrap()).split(b'\n') {
            let letters = line
                .unwrap()
                .into_iter()
                .map(|byte| if byte.is_ascii_alphabetic() { byte } else { b' ' });
            corpus.write_all(&letters.chain([b'\n']).collect::<Vec<_>>()).unwrap();
        }
    }
    drop(corpus);
    let info = sandbox.json("build wiki50.txt -o m");
    assert_eq!(
        [&info["paragraphs"], &info["tokens"], &info["words"], &info["positive_pairs"]],
        [893_922, 49_995_681, 116_255, 44_213_587]
    );
    assert_near(&sandbox.json("pair m doctor hospital")["pnpmi"], 0.2835, 5e-5);
    assert_near(&sandbox.json("pair m coffee tea")["pnpmi"], 0.5375, 5e-5);
    let parts = lexassoc::Model::open(sandbox.path("m")).unwrap().manifest().parts.clone();
    let bytes = |kind| parts[&kind].bytes;
    use lexassoc::model::PartKind::{Counts, Pnpmi, Strongest};
    assert!(
        bytes(Pnpmi) + bytes(Strongest) <= 4 * 44_213_587
            && bytes(Counts) <= 2 * info["counted_pairs"].as_u64().unwrap()
    );

    assert_near(&sandbox.json("evaluate m data/relatedness/men.tsv")["spearman"], 0.656, 0.002);
    assert_eq!(sandbox.json_lines("topics data/topics/lau2016.tsv --model m").len(), 600);
    assert_eq!(sandbox.json_lines("tightness m data/readability/clear.xlsx").len(), 4724);
    let [csv, tsv] =
        ["csv", "tsv"].map(|form| sandbox.json(&format!("cloze m data/cloze/val-2016.{form}")));
    assert!(csv == tsv && csv["stories"] == 1871 && csv["accuracy"].as_f64().unwrap() > 0.62);
}

#[test]
#[ignore = "needs ../shared/data"]
fn no_sample_has_markup_among_its_frequent_words() {
    let sandbox = with_data();
    const MARKUP: &[&str] = &[
        "ref",
        "amp",
        "quot",
        "lt",
        "gt",
        "nbsp",
        "br",
        "unk",
        "doc",
        "curid",
        "url",
        "https",
        "www",
        "jpg",
        "thumb",
        "px",
        "warc",
        "gutenberg",
        "nn",
        "punct",
        "newpar",
        "headline",
    ];
    for name in sandbox.names("data/formats") {
        sandbox
            .ok(&format!("build data/formats/{name} -o m --force --min-count 1 --doc-types all"));
        let top = sandbox.json("info m --top 200")["top"].take();
        let markup: Vec<_> = top
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| MARKUP.contains(&entry[0].as_str().unwrap()))
            .collect();
        assert!(markup.is_empty(), "{name}: {markup:?}");
    }
}
