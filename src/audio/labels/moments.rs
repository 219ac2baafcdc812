//! A recording's cues in tenths of a second, and what they sound like with no words to go by.

use std::ops::{Add, Range};

use super::Label;
use super::cues::{Cues, HOP_MS};
use crate::audio::levels::decibels;

pub const MOMENT_MS: u32 = 100;
/// A moment is judged with this many on each side.
const CONTEXT: usize = 10;
/// Music holds its peaks at least this well.
const HELD: f32 = 0.11;
/// A voice moves at least this much, even in noise as loud as itself.
const MOVEMENT: f32 = 2.2;
/// In decibels below the recording's loud parts. Music may be fainter than noise and still count.
const SILENT_NOISE: f32 = 25.0;
const SILENT_MUSIC: f32 = 40.0;
/// In decibels of full scale.
const INAUDIBLE: f32 = -70.0;

/// Sums over some frames.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moment {
    frames: f32,
    power: f32,
    movement: f32,
    /// Loud frames count for more in `held`, so that speech shows over a softer band.
    weight: f32,
    held: f32,
}

impl Add for Moment {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            frames: self.frames + other.frames,
            power: self.power + other.power,
            movement: self.movement + other.movement,
            weight: self.weight + other.weight,
            held: self.held + other.held,
        }
    }
}

impl Moment {
    fn level(&self) -> f32 {
        decibels(self.power / self.frames.max(1.0))
    }

    pub fn held(&self) -> f32 {
        self.held / self.weight.max(f32::MIN_POSITIVE)
    }

    pub fn movement(&self) -> f32 {
        self.movement / self.frames.max(1.0)
    }

    pub fn sound(&self) -> Label {
        match self {
            _ if self.held() >= HELD => Label::Music,
            _ if self.movement() >= MOVEMENT => Label::Speech,
            _ => Label::Noise,
        }
    }
}

/// The moments of a window, from the one in which it starts.
pub fn moments_of(cues: &[Cues], start_ms: u32) -> Vec<Moment> {
    let mut moments = Vec::new();
    for (&Cues { power, held, movement }, ms) in
        cues.iter().zip((start_ms % MOMENT_MS..).step_by(HOP_MS as usize))
    {
        let (at, weight) = ((ms / MOMENT_MS) as usize, power.sqrt());
        moments.resize(at + 1, Moment::default());
        moments[at] =
            moments[at] + Moment { frames: 1.0, power, movement, weight, held: held * weight };
    }
    moments
}

pub struct Moments(Vec<Moment>);

impl Moments {
    pub fn new(duration_ms: u32) -> Self {
        Self(vec![Moment::default(); duration_ms.div_ceil(MOMENT_MS) as usize])
    }

    pub fn add(&mut self, start_ms: u32, moments: &[Moment]) {
        let from_there = self.0.iter_mut().skip((start_ms / MOMENT_MS) as usize);
        from_there.zip(moments).for_each(|(sum, &moment)| *sum = *sum + moment);
    }

    /// Those that a span touches.
    pub fn within(&self, span_ms: Range<u32>) -> Range<usize> {
        let end = self.0.len().min(span_ms.end.div_ceil(MOMENT_MS) as usize);
        end.min((span_ms.start / MOMENT_MS) as usize)..end
    }

    /// The sum of some moments and `reach` more on each side.
    pub fn around(&self, moments: Range<usize>, reach: usize) -> Moment {
        let near = moments.start.saturating_sub(reach)..self.0.len().min(moments.end + reach);
        self.0[near].iter().fold(Moment::default(), |sum, &moment| sum + moment)
    }

    /// Here speech is whatever moves like it.
    pub fn sounds(&self) -> Vec<Label> {
        let mut levels: Vec<f32> = self.0.iter().map(Moment::level).collect();
        levels.sort_unstable_by(f32::total_cmp);
        let loud = levels.get(levels.len() * 95 / 100).copied().unwrap_or(0.0);
        let sound = |at: usize| {
            let sound = self.around(at..at + 1, CONTEXT).sound();
            let below = if sound == Label::Music { SILENT_MUSIC } else { SILENT_NOISE };
            let is_silent = self.around(at..at + 1, 3).level() < INAUDIBLE.max(loud - below);
            if is_silent { Label::Silence } else { sound }
        };
        (0..self.0.len()).map(sound).collect()
    }
}
