//! Choosing again among doubtful words and their alternatives, by the sense that each choice makes.
//!
//! Neighbouring doubtful words make a region. The likeliest paths through a region are each read with
//! the words around them, and the language model's scores are added to the recogniser's.

use std::ops::Range;

use crate::nn::vector::{argmax, softmax};
use crate::text::{is_slur, tokens, trimmed, with_capital};
use crate::transcript::{Alternative, Word, text_of};

/// What the language model's log probabilities count for, beside the recogniser's.
const WEIGHT: f32 = 0.3;
/// A path is read if it has this share of the posterior of the words as they stand.
const LEAST_SHARE: f32 = 0.05;
const REGION_PATHS: usize = 6;
/// The least context that a region is read in.
const WORDS_BEFORE: usize = 30;
const WORDS_AFTER: usize = 4;
const LONGEST_REGION: usize = 3;
/// The regions that are read together span no more words than this, and have no more paths.
const STRETCH_WORDS: usize = 100;
const STRETCH_PATHS: usize = 40;

/// Some regions that lie near each other, with the words around them.
pub struct Stretch {
    /// The number of the first word in the transcript.
    first: usize,
    words: Vec<Word>,
    regions: Vec<Region>,
}

struct Region {
    words: Range<usize>,
    /// The first is the words as they stand.
    paths: Vec<Path>,
}

#[derive(Clone, Default)]
struct Path {
    /// For each word of the region, the number of one of its [`choices`].
    choices: Vec<usize>,
    /// The log of its posterior.
    score: f32,
}

/// What is to take the place of the word of this number.
pub struct Change(usize, Vec<Word>);

/// The word itself, and then its alternatives.
fn choices(word: &Word) -> Vec<Alternative> {
    let own = Alternative { text: trimmed(&word.text).into(), posterior: word.confidence };
    [own].into_iter().chain(word.alternatives.iter().cloned()).collect()
}

/// Only the words whose numbers `may_change` are reconsidered.
pub fn stretches(words: &[Word], may_change: impl Fn(usize) -> bool) -> Vec<Stretch> {
    let is_open = |&at: &usize| {
        !words[at].alternatives.is_empty() && !trimmed(&words[at].text).is_empty() && may_change(at)
    };
    let open = Vec::from_iter((0..words.len()).filter(is_open));
    let runs = open.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(LONGEST_REGION));
    let regions = runs.map(|run| Region::new(words, run[0]..run[0] + run.len()));
    let mut regions = regions.filter(|region| region.paths.len() > 1).peekable();
    let mut stretches = Vec::new();
    while let Some(region) = regions.next() {
        let (start, mut paths, mut own) = (region.words.start, region.paths.len(), vec![region]);
        while let Some(next) = regions.next_if(|next| {
            next.words.end <= start + STRETCH_WORDS && paths + next.paths.len() <= STRETCH_PATHS
        }) {
            paths += next.paths.len();
            own.push(next);
        }
        let first = start.saturating_sub(WORDS_BEFORE);
        let end = words.len().min(own[own.len() - 1].words.end + WORDS_AFTER);
        own.iter_mut().for_each(|one| one.words = one.words.start - first..one.words.end - first);
        stretches.push(Stretch { first, words: words[first..end].into(), regions: own });
    }
    stretches
}

impl Region {
    fn new(all: &[Word], words: Range<usize>) -> Self {
        let mut paths = vec![Path::default()];
        for word in &all[words.clone()] {
            let is_offered = |(number, choice): &(usize, Alternative)| {
                *number == 0 || !tokens(&choice.text).iter().any(|token| is_slur(token))
            };
            let offered = Vec::from_iter(choices(word).into_iter().enumerate().filter(is_offered));
            let longer = |path: &Path| {
                Vec::from_iter(offered.iter().map(|(number, choice)| Path {
                    choices: [&path.choices[..], &[*number]].concat(),
                    score: path.score + choice.posterior.max(1e-3).ln(),
                }))
            };
            paths = paths.iter().flat_map(longer).collect();
            paths[1..].sort_by(|a, b| b.score.total_cmp(&a.score));
            let least = paths[0].score + LEAST_SHARE.ln();
            paths.retain(|path| path.score >= least);
            paths.truncate(REGION_PATHS);
        }
        Self { words, paths }
    }
}

impl Stretch {
    /// `compare` gives the log probabilities of groups of rival texts, each of which begins with `prompt`.
    pub fn rescored(
        &self,
        prompt: &str,
        compare: impl FnOnce(&[Vec<String>]) -> Vec<Vec<f32>>,
    ) -> Vec<Change> {
        let texts = |region: &Region| {
            let after = &self.words[region.words.end..];
            let text = |path| {
                let before = &self.words[..region.words.start];
                let words =
                    [before, &self.along(region, path), &after[..after.len().min(WORDS_AFTER)]];
                format!("{prompt}{}", text_of(&words.concat()))
            };
            region.paths.iter().map(text).collect()
        };
        let scores = compare(&Vec::from_iter(self.regions.iter().map(texts)));
        self.regions
            .iter()
            .zip(scores)
            .flat_map(|(region, own)| self.decide(region, &own))
            .collect()
    }

