use lexassoc_model::Neighbor;
use lexassoc_model::format::manifest::Manifest;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{Info, cohesion, preview};
use crate::PairReport;

/// The JSON Schemas in `schemas/`, by name: the manifest's, and that of each `--json` output.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    fn of<T: JsonSchema>() -> Schema {
        SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
    }
    vec![
        ("manifest", of::<Manifest>()),
        ("info", of::<Info>()),
        ("preview", of::<preview::Previewed>()),
        ("pair", of::<PairReport>()),
        ("neighbors", of::<Neighbor>()),
        ("cohesion", of::<cohesion::Scored>()),
        ("tightness", of::<super::tightness::Scored>()),
        ("topics", of::<crate::topics::TopicScore>()),
        ("evaluate", of::<crate::Evaluation>()),
        ("export", of::<crate::export::Exported>()),
        ("cloze", of::<crate::cloze::Summary>()),
        ("cloze-explain", of::<crate::cloze::Explanation>()),
        ("cloze-train", of::<crate::cloze::Training>()),
    ]
}
