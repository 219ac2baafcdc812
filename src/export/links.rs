//! The addresses that feeds give out.

use crate::archive::Recording;
use crate::formats::transcript::Format;

/// Holds the scheme and host of the site.
#[derive(Clone, Copy)]
pub struct Links<'a>(pub &'a str);

impl Links<'_> {
    pub fn page(self, recording: &Recording) -> String {
        format!("{}/recordings/{}", self.0, recording.id)
    }

    /// Everything under `/iiif` is as the public gets it, and other sites may read it.
    pub fn iiif(self, recording: &Recording, part: &str) -> String {
        format!("{}/iiif/recordings/{}/{part}", self.0, recording.id)
    }

    pub fn audio(self, recording: &Recording) -> String {
        self.iiif(recording, "audio.mp3")
    }

    pub fn manifest(self, recording: &Recording) -> String {
        self.iiif(recording, "manifest")
    }

    pub fn transcript(self, recording: &Recording, format: Format) -> String {
        self.iiif(recording, &format!("transcript.{}", format.extension()))
    }

    /// One collection by its key, or the whole archive.
    pub fn collection(self, key: Option<&str>) -> String {
        format!(
            "{}/iiif/collection{}",
            self.0,
            key.map(|key| format!("s/{key}")).unwrap_or_default()
        )
    }

    pub fn oai(self) -> String {
        format!("{}/oai", self.0)
    }
}
