//! The dynamic programme: the cheapest way to reach each pair of arcs.

use std::ops::Range;

use super::{Lattice, Step};

const SUBSTITUTION: f32 = 4.0;
/// 128 MB. Past this, each row is filled only near the diagonal.
const MOST_CELLS: usize = 32 << 20;
const NARROWEST: usize = 128;

/// The cheapest edits between any reading of one and any reading of the other. `same` compares
/// a word of each.
pub fn align_lattices(
    reference: &Lattice,
    hypothesis: &Lattice,
    same: impl Fn(usize, usize) -> bool,
) -> Vec<Step> {
    let mut table = Table::new(reference, hypothesis, same);
    for row in 0..reference.arcs.len() {
        for column in table.band(row) {
            let cost = if (row, column) == (0, 0) { 0.0 } else { table.best(row, column).0 };
            table.costs.push(cost);
        }
    }
    table.trace()
}

type Cell = (usize, usize);

struct Table<'a, F> {
    rows: &'a Lattice,
    columns: &'a Lattice,
    same: F,
    /// How many cells of each row are filled, and from which column on.
    width: usize,
    firsts: Vec<usize>,
    costs: Vec<f32>,
}

impl<'a, F: Fn(usize, usize) -> bool> Table<'a, F> {
    fn new(rows: &'a Lattice, columns: &'a Lattice, same: F) -> Self {
        let (height, length) = (rows.arcs.len(), columns.arcs.len());
        // A band must hold a row's neighbours, however steep the diagonal and long an alternative.
        let reach = |lattice: &Lattice| {
            let ends = [(lattice.arcs.len(), &lattice.ends)];
            let arcs = lattice.arcs.iter().map(|arc| &arc.after).enumerate().chain(ends);
            arcs.filter_map(|(at, after)| Some(at - after.first()?)).max().unwrap_or(1)
        };
        let needed = 2 * (length.div_ceil(height) * reach(rows) + reach(columns));
        let width = (MOST_CELLS / height).max(NARROWEST + needed).min(length);
        let first =
            |row: usize| (row * length / height).saturating_sub(width / 2).min(length - width);
        let firsts = (0..height).map(first).collect();
        Self { rows, columns, same, width, firsts, costs: Vec::with_capacity(height * width) }
    }

    fn band(&self, row: usize) -> Range<usize> {
        self.firsts[row]..self.firsts[row] + self.width
    }

    /// The first of the cheapest cells among these rows and columns.
    #[inline(always)]
    fn cheapest(&self, rows: &[usize], columns: &[usize]) -> (f32, Cell) {
        let mut best = (f32::INFINITY, (0, 0));
        for &row in rows {
            for &column in columns {
                let offset = column.wrapping_sub(self.firsts[row]);
                if offset < self.width && self.costs[row * self.width + offset] < best.0 {
                    best = (self.costs[row * self.width + offset], (row, column));
                }
            }
        }
        best
    }

    /// A cell's cost, and where it is reached from. Ties go to a pair, then to an insertion.
    #[inline(always)]
    fn best(&self, row: usize, column: usize) -> (f32, Cell) {
        let (said, heard) = (&self.rows.arcs[row], &self.columns.arcs[column]);
        let adding = |(cost, from): (f32, Cell), more| (cost + more, from);
        let pairing = match said.word.zip(heard.word) {
            Some((r, h)) if (self.same)(r, h) => 0.0,
            Some(_) => SUBSTITUTION,
            None => f32::INFINITY,
        };
        let paired = adding(self.cheapest(&said.after, &heard.after), pairing);
        let deleted = adding(self.cheapest(&said.after, &[column]), said.gap);
        let inserted = adding(self.cheapest(&[row], &heard.after), heard.gap);
        let gap = if deleted.0 < inserted.0 { deleted } else { inserted };
        if paired.0 <= gap.0 { paired } else { gap }
    }

    fn trace(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut at = self.cheapest(&self.rows.ends, &self.columns.ends).1;
        while at != (0, 0) {
            let from = self.best(at.0, at.1).1;
            let said = self.rows.arcs[at.0].word.filter(|_| from.0 != at.0);
            let heard = self.columns.arcs[at.1].word.filter(|_| from.1 != at.1);
            steps.extend(match (said, heard) {
                (Some(r), Some(h)) if (self.same)(r, h) => Some(Step::Same(r, h)),
                (Some(r), Some(h)) => Some(Step::Substituted(r, h)),
                _ => said.map(Step::Deleted).or(heard.map(Step::Inserted)),
            });
            at = from;
        }
        steps.reverse();
        steps
    }
}
