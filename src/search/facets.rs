//! Narrowing results by what the catalogue says, and counting them by it.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use serde::Serialize;

use super::Filters;
use crate::archive::Recording;
use crate::text::Language;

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
}

pub struct Cards {
    cards: Vec<Card>,
    numbers: Vec<u32>,
    names: Vec<String>,
}

impl Cards {
    pub fn of(recordings: &[Recording]) -> Self {
        let (mut names, mut numbers, mut known) = (Vec::new(), Vec::new(), HashMap::default());
        let mut numbered = |cell: &str, separators: &[char]| {
            let listed = cell.split(separators).map(str::trim).filter(|name| !name.is_empty());
            let number = |name: &str| {
                *known.entry(name.to_lowercase()).or_insert_with(|| {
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
        let card = |recording @ Recording { description, dates, .. }: &Recording| Card {
            years: dates
                .map(|dates| dates.earliest.unwrap_or(dates.latest).year()..=dates.latest.year()),
            names: [
                numbered(&description.speaker, &[';', '|']),
                numbered(&description.collection, &[]),
                numbered(&recording.language_names().join(";"), &[';']),
            ],
        };
        Self { cards: recordings.iter().map(card).collect(), numbers, names }
    }

    /// Keeps those of `found` that pass. `about` gives the number of one's recording, and of its hits.
    pub fn narrow<T>(
        &self,
        found: &mut Vec<T>,
        filters: &Filters,
        about: impl Fn(&T) -> (usize, usize),
    ) -> Facets {
        let languages = filters.languages.iter().flat_map(|name| Language::usual_names(name));
        let languages = languages.map(String::from).collect();
        let wanted = [&filters.speakers, &filters.collections, &languages].map(|wanted| {
            let wanted: Vec<String> =
                wanted.iter().map(|name| name.trim().to_lowercase()).collect();
            let is_wanted = |name: &String| wanted.contains(&name.to_lowercase());
            (!wanted.is_empty()).then(|| self.names.iter().map(is_wanted).collect::<Vec<_>>())
        });
        let (mut years, mut decades) = (HashMap::default(), HashMap::default());
        let mut names = [(); 3].map(|()| vec![(0, 0); self.names.len()]);
        found.retain(|one| {
            let (recording, hits) = about(one);
            let card = &self.cards[recording];
            let numbers =
                card.names.clone().map(|at| &self.numbers[at.start as usize..at.end as usize]);
            let count = |tally: &mut (usize, usize)| *tally = (tally.0 + 1, tally.1 + hits);
            let named = [0, 1, 2].map(|kind| {
                let has_one =
                    |wanted: &Vec<bool>| numbers[kind].iter().any(|&name| wanted[name as usize]);
                wanted[kind].as_ref().is_none_or(has_one)
            });
            let dated = is_dated(card, filters);
            let failed = named.iter().filter(|passes| !**passes).count() + usize::from(!dated);
            if let Some(span) = card.years.as_ref().filter(|_| failed == usize::from(!dated)) {
                count(years.entry(span.start().midpoint(*span.end())).or_default());
                decades_of(span).for_each(|decade| count(decades.entry(decade).or_default()));
            }
            for kind in (0..3).filter(|&kind| failed == usize::from(!named[kind])) {
                numbers[kind].iter().for_each(|&name| count(&mut names[kind][name as usize]));
            }
            failed == 0
        });
        let [years, decades] = [years, decades].map(|tallies| {
            let mut facets: Vec<_> = tallies.into_iter().map(facet).collect();
            facets.sort_unstable_by_key(|facet| facet.value);
            facets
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
