//! The diarisation errors in one recording, counted as `pyannote.metrics` counts them.

use std::collections::{BTreeMap, HashMap};
use std::ops::AddAssign;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::pairing::best_pairs;
use crate::formats::rttm::Turn;

const MOST_SPEAKERS: usize = 1_000;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Leniency {
    /// The seconds that are not scored around each end of a reference turn, half on each side.
    pub collar: f64,
    /// Whether stretches where reference turns overlap are scored.
    pub overlap: bool,
}

/// In seconds. Where two people speak at once, each counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Errors {
    pub speech: f64,
    pub missed: f64,
    pub false_alarm: f64,
    pub confusion: f64,
}

impl Errors {
    /// In percent. With no speech to score, any error is 100.
    pub fn rate(&self) -> f64 {
        let wrong = self.missed + self.false_alarm + self.confusion;
        100.0 * if self.speech > 0.0 { wrong / self.speech } else { f64::from(wrong > 0.0) }
    }
}

impl AddAssign for Errors {
    fn add_assign(&mut self, other: Self) {
        self.speech += other.speech;
        self.missed += other.missed;
        self.false_alarm += other.false_alarm;
        self.confusion += other.confusion;
    }
}

/// The number of open turns of each speaker.
type Speaking = BTreeMap<usize, i32>;
const COLLARS: usize = 2;

/// Each end of a turn or of a collar: its microsecond, side, speaker, and 1 or -1.
struct Edges(Vec<(i64, usize, usize, i32)>);

impl Edges {
    /// Gives each scored stretch's seconds, and who speaks in the reference and the hypothesis.
    fn each_stretch(&self, overlap: bool, mut each: impl FnMut(f64, &Speaking, &Speaking)) {
        let (mut open, mut last) = (<[Speaking; 3]>::default(), 0);
        for &(time, side, speaker, change) in &self.0 {
            let [said, heard, collars] = &open;
            if time > last && collars.is_empty() && (overlap || said.values().sum::<i32>() < 2) {
                each((time - last) as f64 / 1e6, said, heard);
            }
            last = time;
            let count = open[side].remove(&speaker).unwrap_or(0) + change;
            open[side].extend((count != 0).then_some((speaker, count)));
        }
    }
}

/// The errors, and the number of speakers in the reference and in the hypothesis.
pub fn errors(sides: [&[Turn]; 2], leniency: Leniency) -> Result<(Errors, [usize; 2])> {
    let micro = |seconds: f64| (seconds * 1e6).round() as i64;
    let (mut edges, mut speakers, reach) = (Vec::new(), [0; 2], micro(leniency.collar / 2.0));
    let mut add = |start, end, side, speaker| {
        edges.extend([(start, side, speaker, 1), (end, side, speaker, -1)]);
    };
    for (side, turns) in sides.into_iter().enumerate() {
        let mut numbers = HashMap::new();
        for Turn { speaker, seconds } in turns.iter().filter(|turn| !turn.seconds.is_empty()) {
            let (next, start, end) = (numbers.len(), micro(seconds.start), micro(seconds.end));
            add(start, end, side, *numbers.entry(speaker).or_insert(next));
            if side == 0 {
                [start, end].into_iter().for_each(|at| add(at - reach, at + reach, COLLARS, 0));
            }
        }
        ensure!(numbers.len() <= MOST_SPEAKERS, "it has more than {MOST_SPEAKERS} speakers");
        speakers[side] = numbers.len();
    }
    edges.sort_unstable();
    let edges = Edges(edges);

    let mut together = vec![vec![0.0; speakers[1]]; speakers[0]];
    edges.each_stretch(leniency.overlap, |seconds, said, heard| {
        for (&one, turns) in said {
            for (&other, others) in heard {
                together[one][other] += seconds * f64::from(turns * others);
            }
        }
    });
    let taken_for: HashMap<usize, usize> = best_pairs(&together).into_iter().collect();
    let mut errors = Errors::default();
    edges.each_stretch(leniency.overlap, |seconds, said, heard| {
        let agreeing = |(one, &turns): (_, &i32)| Some(turns.min(*heard.get(taken_for.get(one)?)?));
        let right: i32 = said.iter().filter_map(agreeing).sum();
        let [said, heard] = [said, heard].map(|side| side.values().sum::<i32>());
        let both = said.min(heard);
        let [speech, missed, false_alarm, confusion] =
            [said, said - both, heard - both, both - right].map(|turns| seconds * f64::from(turns));
        errors += Errors { speech, missed, false_alarm, confusion };
    });
    Ok((errors, speakers))
}
