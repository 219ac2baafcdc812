//! Greedy search over a recording's first windows, from which its language is told and its mixture tuned.

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::Result;

use super::segment::Segments;
use super::{Engine, JobSpec, Report};
use crate::asr::{AsrThreads, GreedyPass, RecognizerKind, receive};

/// Enough to get past an announcement in another language.
const OPENING_WINDOWS: usize = 6;
/// Music or noise may come first, so reading goes on for this many words, but no further than this.
const OPENING_WORDS: usize = 30;
const MOST_OPENING_WINDOWS: usize = 24;

/// Reads as much as it takes to tell the language. Where Whisper is to tell it, sound is enough.
pub fn over_opening(
    segments: &mut Segments,
    spec: &JobSpec,
    engine: &Engine,
    report: &Report,
) -> Result<()> {
    if spec.options.language.is_some() {
        return Ok(());
    }
    let is_for_whisper = spec.options.recognizer == Some(RecognizerKind::Whisper);
    let threads = (!is_for_whisper).then(|| engine.parakeet_for(spec, report)).transpose()?;
    for end in (OPENING_WINDOWS..=MOST_OPENING_WINDOWS).step_by(OPENING_WINDOWS) {
        let has_enough = if let Some(threads) = &threads {
            run(segments, threads, end - OPENING_WINDOWS..end, |_| false)?;
            let passes = segments.ahead.iter().filter_map(|segment| segment.greedy.as_ref());
            passes.map(|pass| pass.plain().words.len()).sum::<usize>() >= OPENING_WORDS
        } else {
            segments.reach(end - 1)?;
            segments.ahead.iter().any(|segment| !segment.window.voices.is_empty())
        };
        if has_enough || segments.ahead.len() < end {
            break;
        }
    }
    Ok(())
}

/// Gives a greedy pass to each of the segments of these `numbers` that lacks one, side by side. It
/// starts no more once `is_enough` says so of those that are done.
pub fn run(
    segments: &mut Segments,
    threads: &AsrThreads,
    numbers: Range<usize>,
    is_enough: impl Fn(&Segments) -> bool,
) -> Result<()> {
    let mut pending = VecDeque::new();
    for number in numbers {
        if is_enough(segments) || !segments.reach(number)? {
            break;
        }
        let segment = &segments.ahead[number];
        if segment.greedy.is_none() {
            let (window, preprocessing) = (segment.window.clone(), segment.preprocessing);
            let reply = threads.submit(move |model| GreedyPass::new(model, &window, preprocessing));
            pending.push_back((number, reply));
        }
        while let Some((number, reply)) = pending.pop_front_if(|(_, reply)| !reply.is_empty()) {
            segments.ahead[number].greedy = Some(receive(reply)?);
        }
    }
    for (number, reply) in pending {
        segments.ahead[number].greedy = Some(receive(reply)?);
    }
    Ok(())
}
