//! Narrowing results by what the catalogue says and who speaks, and counting them by it.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::{RankedPassage, RankedRecording};
use crate::archive::Recording;
use crate::formats::catalogue::listed;
use crate::search::Filters;
use crate::search::retrieve::voices::{Share, Voices};
use crate::text::{Language, comparable};

/// Each list is counted under all the filters but its own, so that it shows what else may be chosen.
#[derive(Debug, Default, Serialize)]
pub struct Facets {
    /// In order. A recording counts once, in the middle of the years that it may be from.
    pub years: Vec<Facet<i16>>,
    /// In order. A recording counts in each decade that it may be from.
    pub decades: Vec<Facet<i16>>,
    /// These three have the most recordings first.
    pub speakers: Vec<Facet<String>>,
    pub collections: Vec<Facet<String>>,
    pub languages: Vec<Facet<String>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Facet<T> {
    pub value: T,
    pub recordings: usize,
    pub hits: usize,
}

/// What one recording is filtered by. Names are numbers, which are quicker to count.
struct Card {
    years: Option<RangeInclusive<i16>>,
    /// Where its speakers, collection and languages are among all the cards' numbers.
    names: [Range<u32>; 3],
    /// With the share of each of its speakers. Otherwise, any passage may be anyone's.
    voices: Option<Box<(Arc<Voices>, Vec<Share>)>>,
}

impl Card {
    /// `speaker` counts among the card's own.
    fn says(&self, speaker: usize, passage: &RankedPassage) -> bool {
        self.voices
            .as_deref()
            .is_none_or(|(voices, shares)| voices.is_in(passage.number, &shares[speaker]))
    }

    /// None if the recording was found only for what others said.
    fn hits_of(
        &self,
        speaker: usize,
        found: &RankedRecording,
        passages: &[RankedPassage],
    ) -> Option<usize> {
        let all = &passages[found.passages.clone()];
        let theirs = match self.voices {
            Some(_) => all.iter().filter(|passage| self.says(speaker, passage)).count(),
            None => all.len(),
        };
        (theirs > 0 || all.is_empty() || found.catalogue_match).then_some(theirs)
    }
}

pub struct Cards {
    cards: Vec<Card>,
    /// For each place among the recordings, that of its card.
    card_of: Vec<u32>,
    /// From the start of the earliest decade to the latest year.
    years: RangeInclusive<i16>,
    numbers: Vec<u32>,
    names: Vec<String>,
}

impl Cards {
    /// The cards lie in the order in which a search comes to them, which is that of the places `indexed`.
    /// `voices` are those of the recordings that have any, by their places.
    pub fn of(
        recordings: &[Arc<Recording>],
        indexed: impl Iterator<Item = usize>,
        mut voices: HashMap<usize, Arc<Voices>>,
    ) -> Self {
        let (mut names, mut numbers, mut known) = (Vec::new(), Vec::new(), HashMap::default());
        let mut card = |place: usize| {
            let recording @ Recording { description, dates, .. } = &*recordings[place];
            let voices = voices.remove(&place);
            let mut numbered = |listed: &mut dyn Iterator<Item = &str>| {
                let number = |name: &str| {
                    *known.entry(comparable(name)).or_insert_with(|| {
                        names.push(name.to_owned());
                        names.len() as u32 - 1
                    })
                };
                let mut listed: Vec<u32> = listed.map(number).collect();
                listed.sort_unstable();
                listed.dedup();
                numbers.extend(&listed);
                (numbers.len() - listed.len()) as u32..numbers.len() as u32
            };
            let collection = Some(description.collection.trim()).filter(|name| !name.is_empty());
            let ranges = [
                numbered(
                    &mut listed(&description.speaker)
                        .chain(voices.iter().flat_map(|own| own.names())),
                ),
                numbered(&mut collection.into_iter()),
                numbered(&mut listed(&recording.language_names().join(";"))),
            ];
            let voices = voices.map(|voices| {
                let share =
                    |at: u32| voices.share_of(&names[numbers[at as usize] as usize], description);
                let shares = ranges[0].clone().map(share).collect();
                Box::new((voices, shares))
            });
            let years = dates
                .map(|dates| dates.earliest.unwrap_or(dates.latest).year()..=dates.latest.year());
            Card { years, names: ranges, voices }
        };
        let (mut cards, mut card_of) = (Vec::new(), vec![u32::MAX; recordings.len()]);
        for place in indexed.chain(0..recordings.len()) {
            if card_of[place] == u32::MAX {
                card_of[place] = cards.len() as u32;
                cards.push(card(place));
            }
        }
        let years = || cards.iter().flat_map(|card| &card.years);
        let first = years().map(|years| years.start() / 10 * 10).min().unwrap_or(0);
        let years = first..=years().map(|years| *years.end()).max().unwrap_or(0);
        Self { cards, card_of, years, numbers, names }
    }

    fn card(&self, place: usize) -> &Card {
        &self.cards[self.card_of[place] as usize]
    }

