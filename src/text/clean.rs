//! Cleaning scanned text.
