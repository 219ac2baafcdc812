//! Where a word may have been said although the transcript has another.

use anyhow::Result;

use super::lookup::Occurrences;
use super::reading::Reading;
use crate::search::index::phonetic::{BEFORE_POSTERIOR, each_gram, sounds_in};
use crate::search::index::view::{Occurrence, settle};
use crate::search::query::{Pattern, Query, Role};
use crate::search::rank::{Clue, GRAM};
use crate::text::nearly::Nearly;
use crate::text::nearly::{MARKS, TWO_WORDS};
use crate::text::sound::Pronunciation;
use crate::text::{is_slur, sound};

/// Fewer sounds than this are too like too many words.
const FEWEST_SOUNDS: usize = 3;
/// With this many, a word is looked for even where the recogniser was sure of another.
const DISTINCTIVE: usize = 5;
/// No likeness is worth more than this, in the units of [`sound::swap_cost`].
const HIGHEST_COST: usize = 5;
/// A word is rare if it is said no more than this, plus once in a million.
const RARE: usize = 10;
/// What the very same sounds count for, where the word itself counts 1.
const SOUND_WEIGHT: f32 = 0.3;
/// The rarest grams are used, for as long as their occurrences fit in this many.
const GRAM_BUDGET: usize = 500_000;

/// The highest cost at which each kind of heard word will do.
struct Limits {
    /// No less than the others.
    doubtful: usize,
    rare: Option<usize>,
    any: Option<usize>,
}

impl Limits {
    fn strict(sounds: &str) -> Self {
        let limit = sounds.len() / 4;
        Self {
            doubtful: limit.min(HIGHEST_COST),
            rare: None,
            any: (sounds.len() >= DISTINCTIVE).then_some(limit),
        }
    }

    /// A word that is nowhere in the transcripts may be one that the recogniser does not know.
    fn of_word(sounds: &str, is_unheard: bool) -> Self {
        let loose = (sounds.len() / 2).clamp(2, HIGHEST_COST);
        Self { doubtful: loose, rare: is_unheard.then_some(loose), ..Self::strict(sounds) }
    }
}

