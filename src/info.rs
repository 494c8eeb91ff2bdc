//! A model's description, as the command line and Python give it.

use lexassoc_build::Built;
use lexassoc_corpus::{BadRecord, Skipped};
use lexassoc_model::text::{Language, TokeniserSettings};
use lexassoc_model::{Context, Manifest, Model, Thresholds, Totals};
use schemars::JsonSchema;
use serde::Serialize;

/// A model's figures and settings.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Info {
    /// Its figures.
    #[serde(flatten)]
    pub totals: Totals,
    /// Which words and pairs it scores.
    #[serde(flatten)]
    pub thresholds: Thresholds,
    /// The unit that was counted.
    pub context: Context,
    /// How text is split into words.
    pub tokeniser: TokeniserSettings,
    /// The column of annotated text that was read, unless it was the word form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The language whose stop list the scorers use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_list: Option<Language>,
    /// Whether it has an index, and so holds its corpus's text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub index: bool,
    /// The fields of the index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<String>>,
    /// The length of its word vectors, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<usize>,
    /// The size of its parts.
    pub bytes: u64,
    /// The version of its format.
    pub format_version: u32,
    /// Identifies the model. Optional parts do not change it.
    pub checksum: String,
    /// With --top, the most frequent words and their counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<Vec<(String, u64)>>,
}

impl Info {
    /// Describes an open model.
    pub fn of_model(model: &Model) -> Self {
        let stop_list = Some(model.language()).filter(|language| !language.stop_list().is_empty());
        let fields = model.index("").and_then(|index| index.fields()).ok();
        let fields = fields.map(|names| names.into_iter().map(Into::into).collect());
        let dimensions = model.vectors("").ok().map(|vectors| vectors.dimensions());
        Self { stop_list, fields, dimensions, ..Self::of(model.manifest()) }
    }

    /// The same but for the stop list, the fields and the dimensions, which are in other parts.
    pub fn of(manifest: &Manifest) -> Self {
        Self {
            totals: manifest.totals,
            thresholds: manifest.thresholds,
            context: manifest.context,
            tokeniser: manifest.tokeniser.clone(),
            column: manifest.column.clone(),
            bytes: manifest.parts.values().map(|part| part.bytes).sum(),
            format_version: manifest.format_version,
            checksum: manifest.identity().into(),
            stop_list: None,
            top: None,
            index: manifest.has_index(),
            fields: None,
            dimensions: None,
        }
    }
}

/// A new model's description, with what its build passed over.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BuildInfo {
    /// The model.
    #[serde(flatten)]
    pub model: Info,
    /// The files and folders that were not read: at most the first 10,000.
    pub skipped: Vec<Skipped>,
    /// The broken records that were passed over.
    pub bad_records: u64,
    /// The first few of them.
    pub first_bad_records: Vec<BadRecord>,
    /// The documents of plain text that were read a paragraph a line.
    pub line_documents: u64,
    /// Those that were read as wrapped text.
    pub wrapped_documents: u64,
}

impl BuildInfo {
    /// Describes a build.
    pub fn of(built: &Built) -> Self {
        let report = &built.report;
        Self {
            model: Info::of(&built.manifest),
            skipped: report.skipped.clone(),
            bad_records: report.bad_records,
            first_bad_records: report.first_bad_records.clone(),
            line_documents: report.plain_documents - report.wrapped_documents,
            wrapped_documents: report.wrapped_documents,
        }
    }
}
