//! Recordings that hold the same speech as others, and so share their restrictions.
