//! The tests that need the networks themselves. `tests/suite` runs the real binary.

mod gradients;
mod outputs;
#[path = "../../tests/suite/tiny.rs"]
mod tiny;

use crate::pretrained::Pretrained;
use crate::progress::Progress;

const QUIET: Progress = Progress { quiet: true };

/// The tiny model of a family, or else a model from the Hub.
fn model(name: &str) -> Pretrained {
    if !tiny::FAMILIES.contains(&name) {
        return Pretrained::fetch(name, QUIET).unwrap();
    }
    let temporary = tempfile::tempdir().unwrap();
    let folder =
        std::env::var_os("TINY_MODELS").map_or(temporary.path().into(), std::path::PathBuf::from);
    tiny::write(name, &folder.join(name));
    Pretrained::fetch(folder.join(name).to_str().unwrap(), QUIET).unwrap()
}

#[test]
fn schemas_are_generated_from_the_types() {
    for (name, schema) in crate::cli::schemas() {
        let path = format!("{}/../schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let is_current = std::fs::read_to_string(path).is_ok_and(|stored| stored == text);
        assert!(is_current, "{name} is out of date: run `make schemas`");
    }
}
