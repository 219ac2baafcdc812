//! Reading transcripts that others wrote.
