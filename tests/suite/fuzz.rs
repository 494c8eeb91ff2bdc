//! Mutation fuzzing of every reader. `make fuzz` runs it for far longer.

use lexassoc::cloze::{Lexicon, read_stories};
use lexassoc::corpus::{Content, Format, Input, ReadOptions, Reading, for_each_file};
use lexassoc::files::TextFile;
use lexassoc::model::text::Tokeniser;

use crate::damage::ask_everything;
use crate::samples::{documents, in_every_format};
use crate::support::{ALL, Sandbox, random_paragraphs, repository, with};

const SNIPPETS: &[&str] = &[
    "<",
    ">",
    "</",
    "&",
    "&#",
    ";",
    "{{",
    "}}",
    "[[",
    "]]",
    "{|",
    "|}",
    "[http://",
    "://",
    "<!--",
    "<ref>",
    "\"",
    "'",
    "\t",
    "\n",
    "\n\n",
    "\r",
    ",",
    "=",
    " = ",
    "__",
    "é",
    "。",
    "\u{301}",
    "\\u",
    "<P>",
    "<DOC>",
    "</DOC>",
    "<page>",
    "99999999999999999999",
    "\0",
    ":",
    "# ",
    "-\n",
    "-{",
    "}-",
    "'''",
    " --> ",
    "<g/>",
    "<lb break=\"no\"/>",
    "*END*",
    "NaN",
];

/// Calls `attempt` with mutations of the seeds. It says whether one was accepted: a fuzzer whose
/// inputs are all accepted, or all refused, is not reaching the code.
fn fuzz(
    seeds: &[Vec<u8>],
    keep_length: bool,
    mut attempt: impl FnMut(usize, &[u8], &mut fastrand::Rng) -> bool,
) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (rounds, seed) = (setting("FUZZ_ROUNDS", 1500), setting("FUZZ_SEED", 1));
    println!("FUZZ_SEED={seed}");
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(seed), 0);
    for _ in 0..rounds {
        let index = random.usize(..seeds.len());
        let mut bytes = seeds[index].clone();
        for _ in 0..1 << random.u32(..6) {
            let at = random.usize(..bytes.len());
            let end = bytes.len().min(at + random.usize(..40));
            match if keep_length { 0 } else { random.u32(..8) } {
                0 => bytes[at] = if keep_length { random.u8(..) } else { random.u8(..128) },
                1 if end < bytes.len() => drop(bytes.drain(at..end)),
                2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
                _ => drop(bytes.splice(at..at, SNIPPETS[random.usize(..SNIPPETS.len())].bytes())),
            }
        }
        accepted += u64::from(attempt(index, &bytes, &mut random));
    }
    assert!(accepted > rounds / 50 && accepted < rounds, "{accepted} of {rounds} were accepted");
}

#[test]
fn corpus_readers() {
    let (sandbox, tokeniser) = (Sandbox::new(), Tokeniser::default());
    let seeds: Vec<_> =
        in_every_format(&documents(1)).into_iter().map(|(_, bytes)| bytes).collect();
    fuzz(&seeds, false, |_, bytes, random| {
        sandbox.write("input", bytes);
        let format = random.choice(Format::ALL).copied().filter(|_| random.u32(..4) == 0);
        let options = with(ReadOptions::default(), |options| {
            (options.format, options.replace_invalid) = (format, random.u32(..4) > 0);
            options.skip_bad_records = random.bool();
        });
        let context = random
            .choice(["paragraph", "sentence", "document", "block:3"])
            .unwrap()
            .parse()
            .unwrap();
        let reading = Reading { options: &options, tokeniser: &tokeniser, context };
        let file = Input::named(&sandbox.path("input")).unwrap().into();
        let read = |_, content: Content| match content {
            Content::Text(text) => text.preview(reading, usize::MAX).map(drop),
            Content::Unreadable(error) => Err(error),
            _ => Ok(()),
        };
        for_each_file(file, &options, None, &Default::default(), read).is_ok()
    });
}

#[test]
fn other_readers() {
    let sandbox = Sandbox::new();
    let stories = std::fs::read_to_string(repository("demo/stories.csv")).unwrap();
    let seeds = [
        &stories,
        &stories.replace(',', "\t"),
        "good\t1.9\t0.9\t[1, 2]\nbad;-2,5\n",
        "word1,word2,score\ncat,dog,7\n",
        "id\ttopic\n1\ta b c\nTopic 2: d, e\n",
        r#"{"0": [["cat", 0.3], ('dog', 0.2)], "1": ["car", "road"]}"#,
        "[{\"word1\": \"cat\", \"word2\": \"dog\", \"score\": 7},\n {\"word1\": \"a\", \"word2\": \"b\", \"score\": 1}]",
    ];
    fuzz(&seeds.map(|seed| seed.into()), false, |index, bytes, _| {
        sandbox.write("input", bytes);
        let file = TextFile::from(sandbox.path("input"));
        let stories = read_stories(&file).is_ok();
        let _ = lexassoc::inputs::read_stop_list(&file);
        let rated = lexassoc::read_rated_pairs(&file, &[]).is_ok();
        let topics = lexassoc::topics::read_topics(&file, None).is_ok();
        [stories, stories, Lexicon::read(&file).is_ok(), rated, topics, topics, rated][index]
    });
}

#[test]
fn model_reader() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", random_paragraphs(1, 60, 250, 150).join("\n"));
    sandbox.ok(&format!("build c.txt -o m {ALL}"));
    let (names, seeds): (Vec<_>, Vec<_>) = sandbox.files("m").into_iter().unzip();
    let words: Vec<_> = (1..250).step_by(2).map(|n| format!("w{n}")).collect();
    let text = words.join(" ");
    let baseline = ask_everything(&sandbox.path("m"), &["w1", "w9", &text]);
    fuzz(&seeds, true, |index, bytes, _| {
        let name = format!("m/{}", names[index]);
        sandbox.write(&name, bytes);
        let errors = ask_everything(&sandbox.path("m"), &["w1", "w9", &text]);
        sandbox.write(&name, &seeds[index]);
        errors == baseline
    });
}
