use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use lexassoc_build::Options;
use lexassoc_corpus::{Content, Findings, Reading, discover, for_each_file};
use lexassoc_model::text::Tokeniser;
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{ReadFlags, TokenFlags};
use super::messages::{as_flags, notes, tell};
use super::print;

/// Show each file's format, and its first paragraphs as a build will see them
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc preview corpus/ -n 5")]
pub(super) struct PreviewCommand {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// How many paragraphs of each file to show
    #[arg(short = 'n', long, value_name = "N", default_value_t = 3)]
    count: usize,
    /// Print JSON, a file a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tokens: TokenFlags,
    #[command(flatten)]
    read: ReadFlags,
}

/// One file of a preview.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(super) struct Previewed {
    file: String,
    /// Null if the file is skipped.
    format: Option<String>,
    /// Why the file is skipped, or why it gives no words.
    skipped: Option<String>,
    /// Its size, if it is skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
    /// What would stop a build.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// The first context units, each as its tokens with spaces between.
    paragraphs: Vec<String>,
}

impl PreviewCommand {
    pub fn run(self) -> Result<()> {
        let Options { read: options, tokeniser, context, .. } = self.tokens.options(&self.read)?;
        let tokeniser = Tokeniser::new(tokeniser);
        let reading = Reading { options: &options, tokeniser: &tokeniser, context };
        let mut seen = Seen::default();
        let mut visit =
            |file, content: Content| self.show(self.preview(file, content, reading, &mut seen));
        for path in self.inputs.chunks(1) {
            let (files, listed) = match discover(path, &options) {
                Ok(found) => found,
                Err(error) => {
                    visit(path[0].display().to_string(), Content::Unreadable(error))?;
                    continue;
                }
            };
            for skipped in listed.skipped {
                visit(skipped.path.display().to_string(), Content::Skipped(skipped))?;
            }
            files
                .into_iter()
                .try_for_each(|file| for_each_file(file, &options, None, &notes(), &mut visit))?;
        }
        match seen {
            Seen { errors: 1.., .. } => bail!("files that would stop a build: {}", seen.errors),
            Seen { has_words: false, .. } => {
                bail!("the input has no words: {}", seen.empty.why_empty())
            }
            _ => Ok(()),
        }
    }

    fn preview(
        &self,
        file: String,
        content: Content,
        reading: Reading,
        seen: &mut Seen,
    ) -> Previewed {
        let mut shown = Previewed { file, ..Previewed::default() };
        let read = match content {
            Content::Text(text) => {
                shown.format = Some(text.format());
                text.preview(reading, self.count.max(1))
            }
            Content::Skipped(skipped) => {
                (shown.skipped, shown.bytes) =
                    (Some(as_flags(&skipped.reason)), Some(skipped.bytes));
                seen.empty.skip(skipped);
                return shown;
            }
            Content::Unreadable(error) => Err(error),
            Content::Table(_) => unreachable!("no rows were asked for"),
        };
        match read {
            Ok(preview) if preview.units.is_empty() => {
                shown.skipped = Some(as_flags(&preview.report.why_empty()));
                seen.empty.absorb(preview.report);
            }
            Ok(preview) => {
                seen.has_words = true;
                preview
                    .report
                    .first_bad_records
                    .iter()
                    .for_each(|bad| tell(format_args!("Skipped {bad}")));
                let layout = if preview.report.wrapped_documents == preview.report.plain_documents {
                    ", wrapped"
                } else {
                    ", a paragraph a line"
                };
                shown
                    .format
                    .iter_mut()
                    .filter(|_| preview.report.plain_documents > 0)
                    .for_each(|format| *format += layout);
                shown.paragraphs =
                    preview.units.iter().take(self.count).map(|tokens| tokens.join(" ")).collect();
            }
            Err(error) => {
                seen.errors += 1;
                shown.error = Some(as_flags(&error.to_string()));
            }
        }
        shown
    }

    fn show(&self, file: Previewed) -> Result<()> {
        file.error.iter().for_each(|error| tell(format_args!("error: {error}")));
        if self.json {
            return print::json([file]);
        }
        let format = if file.error.is_some() {
            "refused"
        } else {
            file.format.as_deref().unwrap_or("skipped")
        };
        let size =
            file.bytes.map(|bytes| format!(" ({})", bytesize::ByteSize(bytes))).unwrap_or_default();
        let reason = file.skipped.map(|reason| format!(": {reason}")).unwrap_or_default();
        print::line(format_args!("{}: {format}{size}{reason}", file.file))?;
        (1..).zip(file.paragraphs).try_for_each(|(number, paragraph)| {
            print::line(format_args!("{number:>4}  {paragraph}"))
        })
    }
}

/// What the files so far have come to.
#[derive(Default)]
struct Seen {
    has_words: bool,
    errors: u64,
    /// What was found in those without words.
    empty: Findings,
}
