//! Limits, budgets and spills.

use std::process::Stdio;

use crate::support::{ALL, G, Run, Sandbox, assert_mentions, random_paragraphs};

/// Runs a command with a budget of 32M, and checks its memory all the while. That leaves out mapped
/// files, the program among them, which the system can take back at any time.
pub fn within_32m(sandbox: &Sandbox, line: &str) -> Run {
    /// The budget, and what the FST's builder and the allocator take under any budget.
    const ALLOWED_KB: f64 = (32.0 + 16.0) * 1024.0;
    let mut child = sandbox.command(&format!("{line} --memory 32M")).spawn().unwrap();
    let mut samples = Vec::new();
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let held = status.split("RssAnon:").nth(1).and_then(|rest| rest.split_whitespace().next());
        samples.extend(held.map(|kilobytes| kilobytes.parse::<f64>().unwrap()));
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let peak = samples.into_iter().reduce(f64::max).expect("/proc shows the memory");
    assert!(peak <= ALLOWED_KB, "{peak} kB");
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_huge_line_streams() {
    let sandbox = Sandbox::new();
    sandbox.write("line.txt", "a b ".repeat(25_000_000) + "a b");
    sandbox.write("next.txt", "c d");
    within_32m(&sandbox, &format!("build line.txt next.txt -o m {ALL}")).succeeded();
    let info = sandbox.json("info m");
    assert_eq!([&info["paragraphs"], &info["tokens"], &info["counted_pairs"]], [2, 50_000_004, 2]);
}

#[test]
fn two_million_words_seen_once() {
    let sandbox = Sandbox::new();
    let words: String = (0..1_000_000).map(|n| format!("x{n} y{n}\n")).collect();
    sandbox.write("c.txt", words + G);
    within_32m(&sandbox, &format!("build c.txt -o m {ALL}")).succeeded();
    assert_eq!(sandbox.json("info m")["words"], 2_000_010);
    assert_eq!(
        ["cat dog", "x777 y777", "x777 y778"]
            .map(|words| sandbox.json(&format!("pair m {words}"))["count"].take()),
        [2, 1, 0]
    );
    within_32m(&sandbox, "merge m -o merged").succeeded();
    assert_eq!(sandbox.read("merged/manifest.json"), sandbox.read("m/manifest.json"));
}

#[test]
fn a_paragraph_of_too_many_words() {
    let sandbox = Sandbox::new();
    let line = |words: usize| (0..words).map(|n| format!("w{n} ")).collect::<String>();
    sandbox.write("c.txt", format!("a b\na b\n{}\nw0 w19999 w20000\n", line(70_000)));
    sandbox.fails(
        "build c.txt -o m",
        &["c.txt, line 3", "20,000", "--context block:100", "--long-paragraphs"],
    );
    for (how, paragraphs, tokens) in [("skip", 3, 7), ("split", 7, 70_007)] {
        let run = sandbox
            .ok(&format!("build c.txt -o {how} --long-paragraphs {how} --min-count 2 --no-counts"));
        assert_mentions(&run.err, &["split or skipped: 1"]);
        let info = sandbox.json(&format!("info {how}"));
        assert_eq!([&info["paragraphs"], &info["tokens"]], [paragraphs, tokens]);
    }
    assert_eq!(
        ["w0 w19999", "w0 w20000"]
            .map(|words| sandbox.json(&format!("pair split {words}"))["status"].take()),
        ["associated", "not_stored"]
    );
    sandbox.write("c.txt", format!("w1\n{} w1\n", line(20_000)));
    sandbox.ok("build c.txt -o limit --min-count 2 --no-counts");
}

#[test]
fn hundreds_of_spills_with_few_files_open() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", random_paragraphs(3, 9000, 3000, 30).join("\n"));
    let expected = sandbox.built("c.txt");
    let build = |failpoints: &str| {
        sandbox.shell(&format!(
            "ulimit -n 32; FAILPOINTS='no-memory-floor=return{failpoints}' \"$0\" build - -o m --memory 2K --threads 2 --tmp tmp {ALL} < c.txt"
        ))
    };
    // It gets as far as its 200th spill.
    build(";spill=199*off->return").failed(&["interrupted"]);
    build("").succeeded();
    assert!(sandbox.files("m") == expected);
    assert_eq!(
        (sandbox.names("tmp").len(), sandbox.names("")),
        (0, ["built", "c.txt", "m", "tmp"].map(String::from).to_vec())
    );
}

#[test]
fn records_and_windows_past_the_budget_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.jsonl",
        format!("{{\"text\": \"a b\"}}\n{{\"text\": \"{}\"}}\n", "a b ".repeat(2_000_000)),
    );
    within_32m(&sandbox, "build c.jsonl -o m").failed(&["c.jsonl, line 2", "limit", "--memory"]);
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).unwrap();
    std::io::Write::write_all(&mut encoder, G.repeat(5000).as_bytes()).unwrap();
    sandbox.write("c.zst", encoder.finish().unwrap());
    within_32m(&sandbox, "build c.zst -o m").failed(&["c.zst", "window", "--memory"]);
    assert_eq!(sandbox.json("build c.zst -o m --memory 1G --threads 1")["paragraphs"], 40_000);
}

