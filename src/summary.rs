//! What a user is told of a build.

use std::path::Path;
use std::time::Duration;

use lexassoc_build::Built;
use lexassoc_corpus::Findings;
use lexassoc_model::text::MAX_TOKEN_BYTES;

use crate::Info;

pub(crate) fn count(count: impl Into<u64>) -> String {
    indicatif::HumanCount(count.into()).to_string()
}

/// What a user is told at the end of a build.
pub fn summary(built: &Built, output: &Path, elapsed: Duration) -> String {
    let info = Info::of(&built.manifest);
    let mut lines = findings(&built.report);
    lines.push(format!(
        "Built {} in {:.1} s: {} {}s, {} tokens, {} words, {} positive pairs, {}",
        output.display(),
        elapsed.as_secs_f64(),
        count(info.totals.paragraphs),
        info.context.to_string().split(':').next().unwrap_or_default(),
        count(info.totals.tokens),
        count(info.totals.words),
        count(info.totals.positive_pairs),
        bytesize::ByteSize(info.bytes),
    ));
    /// More than the bytes of text that a token takes, with its space.
    const TOKEN_BYTES: u64 = 10;
    let beside = built.report.skipped.iter().filter(|file| file.is_beside_texts());
    if beside.map(|file| file.bytes).sum::<u64>() / TOKEN_BYTES > info.totals.tokens {
        lines.push("The files skipped beside the texts are larger than the texts. If they are the corpus, pick them with `include`".into());
    }
    if info.index {
        lines.push(
            "Its index holds the corpus's text. For a copy without that, use `lexassoc strip`"
                .into(),
        );
    }
    if info.totals.positive_pairs == 0 {
        lines.push(
            "No pair is positive. Add text, or lower `min_count` and `min_pair_count`".into(),
        );
    }
    lines.join("\n")
}

/// What reading a corpus found, a line each.
pub(crate) fn findings(report: &Findings) -> Vec<String> {
    const LISTED: usize = 50;
    let files = |n: u64| format!("{} file{}", count(n), if n == 1 { "" } else { "s" });
    let mut lines: Vec<_> =
        report.formats.iter().map(|(format, &n)| format!("Read {}: {format}", files(n))).collect();
    if report.plain_documents > 0 {
        let [by_line, wrapped] =
            [report.plain_documents - report.wrapped_documents, report.wrapped_documents]
                .map(count);
        lines.push(format!(
            "Documents read a paragraph a line: {by_line}; as wrapped text: {wrapped}"
        ));
    }
    lines.extend(report.skipped.iter().take(LISTED).map(|s| {
        format!("Skipped {} ({}): {}", s.path.display(), bytesize::ByteSize(s.bytes), s.reason)
    }));
    let others = report.other_documents.iter().map(|(kind, &n)| format!("{} {kind}", count(n)));
    let others = format!(
        "Gigaword documents left out: {} (see `doc_types`)",
        others.collect::<Vec<_>>().join(", ")
    );
    lines.extend((!report.other_documents.is_empty()).then_some(others));
    for (n, what) in [
        (
            report.skipped.len().saturating_sub(LISTED) as u64 + report.unlisted_skipped,
            "More files skipped, which `lexassoc preview` lists",
        ),
        (report.long_paragraphs, "Long paragraphs split or skipped"),
        (report.overlong_tokens, &format!("Tokens of over {MAX_TOKEN_BYTES} bytes dropped")),
        (report.replaced_sequences, "Invalid byte sequences read as spaces"),
        (report.bad_records, "Bad records skipped"),
    ] {
        lines.extend((n > 0).then(|| format!("{what}: {}", count(n))));
    }
    lines.extend(report.first_bad_records.iter().map(|bad| format!("  {bad}")));
    lines
}
