//! The paragraphs of text that does not mark them.

use proptest::prelude::*;
use serde_json::json;

use crate::samples::{documents, wrap};
use crate::support::{ALL, Sandbox, assert_mentions, seeded};

fn wrapped(paragraphs: &[String], between: &str) -> String {
    paragraphs.iter().map(|paragraph| wrap(paragraph, 60)).collect::<Vec<_>>().join(between)
}

/// The paragraphs of a text, which are the same in a file, with other line ends, and in a record.
#[track_caller]
fn paragraphs(text: &str, flags: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    let [file, others @ ..] =
        [text.into(), text.replace('\n', "\r\n"), json!({"text": text}).to_string()].map(|form| {
            sandbox.write("text", form);
            sandbox.paragraphs(&format!("text {flags}"))
        });
    assert!(others.iter().all(|other| *other == file));
    file
}

#[test]
fn a_line_is_a_paragraph_unless_the_text_is_plainly_wrapped() {
    let prose = documents(10).concat();
    let headed = |text: &String| format!("alice falls down the rabbit hole\n{text} {text}\n\n");
    for (text, expected) in [
        (prose.join("\n\n"), 30),
        (prose.iter().map(headed).collect(), 60),
        ("cat dog\ncat milk\n\n".repeat(20), 40),
        ("The ferry left the harbour at dawn today.\nIt reached the island just before noon.\n\n".repeat(20), 40),
        ("w100 w200 w300 w400 w500 w600 w700 w800\n".repeat(9), 9),
        ("The ferry left the harbour at the break of\nDay and night the water rolled below us.\nWe sang.\n\n".repeat(9), 27),
    ] {
        assert_eq!(paragraphs(&text, "").len(), expected, "{text}");
    }
}

#[test]
fn wrapped_paragraphs_end_at_blank_lines_indents_or_short_sentences() {
    let prose = documents(10).concat();
    let expected = paragraphs(&prose.join("\n"), "");
    let bare: Vec<_> = prose.iter().map(|text| text.replace('.', "").to_lowercase()).collect();
    for text in [
        wrapped(&prose, "\n\n"),
        wrapped(&bare, "\n\n"),
        wrapped(&prose, "\n    "),
        wrapped(&prose, "\n\n\t"),
        wrapped(&prose, "\n\n").replace('\n', "\n\n"),
    ] {
        assert_eq!(paragraphs(&text, ""), expected, "{text}");
    }
    let passage = "The ferry left the harbour before the sun was up, and the people\n\
                   stood along the rail. They watched the town grow small and dark.\n\
                   Nobody on board had a word to say until the island came into\nsight at last.\n";
    assert_eq!(paragraphs(&passage.repeat(8), "").len(), 8);
    assert_eq!(paragraphs(&passage.repeat(8), "--paragraphs line").len(), 32);
    assert_eq!(paragraphs(&passage.repeat(8), "--paragraphs blank-line").len(), 1);
    let contents: String =
        (0..100).map(|n| format!("Chapter {n}. How the ferry came to the island.\n")).collect();
    assert_eq!(
        paragraphs(&format!("CONTENTS\n\n{contents}\n{}", format!("{passage}\n").repeat(100)), "")
            .len(),
        102
    );
}

#[test]
fn a_wrapped_document_among_others_in_one_file_is_judged_alone() {
    let prose = documents(10).concat();
    let text = format!(
        "{}\n\n{}\n\n{}",
        prose[..20].join("\n"),
        wrap(&prose[20], 60),
        prose[21..].join("\n")
    );
    assert_eq!(paragraphs(&text, ""), paragraphs(&prose.join("\n"), ""));
}

#[test]
fn words_hyphenated_at_a_wrap_are_joined() {
    for hyphen in ["-", "\u{AD}"] {
        let text = format!(
            "The council discussed the plans for public trans{hyphen}\nport, and agreed that the state and the Anglo-\nFrench company should pay.\n"
        );
        assert_mentions(
            &paragraphs(&text, "").join(" / "),
            &["public transport and", "anglo french"],
        );
    }
}

#[test]
fn a_long_file_is_cut_between_paragraphs_and_the_summary_counts_each_way() {
    let (sandbox, prose) = (Sandbox::new(), documents(5000).concat());
    sandbox.write("lines", prose.join("\n"));
    sandbox.write("wrapped", wrapped(&prose, "\n    "));
    assert!(sandbox.built("wrapped --no-counts") == sandbox.built("lines --no-counts"));
    sandbox.write("texts/a", wrapped(&prose[..9], "\n\n"));
    sandbox.write("texts/b", prose[..9].join("\n"));
    assert_mentions(
        &sandbox.ok("build texts wrapped -o m").err,
        &["a line: 1; as wrapped text: 2"],
    );
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn no_order_of_files_or_records_changes_a_byte(seed: u64) {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(seed));
        let mut texts: Vec<_> = documents(700).iter().map(|paragraphs| match random.u8(..5) {
            0 => wrapped(paragraphs, "\n\n"),
            1 => wrapped(paragraphs, "\n"),
            2 => wrapped(&paragraphs[..1], ""),
            3 => format!(" = Title = \n{} @-@ x <unk> ", paragraphs[0]),
            _ => paragraphs.join("\n"),
        }).collect();
        let [first, second] = [0, 1].map(|round| {
            texts.sort_by_key(|text| text.contains("\n\n"));
            if round > 0 { random.shuffle(&mut texts) }
            for (part, texts) in texts.chunks(random.usize(50..700)).enumerate() {
                sandbox.write(&format!("{round}/{part}.jsonl"), texts.iter().map(|text| format!("{}\n", json!({"text": text}))).collect::<String>());
            }
            sandbox.ok(&format!("build {round} -o m{round} {ALL}"));
            sandbox.files(&format!("m{round}"))
        });
        prop_assert!(first == second);
        texts.iter().enumerate().for_each(|(n, text)| sandbox.write(&format!("files/{n}.txt"), text));
        prop_assert!(sandbox.built("files") == first);
    }
}
