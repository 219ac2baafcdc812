//! Turning a ranked passage into a hit: its words, which of them answer the query, and where to play.

use std::cmp::Reverse;

use anyhow::{Context, Result};

use super::RankedPassage;
use crate::archive::Archive;
use crate::search::index::document::tokens_of;
use crate::search::index::view::{Occurrence, View, within};
use crate::search::query::Role;
use crate::search::retrieve::lookup::Occurrences;
use crate::search::{Highlight, Hit, Match};
use crate::text::trimmed;
use crate::transcript::text_of;

/// Matches within this many words of each other are heard as one.
const NEARBY: usize = 8;

pub fn hit(
    archive: &Archive,
    view: &View,
    found: &[Occurrences],
    ranked: &RankedPassage,
) -> Result<Hit> {
    let (document, passage) = (view.document(ranked.document), ranked.number as usize);
    let recording = &*view.recordings[document.recording];
    let positions = document.starts.positions(passage);
    let mut occurrences: Vec<(&Occurrences, &Occurrence)> = Vec::new();
    for found in found.iter().filter(|found| found.role != Role::Excludes) {
        let all = within(&found.said, ranked.document);
        let from_here = all[all.partition_point(|one| one.at < positions.start)..].iter();
        occurrences
            .extend(from_here.take_while(|one| one.at < positions.end).map(|one| (found, one)));
    }
    occurrences.sort_by_key(|(found, one)| (one.at, found.kind(one.sure)));
    let last = occurrences.iter().map(|(_, one)| one.end() - 1).fold(positions.start, u32::max);

    let (mut words, mut owners) = (Vec::new(), Vec::new());
    for more in archive
        .passage_words(recording, ranked.number..document.starts.passage_at(last).0 as u32 + 1)?
    {
        let shift = words.len();
        owners.extend(
            tokens_of(&more, document.language)
                .into_iter()
                .map(|token| token.words.start + shift..token.words.end + shift),
        );
        words.extend(more);
    }
    let highlight = |(found, one): &(&Occurrences, &Occurrence)| {
        let owner = |position: u32| owners.get((position - positions.start) as usize);
        let span = owner(one.at)?.start..owner(one.end() - 1)?.end;
        let heard = trimmed(&text_of(&words[span.clone()])).to_owned();
        Some(Highlight {
            words: span,
            kind: found.kind(one.sure),
            asked: found.typed.clone(),
            heard,
        })
    };
    let mut highlights: Vec<Highlight> = (occurrences.iter().map(highlight).collect::<Option<_>>())
        .context("the search index does not agree with the archive")?;

    if highlights.is_empty() {
        let (words, kind) = (0..words.len(), Match::Related);
        highlights.push(Highlight { words, kind, asked: String::new(), heard: String::new() });
    }

    // The surest match that makes it a hit, and of those the one that begins the most of the query.
    let merit = |&at: &usize| {
        let start = highlights[at].words.start;
        let near = highlights[at..].iter().take_while(|other| other.words.start < start + NEARBY);
        let mut asked: Vec<&str> = near.map(|other| other.asked.as_str()).collect();
        let together =
            highlights.get(at + 1).is_some_and(|next| next.words.start == highlights[at].words.end);
        asked.sort_unstable();
        asked.dedup();
        (
            Reverse(occurrences.get(at).map(|(found, _)| found.role)),
            highlights[at].kind,
            Reverse((asked.len(), together)),
        )
    };
    let best = (0..highlights.len()).min_by_key(merit).context("a hit has no match")?;
    Ok(Hit {
        recording: recording.clone(),
        passage,
        words,
        highlights,
        kind: ranked.merit.kind,
        best,
    })
}
