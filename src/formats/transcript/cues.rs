//! Dividing words into captions that can be read while they are heard.

use std::ops::Range;

use super::{label, one_line};
use crate::text::trimmed;
use crate::transcript::{Transcript, Word, sentences, span_ms, text_of};

/// A caption has one or two lines of at most this many characters.
pub const LINE_LENGTH: usize = 42;
pub const LONGEST_MS: u32 = 7_000;
/// It stays this long, and long enough to read, unless the next is due.
const SHORTEST_MS: u32 = 1_000;
const READING_MS_PER_CHARACTER: u32 = 60;
/// No caption stays up through a silence this long.
const SILENCE_MS: u32 = 1_500;
const BREATH_MS: u32 = 300;

/// A break is natural before these, and awkward after them or after a [`LEADING`] word.
const JOINING: &str = "and but or so because that which who when while where if although until \
    of to in on at for with from by about into after before as";
const LEADING: &str = "a an the my his her our your their its this very i";

/// What a caption costs besides the breaks at its end and within it.
const CUE_COST: usize = 6;
const FLASH_COST: usize = 8;
/// For each sentence that ends within a line.
const RUN_ON_COST: usize = 7;

pub struct Cue<'a> {
    pub span_ms: Range<u32>,
    pub speaker: Option<&'a str>,
    pub lines: Vec<String>,
}

/// In order of time, and never overlapping. `labelled` puts a new speaker's name in the text.
pub fn cues(transcript: &Transcript, labelled: bool) -> Vec<Cue<'_>> {
    let follows = |word: &Word, next: &Word| {
        word.speaker == next.speaker
            && (word.start_ms..word.end_ms.saturating_add(SILENCE_MS)).contains(&next.start_ms)
    };
    let (mut cues, mut last) = (Vec::new(), None);
    for words in transcript.words.chunk_by(follows) {
        let speaker = words[0].speaker.as_deref();
        let label = speaker.filter(|_| labelled && speaker != last).map(label);
        cues.extend(Run::new(words, label.unwrap_or_default()).cues());
        last = speaker;
    }
    cues.sort_by_key(|cue| cue.span_ms.start);
    schedule(&mut cues, transcript.duration_ms);
    cues
}

fn schedule(cues: &mut [Cue], duration_ms: u32) {
    // Where two speak at once, the second waits until the first has been seen.
    let mut free = 0;
    for Cue { span_ms, .. } in cues.iter_mut() {
        let least = (span_ms.len() as u32).clamp(1, SHORTEST_MS);
        span_ms.start = span_ms.start.max(free);
        free = span_ms.start.saturating_add(least);
        span_ms.end = span_ms.end.max(free);
    }
    let mut next = duration_ms.max(cues.last().map_or(0, |cue| cue.span_ms.end));
    for Cue { span_ms, lines, .. } in cues.iter_mut().rev() {
        let characters = lines.iter().map(|line| line.chars().count() as u32).sum::<u32>();
        let reading = characters.saturating_mul(READING_MS_PER_CHARACTER);
        let length = reading.max(span_ms.len() as u32).clamp(SHORTEST_MS, LONGEST_MS);
        span_ms.end = span_ms.start.saturating_add(length).min(next);
        next = span_ms.start;
    }
}

/// One speaker's words, with no silence among them. Places in it are between words.
struct Run<'a> {
    words: &'a [Word],
    label: String,
    /// The characters before each place, with a space after every word.
    offsets: Vec<usize>,
    /// How bad a break is at each place: nought at the end of a sentence.
    costs: Vec<usize>,
}

impl<'a> Run<'a> {
    fn new(words: &'a [Word], label: String) -> Self {
        let (mut offsets, mut costs, mut offset) = (vec![0], vec![0], label.chars().count());
        for word in words {
            offset += word.text.chars().count() + 1;
            offsets.push(offset);
        }
        for sentence in sentences(words) {
            costs.extend(sentence.windows(2).map(|two| break_cost(&two[0], &two[1])).chain([0]));
        }
        Self { words, label, offsets, costs }
    }

    fn width(&self, words: Range<usize>) -> usize {
        self.offsets[words.end] - self.offsets[words.start] - 1
    }

    /// The cost of these words as one caption and where its first line ends, if they fit in one.
    fn layout(&self, Range { start, end }: Range<usize>) -> Option<(usize, usize)> {
        let length = span_ms(&self.words[start..end]).len() as u32;
        let alone = end - start == 1;
        let run_ons = |line_end| {
            RUN_ON_COST
                * (start + 1..end).filter(|&at| at != line_end && self.costs[at] == 0).count()
        };
        let two_lines = |at| {
            let (upper, lower) = (self.width(start..at), self.width(at..end));
            let cost = self.costs[at] / 2 + upper.abs_diff(lower) / 6;
            (upper.max(lower) <= LINE_LENGTH).then(|| (cost + run_ons(at), at))
        };
        let (cost, line_end) = match self.width(start..end) <= LINE_LENGTH || alone {
            true => (run_ons(end), end),
            false => (start + 1..end).filter_map(two_lines).min()?,
        };
        let flash = if length < SHORTEST_MS { FLASH_COST } else { 0 };
        (length <= LONGEST_MS || alone)
            .then_some((CUE_COST + self.costs[end] + cost + flash, line_end))
    }

    /// The cheapest division, found from the end backwards.
    fn cues(&self) -> Vec<Cue<'a>> {
        let count = self.words.len();
        // From each place: the cost of the rest, and the ends of the next caption and its first line.
        let mut best = vec![(0, count, count); count + 1];
        for start in (0..count).rev() {
            let choice = |end: usize| {
                self.layout(start..end).map(|(cost, line_end)| (cost + best[end].0, end, line_end))
            };
            best[start] = (start + 1..=count).map_while(choice).min().expect("one word fits");
        }
        let starts =
            std::iter::successors(Some(0), |&at| Some(best[at].1).filter(|&at| at < count));
        let cue = |start: usize| {
            let (_, end, line_end) = best[start];
            let line = |words: Range<usize>| {
                let label = if words.start == 0 { &self.label } else { "" };
                one_line(&format!("{label}{}", text_of(&self.words[words])))
            };
            let lines =
                [start..line_end, line_end..end].into_iter().filter(|line| !line.is_empty());
            Cue {
                span_ms: span_ms(&self.words[start..end]),
                speaker: self.words[start].speaker.as_deref(),
                lines: lines.map(line).collect(),
            }
        };
        starts.map(cue).collect()
    }
}

fn break_cost(word: &Word, next: &Word) -> usize {
    let among = |list: &str, word: &Word| {
        let word = trimmed(&word.text);
        list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
    };
    let capital = |word: &Word| word.text.starts_with(char::is_uppercase);
    if word.text.ends_with([',', ';', ':', '—', '…']) {
        2
    } else if among(LEADING, word) || among(JOINING, word) || capital(word) && capital(next) {
        20
    } else if among(JOINING, next) || next.start_ms.saturating_sub(word.end_ms) >= BREATH_MS {
        6
    } else {
        12
    }
}
