//! One search, from the query to its ranked and filtered recordings.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::Result;

use super::index::view::View;
use super::query::{Query, Role};
use super::rank::{Clue, PAIR, RankedPassage, RankedRecording, Ranking, rank, snippet};
use super::retrieve::lookup::{Occurrences, near};
use super::retrieve::reading::Reading;
use super::semantic::meaning::BEST_BY_WORDS;
use super::{Facets, Filters, Group, Hit, Index, Match, Request, Sort};
use crate::archive::{Archive, Recording};
use crate::text::Language;

/// Neighbours in the query count as a pair with at most this many tokens between them.
const PAIR_GAP: u32 = 1;

/// Related words come from this many of the best passages.
const FEEDBACK_PASSAGES: usize = 8;

pub struct Answer<'a> {
    archive: &'a Archive,
    pub view: Arc<View>,
    /// What each reading of the query found.
    found: Vec<(Language, Vec<Occurrences>)>,
    /// Its recordings are filtered, and in no order.
    pub ranking: Ranking,
    sort: Sort,
    pub facets: Facets,
    /// How many of its passages are exact hits.
    pub exact: usize,
}

impl<'a> Answer<'a> {
    pub fn new(
        index: &Index,
        archive: &'a Archive,
        view: Arc<View>,
        request: &Request,
    ) -> Result<Self> {
        let (mut found, mut ranking) = (Vec::new(), Ranking::default());
        for reading in view.readings() {
            let is_guest_word = |word: &str| reading.guests_have(word).unwrap_or(true);
            let query = Query::with_guests(&request.query, reading.language, is_guest_word)?;
            let (its_found, its_ranking) = in_language(index, archive, &reading, query, request)?;
            found.push((reading.language, its_found));
            ranking.append(its_ranking);
        }
        let mut answer = Self {
            archive,
            view,
            found,
            ranking,
            sort: request.sort,
            facets: Facets::default(),
            exact: 0,
        };
        answer.narrow(&request.filters);
        Ok(answer)
    }

    fn narrow(&mut self, filters: &Filters) {
        let (all, ranked) = (&self.view.recordings, &mut self.ranking.recordings);
        if let Some(id) = &filters.recording {
            ranked.retain(|one| all[one.recording].id == *id);
        }
        self.facets = self.view.cards.narrow(ranked, &mut self.ranking.passages, filters);
        self.exact = self.passages().filter(|passage| passage.merit.kind == Match::Exact).count();
    }

    fn own_passages(&self, recording: &RankedRecording) -> &[RankedPassage] {
        &self.ranking.passages[recording.passages.clone()]
    }

    /// The first `count` of the recordings that are `wanted`, in the order that was asked for.
    fn first_where(
        &self,
        count: usize,
        wanted: impl Fn(&RankedRecording) -> bool,
    ) -> Vec<&RankedRecording> {
        let all = self.ranking.recordings.iter().filter(|one| wanted(one));
        let dated = self.view.recordings.partition_point(|recording| recording.dates.is_some());
        let from_newest =
            |one: &RankedRecording| dated.checked_sub(one.recording + 1).unwrap_or(one.recording);
        first(all, count, |a, b| match self.sort {
            Sort::Relevance => a.merit.order(&b.merit).then(a.recording.cmp(&b.recording)),
            Sort::Oldest => a.recording.cmp(&b.recording),
            Sort::Newest => from_newest(a).cmp(&from_newest(b)),
        })
    }

    pub fn first_ranked(&self, count: usize) -> Vec<&RankedRecording> {
        self.first_where(count, |_| true)
    }

    pub fn added_terms(&self) -> Vec<String> {
        let added = self.found.iter().flat_map(|(_, found)| found).filter(|one| one.related);
        added.map(|one| one.typed.clone()).collect()
    }

    pub fn first_recordings(&self, count: usize) -> impl Iterator<Item = &Recording> {
        self.first_ranked(count).into_iter().map(|one| &*self.view.recordings[one.recording])
    }

    /// Recording by recording, and in order of time within each.
    pub fn passages(&self) -> impl Iterator<Item = &RankedPassage> {
        self.ranking.recordings.iter().flat_map(|one| self.own_passages(one))
    }

    pub fn hit(&self, passage: &RankedPassage) -> Result<Hit> {
        let language = self.view.document(passage.document).language;
        let found = self.found.iter().find(|(other, _)| *other == language);
        let found = found.map_or(&[][..], |(_, found)| found);
        let mut hit = snippet::hit(self.archive, &self.view, found, passage)?;
        let added = self.ranking.added.get(&(passage.document, passage.number));
        if let Some(word) = added.filter(|_| hit.highlights[0].is_whole_passage()) {
            hit.highlights[0].asked.clone_from(word);
        }
        Ok(hit)
    }

