//! Which recordings and passages answer a query, and how well.
//!
//! Each clue is scored by BM25 twice: in every passage, and in the recording as a whole.

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::HashMap;

use super::Match;
use super::lookup::Found;
use super::query::{Condition, Role};
use super::reading::Reading;
use super::view::{Document, Occurrence, View};

/// BM25's k₁. Its b is 1: a count is taken wholly in proportion to the length.
const SATURATION: f32 = 0.5;
const CATALOGUE_WEIGHT: f32 = 1.5;
const READ_AHEAD: usize = 256;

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
    pub document: u32,
    /// Its place in the view's recordings.
    pub recording: usize,
    pub standing: Standing,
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
        let standings = || kept.iter().map(|passage| passage.standing);
        self.standing = Standing {
            kind: standings()
                .map(|one| one.kind)
                .min()
                .unwrap_or(Match::Exact)
                .max(self.standing.kind),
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

    pub fn scale(&mut self, factor: f32) {
        let passages = self.passages.iter_mut().map(|one| &mut one.standing);
        let recordings = self.recordings.iter_mut().map(|one| &mut one.standing);
        passages.chain(recordings).for_each(|standing| standing.score *= factor);
    }
}

/// Hands out a list of occurrences one document at a time.
struct Cursor<'a> {
    here: &'a [Occurrence],
    rest: &'a [Occurrence],
    /// Those for which [`Self::read_ahead`] has yet to be done.
    unread: &'a [Occurrence],
    /// With the list's rarity in it.
    weight: Weight,
}

impl<'a> Cursor<'a> {
    fn new(view: &View, all: &'a [Occurrence], weight: Weight) -> Self {
        // Doubtful occurrences do not make a word common. Each count stops at what there is room for.
        let (mut sure, mut documents, mut last) = (0, 0, u32::MAX);
        for one in all.iter().filter(|one| one.sure) {
            (sure, documents, last) =
                (sure + 1, documents + usize::from(one.document != last), one.document);
        }
        let weight = Weight(
            weight.0 * rarity(sure, view.passages),
            weight.1 * rarity(documents, view.recordings.len()),
        );
        Self { here: &[], rest: all, unread: all, weight }
    }

    fn turn_to(&mut self, document: u32) {
        let count = self.rest.iter().take_while(|one| one.document == document).count();
        (self.here, self.rest) = self.rest.split_at(count);
    }

    /// Brings the passages of the next occurrences into the cache. The processor does these reads all at
    /// once, where `tally` would wait for each.
    fn read_ahead(&mut self, view: &View) {
        while self.unread.len() > self.rest.len() {
            let next =
                self.unread.split_off(..self.unread.len().min(READ_AHEAD)).unwrap_or_default();
            let start = |one: &Occurrence| {
                let document = view.documents[one.document as usize].as_ref()?;
                document.starts.get(document.guess_passage(one.at)).copied()
            };
            std::hint::black_box(next.iter().filter_map(start).fold(0, u32::wrapping_add));
        }
    }

    /// Adds its occurrences here to their passages, and returns their count. `maker` says how they match,
    /// if they make hits.
    fn tally(
        &self,
        document: &Document,
        maker: Option<&Found>,
        per_passage: f32,
        tallies: &mut Tallies,
    ) -> f32 {
        let (mut rest, mut total) = (self.here, 0.0);
        while let Some(first) = rest.first() {
            let passage = document.passage_at(first.at);
            let (start, end) = (document.starts[passage], document.starts[passage + 1]);
            let (tally, mut count) = (tallies.of(passage), 0.0);
            while let Some((one, later)) = rest.split_first().filter(|(one, _)| one.at < end) {
                if let Some(kind) = maker.map(|found| found.kind(one)) {
                    tally.kind = Some(tally.kind.map_or(kind, |other| other.min(kind)));
                }
                (count, rest) = (count + one.weight, later);
            }
            tally.score += self.weight.0 * saturated(count, (end - start) as f32 * per_passage);
            total += count;
        }
        total
    }
}

/// BM25's weight for what is in `having` of so many texts.
pub fn rarity(having: usize, of: usize) -> f32 {
    let having = having.clamp(1, of.max(1)) as f32;
    (1.0 + (of as f32 - having + 0.5) / (having + 0.5)).ln()
}

