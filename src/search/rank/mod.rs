//! Which recordings and passages answer a query, and how well.
//!
//! Each clue is scored by BM25 twice: in every passage, and in the recording as a whole.

pub(super) mod facets;
pub(super) mod hints;
pub(super) mod related;
pub(super) mod results;
pub(super) mod snippet;

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::HashMap;

use super::Match;
use super::index::view::{Occurrence, View};
use super::query::{Condition, Role};
use super::retrieve::lookup::{Occurrences, STOP_WORD_WEIGHT};
use super::retrieve::reading::Reading;
use super::retrieve::tally::{BLOCK, Cursor, Tallies, members, saturated};
use crate::text::passage_index::rarity;

const CATALOGUE_WEIGHT: f32 = 1.5;

/// What a kind of clue counts for in a passage, and in a whole recording.
#[derive(Clone, Copy)]
pub struct Weight(pub f32, pub f32);

pub const WORD: Weight = Weight(0.2, 1.0);
pub const PAIR: Weight = Weight(0.08, 0.0);
pub const GRAM: Weight = Weight(0.25, 0.18);
const ADDED_WORD: Weight = Weight(0.02, 0.1);

/// Something that makes a passage likelier to be wanted, without making it a hit.
pub struct Clue {
    pub occurrences: Vec<Occurrence>,
    pub weight: Weight,
}

#[derive(Debug, Clone, Copy)]
pub struct Merit {
    pub kind: Match,
    pub score: f32,
}

