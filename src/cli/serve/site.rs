//! The models that are served, and what lies at each address. No address names a file.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use axum::http::StatusCode;
use lexassoc_model::{Manifest, Model};

use super::question::Parameters;
use super::{api, views};
use crate::cli::as_flags;

/// An answer, whatever carries it.
pub(super) struct Reply {
    pub status: StatusCode,
    pub kind: &'static str,
    /// The name under which a browser is to save it.
    pub download: Option<String>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(kind: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, kind, download: None, body: body.into() }
    }

    pub fn refusal(status: StatusCode, problem: &str) -> Self {
        Self {
            status,
            ..Self::new(
                "application/json",
                serde_json::json!({ "error": problem }).to_string() + "\n",
            )
        }
    }
}

/// A model, under the name that addresses know it by.
pub(super) struct Served {
    pub name: String,
    pub model: Model,
}

pub(super) struct Site {
    pub models: Vec<Served>,
}

impl Site {
    /// A model is named after its folder. A second of one name gets its number too.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut models: Vec<Served> = Vec::new();
        for path in paths {
            let model = Model::open(path)?;
            let mut name =
                path.file_name().map_or("model".into(), |name| name.to_string_lossy().into_owned());
            while models.iter().any(|other| other.name == name) {
                name += &format!("-{}", models.len() + 1);
            }
            models.push(Served { name, model });
        }
        Ok(Self { models })
    }

    /// The same models opened anew, if one has been replaced or has gained vectors.
    pub fn renewed(&self) -> Option<Self> {
        let models = || self.models.iter().map(|served| &served.model);
        let has_changed =
            |model: &Model| Manifest::read(model.path()).is_ok_and(|now| now != *model.manifest());
        let paths = || Vec::from_iter(models().map(|model| model.path().to_owned()));
        models().any(has_changed).then(|| Self::open(&paths()).ok())?
    }

    /// The model of this name or, given none, the first.
    pub fn find(&self, name: &str) -> Result<&Served> {
        self.models.iter().find(|served| name.is_empty() || served.name == name).ok_or_else(|| {
            let names: Vec<_> = self.models.iter().map(|served| &*served.name).collect();
            anyhow!("no model is named {name:?}, only: {}", names.join(", "))
        })
    }

    /// The two sides of a comparison: by default the first two models, or the only one twice.
    pub fn sides(&self, parameters: &Parameters) -> Result<[&Served; 2]> {
        let second = match parameters.get("b") {
            "" => &self.models[1 % self.models.len()],
            name => self.find(name)?,
        };
        Ok([self.find(parameters.get("a"))?, second])
    }

    pub fn reply(&self, path: &str, parameters: &Parameters) -> Reply {
        let found = match path {
            "/style.css" => {
                let sheets =
                    [crate::report::STYLE, crate::figures::STYLE, include_str!("explorer.css")];
                Ok(Some(Reply::new("text/css; charset=utf-8", sheets.concat())))
            }
            "/explorer.js" => {
                Ok(Some(Reply::new("text/javascript; charset=utf-8", include_str!("explorer.js"))))
            }
            _ => match path.strip_prefix("/api/") {
                Some(command) => api::reply(self, command, parameters),
                None => views::reply(self, path, parameters),
            },
        };
        let (status, problem) = match found {
            Ok(Some(reply)) => return reply,
            Ok(None) => (
                StatusCode::NOT_FOUND,
                format!("nothing is here. There are / and /api/COMMAND, for {}", api::COMMANDS),
            ),
            Err(error) => (StatusCode::BAD_REQUEST, as_flags(&error.to_string())),
        };
        if path.starts_with("/api/") {
            Reply::refusal(status, &problem)
        } else {
            Reply { status, ..views::lost(&problem) }
        }
    }
}
