//! The text of a word processor's document, with its tables' cells and what lies outside its body.

use crate::formats::passed_over::PassedOver;

/// Ends each cell of a table's row, which is one line.
pub const CELL_END: char = '\x1f';
/// Ends a line inside a cell.
pub const CELL_BREAK: char = '\x1e';

#[derive(Debug, Default)]
pub struct Typed {
    /// A blank line ends each paragraph.
    pub text: String,
    pub passed_over: PassedOver,
}

impl Typed {
    /// With each cell as paragraphs of its own.
    pub fn without_cells(&self) -> String {
        self.text.replace(CELL_END, "\n\n").replace(CELL_BREAK, "\n")
    }
}
