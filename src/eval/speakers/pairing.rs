//! The pairing of rows with columns that gains most, by the Hungarian method.

/// Pairs of a row and a column, neither used twice. All rows are equally long.
pub fn best_pairs(gains: &[Vec<f64>]) -> Vec<(usize, usize)> {
    let size = gains.len().max(gains.first().map_or(0, Vec::len));
    let cost = |row: usize, column: usize| {
        -gains.get(row).and_then(|row| row.get(column)).copied().unwrap_or(0.0)
    };
    // Each new row starts in one more column than there are, and pushes others along to a free one.
    let (mut row_price, mut column_price) = (vec![0.0; size], vec![0.0; size + 1]);
    let mut row_in = vec![None; size + 1];
    for new_row in 0..gains.len() {
        let (mut slack, mut from) = (vec![f64::INFINITY; size], vec![size; size]);
        let (mut reached, mut column) = (vec![false; size + 1], size);
        row_in[size] = Some(new_row);
        while let Some(row) = row_in[column] {
            reached[column] = true;
            let (mut step, mut nearest) = (f64::INFINITY, column);
            for other in (0..size).filter(|&other| !reached[other]) {
                let reduced = cost(row, other) - row_price[row] - column_price[other];
                if reduced < slack[other] {
                    (slack[other], from[other]) = (reduced, column);
                }
                if slack[other] < step {
                    (step, nearest) = (slack[other], other);
                }
            }
            for other in 0..=size {
                match row_in[other].filter(|_| reached[other]) {
                    Some(row) => {
                        row_price[row] += step;
                        column_price[other] -= step;
                    }
                    None => slack[other] -= step,
                }
            }
            column = nearest;
        }
        while column != size {
            row_in[column] = row_in[from[column]];
            column = from[column];
        }
    }
    let pairs = (0..size).filter_map(|column| Some((row_in[column]?, column)));
    pairs.filter(|&(row, column)| column < gains[row].len()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn most(gains: &[Vec<f64>], taken: u32) -> f64 {
        let Some((row, rest)) = gains.split_first() else { return 0.0 };
        let free = (0..row.len()).filter(|column| taken >> column & 1 == 0);
        free.map(|at| row[at] + most(rest, taken | 1 << at)).fold(most(rest, taken), f64::max)
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn no_pairing_gains_more(
            gains in (0..5usize).prop_flat_map(|width| vec(vec((0..9u8).prop_map(f64::from), width), 0..5)),
        ) {
            let gained: f64 = best_pairs(&gains).iter().map(|&(row, at)| gains[row][at]).sum();
            prop_assert_eq!(gained, most(&gains, 0));
        }
    }
}
