//! The ARPA text format, which other toolkits read and write.

mod read;
mod write;

use std::path::Path;

pub use read::read;
pub use write::write;

/// The logarithm that stands for a probability of zero.
const NEVER: f64 = -99.0;

pub fn is_name(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).ends_with(".arpa")
}
