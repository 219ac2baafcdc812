//! Is this speech, music, noise or silence? The sound and the recogniser's words decide together.

pub(super) mod cues;
mod moments;
mod stray;

use serde::{Deserialize, Serialize};

use self::moments::MOMENT_MS;
pub(super) use self::moments::{Moment, Moments, moments_of};
pub(super) use self::stray::without_strays;
use crate::transcript::{Word, in_seconds};

/// A pause up to this many moments long is part of the speech.
const PAUSE: usize = 20;
/// A gap up to this long that sounds like a voice is speech that gave no words.
const UNHEARD: usize = 150;
/// A change of label must pay for itself over this many moments.
const SWITCH_COST: u32 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    Speech,
    Music,
    Noise,
    Silence,
}

impl Label {
    pub const ALL: [Self; 4] = [Self::Speech, Self::Music, Self::Noise, Self::Silence];

    pub fn name(self) -> &'static str {
        ["speech", "music", "noise", "silence"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub label: Label,
    #[serde(
        rename = "start",
        serialize_with = "in_seconds",
        deserialize_with = "crate::transcript::from_seconds"
    )]
    pub start_ms: u32,
    #[serde(
        rename = "end",
        serialize_with = "in_seconds",
        deserialize_with = "crate::transcript::from_seconds"
    )]
    pub end_ms: u32,
}

impl Stretch {
    pub fn length_ms(&self) -> u32 {
        self.end_ms - self.start_ms
    }
}

/// A label for each moment, and the share of the speech that gave no words.
pub(super) fn label(moments: &Moments, words: &[Word]) -> (Vec<Label>, f32) {
    let sounds = moments.sounds();
    let is_said = said(moments, words, sounds.len());
    let (mut labels, mut unheard) = (Vec::with_capacity(sounds.len()), 0);
    for run in is_said.chunk_by(|a, b| a == b) {
        let sounds = &sounds[labels.len()..][..run.len()];
        let is_beside_words = run.len() < is_said.len();
        if run[0] || is_beside_words && run.len() <= PAUSE {
            labels.extend(run.iter().map(|_| Label::Speech));
            continue;
        }
        // Far from any word, what moves like a voice is more often a dog or a clock.
        let may_speak = is_beside_words && run.len() <= UNHEARD;
        let wordless =
            |&sound| if sound == Label::Speech && !may_speak { Label::Noise } else { sound };
        let steadied = steadied(&sounds.iter().map(wordless).collect::<Vec<_>>());
        unheard += steadied.iter().filter(|&&label| label == Label::Speech).count();
        labels.extend(steadied);
    }
    let speech = labels.iter().filter(|&&label| label == Label::Speech).count();
    (labels, unheard as f32 / speech.max(1) as f32)
}

/// The most that sounds like a voice in any one gap between the words, or before or after them.
pub(super) fn longest_wordless_voice_ms(moments: &Moments, words: &[Word]) -> u32 {
    let (sounds, mut start) = (moments.sounds(), 0);
    let mut voice = |run: &[bool]| {
        start += run.len();
        let wordless = if run[0] { &[] } else { &sounds[start - run.len()..start] };
        wordless.iter().filter(|&&sound| sound == Label::Speech).count() as u32
    };
    let is_said = said(moments, words, sounds.len());
    is_said.chunk_by(|a, b| a == b).map(&mut voice).max().unwrap_or(0) * MOMENT_MS
}

/// For each of `count` moments, whether a word is said in it.
fn said(moments: &Moments, words: &[Word], count: usize) -> Vec<bool> {
    let mut is_said = vec![false; count];
    words.iter().for_each(|word| is_said[moments.within(word.start_ms..word.end_ms)].fill(true));
    is_said
}

/// The labels that differ least from `labels`, when each change has a cost.
fn steadied(labels: &[Label]) -> Vec<Label> {
    let cheapest = |costs: &[u32; 4]| (0..4).min_by_key(|&label| costs[label]).unwrap_or(0);
    let (mut costs, mut history) = ([0; 4], Vec::with_capacity(labels.len()));
    for &label in labels {
        // A few knocks in a quiet room are noise.
        let cost = |given| u32::from(given != label) * if given == Label::Silence { 3 } else { 1 };
        let switched = costs[cheapest(&costs)] + SWITCH_COST;
        costs = std::array::from_fn(|at| costs[at].min(switched) + cost(Label::ALL[at]));
        history.push(costs);
    }
    let mut current = cheapest(&costs);
    let retrace = |costs: &[u32; 4]| {
        let best = cheapest(costs);
        current = if costs[current] > costs[best] + SWITCH_COST { best } else { current };
        Label::ALL[current]
    };
    let mut path: Vec<Label> = history.iter().rev().map(retrace).collect();
    path.reverse();
    path
}

/// Runs of one label, which cover the recording.
pub(super) fn stretches(labels: &[Label], duration_ms: u32) -> Vec<Stretch> {
    let mut end_ms = 0;
    let stretch = |run: &[Label]| {
        let start_ms = end_ms;
        end_ms = duration_ms.min(start_ms + run.len() as u32 * MOMENT_MS);
        Stretch { label: run[0], start_ms, end_ms }
    };
    labels.chunk_by(|a, b| a == b).map(stretch).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_brief_change_is_passed_over_and_a_long_one_keeps_its_edges() {
        let of = |runs: &[(Label, usize)]| -> Vec<Label> {
            runs.iter().flat_map(|&(label, length)| vec![label; length]).collect()
        };
        let heard =
            [(Label::Music, 40), (Label::Noise, 10), (Label::Music, 30), (Label::Silence, 30)];
        assert_eq!(steadied(&of(&heard)), of(&[(Label::Music, 80), (Label::Silence, 30)]));
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn stretches_cover_the_recording_and_every_word_is_speech(
            duration_ms in 1..60_000_u32,
            starts in prop::collection::vec(0..70_000_u32, 0..6),
        ) {
            let word = |&start_ms: &u32| Word { start_ms, end_ms: start_ms + 300, ..Word::default() };
            let words: Vec<Word> = starts.iter().map(word).collect();
            let all = stretches(&label(&Moments::new(duration_ms), &words).0, duration_ms);
            prop_assert_eq!(all.iter().map(Stretch::length_ms).sum::<u32>(), duration_ms);
            for other in all.iter().filter(|stretch| stretch.label != Label::Speech) {
                prop_assert!(!starts.iter().any(|ms| (other.start_ms..other.end_ms).contains(ms)));
            }
        }
    }
}
