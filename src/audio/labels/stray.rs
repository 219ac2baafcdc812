//! The words that a recogniser makes of music and noise are few, scattered and unsure.
//!
//! Losing speech is the worse error. A phrase goes only if the recogniser was unsure of it and of all
//! near it, and the less it sounds like a voice, the more is asked of the recogniser.

use std::ops::Range;

use super::moments::Moment;
use super::{Label, Moments};
use crate::transcript::{Word, sentences, span_ms};

const PHRASE_GAP_MS: u32 = 1_000;
/// Words this near a phrase bear it out.
const NEAR_MS: u32 = 5_000;
/// Confidence counts as evidence from here up.
const UNSURE: f32 = 0.7;
/// Clean speech holds its peaks less well than this, so a phrase that does has music behind it.
const ACCOMPANIED: f32 = 0.07;
/// Nothing bears out a phrase on music that the recogniser doubts this much.
const HOPELESS: f32 = 0.25;

/// Either will do: a phrase's own mean confidence, or so many sure words in it and near it.
fn needed(sound: Label) -> (f32, f32) {
    match sound {
        Label::Speech => (0.5, 0.5),
        Label::Noise | Label::Silence => (0.8, 2.0),
        Label::Music => (0.9, 3.0),
    }
}

struct Phrase<'a> {
    words: &'a [Word],
    span_ms: Range<u32>,
    sound: Moment,
}

impl Phrase<'_> {
    fn confidence(&self) -> f32 {
        self.words.iter().map(|word| word.confidence).sum::<f32>() / self.words.len() as f32
    }

    fn sure_words(&self) -> f32 {
        self.words.iter().map(|word| (word.confidence - UNSURE).max(0.0) / (1.0 - UNSURE)).sum()
    }

    fn is_near(&self, other: &Self) -> bool {
        other.span_ms.start < self.span_ms.end + NEAR_MS
            && self.span_ms.start < other.span_ms.end + NEAR_MS
    }
}

pub fn without_strays(moments: &Moments, words: &[Word]) -> Vec<Word> {
    let phrase = |words| {
        let span_ms = span_ms(words);
        Phrase { words, sound: moments.around(moments.within(span_ms.clone()), 3), span_ms }
    };
    let goes_on = |word: &Word, next: &Word| next.start_ms < word.end_ms + PHRASE_GAP_MS;
    let phrases: Vec<_> =
        sentences(words).flat_map(|words| words.chunk_by(goes_on)).map(phrase).collect();
    let is_said = |&(at, phrase): &(usize, &Phrase)| {
        let sound = phrase.sound.sound();
        if sound == Label::Music && phrase.confidence() < HOPELESS {
            return false;
        }
        let is_near = |other: &&Phrase| phrase.is_near(other);
        let before = phrases[..at].iter().rev().take_while(is_near);
        let near = before.chain(phrases[at..].iter().take_while(is_near));
        // The talk before a piece of music says nothing for words within it.
        let alike = near.filter(|other| sound != Label::Music || other.sound.held() >= ACCOMPANIED);
        let (confidence, sure_words) = needed(sound);
        phrase.confidence() >= confidence
            || alike.map(Phrase::sure_words).sum::<f32>() >= sure_words
    };
    phrases
        .iter()
        .enumerate()
        .filter(is_said)
        .flat_map(|(_, phrase)| phrase.words)
        .cloned()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::labels::cues::Cues;
    use crate::audio::labels::moments_of;
    use crate::transcript::{spoken, text_of};

    /// What is kept where the first 10 s sound like a voice, the next 20 like music and the rest like hiss.
    fn kept(phrases: &[(&str, u32, f32)]) -> String {
        let mut moments = Moments::new(50_000);
        for (start_ms, held, movement) in [(0, 0.02, 20.0), (10_000, 0.4, 5.0), (30_000, 0.0, 1.0)]
        {
            let cues =
                vec![Cues { power: 0.01, held, movement }; if start_ms == 0 { 500 } else { 1000 }];
            moments.add(start_ms, &moments_of(&cues, start_ms));
        }
        let said = |&(text, start_ms, confidence): &(&str, u32, f32)| {
            spoken(text, start_ms).into_iter().map(move |word| Word { confidence, ..word })
        };
        text_of(&without_strays(&moments, &phrases.iter().flat_map(said).collect::<Vec<_>>()))
    }

    #[test]
    fn a_phrase_goes_only_if_the_sound_and_the_recogniser_are_both_against_it() {
        for (start_ms, confidence, stays) in [
            (3_000, 0.6, true),
            (15_000, 0.8, false),
            (15_000, 0.95, true),
            (35_000, 0.6, false),
            (35_000, 0.85, true),
        ] {
            let kept = kept(&[("No, no.", start_ms, confidence)]);
            assert_eq!(!kept.is_empty(), stays, "{confidence} at {start_ms}");
        }
    }

    #[test]
    fn speech_over_music_bears_out_its_neighbours_and_speech_before_it_does_not() {
        let (sure, doubtful) = ("Here is the evening news.", ("Mm.", 13_000, 0.3));
        assert_eq!(kept(&[(sure, 7_000, 1.0), doubtful]), sure);
        assert_eq!(kept(&[(sure, 10_500, 1.0), doubtful]), format!("{sure} Mm."));
        assert_eq!(kept(&[(sure, 10_500, 1.0), ("Mm.", 13_000, 0.1)]), sure);
    }
}
