//! Finding the recordings that a new one copies.