    fn along(&self, region: &Region, path: &Path) -> Vec<Word> {
        let chosen = region.words.clone().zip(&path.choices);
        chosen.flat_map(|(at, &choice)| self.written(at, choice)).collect()
    }

    /// One of a word's choices, with that word's time and punctuation.
    fn written(&self, at: usize, choice: usize) -> Vec<Word> {
        let word = &self.words[at];
        let mut text = choices(word).swap_remove(choice).text;
        let opens = at.checked_sub(1).is_none_or(|before| self.words[before].ends_sentence());
        if opens && choice > 0 {
            text = with_capital(&text);
        }
        word.rewritten(&word.text.replacen(trimmed(&word.text), &text, 1))
    }

    fn decide(&self, region: &Region, sense: &[f32]) -> Vec<Change> {
        let score = |(path, sense): (&Path, &f32)| path.score + WEIGHT * sense;
        let mut shares = Vec::from_iter(region.paths.iter().zip(sense).map(score));
        softmax(&mut shares);
        let best = &region.paths[argmax(&shares)];
        let change = |(place, at): (usize, usize)| {
            // The choices that were read share anew what they had between them.
            let mut all = choices(&self.words[at]);
            let mut new: Vec<Option<f32>> = vec![None; all.len()];
            for (path, share) in region.paths.iter().zip(&shares) {
                *new[path.choices[place]].get_or_insert_default() += share;
            }
            let read = all.iter().zip(&new).filter(|(_, new)| new.is_some());
            let had: f32 = read.map(|(choice, _)| choice.posterior).sum();
            for (choice, new) in all.iter_mut().zip(new) {
                choice.posterior = new.map_or(choice.posterior, |share| (share * had).min(1.0));
            }
            let (mut words, chosen) =
                (self.written(at, best.choices[place]), all.remove(best.choices[place]));
            all.sort_by(|a, b| b.posterior.total_cmp(&a.posterior));
            for word in &mut words {
                (word.confidence, word.alternatives) = (chosen.posterior, std::mem::take(&mut all));
            }
            Change(self.first + at, words)
        };
        region.words.clone().enumerate().map(change).collect()
    }
}

/// The changes are in order.
pub fn apply(changes: impl Iterator<Item = Change>, words: Vec<Word>) -> Vec<Word> {
    let mut changes = changes.peekable();
    let changed =
        |(at, word)| changes.next_if(|change| change.0 == at).map_or(vec![word], |change| change.1);
    words.into_iter().enumerate().flat_map(changed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    /// A slash comes before an alternative, in which a plus stands for a space.
    fn heard(text: &str) -> Vec<Word> {
        let mut words = spoken(text, 0);
        for word in &mut words {
            if let Some((own, other)) = word.text.clone().split_once('/') {
                let other = Alternative { text: other.replace('+', " "), posterior: 0.3 };
                (word.text, word.confidence, word.alternatives) = (own.into(), 0.6, vec![other]);
            }
        }
        words
    }

    /// By a model that scores a text by how many of the `liked` phrases it has.
    fn rescored(words: Vec<Word>, liked: &[&str], may_change: fn(usize) -> bool) -> Vec<Word> {
        let score =
            |text: &String| 10.0 * liked.iter().filter(|&one| text.contains(one)).count() as f32;
        let compare = |groups: &[Vec<String>]| {
            groups.iter().map(|rivals| rivals.iter().map(score).collect()).collect()
        };
        let all = stretches(&words, may_change);
        apply(all.iter().flat_map(|one| one.rescored("", compare)), words)
    }

    #[test]
    fn the_path_that_makes_sense_takes_the_time_and_punctuation_of_what_it_replaces() {
        let words = heard("Weather/whether we sale/sail to knight,/the+night or knot./not");
        let liked = ["Whether we", "sail to", "the night, or", "or not."];
        let new = rescored(words.clone(), &liked, |_| true);
        assert_eq!(text_of(&new), "Whether we sail to the night, or not.");
        assert_eq!((new[4].start_ms, new[5].end_ms), (words[4].start_ms, words[4].end_ms));
        let Word { confidence, alternatives, .. } = &new[2];
        assert!(*confidence > 0.8 && alternatives[0].text == "sale");
        assert!((confidence + alternatives[0].posterior - 0.9).abs() < 1e-5);
    }

    #[test]
    fn words_stay_if_the_model_has_no_view_or_they_may_not_change() {
        let words = heard("We sale/sail at nine/five");
        assert_eq!(text_of(&rescored(words.clone(), &[], |_| true)), "We sale at nine");
        assert_eq!(rescored(words.clone(), &["sail"], |_| false), words);
    }

    #[test]
    fn a_long_transcript_is_read_in_stretches_of_a_bounded_size() {
        let words = heard(&"they sale/sail two/to sea/see in/inn it ".repeat(500));
        for Stretch { words, regions, .. } in stretches(&words, |_| true) {
            assert!(words.len() <= WORDS_BEFORE + STRETCH_WORDS + WORDS_AFTER);
            assert!(regions.iter().map(|one| one.paths.len()).sum::<usize>() <= STRETCH_PATHS);
        }
        assert_eq!(text_of(&rescored(words.clone(), &[], |_| true)), text_of(&words));
    }
}
