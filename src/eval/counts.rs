//! What is counted, and the rates that follow. Counts are summed; rates are never averaged.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// In the reference.
    pub words: usize,
    pub substitutions: usize,
    pub deletions: usize,
    pub insertions: usize,
    /// In the reference, after stopping and stemming.
    pub terms: usize,
    /// How many more times terms are in the reference than in the hypothesis.
    pub lost_terms: usize,
    /// How many more times terms are in the hypothesis than in the reference.
    pub invented_terms: usize,
}

/// One of the rates of [`Counts`], such as `Counts::ter`: a percentage, or none of nothing.
pub type Rate = fn(&Counts) -> Option<f64>;

pub(super) fn percent(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| 100.0 * part as f64 / whole as f64)
}

impl Counts {
    pub fn word_errors(&self) -> usize {
        self.substitutions + self.deletions + self.insertions
    }

    pub fn wer(&self) -> Option<f64> {
        percent(self.word_errors(), self.words)
    }

    pub fn ter(&self) -> Option<f64> {
        percent(self.lost_terms + self.invented_terms, self.terms)
    }

    /// Of the terms in the hypothesis, how many were said.
    pub fn precision(&self) -> Option<f64> {
        let found = self.terms - self.lost_terms;
        percent(found, found + self.invented_terms)
    }

    /// Of the terms that were said, how many are in the hypothesis.
    pub fn recall(&self) -> Option<f64> {
        percent(self.terms - self.lost_terms, self.terms)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            words: self.words + other.words,
            substitutions: self.substitutions + other.substitutions,
            deletions: self.deletions + other.deletions,
            insertions: self.insertions + other.insertions,
            terms: self.terms + other.terms,
            lost_terms: self.lost_terms + other.lost_terms,
            invented_terms: self.invented_terms + other.invented_terms,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}

impl<'a> Sum<&'a Self> for Counts {
    fn sum<I: Iterator<Item = &'a Self>>(counts: I) -> Self {
        counts.copied().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::score;

    #[test]
    fn terms_are_stopped_stemmed_and_counted_in_any_order() {
        let counts = score("The farmers sold wheat and corn.", "a farmer sold corn and meat");
        assert_eq!((counts.words, counts.word_errors()), (6, 4));
        assert_eq!((counts.terms, counts.lost_terms, counts.invented_terms), (4, 1, 1));
        assert_eq!(
            [counts.ter(), counts.precision(), counts.recall()],
            [50.0, 75.0, 75.0].map(Some)
        );
    }

    #[test]
    fn an_empty_reference_has_insertions_but_no_rate() {
        let counts = score("", "thank you");
        assert_eq!((counts.insertions, counts.invented_terms), (2, 1));
        assert_eq!((counts.wer(), counts.ter(), counts.precision()), (None, None, Some(0.0)));
        assert_eq!(score("", ""), Counts::default());
        assert_eq!((counts + score("one two three four", "1 2 3 4")).wer(), Some(50.0));
    }
}
