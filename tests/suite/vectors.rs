//! Word vectors, and the ranking that people would give.

use lexassoc::{MeasureKind, Model, NeighborQuery, TextScorer};
use serde_json::Value;

use crate::support::{Sandbox, assert_near, random_paragraphs, with};

/// Paragraphs on eight subjects, each with twenty words of its own among common ones. `s0w0` and
/// `s0w1` never share a paragraph.
pub fn subjects() -> String {
    let mut random = fastrand::Rng::with_seed(5);
    let mut paragraph = |index: usize| {
        let mut word = |_| match random.usize(0..30) {
            own @ 0..20 => format!("s{}w{}", index % 8, if own < 2 { index / 8 % 2 } else { own }),
            common => format!("the{common}"),
        };
        Vec::from_iter((0..12).map(&mut word)).join(" ") + "\n"
    };
    (0..2400).map(&mut paragraph).collect()
}

fn with_vectors(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", subjects());
    sandbox.ok(&format!("build c.txt -o m --paragraphs line {flags}"));
    sandbox.fails("similar m s0w0", &["lexassoc vectors m"]);
    sandbox.ok("vectors m --dimensions 12");
    sandbox
}

#[test]
fn words_of_one_subject_are_alike_even_if_they_never_meet() {
    for flags in ["--index", "--no-counts"] {
        let sandbox = with_vectors(flags);
        let similar = sandbox.json_lines("similar m s3w4 -k 15");
        assert!(
            similar.iter().all(|found| found["word"].as_str().unwrap().starts_with("s3")),
            "{similar:?}"
        );
        let scores = |b: &str| {
            sandbox.json(&format!("pair m s0w0 {b} --measure pnpmi,cosine,relatedness"))["scores"]
                .take()
        };
        let (unseen, apart) = (scores("s0w1"), scores("s1w1"));
        assert_eq!(unseen["pnpmi"], 0.0);
        let gap = unseen["cosine"].as_f64().unwrap() - apart["cosine"].as_f64().unwrap();
        assert!(gap > 0.5, "{unseen} {apart}");
        let nearest = sandbox.json_lines("similar m s0w0 -k 99");
        let place = |is_wanted: fn(&str) -> bool| {
            nearest.iter().position(|near| is_wanted(near["word"].as_str().unwrap())).unwrap()
        };
        assert!(
            place(|word| word == "s0w1")
                < place(|word| word.starts_with('s') && !word.starts_with("s0"))
        );
        assert!(unseen["relatedness"].as_f64() > apart["relatedness"].as_f64());
        assert_eq!(scores("zebra")["cosine"], Value::Null);
    }
}

#[test]
fn vectors_are_the_same_on_any_threads_and_leave_the_identity() {
    let sandbox = with_vectors("--index");
    let files = sandbox.files("m");
    sandbox.ok("vectors m --dimensions 12 --threads 3 --memory 64M");
    assert!(sandbox.files("m") == files);
    sandbox.ok("vectors m --dimensions 12 --seed 1");
    assert!(sandbox.files("m") != files && sandbox.files("m").len() == files.len());
    sandbox.ok("build c.txt -o plain --paragraphs line");
    assert_eq!(sandbox.json("verify m")["checksum"], sandbox.json("info plain")["checksum"]);
    sandbox.ok("strip m -o shared");
    assert_eq!(sandbox.json("info shared")["dimensions"], 12);
}

