//! The stretches in which a rough text can be trusted to say just what was said.
//!
//! Where text and recogniser differ, one of them is wrong. The text is believed if it is seldom at odds
//! with what the recogniser is sure of, and the recogniser is unsure here.

use std::ops::Range;

use super::{Place, align};
use crate::text::normalise::normalised;
use crate::transcript::{Word, text_of};

pub const LONGEST_MS: u32 = 10_000;
const SHORTEST_MS: u32 = 1_000;
const FEWEST_WORDS: usize = 3;
/// The sound that is kept before the first word and after the last, if no other word is in it.
const MARGINS_MS: (u32, u32) = (200, 400);
const LONGEST_PAUSE_MS: u32 = 2_500;
/// A difference is passed over if it is no longer than this, and the text is less likely wrong than this.
const MOST_DIFFERING: usize = 5;
const MOST_RISK: f32 = 0.2;
const SURE: f32 = 0.9;
/// No word is said in less.
const WORD_MS: u32 = 80;

#[derive(Debug, Clone, PartialEq)]
pub struct Chunk {
    pub span_ms: Range<u32>,
    /// Its place among the written words.
    pub words: Range<usize>,
    pub text: String,
    /// The same, with the recogniser's spelling and hesitations wherever the two agree.
    pub spelt: String,
}

/// Words that the text and the recogniser agree on.
#[derive(Clone)]
struct Anchor {
    written: Range<usize>,
    heard: Range<usize>,
}

struct Lineup<'a> {
    written: &'a [Word],
    heard: &'a [Word],
    places: Vec<Place>,
}

pub fn chunks(written: &[Word], heard: &[Word]) -> Vec<Chunk> {
    let places = align(&Vec::from_iter(written.iter().map(|word| word.text.as_str())), heard);
    let mut anchors: Vec<Anchor> = Vec::new();
    for (at, place) in places.iter().enumerate() {
        let Some(found) = place.found().filter(|found| found.exactly) else { continue };
        match anchors.last_mut() {
            Some(last) if found.heard.start < last.heard.end => {
                (last.written.end, last.heard.end) = (at + 1, found.heard.end.max(last.heard.end))
            }
            _ => anchors.push(Anchor { written: at..at + 1, heard: found.heard.clone() }),
        }
    }
    let lineup = Lineup { written, heard, places };
    let sure = heard.iter().filter(|word| word.confidence >= SURE).count();
    let slips: usize = anchors.windows(2).map(|two| lineup.slips(&two[0], &two[1])).sum();
    let reliability = 1.0 - (slips + 1) as f32 / (sure + slips + 2) as f32;
    let runs = anchors.chunk_by(|a, b| lineup.risk(a, b, reliability) < MOST_RISK);
    runs.flat_map(|run| lineup.cut(run)).collect()
}

/// The chunks of `passage`, a stretch of `words` that someone has checked.
pub fn checked_chunks(words: &[Word], passage: Range<usize>) -> Vec<Chunk> {
    let lineup = Lineup { written: words, heard: words, places: vec![Place::Lost; words.len()] };
    let placed = passage.filter(|&at| !words[at].unplaced && !words[at].text.starts_with('['));
    let anchors: Vec<_> =
        placed.map(|at| Anchor { written: at..at + 1, heard: at..at + 1 }).collect();
    anchors
        .chunk_by(|a, b| a.written.end == b.written.start)
        .flat_map(|run| lineup.cut(run))
        .collect()
}

