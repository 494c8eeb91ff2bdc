//! Story Cloze: the systems, the files, and training.

use lexassoc::cloze::{Lexicon, System};
use serde_json::json;

use crate::support::{Sandbox, assert_mentions, assert_near};

const HEADER: &str = "InputStoryid,InputSentence1,InputSentence2,InputSentence3,InputSentence4,RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2,AnswerRightEnding";

/// With the demo's model in `m`, and its stories.
pub fn demo() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("demo/corpus.txt", "corpus.txt");
    sandbox.copy("demo/stories.csv", "stories.csv");
    sandbox.ok("build corpus.txt -o m --min-count 2");
    sandbox
}

/// Stories whose right ending names the pet of the context, which only the context can tell. Every
/// ending is right as often as wrong.
pub fn pet_stories(swapped: bool) -> String {
    let story = |n: usize| {
        let (pets, first) = (["cat", "dog", "fish", "cows"], (n / 4).is_multiple_of(2) != swapped);
        let [right, wrong] =
            [pets[n % 4], pets[(n + 1) % 4]].map(|pet| format!("She fed the {pet}."));
        let endings =
            if first { format!("{right},{wrong},1") } else { format!("{wrong},{right},2") };
        format!(
            "s{n},It was day {n}.,Ann got up.,She went out.,She saw the {}.,{endings}\n",
            pets[n % 4]
        )
    };
    format!("{HEADER}\n{}", (0..80).map(story).collect::<String>())
}

pub fn whole_stories() -> String {
    let story = |n: usize| {
        format!(
            "Day {n} came.,Bo woke.,He was happy.,He saw the {0}.,He fed the {0}.\n",
            ["cat", "dog"][n % 2]
        )
    };
    format!(
        "sentence1,sentence2,sentence3,sentence4,sentence5\n{}It was day 0.,Ann got up.,She went out.,She saw the cat.,The end.\n",
        (0..12).map(story).collect::<String>()
    )
}

#[test]
fn sentiment_decides_and_cohesion_backs_it_up() {
    let sandbox = demo();
    let summary = sandbox.json("cloze m stories.csv --predictions out.csv");
    assert_eq!(
        [&summary["system"], &summary["answered"], &summary["accuracy"]],
        [&json!("combined-last"), &json!(4), &json!(1.0)]
    );
    assert_eq!(
        sandbox.read("out.csv"),
        "InputStoryid,AnswerRightEnding,DecidedBy\ncake,2,sentiment_sign\npicnic,1,sentiment_sign\nfever,2,cohesion\ntrain,1,cohesion\n"
    );
    let all = sandbox.json_lines("cloze m stories.csv --system all");
    assert_eq!(
        (all.len(), &all[0]["answered"], &all[0]["accuracy"], &all[0]["accuracy_of_all"]),
        (6, &json!(2), &json!(1.0), &json!(0.5))
    );
    assert_mentions(
        &sandbox.ok("cloze m stories.csv --explain").out,
        &["enjoy -0.", "(negated)", "twist -", "platform–train", "by cohesion"],
    );
    sandbox.fails("cloze m stories.csv --predictions stories.csv", &["would be lost"]);
}

#[test]
fn swapping_the_endings_swaps_the_predictions() {
    let sandbox = demo();
    let ties = ["t,A.,B.,C.,D.,Zork.,Grue.,1\n", "t,A.,B.,C.,D.,Grue.,Zork.,2\n"];
    [false, true].into_iter().zip(ties).for_each(|(swapped, tie)| {
        sandbox.write(&format!("{swapped}.csv"), pet_stories(swapped) + tie)
    });
    sandbox.ok("cloze-train m false.csv -o scorer");
    for method in System::NAMES
        .iter()
        .map(|name| format!("--system {name}"))
        .chain(["--scorer scorer".into()])
    {
        let [straight, swapped] = [false, true].map(|swapped| {
            sandbox.ok(&format!("cloze m {swapped}.csv {method} --predictions out.csv"));
            sandbox.read("out.csv")
        });
        assert_eq!(
            straight.replace(",1,", ",x,").replace(",2,", ",1,").replace(",x,", ",2,"),
            swapped,
            "{method}"
        );
    }
    sandbox.write("tie.csv", sandbox.read("stories.csv") + ties[0]);
    assert_eq!(sandbox.json("cloze m tie.csv")["tie_breaks"], 1);
}