    /// For speakers, collections and languages: whether each name will do, unless any will.
    fn wanted(&self, filters: &Filters) -> [Option<Vec<bool>>; 3] {
        let languages = filters.languages.iter().flat_map(|name| Language::usual_names(name));
        let languages = languages.map(String::from).collect();
        [&filters.speakers, &filters.collections, &languages].map(|wanted| {
            let wanted: Vec<String> = wanted.iter().map(|name| comparable(name)).collect();
            let is_wanted = |name: &String| wanted.contains(&comparable(name));
            (!wanted.is_empty()).then(|| self.names.iter().map(is_wanted).collect())
        })
    }

    /// A card's names of each kind, and whether one of them is wanted.
    #[inline(always)]
    fn named(&self, card: &Card, wanted: &[Option<Vec<bool>>; 3]) -> ([&[u32]; 3], [bool; 3]) {
        let (mut numbers, mut named) = ([&[][..]; 3], [true; 3]);
        for (kind, at) in card.names.iter().enumerate() {
            numbers[kind] = &self.numbers[at.start as usize..at.end as usize];
            if let Some(wanted) = &wanted[kind] {
                named[kind] = numbers[kind].iter().any(|&name| wanted[name as usize]);
            }
        }
        (numbers, named)
    }

    /// The places of the recordings that pass.
    pub fn passing<'a>(&'a self, filters: &'a Filters) -> impl Iterator<Item = usize> + 'a {
        let wanted = self.wanted(filters);
        let passes =
            move |card: &Card| is_dated(card, filters) && self.named(card, &wanted).1 == [true; 3];
        (0..self.cards.len()).filter(move |&place| passes(self.card(place)))
    }

    /// Keeps those of `found` that pass, each with only the `passages` of the speakers wanted.
    pub fn narrow(
        &self,
        found: &mut Vec<RankedRecording>,
        passages: &mut [RankedPassage],
        filters: &Filters,
    ) -> Facets {
        let wanted = self.wanted(filters);
        let [mut years, mut decades] = [(); 2].map(|()| vec![(0, 0); self.years.len()]);
        let place = |year: i16| (year - self.years.start()) as usize;
        let mut names = [(); 3].map(|()| vec![(0, 0); self.names.len()]);
        found.retain_mut(|one| {
            let card = self.card(one.recording);
            let (numbers, mut named) = self.named(card, &wanted);
            let dated = is_dated(card, filters);
            // Speakers are counted before the passages of those who are not wanted go.
            if dated && named[1] && named[2] {
                for (speaker, &name) in numbers[0].iter().enumerate() {
                    if let Some(hits) = card.hits_of(speaker, one, passages) {
                        add(&mut names[0][name as usize], hits);
                    }
                }
            }
            if let Some(wanted) = wanted[0].as_ref().filter(|_| named[0] && card.voices.is_some()) {
                let mut speakers =
                    (0..numbers[0].len()).filter(|&at| wanted[numbers[0][at] as usize]);
                let all = speakers.clone();
                named[0] = speakers.any(|speaker| card.hits_of(speaker, one, passages).is_some());
                one.keep(passages, |passage| {
                    all.clone().any(|speaker| card.says(speaker, passage))
                });
            }
            let count = |tally: &mut (usize, usize)| add(tally, one.passages.len());
            let failed = named.iter().filter(|passes| !**passes).count() + usize::from(!dated);
            if let Some(span) = card.years.as_ref().filter(|_| failed == usize::from(!dated)) {
                count(&mut years[place(span.start().midpoint(*span.end()))]);
                decades_of(span).for_each(|decade| count(&mut decades[place(decade)]));
            }
            for kind in (1..3).filter(|&kind| failed == usize::from(!named[kind])) {
                numbers[kind].iter().for_each(|&name| count(&mut names[kind][name as usize]));
            }
            failed == 0
        });
        let [years, decades] = [years, decades].map(|tallies| {
            self.years.clone().zip(tallies).filter(|(_, tally)| tally.0 > 0).map(facet).collect()
        });
        let [speakers, collections, languages] = names.map(|tallies| {
            let used = self.names.iter().zip(tallies).filter(|(_, tally)| tally.0 > 0);
            let mut facets: Vec<_> =
                used.map(|(name, tally)| facet((name.clone(), tally))).collect();
            facets.sort_by(|a, b| {
                b.recordings.cmp(&a.recordings).then_with(|| a.value.cmp(&b.value))
            });
            facets
        });
        Facets { years, decades, speakers, collections, languages }
    }
}

/// Counts one recording.
fn add(tally: &mut (usize, usize), hits: usize) {
    *tally = (tally.0 + 1, tally.1 + hits);
}

fn facet<T>((value, (recordings, hits)): (T, (usize, usize))) -> Facet<T> {
    Facet { value, recordings, hits }
}

fn decades_of(years: &RangeInclusive<i16>) -> impl Iterator<Item = i16> {
    (years.start() / 10..=years.end() / 10).map(|decade| decade * 10)
}

fn is_dated(card: &Card, Filters { from, to, decades, .. }: &Filters) -> bool {
    let Some(years) = &card.years else {
        return from.is_none() && to.is_none() && decades.is_empty();
    };
    let is_wanted = |decade: i16| decades.iter().any(|wanted| wanted / 10 == decade / 10);
    from.is_none_or(|from| from <= *years.end())
        && to.is_none_or(|to| to >= *years.start())
        && (decades.is_empty() || decades_of(years).any(is_wanted))
}