impl Reading<'_> {
    /// Adds to what was `found` of the query's single words. Quoted ones mean only themselves.
    pub fn add_possible(&self, query: &Query, found: &mut [Occurrences]) -> Result<()> {
        let mut before: Option<(usize, String)> = None;
        for (number, (sought, role)) in query.sought.iter().enumerate() {
            let earlier = before.take();
            let Pattern::Word(token) = &sought.pattern else { continue };
            let is_guessable = sought.part.is_none() && *role != Role::Excludes && !is_slur(token);
            let Some(term) = self.language.term(token).filter(|_| is_guessable) else { continue };
            let mut guesses = self.alternatives(&term)?;
            guesses.extend(self.as_staff_say(token)?);
            guesses.extend(self.in_compounds(token, &query.loose)?);
            if let Some(sounds) = sounds_in(self.language, token) {
                let is_unheard = found[number].said.is_empty();
                guesses.extend(self.sounding_like(&sounds, Limits::of_word(&sounds, is_unheard))?);
                guesses.extend(self.in_two_words(&sounds)?);
                // Two words may have been written as one that is spelt otherwise.
                if let Some((first, mut both)) = earlier {
                    sound::append(&mut both, &sounds);
                    let mut joined = self.sounding_like(&both, Limits::strict(&both))?;
                    joined.retain(|one| {
                        one.tokens == 1
                            && ![first, number]
                                .iter()
                                .any(|&half| is_sure_at(&found[half].said, one))
                    });
                    add(&mut found[first].said, joined.clone());
                    guesses.extend(joined);
                }
                before = Some((number, sounds));
            }
            add(&mut found[number].said, guesses);
        }
        Ok(())
    }

    /// Where a name that staff have said how to say is written as it sounds, or the other way about.
    fn as_staff_say(&self, token: &str) -> Result<Vec<Occurrence>> {
        let mut guesses = Vec::new();
        for (name, said) in self.pronunciations.iter().flat_map(Pronunciation::pairs) {
            let [name, said] = [name, said].map(|text| self.language.normalised(text));
            if said == [token] {
                guesses.extend(guessed(self.find(self.fields.said.exact, &name)?, SOUND_WEIGHT));
            } else if name.last().is_some_and(|last| last == token) && !said.is_empty() {
                if !said.iter().all(|word| self.language.is_stop_word(word)) {
                    guesses
                        .extend(guessed(self.find(self.fields.said.exact, &said)?, SOUND_WEIGHT));
                }
                if let Some(sounds) = sound::sounds_of(&said.join(" ")) {
                    let strict = Limits::strict(&sounds);
                    let limits = Limits { any: Some(strict.doubtful), ..strict };
                    guesses.extend(self.sounding_like(&sounds, limits)?);
                }
            }
        }
        Ok(guesses)
    }

    /// Where it is written as one word with its neighbour among the `loose` ones.
    fn in_compounds(&self, token: &String, loose: &[String]) -> Result<Vec<Occurrence>> {
        let mut guesses = Vec::new();
        for compound in loose.windows(2).filter(|pair| pair.contains(token)).map(<[_]>::concat) {
            if let Some(term) = self.language.term(&compound) {
                guesses.extend(guessed(self.find(self.fields.said.terms, &[term])?, SOUND_WEIGHT));
            }
        }
        Ok(guesses)
    }

    fn alternatives(&self, term: &str) -> Result<Vec<Occurrence>> {
        let (field, mut guesses) = (self.fields.heard.alternatives, Vec::new());
        for term in self.completions(field, &format!("{term}{BEFORE_POSTERIOR}"))? {
            let tenths = term.chars().next_back().and_then(|digit| digit.to_digit(10)).unwrap_or(0);
            guesses.extend(guessed(self.find(field, &[term])?, (tenths as f32 + 0.5) / 10.0));
        }
        Ok(guesses)
    }

    fn sounding_like(&self, sounds: &str, limits: Limits) -> Result<Vec<Occurrence>> {
        let (field, length, mut guesses) = (self.fields.heard.sounds, sounds.len(), Vec::new());
        let Some(nearly) =
            Nearly::sounding(sounds, limits.doubtful as u8).filter(|_| length >= FEWEST_SOUNDS)
        else {
            return Ok(guesses);
        };
        for term in self.terms_like(field, &nearly)? {
            let cost = usize::from(nearly.cost(&term));
            let allows = |limit: Option<usize>| limit.is_some_and(|limit| cost <= limit);
            let will_do = term.ends_with(MARKS)
                || allows(limits.any)
                || (allows(limits.rare)
                    && self.count(field, &term)? <= RARE + self.tokens as usize / 1_000_000);
            if will_do {
                let likeness = 1.0 - cost as f32 / (length + 1) as f32;
                let weight = SOUND_WEIGHT * likeness;
                let tokens = 1 + u16::from(term.ends_with(TWO_WORDS));
                guesses.extend(
                    guessed(self.find(field, &[term])?, weight)
                        .map(|one| Occurrence { tokens, ..one }),
                );
            }
        }
        Ok(guesses)
    }

    /// Where the recogniser was sure of two words that make these sounds together.
    fn in_two_words(&self, sounds: &str) -> Result<Vec<Occurrence>> {
        let mut guesses = Vec::new();
        for cut in (2..sounds.len().saturating_sub(1)).filter(|_| sounds.len() >= DISTINCTIVE) {
            // The sound where they meet may be in both.
            for halves in [[&sounds[..cut], &sounds[cut..]], [&sounds[..cut], &sounds[cut - 1..]]] {
                guesses
                    .extend(guessed(self.find(self.fields.heard.sounds, &halves)?, SOUND_WEIGHT));
            }
        }
        Ok(guesses)
    }

    /// The runs of letters in the query's loose words, many of which outlive a mishearing.
    pub fn gram_clues(&self, query: &Query) -> Result<Vec<Clue>> {
        // Their letters would lift the passages where they mean least.
        if self.are_guests_stop_words(&query.loose) {
            return Ok(Vec::new());
        }
        let (field, mut grams, mut counted) = (self.fields.heard.grams, Vec::new(), Vec::new());
        each_gram(query.loose.iter().map(String::as_str), |_, gram| grams.push(gram.to_owned()));
        grams.sort_unstable();
        grams.dedup();
        for gram in grams {
            counted.push((self.count(field, &gram)?, gram));
        }
        counted.sort_unstable();
        let mut spent = 0;
        let affordable = counted.into_iter().take_while(|(count, _)| {
            spent += count;
            spent <= GRAM_BUDGET
        });
        affordable
            .map(|(_, gram)| Ok(Clue { occurrences: self.find(field, &[gram])?, weight: GRAM }))
            .collect()
    }
}

fn guessed(occurrences: Vec<Occurrence>, weight: f32) -> impl Iterator<Item = Occurrence> {
    occurrences.into_iter().map(move |one| Occurrence { sure: false, weight, ..one })
}

/// Whether the transcript has the very word somewhere in a guess's tokens.
fn is_sure_at(said: &[Occurrence], guess: &Occurrence) -> bool {
    starts_sure(&said[said.partition_point(|one| one.place() < guess.place())..], guess)
}

fn starts_sure(from_there: &[Occurrence], guess: &Occurrence) -> bool {
    from_there
        .iter()
        .take_while(|one| one.place() < (guess.document, guess.end()))
        .any(|one| one.sure)
}

fn add(said: &mut Vec<Occurrence>, mut guesses: Vec<Occurrence>) {
    guesses.sort_by_key(Occurrence::place);
    let mut ahead = &said[..];
    guesses.retain(|guess| {
        ahead = &ahead[ahead.iter().take_while(|one| one.place() < guess.place()).count()..];
        !starts_sure(ahead, guess)
    });
    if !guesses.is_empty() {
        said.extend(guesses);
        settle(said);
        // Of two guesses that overlap, the likelier stays.
        said.dedup_by(|later, kept| {
            let overlaps = !later.sure && !kept.sure && later.place() < (kept.document, kept.end());
            if overlaps && later.weight > kept.weight {
                *kept = *later;
            }
            overlaps
        });
    }
}
