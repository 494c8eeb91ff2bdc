//! Which of the names in a folder or an archive are read.

use std::path::Path;

use globset::{Glob, GlobSet};
use lexassoc_files::{Error, Result};
use lexassoc_model::Manifest;

const HIDDEN: &str = "hidden";
const COMPANION: &str = "a data set's companion, which `include` can pick";

/// Says why a file or folder is passed over.
#[derive(Debug, Clone)]
pub(crate) struct Filter {
    include: GlobSet,
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Filter {
    pub fn new(include: &[String]) -> Result<Self> {
        let invalid = |cause| Error::Settings(format!("`include`: {cause}"));
        let globs: Vec<_> =
            include.iter().map(|glob| Glob::new(glob).map_err(invalid)).collect::<Result<_>>()?;
        Ok(Self { include: GlobSet::new(globs).map_err(invalid)? })
    }

    /// Whether the user has said which files to read.
    pub fn picks(&self) -> bool {
        !self.include.is_empty()
    }

    /// For a file at this path within its folder.
    pub fn file(&self, relative: &Path) -> Option<&'static str> {
        let name = lower_name(relative);
        let is_picked = || {
            self.include.is_match(relative)
                || relative.file_name().is_some_and(|name| self.include.is_match(name))
        };
        if name.starts_with('.') {
            // `*.txt` means no more than it does in a shell, where it leaves hidden files alone.
            Some(HIDDEN)
        } else if self.picks() {
            (!is_picked()).then_some("not matched by `include`")
        } else {
            is_companion(&name).then_some(COMPANION)
        }
    }

    /// For a folder on disk.
    pub fn folder(&self, path: &Path) -> Option<&'static str> {
        let name = lower_name(path);
        // A Hugging Face cache has its files under their own names in `snapshots`.
        let is_cache =
            matches!(&*name, "blobs" | "refs") && path.with_file_name("snapshots").is_dir();
        match self.folder_name(&name) {
            None if is_cache => Some("a cache's own files"),
            None if is_saved_with_page(path) => Some("a saved page's scripts and styles"),
            None if Manifest::read(path).is_ok() => Some("a lexassoc model"),
            None if !self.picks() && is_documentation(path, &name) => Some(COMPANION),
            reason => reason,
        }
    }

    fn folder_name(&self, name: &str) -> Option<&'static str> {
        let is_hidden = name.starts_with('.') || name == "__macosx";
        is_hidden.then_some(HIDDEN).or((name == "dtd" && !self.picks()).then_some(COMPANION))
    }

    /// For a file in an archive, whose folders are known only by their names.
    pub fn member(&self, path: &Path) -> Option<&'static str> {
        let mut folders = path.ancestors().skip(1);
        folders.find_map(|folder| self.folder_name(&lower_name(folder))).or_else(|| self.file(path))
    }
}

/// Browsers save `a.html` beside a folder `a_files`.
fn is_saved_with_page(folder: &Path) -> bool {
    let page = folder.to_str().and_then(|path| path.strip_suffix("_files"));
    page.is_some_and(|page| {
        ["html", "htm"].iter().any(|end| Path::new(&format!("{page}.{end}")).is_file())
    })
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

fn is_companion(name: &str) -> bool {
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
        "mimetype",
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
    let stem = name.split('.').next().unwrap_or(name);
    STEMS.contains(&stem)
        || NAMES.contains(&name)
        || name.starts_with("readme")
        || name.contains("-multistream-index")
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}
