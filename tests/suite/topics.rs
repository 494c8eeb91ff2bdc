//! Topic coherence. The Python tests compare it with gensim itself.

use std::collections::HashSet;

use lexassoc::topics::{self, Preset, TopicMeasure, TopicOptions};
use lexassoc::{Corpus, Monitor, Options};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{Sandbox, assert_near, random_paragraphs, seeded};

#[test]
fn gensims_numbers_and_ours() {
    let sandbox = Sandbox::with_g();
    sandbox.write("topics", "cat dog\ncat car\ncat dog pet\n");
    for (measure, expected) in [
        ("c_npmi", [0.4150374993, -0.9143309397, 0.2305763885]),
        ("c_uci", [0.5753641449, -25.2638975018, 0.3835760966]),
        ("u_mass", [-0.4054651081, -26.6501918629, -0.8675632285]),
        ("c_v", [0.9241483571, 0.0447066925, 0.7905479439]),
    ] {
        for source in ["--corpus g.txt", "--model g"] {
            let scores = sandbox
                .json_lines(&format!("topics topics {source} --measure {measure} --preset gensim"));
            scores
                .iter()
                .zip(expected)
                .for_each(|(scored, expected)| assert_near(&scored["score"], expected, 1e-9));
        }
    }
    assert_eq!(sandbox.json_lines("topics topics --model g")[1]["score"], -1.0);

    sandbox.write("c.txt", "a x a b\nc d\nc d\n");
    sandbox.write("topics", "a b");
    let exact = sandbox.json("topics topics --corpus c.txt --window 3");
    assert_near(&exact["score"], 0.5, 1e-12);
    assert_eq!(exact["unit"], "window of 3 tokens");
    assert_near(
        &sandbox.json("topics topics --corpus c.txt --window 3 --preset gensim")["score"],
        -0.8997,
        1e-4,
    );
}

#[test]
fn no_entry_is_dropped_silently() {
    let sandbox = Sandbox::with_g();
    sandbox.write("topics", "cat, dog, shop pet, zebra, Cat\n");
    for source in ["--corpus g.txt", "--model g"] {
        let scored = sandbox.json(&format!("topics topics {source}"));
        assert_eq!(
            (&scored["unknown"], &scored["repeated"]),
            (&json!(["shop pet", "zebra"]), &json!(["Cat"]))
        );
        assert_near(&scored["score"], 0.4150375, 1e-7);
    }
}

#[test]
fn rare_words_that_never_meet_do_not_score_above_zero() {
    let sandbox = Sandbox::new();
    sandbox.write("x.txt", "x\n");
    sandbox.write("c.txt", "a\nb\n");
    sandbox.write("topics", "a b");
    ["x", "c"]
        .iter()
        .for_each(|name| drop(sandbox.ok(&format!("build {name}.txt -o {name} --min-count 1"))));
    (0..6).for_each(|_| drop(sandbox.ok(&format!("merge {} -o x --force", "x ".repeat(16)))));
    sandbox.ok("merge x c -o m");
    let score = |preset| {
        sandbox.json(&format!("topics topics --model m --measure c_uci --preset {preset}"))["score"]
            .as_f64()
            .unwrap()
    };
    assert!(score("exact") == 0.0 && score("gensim") > 0.0);
}

