//! How far might a rate be off by chance? Resampling whole units, since errors come in runs.

use serde::Serialize;

use super::{Counts, Rate};

const ROUNDS: usize = 2_000;
/// The same counts always give the same interval.
const SEED: u64 = 1941;
/// Fewer units than this say nothing about their own spread.
const FEWEST_UNITS: usize = 5;

/// The middle 95% of the resampled values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// One system's rate less another's, in points.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    pub points: f64,
    pub interval: Option<Interval>,
    /// The interval leaves out zero.
    pub more_than_noise: bool,
}

/// The interval of `rate` over the sum of `units`, if there are enough of them.
pub fn interval(units: &[Counts], rate: Rate) -> Option<Interval> {
    resample(units.len(), |drawn| rate(&sum_of(units, drawn)))
}

/// The rate of `second` less that of `first`. They are two systems' counts for the same units,
/// and both get the same draws, so what makes a unit hard for both cancels out.
pub fn compare(first: &[Counts], second: &[Counts], rate: Rate) -> Option<Difference> {
    assert_eq!(first.len(), second.len(), "the systems were scored on the same units");
    let points = rate(&second.iter().sum())? - rate(&first.iter().sum())?;
    let interval = resample(first.len(), |drawn| {
        Some(rate(&sum_of(second, drawn))? - rate(&sum_of(first, drawn))?)
    });
    let more_than_noise = interval.is_some_and(|Interval { low, high }| low > 0.0 || high < 0.0);
    Some(Difference { points, interval, more_than_noise })
}

fn sum_of(units: &[Counts], drawn: &[usize]) -> Counts {
    drawn.iter().map(|&unit| units[unit]).sum()
}

fn resample(units: usize, statistic: impl Fn(&[usize]) -> Option<f64>) -> Option<Interval> {
    if units < FEWEST_UNITS {
        return None;
    }
    let (mut random, mut drawn) = (fastrand::Rng::with_seed(SEED), vec![0; units]);
    let round = |_| {
        drawn.fill_with(|| random.u64(..units as u64) as usize);
        statistic(&drawn)
    };
    let mut values: Vec<f64> = (0..ROUNDS).filter_map(round).collect();
    values.sort_unstable_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some(Interval { low: *values.get(tail)?, high: values[values.len() - 1 - tail] })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(errors: impl IntoIterator<Item = usize>) -> Vec<Counts> {
        let unit = |substitutions| Counts { words: 100, substitutions, ..Counts::default() };
        errors.into_iter().map(unit).collect()
    }

    #[test]
    fn the_interval_is_two_standard_errors_each_way() {
        // The mean is 20 and the deviation 10, so over 100 units the standard error is 1.
        let Interval { low, high } = interval(&units([10, 30].repeat(50)), Counts::wer).unwrap();
        assert!((low - 18.04).abs() < 0.3 && (high - 21.96).abs() < 0.3, "{low} to {high}");
        assert_eq!(interval(&units([10, 30]), Counts::wer), None);
        assert_eq!(interval(&[Counts::default(); 9], Counts::wer), None);
    }

    #[test]
    fn pairing_tells_a_small_steady_gain_from_noise() {
        let first = units((1..=20).map(|unit| unit * 4));
        let steady =
            compare(&first, &units((1..=20).map(|unit| unit * 4 - 1)), Counts::wer).unwrap();
        assert!(steady.more_than_noise && (steady.points + 1.0).abs() < 1e-9);
        let shuffled =
            compare(&first, &units((1..=20).rev().map(|unit| unit * 4 - 1)), Counts::wer);
        assert!(!shuffled.unwrap().more_than_noise);
        assert!(!compare(&first, &first, Counts::wer).unwrap().more_than_noise);
    }
}
