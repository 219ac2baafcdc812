//! A short description of a sound, by which a copy of it is known.
