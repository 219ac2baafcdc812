//! How sure is each word, and what else may have been said there?

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::text::{folded, trimmed};
use crate::transcript::{Alternative, Word};

/// Two hearings of one word are no further apart than this.
const NEAR_MS: i64 = 240;
const MOST_ALTERNATIVES: usize = 8;
const LEAST_POSTERIOR: f32 = 0.02;

/// Gives each word of `best` its share of `samples` that agree with it, and the N-best list of
/// what the others have in its place. The samples are transcripts drawn by their probability.
pub fn annotate(mut best: Vec<Word>, samples: impl Iterator<Item = Vec<Word>>) -> Vec<Word> {
    let spellings: Vec<String> = best.iter().map(|word| folded(&word.text)).collect();
    let mut agreeing = vec![0; best.len()];
    let mut rivals = vec![HashMap::<String, (u32, String)>::new(); best.len()];
    let mut total = 0;
    for sample in samples {
        total += 1;
        let mut heard = vec![(false, Vec::new()); best.len()];
        for word in &sample {
            let same = |&place: &usize| {
                !heard[place].0
                    && (best[place].text == word.text || spellings[place] == folded(&word.text))
            };
            let closeness = |&place: &usize| overlap_ms(&best[place], word);
            let near = (0..best.len()).filter(|place| closeness(place) > -NEAR_MS);
            if let Some(place) = near.filter(same).max_by_key(closeness) {
                heard[place].0 = true;
            } else if let Some(place) = (0..best.len()).max_by_key(closeness) {
                heard[place].1.push(trimmed(&word.text));
            }
        }
        for (place, (agrees, others)) in heard.into_iter().enumerate() {
            agreeing[place] += u32::from(agrees);
            if !others.is_empty() {
                let text = others.join(" ");
                rivals[place].entry(folded(&text)).or_insert((0, text)).0 += 1;
            }
        }
    }
    let share = |count: u32| count as f32 / total as f32;
    for ((word, agreeing), rivals) in best.iter_mut().zip(agreeing).zip(rivals) {
        let mut rivals: Vec<_> = rivals.into_values().map(|(n, text)| (Reverse(n), text)).collect();
        rivals.sort();
        word.confidence = share(agreeing);
        word.alternatives = (rivals.into_iter().take(MOST_ALTERNATIVES))
            .map(|(count, text)| Alternative { text, posterior: share(count.0) })
            .filter(|alternative| alternative.posterior >= LEAST_POSTERIOR)
            .collect();
    }
    best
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
    fn each_word_gets_its_share_and_its_rivals_in_order() {
        let mut split = spoken("one giant lee p.", 0);
        (split[2].end_ms, split[3].start_ms, split[3].end_ms) = (950, 950, 1_100);
        let samples =
            ["One giant leet", "one, giant leap!", "won giant Leap"].map(|s| spoken(s, 0));
        let words = annotate(spoken("One giant leet.", 0), samples.into_iter().chain([split]));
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
                (0.25, vec![("leap", 0.5), ("lee p", 0.25)])
            ]
        );
    }
}