#[test]
fn a_build_that_plainly_cannot_fit_stops_after_reading() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", random_paragraphs(3, 2000, 3000, 30).join("\n"));
    let run = |flags: &str| -> Run {
        sandbox
            .command(&format!("build c.txt -o m {flags}"))
            .env("FAILPOINTS", "free-space=return(1000)")
            .stdin(Stdio::null())
            .output()
            .unwrap()
            .into()
    };
    run("").failed(&["Expecting to need", "free", "--no-disk-check"]);
    run("--no-disk-check").succeeded();
}

#[test]
fn the_default_budget_fits_a_limit_on_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", random_paragraphs(3, 60_000, 50_000, 80).join("\n"));
    sandbox.shell("ulimit -v 600000; \"$0\" build c.txt -o m").succeeded();
    assert_eq!(sandbox.json("info m")["paragraphs"], 60_000);
}

#[test]
fn a_record_over_the_limit_is_always_refused_for_its_size() {
    let sandbox = Sandbox::new();
    sandbox.write("c.jsonl", format!("{{\"text\": \"{}\"}}\n", "a b ".repeat(900_000)));
    (0..20).for_each(|_| {
        sandbox.fails("build c.jsonl -o m --memory 64M --threads 4", &["line 1", "limit"])
    });
}

#[test]
fn a_long_window_has_the_room_of_all_the_threads() {
    let sandbox = Sandbox::new();
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(31).unwrap();
    std::io::Write::write_all(&mut encoder, G.as_bytes()).unwrap();
    sandbox.write("c.zst", encoder.finish().unwrap());
    assert_eq!(
        sandbox.json(&format!("build c.zst c.zst c.zst -o m --memory 8G --threads 16 {ALL}"))["paragraphs"],
        24
    );
}

#[test]
fn a_parquet_page_past_the_budget_is_refused_with_the_memory_needed() {
    let (sandbox, text) = (Sandbox::new(), "a b c d\n".repeat(50_000));
    let texts: Vec<_> = (0..40).map(|n| format!("{text}n{n}")).collect();
    let rows: Vec<_> = [["text"]].into_iter().chain(texts.iter().map(|text| [&**text])).collect();
    sandbox.write("c.parquet", crate::samples::parquet_table(&rows));
    within_32m(&sandbox, "build c.parquet -o m").failed(&["Parquet page", "--memory to 4 times"]);
    assert_eq!(sandbox.json("build c.parquet -o m --memory 128M")["paragraphs"], 2_000_040);
}

#[test]
fn every_level_of_vector_instructions_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    // Over 65,535 words, most of them in one paragraph, and paragraphs of several cache lines.
    let mut paragraphs = random_paragraphs(3, 6_000, 3_000_000, 150);
    paragraphs.push("Ünïcode's 3.5 e-mail".repeat(9));
    sandbox.write("c.txt", paragraphs.join("\n"));
    let built = ["", "avx2", "none"].map(|level| {
        let build = format!("build c.txt -o m --force {ALL} --paragraphs line");
        sandbox.shell(&format!("LEXASSOC_SIMD={level} $0 {build}")).succeeded();
        sandbox.read("m/manifest.json")
    });
    assert!(sandbox.json("info m")["words"].as_u64().unwrap() > 70_000);
    assert_eq!([&built[1], &built[2]], [&built[0]; 2]);
}

#[test]
fn a_file_of_many_blocks_or_frames_reads_alike_on_any_threads() {
    use std::io::Write;
    let sandbox = Sandbox::new();
    let text = random_paragraphs(4, 120_000, 50_000, 12).join("\n").into_bytes();
    sandbox.write("c.txt", &text);
    let mut blocks = liblzma::stream::MtStreamBuilder::new();
    let blocks = blocks.preset(0).threads(2).block_size(300_000).encoder().unwrap();
    let mut xz = liblzma::write::XzEncoder::new_stream(Vec::new(), blocks);
    xz.write_all(&text[9..]).unwrap();
    let xz =
        [liblzma::encode_all(&text[..9], 0).unwrap(), vec![0; 8], xz.finish().unwrap()].concat();
    let frames = text.chunks(300_000).flat_map(|piece| zstd::encode_all(piece, -9).unwrap());
    let expected = sandbox.built("c.txt --no-counts");
    for (name, bytes) in [("c.xz", xz), ("c.zst", frames.collect())] {
        sandbox.write(name, &bytes);
        for threads in [1, 3] {
            assert!(
                sandbox.built(&format!("{name} --no-counts --memory 2G --threads {threads}"))
                    == expected,
                "{name}"
            );
        }
        sandbox.write(name, &bytes[..bytes.len() * 3 / 4]);
        sandbox.fails(&format!("build {name} -o m --memory 2G --threads 3"), &[name, "cut off"]);
    }
}

#[test]
fn a_compressed_file_with_a_damaged_start_is_not_skipped() {
    let sandbox = Sandbox::new();
    let text = random_paragraphs(4, 500, 5_000, 12).join("\n");
    for ((_, compress), ending) in
        crate::samples::COMPRESSORS.into_iter().zip(["gz", "bz2", "xz", "zst"])
    {
        let mut bytes = compress(text.as_bytes());
        bytes[1] ^= 1;
        sandbox.write(&format!("{ending}/damaged.{ending}"), bytes);
        sandbox.write(&format!("{ending}/sound.txt"), G);
        sandbox
            .fails(&format!("build {ending} -o m {ALL}"), &["damaged", "download the file again"]);
    }
}
