//! Seed-and-extend alignment of two rows of marks, at a speed that may differ and drift.

use super::marks::{Kind, Mark};
use super::piece::Piece;

/// Transfers differ in speed, and so in pitch, by up to this many hundredths.
const MOST_PERCENT: i32 = 6;
/// The speed is first guessed from this far on each side of the seed, and that guess weighs as much.
const FIT_MS: f64 = 3_000.0;
/// Extension stops when the score has fallen this far below its best, or nothing has matched for so long.
const DROP: f64 = 15.0;
const LONGEST_GAP_MS: f64 = 10_000.0;
/// How much of each mark's error corrects the line.
const GAIN: f64 = 0.2;
const KNOTS_APART_MS: u32 = 10_000;

/// Scores are log-likelihood ratios, of a poor copy against unrelated speech.
struct Scoring {
    slack_ms: f64,
    slack_value: f64,
    hit: f64,
    miss: f64,
    least: f64,
}

const SOUND: Scoring =
    Scoring { slack_ms: 28.0, slack_value: 1.8, hit: 2.6, miss: -0.8, least: 40.0 };
const WORDS: Scoring =
    Scoring { slack_ms: 200.0, slack_value: 0.0, hit: 2.4, miss: -1.1, least: 30.0 };

/// How marks here are expected there.
#[derive(Clone, Copy)]
struct Line {
    here: f64,
    there: f64,
    speed: f64,
    shift: f64,
}

impl Line {
    fn at(&self, ms: u32) -> f64 {
        self.there + (f64::from(ms) - self.here) * self.speed
    }
}

struct Aligner<'a> {
    scoring: &'a Scoring,
    there: &'a [Mark],
}

/// What the two share around a pair of times that may correspond, if it is more than chance gives.
pub fn extend(kind: Kind, [here, there]: [&[Mark]; 2], seed: (u32, u32)) -> Option<Piece> {
    let (scoring, most_shift) = match kind {
        Kind::Sound => (&SOUND, MOST_PERCENT),
        Kind::Words => (&WORDS, 0),
    };
    let aligner = Aligner { scoring, there };
    let from = |ms: f64| here.partition_point(|mark| f64::from(mark.ms) < ms);
    let (start, start_there) = (f64::from(seed.0), f64::from(seed.1));
    let near = &here[from(start - FIT_MS)..from(start + FIT_MS)];
    let lines = (-MOST_PERCENT..=MOST_PERCENT).flat_map(|percent| {
        (-most_shift..=most_shift).map(move |shift| Line {
            here: start,
            there: start_there,
            speed: 1.0 + f64::from(percent) / 100.0,
            shift: shift.into(),
        })
    });
    let fitted = lines.map(|line| (aligner.fit(&line, near), line));
    let (_, line) = fitted.max_by(|one, other| one.0.total_cmp(&other.0))?;

    let (before, after) = here.split_at(from(start));
    let (back_score, mut pairs) = aligner.follow(line, before.iter().rev());
    let (on_score, later) = aligner.follow(line, after.iter());
    pairs.reverse();
    pairs.extend(later);
    let last = *pairs.last().filter(|_| back_score + on_score >= scoring.least)?;
    pairs.dedup_by(|next, kept| next.0 - kept.0 < KNOTS_APART_MS);
    pairs.retain(|pair| pair.0 < last.0 && pair.1 < last.1);
    pairs.push(last);
    Some(Piece(pairs))
}

impl Aligner<'_> {
    /// By how much the nearest like mark there is later, and higher, than the line has it.
    fn errors(&self, line: &Line, mark: &Mark) -> Option<(f64, f64)> {
        let Scoring { slack_ms, slack_value, .. } = *self.scoring;
        let (ms, value) = (line.at(mark.ms), f64::from(mark.value) + line.shift);
        let first = self.there.partition_point(|other| f64::from(other.ms) < ms - slack_ms);
        let errors = |other: &Mark| (f64::from(other.ms) - ms, f64::from(other.value) - value);
        let near = self.there[first..].iter().map(errors).take_while(|(late, _)| *late <= slack_ms);
        near.filter(|(_, higher)| higher.abs() <= slack_value)
            .min_by(|one, other| one.0.abs().total_cmp(&other.0.abs()))
    }

    /// The number of marks that match, where a close match counts for more.
    fn fit(&self, line: &Line, marks: &[Mark]) -> f64 {
        let worth = |(late, higher): (f64, f64)| {
            1.0 - late.abs() / self.scoring.slack_ms / 3.0 - higher.abs() / 6.0
        };
        marks.iter().filter_map(|mark| self.errors(line, mark)).map(worth).sum()
    }

    /// Goes away from the seed, and gives the best score with the times matched on the way to it.
    fn follow<'m>(
        &self,
        seed: Line,
        marks: impl Iterator<Item = &'m Mark>,
    ) -> (f64, Vec<(u32, u32)>) {
        let (mut line, mut pairs) = (seed, Vec::new());
        let (mut score, mut best, mut kept) = (0.0, 0.0, 0);
        for mark in marks {
            let here = f64::from(mark.ms);
            if score < best - DROP || (here - line.here).abs() > LONGEST_GAP_MS {
                break;
            }
            let Some((late, higher)) = self.errors(&line, mark) else {
                score += self.scoring.miss;
                continue;
            };
            let there = line.at(mark.ms) + GAIN * late;
            let (gone, gone_there) = ((here - seed.here).abs(), (there - seed.there).abs());
            let speed = (gone_there + FIT_MS * seed.speed) / (gone + FIT_MS);
            line = Line { here, there, speed, shift: line.shift + GAIN / 2.0 * higher };
            pairs.push((mark.ms, there as u32));
            score += self.scoring.hit;
            if score > best {
                (best, kept) = (score, pairs.len());
            }
        }
        pairs.truncate(kept);
        (best, pairs)
    }
}
