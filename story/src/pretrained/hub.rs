//! Downloads from the Hugging Face Hub, into the cache that its other clients share.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFClientSync, HFError};

use crate::progress::{Progress, Task};

/// The path of one file of the model `name`. A file in the cache is used without asking the Hub.
pub(super) fn download(name: &str, file: &str, progress: Progress) -> Result<PathBuf> {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if name.matches('/').count() > 1 || !name.split('/').all(is_part) {
        bail!("there is no such folder, and it is not a name like FacebookAI/roberta-base");
    }
    let client = HFClient::new()?;
    let blobs = client.cache_dir().join(format!("models--{}/blobs", name.replace('/', "--")));
    let (owner, model) = hf_hub::split_id(name);
    let repository = HFClientSync::from_inner(client)?.model(owner, model);
    let request = || repository.download_file().filename(file);
    if let Ok(cached) = request().local_files_only(true).send() {
        return Ok(cached);
    }
    let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if ["1", "true", "yes", "on"].contains(&&*offline) {
        bail!("{file} is not in the cache, and HF_HUB_OFFLINE is set. Unset it, or name a folder");
    }
    let shown = Shown(progress.task(format!("Downloading {file}"), 0));
    let fetch = |etag: String| {
        // The client leaves what it had received under this name, and never resumes from it.
        let received = blobs.join(format!("{etag}.incomplete"));
        let is_ours = is_part(&etag) && !received.exists();
        request().progress(shown).send().inspect_err(|_| {
            if is_ours {
                let _ = std::fs::remove_file(received);
            }
        })
    };
    let about = repository.get_file_metadata().filepath(file).send();
    about.and_then(|about| fetch(about.etag)).map_err(|cause| {
        let remedy = match cause {
            HFError::AuthRequired { .. }
            | HFError::Forbidden { .. }
            | HFError::RepoNotFound { .. }
            | HFError::EntryNotFound { .. } => "Check the name; a private model needs HF_TOKEN",
            _ => "Check the connection and the disk, or name a folder that holds the model",
        };
        anyhow!("there is no such folder, and downloading {file} failed: {cause}. {remedy}")
    })
}

struct Shown(Task);

impl ProgressHandler for Shown {
    fn on_progress(&self, event: &ProgressEvent) {
        match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => {
                files.iter().for_each(|file| self.0.reach(file.bytes_completed, file.total_bytes));
            }
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            }) => self.0.reach(*bytes_completed, *total_bytes),
            _ => {}
        }
    }
}
