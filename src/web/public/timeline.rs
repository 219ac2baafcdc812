//! Counts by year as a row of columns, each of which is a few years' bars.

use std::ops::RangeInclusive;

use crate::web::http::asked::Asked;

/// More would be too narrow to touch on a phone.
const MOST_COLUMNS: i32 = 10;
/// `parts.html` draws a column in a square of this size.
const SIDE: f64 = 100.0;
/// The least that is still seen.
const LOWEST_BAR: f64 = 4.0;

pub struct Column {
    pub years: RangeInclusive<i32>,
    pub count: usize,
    /// An SVG path.
    pub bars: String,
}

impl Column {
    /// `counts` are by year. Every bar is scaled to the highest of them.
    pub fn new(years: RangeInclusive<i32>, counts: &[(i32, usize)]) -> Self {
        let highest = counts.iter().map(|&(_, count)| count).max().unwrap_or(1) as f64;
        let own = counts.iter().filter(|(year, count)| years.contains(year) && *count > 0);
        let slot = SIDE / f64::from(years.end() - years.start() + 1);
        let bar = |&(year, count): &(i32, usize)| {
            let (left, width) = (slot * (f64::from(year - years.start()) + 0.1), slot * 0.8);
            let height = (SIDE * count as f64 / highest).max(LOWEST_BAR);
            format!("M{left:.1} {SIDE}v-{height:.1}h{width:.1}V{SIDE}z")
        };
        let (count, bars) = (own.clone().map(|(_, count)| count).sum(), own.map(bar).collect());
        Self { years, count, bars }
    }

    /// The columns from the first of `counts` to the last. They are in order of year.
    pub fn all(counts: &[(i32, usize)]) -> Vec<Self> {
        let Some((&(first, _), &(last, _))) = counts.first().zip(counts.last()) else {
            return Vec::new();
        };
        let mut steps = (0..4).flat_map(|power| [1, 2, 5].map(|step| step * 10_i32.pow(power)));
        let step = steps.find(|step| last / step - first / step < MOST_COLUMNS).unwrap_or(10_000);
        // A year or two are shown among their neighbours.
        let margin = (MOST_COLUMNS / 2 + 2 - (last / step - first / step + 1)).max(0) / 2;
        let columns = first / step - margin..=last / step + margin;
        columns.map(|at| Self::new(at * step..=(at + 1) * step - 1, counts)).collect()
    }

    pub fn link(&self, asked: &Asked) -> String {
        asked
            .without(&["decade"])
            .with("from", self.years.start())
            .with("to", self.years.end())
            .link()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_few_columns_hold_every_count_once(
            counts in prop::collection::btree_map(1860..2030, 1..50_usize, 1..8)
        ) {
            let columns = Column::all(&counts.clone().into_iter().collect::<Vec<_>>());
            prop_assert!(columns.len() <= MOST_COLUMNS as usize);
            let counted: usize = columns.iter().map(|column| column.count).sum();
            prop_assert_eq!(counted, counts.values().sum::<usize>());
        }
    }
}
