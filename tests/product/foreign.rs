//! Hearken deletes and overwrites only what it made.
