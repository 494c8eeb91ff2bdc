//! Items, collocates, concordances and windows against their definitions.

use std::collections::BTreeMap;

use lexassoc::building::windows::{Weight, WindowOptions};
use lexassoc::export::{Matrix, Values};
use lexassoc::topics::{self, TopicOptions};
use lexassoc::{
    CollocateQuery, ConcordanceQuery, Convention, Corpus, Frequency, LineOrder, MeasureKind,
    Monitor, NeighborQuery, Options, SpanMeasure, WordId,
};
use proptest::prelude::*;

use crate::naive_text::{Near, apart, around, indexed, items, meet, occurrences, split};
use crate::support::{Sandbox, random_paragraphs, seeded, with};

/// The measures that have a closed form. Python's tests compare all with `association-measures`.
fn score(measure: SpanMeasure, [o, r1, c1, n, nodes]: [f64; 5]) -> Option<f64> {
    let e = r1 * c1 / n;
    let cell =
        |o: f64, row: f64, column: f64| if o > 0.0 { o * (o * n / row / column).ln() } else { 0.0 };
    let is_table = o <= c1 && r1 < n && c1 < n && c1 - o <= n - r1;
    Some(match measure.name() {
        "logdice" => 14.0 + (2.0 * o / (nodes + c1)).log2(),
        "mi" => (o / e).log2(),
        "mi3" => (o * o * o / e).log2(),
        "t-score" => (o - e) / o.sqrt(),
        "z-score" => (o - e) / e.sqrt(),
        "g2" if is_table => {
            let cells = cell(o, r1, c1)
                + cell(r1 - o, r1, n - c1)
                + cell(c1 - o, n - r1, c1)
                + cell(n - r1 - c1 + o, n - r1, n - c1);
            2.0 * cells * (o - e).signum()
        }
        "delta-p" if is_table => o / r1 - (c1 - o) / (n - r1),
        "delta-p-reverse" if is_table => o / c1 - (r1 - o) / (n - c1),
        "log-ratio" if is_table => {
            ((o + 0.5) / (r1 + 0.5) / ((c1 - o + 0.5) / (n - r1 + 0.5))).log2()
        }
        _ => return None,
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn collocates_are_the_naive_ones(seed in 0..99u64, item in items(), left in 0..7u32, right in 1..7u32, overlaps: bool) {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 150, 40, 14));
        let (model, text) = (indexed(&sandbox, &paragraphs), split(&paragraphs));
        let expected = around(&text, &item, [left as isize, right as isize], overlaps);
        prop_assume!(expected.nodes > 0);
        let size: u64 = expected.words.values().map(|near| near.count).sum();
        for &measure in SpanMeasure::ALL {
            let query = with(CollocateQuery::default(), |query| {
                (query.k, query.left, query.right, query.measure) = (999, left, right, measure);
                query.convention = if overlaps { Convention::Overlaps } else { Convention::Surface };
            });
            let found = lexassoc::collocates(&model.whole(), &item, &query).unwrap();
            assert_eq!(found.len(), expected.words.len());
            assert!(found.is_sorted_by(|a, b| a.score >= b.score));
            for word in found {
                let positions = word.positions.iter().copied().filter(|&(_, count)| count > 0).collect();
                let near = Near { count: word.count, left: word.left, right: word.right, positions };
                assert_eq!(near, expected.words[&*word.word], "{}", word.word);
                assert_eq!(word.frequency as usize, text.concat().iter().filter(|&&token| token == word.word).count());
                let counts = [word.count, size, word.frequency, expected.others as u64, expected.nodes as u64];
                let exact = score(measure, counts.map(|count| count as f64));
                assert!(word.score.is_finite() && exact.is_none_or(|exact| (word.score - exact).abs() < 1e-8), "{word:?} {exact:?}");
            }
        }
    }

    #[test]
    fn items_are_counted_like_words(seed in 0..99u64, a in items(), b in items()) {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 150, 40, 14));
        let (model, text) = (indexed(&sandbox, &paragraphs), split(&paragraphs));
        let of_a: Vec<_> = text.iter().map(|tokens| occurrences(&a, tokens).len() as u64).filter(|&n| n > 0).collect();
        let frequency = Frequency::new(&model, &a).unwrap();
        assert_eq!((frequency.tokens, frequency.paragraphs), (Some(of_a.iter().sum()), Some(of_a.len() as u64)));
        prop_assume!(model.item(&a).unwrap() != model.item(&b).unwrap());
        let Some(counts) = model.pair(&a, &b).unwrap().counts else { return Ok(()) };
        let both = text.iter().filter(|tokens| meet(&a, &b, tokens)).count() as u64;
        assert_eq!((counts.both, counts.a), (both, of_a.len() as u64));
        let behind = with(ConcordanceQuery::default(), |query| query.with = Some(b.clone()));
        assert_eq!(lexassoc::concordance(&model.whole(), &a, &behind).unwrap().total, both);

        let measure = model.measure(MeasureKind::Npmi, 1.0, 1.0).unwrap();
        let query = with(NeighborQuery::default(), |query| (query.k, query.measure) = (999, measure));
        for neighbor in model.neighbors_of(&[&a], &query).unwrap() {
            let is_beside = |tokens: &&Vec<&str>| {
                let own = occurrences(&a, tokens);
                !own.is_empty() && !apart(&occurrences(&neighbor.word, tokens), &own).is_empty()
            };
            assert_eq!(neighbor.count, Some(text.iter().filter(is_beside).count() as u64));
        }
    }

    #[test]
    fn a_concordance_has_every_occurrence_in_order(seed in 0..99u64, item in items(), order in prop::sample::select(LineOrder::ALL)) {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 150, 40, 14));
        let (model, text) = (indexed(&sandbox, &paragraphs), split(&paragraphs));
        let mut expected: Vec<_> = text.iter().flat_map(|tokens| occurrences(&item, tokens).into_iter().map(move |at| {
            [&tokens[at.start.saturating_sub(3)..at.start], &tokens[at.clone()], &tokens[at.end..tokens.len().min(at.end + 3)]]
        })).collect();
        prop_assume!(!expected.is_empty());
        match order {
            LineOrder::Left => expected.sort_by(|a, b| a[0].iter().rev().cmp(b[0].iter().rev())),
            LineOrder::Right => expected.sort_by_key(|line| line[2]),
            _ => {}
        }
        let query = with(ConcordanceQuery::default(), |query| (query.skip, query.count, query.window, query.order) = (2, 50, Some(3), order));
        let found = lexassoc::concordance(&model.whole(), &item, &query).unwrap();
        assert_eq!(found.total as usize, expected.len());
        let lines: Vec<_> = found.lines.iter().map(|line| [&line.left, &line.matched, &line.right].map(|part| part.trim().to_owned())).collect();
        assert_eq!(lines, Vec::from_iter(expected.iter().skip(2).take(50).map(|line| line.map(|part| part.join(" ")))));
    }

    #[test]
    fn the_window_matrix_is_the_naive_one(seed in 0..99u64, window in 1..9u32, directed: bool, harmonic: bool) {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 150, 400, 14));
        let (model, mut expected) = (indexed(&sandbox, &paragraphs), BTreeMap::<_, f64>::new());
        for tokens in split(&paragraphs) {
            for (i, j) in (0..tokens.len()).flat_map(|j| (j.saturating_sub(window as usize)..j).map(move |i| (i, j))) {
                for pair in [(tokens[i], tokens[j]), (tokens[j], tokens[i])].into_iter().take(2 - usize::from(directed)) {
                    *expected.entry(pair).or_default() += if harmonic { 1.0 / (j - i) as f64 } else { 1.0 };
                }
            }
        }
        let weight = if harmonic { Weight::Harmonic } else { Weight::Plain };
        let options = with(WindowOptions::new(window), |options| (options.directed, options.weight) = (directed, weight));
        let matrix = Matrix::of_windows(&model, false, &options, &sandbox.path("out"), &Monitor::default()).unwrap();
        let csr = matrix.to_csr().unwrap();
        let values = match csr.values {
            Values::Integer(counts) => counts.into_iter().map(|count| count as f64).collect(),
            Values::Double(weighted) => weighted,
            Values::Float(_) => unreachable!(),
        };
        assert_eq!(values.len(), expected.len());
        let word = |id: usize| model.word(WordId::new(id as u32)).unwrap();
        for (row, ends) in csr.starts.windows(2).enumerate() {
            for cell in ends[0] as usize..ends[1] as usize {
                assert!((values[cell] - expected[&(word(row), word(csr.columns[cell] as usize))]).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn a_topic_of_phrases_has_the_naive_coherence(seed in 0..99u64, window in 3..9usize, a in "w[12]( w[12]){0,2}", b in "w[12]( w[123])?") {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 150, 20, 14));
        let (model, mut counts) = (indexed(&sandbox, &paragraphs), [0.0; 4]);
        for tokens in split(&paragraphs) {
            let (of_a, of_b) = (occurrences(&a, &tokens), occurrences(&b, &tokens));
            for start in 0..=tokens.len().saturating_sub(window) {
                let [has_a, has_b, own_a, own_b] = [of_a.clone(), of_b.clone(), apart(&of_a, &of_b), apart(&of_b, &of_a)]
                    .map(|places| places.iter().any(|at| start <= at.start && at.end <= start + window));
                let found = [true, has_a, has_b, has_a && has_b && (own_a || own_b)];
                counts.iter_mut().zip(found).for_each(|(count, is)| *count += f64::from(is));
            }
        }
        let [all, in_a, in_b, both] = counts;
        prop_assume!(a != b && both > 0.0);
        let (topics, options) = ([vec![a, b]], TopicOptions { window: Some(window), ..TopicOptions::default() });
        let scores = topics::from_model(&model, &topics, &options).unwrap();
        assert!((scores[0].score.unwrap() - (both * all / in_a / in_b).ln() / (all / both).ln()).abs() < 1e-9);
        let corpus = Corpus::paragraphs(paragraphs.clone());
        assert_eq!(scores, topics::from_corpus(corpus, &Options::default(), &topics, &options, &Monitor::default()).unwrap().0);
    }
}