fn saturated(count: f32, relative_length: f32) -> f32 {
    count * (SATURATION + 1.0) / (count + SATURATION * relative_length)
}

/// One passage's share of the lists so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// Set if it is a hit.
    kind: Option<Match>,
}

/// The tallies of one document. Few of its passages have one, so a bit says which.
#[derive(Default)]
struct Tallies {
    all: Vec<Tally>,
    touched: Vec<u64>,
}

impl Tallies {
    fn of(&mut self, passage: usize) -> &mut Tally {
        if passage >= self.all.len() {
            self.all.resize(passage + 1, Tally::default());
            self.touched.resize(passage / 64 + 1, 0);
        }
        self.touched[passage / 64] |= 1 << (passage % 64);
        &mut self.all[passage]
    }

    /// Hands them over in order, and is then ready for the next document.
    fn drain(&mut self, passages: usize, mut take: impl FnMut(u32, Tally)) {
        for (word, bits) in self.touched.iter_mut().take(passages.div_ceil(64)).enumerate() {
            while *bits != 0 {
                let passage = word * 64 + bits.trailing_zeros() as usize;
                take(passage as u32, std::mem::take(&mut self.all[passage]));
                *bits &= *bits - 1;
            }
        }
    }
}

/// The recordings that meet `condition`, which numbers the things `found`, in the order of their documents.
pub fn rank(view: &Reading, condition: &Condition, found: &[Found], clues: &[Clue]) -> Ranking {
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

    let (mut ranking, mut tallies) = (Ranking::default(), Tallies::default());
    ranking
        .passages
        .reserve(found.iter().map(|one| one.said.len()).sum::<usize>().min(view.passages));
    let is_met_by_nothing = condition.holds(false, &|_, _| false);
    for (number, document) in view.documents() {
        said.iter_mut().chain(&mut catalogued).for_each(|cursor| cursor.turn_to(number));
        if said.iter().chain(&catalogued).all(|cursor| cursor.here.is_empty()) && !is_met_by_nothing
        {
            continue;
        }
        said.iter_mut().for_each(|cursor| cursor.read_ahead(view));
        let has = |sought: usize, surely: bool| {
            let is_enough = |one: &Occurrence| !surely || found[sought].kind(one) == Match::Exact;
            said[sought].here.iter().chain(catalogued[sought].here).any(is_enough)
        };
        if !condition.holds(false, &has) {
            continue;
        }
        let mut whole = 0.0;
        for (list, cursor) in said.iter().enumerate().filter(|(_, one)| !one.here.is_empty()) {
            let maker = found.get(list).filter(|found| found.role == Role::MakesHit);
            let count = cursor.tally(document, maker, per_passage, &mut tallies);
            whole += cursor.weight.1 * saturated(count, document.tokens as f32 * per_recording);
        }
        let in_catalogue =
            || catalogued.iter().filter(|cursor| !cursor.here.is_empty() && cursor.weight.1 > 0.0);
        whole += in_catalogue()
            .map(|cursor| CATALOGUE_WEIGHT * (cursor.weight.0 + cursor.weight.1))
            .sum::<f32>();

        let first = ranking.passages.len();
        tallies.drain(document.passages(), |passage, Tally { score, kind }| {
            let standing = kind.map(|kind| Standing { kind, score: whole + score });
            ranking.passages.extend(standing.map(|standing| RankedPassage {
                document: number,
                number: passage,
                standing,
            }));
        });
        let standings = || ranking.passages[first..].iter().map(|passage| passage.standing);
        let unsure = standings().map(|standing| standing.kind).min().max(Some(Match::Possible));
        let kind = unsure.filter(|_| !condition.holds(true, &has)).unwrap_or(Match::Exact);
        let standing = Standing {
            kind,
            score: standings().map(|standing| standing.score).fold(whole, f32::max),
        };
        ranking.recordings.push(RankedRecording {
            document: number,
            recording: document.recording,
            standing,
            whole,
            catalogue_match: in_catalogue().next().is_some(),
            passages: first..ranking.passages.len(),
        });
    }
    ranking
}
