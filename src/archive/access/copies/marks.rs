//! A recording as two rows of timed marks, and the hashes by which they are looked up.
//!
//! A mark of sound is a spectral peak. A mark of a word is four bits of its hash: thousands of words
//! share each value, so the marks of a removed recording do not spell out what was said.

use std::ops::RangeInclusive;

use crate::audio::fingerprint::Peak;
use crate::text::folded;
use crate::transcript::Word;

const TICK_MS: u32 = 8;
/// A recording up to this long has little to be known by, so more of its marks are hashed.
const SHORT_MS: u32 = 60_000;
const SHINGLE_WORDS: usize = 7;
/// A hash of sound is of an anchor and three of the strongest peaks that follow this long after.
const FOLLOWING_MS: RangeInclusive<u32> = 40..=1_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Sound,
    Words,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    pub ms: u32,
    pub value: u8,
    /// Under 16. The lower, the likelier that a copy has it too.
    pub rank: u8,
}

fn mark(ms: u32, value: u8, rank: u8) -> Mark {
    Mark { ms: ms - ms % TICK_MS, value, rank }
}

pub fn of_peaks(peaks: &[Peak]) -> Vec<Mark> {
    peaks.iter().map(|peak| mark(peak.ms, peak.pitch, peak.rank)).collect()
}

pub fn of_words(words: &[Word]) -> Vec<Mark> {
    let placed = words.iter().filter(|word| !word.unplaced);
    let of_word = |word: &Word| {
        let bits = crc32fast::hash(folded(&word.text).as_bytes()) % 16;
        mark(word.start_ms, bits as u8, 0)
    };
    let mut marks: Vec<_> = placed.map(of_word).collect();
    marks.sort_by_key(|mark| mark.ms);
    marks
}

/// Each mark is a LEB128 number: the ticks since the last, four bits of rank and eight of value.
pub fn to_bytes(marks: &[Mark]) -> Vec<u8> {
    let (mut bytes, mut last_ms) = (Vec::new(), 0);
    for mark in marks {
        let ticks = u64::from((mark.ms - last_ms) / TICK_MS);
        let mut number = ticks << 12 | u64::from(mark.rank) << 8 | u64::from(mark.value);
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
        last_ms = mark.ms;
    }
    bytes
}

pub fn from_bytes(bytes: &[u8]) -> Vec<Mark> {
    let mut ms = 0_u32;
    let read = |digits: &[u8]| {
        let number = digits.iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7f));
        ms = ms.saturating_add(((number >> 12) as u32).saturating_mul(TICK_MS));
        Mark { ms, value: number as u8, rank: (number >> 8) as u8 % 16 }
    };
    bytes.split_inclusive(|byte| *byte < 0x80).map(read).collect()
}

/// A hash, and the time of its first mark.
pub type Hashed = (i64, u32);

/// The few hashes that go into the index.
pub fn to_store(kind: Kind, marks: &[Mark]) -> Vec<Hashed> {
    let is_short = is_short(marks);
    match kind {
        Kind::Words => shingles(marks).step_by(if is_short { 1 } else { 3 }).collect(),
        Kind::Sound if is_short => constellations(marks, (4, 4), false),
        Kind::Sound => constellations(marks, (2, 3), false),
    }
}

/// The many under which a copy may have been stored, in order of time.
pub fn to_look_up(kind: Kind, marks: &[Mark]) -> Vec<Hashed> {
    match kind {
        Kind::Words => shingles(marks).collect(),
        Kind::Sound => constellations(marks, if is_short(marks) { (4, 5) } else { (2, 4) }, true),
    }
}

fn is_short(marks: &[Mark]) -> bool {
    marks.last().zip(marks.first()).is_none_or(|(last, first)| last.ms - first.ms <= SHORT_MS)
}

/// They are negative, and those of sound are not.
fn shingles(marks: &[Mark]) -> impl Iterator<Item = Hashed> {
    let hash = |run: &[Mark]| !run.iter().fold(0, |hash, mark| hash << 4 | i64::from(mark.value));
    // A recogniser may fill any noise with a word or two, over and over.
    let varies = |run: &&[Mark]| run.iter().zip(&run[2..]).any(|(a, b)| a.value != b.value);
    marks.windows(SHINGLE_WORDS).filter(varies).map(move |run| (hash(run), run[0].ms))
}

/// One measure of a constellation: how coarsely it is hashed, how far a copy's may be off, and
/// the number of values that it has in the hash.
struct Measure {
    step: i64,
    slack: i64,
    values: i64,
}

const PITCH: Measure = Measure { step: 24, slack: 4, values: 12 };
const INTERVAL: Measure = Measure { step: 6, slack: 1, values: 90 };
const DELAY: Measure = Measure { step: 80, slack: 8, values: 13 };

/// For each peak of a rank under `anchors`, each three of the `followers` strongest after it. Only
/// the anchor's own pitch, which counts roughly, changes much with the speed of a transfer.
fn constellations(marks: &[Mark], (anchors, followers): (u8, usize), slack: bool) -> Vec<Hashed> {
    let mut hashed = Vec::new();
    for (at, anchor) in marks.iter().enumerate().filter(|(_, mark)| mark.rank < anchors) {
        let delay = |mark: &Mark| mark.ms - anchor.ms;
        let later = marks[at..].iter().take_while(|mark| delay(mark) <= *FOLLOWING_MS.end());
        let mut best: Vec<_> = later.filter(|mark| FOLLOWING_MS.contains(&delay(mark))).collect();
        best.sort_by_key(|mark| mark.rank);
        best.truncate(followers);
        best.sort_by_key(|mark| mark.value);
        for chosen in (0..1_u32 << best.len()).filter(|chosen| chosen.count_ones() == 3) {
            let mut hashes = vec![0];
            let mut add = |measure: &Measure, amount: i64| {
                let slack = if slack { measure.slack } else { 0 };
                let [low, high] = [amount - slack, amount + slack]
                    .map(|amount| amount.div_euclid(measure.step).rem_euclid(measure.values));
                hashes.iter_mut().for_each(|hash| *hash = *hash * measure.values + low);
                if high != low {
                    hashes.extend(hashes.clone().into_iter().map(|hash| hash - low + high));
                }
            };
            add(&PITCH, anchor.value.into());
            for (_, mark) in best.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1) {
                add(&INTERVAL, i64::from(mark.value) - i64::from(anchor.value));
                add(&DELAY, delay(mark).into());
            }
            hashed.extend(hashes.into_iter().map(|hash| (hash, anchor.ms)));
        }
    }
    hashed
}