#[test]
fn story_files_as_people_save_them() {
    let sandbox = demo();
    let fields = [
        "=id",
        "Ann said \"hi\".",
        "\"Go,\" said Bo.",
        "It was fine.",
        "They won.",
        "Ann was sad.",
        "Ann was glad.",
        "2",
    ];
    let quoted = fields.map(|field| format!("\"{}\"", field.replace('"', "\"\"")));
    let names = [
        "story_id",
        "input_sentence_1",
        "input_sentence_2",
        "input_sentence_3",
        "input_sentence_4",
        "sentence_quiz1",
        "sentence_quiz2",
        "answer_right_ending",
    ];
    let object: serde_json::Map<_, _> = names
        .iter()
        .zip(fields)
        .map(|(&name, field)| (name.into(), field.parse::<u8>().map_or(json!(field), |n| json!(n))))
        .collect();
    for text in [
        format!("{HEADER}\n{}", quoted.join(",")),
        format!("{}\r\n{}\r\n", HEADER.replace(',', "\t"), fields.join("\t")),
        format!(
            "\u{FEFF}My stories;;\n\n{}\n;;;;;;;\n{}\n",
            HEADER.replace(',', ";").to_uppercase(),
            quoted.join(";")
        ),
        json!(object).to_string(),
    ] {
        sandbox.write("s", &text);
        assert_eq!(sandbox.json("cloze m s --predictions out.tsv")["correct"], 1, "{text}");
        assert_mentions(&sandbox.read("out.tsv"), &["\n'=id\t2\t"]);
    }
    sandbox.write("s", format!("{}\n{}\n", names[1..7].join(","), quoted[1..7].join(",")));
    let summary = sandbox.json("cloze m s");
    assert_eq!((&summary["answered"], &summary["accuracy"]), (&json!(1), &json!(null)));
    sandbox.fails("cloze-train m s -o scorer", &["AnswerRightEnding"]);

    for (row, problem) in [
        ("i,a,b,c,d,e,f,3", "1 or 2"),
        ("i,a,b,c,d,e,1", "7 fields"),
        ("i,a,b,c,d, too,e,f,1", "9 fields"),
        ("i,a,,c,d,e,f,1", "InputSentence2 is empty"),
    ] {
        sandbox.write("s", format!("{HEADER}\ni,a,b,c,d,e,f,1\n\n{row}\n"));
        sandbox.fails("cloze m s", &["s, line 4", problem]);
    }
    sandbox.fails("cloze m corpus.txt", &["corpus.txt, line", "InputSentence1"]);
}

#[test]
fn lexicons() {
    let vader = Lexicon::vader();
    assert!(vader.value("happy") > 0.6 && vader.value("d") == 0.0 && vader.value("table") == 0.0);
    let sandbox = Sandbox::new();
    let read = |text: &str| {
        sandbox.write("lexicon", text);
        Lexicon::read(&sandbox.path("lexicon").into())
    };
    for text in [
        "cheer\t4\t0.5\t[4, 4]\ncheers\t1\t0\t[1]\nwrecked\t-2\t0\t[]\n:D\t3\t0\t[]\n",
        "word,freq,valence\ncheer,9,4\ncheers,8,1\nwrecked,7,-2\n",
        "Word;Value\r\nCheer;1,0\r\ncheers;0,25\r\nwrecked;-0,5\r\n",
    ] {
        let lexicon = read(text).unwrap();
        assert_eq!(
            ["cheered", "cheers", "wreck", "wrecking", "d"].map(|word| lexicon.value(word)),
            [1.0, 0.25, -0.5, -0.5, 0.0]
        );
    }
    let mpqa = read("type=strongsubj len=1 word1=cheer pos1=verb stemmed1=y priorpolarity=positive\ntype=weaksubj len=1 word1=wreck pos1=noun stemmed1=n priorpolarity=negative\n").unwrap();
    assert_eq!(["cheered", "wreck", "wrecked"].map(|word| mpqa.value(word)), [1.0, -0.5, 0.0]);
    assert_eq!(read("value,word\n-0.5,wreck\n").unwrap().value("wreck"), -0.5);
    assert_mentions(&read("good,n/a\nbad,-1\n").unwrap_err().to_string(), &["line 1"]);
    assert_mentions(&read("good 1\nbad very\n").unwrap_err().to_string(), &["line 2", "number"]);
}

