//! Writes the same documents in each corpus format.

use std::io::Write;
use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use serde_json::json;

type Compressor = fn(&[u8]) -> Vec<u8>;

pub const COMPRESSORS: [(&str, Compressor); 4] = [
    ("gzip", |bytes| {
        finish(flate2::write::GzEncoder::new(Vec::new(), Default::default()), bytes, |e| e.finish())
    }),
    ("bzip2", |bytes| {
        finish(bzip2::write::BzEncoder::new(Vec::new(), Default::default()), bytes, |e| e.finish())
    }),
    ("xz", |bytes| liblzma::encode_all(bytes, 1).unwrap()),
    ("zstd", |bytes| {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.include_checksum(true).unwrap();
        finish(encoder, bytes, |e| e.finish())
    }),
];

fn finish<W: Write>(
    mut encoder: W,
    bytes: &[u8],
    end: fn(W) -> std::io::Result<Vec<u8>>,
) -> Vec<u8> {
    encoder.write_all(bytes).unwrap();
    end(encoder).unwrap()
}

pub fn wrap(paragraph: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in paragraph.split(' ') {
        match lines.last_mut().unwrap() {
            line if line.is_empty() => *line += word,
            line if line.chars().count() + 1 + word.chars().count() <= width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}

/// Each format's name, and the documents in it. Paragraphs are sentences with `. ` between them.
pub fn in_every_format(documents: &[Vec<String>]) -> Vec<(&'static str, Vec<u8>)> {
    let each = |document: &dyn Fn(usize, String) -> String,
                paragraph: &dyn Fn(&str) -> String|
     -> String {
        documents
            .iter()
            .enumerate()
            .map(|(n, d)| document(n, d.iter().map(|p| paragraph(p)).collect()))
            .collect()
    };
    let line = |p: &str| format!("{p}\n");
    let wrapped = |p: &str| format!("{}\n\n", wrap(p, 70));
    let sentences = |p: &str,
                     sentence: &dyn Fn(String) -> String,
                     token: &dyn Fn(usize, &str) -> String|
     -> String {
        p.split(". ")
            .map(|s| {
                sentence(s.split(' ').enumerate().map(|(i, word)| token(i + 1, word)).collect())
            })
            .collect()
    };
    let conllu = |p: &str| {
        let token = |i, word: &str| format!("{i}\t{word}\tlemma\tX\t_\t_\t0\troot\t_\t_\n");
        format!("# newpar\n{}", sentences(p, &|s| format!("# text = comment\n{s}\n"), &token))
    };
    let vertical = |p: &str| {
        format!(
            "<p>\n{}</p>\n",
            sentences(p, &|s| format!("<s>\n{s}</s>\n"), &|_, word| format!("{word}\tNN\tlemma\n"))
        )
    };
    let page = |n, text| {
        format!(
            "<page><title>Talk:T</title><ns>1</ns><revision><text>chat</text></revision></page>\n<page>\n<title>T{n}</title>\n<ns>0</ns>\n\
             <revision><comment>edit</comment><text xml:space=\"preserve\">{{{{Infobox|a={{{{b}}}}}}}}\n== Heading ==\n{text}[[Category:C]]</text></revision>\n</page>\n"
        )
    };
    let wet = |_, text: String| {
        let record = |kind, body: &str| {
            format!(
                "WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Length: {}\r\n\r\n{body}\r\n\r\n",
                body.len()
            )
        };
        record("warcinfo", "operator: someone") + &record("conversion", &text)
    };
    let gigaword = |n, text| {
        format!(
            "<DOC id=\"X_{n}\" type=\"story\" >\n<HEADLINE>\nHeadline\n</HEADLINE>\n<DATELINE>\nPLACE\n</DATELINE>\n<TEXT>\n{text}</TEXT>\n</DOC>\n\
             <DOC id=\"Y_{n}\" type=\"advis\" >\n<TEXT>\nEditors: hold\n</TEXT>\n</DOC>\n"
        )
    };
    let extracted = |n, text| json!({"url": format!("https://example.org/wiki?curid={n}"), "title": "Title", "text": format!("Title\n\n{text}")});
    let texts = [
        ("lines", each(&|_, text| text + "\n", &line)),
        ("crlf", format!("\u{FEFF}{}", each(&|_, text| text + " \r\n", &|p| format!("{p}\r\n")))),
        ("cr", each(&|_, text| text + "\r", &|p| format!("{p}\r"))),
        (
            "wikitext",
            each(&|n, text| format!(" \n = Title {n} = \n \n{text}"), &|p| {
                format!(" {p} <unk> \n \n = = Part = = \n \n")
            }),
        ),
        ("gigaword", each(&gigaword, &|p| format!("<P>\n{} &AMP;\n</P>\n", wrap(p, 70)))),
        (
            "jsonl",
            each(
                &|n, text| {
                    format!("{}\n", json!({"id": n, "meta": {"text": "inner"}, "text": text}))
                },
                &line,
            ),
        ),
        ("jsonl-wrapped", each(&|_, text| format!("{}\n", json!({"text": text})), &wrapped)),
        (
            "wikiextractor",
            each(
                &|n, text| {
                    format!("<doc id=\"{n}\" url=\"u\" title=\"Title\">\nTitle\n\n{text}\n</doc>\n")
                },
                &line,
            ),
        ),
        (
            "wikiextractor-json",
            each(&|n, text| format!("{}\n", extracted(n, text)), &|p| format!("{p}&lt;br&gt;\n")),
        ),
        (
            "mediawiki",
            format!(
                "<mediawiki xml:lang=\"en\">\n{}</mediawiki>\n",
                each(&page, &|p| format!("{p}&lt;ref&gt;note&lt;/ref&gt;\n\n"))
            ),
        ),
        ("wet", each(&wet, &line)),
        ("conllu", each(&|n, text| format!("# newdoc id = {n}\n{text}"), &conllu)),
        ("vertical", each(&|n, text| format!("<text id=\"{n}\">\n{text}</text>\n"), &vertical)),
        (
            "json",
            json!(
                documents.iter().map(|paragraphs| json!({"text": paragraphs})).collect::<Vec<_>>()
            )
            .to_string(),
        ),
        (
            "jsonl-lists",
            documents
                .iter()
                .map(|paragraphs| format!("{}\n", json!({"text": paragraphs})))
                .collect(),
        ),
        ("table", format!("id,text\n{}", each(&|n, text| format!("{n},\"{text}\"\n"), &line))),
        (
            "tei",
            format!(
                "<teiCorpus>{}</teiCorpus>",
                each(
                    &|_, text| format!(
                        "<TEI><teiHeader><p>About</p></teiHeader><text><body><head>One</head>{text}</body></text></TEI>"
                    ),
                    &|p| format!("<p><hi>{}</hi><note><p>A note</p></note></p>\n", wrap(p, 70)),
                )
            ),
        ),
        // These are one document each.
        (
            "html",
            format!(
                "<!DOCTYPE html><title>T</title><nav>Home</nav>{}",
                each(&|_, text| text, &|p| format!("<p><b>{p}</b><script>a<b</script>"))
            ),
        ),
        ("notes.md", each(&|_, text| text, &|p| format!("{}\n\n```\ncode\n```\n", wrap(p, 70)))),
        (
            "srt",
            each(&|_, text| text, &|p| {
                format!("7\n00:00:01,000 --> 00:00:02,000\n<i>{}</i>\n\n", wrap(p, 40))
            }),
        ),
        (
            "brown",
            each(&|_, text| text, &|p| {
                format!("\t{}", sentences(p, &|s| s + "\n\n", &|_, word| format!("{word}/nn ")))
            }),
        ),
        ("wrapped", each(&|_, text| text, &wrapped)),
        (
            "gutenberg",
            format!(
                "Title: Book\n\n*** START OF THE PROJECT GUTENBERG EBOOK B ***\n\nProduced by Volunteers\n\n{}*** END OF THE PROJECT GUTENBERG EBOOK B ***\nLicence\n",
                each(&|_, text| text, &wrapped)
            ),
        ),
    ];
    let (first, second) = documents.split_at(documents.len() / 2);
    let by_lines = |documents: &[Vec<String>]| {
        documents.iter().flat_map(|document| (document.join("\n") + "\n\n").into_bytes()).collect()
    };
    let halves = [
        ("a/first.txt", by_lines(first)),
        ("README", b"About it".into()),
        ("second.txt", by_lines(second)),
    ];
    let utf16 = texts[1].1.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let parquet = parquet(documents.iter().map(|document| document.join("\n")).collect());
    texts
        .into_iter()
        .map(|(name, text)| (name, text.into_bytes()))
        .chain([
            ("utf-16", utf16),
            ("parquet", parquet),
            ("zip", zip(&halves)),
            ("tar", tar(&halves)),
        ])
        .collect()
}

pub fn zip(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn tar(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

/// In row groups of a hundred, each with a null.
fn parquet(texts: Vec<String>) -> Vec<u8> {
    let schema =
        parquet::schema::parser::parse_message_type("message m { OPTIONAL BINARY text (STRING); }")
            .unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Default::default()).unwrap();
    for texts in texts.chunks(100) {
        let values: Vec<_> = texts.iter().map(|text| ByteArray::from(text.as_str())).collect();
        let levels = [vec![0], vec![1; values.len()]].concat();
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, Some(&levels), None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

/// A table of strings under a header.
pub fn parquet_table<const N: usize>(rows: &[[&str; N]]) -> Vec<u8> {
    let one_page =
        WriterProperties::builder().set_dictionary_enabled(false).set_data_page_size_limit(1 << 30);
    let fields = rows[0].map(|name| format!("REQUIRED BINARY {name} (STRING);")).concat();
    let schema = parquet::schema::parser::parse_message_type(&format!("message m {{ {fields} }}"));
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema.unwrap()), one_page.build().into())
            .unwrap();
    let mut group = writer.next_row_group().unwrap();
    for index in 0..N {
        let values: Vec<_> = rows[1..].iter().map(|row| ByteArray::from(row[index])).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

/// Documents of punctuated prose with some accents, made of random words.
pub fn documents(count: usize) -> Vec<Vec<String>> {
    let sentences = crate::support::random_paragraphs(5, count * 9, 2000, 25);
    let sentences: Vec<_> =
        sentences.iter().map(|sentence| format!("Été {sentence} end")).collect();
    let paragraphs: Vec<_> =
        sentences.chunks(3).map(|sentences| sentences.join(". ") + ".").collect();
    paragraphs.chunks(3).map(<[String]>::to_vec).collect()
}
