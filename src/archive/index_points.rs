//! The segments into which an OHMS index divides a recording.
