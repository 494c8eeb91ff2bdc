//! How numbers and maps go into a scorer's file.

use serde::Serialize;

/// Six significant digits keep a scorer's file short.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// Writes a hash map in the order of its keys, so that the same training gives the same file.
pub(super) fn sorted<K: Ord + Serialize, V: Serialize, S: serde::Serializer>(
    map: &hashbrown::HashMap<K, V>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    map.iter().collect::<std::collections::BTreeMap<_, _>>().serialize(serializer)
}
