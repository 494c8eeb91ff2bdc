//! From the paths that a user names to the files to read.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use lexassoc_model::format::manifest::Manifest;
use walkdir::WalkDir;

use super::Skipped;
use crate::{Error, Input, Result};

/// Lists the files in `paths` in order, and what it passed over in folders.
pub fn discover(paths: &[PathBuf], include: &[String]) -> Result<(Vec<Input>, Vec<Skipped>)> {
    let invalid = |cause| Error::Settings(format!("`include`: {cause}"));
    let globs: Vec<_> =
        include.iter().map(|glob| Glob::new(glob).map_err(invalid)).collect::<Result<_>>()?;
    let include = GlobSet::new(globs).map_err(invalid)?;
    if paths.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
        return Err(Error::Settings("standard input (-) can be named only once".into()));
    }
    let (mut inputs, mut skipped) = (Vec::new(), Vec::new());
    for path in paths {
        if path.is_dir() {
            walk(path, &include, &mut inputs, &mut skipped)?;
        } else {
            inputs.push(Input::named(path)?);
        }
    }
    Ok((inputs, skipped))
}

fn walk(
    root: &Path,
    include: &GlobSet,
    inputs: &mut Vec<Input>,
    skipped: &mut Vec<Skipped>,
) -> Result<()> {
    let unreadable = |cause: walkdir::Error| {
        let path = cause.path().unwrap_or(root).to_owned();
        Error::io("read", &path)(cause.into())
    };
    let mut entries =
        WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(unreadable)?;
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let reason = if is_folder {
            folder_reason(path, &name, include)
        } else if !entry.file_type().is_file() {
            Some("not a regular file")
        } else if include.is_empty() {
            file_reason(&name)
        } else if !include.is_match(entry.file_name()) && !include.is_match(entry.relative_path()) {
            Some("not matched by `include`")
        } else {
            // `*.txt` means no more than it does in a shell, where it leaves hidden files alone.
            name.starts_with('.').then_some("hidden")
        };
        match reason {
            // The folder that a build works in is no news to its user.
            Some(_) if name.ends_with(lexassoc_files::WORK_SUFFIX) => {}
            Some(reason) => skipped.push(Skipped { path: path.into(), reason: reason.into() }),
            None if is_folder => continue,
            None => {
                inputs.push(Input::found(path.into(), entry.metadata().map_err(unreadable)?.len()));
            }
        }
        if is_folder {
            entries.skip_current_dir();
        }
    }
    Ok(())
}

const COMPANION: &str = "a data set's companion";

fn folder_reason(path: &Path, name: &str, include: &GlobSet) -> Option<&'static str> {
    if name.starts_with('.') || name == "__macosx" {
        Some("hidden")
    } else if Manifest::read(path).is_ok() {
        Some("a lexassoc model")
    } else if include.is_empty() && (name == "dtd" || is_documentation(path, name)) {
        Some(COMPANION)
    } else {
        None
    }
}

/// People also keep their corpus in `docs`, so the name alone is not enough. The LDC's has a
/// `data` folder beside it, or a DTD in or beside it.
fn is_documentation(path: &Path, name: &str) -> bool {
    let has_dtd = |folder: &Path| {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().to_lowercase().ends_with("dtd"))
    };
    matches!(name, "docs" | "doc")
        && (path.with_file_name("data").is_dir()
            || has_dtd(path)
            || path.parent().is_some_and(has_dtd))
}

fn file_reason(name: &str) -> Option<&'static str> {
    const STEMS: &[&str] = &[
        "readme",
        "0readme",
        "00readme",
        "read_me",
        "license",
        "licence",
        "licenses",
        "copying",
        "copyright",
        "changelog",
        "citation",
        "checksum",
        "checksums",
        "md5sum",
        "md5sums",
        "sha1sums",
        "sha256sums",
        "sha512sums",
        "dataset_info",
        "dataset_infos",
        "dataset_dict",
    ];
    const NAMES: &[&str] = &[
        "state.json",
        "metadata.json",
        "manifest.json",
        "file.tbl",
        "wet.paths.gz",
        "thumbs.db",
        "desktop.ini",
        "_success",
        "_metadata",
        "_common_metadata",
        "notice",
        "authors",
        "license-mit",
        "license-apache",
    ];
    const ENDINGS: &[&str] = &[
        ".dtd",
        ".md5",
        ".sha1",
        ".sha256",
        ".sha512",
        ".sig",
        ".crc",
        "md5sums.txt",
        "sha1sums.txt",
    ];
    if name.starts_with('.') {
        return Some("hidden");
    }
    let stem = name.split('.').next().unwrap_or(name);
    let companion = STEMS.contains(&stem)
        || NAMES.contains(&name)
        || name.starts_with("readme")
        || name.contains("-multistream-index")
        || ENDINGS.iter().any(|ending| name.ends_with(ending));
    companion.then_some(COMPANION)
}
