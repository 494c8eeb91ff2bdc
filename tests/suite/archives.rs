//! Archives are read as folders, within bounds.

use crate::samples::{COMPRESSORS, tar, zip};
use crate::support::{ALL, G, Sandbox};

#[test]
fn an_archive_gives_what_its_folder_gives() {
    let sandbox = Sandbox::new();
    let files = [
        ("c/table.csv", b"text\nleft out\n".to_vec()),
        ("c/a.txt", G.repeat(9000).into()),
        ("c/b.txt.gz", COMPRESSORS[0].1(G.repeat(9000).as_bytes())),
        ("c/big.bin", vec![0; 600_000]),
        ("c/.git/config", b"hidden words".into()),
        ("c/c.jsonl", b"{\"text\": \"one more\"}".into()),
    ];
    files.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
    let expected = sandbox.built("c");
    sandbox.write("c.zip", zip(&files));
    sandbox.write("c.tar.xz", COMPRESSORS[2].1(&tar(&files)));
    sandbox
        .write("nested", zip(&[("inner.tgz", COMPRESSORS[0].1(&tar(&[("c.zip", zip(&files))])))]));
    for (name, threads) in
        ["c.zip", "c.tar.xz", "nested"].into_iter().flat_map(|name| [(name, 1), (name, 4)])
    {
        assert!(sandbox.built(&format!("{name} --threads {threads}")) == expected, "{name}");
    }
    assert_eq!(
        sandbox.json(&format!("build c.zip c.tar.xz --include *.csv -o m {ALL}"))["tokens"],
        4
    );
    assert_eq!(sandbox.json_lines("tightness m c.zip --include a.*")[0]["file"], "c.zip/c/a.txt");
}

#[test]
fn a_cut_off_or_endless_archive_is_refused() {
    let sandbox = Sandbox::new();
    let files = [("a.txt", G.repeat(99).into_bytes()), ("b.txt", G.into())];
    for bytes in [zip(&files), tar(&files)] {
        for length in [bytes.len() / 2, bytes.len().saturating_sub(1024).max(40)] {
            sandbox.write("cut", &bytes[..length]);
            sandbox.fails("build cut -o m", &["cut", "cut off"]);
        }
    }
    sandbox.write("deep", (0..4).fold(G.into(), |inner, _| zip(&[("inner", inner)])));
    sandbox.fails("build deep -o m", &["deep: ", "over 3 deep"]);
    let lines = COMPRESSORS[3].1(&[vec![b' '; 1 << 20], vec![b'\n']].concat()).repeat(100_000);
    sandbox.write("bomb", zip(&[("a.txt.zst", lines)]));
    sandbox.fails("build bomb -o m", &["bomb: ", "200 times"]);
}
