//! Where was this said? The Tantivy index of recordings, and queries on it.
//!
//! A `query` is looked up in each language's `reading` of a `view` of the index, `rank` scores what is
//! found, and `snippet` reads the words of the few passages that are shown.

mod answer;
mod index;
mod query;
mod rank;
mod retrieve;
pub mod semantic;

use anyhow::Result;

use crate::archive::{Archive, Recording, Viewer};
use answer::Answer;
pub use index::Index;
pub use index::folder::{copy_index, delete_index, move_index};
use index::sidecar::Unreadable;
pub use query::request::{
    DEFAULT_LIMIT, Filters, MAX_CHARACTERS, MAX_DEPTH, MAX_LIMIT, MAX_WORDS, Refused, Request, Sort,
};
pub use rank::facets::{Facet, Facets};
use rank::related;
pub use rank::results::{Group, Highlight, Hit, Match, Results, play_from_ms};
pub use retrieve::papers::PaperHit;

impl Index {
    /// Searches what `viewer` may see at this moment. The error is [`Refused`] for a request past a limit.
    pub fn search(&self, archive: &Archive, viewer: Viewer, request: &Request) -> Result<Results> {
        request.check_slice()?;
        let answer = self.answer(archive, viewer, request)?;
        let Request { offset, limit, hits_each, .. } = *request;
        let (total, end) = (
            answer.ranking.recordings.iter().map(|one| one.passages.len()).sum(),
            offset.saturating_add(limit),
        );
        let (hits, groups) = archive.unchanging(|| {
            let passages = answer.first_passages(end.min(total)).into_iter().skip(offset);
            let hits = passages.map(|one| answer.hit(one)).collect::<Result<Vec<_>>>()?;
            let groups = answer.first_ranked(end).into_iter().skip(offset);
            let groups =
                groups.map(|one| answer.group(one, hits_each, &hits)).collect::<Result<_>>()?;
            Ok((hits, groups))
        })?;
        let (documents_total, documents) =
            answer.view.paper_hits(archive, &request.query, &request.filters)?;
        Ok(Results {
            documents_total,
            documents,
            total,
            exact: answer.exact,
            hits,
            recordings: answer.ranking.recordings.len(),
            groups,
            added_terms: answer.added_terms(),
            suggestion: self.suggestion(archive, viewer, request, &answer)?,
            facets: answer.facets,
        })
    }

    /// The IDs of the recordings that [`Self::search`] would give as groups, without reading any words.
    pub fn ranked_ids(
        &self,
        archive: &Archive,
        viewer: Viewer,
        request: &Request,
    ) -> Result<Vec<String>> {
        let answer = self.answer(archive, viewer, request)?;
        Ok(answer
            .first_recordings(request.offset.saturating_add(request.limit))
            .skip(request.offset)
            .map(|one| one.id.clone())
            .collect())
    }

    /// Every hit that [`Self::search`] counts in one recording, in the transcript's order.
    pub fn hits_in(
        &self,
        archive: &Archive,
        viewer: Viewer,
        recording: &Recording,
        request: &Request,
    ) -> Result<Vec<Hit>> {
        let filters = Filters { recording: Some(recording.id.clone()), ..Filters::default() };
        let answer = self.answer(archive, viewer, &Request { filters, ..request.clone() })?;
        answer.passages().map(|one| answer.hit(one)).collect()
    }

    /// Up to `limit` other recordings that are about the same things, the likest first.
    pub fn similar(
        &self,
        archive: &Archive,
        viewer: Viewer,
        recording: &Recording,
        limit: usize,
    ) -> Result<Vec<Recording>> {
        let passages = archive.passages(recording)?;
        let words = self.view(archive, viewer)?.reading(recording.language()).telling_words(
            passages.iter().map(|passage| &passage.words[..]),
            related::LIKENESS_WORDS,
            1,
        )?;
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let request = Request { possible: false, meaning: false, ..Request::new(&words.join(" ")) };
        let answer = self.answer(archive, viewer, &request)?;
        Ok(answer
            .first_recordings(limit + 1)
            .filter(|other| other.id != recording.id)
            .take(limit)
            .cloned()
            .collect())
    }

    /// One search that finds nothing is not offered in place of another.
    fn suggestion(
        &self,
        archive: &Archive,
        viewer: Viewer,
        request: &Request,
        answer: &Answer,
    ) -> Result<Option<String>> {
        let finds = |query: &String| {
            let respelt = Request { query: query.clone(), meaning: false, ..request.clone() };
            self.answer(archive, viewer, &respelt)
                .is_ok_and(|one| !one.ranking.recordings.is_empty())
                || answer
                    .view
                    .paper_hits(archive, query, &request.filters)
                    .is_ok_and(|(count, _)| count > 0)
        };
        let has_results = !answer.ranking.recordings.is_empty();
        Ok(answer
            .view
            .suggestion(&request.query, has_results)?
            .filter(|query| has_results || finds(query)))
    }

    /// Vectors and expansions can be made again, so their damage never stops a search.
    fn answer<'a>(
        &self,
        archive: &'a Archive,
        viewer: Viewer,
        request: &Request,
    ) -> Result<Answer<'a>> {
        match self.answer_as_asked(archive, viewer, request) {
            Err(error) if error.is::<Unreadable>() => {
                self.complaint.call_once(|| tracing::warn!("searching by words alone: {error:#}"));
                let request = Request { meaning: false, ..request.clone() };
                self.answer_as_asked(archive, viewer, &request)
            }
            answer => answer,
        }
    }

    fn answer_as_asked<'a>(
        &self,
        archive: &'a Archive,
        viewer: Viewer,
        request: &Request,
    ) -> Result<Answer<'a>> {
        let view = self.view(archive, viewer)?;
        self.turns.take(|| Answer::new(self, archive, view, request))
    }
}

#[cfg(test)]
mod tests;
