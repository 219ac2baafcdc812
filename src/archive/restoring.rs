//! Carrying later restrictions into an archive that was restored from a backup.
