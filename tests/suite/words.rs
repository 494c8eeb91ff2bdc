//! What a word is, in many languages.

use serde_json::json;

use crate::support::{ALL, Sandbox, assert_mentions, repository};

#[test]
fn tokens() {
    let sandbox = Sandbox::new();
    for (flags, text, expected) in [
        (
            "",
            "L'eau d’eau qu'aujourd'hui dell'anno l'11 porta'l",
            "l eau d eau qu aujourd'hui dell anno l 11 porta l",
        ),
        (
            "",
            "o'clock won't ma'am d'you c'mon all's Ann's",
            "o'clock won't ma'am d'you c'mon all ann",
        ),
        ("", "İstanbul İNSAN Işık Ankara’da ΟΔΟΣ", "istanbul insan işık ankara'da οδος"),
        ("--language tr", "İstanbul Işık Ankara’da", "istanbul ışık ankara"),
        ("", "كِتَاب كتـــاب שָׁלוֹם צה\"ל צה״ל ג'ירפה", "كتاب كتاب שלום צה״ל צה״ל ג׳ירפה"),
        ("", "5½ kg don´t vent'anni", "5 kg don't vent anni"),
        ("", "col·lecció coŀlecció a·b", "col·lecció col·lecció a b"),
        ("", "1,000 3.14, 7. 8 new_york _stressed_ ٣٫١٤", "1,000 3.14 7 8 new_york stressed ٣٫١٤"),
        ("", "教师学生课程，2019，2020年abc", "教师 学生 课程 2019 2020 年 abc"),
        ("", "私は東京でコーヒーを飲む。", "私 は 東京 で コーヒー を 飲む"),
        ("", "ประเทศไทยมีน้ำมาก", "ประเทศไทย มี น้ำ มาก"),
        (
            "",
            "Salt &amp;amp; caf&eacute; AT&T https://t.co/Ab3 www.x.org (a.b@x.org) bit.ly/x and/or",
            "salt café at t and or",
        ),
        ("", "RT @some_user: 😀 #fish_friday", "rt some_user fish_friday"),
        (
            "--social",
            "RT @Some_User: 😀👍🏽🇫🇷 #fish_friday a@b.org # 1",
            "rt @some_user 😀 👍 🇫🇷 #fish_friday 1",
        ),
        ("--split-whitespace", "l'eau &amp; 教师学生", "l'eau &amp; 教师学生"),
        (
            "--context sentence",
            "the ferry left. mr. lee said no. it rained.",
            "the ferry left / mr lee said no / it rained",
        ),
        (
            "--context sentence --language de",
            "Am 3. Oktober kamen ca. 5 Mio. Euro. Gut.",
            "am 3 oktober kamen ca 5 mio euro / gut",
        ),
    ] {
        sandbox.write("text", text);
        assert_eq!(sandbox.paragraphs(&format!("text {flags}")).join(" / "), expected);
    }
}

#[test]
fn spellings_are_pooled_and_the_commonest_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "Straße STRASSE straße Weg\nrunning runs running mice cheese\n");
    sandbox.write("b.txt", "Strasse strasse\nrun mouse cheese\n");
    let top = |model: &str| {
        sandbox
            .json_lines(&format!("frequency {model} -k 2"))
            .iter()
            .map(|row| format!("{} {} {}", row["item"], row["tokens"], row["paragraphs"]))
            .collect::<Vec<_>>()
            .join(", ")
            .replace('"', "")
    };
    sandbox.write("lemmas.tsv", "Mice\tmouse\nruns\trun\nrunning\trun\n");
    for (flags, first, both) in [
        ("--stem", "running 3 1, straße 3 1", "strasse 5 2, running 4 2"),
        ("--lemmas lemmas.tsv", "run 3 1, straße 3 1", "strasse 5 2, run 4 2"),
    ] {
        sandbox.ok(&format!("build a.txt -o a --force {flags} {ALL}"));
        sandbox.ok("build b.txt -o b --force --like a");
        sandbox.ok("merge a b -o both --force");
        assert_eq!([top("a"), top("both")], [first, both]);
        assert!(sandbox.files("both") == sandbox.built(&format!("a.txt b.txt {flags}")));
        assert_eq!(sandbox.json("pair both RUNS cheese")["count"], 2);
    }
    std::fs::remove_file(sandbox.path("lemmas.tsv")).unwrap();
    assert_eq!(sandbox.json("pair both mice cheese")["count"], 2);
    sandbox.write("topics", "mice runs cheese");
    assert_eq!(
        sandbox.json("topics topics --corpus a.txt b.txt --like both")["unknown"],
        json!([])
    );

    sandbox.write("reversed.tsv", "run\truns\nrun\tran\nrun\trunning\n");
    sandbox.fails("build a.txt -o x --lemmas reversed.tsv", &["may be the lemmas", "header"]);
    sandbox.fails("build a.txt -o x --stem --language zh", &["no stemmer for zh", "--lemmas"]);
    sandbox.fails("build a.txt -o x --like a --stem", &["--like", "--stem"]);
}

#[test]
fn a_word_of_the_vocabulary_is_found_however_it_is_segmented_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.txt",
        "他们在研究生命的起源和发展。\n今日はとても良い天気でしたね。\n教师 课程\n教师课程\n",
    );
    sandbox.ok(&format!("build c.txt -o m {ALL}"));
    for row in sandbox.json_lines("frequency m") {
        assert_eq!(sandbox.json(&format!("frequency m {}", row["item"].as_str().unwrap())), row);
    }
    assert_eq!(
        [
            &sandbox.json("pair m 教师 课程")["count"],
            &sandbox.json("pair m 教师课程 课程")["status"]
        ],
        [&json!(2), &json!("not_a_word")]
    );
}

#[test]
fn the_stop_list_is_that_of_the_models_language() {
    let sandbox = Sandbox::with_g();
    sandbox.write("de.txt", "Der Hund und die Katze\nDer Mann ist mit dem Hund da, daß er bellt\n");
    sandbox.ok(&format!("build de.txt -o de {ALL}"));
    assert_eq!(
        ["de", "g"].map(|model| sandbox.json(&format!("info {model}"))["stop_list"].take()),
        ["de", "en"]
    );
    assert_eq!(sandbox.json("cohesion de 'Der Hund' 'DASS die Katze'")["pairs"], 1);
    assert_eq!(sandbox.paragraphs("de.txt --language de --drop-stopwords")[0], "hund katze");

    sandbox.write("stop.txt", b"caf\xE9\nsinh ra\ne-mail\n");
    sandbox.write("c.txt", b"the caf\xE9 sinh ra mail");
    let run = sandbox.ok("preview c.txt --stopwords stop.txt --drop-stopwords --encoding latin1");
    assert_mentions(&run.out, &["1  sinh ra mail\n"]);
    assert_mentions(&run.err, &["stop nothing", "sinh ra", "e-mail"]);
}

#[test]
fn new_text_merges_into_a_model_of_version_1() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repository("tests/stored/v1/model"), sandbox.path("old")).unwrap();
    sandbox.write("c.txt", "l'eau 1,000\n".repeat(9));
    sandbox.ok("build c.txt -o new");
    sandbox.fails("merge old new -o both", &["tokeniser differs", "--like"]);
    sandbox.ok("build c.txt -o new --force --like old");
    sandbox.ok("merge old new -o both");
    assert_eq!(sandbox.json("pair both 000 L’eau")["count"], 9);
}
