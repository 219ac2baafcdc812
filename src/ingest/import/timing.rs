//! Giving every word of a transcript a time in its recording.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::fit::{Fit, Repeat, Timing, misfit};
use crate::asr::align::{Place, align, guess_times};
use crate::formats::segments::Script;
use crate::transcript::{Kind, Origin, Transcript, Word};

/// A file's times are this recording's if so many in a hundred are this close to where words are heard.
const AGREEING: usize = 90;
pub const WORD_SLACK_MS: u32 = 1_000;
const CUE_SLACK_MS: u32 = 3_000;

pub struct Timed {
    pub transcript: Transcript,
    pub fit: Fit,
    /// Why it does not seem to be this recording's transcript.
    pub misfit: Option<String>,
    /// For each word, where it is among those heard, and the times of its cue.
    pub places: Vec<Place>,
    pub cues: Vec<Option<Range<u32>>>,
}

pub fn has_word_times(words: &[Word]) -> bool {
    words.iter().filter(|word| word.end_ms > 0).count() * 4 > words.len() * 3
}

/// Keeps a script's own word times unless what was `heard` belies them. `source` names its format.
pub fn time(
    script: &Script,
    source: &str,
    heard: Option<&[Word]>,
    duration_ms: u32,
) -> Result<Timed> {
    let (mut words, mut cues) = script.words();
    ensure!(!words.is_empty(), "it has no words");
    let written: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    let places = align(&written, heard.unwrap_or_default());
    let repeats = Repeat::all_in(&words);
    let misfit = heard.and_then(|heard| misfit(&places, heard.len(), &repeats));

    let by_word = has_word_times(&words);
    let own = |at: usize| match &words[at] {
        word if by_word => (!word.unplaced).then_some(word.start_ms..word.end_ms),
        _ => cues[at].clone(),
    };
    let is_timed = (0..words.len()).any(|at| own(at).is_some());
    let agrees = agree(&places, own, if by_word { WORD_SLACK_MS } else { CUE_SLACK_MS });
    let timing = match (is_timed, agrees) {
        // The few matches of a text that does not fit may all be chance.
        (true, _) if misfit.is_some() => Timing::Own,
        (true, true) if by_word => Timing::Own,
        (true, false) => Timing::Realigned,
        _ => Timing::Aligned,
    };
    if timing == Timing::Realigned {
        cues.fill(None);
    }
    if timing != Timing::Own {
        take_places(&mut words, &places);
    }
    for word in &mut words {
        word.unplaced |= word.start_ms > duration_ms;
        (word.start_ms, word.end_ms) =
            (word.start_ms.min(duration_ms), word.end_ms.min(duration_ms));
    }
    // Hearken's own JSON comes with its guesses made.
    if words.iter().any(|word| word.unplaced && word.end_ms == 0) {
        guess_times(&mut words, &cues, duration_ms);
    }

    let about = script.about.clone();
    let fit = Fit::new(&words, &places, heard.unwrap_or_default(), &repeats);
    let fit = Fit {
        timing,
        header: about.header,
        chapters: about.chapters,
        passed_over: about.passed_over,
        ..fit
    };
    let origin = about.origin.unwrap_or_else(|| Origin::imported(source));
    let origin = Origin { kind: Kind::Imported, language: script.language(), ..origin };
    Ok(Timed { transcript: Transcript { origin, duration_ms, words }, fit, misfit, places, cues })
}

/// Gives each word the time of its place, or marks it as unplaced.
pub fn take_places(words: &mut [Word], places: &[Place]) {
    for (word, place) in words.iter_mut().zip(places) {
        let span_ms = place.found().map_or(0..0, |found| found.span_ms.clone());
        (word.start_ms, word.end_ms) = (span_ms.start, span_ms.end);
        word.unplaced = place.found().is_none();
    }
}

pub fn agree(places: &[Place], own: impl Fn(usize) -> Option<Range<u32>>, slack_ms: u32) -> bool {
    let is_near = |(at, place): (usize, &Place)| {
        let (own, start_ms) = (own(at)?, place.found()?.span_ms.start);
        Some(start_ms.abs_diff(start_ms.clamp(own.start, own.end)) <= slack_ms)
    };
    let near: Vec<bool> = places.iter().enumerate().filter_map(is_near).collect();
    near.iter().filter(|near| **near).count() * 100 >= near.len() * AGREEING
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::formats::segments::read_existing;
    use crate::transcript::spoken;

    const SAID: &str = "We came to the valley in 1941 and father found work at the cotton mill.";

    fn timed(name: &str, content: &str) -> Timed {
        let script = &read_existing(Path::new(name), content.as_bytes()).unwrap()[0];
        time(script, "a test", Some(&spoken(SAID, 10_000)), 200_000).unwrap()
    }

    fn whisper(start: f64) -> String {
        let word = |(at, word): (usize, &str)| match (word, start + at as f64 * 0.4) {
            ("1941", _) => serde_json::json!({"word": word}),
            (_, start) => serde_json::json!({"word": word, "start": start, "end": start + 0.2}),
        };
        let words: Vec<_> = SAID.split(' ').enumerate().map(word).collect();
        serde_json::json!({"segments": [{"text": SAID, "words": words}]}).to_string()
    }

    #[test]
    fn a_numeral_without_times_goes_between_its_neighbours() {
        let Timed { transcript, fit, misfit, .. } = timed("a.json", &whisper(10.1));
        assert_eq!((fit.timing, misfit, fit.placed), (Timing::Own, None, 14));
        let year = &transcript.words[6];
        assert_eq!((&*year.text, year.unplaced, year.start_ms), ("1941", true, 12_300));
        assert!(year.end_ms <= transcript.words[7].start_ms);
    }

    #[test]
    fn times_from_another_transfer_of_the_tape_are_replaced() {
        let srt = format!("1\n00:01:00,000 --> 00:01:06,000\n{SAID}\n");
        for Timed { transcript, fit, .. } in [timed("a.json", &whisper(40.0)), timed("a.srt", &srt)]
        {
            assert_eq!((fit.timing, transcript.words[0].start_ms), (Timing::Realigned, 10_000));
        }
    }

    #[test]
    fn a_line_repeated_fifty_times_is_flagged_and_not_held_against_the_rest() {
        let stuck = "\n00:30.000 --> 00:31.000\nThanks for watching.\n".repeat(50);
        let Timed { fit, misfit, .. } =
            timed("a.vtt", &format!("WEBVTT\n\n00:10.000 --> 00:16.000\n{SAID}\n{stuck}"));
        assert_eq!(misfit, None);
        assert_eq!(fit.flags[0], "at 0:30, the line \"Thanks for watching.\" is repeated 50 times");
    }

    #[test]
    fn other_texts_do_not_fit() {
        let other_tape: String = (0..120).map(|number| format!(" w{number}")).collect();
        for (text, reason) in [
            (
                "I give the library the right to publish my interview about the mill.",
                "of its words are heard",
            ),
            ("the cotton mill.", "of what is said"),
            (&format!("{SAID}{other_tape}"), "of its words are heard"),
        ] {
            assert!(timed("a.txt", text).misfit.is_some_and(|why| why.contains(reason)), "{text}");
        }
    }
}
