use lexassoc_model::Neighbor;
use lexassoc_model::format::manifest::Manifest;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{Info, cohesion, preview};
use crate::PairReport;

/// The schema of what we write for a `T`.
pub fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}

/// The JSON Schemas in `schemas/`, by name: the manifest's, and that of each `--json` output.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        ("manifest", schema::<Manifest>()),
        ("info", schema::<Info>()),
        ("preview", schema::<preview::Previewed>()),
        ("pair", schema::<PairReport>()),
        ("neighbors", schema::<Neighbor>()),
        ("cohesion", schema::<cohesion::Scored>()),
        ("tightness", schema::<super::tightness::Scored>()),
        ("topics", schema::<crate::topics::TopicScore>()),
        ("evaluate", schema::<crate::Evaluation>()),
        ("export", schema::<crate::export::Exported>()),
        ("cloze", schema::<crate::cloze::Summary>()),
        ("cloze-explain", schema::<crate::cloze::Explanation>()),
        ("cloze-train", schema::<crate::cloze::Training>()),
    ]
}
