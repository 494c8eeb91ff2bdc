//! Parts of a corpus: `--where`, `compare` and `trend`.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::naive_text::items;
use crate::support::{ALL, Sandbox, assert_mentions, assert_near, random_paragraphs, seeded};

/// JSON Lines whose records go through the years from 1990 to 1999, and three desks.
fn records(paragraphs: &[String], keep: impl Fn(usize, &str) -> bool) -> String {
    let record = |(index, text): (usize, &String)| {
        let (year, desk) = (1990 + index % 10, ["home", "world", "sport"][index % 3]);
        keep(year, desk).then(|| {
            json!({"text": text, "date": format!("{year}-0{}-15", 1 + index % 2), "desk": desk})
                .to_string()
                + "\n"
        })
    };
    paragraphs.iter().enumerate().filter_map(record).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_part_answers_as_if_it_alone_had_been_built(
        seed in 0..99u64,
        item in items(),
        first in 1990..1998usize,
        flags in prop::sample::select(&["", ALL, "--no-counts", "--max-words 25", "--min-count 9 --min-pair-count 4"][..]),
    ) {
        let (sandbox, paragraphs) = (Sandbox::new(), random_paragraphs(seed, 900, 200, 12));
        sandbox.write("all.jsonl", records(&paragraphs, |_, _| true));
        sandbox.write("part.jsonl", records(&paragraphs, |year, desk| (first..=first + 2).contains(&year) && desk != "sport"));
        for name in ["all", "part"] {
            sandbox.ok(&format!("build {name}.jsonl -o {name} --index --fields date,desk {flags}"));
        }
        let pairs: String = (1..60).map(|n| format!("w{n}\tw{}\n", 1 + n * 7 % 23)).collect();
        sandbox.write("pairs.tsv", pairs + &format!("{item}\tw5\n"));
        let part = format!("--where date={first}..{} --where desk=home,world", first + 2);
        for query in [
            "frequency M",
            "frequency M w1 w150 w199 'ITEM'",
            "pair M --input pairs.tsv --measure pnpmi,salience",
            "neighbors M w4 -k 99",
            "neighbors M 'ITEM' w3 --measure pnpmi",
            "collocates M 'ITEM' -k 99 --measure g2",
            "concordance M 'ITEM' --sort right",
            "trend M w2 w3 --by desk",
        ] {
            let answer = |model: &str, part: &str| {
                let run = sandbox.run(&format!("{} {part} --json", query.replace("ITEM", &item).replace('M', model)));
                let without_source = |line: &str| line.split(",\"source\"").next().unwrap().to_owned();
                (run.code, Vec::from_iter(run.out.lines().map(without_source)))
            };
            assert_eq!(answer("all", &part), answer("part", ""), "{query}");
        }
    }
}

#[test]
fn unknown_fields_and_values_list_the_known_ones() {
    let sandbox = Sandbox::new();
    sandbox.write("c.jsonl", records(&random_paragraphs(1, 60, 20, 9), |_, _| true));
    sandbox.ok("build c.jsonl -o m --index --fields date,desk");
    sandbox.fails("frequency m w1 --where agency=nyt", &["only: date, desk, file"]);
    sandbox.fails("trend m w1 --by agency", &["only: date, desk, file"]);
    sandbox.fails("frequency m w1 --where desk=home,arts", &["desk=arts", "home, sport, world"]);
    sandbox.fails("frequency m w1 --where desk=1..2", &["cannot be placed in the range"]);
    sandbox.fails("trend m w1 --by desk --per year", &["shows no year", "drop --per"]);
    assert_eq!(
        sandbox.json("frequency m w1 --where desk=wor*"),
        sandbox.json("frequency m w1 --where desk=world")
    );

    sandbox.write(
        "d.csv",
        "date,stamp,text\n2001-01-05,978652800000,cat\n2001/02/03,981158400000,cat\n",
    );
    sandbox.ok(&format!("build d.csv -o d --index --fields date,stamp {ALL}"));
    sandbox.fails("frequency d cat --where date=2001", &["2001/02/03", "1995-03-28"]);
    sandbox.fails("frequency d cat --where stamp=2005..", &["cannot be placed", "2005.0"]);
    assert_eq!(sandbox.json("frequency d cat --where stamp=2005.0..")["tokens"], 2);
}

