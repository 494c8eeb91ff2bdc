//! Each reader, on what its format really holds.

use crate::samples::{COMPRESSORS, documents, in_every_format};
use crate::support::{Sandbox, assert_mentions};

#[test]
fn every_format_gives_the_same_bytes_in_every_context() {
    // Large enough that each file is cut into several chunks.
    let (sandbox, formats) = (Sandbox::new(), in_every_format(&documents(1100)));
    formats.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
    for context in ["paragraph", "sentence", "document", "block:7"] {
        let expected = sandbox.built(&format!("lines --context {context} --threads 1 --no-counts"));
        for (name, _) in formats.iter().filter(|(name, _)| {
            context != "document"
                || !["wrapped", "gutenberg", "html", "notes.md", "srt", "brown"].contains(name)
        }) {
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
        formats.iter().filter(|f| f.0 != "notes.md").zip(COMPRESSORS.iter().cycle())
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
            "index.html (21 B): HTML beside texts",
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
    assert_eq!(sandbox.paragraphs("wikitext"), ["a well known cost 1,000 and ann didn't"]);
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
fn what_each_format_holds_and_leaves_out() {
    let sandbox = Sandbox::new();
    let wiki = |head: &str, page: &str| {
        format!("<mediawiki><siteinfo>{head}</siteinfo>{page}</mediawiki>")
    };
    let page = |text: &str| {
        format!("<page><title>T</title><ns>0</ns><revision><text>{text}</text></revision></page>")
    };
    let redirects =
        "<doc id=\"1\" url=\"u?curid=1\" title=\"Alias\">\nAlias\n\n</doc>\n".repeat(30);
    for (flags, text, expected) in [
        ("", "Dear Teacher,\n\nI think so. When we sleep, we learn.\n".into(), "dear teacher / i think so when we sleep we learn"),
        ("", "<b>Breaking</b> news.\nGood film.<br /><br />Too long.\n".into(), "breaking news / good film / too long"),
        ("", "id,text\n1,\"The doctor came, late.\"\n2,\"The nurse stayed.\"\n".into(), "the doctor came late / the nurse stayed"),
        ("--text-field 1", "cat dog\ttrain\t1\ncar road\ttest\t2\n".into(), "cat dog / car road"),
        ("", "{\"text\": \"The cat sleeps.\", \"score\": NaN}\n".into(), "the cat sleeps"),
        ("", "{\n \"id\": 1,\n \"text\": \"One article.\"\n}\n".into(), "one article"),
        ("", "[\"One text.\", \"Another.\"]".into(), "one text / another"),
        ("", "WEBVTT\n\nNOTE by hand\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Ann>Tea &amp; {\\an8}cake\nfor 2\n".into(), "tea cake for 2"),
        ("", "<html><head><style>p {}</style><body><div role=navigation><div>Home</div>Up</div><h1>Caf&eacute;</h1>un<i>like</i>ly<br>so<br><br>Next<footer>Legal</footer>".into(), "café / unlikely so / next"),
        ("--format markdown", "---\ntitle: T\n---\n# Tea\nA [hot](http://x.org) *drink* `x = 1`\n\n    code\n\n- one\n- two\n".into(), "tea / a hot drink / one / two"),
        ("", "<TEI><text><front><p>Title</p></front><body><lg><l>One line</l><l>and <choice><sic>teh</sic><corr>the</corr></choice> ne-<lb break=\"no\"/>\n xt</l></lg><p>Prose &amp; more</p></body></text></TEI>".into(), "one line and the next / prose more"),
        ("", "\tThe/at cat/nn did/dod n't/* go/vb ./.\n\nIt/pps ate/vbd 1/2/cd ./.\n\n\tNext/ap one/cd ./.\n".into(), "the cat didn't go it ate 1 2 / next one"),
        ("", "<FILE id=\"a\">\n<DOC id=\"a\" type=\"story\" >\n<TEXT>\n<P>\n( (S (NP (DT The) (-LRB- -LRB-) (NN cat)) (VP (VBD slept))))\n</P>\n</TEXT>\n<sentences><word>The</word></sentences>\n</DOC>\n</FILE>\n".into(), "the cat slept"),
        ("", "<DOC id=\"a\" type=\"story\" >\n<TEXT>\n   PARIS - Barnes&amp;Noble; shut on\nMonday.\n   TOKYO - Shares fell in early\ntrading.\n</TEXT>\n</DOC>\n".into(), "paris barnes noble shut on monday / tokyo shares fell in early trading"),
        ("", "Header\n\n *** START OF THE COPYRIGHTED PROJECT GUTENBERG EBOOK A ***\n\nThe cat\nslept.\n\n *** END OF THE COPYRIGHTED PROJECT GUTENBERG EBOOK A ***\nLicence\n".into(), "the cat slept"),
        ("", "Header\n*SMALL PRINT! Ver.04.29.93 FOR COPYRIGHT PROTECTED ETEXTS*END*\n\nThe cat\nslept.\n".into(), "the cat slept"),
        ("--split-whitespace", wiki("", &page("L''''Italie''' est\n\nlit l'''Iliade'' ce\n\nThe ''Titanic'''s crew")), "l'italie est / lit l'iliade ce / the titanic's crew"),
        ("", wiki("", &page("The war{{snd}}long, 1914{{ndash}}1918 -{en-gb:colour;en-us:color}-")), "the war long 1914 1918 colour"),
        ("", wiki("<namespace key=\"14\">Thể loại</namespace>", &page("[[画像:Cat.jpg|thumb|250px]] Cats [[Thể_loại:Pets]]")), "cats"),
        ("", wiki("", &(page("Old</text></revision><revision><text bytes=\"0\" /><text2>").replace("<text2></text>", "") + &page("New"))), "new"),
        ("", wiki("<namespace key=\"4\">Project</namespace>", &(page("Vote").replace("T</title><ns>0</ns>", "Project:A</title>") + &page("Cats").replace("<ns>0</ns>", ""))), "cats"),
        ("", redirects + "<doc id=\"9\" url=\"u?curid=9\" title=\"Cat\">\nCat\nThe cat sleeps.\n</doc>\n", "the cat sleeps"),
        ("", "<!-- #vrt positional-attributes: ref word lemma -->\n<text>\n1\tCats\tcat\n2\tchase\tchase\n</text>\n".into(), "cats chase"),
        ("--column lemma", "<s>\nThe\tDT\tthe-x\n(\t-LRB-\t-LRB--x\nmice\tNNS\tmouse-n\nlay\tVVD\tlie|lay-v\n</s>\n".into(), "the mouse lie"),
        ("", "A:\thello there\nB:\thi\nA:\tfine\n".into(), "a hello there / b hi / a fine"),
        ("", "<title>Dogs</title>\nI like them.\nThey bark.\n".into(), "title dogs title / i like them / they bark"),
        ("", "The_AT jury_NN said_VBD ._.\n".into(), "the jury said"),
        ("", "<TEI><body><p>a word<note>n</note>next</p></body></TEI>".into(), "a word next"),
        ("--text-field essay", "id\tessay\n1\t\"doctor\nnurse\"\n2\ttea\n".into(), "doctor / nurse / tea"),
        ("", "<doc>\n<s>\nI\ndo\n<g/>\nn't\nknow\n<g/>\n.\n</s>\n</doc>\n".into(), "i don't know"),
    ] {
        sandbox.write("file", &text);
        assert_eq!(sandbox.paragraphs(&format!("file {flags}")).join(" / "), expected, "{text}");
    }
    sandbox.write("padded", [COMPRESSORS[0].1(b"The cat sleeps."), vec![0; 70]].concat());
    assert_eq!(sandbox.paragraphs("padded"), ["the cat sleeps"]);
}

#[test]
fn a_text_column_in_every_form_of_table() {
    let sandbox = Sandbox::new();
    for (name, bytes) in crate::tables::every_form(&[
        ["id", "Review"],
        ["1", "Good, \"very\".\nYes."],
        ["2", ""],
        ["3", "Bad"],
    ]) {
        sandbox.write(name, bytes);
        sandbox.fails(&format!("preview {name}"), &["id, Review", "--text-field"]);
        assert_eq!(
            sandbox.paragraphs(&format!("{name} --text-field Review")),
            ["good very", "yes", "bad"],
            "{name}"
        );
    }
}
