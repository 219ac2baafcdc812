//! How sure is each word, and what else may have been said there?

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::spelling::unmarked;
use crate::text::sentences::TERMINATORS;
use crate::text::{folded, trimmed};
use crate::transcript::{Alternative, Word};

/// Two hearings of one word are no further apart than this.
const NEAR_MS: i64 = 240;
const MOST_ALTERNATIVES: usize = 8;
const LEAST_POSTERIOR: f32 = 0.02;
/// A word further than this from every word of the best path has no place among their rivals.
const FURTHEST_MS: i64 = 400;
/// A word stays if this share of the samples has anything in its place.
const LEAST_HEARD: f32 = 0.45;

/// A word of the best path, and what the samples have there.
struct Slot {
    word: Word,
    spelling: String,
    /// By their words' spellings: how many samples have that phrase, and the words of the first.
    phrases: BTreeMap<Vec<String>, (u32, Vec<Word>)>,
}

/// Puts in the place of each word of `best` what most `samples` have there, with its posterior and
/// the N-best list of the rest. The samples are transcripts drawn by their probability.
pub fn consensus(best: Vec<Word>, samples: impl Iterator<Item = Vec<Word>>) -> Vec<Word> {
    let slot = |word: Word| {
        let spelling = folded(&word.text);
        let phrases = BTreeMap::from([(vec![spelling.clone()], (0, vec![word.clone()]))]);
        Slot { word, spelling, phrases }
    };
    let mut slots: Vec<Slot> = best.into_iter().map(slot).collect();
    let total = samples.map(|sample| vote(&mut slots, sample)).count();
    let mut words: Vec<Word> = Vec::new();
    for slot in slots {
        let marks = slot.word.text[unmarked(&slot.word.text)..].to_owned();
        let chosen = slot.decide(total as f32);
        // The neighbours are the best path's, so the punctuation between them must be too.
        let needs_marks = !chosen.is_empty() || marks.contains(TERMINATORS);
        words.extend(chosen);
        if let Some(Word { text, .. }) = words.last_mut().filter(|_| needs_marks) {
            text.replace_range(unmarked(text).., &marks);
        }
    }
    words
}

/// Gives each slot one vote at most, for all the sample's words that fall to it.
fn vote(slots: &mut [Slot], sample: Vec<Word>) {
    let mut heard = vec![(Vec::new(), Vec::new()); slots.len()];
    for word in sample {
        let spelling = folded(&word.text);
        let closeness = |&place: &usize| slots[place].word.overlap_ms(&word);
        let within = |ms: i64| (0..slots.len()).filter(move |place| closeness(place) > -ms);
        let same = |&place: &usize| {
            slots[place].spelling == spelling && !heard[place].0.contains(&spelling)
        };
        let agreed = within(NEAR_MS).filter(same).max_by_key(closeness);
        if let Some(place) = agreed.or_else(|| within(FURTHEST_MS).max_by_key(closeness)) {
            heard[place].0.push(spelling);
            heard[place].1.push(word);
        }
    }
    for (slot, (spellings, words)) in slots.iter_mut().zip(heard) {
        if !words.is_empty() {
            slot.phrases.entry(spellings).or_insert((0, words)).0 += 1;
        }
    }
}

impl Slot {
    fn decide(self, total: f32) -> Vec<Word> {
        let mut ranked: Vec<_> = self.phrases.into_iter().collect();
        ranked.sort_by_key(|(spellings, (count, _))| (Reverse(*count), spellings.len()));
        let share_with = |test: &dyn Fn(&[String]) -> bool| {
            let having = ranked.iter().filter(|(spellings, _)| test(spellings));
            having.map(|(_, (count, _))| *count as f32).sum::<f32>() / total
        };
        if share_with(&|_| true) < LEAST_HEARD {
            return Vec::new();
        }
        let (chosen, (_, words)) = &ranked[0];
        let mut words = words.clone();
        for (word, spelling) in words.iter_mut().zip(chosen) {
            word.confidence = share_with(&|spellings| spellings.contains(spelling));
        }
        let says_more = |spellings: &[String]| spellings.iter().any(|word| !chosen.contains(word));
        let others = ranked.iter().filter(|(spellings, _)| says_more(spellings)).map(
            |(_, (count, words))| Alternative {
                text: words.iter().map(|word| trimmed(&word.text)).collect::<Vec<_>>().join(" "),
                posterior: *count as f32 / total,
            },
        );
        let likely = others.filter(|other| other.posterior >= LEAST_POSTERIOR);
        words[0].alternatives = likely.take(MOST_ALTERNATIVES).collect();
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{spoken, text_of};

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

    #[test]
    fn a_word_that_most_samples_have_is_put_in_and_a_distant_one_is_no_rival() {
        let distant = [spoken("Houston", 400), spoken("over", 5_000)].concat();
        let samples = [spoken("roger Houston", 0), spoken("Roger, Houston", 0), distant];
        let words = consensus(spoken("Houston.", 400), samples.into_iter());
        let found: Vec<_> =
            words.iter().map(|w| (w.text.as_str(), w.confidence, w.alternatives.len())).collect();
        assert_eq!(found, [("roger", 2.0 / 3.0, 0), ("Houston.", 1.0, 0)]);
    }
}