#[test]
fn a_planted_change_comes_first_and_like_halves_show_nothing() {
    let sandbox = Sandbox::new();
    let (mut changed, plain) =
        (random_paragraphs(1, 4000, 500, 20), random_paragraphs(2, 8000, 500, 20));
    sandbox.write("same.txt", changed.join("\n"));
    changed
        .iter_mut()
        .filter(|text| text.split(' ').any(|word| word == "w9"))
        .for_each(|text| *text += " planted");
    sandbox.write("changed.txt", changed.join("\n"));
    sandbox.write("plain.txt", plain.join("\n"));
    // Paragraphs that are four times as long change no word's frequency.
    sandbox
        .write("long.txt", Vec::from_iter(plain.chunks(4).map(|four| four.join(" "))).join("\n"));
    for name in ["same", "changed", "plain", "long"] {
        sandbox.ok(&format!("build {name}.txt -o {name} --paragraphs line"));
    }
    for query in ["same plain", "same long", "same plain w9", "same long w9"] {
        assert_eq!(sandbox.json_lines(&format!("compare {query}")), [Value::Null; 0], "{query}");
    }
    let planted = changed.iter().filter(|text| text.ends_with("planted")).count();
    for word in ["", "w9"] {
        let found = sandbox.json(&format!("compare plain changed {word}"));
        assert_eq!(
            [&found["word"], &found["side"], &found["count_a"], &found["count_b"]],
            [&json!("planted"), &json!("b"), &json!(0), &json!(planted)]
        );
        assert!(found["g2"].as_f64() < Some(-100.0));
    }
    assert_eq!(sandbox.json_lines("compare same plain -k 3").len(), 6);
    sandbox.ok("build changed.txt -o indexed --paragraphs line --index");
    assert_eq!(
        sandbox.json_lines("compare plain indexed w9 -k 50"),
        sandbox.json_lines("compare plain changed w9 -k 50")
    );

    sandbox.ok("build same.txt -o cased --keep-case");
    sandbox.fails("compare plain cased", &["different settings", "--like plain"]);
    sandbox.ok("build same.txt -o bare --no-counts");
    sandbox.fails("compare plain bare", &["lacks its rarer words"]);
    sandbox.fails("compare plain changed planted", &["plain:", "Both sides"]);
}

#[test]
fn a_trend_has_intervals_and_tells_too_little_text_from_none() {
    let sandbox = Sandbox::new();
    let rows = |date: &str, text: &str, times: usize| format!("{date},{text}\n").repeat(times);
    let table = [
        "date,text\n".into(),
        rows("2001-05-01", "hot tea", 20),
        rows("2001-06-01", "cold fresh milk", 80),
        rows("2002-01-31", "cold milk", 100),
        rows("2004-01-01", "cold milk", 1),
    ];
    sandbox.write("c.csv", table.concat());
    sandbox.ok("build c.csv -o m --index --fields date");
    let points = sandbox.json_lines("trend m tea --by date --per year -o tea.svg");
    let column = |points: &[Value], name: &str| {
        Value::from_iter(points.iter().map(|point| point[name].clone()))
    };
    assert_eq!(column(&points, "value"), json!(["2001", "2002", "2003", "2004"]));
    assert_eq!(column(&points, "per_million"), json!([1e6 * 20.0 / 280.0, 0.0, null, null]));
    assert_eq!(
        column(&points, "status"),
        json!(["measured", "measured", "too_little_text", "too_little_text"])
    );
    let [low, high] = lexassoc::stats::interval_95(20, 280).unwrap();
    assert_near(&points[0]["low"], 1e6 * low, 1e-6);
    assert_near(&points[0]["high"], 1e6 * high, 1e-6);
    assert_mentions(&sandbox.read("tea.svg"), &["<svg xmlns=", ">2003<", "too little"]);
    assert_mentions(
        &sandbox.ok("trend m tea --by date --per month").out,
        &["2001-05", "████", "too little text"],
    );

    let pair = sandbox.json_lines("trend m hot tea --by date --per year");
    assert_eq!(column(&pair, "npmi"), json!([1.0, null, null, null]));
    assert_eq!((&pair[0]["count"], &pair[1]["status"]), (&json!(20), &json!("too_rare")));
    assert!(pair[0]["low"].as_f64() > Some(0.7) && pair[0]["low"].as_f64() < Some(1.0));
    sandbox.fails("trend m tea --by date -o c.csv", &[".svg"]);
}
