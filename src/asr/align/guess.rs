//! Times for the words that have none, between those that have.

use std::ops::Range;

use super::shares;
use crate::text::sentences::ends_sentence;
use crate::transcript::Word;

/// Slow speech, counting a word's space as a letter. Words are never spread more thinly.
const MS_PER_LETTER: usize = 110;

/// Gives each unplaced word a time between its placed neighbours, and as far as those allow
/// within its cue. `cues` has an entry for every word.
pub fn guess_times(words: &mut [Word], cues: &[Option<Range<u32>>], duration_ms: u32) {
    let (mut at, mut earliest) = (0, 0);
    while at < words.len() {
        let unplaced = words[at..].iter().take_while(|word| word.unplaced).count();
        let next = words.get(at + unplaced);
        let latest = next.map_or(duration_ms, |word| word.start_ms).max(earliest);
        let next_end = next.map_or(0, |word| word.end_ms);
        for cue in cues[at..at + unplaced].chunk_by(|a, b| a == b) {
            let within = |ms: u32| ms.clamp(earliest, latest);
            let room = cue[0].as_ref().map_or(earliest..latest, |c| within(c.start)..within(c.end));
            let goes_on = at > 0 && !ends_sentence(&words[at - 1].text) || cue[0].is_some();
            let is_last = at + cue.len() == words.len();
            earliest = spread(&mut words[at..at + cue.len()], room, goes_on, is_last);
            at += cue.len();
        }
        (at, earliest) = (at + 1, next_end);
    }
}

/// Where there is time to spare, the end of a sentence stays with its beginning, and the rest
/// leads up to what follows. Returns the end of the last word.
fn spread(words: &mut [Word], room: Range<u32>, goes_on: bool, is_last: bool) -> u32 {
    let staying = match words.iter().position(|word| ends_sentence(&word.text)) {
        _ if is_last => words.len(),
        _ if !goes_on => 0,
        end => end.map_or(words.len(), |end| end + 1),
    };
    let lengths: Vec<usize> = words.iter().map(|word| word.text.len() + 1).collect();
    let needed = (lengths.iter().sum::<usize>() * MS_PER_LETTER).min(room.len()) as u32;
    let spare = room.len() as u32 - needed;
    let spans_ms = shares(room.start..room.start + needed, lengths.into_iter());
    for (at, (word, span_ms)) in words.iter_mut().zip(spans_ms).enumerate() {
        let delay = if at < staying { 0 } else { spare };
        (word.start_ms, word.end_ms) = (span_ms.start + delay, span_ms.end + delay);
    }
    words.last().map_or(room.start, |word| word.end_ms)
}
