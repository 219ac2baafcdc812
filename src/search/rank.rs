//! Which recordings and passages answer a query, and how well.
//!
//! Each clue is scored by BM25 twice: in every passage, and in the recording as a whole.

use std::cmp::Ordering;
use std::ops::Range;

use super::Match;
use super::lookup::Found;
use super::query::{Condition, Role};
use super::view::{Document, Occurrence, View};

const SATURATION: f32 = 0.6;
const LENGTH_EFFECT: f32 = 0.6;
/// How much a passage gains from the better of its two neighbours.
const NEIGHBOUR: f32 = 0.1;
const CATALOGUE_WEIGHT: f32 = 1.5;

/// What a kind of clue counts for in a passage, and in a whole recording.
#[derive(Clone, Copy)]
pub struct Weight(pub f32, pub f32);

pub const WORD: Weight = Weight(1.0, 1.0);
pub const PAIR: Weight = Weight(0.3, 0.1);
const ADDED_WORD: Weight = Weight(0.1, 0.1);

/// Something that makes a passage likelier to be wanted, without making it a hit.
pub struct Clue {
    pub occurrences: Vec<Occurrence>,
    pub weight: Weight,
}

#[derive(Debug, Clone, Copy)]
pub struct Standing {
    pub kind: Match,
    pub score: f32,
}

impl Standing {
    /// The better comes first, and a surer one is better whatever its score.
    pub fn order(&self, other: &Self) -> Ordering {
        self.kind.cmp(&other.kind).then(other.score.total_cmp(&self.score))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct RankedPassage {
    pub document: u32,
    pub number: u32,
    pub standing: Standing,
}

pub struct RankedRecording {
    /// Its place in the view's recordings.
    pub recording: usize,
    pub standing: Standing,
    pub catalogue_match: bool,
    /// Its stretch of the ranking's passages, which is in order of time.
    pub passages: Range<usize>,
}

#[derive(Default)]
pub struct Ranking {
    pub recordings: Vec<RankedRecording>,
    pub passages: Vec<RankedPassage>,
}

/// Hands out a list of occurrences one document at a time.
struct Cursor<'a> {
    here: &'a [Occurrence],
    rest: &'a [Occurrence],
    /// With the list's rarity in it.
    weight: Weight,
}

impl<'a> Cursor<'a> {
    fn new(view: &View, all: &'a [Occurrence], weight: Weight) -> Self {
        // Doubtful occurrences do not make a word common. Each count stops at what there is room for.
        let sure = all.iter().filter(|one| one.sure).count();
        let documents = all
            .chunk_by(|a, b| a.document == b.document)
            .filter(|same| same.iter().any(|one| one.sure))
            .count();
        let rarity = |having: usize, of: usize| {
            let having = having.clamp(1, of.max(1)) as f32;
            (1.0 + (of as f32 - having + 0.5) / (having + 0.5)).ln()
        };
        let weight = Weight(
            weight.0 * rarity(sure, view.passages),
            weight.1 * rarity(documents, view.recordings.len()),
        );
        Self { here: &[], rest: all, weight }
    }

    fn turn_to(&mut self, document: u32) {
        let count = self.rest.iter().take_while(|one| one.document == document).count();
        (self.here, self.rest) = self.rest.split_at(count);
    }

    /// Its occurrences here, a passage at a time.
    fn by_passage(&self, document: &Document) -> impl Iterator<Item = (usize, &'a [Occurrence])> {
        let mut rest = self.here;
        std::iter::from_fn(move || {
            let passage = document.passage_at(rest.first()?.at);
            let count = rest.iter().take_while(|one| one.at < document.starts[passage + 1]).count();
            Some((passage, rest.split_off(..count)?))
        })
    }
}

fn saturated(occurrences: &[Occurrence], relative_length: f32) -> f32 {
    let count: f32 = occurrences.iter().map(|one| one.weight).sum();
    count * (SATURATION + 1.0)
        / (count + SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length))
}