#[test]
fn topic_files_as_tools_write_them() {
    let sandbox = Sandbox::with_g();
    for text in [
        "cat\tdog\tpet\r\n",
        "cat;dog;pet;;\n;;;;\n",
        "Topic 0: cat, dog, pet\n",
        "0\t0.25\tcat dog pet \n",
        "[\"cat\", \"dog\", \"pet\"]\n",
        "[\n [\n  \"cat\",\n  \"dog\",\n  \"pet\"\n ]\n]\n",
        "My topics\ndomain\ttopic\trating\nwiki\tcat dog pet\t2.5\n",
        "Topic,Words\n1,\"cat, dog, pet\"\n",
        "topic,word1,word2,word3\n7,cat,dog,pet\n",
    ] {
        sandbox.write("topics", text);
        assert_eq!(
            sandbox.json("topics topics --model g")["topic"],
            json!(["cat", "dog", "pet"]),
            "{text}"
        );
    }
    sandbox.write("topics", r#"[["cat", "dog"], ["car", "road"]]"#);
    assert_eq!(sandbox.json_lines("topics topics --model g")[1]["topic"], json!(["car", "road"]));
    sandbox.write("topics", r#"[[["cat", 0.2], ["dog", 0.1]]]"#);
    assert_eq!(sandbox.json("topics topics --model g")["topic"], json!(["cat", "dog"]));
}

#[test]
fn two_topics_in_every_layout() {
    let sandbox = Sandbox::with_g();
    for text in [
        // gensim's print_topics, printed whole and in a loop
        "[(0, '0.310*\"cat\" + 0.220*\"dog\" + 0.120*\"pet\"'), (1, '0.350*\"car\" + 0.210*\"road\" + 0.110*\"fuel\"')]",
        "Topic 0: 0.310*\"cat\" + 0.220*\"dog\" + 0.120*\"pet\"\nTopic 1: 0.350*\"car\" + 0.210*\"road\" + 0.110*\"fuel\"\n",
        "[(0,\n  '0.3*\"cat\" + '\n  '0.2*\"dog\" + 0.1*\"pet\"'),\n (1, '0.3*\"car\" + 0.2*\"road\" + 0.1*\"fuel\"')]",
        ",0,1\n0,0,\"0.3*\"\"cat\"\" + 0.2*\"\"dog\"\" + 0.1*\"\"pet\"\"\"\n1,1,\"0.3*\"\"car\"\" + 0.2*\"\"road\"\" + 0.1*\"\"fuel\"\"\"\n",
        // BERTopic's get_topic_info and get_topics
        "Topic,Count,Name,Representation\n-1,3,-1_milk,\"['milk', 'shop']\"\n0,3,0_cat,\"['cat', 'dog', 'pet']\"\n1,2,1_car,\"['car', 'road', 'fuel', '']\"\n",
        r#"{"0": [["cat",0.3],["dog",0.2],["pet",0.1]], "1": [["car",0.3],["road",0.2],["fuel",0.1]]}"#,
        // R's topicmodels, tidytext and stm
        "\"\",\"Topic 1\",\"Topic 2\"\n\"1\",\"cat\",\"car\"\n\"2\",\"dog\",\"road\"\n\"3\",\"pet\",\"fuel\"\n",
        "topic,term,beta\n1,pet,0.12\n2,car,0.35\n1,cat,0.31\n1,dog,0.22\n2,road,0.21\n2,fuel,0.11\n",
        "Topic 1 Top Words:\n \t Highest Prob: cat, dog, pet \n \t FREX: milk, bone \nTopic 2 Top Words:\n \t Highest Prob: car, road, fuel \n \t FREX: price, shop \n",
        // OCTIS and pandas
        r#"{"topics": [["cat", "dog", "pet"], ["car", "road", "fuel"]]}"#,
        ",0,1,2\n0,cat,dog,pet\n1,car,road,fuel\n",
        "topic,label,top_terms,n\n0,Pets,\"cat, dog, pet\",4\n1,Driving,\"car, road, fuel\",3\n",
        "Topic 0:\ncat dog pet\nTopic 1:\ncar road fuel\n",
    ] {
        sandbox.write("topics", text);
        for flags in ["", "--split-whitespace"] {
            let scores = sandbox.json_lines(&format!("topics topics --corpus g.txt {flags}"));
            assert_eq!(scores.len(), 2, "{text}");
            assert_near(&scores[0]["score"], 0.2306, 1e-4);
            assert_near(&scores[1]["score"], 0.5556, 1e-4);
        }
    }
    for table in [
        "Pets,Driving\ncat,car\ndog,road\n",
        "prime,target,rt\ncat,dog,512\ncar,road,\ncat,pet,498\n",
    ] {
        sandbox.write("topics", table);
        sandbox.fails("topics topics --model g", &["line 1", "no layout"]);
    }
    sandbox.write("topics", "zebra yak\ncat gnu\n");
    sandbox.fails("topics topics --model g", &["no topic can be scored", "zebra"]);
    sandbox.write("topics", "cat dog\ncar road fuel price\n");
    let scored = sandbox.json_lines("topics topics --model g --preset gensim --top 3");
    assert_eq!(scored[1]["topic"], json!(["car", "road", "fuel", "price"]));
}

/// Builds every window, as gensim does if `forgetful`.
fn naive_c_uci(texts: &[String], topic: &[String], window: usize, forgetful: bool) -> Option<f64> {
    let mut windows: Vec<HashSet<&str>> = Vec::new();
    for text in texts {
        let tokens: Vec<_> = text.split(' ').collect();
        for (start, words) in tokens.windows(window.min(tokens.len())).enumerate() {
            let mut present = words.iter().copied().collect();
            if forgetful && start > 0 {
                present = windows[windows.len() - 1].clone();
                present.remove(tokens[start - 1]);
                present.insert(words[words.len() - 1]);
            }
            windows.push(present);
        }
    }
    let share = |a: &str, b: &str| {
        windows.iter().filter(|w| w.contains(a) && w.contains(b)).count() as f64
            / windows.len() as f64
    };
    let topic: Vec<_> = topic.iter().filter(|word| share(word, word) > 0.0).collect();
    let pairs =
        topic.iter().enumerate().flat_map(|(rank, a)| topic[..rank].iter().map(move |b| (a, b)));
    lexassoc::stats::mean(
        pairs.map(|(a, b)| ((share(a, b) + 1e-12) / (share(a, a) * share(b, b))).ln()),
    )
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn windows_match_a_naive_count(seed: u64, window in prop_oneof![2..15usize, Just(usize::MAX)], forgetful: bool, long: bool) {
        let texts = if long { random_paragraphs(seed, 2, 60, 20_000) } else { random_paragraphs(seed, 100, 60, 30) };
        // The first word has many partners, and the others few.
        let topics: Vec<Vec<_>> = (2..22).map(|n| [1, n, n + 20].map(|n| format!("w{n}")).into()).collect();
        let preset = if forgetful { Preset::Gensim } else { Preset::Exact };
        let options = TopicOptions { measure: TopicMeasure::CUci, window: Some(window), preset, top: 10 };
        let (scores, _) = topics::from_corpus(Corpus::paragraphs(&texts), &Options::default(), &topics, &options, &Monitor::default()).unwrap();
        for (scored, topic) in scores.iter().zip(&topics).step_by(7) {
            prop_assert!((scored.score.unwrap() - naive_c_uci(&texts, topic, window, forgetful).unwrap()).abs() < 1e-9);
        }
    }
}