impl Merit {
    /// The better comes first, and a surer one is better whatever its score.
    pub fn order(&self, other: &Self) -> Ordering {
        self.kind.cmp(&other.kind).then(other.score.total_cmp(&self.score))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct RankedPassage {
    pub document: u32,
    pub number: u32,
    pub merit: Merit,
}

pub struct RankedRecording {
    pub document: u32,
    /// Its place in the view's recordings.
    pub recording: usize,
    pub merit: Merit,
    /// The part of each passage's score that is the recording's.
    pub whole: f32,
    pub catalogue_match: bool,
    /// Its stretch of the ranking's passages, which is in order of time.
    pub passages: Range<usize>,
}

impl RankedRecording {
    /// Drops its other passages from those of the ranking, and stands by those that are left.
    pub fn keep(
        &mut self,
        passages: &mut [RankedPassage],
        is_kept: impl Fn(&RankedPassage) -> bool,
    ) {
        let own = &mut passages[self.passages.clone()];
        own.sort_by_key(|passage| !is_kept(passage));
        let kept = &own[..own.partition_point(is_kept)];
        self.passages.end = self.passages.start + kept.len();
        let standings = || kept.iter().map(|passage| passage.merit);
        self.merit = Merit {
            kind: standings()
                .map(|one| one.kind)
                .min()
                .unwrap_or(Match::Exact)
                .max(self.merit.kind),
            score: standings().map(|one| one.score).fold(self.whole, f32::max),
        };
    }
}

#[derive(Default)]
pub struct Ranking {
    pub recordings: Vec<RankedRecording>,
    pub passages: Vec<RankedPassage>,
    /// By document and passage, the word that expansion added to make it a hit.
    pub added: HashMap<(u32, u32), String>,
}

impl Ranking {
    /// Takes in that of other documents.
    pub fn append(&mut self, other: Self) {
        if self.recordings.is_empty() {
            *self = other;
            return;
        }
        let shift = self.passages.len();
        self.passages.extend(other.passages);
        self.added.extend(other.added);
        self.recordings.extend(other.recordings.into_iter().map(|one| RankedRecording {
            passages: one.passages.start + shift..one.passages.end + shift,
            ..one
        }));
    }
}

impl Weight {
    /// With the rarity of a list in it. Doubtful occurrences do not make a word common.
    fn of_list(self, view: &View, list: &[Occurrence]) -> Self {
        let (mut sure, mut documents, mut last) = (0, 0, u32::MAX);
        for one in list {
            sure += usize::from(one.sure);
            documents += usize::from(one.sure & (one.document != last));
            last = if one.sure { one.document } else { last };
        }
        Self(
            self.0 * rarity(sure, view.passages),
            self.1 * rarity(documents, view.recordings.len()),
        )
    }
}

/// The recordings that meet `condition`, which numbers the things `found`, in the order of their documents.
pub fn rank(
    view: &Reading,
    condition: &Condition,
    found: &[Occurrences],
    clues: &[Clue],
) -> Ranking {
    let weight = |found: &Occurrences| match found.role {
        Role::Excludes => Weight(0.0, 0.0),
        _ if found.related => ADDED_WORD,
        _ if found.is_filler => Weight(STOP_WORD_WEIGHT * WORD.0, STOP_WORD_WEIGHT * WORD.1),
        _ => WORD,
    };
    let list = |all, weight: Weight| (Cursor::new(all), weight.of_list(view, all));
    let mut catalogued = Vec::from_iter(found.iter().map(|one| list(&one.catalogued, weight(one))));
    let mut said: Vec<_> = (found.iter().map(|one| list(&one.said, weight(one))))
        .chain(clues.iter().map(|clue| list(&clue.occurrences, clue.weight)))
        .collect();
    let [per_passage, per_recording] = [view.passages, view.recordings.len()]
        .map(|count| count as f32 / view.tokens.max(1) as f32);

    let (mut ranking, mut tallies) = (Ranking::default(), Tallies::new(per_passage));
    let occurrences = found.iter().map(|one| one.said.len()).sum::<usize>();
    ranking.passages.reserve(occurrences.min(view.passages));
    ranking.recordings.reserve(occurrences.min(view.recordings.len()));
    for (block, documents) in view.documents.chunks(BLOCK).enumerate() {
        said.iter_mut().chain(&mut catalogued).for_each(|(cursor, _)| cursor.turn_to(block));
        let having = |sought: usize, surely: bool| {
            let [said, catalogued] = [&said, &catalogued].map(|lists| &lists[sought].0);
            match surely {
                false => said.having | catalogued.having,
                true if found[sought].related => 0,
                true => said.surely_having | catalogued.surely_having,
            }
        };
        let meeting = members(condition.met_by(false, &having)).filter_map(|slot| {
            Some((slot, documents.get(slot)?.as_ref().filter(|one| one.language == view.language)?))
        });
        let met = meeting.clone().fold(0, |met, (slot, _)| met | 1 << slot);
        if met == 0 {
            continue;
        }
        tallies.begin(documents, met);
        let mut lengths = [1.0; BLOCK];
        meeting.clone().for_each(|(slot, one)| {
            lengths[slot] = one.starts.tokens().max(1) as f32 * per_recording
        });
        let (mut wholes, mut in_catalogue) = ([0.0; BLOCK], [0.0; BLOCK]);
        for (number, (cursor, weight)) in
            said.iter().enumerate().filter(|(_, list)| list.0.having & met != 0)
        {
            let maker = found.get(number).filter(|found| found.role == Role::MakesHit);
            let kinds = maker.map(|found| [false, true].map(|is_sure| found.kind(is_sure)));
            let counts = tallies.add(cursor, weight.0, kinds);
            for ((whole, count), length) in wholes.iter_mut().zip(counts).zip(lengths) {
                *whole += weight.1 * saturated(count, length);
            }
        }
        for (cursor, weight) in &catalogued {
            members(cursor.having)
                .for_each(|slot| in_catalogue[slot] += CATALOGUE_WEIGHT * (weight.0 + weight.1));
        }
        let surely_met = condition.met_by(true, &having);
        for (slot, one) in meeting {
            let (document, whole) =
                ((block * BLOCK + slot) as u32, wholes[slot] + in_catalogue[slot]);
            let (first, mut surest, mut best) = (ranking.passages.len(), None, whole);
            tallies.drain(slot, |number, kind, score| {
                let merit = Merit { kind, score: whole + score };
                surest = Some(kind.min(surest.unwrap_or(kind)));
                best = if merit.score > best { merit.score } else { best };
                ranking.passages.push(RankedPassage { document, number, merit });
            });
            let unsure = surest.max(Some(Match::Possible)).filter(|_| surely_met >> slot & 1 == 0);
            ranking.recordings.push(RankedRecording {
                document,
                recording: one.recording,
                merit: Merit { kind: unsure.unwrap_or(Match::Exact), score: best },
                whole,
                catalogue_match: in_catalogue[slot] > 0.0,
                passages: first..ranking.passages.len(),
            });
        }
    }
    ranking
}