/// The recordings that meet `condition`, which numbers the things `found`, in no order.
pub fn rank(view: &View, condition: &Condition, found: &[Found], clues: &[Clue]) -> Ranking {
    let weight = |found: &Found| match found.role {
        Role::Excludes => Weight(0.0, 0.0),
        _ if found.related => ADDED_WORD,
        _ => WORD,
    };
    let mut catalogued: Vec<_> =
        found.iter().map(|one| Cursor::new(view, &one.catalogued, weight(one))).collect();
    let mut said: Vec<_> = (found.iter().map(|one| Cursor::new(view, &one.said, weight(one))))
        .chain(clues.iter().map(|clue| Cursor::new(view, &clue.occurrences, clue.weight)))
        .collect();
    let [per_passage, per_recording] = [view.passages, view.recordings.len()]
        .map(|count| count as f32 / view.tokens.max(1) as f32);

    let (mut ranking, mut scores, mut kinds) = (Ranking::default(), Vec::new(), Vec::new());
    for (number, document) in (0..).zip(&view.documents) {
        let Some(document) = document else { continue };
        said.iter_mut().chain(&mut catalogued).for_each(|cursor| cursor.turn_to(number));
        let has = |sought: usize, surely: bool| {
            let is_enough = |one: &Occurrence| !surely || found[sought].kind(one) == Match::Exact;
            said[sought].here.iter().chain(catalogued[sought].here).any(is_enough)
        };
        if !condition.holds(false, &has) {
            continue;
        }
        // One spare at each end, so that every passage has two neighbours.
        scores.clear();
        scores.resize(document.passages() + 2, 0.0);
        kinds.clear();
        let mut whole = 0.0;
        for (list, cursor) in said.iter().enumerate().filter(|(_, cursor)| !cursor.here.is_empty())
        {
            whole +=
                cursor.weight.1 * saturated(cursor.here, document.tokens() as f32 * per_recording);
            let maker = found.get(list).filter(|found| found.role == Role::MakesHit);
            for (passage, occurrences) in cursor.by_passage(document) {
                let length = document.starts[passage + 1] - document.starts[passage];
                scores[passage + 1] +=
                    cursor.weight.0 * saturated(occurrences, length as f32 * per_passage);
                let kind =
                    maker.and_then(|found| occurrences.iter().map(|one| found.kind(one)).min());
                kinds.extend(kind.map(|kind| (passage, kind)));
            }
        }
        kinds.sort();
        kinds.dedup_by_key(|(passage, _)| *passage);
        let in_catalogue =
            || catalogued.iter().filter(|cursor| !cursor.here.is_empty() && cursor.weight.1 > 0.0);
        whole += in_catalogue()
            .map(|cursor| CATALOGUE_WEIGHT * (cursor.weight.0 + cursor.weight.1))
            .sum::<f32>();

        let first = ranking.passages.len();
        ranking.passages.extend(kinds.iter().map(|&(passage, kind)| {
            let score =
                whole + scores[passage + 1] + NEIGHBOUR * scores[passage].max(scores[passage + 2]);
            RankedPassage {
                document: number,
                number: passage as u32,
                standing: Standing { kind, score },
            }
        }));
        let standings = || ranking.passages[first..].iter().map(|passage| passage.standing);
        let unsure = standings().map(|standing| standing.kind).min().max(Some(Match::Possible));
        let kind = unsure.filter(|_| !condition.holds(true, &has)).unwrap_or(Match::Exact);
        let standing = Standing {
            kind,
            score: standings().map(|standing| standing.score).fold(whole, f32::max),
        };
        ranking.recordings.push(RankedRecording {
            recording: document.recording,
            standing,
            catalogue_match: in_catalogue().next().is_some(),
            passages: first..ranking.passages.len(),
        });
    }
    ranking
}
