//! Each reader, on what its format really holds.

use crate::samples::{COMPRESSORS, documents, in_every_format, wrap};
use crate::support::{Sandbox, assert_mentions};

#[test]
fn every_format_gives_the_same_bytes_in_every_context() {
    // Large enough that each file is cut into several chunks.
    let (sandbox, formats) = (Sandbox::new(), in_every_format(&documents(1100)));
    formats.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
    for context in ["paragraph", "sentence", "document", "block:7"] {
        let expected = sandbox.built(&format!("lines --context {context} --threads 1 --no-counts"));
        for (name, _) in formats
            .iter()
            .filter(|(name, _)| context != "document" || !["wrapped", "gutenberg"].contains(name))
        {
            assert!(
                sandbox.built(&format!("{name} --context {context} --threads 3 --no-counts"))
                    == expected,
                "{name} by {context}"
            );
        }
    }
    let units = |context| {
        sandbox.json(&format!("build lines -o m --force --context {context}"))["paragraphs"].take()
    };
    assert_eq!(["document", "paragraph", "sentence"].map(units), [1100, 3300, 9900]);
}

#[test]
fn every_compression_gives_the_same_bytes_from_files_and_pipes() {
    let (sandbox, formats) = (Sandbox::new(), in_every_format(&documents(30)));
    sandbox.write("lines", &formats[0].1);
    let expected = sandbox.built("lines");
    for ((name, bytes), (compression, compress)) in
        formats.iter().filter(|f| f.0 != "parquet").zip(COMPRESSORS.iter().cycle())
    {
        let (first, second) = bytes.split_at(bytes.len() / 2);
        sandbox.write("members", [compress(first), compress(second)].concat());
        assert!(sandbox.built("members") == expected, "{name} in {compression}");
        sandbox
            .shell("cat members | \"$0\" build - -o built --force --min-count 1 --min-pair-count 1")
            .succeeded();
        assert!(sandbox.files("built") == expected, "{name} in {compression}, piped");
    }
}

#[test]
fn gigaword_as_the_ldc_ships_it() {
    let sandbox = Sandbox::new();
    let month = "<DOC id=\"AAA_ENG_19990101.0001\" type=\"story\" >\n<HEADLINE>\nProfits Up\n</HEADLINE>\n<DATELINE>\nRIVERTON\n</DATELINE>\n<TEXT>\n\
        <P>\nB&AMP;Q and R&D staff &MD; all 3 < 5 of\nthem &amp;amp; more &LT;here&GT;.\n</P>\n<P>\nSecond.\n</P>\n</TEXT>\n</DOC>\n\
        <DOC id=\"AAA_ENG_19990101.0002\" type=\"multi\" >\n<TEXT>\nFirst brief,\nwrapped.\n\nNext brief.\n</TEXT>\n</DOC>\n\
        <DOC id=\"AAA_ENG_19990101.0003\" type=\"other\" >\n<TEXT>\nScores 1 0\n</TEXT>\n</DOC>\n";
    let file = "ldc/data/aaa_eng/aaa_eng_199901.gz";
    sandbox.write(file, COMPRESSORS[0].1(month.as_bytes()));
    for companion in [
        "docs/file.tbl",
        "docs/stats/notes.txt",
        "dtd/gigaword.dtd",
        "index.html",
        "README.txt",
        ".hidden",
        "data/a.md5",
    ] {
        sandbox.write(&format!("ldc/{companion}"), "companion words here\n");
    }
    let story = ["b q and r d staff all 3 5 of them more here", "second"];
    assert_eq!(sandbox.paragraphs(file), story);
    assert_eq!(
        sandbox.paragraphs(&format!("{file} --doc-types multi,other")),
        ["first brief wrapped", "next brief", "scores 1 0"]
    );
    let summary = sandbox.ok("build ldc -o model --min-count 1").err;
    assert_mentions(
        &summary,
        &[
            "1 file: Gigaword SGML, gzip",
            "1 multi, 1 other",
            "Skipped ldc/docs",
            "index.html: HTML",
            "2 paragraphs",
        ],
    );
    assert_eq!(sandbox.json("build ldc -o notes --min-count 1 --include notes.*")["tokens"], 3);
}

#[test]
fn wiki_markup_never_becomes_words() {
    let sandbox = Sandbox::new();
    let source = "{{Short|a={{b|c}}\n|d=e}}\n'''Otter'''s are [[mammal]]s of [[Fresh water|rivers]]<ref name=x>{{cite|y}}</ref><ref name=\"x\" />\n\
        and&nbsp;coasts<!-- note -->.[[Datei:O.jpg|thumb|An [[otter]] photo]] See [https://example.org/a the site] http://example.org/b __TOC__\n\n\
        == Diet ==\n{| class=\"t\"\n|-\n| cell || {{x|}}\n|}\n* [[Fish]], <math>x^2</math><span style=\"c\">raw</span>\n# Crabs\n[[Kategorie:Tier]][[fr:Loutre]]";
    let escaped = source.replace('&', "&amp;").replace('<', "&lt;");
    let page = |extra: &str, text: &str| {
        format!("<page><ns>0</ns>{extra}<revision><text>{text}</text></revision></page>")
    };
    let names = "<namespace key=\"6\" case=\"x\">Datei</namespace><namespace key=\"14\" case=\"x\">Kategorie</namespace>";
    let pages = [
        page("<redirect title=\"O\" />", "#WEITERLEITUNG [[O]]"),
        page("<revision><text>old</text></revision>", &escaped),
    ]
    .concat();
    sandbox.write(
        "dump",
        format!(
            "<?xml version=\"1.0\"?>\n<mediawiki><siteinfo>{names}</siteinfo>{pages}</mediawiki>"
        ),
    );
    assert_eq!(
        sandbox.paragraphs("dump"),
        ["otters are mammals of rivers and coasts see the site", "fish raw", "crabs"]
    );

    sandbox.write(
        "wikitext",
        " = T = \n \n A well @-@ known <unk> cost 1 @,@ 000 , and Ann 's didn 't . \n",
    );
    assert_eq!(sandbox.paragraphs("wikitext"), ["a well known cost 1 000 and ann didn't"]);
}

