//! Builds, merges and queries against the naive counter.

use lexassoc::building::cluster::{self, Coordinator, Stage};
use lexassoc::model::Thresholds;
use lexassoc::{
    Corpus, MeasureKind, MergeOptions, Model, Monitor, NeighborQuery, Options, Resolver, Resources,
    TextScorer,
};
use proptest::prelude::*;

use crate::naive::Naive;
use crate::support::{Files, Sandbox, random_paragraphs, seeded, with};

fn resources(threads: usize, memory: u64) -> Resources {
    fail::cfg("no-memory-floor", "return").unwrap();
    with(Resources::default(), |given| {
        (given.threads, given.memory) = (Some(threads), Some(memory))
    })
}

fn thresholds(min_count: u64, min_pair_count: u64, max_words: Option<u32>) -> Thresholds {
    with(Thresholds::default(), |given| {
        (given.min_count, given.min_pair_count, given.max_words) =
            (min_count, min_pair_count, max_words);
    })
}

fn options(thresholds: Thresholds, no_counts: bool) -> Options {
    with(Options::default(), |options| {
        (options.thresholds, options.no_counts) = (thresholds, no_counts);
        options.resources = resources(1, 1 << 30);
    })
}

fn build(sandbox: &Sandbox, name: &str, paragraphs: &[String], options: &Options) -> Files {
    lexassoc::build(
        Corpus::paragraphs(paragraphs),
        &sandbox.path(name),
        options,
        &Monitor::default(),
    )
    .unwrap();
    sandbox.files(name)
}

/// A plain build matches the naive counter, and every other way to build gives its bytes.
fn check_every_way(
    paragraphs: &[String],
    thresholds: Thresholds,
    no_counts: bool,
    tight: Resources,
) {
    let sandbox = Sandbox::new();
    let options = options(thresholds, no_counts);
    check_other_ways(&sandbox, paragraphs, &options, tight);
    Naive::count(paragraphs, thresholds).check(&Model::open(sandbox.path("plain")).unwrap());
}

