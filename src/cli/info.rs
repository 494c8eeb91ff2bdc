use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use lexassoc_model::Model;
use lexassoc_model::text::Split;

use super::print::{self, OutputFlags, count};
use crate::Info;

/// Show a model's figures and settings
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc info model --top 20")]
pub(super) struct InfoCommand {
    /// The model's folder
    model: PathBuf,
    /// Also list the N most frequent words
    #[arg(long, value_name = "N")]
    top: Option<u32>,
    #[command(flatten)]
    output: OutputFlags,
}

impl InfoCommand {
    pub fn answer(&self, model: &Model) -> Result<Info> {
        let entry = |id| anyhow::Ok((model.word(id)?.to_owned(), model.word_count(id)?));
        let top =
            self.top.map(|n| model.ids().take(n as usize).map(entry).collect()).transpose()?;
        Ok(Info { top, ..Info::of_model(model) })
    }

    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let info = self.answer(&model)?;
        if self.output.is_for_programs() {
            return self.output.records([info]);
        }
        let Info { totals, thresholds, tokeniser, .. } = &info;
        // They are found by counts of tokens, which format version 1 lacks.
        let subjects = model
            .manifest()
            .has_token_counts()
            .then(|| crate::telling_words(&model))
            .transpose()?;
        let split = if tokeniser.split == Split::Words { "words" } else { "split on white space" };
        let case = if tokeniser.keep_case { "case kept" } else { "lower case" };
        let cap = thresholds.max_words.map(|n| format!(", --max-words {n}")).unwrap_or_default();
        let counted =
            |pairs| format!("{} pairs of {} words", count(pairs), count(totals.vocabulary));
        print::facts(
            [
                ("paragraphs", count(totals.paragraphs)),
                ("tokens", count(totals.tokens)),
                ("words", count(totals.words)),
                ("positive pairs", count(totals.positive_pairs)),
                ("counts", totals.counted_pairs.map_or("not stored".into(), counted)),
                ("context", info.context.to_string()),
                (
                    "thresholds",
                    format!(
                        "--min-count {}, --min-pair-count {}{cap}",
                        thresholds.min_count, thresholds.min_pair_count
                    ),
                ),
                (
                    "tokeniser",
                    format!("{split}, {case}, {} stop words dropped", tokeniser.stop_words.len()),
                ),
                ("size", ByteSize(info.bytes).to_string()),
                ("format version", info.format_version.to_string()),
            ]
            .into_iter()
            .chain(word_facts(&info))
            .chain(subjects.map(|words| ("subjects", words.join(", ")))),
        )?;
        let Some(top) = info.top else { return Ok(()) };
        print::line("")?;
        print::table(&["word", "paragraphs"], top.into_iter().map(|(word, n)| [word, count(n)]))
    }
}

/// The settings that not every model has.
fn word_facts(
    Info { tokeniser, column, stop_list, fields, dimensions, .. }: &Info,
) -> impl Iterator<Item = (&'static str, String)> {
    let stop_list = || stop_list.map_or("none".into(), String::from);
    let facts = [
        (
            "index",
            fields.as_ref().map(|fields| {
                format!("holds the corpus's text, with the fields {}", fields.join(", "))
            }),
        ),
        ("vectors", dimensions.map(|dimensions| format!("{dimensions} dimensions"))),
        ("column", column.clone()),
        ("language", tokeniser.language.map(String::from)),
        ("stop list", (!tokeniser.has_first_rules()).then(stop_list)),
        (
            "lemmas",
            tokeniser.lemmas.as_ref().map(|lemmas| format!("of {} forms", count(lemmas.forms()))),
        ),
        ("stems", tokeniser.stem.then(|| "Snowball".into())),
        ("also tokens", tokeniser.social.then(|| "hashtags, mentions and emoji".into())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

/// Check every byte of a model against its checksums
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  lexassoc verify model")]
pub(super) struct VerifyCommand {
    /// The model's folder
    model: PathBuf,
    /// Print the model's figures as JSON
    #[arg(long)]
    json: bool,
}

impl VerifyCommand {
    pub fn run(self) -> Result<()> {
        let info = Info::of(&Model::verify(&self.model)?);
        if self.json {
            return print::json([info]);
        }
        print::line(format_args!(
            "{} is whole: {} checked",
            self.model.display(),
            ByteSize(info.bytes)
        ))
    }
}
