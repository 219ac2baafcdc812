//! Finding the terms that are nearly a given one, by walking the dictionary with a row of edit costs.

use tantivy_fst::Automaton;

use super::sound;

/// Ends the sounds of a word that the recogniser doubted.
pub const DOUBTFUL: char = '?';
/// Ends the sounds of two words in a row, one of them doubtful.
pub const TWO_WORDS: char = '+';
pub const MARKS: [char; 2] = [DOUBTFUL, TWO_WORDS];
/// Longer terms are not looked for.
const LONGEST: usize = 31;

/// What it costs to have heard the bytes so far for each beginning of the wanted term.
type Row = [u8; LONGEST + 1];

pub struct Nearly {
    /// For each byte that may be heard, its cost in place of each wanted byte, and then as an extra.
    costs: Vec<Row>,
    /// The cost of losing each wanted byte.
    losses: Vec<u8>,
    limit: u8,
}

impl Nearly {
    pub fn sounding(sounds: &str, limit: u8) -> Option<Self> {
        Self::new(sounds.as_bytes(), limit, sound::swap_cost, sound::gap_cost)
    }

    pub fn spelt(letters: &str, edits: u8) -> Option<Self> {
        Self::new(letters.as_bytes(), edits, |a, b| u8::from(a != b), |_| 1)
    }

    fn new(wanted: &[u8], limit: u8, swap: fn(u8, u8) -> u8, gap: fn(u8) -> u8) -> Option<Self> {
        let costs = |heard| {
            std::array::from_fn(|at| {
                wanted.get(at).map_or_else(|| gap(heard), |&byte| swap(byte, heard))
            })
        };
        (wanted.len() <= LONGEST).then(|| Self {
            costs: (0..=u8::MAX).map(costs).collect(),
            losses: wanted.iter().map(|&byte| gap(byte)).collect(),
            limit,
        })
    }

    pub fn cost(&self, term: &str) -> u8 {
        term.bytes().fold(self.start(), |row, byte| self.accept(&row, byte))[self.losses.len()]
    }
}

impl Automaton for &Nearly {
    type State = Row;

    fn start(&self) -> Row {
        let mut row = [u8::MAX; LONGEST + 1];
        row[0] = 0;
        self.losses.iter().enumerate().for_each(|(at, loss)| row[at + 1] = row[at] + loss);
        row
    }

    fn accept(&self, before: &Row, heard: u8) -> Row {
        let (mut row, costs) = (*before, &self.costs[usize::from(heard)]);
        if !MARKS.contains(&char::from(heard)) {
            row[0] = before[0].saturating_add(costs[LONGEST]);
            for (at, loss) in self.losses.iter().enumerate() {
                row[at + 1] = (before[at].saturating_add(costs[at]))
                    .min(before[at + 1].saturating_add(costs[LONGEST]))
                    .min(row[at].saturating_add(*loss));
            }
        }
        row
    }

    fn is_match(&self, row: &Row) -> bool {
        row[self.losses.len()] <= self.limit
    }

    fn can_match(&self, row: &Row) -> bool {
        row.iter().copied().fold(u8::MAX, u8::min) <= self.limit
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn the_cost_of_a_spelling_is_its_edit_distance(wanted in "[abc]{0,8}", other in "[abc]{0,8}") {
            let cost = Nearly::spelt(&wanted, 2).unwrap().cost(&other);
            prop_assert_eq!(usize::from(cost), strsim::levenshtein(&wanted, &other));
        }
    }
}
