//! All the sound is heard, at its true time.
