//! Every document that anyone may search. A sealed recording has two: with its sealed words and without.

use anyhow::Result;
use foldhash::HashMap;
use tantivy::Term;
use tantivy::collector::DocSetCollector;
use tantivy::query::TermQuery;
use tantivy::schema::IndexRecordOption;

use super::document::tokens_of;
use super::sidecar::{Listing, Sidecar};
use super::stored::{Source, Stored};
use crate::archive::{Archive, Recording, Viewer};
use crate::search::Index;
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
        let mut waiting = Vec::new();
        for (digest, recording) in &self.0 {
            if !sidecar.is_done(listing, digest, maker)? {
                waiting.push((digest.as_str(), recording));
            }
        }
        waiting.sort_by_key(|(_, recording)| std::cmp::Reverse(recording.transcript_key()));
        Ok(waiting)
    }

    pub fn sweep(&self, sidecar: &Sidecar, listing: Listing) -> Result<()> {
        sidecar.keep_only(listing, "", |digest| self.0.contains_key(digest))
    }

    /// As [`Self::sweep`], for only the recordings that are among these.
    pub fn sweep_own(&self, sidecar: &Sidecar, listing: Listing) -> Result<()> {
        self.0.values().try_for_each(|one| {
            sidecar.keep_only(listing, &one.id, |digest| self.0.contains_key(digest))
        })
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
    pub(in crate::search) fn editions(&self, archive: &Archive) -> Result<Editions> {
        self.catch_up(archive)?;
        let mut editions = HashMap::default();
        for viewer in [Viewer::Staff, Viewer::Reader, Viewer::Public] {
            let view = self.view(archive, viewer)?;
            for (_, document) in view.visible().filter(|(_, document)| document.passages() > 0) {
                let recording = || Recording::clone(&view.recordings[document.recording]);
                editions.entry(document.digest.to_string()).or_insert_with(recording);
            }
        }
        Ok(Editions(editions))
    }

    /// Those of the recordings that have changed since `revision`, at a cost that the others do not add to.
    pub(in crate::search) fn editions_since(
        &self,
        archive: &Archive,
        revision: i64,
    ) -> Result<Editions> {
        self.catch_up(archive)?;
        let (searcher, mut editions) = (self.searcher()?, HashMap::default());
        for viewer in [Viewer::Staff, Viewer::Reader] {
            for recording in archive.changed_since(viewer, revision)?.listed {
                let term = Term::from_field_i64(self.fields.recording, recording.key());
                for address in searcher
                    .search(&TermQuery::new(term, IndexRecordOption::Basic), &DocSetCollector)?
                {
                    let Stored { source, starts, digest, .. } =
                        Stored::read(&searcher.doc(address)?, &self.fields)?;
                    if starts.passages() > 0
                        && matches!(source, Source::Transcript(key) if key == recording.transcript_key())
                    {
                        editions.insert(digest.to_string(), recording.clone());
                    }
                }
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