fn check_other_ways(sandbox: &Sandbox, paragraphs: &[String], options: &Options, tight: Resources) {
    let (thresholds, no_counts) = (options.thresholds, options.no_counts);
    let expected = build(sandbox, "plain", paragraphs, options);

    let reversed: Vec<_> = paragraphs.iter().rev().cloned().collect();
    let spilling = with(options.clone(), |options| options.resources = tight.clone());
    assert!(
        build(sandbox, "spilled", &reversed, &spilling) == expected,
        "the spilled build differs"
    );

    let (mut models, mut files) = (Vec::new(), Vec::new());
    for (index, part) in paragraphs.chunks(paragraphs.len().div_ceil(3)).enumerate() {
        let thresholds = self::thresholds(1, 1 + index as u64, None);
        build(
            sandbox,
            &format!("part{index}"),
            part,
            &with(options.clone(), |options| {
                (options.thresholds, options.no_counts) = (thresholds, false)
            }),
        );
        sandbox.write(&format!("{index}.txt"), part.join("\n"));
        models.push(sandbox.path(&format!("part{index}")));
        files.push(sandbox.path(&format!("{index}.txt")));
    }
    let merging = with(MergeOptions::default(), |merging| {
        merging.min_count = Some(thresholds.min_count);
        merging.min_pair_count = Some(thresholds.min_pair_count);
        merging.max_words = thresholds.max_words;
        merging.no_counts = no_counts;
        merging.resources = tight.clone();
    });
    lexassoc::merge(&models, &sandbox.path("merged"), &merging, &Monitor::default()).unwrap();
    assert!(sandbox.files("merged") == expected, "the merge differs");

    let (mut coordinator, monitor) =
        (Coordinator::start(&files, &sandbox.path("tasks"), options).unwrap(), Monitor::default());
    for &stage in Stage::ALL {
        for task in coordinator.pending(stage, &monitor).unwrap() {
            cluster::run(coordinator.board(), stage, task, &tight, &monitor).unwrap();
            coordinator.copy_ready(&monitor).unwrap();
        }
    }
    coordinator.finish(&monitor).unwrap();
    assert!(sandbox.files("tasks") == expected, "the build in tasks differs");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_way_to_build_is_exact(
        seed: u64,
        (paragraphs, words, longest) in (30..500usize, 2..3000u32, 1..60usize),
        (min_count, min_pair_count, no_counts) in (1..4u64, 1..4u64, any::<bool>()),
        max_words in proptest::option::of(2..200u32),
        (threads, memory) in (1..5usize, 8_000..200_000u64),
    ) {
        let paragraphs = random_paragraphs(seed, paragraphs, words, longest);
        let thresholds = thresholds(min_count, min_pair_count, max_words);
        prop_assume!(Naive::count(&paragraphs, thresholds).words.values().any(|&count| count >= min_count));
        check_every_way(&paragraphs, thresholds, no_counts, resources(threads, memory));
    }

    #[test]
    fn queries_match_their_definitions(seed: u64, min_count in 1..4u64, no_counts: bool, k in 1..80usize, length in 1..300usize) {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 400, 500, 40));
        let thresholds = thresholds(min_count, 2, None);
        build(&sandbox, "model", &paragraphs, &options(thresholds, no_counts));
        let (model, naive) = (Model::open(sandbox.path("model")).unwrap(), Naive::count(&paragraphs, thresholds));

        for cue in naive.words.keys().filter(|word| naive.is_known(word)).step_by(9) {
            let scores = naive.words.keys().filter(|word| *word != cue).map(|word| naive.pnpmi(cue, word));
            let mut best: Vec<_> = scores.filter(|&pnpmi| pnpmi > 0.0).collect();
            best.sort_by(|a, b| b.total_cmp(a));
            let query = with(NeighborQuery::default(), |query| (query.k, query.measure) = (k, Default::default()));
            let found = model.neighbors_of(&[cue], &query).unwrap();
            prop_assert_eq!(found.len(), best.len().min(k));
            for (neighbor, pnpmi) in found.iter().zip(best) {
                prop_assert!((neighbor.pnpmi - pnpmi).abs() < 2e-5 && (naive.pnpmi(cue, &neighbor.word) - pnpmi).abs() < 4e-5);
            }
        }

        let cues = naive.words.keys().filter(|word| !no_counts && naive.is_known(word)).step_by(31);
        for (cue, &kind) in cues.flat_map(|cue| MeasureKind::ALL.iter().filter(|kind| !kind.needs_vectors()).map(move |kind| (cue, kind))) {
            let is_candidate = |word: &&&str| *word != cue && naive.is_known(word) && naive.both(cue, word) >= 2;
            let mut best: Vec<_> = naive.words.keys().filter(is_candidate).map(|word| naive.score(kind, cue, word)).collect();
            best.retain(|&score| score > 0.0 || ![MeasureKind::Pnpmi, MeasureKind::Salience, MeasureKind::Ppmi, MeasureKind::G2].contains(&kind));
            best.sort_by(|a, b| b.total_cmp(a));
            let query = with(NeighborQuery::default(), |query| (query.k, query.measure) = (k, model.measure(kind, 1.0, 1.0).unwrap()));
            let found = model.neighbors_of(&[cue], &query).unwrap();
            prop_assert_eq!(found.len(), best.len().min(k), "{}", kind);
            for (neighbor, score) in found.iter().zip(best) {
                prop_assert!((neighbor.score - score).abs() < 2e-5 && (naive.score(kind, cue, &neighbor.word) - score).abs() < 4e-5, "{}", kind);
            }
        }

        let texts = random_paragraphs(!seed, 2, 700, length);
        let pairs: Vec<_> = texts[0].split(' ').flat_map(|a| texts[1].split(' ').map(move |b| [a, b])).collect();
        let exact: Vec<_> = pairs.iter().map(|[a, b]| naive.pnpmi(a, b)).collect();
        let batch = Resolver::new(&model).pnpmi_many(&pairs).unwrap();
        prop_assert!(batch.iter().zip(&exact).all(|(found, exact)| (found - exact).abs() < 2e-5));
        let cohesion = TextScorer::new(&model).cohesion(&texts[0], &texts[1]).unwrap();
        prop_assert_eq!(cohesion.pairs, pairs.len() as u64);
        prop_assert!((cohesion.sum - batch.iter().sum::<f64>()).abs() < 1e-7);

        let words: std::collections::BTreeSet<_> = texts[0].split(' ').collect();
        let within = words.iter().flat_map(|&a| words.range(..a).map(|b| naive.pnpmi(a, b)).collect::<Vec<_>>());
        let tightness = TextScorer::new(&model).tightness(&texts[0]).unwrap().tightness;
        prop_assert!((tightness.unwrap_or(9.0) - lexassoc::stats::mean(within).unwrap_or(9.0)).abs() < 2e-5);
    }
}

