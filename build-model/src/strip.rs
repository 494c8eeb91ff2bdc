//! A copy of a model without its corpus's text.

use std::path::Path;

use lexassoc_files::{Error, disk};
use lexassoc_model::Manifest;

use crate::output::Output;
use crate::{Options, Result};

/// Copies `model` to the folder `output` without its index, so that it holds no text, file name or
/// field. With `force` that may replace a model, or the same one. Its identity stays.
pub fn strip(model: &Path, output: &Path, force: bool) -> Result<Manifest> {
    Manifest::read(model)?;
    let mut output = Output::acquire(output, &Options { force, ..Options::default() }, None)?;
    let mut manifest = Manifest::read(model)?.without_unknown_parts();
    manifest.parts.retain(|kind, _| !kind.is_of_index());
    for (&kind, part) in &manifest.parts {
        let (path, copy) = (model.join(&part.file), output.staged(kind));
        path.metadata().map_err(Error::io("read", &path))?;
        disk::copy(&path, &copy)?;
        disk::sync(&copy)?;
        if output.describe(kind)? != *part {
            let reason = "its checksum does not match".into();
            return Err(lexassoc_model::Error::Damaged { path, reason }.into());
        }
    }
    manifest.seal();
    output.publish(&manifest).map(|()| manifest)
}
