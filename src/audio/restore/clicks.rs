//! Finding clicks as samples that their neighbours fail to predict, and putting the prediction in their place.

use std::f64::consts::PI;

/// Each stretch is modelled with half as much again on either side.
const STRETCH: usize = 1_024;
const ORDER: usize = 24;
/// A click is this many times the usual error of prediction, measured as a standard deviation.
const THRESHOLD: f64 = 5.0;
const DEVIATIONS_PER_MEDIAN: f64 = 1.48;
/// With more in a stretch, they are the pulses of a voice.
const MOST_CLICKS: usize = 60;
/// The samples that are filled in around a click, and the most that are worked out together.
const BEFORE: usize = 3;
const AFTER: usize = 4;
const LONGEST_GAP: usize = 150;

pub fn remove_clicks(samples: &mut [f32]) {
    let original: Vec<f64> = samples.iter().map(|&sample| sample.into()).collect();
    let taper: Vec<f64> =
        (0..2 * STRETCH).map(|at| (PI * at as f64 / (2 * STRETCH) as f64).sin().powi(2)).collect();
    for (number, around) in original.windows(2 * STRETCH).step_by(STRETCH).enumerate() {
        let filter = error_filter(
            &around.iter().zip(&taper).map(|(sample, weight)| sample * weight).collect::<Vec<_>>(),
        );
        let errors: Vec<f64> =
            around.windows(ORDER + 1).map(|past| dot(past, &filter).abs()).collect();
        let median = *errors.clone().select_nth_unstable_by(errors.len() / 2, f64::total_cmp).1;
        let is_click =
            |&at: &usize| errors[at - ORDER] > THRESHOLD * DEVIATIONS_PER_MEDIAN * median;
        let clicks: Vec<usize> = (STRETCH / 2..3 * STRETCH / 2).filter(is_click).collect();
        if clicks.len() >= MOST_CLICKS {
            continue;
        }
        let mut damaged: Vec<usize> =
            clicks.iter().flat_map(|at| at - BEFORE..=at + AFTER).collect();
        damaged.sort_unstable();
        damaged.dedup();
        for gap in damaged.chunk_by(|a, b| b - a <= ORDER).filter(|gap| gap.len() <= LONGEST_GAP) {
            for (at, value) in gap.iter().zip(filled(around, gap, &filter)) {
                samples[number * STRETCH + at] = value as f32;
            }
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn autocorrelation(values: &[f64]) -> [f64; ORDER + 1] {
    std::array::from_fn(|lag| dot(values, &values[lag..]))
}

/// The weights, oldest sample first, that give the error of predicting the newest.
fn error_filter(tapered: &[f64]) -> Vec<f64> {
    let mut lags = autocorrelation(tapered);
    // A little white noise keeps the empty bands of an old recording from counting for much.
    lags[0] = lags[0] * 1.001 + 1e-12;
    let weights = solve(|a, b| lags[a.abs_diff(b)], lags[1..].to_vec());
    weights.iter().rev().map(|weight| -weight).chain([1.0]).collect()
}

/// The values for the places in `gap` that make the errors of prediction least.
fn filled(around: &[f64], gap: &[usize], filter: &[f64]) -> Vec<f64> {
    let lags = autocorrelation(filter);
    let link = |a: usize, b: usize| lags.get(a.abs_diff(b)).copied().unwrap_or(0.0);
    let pull = |&at: &usize| {
        let known = (at - ORDER..=at + ORDER).filter(|other| gap.binary_search(other).is_err());
        -known.map(|other| link(at, other) * around[other]).sum::<f64>()
    };
    solve(|a, b| link(gap[a], gap[b]), gap.iter().map(pull).collect())
}

/// Solves a positive definite system by Cholesky's method.
fn solve(matrix: impl Fn(usize, usize) -> f64, mut values: Vec<f64>) -> Vec<f64> {
    let mut lower: Vec<Vec<f64>> = Vec::new();
    for at in 0..values.len() {
        let mut row = Vec::with_capacity(at + 1);
        for (column, above) in lower.iter().enumerate() {
            row.push((matrix(at, column) - dot(&row, above)) / above[column]);
        }
        let diagonal = (matrix(at, at) - dot(&row, &row)).max(1e-30).sqrt();
        values[at] = (values[at] - dot(&row, &values)) / diagonal;
        row.push(diagonal);
        lower.push(row);
    }
    for (at, row) in lower.iter().enumerate().rev() {
        values[at] /= row[at];
        let solved = values[at];
        values[..at].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
    }
    values
}