#[test]
fn a_scorer_learns_from_the_context_and_knows_its_model() {
    let sandbox = demo();
    sandbox.write("pets.csv", pet_stories(false));
    sandbox.write("whole.csv", whole_stories());
    let training = sandbox.json("cloze-train m pets.csv --stories whole.csv -o scorer");
    assert_eq!(
        [&training["accuracy"], &training["unlabelled"], &training["overlapping"]],
        [&json!(1.0), &json!(12), &json!(1)]
    );
    assert_near(&training["ending_only"]["accuracy"], 0.4, 0.25);
    sandbox.ok("cloze-train m pets.csv --stories whole.csv -o again");
    assert!(sandbox.read("again") == sandbox.read("scorer"), "training is not repeatable");
    let explained = sandbox.json_lines("cloze m pets.csv --scorer scorer --explain");
    assert!(explained.iter().all(|story| story["ending"] == story["answer"]));

    sandbox.ok("build corpus.txt -o other --min-count 3");
    sandbox.fails("cloze other pets.csv --scorer scorer", &["another model"]);
    let text = sandbox.read("scorer");
    sandbox.write("scorer", text.replace("\"format_version\":2", "\"format_version\":9"));
    sandbox.fails("cloze m pets.csv --scorer scorer", &["version 9", "Upgrade"]);
    sandbox.write("scorer", text.replace("\"learnt_sentiment\":[", "\"learnt_sentiment\":[1,"));
    sandbox.fails("cloze m pets.csv --scorer scorer", &["not a whole scorer"]);
}

#[test]
fn a_scorer_is_not_judged_on_the_stories_that_it_learnt_from() {
    let sandbox = demo();
    sandbox.write("pets.csv", pet_stories(false));
    let trained = sandbox.json("cloze-train m pets.csv -o scorer");
    let own = sandbox.json("cloze m pets.csv --scorer scorer --predictions answers.csv");
    assert_eq!((&own["trained_on"], &own["stories"]), (&trained["stories"], &0.into()));
    assert!(own["accuracy"].is_null() && own["ending_only"]["accuracy"].is_null());
    assert_eq!(trained["stories"], sandbox.read("answers.csv").lines().count() - 1);
    assert_mentions(&sandbox.ok("cloze m pets.csv --scorer scorer").out, &["was trained on them"]);
    let other = sandbox.json("cloze m stories.csv --scorer scorer");
    assert!(other.get("trained_on").is_none() && other["accuracy"].is_number());
}

#[test]
fn only_a_scorer_that_learnt_from_vectors_needs_them() {
    let sandbox = demo();
    sandbox.write("pets.csv", pet_stories(false));
    let whole = (0..30).map(|n| {
        format!(
            "Ann had {n} cups of tea.,It was hot.,She sat.,She drank.,She was {}.\n",
            ["glad", "ill"][n % 2]
        )
    });
    sandbox.write(
        "whole.csv",
        "sentence1,sentence2,sentence3,sentence4,sentence5\n".to_owned()
            + &whole.collect::<String>(),
    );
    sandbox.ok("cloze-train m pets.csv -o plain");
    let before = sandbox.json_lines("cloze m stories.csv --scorer plain --explain");
    sandbox.ok("vectors m --dimensions 8");
    assert_eq!(sandbox.json_lines("cloze m stories.csv --scorer plain --explain"), before);
    sandbox.ok("cloze-train m pets.csv --stories whole.csv -o rich");
    assert_mentions(&sandbox.read("rich"), &["cosine with the expected ending"]);
    assert_eq!(sandbox.json("cloze m stories.csv --scorer rich")["answered"], 4);
    sandbox.ok("vectors m --dimensions 9");
    sandbox.fails("cloze m stories.csv --scorer rich", &["word vectors", "train again"]);
}

#[test]
fn the_report_shows_the_reason_that_decided() {
    let sandbox = demo();
    sandbox.write("pets.csv", pet_stories(false));
    sandbox.ok("cloze-train m pets.csv -o scorer");
    for flags in ["", "--system cohesion-last", "--scorer scorer"] {
        let explained = sandbox.json(&format!("cloze m stories.csv --explain 1 {flags}"));
        let page = sandbox.ok(&format!("report m -o - --stories stories.csv {flags}")).out;
        let rule = explained["rule"].as_str().unwrap();
        assert_mentions(&page, &[&format!("ending {} by {rule}", explained["ending"])]);
        assert_eq!(
            page.contains("Cohesion of ending 1"),
            ["cohesion", "tie_break"].contains(&rule)
        );
        assert_eq!(page.contains("what weighs most"), rule == "scorer");
    }
}
