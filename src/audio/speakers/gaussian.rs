//! A voice as one Gaussian with a full covariance.
//!
//! Frames are first scaled so that, over a second or two of this recording, they vary by 1 in every
//! direction. Each covariance is drawn towards that, so a short turn is judged by its mean, as T²
//! would judge it, and a long one by its whole shape.

use super::cepstra::{Frame, ORDER, add_scaled};

/// The usual covariance counts for this many frames.
const PRIOR: f64 = 2000.0;
/// Keeps a covariance invertible where the sound never changes.
const LEAST_VARIANCE: f64 = 1e-3;

/// Only the lower triangle is used.
type Matrix = [[f64; ORDER]; ORDER];

#[derive(Clone)]
pub struct Gaussian {
    pub count: f64,
    mean: [f64; ORDER],
    scatter: Box<Matrix>,
}

impl Default for Gaussian {
    fn default() -> Self {
        Self { count: 0.0, mean: [0.0; ORDER], scatter: Box::new([[0.0; ORDER]; ORDER]) }
    }
}

impl Gaussian {
    pub fn of(frames: &[Frame]) -> Self {
        let (mut mean, mut scatter) = ([0.0; ORDER], [[0.0; ORDER]; ORDER]);
        frames.iter().for_each(|frame| add_scaled(&mut mean, frame, 1.0 / frames.len() as f32));
        for mut frame in frames.iter().copied() {
            add_scaled(&mut frame, &mean, -1.0);
            scatter.iter_mut().zip(frame).for_each(|(row, value)| add_scaled(row, &frame, value));
        }
        let scatter = Box::new(scatter.map(|row| row.map(f64::from)));
        Self { count: frames.len() as f64, mean: mean.map(f64::from), scatter }
    }

    pub fn absorb(&mut self, other: &Self) {
        let share = other.count / (self.count + other.count).max(1.0);
        let gap: [f64; ORDER] = std::array::from_fn(|at| other.mean[at] - self.mean[at]);
        for (row, (mine, theirs)) in self.scatter.iter_mut().zip(other.scatter.iter()).enumerate() {
            let weight = self.count * share * gap[row];
            for ((mine, theirs), gap) in mine[..=row].iter_mut().zip(theirs).zip(gap) {
                *mine += theirs + weight * gap;
            }
        }
        self.mean.iter_mut().zip(gap).for_each(|(mean, gap)| *mean += share * gap);
        self.count += other.count;
    }

    /// Adds how `other` varies about its own mean.
    pub fn pool(&mut self, other: Self) {
        self.absorb(&Self { mean: self.mean, ..other });
    }

    /// How poorly it fits its own frames, as a negative log likelihood less a constant for each.
    pub fn cost(&self) -> f64 {
        (self.count + PRIOR) * log_determinant(&self.factor(PRIOR))
    }

    /// The log of the generalised likelihood ratio (GLR): what is lost by taking two for one.
    /// `apart` is the sum of their costs.
    pub fn loss_with(&self, other: &Self, apart: f64) -> f64 {
        let mut both = self.clone();
        both.absorb(other);
        both.cost() - apart
    }

    /// For frames that are not yet scaled.
    pub fn own_scale(&self) -> Scale {
        Scale::new(&self.mean, &self.factor(0.0))
    }

    pub fn model(&self) -> Scale {
        Scale::new(&self.mean, &self.factor(PRIOR))
    }

    /// Cholesky's, of the covariance.
    fn factor(&self, prior: f64) -> Matrix {
        let (mut lower, share) = ([[0.0; ORDER]; ORDER], (self.count + prior).max(1.0).recip());
        let added = (prior * share).max(LEAST_VARIANCE);
        for row in 0..ORDER {
            for column in 0..=row {
                let earlier = lower[row][..column].iter().zip(&lower[column]).map(|(a, b)| a * b);
                let rest = self.scatter[row][column] * share - earlier.sum::<f64>();
                lower[row][column] = match row == column {
                    true => (rest.max(0.0) + added).sqrt(),
                    false => rest / lower[column][column],
                };
            }
        }
        lower
    }
}

fn log_determinant(lower: &Matrix) -> f64 {
    (0..ORDER).map(|at| lower[at][at]).product::<f64>().ln()
}

/// Turns the frames of a Gaussian into ones with a mean of 0 and a variance of 1.
pub struct Scale {
    mean: Frame,
    columns: Box<[Frame; ORDER]>,
    log_determinant: f32,
}

impl Scale {
    fn new(mean: &[f64; ORDER], lower: &Matrix) -> Self {
        let inverse_column = |column: usize| {
            let mut solved = [0.0; ORDER];
            for row in column..ORDER {
                let earlier: f64 = lower[row][..row].iter().zip(solved).map(|(a, b)| a * b).sum();
                solved[row] = (f64::from(row == column) - earlier) / lower[row][row];
            }
            solved.map(|value| value as f32)
        };
        Self {
            mean: mean.map(|value| value as f32),
            columns: Box::new(std::array::from_fn(inverse_column)),
            log_determinant: log_determinant(lower) as f32,
        }
    }

    pub fn apply(&self, frame: &Frame) -> Frame {
        let mut scaled = [0.0; ORDER];
        for ((column, value), mean) in self.columns.iter().zip(frame).zip(self.mean) {
            add_scaled(&mut scaled, column, value - mean);
        }
        scaled
    }

    /// The negative log likelihood of a frame, less a constant.
    pub fn cost(&self, frame: &Frame) -> f32 {
        self.log_determinant + 0.5 * squared_length(&self.apply(frame))
    }
}

pub fn squared_length(frame: &Frame) -> f32 {
    frame.iter().map(|value| value * value).sum()
}