impl Lineup<'_> {
    /// The written words between two anchors, the heard ones, and the time that they have.
    fn between(&self, a: &Anchor, b: &Anchor) -> (Vec<usize>, Vec<&Word>, u32) {
        let written =
            (a.written.end..b.written.start).filter(|&at| self.places[at] != Place::Aside);
        let heard = self.heard[a.heard.end..b.heard.start]
            .iter()
            .filter(|word| !normalised(&word.text).is_empty());
        let ms =
            self.heard[b.heard.start].start_ms.saturating_sub(self.heard[a.heard.end - 1].end_ms);
        (written.collect(), heard.collect(), ms)
    }

    /// How many mistakes the text surely has there. A passage that is left out counts for little.
    fn slips(&self, a: &Anchor, b: &Anchor) -> usize {
        let (written, heard, _) = self.between(a, b);
        let is_sure = heard.iter().all(|word| word.confidence >= SURE);
        if is_sure { written.len().max(heard.len()).min(2) } else { 0 }
    }

    /// The chance that the text is wrong between two anchors, if each of its words is right so often.
    fn risk(&self, a: &Anchor, b: &Anchor, reliability: f32) -> f32 {
        let (written, heard, ms) = self.between(a, b);
        let (count, speaker) =
            (written.len().max(heard.len()), |at: usize| &self.written[at].speaker);
        let is_cramped = heard.is_empty() && ms < WORD_MS * written.len() as u32;
        let is_apart = heard.is_empty() && ms > LONGEST_PAUSE_MS
            || self.heard[b.heard.start].start_ms < self.heard[a.heard.start].start_ms;
        if count > MOST_DIFFERING
            || is_cramped
            || is_apart
            || speaker(a.written.start) != speaker(b.written.start)
        {
            return 1.0;
        }
        let sounds_alike =
            !written.is_empty() && written.iter().all(|&at| self.places[at].found().is_some());
        let text_wrong =
            (1.0 - reliability.powi(count as i32)) * if sounds_alike { 0.2 } else { 1.0 };
        let around = [&self.heard[a.heard.end - 1], &self.heard[b.heard.start]];
        let judged = if heard.is_empty() { &around[..] } else { &heard };
        let heard_wrong = 1.01 - judged.iter().map(|word| word.confidence).product::<f32>();
        text_wrong / (text_wrong + (1.0 - text_wrong) * heard_wrong)
    }

    fn span_ms(&self, run: &[Anchor]) -> Range<u32> {
        let (first, end) = (run[0].heard.start, run[run.len() - 1].heard.end);
        let (start_ms, end_ms) = (self.heard[first].start_ms, self.heard[end - 1].end_ms);
        let before = self.heard[..first]
            .last()
            .map_or(0, |word| word.end_ms.min(start_ms).midpoint(start_ms));
        let after =
            self.heard.get(end).map_or(u32::MAX, |word| word.start_ms.max(end_ms).midpoint(end_ms));
        start_ms.saturating_sub(MARGINS_MS.0).max(before)
            ..end_ms.saturating_add(MARGINS_MS.1).min(after)
    }

    /// Cuts a run at its best pauses.
    fn cut(&self, mut run: &[Anchor]) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        while !run.is_empty() {
            let fitting = (1..=run.len())
                .take_while(|&count| self.span_ms(&run[..count]).len() <= LONGEST_MS as usize)
                .count();
            let worth = |&count: &usize| {
                let (a, b) = (&run[count - 1], &run[count]);
                let (written, heard, ms) = self.between(a, b);
                let ends = self.heard[a.heard.end - 1].ends_sentence();
                (written.is_empty() && heard.is_empty(), ms + if ends { 300 } else { 0 })
            };
            let count = if fitting == run.len() {
                fitting
            } else {
                // What is left must make a chunk too.
                let most = fitting.min(run.len().saturating_sub(FEWEST_WORDS));
                (most.div_ceil(3).max(1)..=most).max_by_key(worth).unwrap_or(1)
            };
            let taken = run.split_off(..count).unwrap_or_default();
            chunks.extend(Some(self.chunk(taken)).filter(|chunk| {
                (SHORTEST_MS..=LONGEST_MS).contains(&(chunk.span_ms.len() as u32))
                    && chunk.words.len() >= FEWEST_WORDS
            }));
        }
        chunks
    }

    fn chunk(&self, run: &[Anchor]) -> Chunk {
        let written = |words: Range<usize>| {
            words
                .filter(|&at| self.places[at] != Place::Aside)
                .map(|at| self.written[at].text.clone())
        };
        let mut spelt = vec![text_of(&self.heard[run[0].heard.clone()])];
        for two in run.windows(2) {
            let (differing, heard, _) = self.between(&two[0], &two[1]);
            let from = if differing.is_empty() && heard.is_empty() {
                two[0].heard.end
            } else {
                two[1].heard.start
            };
            spelt.extend(
                written(two[0].written.end..two[1].written.start)
                    .chain([text_of(&self.heard[from..two[1].heard.end])]),
            );
        }
        let words = run[0].written.start..run[run.len() - 1].written.end;
        Chunk {
            span_ms: self.span_ms(run),
            text: Vec::from_iter(written(words.clone())).join(" "),
            spelt: spelt.join(" "),
            words,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::spoken;

    fn speech(random: &mut fastrand::Rng, count: usize) -> Vec<String> {
        (0..count).map(|_| (0..6).map(|_| random.lowercase()).collect()).collect()
    }

    #[test]
    fn a_faithful_text_is_believed_where_the_recogniser_doubts_itself() {
        let said = speech(&mut fastrand::Rng::with_seed(1), 300).join(" ");
        let (written, mut heard) = (spoken(&said, 0), spoken(&said, 0));
        (heard[100].text, heard[100].confidence) = ("wrong".into(), 0.4);
        let texts: Vec<_> = chunks(&written, &heard).into_iter().map(|chunk| chunk.spelt).collect();
        assert_eq!(texts.join(" "), said);
    }

    proptest! {
        #![proptest_config(crate::seeded(16))]

        #[test]
        fn damage_to_a_fifth_of_the_text_stays_out_of_the_chunks(seed: u64) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (said, others) = (speech(&mut random, 400), speech(&mut random, 400));
            let damage = |(word, other): (&String, &String)| match random.u8(..15) {
                0 => String::new(),
                1 => other.clone(),
                2 => format!("{word} {other}"),
                _ => word.clone(),
            };
            let rough: Vec<_> = said.iter().zip(&others).map(damage).collect();
            let heard = spoken(&said.join(" "), 0);
            let found = chunks(&spoken(&rough.join(" "), 0), &heard);
            prop_assert!(found.iter().map(|chunk| chunk.words.len()).sum::<usize>() > 200);
            for Chunk { span_ms, text, .. } in found {
                let within: Vec<_> = heard.iter().filter(|word| span_ms.contains(&word.start_ms)).cloned().collect();
                prop_assert_eq!(text, text_of(&within));
                prop_assert!(span_ms.len() <= LONGEST_MS as usize);
            }
        }
    }
}