    /// The first `count` of all the passages.
    pub fn first_passages(&self, count: usize) -> Vec<&RankedPassage> {
        let early = self.first_where(count, |one| !one.passages.is_empty());
        let early = early.into_iter().flat_map(|one| self.own_passages(one));
        if self.sort != Sort::Relevance {
            return early.take(count).collect();
        }
        // No passage scores more than its recording, so most recordings need no look.
        let early = best(early, count);
        let bar = early.last().map(|last| last.merit);
        let bar = bar.filter(|bar| early.len() == count && bar.kind == Match::Exact);
        let rivals =
            self.first_where(usize::MAX, |one| bar.is_none_or(|bar| one.merit.score >= bar.score));
        best(rivals.into_iter().flat_map(|one| self.own_passages(one)), count)
    }

    /// Hits that are among the `known` are not read again.
    pub fn group(&self, ranked: &RankedRecording, hits: usize, known: &[Hit]) -> Result<Group> {
        let recording = &*self.view.recordings[ranked.recording];
        let hit = |passage: &RankedPassage| {
            let is_it = |hit: &&Hit| {
                hit.passage == passage.number as usize && hit.recording.id == recording.id
            };
            known.iter().find(is_it).cloned().map_or_else(|| self.hit(passage), Ok)
        };
        Ok(Group {
            recording: recording.clone(),
            total: ranked.passages.len(),
            hits: best(self.own_passages(ranked).iter(), hits)
                .into_iter()
                .map(hit)
                .collect::<Result<_>>()?,
            catalogue_match: ranked.catalogue_match,
        })
    }
}

fn in_language(
    index: &Index,
    archive: &Archive,
    view: &Reading,
    mut query: Query,
    request: &Request,
) -> Result<(Vec<Occurrences>, Ranking)> {
    let meaning = index.meaning.as_ref().filter(|_| request.meaning);
    let meaning = meaning.map(|meaning| meaning.for_query(&query)).transpose()?.flatten();
    let (loose, mut nearest) = (query.loose.clone(), None);
    let mut by_words = || by_words(archive, view, &mut query, request);
    let (found, mut ranking) = match meaning {
        None => by_words(),
        // A rayon thread that waited for another pool would meanwhile begin search upon search.
        Some(meaning) if rayon::current_thread_index().is_some() => {
            nearest = Some(meaning.nearest(view, &loose));
            by_words()
        }
        Some(meaning) => meaning.threads.in_place_scope(|scope| {
            scope.spawn(|_| nearest = Some(meaning.nearest(view, &loose)));
            by_words()
        }),
    }?;
    if request.meaning {
        let mut hints = index.expansion_hints(view, &query)?;
        if let Some((meaning, nearest)) = meaning.zip(nearest.transpose()?) {
            let best = best(ranking.passages.iter(), BEST_BY_WORDS);
            let places = best.iter().map(|one| (one.document, one.number));
            hints.extend(meaning.hints(view, &query, nearest, places)?);
        }
        ranking.add_hints(view, hints);
    }
    Ok((found, ranking))
}

fn by_words(
    archive: &Archive,
    view: &Reading,
    query: &mut Query,
    request: &Request,
) -> Result<(Vec<Occurrences>, Ranking)> {
    let mut found = view.look_up(query)?;
    let mut clues = Vec::new();
    if request.possible {
        view.add_possible(query, &mut found)?;
        clues = view.gram_clues(query)?;
    }
    let wanted: Vec<&Occurrences> =
        found.iter().filter(|found| found.role != Role::Excludes).collect();
    clues.extend(wanted.windows(2).map(|two| Clue {
        occurrences: near(&two[0].said, &two[1].said, PAIR_GAP).collect(),
        weight: PAIR,
    }));
    let mut ranking = rank(view, &query.condition, &found, &clues);
    if request.related {
        let mut passages = Vec::new();
        for passage in best(ranking.passages.iter(), FEEDBACK_PASSAGES) {
            let recording = &view.recordings[view.document(passage.document).recording];
            passages.extend(archive.passage_words(recording, passage.number..passage.number + 1)?);
        }
        view.add_related(&passages, query, &mut found)?;
        ranking = rank(view, &query.condition, &found, &clues);
    }
    Ok((found, ranking))
}

fn best<'p>(
    passages: impl Iterator<Item = &'p RankedPassage>,
    count: usize,
) -> Vec<&'p RankedPassage> {
    first(passages, count, |a, b| a.merit.order(&b.merit))
}

/// As if all were sorted, which would take far longer. Of equals, the one that comes first.
fn first<'a, T>(
    all: impl Iterator<Item = &'a T>,
    count: usize,
    order: impl Fn(&T, &T) -> Ordering,
) -> Vec<&'a T> {
    let (mut kept, mut bar) = (Vec::new(), None);
    let trim = |kept: &mut Vec<&T>| {
        kept.sort_by(|a, b| order(a, b));
        kept.truncate(count);
    };
    for one in all {
        if bar.is_none_or(|bar| order(one, bar).is_lt()) {
            kept.push(one);
        }
        if kept.len() > count.saturating_mul(2) {
            trim(&mut kept);
            bar = kept.last().copied();
        }
    }
    trim(&mut kept);
    kept
}
