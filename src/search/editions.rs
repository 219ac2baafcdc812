//! Every document that anyone may search. A sealed recording has two: with its sealed words and without.

use anyhow::Result;
use foldhash::HashMap;

use super::Index;
use super::document::tokens_of;
use super::sidecar::{Listing, Sidecar};
use crate::archive::{Archive, Recording, Viewer};
use crate::text::Language;

/// By digest.
pub struct Editions(HashMap<String, Recording>);

impl Editions {
    pub fn only_in(mut self, is_wanted: impl Fn(Language) -> bool) -> Self {
        self.0.retain(|_, recording| is_wanted(recording.language()));
        self
    }

    /// Those that `maker` has not been through, the newest first.
    pub fn waiting(
        &self,
        sidecar: &Sidecar,
        listing: Listing,
        maker: &str,
    ) -> Result<Vec<(&str, &Recording)>> {
        let done = sidecar.done(listing, maker)?;
        let waiting = self.0.iter().filter(|(digest, _)| !done.contains(*digest));
        let mut waiting: Vec<_> = waiting.map(|(digest, one)| (digest.as_str(), one)).collect();
        waiting.sort_by_key(|(_, recording)| std::cmp::Reverse(recording.transcript_key()));
        Ok(waiting)
    }

    pub fn sweep(&self, sidecar: &Sidecar, listing: Listing) -> Result<()> {
        sidecar.keep_only(listing, |digest| self.0.contains_key(digest))
    }
}

/// The normalised tokens of each passage.
pub fn passage_tokens(archive: &Archive, recording: &Recording) -> Result<Vec<Vec<String>>> {
    let language = recording.language();
    let tokens =
        |words: &[_]| tokens_of(words, language).into_iter().map(|token| token.text).collect();
    Ok(archive.passages(recording)?.iter().map(|passage| tokens(&passage.words)).collect())
}

impl Index {
    pub(super) fn editions(&self, archive: &Archive) -> Result<Editions> {
        self.catch_up(archive)?;
        let mut editions = HashMap::default();
        for viewer in [Viewer::Staff, Viewer::Reader, Viewer::Public] {
            let view = self.view(archive, viewer)?;
            for (_, document) in view.visible().filter(|(_, document)| document.passages() > 0) {
                let recording = || view.recordings[document.recording].clone();
                editions.entry(document.digest.clone()).or_insert_with(recording);
            }
        }
        Ok(Editions(editions))
    }

    /// Deletes the vectors and expansions of words that the archive no longer has.
    pub fn sweep(&self, archive: &Archive) -> Result<()> {
        let Some(sidecar) = Sidecar::open(&self.folder)? else { return Ok(()) };
        let editions = self.editions(archive)?;
        editions.sweep(&sidecar, Listing::Embedded)?;
        editions.sweep(&sidecar, Listing::Expanded)
    }
}
