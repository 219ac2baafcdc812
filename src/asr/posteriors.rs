//! How sure is each word, and what else may have been said there?

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::text::{folded, trimmed};
use crate::transcript::{Alternative, Word, text_of};

/// Two hearings of one word are no further apart than this.
const NEAR_MS: i64 = 240;
const MOST_ALTERNATIVES: usize = 8;
const LEAST_POSTERIOR: f32 = 0.02;
/// A word stays if this share of the samples has anything in its place.
const LEAST_HEARD: f32 = 0.4;

/// A word of the best path, and what the samples have there.
struct Slot {
    word: Word,
    spelling: String,
    agreeing: u32,
    /// By spelling: how many samples have it, and the words of the first.
    rivals: BTreeMap<String, (u32, Vec<Word>)>,
}

/// Puts in the place of each word of `best` what most `samples` have there, with its posterior and
/// the N-best list of the rest. The samples are transcripts drawn by their probability.
pub fn consensus(best: Vec<Word>, samples: impl Iterator<Item = Vec<Word>>) -> Vec<Word> {
    let slot = |word: Word| Slot {
        spelling: folded(&word.text),
        word,
        agreeing: 0,
        rivals: BTreeMap::new(),
    };
    let mut slots: Vec<Slot> = best.into_iter().map(slot).collect();
    let total = samples.map(|sample| vote(&mut slots, sample)).count();
    slots.into_iter().flat_map(|slot| slot.decide(total as f32)).collect()
}

fn vote(slots: &mut [Slot], sample: Vec<Word>) {
    let mut heard = vec![(false, Vec::new()); slots.len()];
    for word in sample {
        let same = |&place: &usize| {
            let slot = &slots[place];
            !heard[place].0 && (slot.word.text == word.text || slot.spelling == folded(&word.text))
        };
        let closeness = |&place: &usize| overlap_ms(&slots[place].word, &word);
        let near = (0..slots.len()).filter(|place| closeness(place) > -NEAR_MS);
        if let Some(place) = near.filter(same).max_by_key(closeness) {
            heard[place].0 = true;
        } else if let Some(place) = (0..slots.len()).max_by_key(closeness) {
            heard[place].1.push(word);
        }
    }
    for (slot, (agrees, others)) in slots.iter_mut().zip(heard) {
        slot.agreeing += u32::from(agrees);
        if !others.is_empty() {
            slot.rivals.entry(folded(&text_of(&others))).or_insert((0, others)).0 += 1;
        }
    }
}

impl Slot {
    fn decide(self, total: f32) -> Vec<Word> {
        let share = |count: u32| count as f32 / total;
        let written = self.word.text.clone();
        let mut ranked = vec![(self.agreeing, vec![self.word])];
        ranked.extend(self.rivals.into_values());
        if share(ranked.iter().map(|(count, _)| count).sum()) < LEAST_HEARD {
            return Vec::new();
        }
        ranked.sort_by_key(|(count, _)| Reverse(*count));
        let (count, mut words) = ranked.remove(0);
        words.iter_mut().for_each(|word| word.confidence = share(count));
        let alternative = |(count, words): &(u32, Vec<Word>)| Alternative {
            text: words.iter().map(|word| trimmed(&word.text)).collect::<Vec<_>>().join(" "),
            posterior: share(*count),
        };
        let others = ranked.iter().map(alternative).take(MOST_ALTERNATIVES);
        words[0].alternatives = others.filter(|other| other.posterior >= LEAST_POSTERIOR).collect();
        // The neighbours are the best path's, so the punctuation between them must be too.
        let bare = |text: &str| text.trim_end_matches([',', '.', '?', '!']).len();
        if let Some(Word { text, .. }) = words.last_mut() {
            text.replace_range(bare(text).., &written[bare(&written)..]);
        }
        words
    }
}

/// Negative where there is a gap between them.
fn overlap_ms(a: &Word, b: &Word) -> i64 {
    i64::from(a.end_ms.min(b.end_ms)) - i64::from(a.start_ms.max(b.start_ms))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    #[test]
    fn each_place_gets_its_likeliest_word_and_the_rivals_in_order() {
        let mut split = spoken("one giant lee p.", 0);
        (split[2].end_ms, split[3].start_ms, split[3].end_ms) = (950, 950, 1_100);
        let samples =
            ["One giant leet uh", "one, giant leap!", "won giant Leap"].map(|s| spoken(s, 0));
        let words = consensus(spoken("One giant leet. Uh", 0), samples.into_iter().chain([split]));
        assert_eq!(text_of(&words), "One giant leap.");
        let found: Vec<_> = (words.iter())
            .map(|word| {
                let others = word.alternatives.iter().map(|a| (a.text.as_str(), a.posterior));
                (word.confidence, others.collect::<Vec<_>>())
            })
            .collect();
        assert_eq!(
            found,
            [
                (0.75, vec![("won", 0.25)]),
                (1.0, vec![]),
                (0.5, vec![("leet", 0.25), ("lee p", 0.25)])
            ]
        );
    }
}
