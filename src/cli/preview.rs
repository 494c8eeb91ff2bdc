use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use lexassoc_corpus::{self as corpus, Findings, Reading, Skipped};
use lexassoc_model::text::Tokeniser;
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{ReadFlags, TokenFlags};
use super::messages::as_flags;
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
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Previewed {
    file: String,
    /// Null if the file is skipped.
    format: Option<String>,
    /// Why the file is skipped, or why it gives no words.
    skipped: Option<String>,
    /// The first context units, each as its tokens with spaces between.
    paragraphs: Vec<String>,
}

impl PreviewCommand {
    pub fn run(self) -> Result<()> {
        let (options, tokeniser) =
            (self.read.options(), Tokeniser::new(self.tokens.settings(&self.read.files)?));
        let (inputs, skipped) = corpus::discover(&self.inputs, &options.include)?;
        let mut all = Findings { skipped: skipped.clone(), ..Findings::default() };
        for Skipped { path, reason } in skipped {
            self.show(Previewed {
                file: path.display().to_string(),
                format: None,
                skipped: Some(reason),
                paragraphs: Vec::new(),
            })?;
        }
        let mut has_words = false;
        for input in inputs {
            let corpus::Preview { units, report } = corpus::preview(
                &input,
                Reading { options: &options, tokeniser: &tokeniser, context: self.tokens.context },
                self.count.max(1),
            )?;
            has_words |= !units.is_empty();
            let empty = units.is_empty().then(|| report.why_empty());
            self.show(Previewed {
                file: input.name(),
                format: report.formats.keys().next().cloned(),
                skipped: report.skipped.first().map(|skipped| skipped.reason.clone()).or(empty),
                paragraphs: units.iter().take(self.count).map(|tokens| tokens.join(" ")).collect(),
            })?;
            all.absorb(Findings {
                skipped: report.skipped.into_iter().take(usize::from(!has_words)).collect(),
                ..report
            });
        }
        if !has_words {
            bail!("the input has no words: {}", all.why_empty());
        }
        Ok(())
    }

    fn show(&self, mut file: Previewed) -> Result<()> {
        file.skipped = file.skipped.as_deref().map(as_flags);
        if self.json {
            return print::json([file]);
        }
        let format = file.format.as_deref().unwrap_or("skipped");
        let reason = file.skipped.map(|reason| format!(": {reason}")).unwrap_or_default();
        print::line(format_args!("{}: {format}{reason}", file.file))?;
        (1..).zip(file.paragraphs).try_for_each(|(number, paragraph)| {
            print::line(format_args!("{number:>4}  {paragraph}"))
        })
    }
}
