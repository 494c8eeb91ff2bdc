use lexassoc_model::Manifest;
use lexassoc_model::Neighbor;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::rows::InRow;
use super::{cohesion, preview, tightness};
use crate::{BuildInfo, Frequency, Info, PairAnswer};

/// The schema of what we write for a `T`.
pub fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}

/// The JSON Schemas in `schemas/`, by name: the manifest's, and that of each `--json` output.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        ("manifest", schema::<Manifest>()),
        ("info", schema::<Info>()),
        ("build", schema::<BuildInfo>()),
        ("preview", schema::<preview::Previewed>()),
        ("pair", schema::<InRow<PairAnswer>>()),
        ("frequency", schema::<InRow<Frequency>>()),
        ("neighbors", schema::<Neighbor>()),
        ("similar", schema::<crate::Similar>()),
        ("collocates", schema::<crate::Collocate>()),
        ("concordance", schema::<crate::Line>()),
        ("compare", schema::<crate::Difference>()),
        ("trend", schema::<crate::TrendPoint>()),
        ("evaluate-norms", schema::<crate::NormsEvaluation>()),
        ("cohesion", schema::<InRow<cohesion::ScoredTexts>>()),
        ("tightness", schema::<InRow<tightness::ScoredText>>()),
        ("topics", schema::<InRow<crate::topics::TopicScore>>()),
        ("evaluate", schema::<crate::Evaluation>()),
        ("export", schema::<crate::export::Exported>()),
        ("cloze", schema::<crate::cloze::Summary>()),
        ("cloze-explain", schema::<crate::cloze::Explanation>()),
        ("cloze-train", schema::<crate::cloze::Training>()),
    ]
}
