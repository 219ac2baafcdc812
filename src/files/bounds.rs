//! The folders that a run may read.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// By default there are none, as on the command line, whose user may read what they like.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Bounds(Option<Vec<PathBuf>>);

impl Bounds {
    /// The paths of the `folders` have their links resolved.
    pub fn of(folders: &[PathBuf]) -> Self {
        Self(Some(folders.into()))
    }

    /// Whether `path` is within them once every link in it has been followed.
    pub fn admit(&self, path: &Path) -> bool {
        self.0.as_ref().is_none_or(|folders| {
            path.canonicalize().is_ok_and(|real| folders.iter().any(|one| real.starts_with(one)))
        })
    }
}