#[test]
fn similar_words_and_texts_are_exact() {
    let sandbox = with_vectors("--index");
    let model = Model::open(sandbox.path("m")).unwrap();
    let vectors = model.vectors("").unwrap();
    let of = |word: &str| vectors.of(model.require_known(word).unwrap());
    let query: Vec<_> =
        (0..12).map(|at| of("s1w2")[at] + of("s2w2")[at] - of("s1w3")[at]).collect();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
    let found = sandbox.json_lines("similar m s1w2 s2w2 --minus s1w3 -k 999");
    assert_eq!(found.len() as u32, model.totals().words - 3);
    assert!(found.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    for near in found {
        assert_near(
            &near["score"],
            dot(&query, of(near["word"].as_str().unwrap())) / dot(&query, &query).sqrt(),
            1e-5,
        );
    }
    for kind in [MeasureKind::Cosine, MeasureKind::Relatedness] {
        let measure = model.measure(kind, 1.0, 1.0).unwrap();
        let score = |[a, b]: [&str; 2]| model.pair(a, b).unwrap().score(&measure).unwrap();
        let pairs = [["s0w0", "s0w5"], ["s0w0", "s1w2"], ["s1w2", "s0w5"]].map(score);
        let mut scorer = TextScorer::new(&model).with_measure(kind).unwrap();
        assert!(
            (scorer.cohesion("s0w0 s1w2", "s0w5 s1w2").unwrap().sum
                - pairs.iter().sum::<f64>()
                - 1.0)
                .abs()
                < 1e-9
        );
        assert!(
            (scorer.tightness("s0w0 s1w2 s0w5").unwrap().tightness.unwrap()
                - pairs.iter().sum::<f64>() / 3.0)
                .abs()
                < 1e-9
        );
    }
}

#[test]
fn the_search_for_salient_neighbours_misses_none() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", random_paragraphs(3, 6000, 3000, 40).join("\n"));
    sandbox.ok("build c.txt -o m --paragraphs line");
    sandbox.ok("build c.txt -o bare --paragraphs line --no-counts");
    let words = |model: &str| {
        Vec::from_iter(
            sandbox
                .json_lines(&format!("neighbors {model} w30"))
                .into_iter()
                .map(|mut found| found["word"].take()),
        )
    };
    assert_eq!(words("m"), words("bare"));
    for _ in 0..2 {
        let model = Model::open(sandbox.path("m")).unwrap();
        let salience = NeighborQuery::default().measure;
        for cue in ["w1", "w30", "w300"] {
            let score = |id| {
                Some(model.word(id).unwrap())
                    .filter(|&word| word != cue)
                    .and_then(|word| model.pair(cue, word).unwrap().score(&salience))
            };
            let expected = with(Vec::from_iter(model.known_ids().filter_map(score)), |scores| {
                scores.sort_by(|a, b| b.total_cmp(a))
            });
            assert_eq!(
                Vec::from_iter(model.neighbors(cue, 10).unwrap().iter().map(|found| found.score)),
                expected[..10]
            );
        }
        sandbox.ok("vectors m --dimensions 8");
    }
}

#[test]
fn stop_words_and_norms() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "the cat purrs\n".repeat(6) + &"dogs bark\n".repeat(6));
    sandbox.ok("build c.txt -o m --paragraphs line");
    let listed = |flags: &str| sandbox.json_lines(&format!("neighbors m cat {flags}")).len();
    assert_eq!(
        ["", "--keep-stopwords", "--measure g2", "--measure g2 --drop-stopwords"].map(listed),
        [1, 2, 2, 1]
    );
    sandbox.fails("neighbors m cat --min-pair-count 1", &["cannot take effect"]);
    sandbox.ok("build c.txt -o dropped --paragraphs line --drop-stopwords");
    sandbox.fails("neighbors dropped cat --keep-stopwords", &["cannot take effect"]);

    sandbox.write("norms.tsv", "cue\tresponse\tstrength\ncat\tdogs\t.1\ncat\tpurrs\t.5\ndogs\tcat\t.6\ndogs\tbark\t.2\nzebra\tcat\t.3\n");
    let result = sandbox.json("evaluate m norms.tsv --norms");
    assert_eq!((&result["cues"], &result["known"]), (&3.into(), &2.into()));
    assert_near(&result["first_in_top_10"], 1.0 / 3.0, 1e-12);
}
