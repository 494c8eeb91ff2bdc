//! What the networks compute, against `transformers` and against naive searches.

use candle_core::Tensor;
use fastrand::Rng;
use serde::Deserialize;

use super::model;
use crate::nn::{Weights, log_sum_exp};
use crate::pretrained::{Continuation, Encoder, Family, LanguageModel, LongStories};

#[derive(Deserialize)]
struct Reference {
    model: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    context: Option<String>,
    text: String,
    ids: Vec<u32>,
    rows: Vec<Vec<f32>>,
}

/// Asks for the token after each of `ids`.
fn whole(ids: &[u32]) -> Continuation {
    Continuation { ids: [ids, &[0]].concat(), from: 1 }
}

/// The cases of a model go through as one batch.
#[test]
fn match_transformers() {
    let given =
        std::env::var_os("STORY_REFERENCE").map(|path| std::fs::read_to_string(path).unwrap());
    let references = given.as_deref().unwrap_or(include_str!("../../tests/reference.jsonl"));
    assert!(references.lines().count() >= 3);
    for Reference { model: name, cases } in
        references.lines().map(|line| serde_json::from_str(line).unwrap())
    {
        let model = model(&name);
        let weights = &mut Weights::frozen(&model.tensors);
        let (ids, ours): (Vec<_>, Tensor) = if model.config.family == Family::Gpt2 {
            let ids: Vec<_> = cases.iter().map(|case| model.ids(&case.text).unwrap()).collect();
            let texts: Vec<_> = ids.iter().map(|ids| whole(ids)).collect();
            let network = LanguageModel::new(&model.config, weights).unwrap();
            (ids, network.logits(&Vec::from_iter(&texts), None).unwrap())
        } else {
            let encode = |case: &Case| {
                model.encode(case.context.as_deref(), &case.text, LongStories::Refuse)
            };
            let texts: Vec<_> = cases.iter().map(|case| encode(case).unwrap()).collect();
            let states =
                Encoder::new(&model.config, weights).unwrap().states(&Vec::from_iter(&texts), None);
            (texts.into_iter().map(|text| text.ids).collect(), states.unwrap())
        };
        assert_eq!(ids, Vec::from_iter(cases.iter().map(|case| case.ids.clone())), "{name}");
        let ours = ours.flatten_all().unwrap().to_vec1::<f32>().unwrap();
        let theirs: Vec<_> = cases.iter().flat_map(|case| case.rows.concat()).collect();
        assert_eq!(ours.len(), theirs.len());
        let gaps = || ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs());
        println!("{name}: the largest difference is {:.1e}", gaps().fold(0.0, f32::max));
        assert!(gaps().all(|gap| gap < 1e-3), "{name}");
    }
}

#[test]
fn a_text_is_cut_only_when_asked_and_keeps_its_end() {
    for (family, marks) in [("bert", 3), ("roberta", 4)] {
        let model = model(family);
        let encode =
            |words, long| model.encode(Some(&("ann ".repeat(words) + "cat")), "bo ran", long);
        let fitting = encode(64 - marks - 3, LongStories::Refuse).unwrap();
        assert_eq!((fitting.ids.len(), fitting.second, fitting.cut), (64, 61, false));
        assert!(encode(64 - marks - 2, LongStories::Refuse).is_err());
        let cut = encode(500, LongStories::Cut).unwrap();
        assert_eq!((cut.ids, cut.second, cut.cut), (fitting.ids, 61, true));
        let all_ending = model.encode(Some("ann"), &"bo ".repeat(99), LongStories::Cut).unwrap();
        assert_eq!((all_ending.ids.len(), all_ending.second), (64, marks - 1));
    }
}

#[test]
fn a_special_token_in_a_story_is_text() {
    let model = model("bert");
    assert!(!model.ids("ann [SEP] bo").unwrap().contains(&3));
}

/// The log probability of each token after `ids`, computed afresh.
fn next(network: &LanguageModel, ids: &[u32]) -> Vec<f32> {
    let logits =
        network.logits(&[&whole(ids)], None).unwrap().to_vec2::<f32>().unwrap().pop().unwrap();
    logits.iter().map(|logit| logit - log_sum_exp(&logits)).collect()
}

#[test]
fn beam_search_matches_a_naive_one() {
    let model = model("gpt2");
    let network = LanguageModel::new(&model.config, &mut Weights::frozen(&model.tensors)).unwrap();
    let (heads, suffixes) = ([vec![2, 4, 5], vec![9], vec![7, 7]], [vec![26], vec![27, 3]]);
    let naive = |prompt: Vec<u32>| {
        let (mut open, mut ended) = (vec![(0.0, vec![])], Vec::new());
        let best = |all: &mut Vec<(f32, Vec<u32>)>| {
            all.sort_by(|a, b| b.0.total_cmp(&a.0));
            all.truncate(3);
        };
        for length in 0..=4 {
            for (so_far, ids) in std::mem::take(&mut open) {
                let mut all: Vec<_> =
                    next(&network, &[&prompt[..], &ids].concat()).into_iter().zip(0..).collect();
                all.retain(|&(_, id)| if id == 0 { length > 0 } else { length < 4 });
                all.sort_by(|a, b| b.0.total_cmp(&a.0));
                for (more, id) in all.into_iter().take(4) {
                    match id {
                        0 => ended.push((so_far + more, ids.clone())),
                        _ => open.push((so_far + more, [&ids[..], &[id]].concat())),
                    }
                }
            }
            best(&mut open);
        }
        best(&mut ended);
        Vec::from_iter(ended.into_iter().map(|(_, ids)| ids))
    };
    let prompts =
        heads.iter().flat_map(|head| suffixes.iter().map(|suffix| [&head[..], suffix].concat()));
    assert_eq!(
        network.beam_search(&heads, &suffixes, 3, 4).unwrap(),
        Vec::from_iter(prompts.map(naive))
    );
}

#[test]
fn sampling_follows_the_probabilities() {
    let model = model("gpt2");
    let network = LanguageModel::new(&model.config, &mut Weights::frozen(&model.tensors)).unwrap();
    let allowed: Vec<_> = (0..model.config.vocabulary).map(|id| id != 5).collect();
    let mut random = Rng::with_seed(3);
    let mut prompts: Vec<_> = (0..3000).map(|_| (vec![2, 4], random.fork())).collect();
    let drawn = network.sample(&mut prompts, &allowed, |_| true).unwrap();
    let weights = next(&network, &[2, 4]).into_iter().zip(&allowed);
    let weights: Vec<_> =
        weights.map(|(log, &allowed)| (log / 0.8).exp() * f32::from(allowed)).collect();
    for (id, weight) in (0..).zip(&weights) {
        let expected = 3000.0 * weight / weights.iter().sum::<f32>();
        let found = drawn.iter().filter(|ids| **ids == [id]).count() as f32;
        assert!((found - expected).abs() <= 4.0 * expected.sqrt(), "{id}: {found} for {expected}");
    }
}
