//! What a document's name says of the recording that it lies beside.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::name_key;

pub struct Companion {
    /// Of the recordings that it may be for, without their extensions.
    pub names: Vec<String>,
    /// It is named as slides or a handout, which an audience was given.
    pub is_for_the_audience: bool,
    /// Its name without the recording's.
    pub own_name: String,
}

impl Companion {
    pub fn of(document: &Path) -> Self {
        static KIND: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(.*?)[ ._-]+\(?(slides|handout|paper)\)?$").expect("a valid pattern")
        });
        let stem = name_key(document.file_stem().unwrap_or_default());
        let parts = KIND.captures(&stem);
        let is_for_the_audience = parts.as_ref().is_some_and(|parts| &parts[2] != "paper");
        let kind = parts.as_ref().map_or("document", |parts| &parts[2]);
        let own_name = format!("{kind}.{}", document.extension().unwrap_or_default().display());
        let shorter = parts.map(|parts| parts[1].to_owned());
        Self { names: shorter.into_iter().chain([stem]).collect(), is_for_the_audience, own_name }
    }

    pub fn is_named_after(&self, recording: &Path) -> bool {
        self.names.contains(&name_key(recording.file_stem().unwrap_or_default()))
    }
}
