//! Cells that stay text in a spreadsheet.

/// A spreadsheet would run it, or it looks like one that [`as_text`] has already marked.
fn needs_mark(cell: &str) -> bool {
    cell.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

/// Keeps a spreadsheet from running a cell as a formula, by an apostrophe before it.
pub fn as_text(cell: &str) -> String {
    let cell = cell.replace(|c: char| c.is_control() && c != '\n', " ");
    if needs_mark(&cell) { format!("'{cell}") } else { cell }
}

/// Takes away the apostrophe of [`as_text`].
pub fn unmarked(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_mark(rest)).unwrap_or(cell)
}

/// Without a byte order mark, Excel does not read UTF-8.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn no_cell_is_a_formula_and_each_reads_back(cell in "['=+@ a1\n-]{0,5}") {
            let written = as_text(&cell);
            prop_assert!(!written.trim_start().starts_with(['=', '+', '-', '@']));
            prop_assert_eq!(unmarked(&written), &cell);
        }
    }
}