#[test]
fn token_formats_use_their_own_tokens_and_columns() {
    let sandbox = Sandbox::new();
    let row = |(id, form, lemma): (&str, &str, &str)| {
        format!("{id}\t{form}\t{lemma}\t_\t_\t_\t_\t_\t_\t_\n")
    };
    let rows = [
        ("1", "Ann", "Ann"),
        ("2", "'s", "'s"),
        ("3", "e-mails", "e-mail"),
        ("4-5", "don't", "_"),
        ("4", "do", "do"),
        ("5", "n't", "not"),
        ("5.1", "go", "go"),
    ];
    sandbox.write(
        "ud",
        format!("# sent_id = 1\n{}\n{}\n", rows.map(row).concat(), row(("1", "Next", "_"))),
    );
    assert_eq!(sandbox.paragraphs("ud"), ["ann e mails do n't", "next"]);
    assert_eq!(
        sandbox.paragraphs("ud --column lemma --split-whitespace --keep-case"),
        ["Ann 's e-mail do not", "Next"]
    );
    sandbox.write("vert", "<doc id=\"1\">\n<p>\n<s>\nMice\tmouse\tNNS\nplayed\tplay\tVBD\n<g/>\n&amp;\t&amp;\tCC\n</s>\n</p>\n</doc>\n");
    assert_eq!(sandbox.paragraphs("vert --column lemma"), ["mouse play"]);
    sandbox.write("tagger.vrt", "Cats\tNNS\nsat\tVBD\n.\tSENT\n".repeat(2));
    assert_eq!(sandbox.paragraphs("tagger.vrt"), ["cats sat"; 2]);
    sandbox.fails("preview vert --column 9", &["line 4", "--column"]);
}

#[test]
fn plain_text_layouts_are_told_apart_or_refused() {
    let sandbox = Sandbox::new();
    let prose: Vec<_> = documents(10).concat();
    let count = |text: String, flags: &str| {
        sandbox.write("text", text);
        sandbox.paragraphs(&format!("text {flags}")).len()
    };
    let bare: Vec<_> = prose.iter().map(|p| p.replace('.', "").to_lowercase()).collect();
    let wrapped = |paragraphs: &[String], between| {
        paragraphs.iter().map(|p| wrap(p, 60)).collect::<Vec<_>>().join(between)
    };
    assert_eq!(count(wrapped(&bare, "\n\n"), ""), 30);
    assert_eq!(count(prose.join("\n\n"), ""), 30);
    assert_eq!(count(wrapped(&prose, "\n\n") + "\n\nWe write <unk> for it.", ""), 31);
    assert_eq!(count("cat dog\ncat milk\n\n".repeat(20), ""), 40);
    assert_eq!(count("The ferry left the harbour at dawn today.\nIt reached the island just before noon.\n\n".repeat(20), ""), 40);
    assert_eq!(
        count("w100 w200 w300 w400 w500 w600 w700 w800\n".repeat(4).as_str().to_owned() + "\n", ""),
        4
    );

    let headed =
        |p: &String| format!("Alice falls down the rabbit hole\n{p} {p}.\n\n").to_lowercase();
    assert_eq!(count(prose.iter().map(headed).collect(), ""), 60);
    sandbox.write(
        "mixed",
        (wrapped(&prose, "\n\n") + "\n\n").repeat(60)
            + &format!("{}\n", prose[..3].join(" ")).repeat(9),
    );
    sandbox.fails("build mixed -o model", &["mixed, line", "--paragraphs"]);
    sandbox.write(
        "mixed",
        format!("{}\n", prose[..3].join(" ")).repeat(1000)
            + &(wrapped(&prose, "\n\n") + "\n\n").repeat(120),
    );
    sandbox.fails("build mixed -o model", &["mixed, line", "seems to be wrapped"]);
    for between in ["\n", "\n\n"] {
        sandbox.write("spaced", wrapped(&prose, between).replace('\n', "\r\n\r\n"));
        sandbox.fails("build spaced -o model", &["a blank line after every line"]);
    }
    sandbox.write("indented", (wrapped(&prose, "\n    ") + "\n\n").repeat(2));
    sandbox.fails("build indented -o model", &["marked by an indent"]);
    assert_eq!(count(wrapped(&prose, "\n\n    "), ""), 30);
    sandbox.write("reviews", r#"{"text": "Good film.<br /><br />Too long."}"#);
    assert_eq!(sandbox.paragraphs("reviews"), ["good film", "too long"]);

    let lines = wrapped(&prose, "\n");
    assert_eq!(count(lines.clone(), "--paragraphs line"), lines.lines().count());
    sandbox.fails("preview text", &["text: ", "--paragraphs"]);
    let verse = "The ferry left the harbour at the break of\nDay and night the water rolled below us.\nWe sang.\n\n";
    assert_eq!(count(verse.repeat(9), "--paragraphs blank-line"), 9);
    sandbox.fails("build text -o model", &["--paragraphs"]);
}
