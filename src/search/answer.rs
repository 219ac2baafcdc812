//! One search, from the query to its ranked and filtered recordings.

use std::sync::Arc;

use anyhow::Result;

use super::lookup::{Found, near};
use super::meaning::BEST_BY_WORDS;
use super::query::{Query, Role};
use super::rank::{Clue, PAIR, RankedPassage, RankedRecording, Ranking, rank};
use super::reading::Reading;
use super::view::View;
use super::{Facets, Group, Hit, Index, Match, Request, Sort, snippet};
use crate::archive::{Archive, Recording};
use crate::text::Language;

/// Puts the Afrikaans "die" and the Spanish "son" after the English words.
const STOP_WORD_WEIGHT: f32 = 0.01;

/// Neighbours in the query count as a pair with at most this many tokens between them.
const PAIR_GAP: u32 = 1;

/// Related words come from this many of the best passages.
const FEEDBACK_PASSAGES: usize = 8;

pub struct Answer<'a> {
    archive: &'a Archive,
    pub view: Arc<View>,
    /// What each reading of the query found.
    found: Vec<(Language, Vec<Found>)>,
    /// Its recordings are filtered and in order.
    pub ranking: Ranking,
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
            let query = Query::parse(&request.query, reading.language)?;
            let is_filler = view.languages.len() > 1 && query.is_one_stop_word();
            let (its_found, mut its_ranking) =
                in_language(index, archive, &reading, query, request)?;
            if is_filler {
                its_ranking.scale(STOP_WORD_WEIGHT);
            }
            found.push((reading.language, its_found));
            ranking.append(its_ranking);
        }
        let mut answer =
            Self { archive, view, found, ranking, facets: Facets::default(), exact: 0 };
        answer.arrange(request);
        Ok(answer)
    }

    fn arrange(&mut self, Request { filters, sort, .. }: &Request) {
        let (all, ranked) = (&self.view.recordings, &mut self.ranking.recordings);
        if let Some(id) = &filters.recording {
            ranked.retain(|one| all[one.recording].id == *id);
        }
        self.facets = self.view.cards.narrow(ranked, &mut self.ranking.passages, filters);
        // Before the sort, while they lie in the order in which they are read.
        let passages = ranked.iter().flat_map(|one| &self.ranking.passages[one.passages.clone()]);
        self.exact = passages.filter(|passage| passage.standing.kind == Match::Exact).count();
        let dated = all.partition_point(|recording| recording.dates.is_some());
        match sort {
            Sort::Relevance => ranked.sort_unstable_by(|a, b| {
                a.standing.order(&b.standing).then(a.recording.cmp(&b.recording))
            }),
            Sort::Oldest => ranked.sort_unstable_by_key(|one| one.recording),
            Sort::Newest => ranked.sort_unstable_by_key(|one| {
                dated.checked_sub(one.recording + 1).unwrap_or(one.recording)
            }),
        }
    }

    pub fn added_terms(&self) -> Vec<String> {
        let added = self.found.iter().flat_map(|(_, found)| found).filter(|one| one.related);
        added.map(|one| one.typed.clone()).collect()
    }

    pub fn recordings(&self) -> impl Iterator<Item = &Recording> {
        self.ranking.recordings.iter().map(|one| &*self.view.recordings[one.recording])
    }

    /// Recording by recording, and in order of time within each.
    pub fn passages(&self) -> impl Iterator<Item = &RankedPassage> {
        self.ranking.recordings.iter().flat_map(|one| &self.ranking.passages[one.passages.clone()])
    }

    pub fn hits<'p>(
        &self,
        passages: impl IntoIterator<Item = &'p RankedPassage>,
    ) -> Result<Vec<Hit>> {
        let hit = |passage: &RankedPassage| {
            let language = self.view.document(passage.document).language;
            let found = self.found.iter().find(|(other, _)| *other == language);
            let found = found.map_or(&[][..], |(_, found)| found);
            let mut hit = snippet::hit(self.archive, &self.view, found, passage)?;
            let added = self.ranking.added.get(&(passage.document, passage.number));
            if let Some(word) = added.filter(|_| hit.highlights[0].is_whole_passage()) {
                hit.highlights[0].asked.clone_from(word);
            }
            Ok(hit)
        };
        passages.into_iter().map(hit).collect()
    }

    /// The first `count` of all the passages.
    pub fn first_passages(&self, sort: Sort, count: usize) -> Vec<&RankedPassage> {
        match sort {
            Sort::Relevance => {
                let (recordings, passages) = (&self.ranking.recordings, &self.ranking.passages);
                let own = |one: &RankedRecording| &passages[one.passages.clone()];
                // No passage scores more than its recording, so most recordings need no look.
                let early = best(recordings.iter().take(count).flat_map(own), count);
                let bar = early
                    .last()
                    .map(|last| last.standing)
                    .filter(|bar| early.len() == count && bar.kind == Match::Exact);
                let may_beat =
                    |one: &&RankedRecording| bar.is_none_or(|bar| one.standing.score >= bar.score);
                best(recordings.iter().filter(may_beat).flat_map(own), count)
            }
            _ => self.passages().take(count).collect(),
        }
    }

    pub fn group(&self, ranked: &RankedRecording, hits: usize) -> Result<Group> {
        Ok(Group {
            recording: Recording::clone(&self.view.recordings[ranked.recording]),
            total: ranked.passages.len(),
            hits: self.hits(best(self.ranking.passages[ranked.passages.clone()].iter(), hits))?,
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
) -> Result<(Vec<Found>, Ranking)> {
    let meaning = index.meaning.as_ref().filter(|_| request.meaning);
    let meaning = meaning.map(|meaning| meaning.for_query(&query)).transpose()?.flatten();
    let (loose, mut nearest) = (query.loose.clone(), None);
    let mut by_words = || by_words(archive, view, &mut query, request);
    let (found, mut ranking) = match meaning {
        None => by_words(),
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
) -> Result<(Vec<Found>, Ranking)> {
    let mut found = view.look_up(query)?;
    let mut clues = Vec::new();
    if request.possible {
        view.add_possible(query, &mut found)?;
        clues = view.gram_clues(query)?;
    }
    let wanted: Vec<&Found> = found.iter().filter(|found| found.role != Role::Excludes).collect();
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

/// Of equals, the one that comes first.
fn best<'p>(
    passages: impl Iterator<Item = &'p RankedPassage>,
    count: usize,
) -> Vec<&'p RankedPassage> {
    let mut kept: Vec<&RankedPassage> = Vec::new();
    let trim = |kept: &mut Vec<&RankedPassage>| {
        kept.sort_by(|a, b| a.standing.order(&b.standing));
        kept.truncate(count);
    };
    let mut bar = None;
    for passage in passages {
        if bar.is_none_or(|bar| passage.standing.order(&bar).is_lt()) {
            kept.push(passage);
        }
        if kept.len() > 2 * count {
            trim(&mut kept);
            bar = kept.last().map(|last| last.standing);
        }
    }
    trim(&mut kept);
    kept
}