#[test]
fn pooled_forms_count_as_their_lemma_in_every_way_to_build() {
    let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(4, 400, 900, 40));
    // The chains matter: w8 is a lemma, and a form of another.
    let lemma = |word: &str| format!("w{}", word[1..].parse::<u32>().unwrap() / 3);
    let lemmas =
        (1..900).map(|n| format!("w{n}")).map(|form| (form.clone(), lemma(&form))).collect();
    let mut options = options(thresholds(2, 1, None), false);
    options.tokeniser.lemmas = Some(lexassoc::model::text::Lemmas::new(&lemmas));
    build(&sandbox, "pooled", &paragraphs, &options);
    let replaced: Vec<_> = paragraphs
        .iter()
        .map(|text| text.split(' ').map(lemma).collect::<Vec<_>>().join(" "))
        .collect();
    build(&sandbox, "replaced", &replaced, &self::options(options.thresholds, false));
    let mut parts = sandbox.files("replaced");
    parts.remove("manifest.json");
    assert!(parts.iter().all(|(name, bytes)| sandbox.files("pooled").get(name) == Some(bytes)));
    check_other_ways(&sandbox, &paragraphs, &options, resources(3, 20_000));
}

#[test]
fn ids_past_16_bits_and_counts_past_16_bits() {
    // 70,000 words twice each, in different company, under 300 that are in half of everything.
    let mut paragraphs = random_paragraphs(1, 70_000, 300, 3);
    for (index, paragraph) in paragraphs.iter_mut().enumerate() {
        *paragraph += &format!(" x{index} x{} always", index * 3 % 70_000);
    }
    paragraphs.extend(random_paragraphs(2, 4, 900, 1500));
    paragraphs.extend((0..300).map(|n| {
        (69_900..69_940).map(|i| format!("y{}", (i + n * 7) % 2100)).collect::<Vec<_>>().join(" ")
    }));
    let thresholds = thresholds(2, 1, None);
    check_every_way(&paragraphs, thresholds, false, resources(2, 1 << 20));
}

#[test]
fn words_of_one_paragraph_past_16_bits() {
    let mut paragraphs = random_paragraphs(5, 36_000, 2_000, 3);
    paragraphs.extend(random_paragraphs(6, 30, 2_000, 150));
    for (index, paragraph) in paragraphs.iter_mut().enumerate() {
        // Some are alike in all of the bytes by which runs of words are first sorted.
        *paragraph += &format!(" x{index} yyyyyyyy{index}");
    }
    check_every_way(&paragraphs, thresholds(1, 1, None), false, resources(2, 1 << 20));
}

#[test]
fn a_pair_exactly_at_chance_is_not_positive() {
    // c(a,b)·N = 7 × 63 = c(a)·c(b) = 21 × 21, where the logarithms do not cancel exactly.
    let paragraphs = [vec!["a b"; 7], vec!["a"; 14], vec!["b"; 14], vec!["c"; 28]].concat();
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", paragraphs.join("\n"));
    assert_eq!(sandbox.json("build c.txt -o m")["positive_pairs"], 0);
    assert_eq!(sandbox.json("pair m a b")["status"], "not_associated");
}
