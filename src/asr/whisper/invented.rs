//! Leaving out what Whisper made up.
//!
//! It invents, in every language, the things that it would also say to silence: thanks for watching,
//! credits for subtitles. So a text is scored again on silence, and has to owe enough to the sound.

use crate::text::sentences::is_terminated;
use crate::transcript::Word;

/// The evidence that a stretch of sound must give for its text: so much, and more for each word.
/// Speech gives about four a word.
const LEAST: f32 = 3.0;
const LEAST_A_WORD: f32 = 1.5;
/// This is enough for any text, since chants and counting give little for each word.
const PLENTY: f32 = 25.0;
/// Lone words for music, such as "Music" itself, owe something to the sound but are very unsure.
const LEAST_CONFIDENCE: f32 = 0.1;
/// What comes after this long a gap stands or falls by itself.
const GAP_MS: u32 = 2_000;
/// A sentence of several words at this pace was written after the sound had run out.
const CRAMMED_MS: u32 = 60;

pub struct Weighed {
    pub word: Word,
    /// The log of how much likelier the sound made it than silence does.
    pub evidence: f32,
}

pub fn leave_out(found: &[Weighed]) -> Vec<Word> {
    let ends_sentence = |found: &Weighed| is_terminated(&found.word.text);
    let is_joined = |last: &Weighed, next: &Weighed| {
        !ends_sentence(last) || next.word.start_ms < last.word.end_ms + GAP_MS
    };
    let passages = found.chunk_by(is_joined).filter(|passage| was_said(passage));
    let sentences = passages.flat_map(|passage| passage.split_inclusive(ends_sentence));
    sentences.filter(|words| !is_crammed(words)).flatten().map(|found| found.word.clone()).collect()
}

fn was_said(passage: &[Weighed]) -> bool {
    let count = passage.len() as f32;
    let evidence: f32 = passage.iter().map(|found| found.evidence).sum();
    let confidence: f32 = passage.iter().map(|found| found.word.confidence).sum();
    evidence >= PLENTY.min(LEAST + LEAST_A_WORD * count) && confidence >= LEAST_CONFIDENCE * count
}

fn is_crammed(sentence: &[Weighed]) -> bool {
    let length = sentence[sentence.len() - 1].word.end_ms - sentence[0].word.start_ms;
    sentence.len() > 1 && length < CRAMMED_MS * sentence.len() as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{spoken, text_of};

    /// Each part is a text, its start, and the evidence for each of its words.
    fn kept(parts: &[(&str, u32, f32)]) -> String {
        let found = parts.iter().flat_map(|&(text, start_ms, evidence)| {
            spoken(text, start_ms).into_iter().map(move |word| Weighed { word, evidence })
        });
        text_of(&leave_out(&found.collect::<Vec<_>>()))
    }

    #[test]
    fn what_silence_would_give_too_is_left_out() {
        assert_eq!(kept(&[("Thanks for watching!", 0, 1.0)]), "");
        assert_eq!(kept(&[("Thanks for watching!", 0, 4.0)]), "Thanks for watching!");
        assert_eq!(kept(&[("We went home.", 0, 4.0), ("Thank you.", 9_000, 0.5)]), "We went home.");
    }

    #[test]
    fn a_predictable_reply_within_speech_stays() {
        assert_eq!(kept(&[("We went home.", 0, 4.0), ("Yes.", 1_500, 0.2)]), "We went home. Yes.");
    }

    #[test]
    fn a_sentence_that_takes_no_time_is_left_out() {
        let mut words = spoken("We went home. We went home.", 0);
        words[3..].iter_mut().for_each(|word| (word.start_ms, word.end_ms) = (1_100, 1_120));
        let found: Vec<_> = words.into_iter().map(|word| Weighed { word, evidence: 4.0 }).collect();
        assert_eq!(text_of(&leave_out(&found)), "We went home.");
    }
}
